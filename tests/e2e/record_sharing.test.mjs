// The memory analysis on threads that share cache lines, and on threads that only seem to.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  built,
  HARMLESS_CASES,
  MEMORY,
  memoryFindings,
  needsTwoCpus,
  runCase,
  SHARING_CASES,
} from "./support/memory_cases.mjs";
import { output, record, report, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, lineOf, needsOrdinaryUser, needsProgram } from "./support/profiles.mjs";

const GCC = ["gcc", "-O2", "-g"];
const skip = needsTwoCpus;
const program = built("sharing.cpp", GCC);

/** A machine that is busy with other work may keep a short run's threads from running together. */
function withSecondChance(attempt) {
  try {
    attempt();
  } catch {
    attempt();
  }
}

for (const [name, known] of Object.entries(SHARING_CASES))
  test(`found: ${name}`, { skip }, () => withSecondChance(() => runCase(known, GCC)));

for (const [name, known] of Object.entries(HARMLESS_CASES)) {
  if (known.source === "sharing.cpp") test(`no finding: ${name}`, () => runCase(known, GCC));
}

test("an unoptimised std::atomic is traced to its caller", {
  skip: skip || needsProgram("clang++"),
}, () => {
  const known = SHARING_CASES["atomics on the stack, threads made anew"];
  withSecondChance(() => runCase(known, ["clang", "-O0", "-g"]));
});

test("an ordinary user finds who reads and who writes", { skip: skip || needsOrdinaryUser }, () => {
  const file = record([program, "readers", "600"], MEMORY, asOrdinaryUser());
  const { lines, address_share, hardware_samples } = report(file).memory;
  const [hits, misses] = lines[0].offsets;
  assert.deepEqual([hits.writes, hits.threads, misses.writes, misses.threads], [true, 1, false, 2]);
  assert.equal(hits.sites[0].line, lineOf("sharing.cpp", "the store"));
  assert.ok(misses.sites[0].stack.some((frame) => frame.function === "consult"));
  assert.ok(address_share > 0.3 && (hardware_samples === 0) === (lines[0].hitm === 0));
  assert.match(output(["report", file]), /false-sharing among 3 threads.*stats\.hits +write/s);
});

test("attaching finds it too, and leaves the process running", { skip }, (t) => {
  const child = spawn(program, ["atomics", "60000"]);
  t.after(() => child.kill("SIGKILL"));
  const file = join(scratch(), "run.perfboard");
  output(["record", "-o", file, ...MEMORY, "--pid", `${child.pid}`, "--duration", "0.8"]);
  const [finding] = memoryFindings(report(file));
  assert.deepEqual([finding.kind, finding.data], ["false-sharing", "counts"]);
  assert.ok(child.kill(0));
});

test("a hotspot run on few memory instructions offers the analysis", { skip }, () => {
  const { triage } = report(record([program, "atomics", "400"]));
  assert.equal(triage.next.analysis, "memory");
});

test("a comparison tells a finding that is gone from one that is new", { skip }, () => {
  const [bad, good] = ["atomics", "padded"].map((name) => record([program, name, "500"], MEMORY));
  const states = (...files) =>
    JSON.parse(output(["compare", "--json", ...files]))
      .findings.filter(({ kind }) => kind === "false-sharing")
      .map(({ state }) => state);
  assert.deepEqual(
    [states(bad, good), states(good, bad), states(bad, bad)],
    [["gone"], ["new"], ["remains"]],
  );
  assert.match(output(["compare", bad, good]), /False sharing/);
});

test("xz and sort share nothing worth a finding", { skip: needsProgram("xz") }, () => {
  const input = join(scratch(), "words.txt");
  writeFileSync(input, randomBytes(3e6).toString("hex").replaceAll(/.{12}/g, "$&\n"));
  for (const command of [
    ["xz", "-T2", "-1", "--block-size=1MiB", "--keep", input],
    ["sort", "--parallel=2", "-o", "/dev/null", input],
  ]) {
    const result = report(record(command, MEMORY));
    assert.ok(result.memory.address_share > 0.05, command[0]);
    assert.deepEqual(
      memoryFindings(result).filter(({ kind }) => kind.endsWith("sharing")),
      [],
    );
  }
});
