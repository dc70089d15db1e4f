import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { SourceText } = await load("source_text");
const { choosePlace, heat, rankLines, stepLine } = await load("hot_lines");

const textOf = (spans) => spans.map((span) => span.text).join("");
const kindOf = (source, line, word) =>
  source.spans(line).find((span) => span.text.includes(word)).kind;

test("highlighting changes no character of any line", () => {
  const sample = ["#include <a.h>", "", '\tputs("<b>/* é */");', "/* one", "two */ f<T>(1); // x"];
  const lines = Array.from({ length: 700 }, (_, index) => sample[index % sample.length]);
  for (const path of ["a.c", "a.cpp", "vector", "a.rs", "a.go", "a.zig", "a.f90", "a.unknown"]) {
    const source = new SourceText(path, `${lines.join("\n")}\n`);
    assert.equal(source.lineCount, lines.length);
    assert.deepEqual(
      lines.map((_, index) => textOf(source.spans(index + 1))),
      lines,
      path,
    );
  }
});

test("the language comes from the file's name", () => {
  assert.equal(kindOf(new SourceText("/a.b/x.c", "return 1;"), 1, "return"), "keyword");
  assert.equal(kindOf(new SourceText("/c++/12.2/vector", "template <>"), 1, "template"), "keyword");
  assert.equal(kindOf(new SourceText("x.txt", "return 1;"), 1, "return"), "");
});

test("a comment stays one however long it is, and a string or a line comment opens none", () => {
  const body = "return 1;\n".repeat(1000);
  const commented = new SourceText("a.c", `/*\n${body}*/ return 2;`);
  assert.equal(kindOf(commented, 900, "return"), "comment");
  assert.equal(kindOf(commented, 1002, "return"), "keyword");
  for (const opening of ['glob("/*");', "// dir/*", "/* a */", 'c = \'"\'; s = "/*";']) {
    assert.equal(kindOf(new SourceText("a.c", `${opening}\n${body}`), 900, "return"), "keyword");
  }
});

test("a very long line is cut, and says by how much", () => {
  const source = new SourceText("a.c", "1,".repeat(500_000));
  assert.match(textOf(source.spans(1)), /^(1,){500} … 999000 more characters$/);
});

const files = [
  {
    text: "",
    hottest_line: 4,
    lines: [
      { line: 2, self: 0, total: 90 },
      { line: 4, self: 10, total: 10 },
    ],
  },
  { text: "", hottest_line: 7, lines: [{ line: 7, self: 90, total: 90 }] },
];

test("the view opens in the function's own file, if that can be read", () => {
  const unspecified = { file: null, line: null };
  assert.deepEqual(choosePlace(files, unspecified), { file: 0, line: 4 });
  assert.deepEqual(choosePlace([{ ...files[0], text: null }, files[1]], unspecified), {
    file: 1,
    line: 7,
  });
  assert.deepEqual(choosePlace(files, { file: 1, line: 3 }), { file: 1, line: 3 });
  assert.deepEqual(choosePlace(files, { file: 9, line: 3 }), { file: 0, line: 4 });
});

test("stepping goes from hot to cool across files, and wraps", () => {
  const ranked = rankLines(files);
  assert.deepEqual(
    ranked.map(({ line }) => line),
    [7, 4, 2],
  );
  assert.equal(stepLine(ranked, { file: 1, line: 7 }, 1).line, 4);
  assert.equal(stepLine(ranked, { file: 1, line: 7 }, -1).line, 2);
  assert.equal(stepLine(ranked, { file: 0, line: 2 }, 1).line, 7);
  assert.equal(stepLine(ranked, { file: 0, line: 99 }, -1).line, 7);
  assert.equal(stepLine([], { file: 0, line: null }, 1), undefined);
});

test("heat runs from 0 to 1", () => {
  assert.deepEqual([heat(0, 0), heat(0, 8), heat(2, 8), heat(8, 8)], [0, 0, 0.5, 1]);
});
