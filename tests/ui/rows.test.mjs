import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { moveCursor, nextSort, parseSort, searchRows, sortRows, visibleRange } = await load("rows");
const { differences, parsePicks, togglePick } = await load("differences");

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

test("a search is plain words, in any case, over name, module and file name", () => {
  assert.deepEqual(names(searchRows(rows, "  STEP a.c ")), ["step10"]);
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

test("a function that one run lacks differs from one that costs nothing there", () => {
  const row = (name, selves, totals, ids) => ({
    function: name,
    baseline: selves[0],
    candidate: selves[1],
    baseline_total: totals[0],
    candidate_total: totals[1],
    baseline_id: ids[0],
    candidate_id: ids[1],
  });
  const compared = [
    row("main", [0, 0], [90, 20], [0, 0]),
    row("new", [0, 20], [0, 20], [null, 1]),
    row("old", [90, 0], [90, 0], [1, null]),
  ];
  const brief = (cost) =>
    differences(compared, cost).map((d) => [d.function, d.baseline, d.candidate, d.change]);
  assert.deepEqual(brief("self"), [
    ["old", 90, null, -90],
    ["new", null, 20, 20],
  ]);
  assert.deepEqual(brief("total")[1], ["main", 90, 20, -70]);
});

test("at most two runs are picked, and the first stays", () => {
  assert.deepEqual(parsePicks("3,x,3,7,9"), [3, 7]);
  assert.deepEqual(togglePick([3, 7], 9), [3, 9]);
  assert.deepEqual(togglePick([3, 7], 3), [7]);
});
