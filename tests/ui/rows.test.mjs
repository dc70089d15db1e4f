import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { moveCursor, nextSort, parseSort, searchBy, sortRows, visibleRange } = await load("rows");
const { parsePicks, togglePick } = await load("differences");

const rows = [
  { function: "step10", module: "app", file: "/home/libc/a.c", self: 5 },
  { function: "Step9", module: "app", file: null, self: 40 },
  { function: "operator[]", module: "libc.so.6", file: "/src/b.c", self: 5 },
];
const names = (list) => list.map((row) => row.function);

test("numbers sort by value with ties in place, and names as people sort them", () => {
  assert.deepEqual(names(sortRows(rows, (row) => row.self, true)), [
    "Step9",
    "step10",
    "operator[]",
  ]);
  assert.deepEqual(names(sortRows(rows, (row) => row.function, false)), [
    "operator[]",
    "Step9",
    "step10",
  ]);
});

test("a heading sorts numbers downwards first, and reverses on a second click", () => {
  assert.equal(nextSort(parseSort("-self"), "total", true), "-total");
  assert.equal(nextSort(parseSort("-self"), "self", true), "self");
  assert.equal(nextSort(parseSort("-self"), "module", false), "module");
});

test("a search is plain words, in any case, over the given parts", () => {
  const searchRows = (list, text) => searchBy(list, text, (row) => [row.function, row.module]);
  assert.deepEqual(names(searchRows(rows, "  STEP1 app ")), ["step10"]);
  assert.deepEqual(names(searchRows(rows, "[]")), ["operator[]"]);
  assert.deepEqual(names(searchRows(rows, "libc")), ["operator[]"]);
  assert.deepEqual(searchRows(rows, "null"), []);
});

test("the drawn rows cover the viewport and little more, wherever it is", () => {
  for (const count of [0, 1, 50, 250_000]) {
    for (let top = 0; top <= count * 20 + 5000; top += 997) {
      const { start, end } = visibleRange({ top, height: 700 }, 20, count);
      assert.ok(start >= 0 && start <= Math.floor(top / 20));
      assert.ok(end <= count && end >= Math.min(count, (top + 700) / 20));
      assert.ok(end - start <= 100);
    }
  }
});

test("the cursor stays inside the table", () => {
  const keys = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", "a"];
  assert.deepEqual(
    keys.map((key) => moveCursor(key, 3, 10, 8)),
    [2, 4, 0, 9, 0, 9, null],
  );
});

test("at most two runs are picked, and the first stays", () => {
  assert.deepEqual(parsePicks("3,x,3,7,9"), [3, 7]);
  assert.deepEqual(togglePick([3, 7], 9), [3, 9]);
  assert.deepEqual(togglePick([3, 7], 3), [7]);
});
