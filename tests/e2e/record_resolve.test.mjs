// Symbols and source that come after the recording.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { strippedProgram } from "./support/imports.mjs";
import {
  compile,
  output,
  perfboard,
  recordUserMode,
  report,
  root,
  scratch,
} from "./support/perfboard.mjs";
import { assertCallers, lineOf, problem } from "./support/profiles.mjs";

const source = join(root, "examples/column_sum.c");
const built = strippedProgram(source, ["-O1", `-fdebug-prefix-map=${root}=/nowhere`]);
const sourceDir = ["--source-dir", dirname(source)];
const stripped = recordUserMode([built.program, "3"]);
rmSync(built.program);

function copyOf(file) {
  const copy = join(scratch(), "copy.perfboard");
  copyFileSync(file, copy);
  return copy;
}

/** What a reader sees of the hottest line, without the figures. */
function reading(file) {
  const [hottest] = report(file, ["--by", "line"]).rows;
  const shown = JSON.parse(output(["annotate", "--json", "-f", hottest.function, file]));
  return [
    [hottest.function, hottest.file, hottest.line, hottest.inlined],
    shown.source.files.map(({ text }) => text),
    shown.assembly.instructions.map(({ text, line }) => [text, line]),
  ];
}

test("a stripped run, resolved later, reads like one recorded with symbols", () => {
  const expected = reading(recordUserMode([built.whole, "3"], sourceDir));
  assert.equal(expected[0][2], lineOf(source, "+= matrix[row][column]"));
  assert.ok(problem(report(stripped), "no-symbols"));
  for (const symbols of [built.symbols, dirname(built.whole)]) {
    const file = copyOf(stripped);
    assert.match(
      output(["resolve", file, "--symbol-dir", symbols, ...sourceDir]),
      /app has gained/,
    );
    assert.deepEqual(reading(file), expected);
    assertCallers(file, expected[0][0], ["main"]);
    const { total, quality } = report(file);
    assert.equal(total, report(stripped).total);
    assert.ok(!quality.problems.some(({ kind }) => /symbols|source/.test(kind)), quality.warnings);
  }
});

test("source can come later still, and -o spares the original", () => {
  const file = join(scratch(), "named.perfboard");
  output(["resolve", stripped, "--symbol-dir", built.symbols, "-o", file]);
  assert.ok(problem(report(stripped), "no-symbols") && problem(report(file), "source-missing"));
  assert.match(output(["resolve", file, ...sourceDir]), /gained 1 source file/);
  assert.equal(reading(file)[1][0], readFileSync(source, "utf8"));
});

test("the symbols of another build are refused, and the run stays as it was", () => {
  const other = compile(source, ["-O0", "-g"], { output: join(scratch(), "app") });
  const file = copyOf(stripped);
  const { status, stderr } = perfboard(["resolve", file, "--symbol-dir", dirname(other)]);
  assert.equal(status, 1);
  assert.match(stderr, /None of these files.*app \(build id [0-9a-f]{40}\)/s);
  assert.deepEqual(readFileSync(file), readFileSync(stripped));
});
