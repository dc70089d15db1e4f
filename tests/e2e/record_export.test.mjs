// Exports, as the tools that they are for read them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exported, foldedLines, imported, saved, selves } from "./support/imports.mjs";
import { compile, output, perfboard, record, report, root } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";

const file = record([compile(join(root, "examples/counters_padded.cpp")), "30"]);
const SOURCE_TEXT = "alignas";
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });

test("go tool pprof shows the same functions", { skip: needsProgram("go", "version") }, () => {
  const flags = ["-top", "-unit=ns", "-nodefraction=0", "-nodecount=0"];
  const top = run("go", "tool", "pprof", ...flags, exported("pprof", file));
  const flat = {};
  for (const [, ns, name] of top.matchAll(
    /^ *(\d+)ns +\S+ +\S+ +\S+ +\S+ +(.*?)(?: \(\S*inline\))?$/gm,
  ))
    flat[name] = Number(ns);
  assert.deepEqual(flat, selves(file, "function"));
});

test("export and import keep every stack and weight, of a selection too", () => {
  for (const flags of [[], ["--focus", "count", "--fold-inlined", "--to", "0.1"]]) {
    assert.ok(foldedLines(file, flags).length > 0);
    for (const format of ["pprof", "folded"])
      assert.deepEqual(
        foldedLines(imported(exported(format, file, flags))),
        foldedLines(file, flags),
      );
  }
  const lines = (of) => report(of, ["--by", "line"]).rows.map(({ line, self }) => [line, self])[0];
  assert.deepEqual(lines(imported(exported("pprof", file))), lines(file));
});

test("plain tables answer a user's SQL", { skip: needsProgram("sqlite3") }, () => {
  const query = (path, sql) => JSON.parse(run("sqlite3", "-json", path, sql));
  const tables = exported("sqlite", file);
  const rows = query(
    tables,
    "SELECT function, sum(self) AS self FROM self_costs WHERE metric = 'cpu-time' GROUP BY 1",
  );
  assert.deepEqual(
    Object.fromEntries(rows.map((row) => [row.function, row.self])),
    selves(file, "function"),
  );
  assert.equal(run("sqlite3", tables, "PRAGMA foreign_key_check"), "");
});

test("source text is in what is shared, unless it is left out", () => {
  for (const format of ["html", "sqlite"]) {
    const has = (flags) => readFileSync(exported(format, file, flags)).includes(`${SOURCE_TEXT}(`);
    assert.deepEqual([has([]), has(["--no-source"])], [true, false], format);
  }
  const bare = exported("perfboard", file, ["--no-source"]);
  assert.deepEqual(foldedLines(bare), foldedLines(file));
  const shown = (of) => perfboard(["annotate", "-f", "count", of]).stdout.includes("counts[");
  assert.deepEqual([shown(file), shown(bare)], [true, false]);
});

test("a name that is a formula stays text in CSV", () => {
  const csv = output(["export", "--format", "csv", imported(saved('main;=SUM(A1),"x" 3'))]);
  assert.match(csv, /^"'=SUM\(A1\),""x""","\[unknown\]","3","3"/m);
});

test("only a report can be of two runs", () => {
  const { status, stderr } = perfboard(["export", "--format", "svg", file, file]);
  assert.deepEqual([status, /cannot be exported as svg/.test(stderr)], [2, true]);
});
