// Markup, formulas, control characters and invalid UTF-8 stay text in terminals and exports.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { exported, imported } from "./support/imports.mjs";
import { buildOddProgram, ODD } from "./support/odd_text.mjs";
import { perfboard, record, report, scratch } from "./support/perfboard.mjs";

const program = buildOddProgram();
const recordAs = (analysis) => record([program, ODD], ["--analysis", analysis]);
const [hotspot, wait, counters] = ["hotspot", "wait", "counters"].map(recordAs);
const strictly = new TextDecoder("utf-8", { fatal: true });

function assertPlain(bytes, what) {
  const text = strictly.decode(bytes);
  assert.doesNotMatch(text, /[^\P{Cc}\n\t]/u, what);
  return text;
}

function printed(...words) {
  const { stdout, stderr } = perfboard(words, { encoding: "buffer" });
  return assertPlain(Buffer.concat([stdout, stderr]), words.join(" "));
}

test("a terminal gets valid UTF-8 without control characters", () => {
  assert.match(report(hotspot).rows[0].function, /^=<img src>/);
  for (const words of [
    ...["function", "line", "module", "thread"].map((by) => ["report", "--by", by, hotspot]),
    ["report", wait],
    ["report", counters],
    ["report", "--json", wait],
    ["annotate", hotspot],
    ["compare", hotspot, wait],
    ["compare", "--markdown", hotspot, hotspot],
    ["compare", "--json", wait, wait],
    ["record", "-o", `${scratch()}/${ODD}`, "--name", ODD, "sh", "-c", '"$0" >/dev/null', program],
  ]) {
    assert.match(printed(...words), /img src/, words.join(" "));
  }
});

test("so do errors that repeat what was typed", () => {
  for (const words of [
    [ODD],
    ["report", ODD],
    ["report", "--by", ODD, hotspot],
    ["import", ODD, "-o", `${scratch()}/run`],
    ["record", "-o", `${scratch()}/run`, ODD],
  ]) {
    assert.match(printed(...words), /img src/, words.join(" "));
  }
});

test("no cell of a spreadsheet is a formula", () => {
  for (const by of ["function", "line", "module", "thread"]) {
    const text = strictly.decode(readFileSync(exported("csv", hotspot, ["--by", by])));
    const cells = text.match(/"(?:[^"]|"")*"|[^,\r\n]+/g);
    assert.ok(cells.some((cell) => cell.includes("img src")));
    assert.deepEqual(
      cells.filter((cell) => /^"?[=+@]/.test(cell)),
      [],
    );
  }
});

test("pictures and reports gain no element, and other formats keep the name", () => {
  const read = (format) => assertPlain(readFileSync(exported(format, hotspot)), format);
  assert.doesNotMatch(read("svg"), /<img/);
  assert.match(read("svg"), /&#60;img src/);
  assert.doesNotMatch(strictly.decode(readFileSync(exported("html", hotspot))), /<img/);
  assert.ok(
    JSON.parse(read("speedscope")).shared.frames.some(({ name }) => name.startsWith("=<img")),
  );
  assert.match(read("folded"), /;=<img src>\S* \d+\n/);
  for (const format of ["folded", "pprof"]) {
    assert.match(report(imported(exported(format, hotspot))).rows[0].function, /^=<img src>/);
  }
});
