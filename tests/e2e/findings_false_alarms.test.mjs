// Well-made programs get no finding, and no verdict that blames them for what they do not do.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { binary, record, report, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, needsOrdinaryUser, needsProgram } from "./support/profiles.mjs";

const LOAD = `
  CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
    INSERT INTO t SELECT i, printf('%x', i * 2654435761 % 1000003) FROM n;
  CREATE INDEX by_name ON t(name);
  SELECT count(*) FROM t a JOIN t b USING (name) GROUP BY a.id % 10;`;

const WORKLOADS = {
  xz: ["xz", "-c", "-T1", "input"],
  "xz with two threads": ["xz", "-c", "-T2", "--block-size=100k", "input"],
  "sqlite3 in memory": ["sqlite3", ":memory:", LOAD],
  "sqlite3 on a disk": ["sqlite3", "data.db", LOAD],
};

const QUIET = ["ignore", "ignore", "pipe"];
const input = readFileSync(binary).subarray(0, 800_000);

function assertNoAlarm(command, analysis, options) {
  writeFileSync(join(options.cwd, "input"), input);
  const flags = ["--analysis", analysis, "--frequency", "2000"];
  const { triage, findings } = report(record(command, flags, { ...options, stdio: QUIET }));
  assert.deepEqual(
    findings.filter(({ verdict }) => !verdict),
    [],
  );
  // The machine may be busy or very fast, and its disk slow.
  const isFair =
    ["cpu-bound", "cpu-starved", "too-short"].includes(triage.kind) ||
    (command.includes("data.db") && (triage.kind === "mixed" || triage.reason === "disk"));
  assert.ok(isFair, JSON.stringify(triage));
}

for (const [name, command] of Object.entries(WORKLOADS)) {
  for (const analysis of ["hotspot", "wait"]) {
    const skip = needsProgram(command[0]);
    test(`${analysis}: ${name}`, { skip }, () =>
      assertNoAlarm(command, analysis, { cwd: scratch() }),
    );
    test(`${analysis}: ${name}, as an ordinary user`, { skip: skip || needsOrdinaryUser }, () =>
      assertNoAlarm(command, analysis, asOrdinaryUser()),
    );
  }
}
