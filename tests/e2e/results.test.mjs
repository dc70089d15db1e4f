// report, compare and export, on real recordings.
import assert from "node:assert/strict";
import { copyFileSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { compile, output, perfboard, record, report, scratch } from "./support/perfboard.mjs";
import { isRoot, paranoid } from "./support/profiles.mjs";

const sum = (numbers) => numbers.reduce((left, right) => left + right, 0);
const userMode = ["--range", "user"];

const cannotSample = !isRoot && paranoid > 2 && "perf events are not allowed";

function assertFails(args, status, message) {
  const result = perfboard(args);
  assert.equal(result.status, status, result.stderr);
  assert.match(result.stderr, message);
  return result;
}

describe("reading runs", { skip: cannotSample }, () => {
  let program;
  let quick;
  let slow;
  let crashed;

  before(() => {
    program = compile("adjustable.c");
    // Another name, other flags, and text that would clear a terminal.
    const renamed = compile("adjustable.c", ["-O1", "-g"], {
      output: join(scratch(), "新\x1b[2J"),
    });
    quick = record([program, "200"], userMode);
    slow = record([renamed, "900"], userMode);
    crashed = join(scratch(), "crashed.perfboard");
    perfboard(["record", "-o", crashed, ...userMode, "--", program, "0", "-1"], { cwd: scratch() });
  });

  test("a report has a header and an aligned table, and a clean run has no warnings", () => {
    const { stdout, stderr } = perfboard(["report", quick]);
    const lines = stdout.split("\n");
    const title = lines.findIndex((line) => line.includes("Function"));

    assert.equal(stderr, "");
    assert.match(stdout, /^Command +\S*adjustable 200\nEnding +.*status 0\nTime +.* elapsed/);
    assert.match(
      lines[title + 1],
      /^ *\d+ ms +[\d.]+% .* spin \(inlined\) +adjustable +adjustable.c:11$/,
    );
    assert.equal(lines[title + 1].indexOf("spin"), lines[title].indexOf("Function"));
  });

  test("selves add up under every grouping, and --limit cuts only the rows", () => {
    for (const by of ["function", "line", "module", "thread"]) {
      const { rows, total, row_count } = report(quick, ["--by", by]);
      assert.equal(sum(rows.map((row) => row.self)), total, by);
      assert.equal(rows.length, row_count);
      assert.match(output(["report", "--by", by, quick]), /^ *Self +% /m);
    }
    assert.equal(report(quick, ["--limit", "1"]).rows.length, 1);
    assert.match(output(["report", "-n", "2", quick]), /2 of \d+ rows/);
  });

  test("warnings go to standard error, with what to do", () => {
    const bare = record([compile("adjustable.c", ["-O2"]), "0"], userMode);
    const { status, stdout, stderr } = perfboard(["report", bare]);

    assert.equal(status, 0);
    assert.match(stderr, /Warning: adjustable \(.*\) has no debug info.*\n +Build it with -g/);
    assert.doesNotMatch(stdout, /Warning/);
    assert.match(perfboard(["report", crashed]).stderr, /crashed with SIGABRT/);
  });

  test("names cannot steer the terminal", () => {
    for (const args of [
      ["report", slow],
      ["report", "--by", "thread", slow],
      ["compare", quick, slow],
    ]) {
      const text = output(args);
      assert.ok(text.includes("新\\x1b[2J") && !text.includes("\x1b"), text);
    }
  });

  test("functions match across a rebuild under another name", () => {
    const { verdict, rows } = JSON.parse(output(["compare", "--json", quick, slow]));
    const vary = rows.filter((row) => row.function === "vary");

    assert.equal(verdict, "slower");
    assert.equal(rows[0].function, "spin");
    assert.equal(vary.length, 1);
    assert.ok(vary[0].candidate_total > 2 * vary[0].baseline_total && vary[0].baseline_total > 0);
    assert.match(output(["compare", slow, quick]), /Verdict +The candidate is [\d.]+ times faster/);
  });

  test("overloads stay apart across compilers, and show their parameters", () => {
    const [first, second] = ["g++", "clang++"].map((compiler) =>
      record([compile("overloads.cpp", ["-O2", "-g"], { compiler })], userMode),
    );
    const rows = JSON.parse(output(["compare", "--json", first, second])).rows.filter(
      (row) => row.function === "put",
    );

    assert.deepEqual(rows.map((row) => row.signature).sort(), ["put(double)", "put(int)"]);
    assert.ok(rows.every((row) => row.baseline > 0 && row.candidate > 0));
    assert.match(output(["report", first]), /put\(double\)/);
  });

  test("--fail-above trips only on a real regression, and never passes a crash", () => {
    assertFails(["compare", "--fail-above", "10%", quick, slow], 3, /more than the 10%/);
    output(["compare", "--fail-above", "1000", quick, slow]);
    output(["compare", "--fail-above", "0", slow, quick]);
    output(["compare", "--fail-above", "0", quick, quick]);

    assert.match(output(["compare", quick, crashed]), /cannot fairly be compared/);
    const gate = ["compare", "--json", "--fail-above", "10", quick, crashed];
    assert.equal(
      JSON.parse(assertFails(gate, 1, /candidate crashed/).stdout).verdict,
      "not-comparable",
    );
  });

  test("folded stacks are distinct, and weigh what the report does", () => {
    const text = output(["export", "--format", "folded", quick]);
    const lines = text
      .trimEnd()
      .split("\n")
      .map((line) => line.match(/^(.+) (\d+)$/));
    const file = join(scratch(), "out.folded");

    assert.match(text, /;main;vary;spin \d+$/m);
    assert.equal(new Set(lines.map(([, stack]) => stack)).size, lines.length);
    assert.equal(sum(lines.map(([, , weight]) => Number(weight))), report(quick).total);
    assert.equal(output(["export", "--format", "folded", quick, "-o", file]), "");
    assert.equal(readFileSync(file, "utf8"), text);
  });

  test("a failed export loses nothing", () => {
    const [run, alias, old] = ["run", "alias", "old"].map((name) => join(scratch(), name));
    const exportTo = (file) => ["export", "--format", "folded", run, "-o", file];
    copyFileSync(quick, run);
    linkSync(run, alias);
    writeFileSync(old, "kept");

    assertFails(exportTo(run), 2, /would destroy/);
    assertFails(exportTo(alias), 2, /would destroy/);
    assertFails([...exportTo(old), "--metric", "joules"], 2, /Choose one of: cpu-time/);
    assertFails(exportTo("/dev/full"), 1, /No space left/);
    assert.deepEqual(readFileSync(run), readFileSync(quick));
    assert.equal(readFileSync(old, "utf8"), "kept");
  });
});

test("bad usage exits with 2, and a file that is no run with 1", () => {
  const notes = join(scratch(), "notes.txt");
  writeFileSync(notes, "not a run");

  assertFails(["report"], 2, /Give one run file/);
  assertFails(["report", "--limit", "1.5", notes], 2, /number of rows/);
  assertFails(["compare", notes], 2, /Give two run files/);
  assertFails(["compare", "--fail-above", "much", notes, notes], 2, /percentage/);
  assertFails(["export", notes], 2, /No format is given.*folded/s);
  assertFails(["export", "--format", "gif", notes], 2, /Choose one of: pprof/);
  assertFails(["report", notes], 1, /not a Perfboard run/);
  assertFails(["compare", `${notes}.gone`, notes], 1, /No such file/);
});
