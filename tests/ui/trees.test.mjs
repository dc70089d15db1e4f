import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";
import { answerOf, idOf, pathTo } from "./support/trees.mjs";

const { buildTree, byChange, follow, omittedCost, omittedCount, pathOf } = await load("call_tree");
const { defaultOpening, findMatches, fitIndents, keysAbove, listRows, placeOf } =
  await load("tree_rows");

const STACKS = {
  "main a x": 30,
  "main a x tiny": 1,
  "main a y": 10,
  "main b y": 15,
  "main b y y": 5,
  idle: 20,
};

function sketch(tree, shown, matches) {
  return listRows(tree, new Set(keysAbove(shown)), matches).map((row) => {
    const name = row.isOmitted ? "…" : row.node.callee.function;
    return `${"-".repeat(row.depth - 1)}${name} ${row.total}`;
  });
}

test("a tree opens on its heaviest path, down to where the cost is", () => {
  const tree = buildTree(answerOf(STACKS, { without: ["main a y"] }));
  const { cursor, shown } = defaultOpening(tree, false);
  assert.equal(pathOf(cursor), pathTo("main a x"));
  assert.deepEqual(sketch(tree, shown), [
    "main 61",
    "-a 41",
    "--x 31",
    "---tiny 1",
    "--… 10",
    "-b 20",
    "idle 20",
  ]);
});

test("where the cost scatters, the path ends with the list of the parts", () => {
  const parts = Array.from({ length: 30 }, (_, index) => [`main passes p${index} inner`, 1]);
  const tree = buildTree(answerOf(Object.fromEntries(parts)));
  const { cursor, shown } = defaultOpening(tree, false);
  assert.equal(cursor.callee.function, "passes");
  assert.equal(sketch(tree, shown).length, 32);
});

test("bottom-up, it opens a few callers of the hottest function", () => {
  const tree = buildTree(answerOf({ "a b c d e f": 2, g: 1 }));
  const { cursor, shown } = defaultOpening(tree, true);
  assert.equal(cursor.callee.function, "a");
  assert.deepEqual(sketch(tree, shown), ["a 2", "-b 2", "--c 2", "---d 2", "g 1"]);
});

test("a differential tree opens on the largest change, not the largest cost", () => {
  const stacks = { "main same": [90, 90], "main gone": [9, 0], "main more": [1, 4] };
  const tree = buildTree(answerOf(stacks), [], byChange);
  const { shown } = defaultOpening(tree, false);
  assert.deepEqual(sketch(tree, shown), ["main 100,94", "-gone 9,0", "-more 1,4", "-same 90,90"]);
});

test("changes that cancel out in their caller are still found", () => {
  const stacks = { "loader init": [0, 1], "main old": [50, 0], "main new": [0, 49], main: [0, 1] };
  const { cursor } = defaultOpening(buildTree(answerOf(stacks), [], byChange), false);
  assert.equal(pathOf(cursor), pathTo("main old"));
});

test("parts fetched later fill in what was left out", () => {
  const first = answerOf(STACKS, { without: ["main a"] });
  const part = answerOf(STACKS, { without: ["idle", "main b", "main a y"] });
  const before = follow(buildTree(first), pathTo("main a x"));
  assert.equal(pathOf(before), pathTo("main"));
  assert.deepEqual([omittedCount(before), omittedCost(before)], [1, [41]]);

  const tree = buildTree(first, [part]);
  const rows = sketch(tree, [follow(tree, pathTo("main a x"))]);
  assert.deepEqual(rows, ["main 61", "-a 41", "--x 31", "--… 10", "-b 20", "idle 20"]);
});

test("a function is shown where it is heaviest, and bottom-up in its own row", () => {
  const tree = buildTree(answerOf({ ...STACKS, y: 1 }));
  assert.equal(pathOf(placeOf(tree, idOf("y"), false)), pathTo("main b y"));
  assert.equal(pathOf(placeOf(tree, idOf("y"), true)), pathTo("y"));
  assert.equal(placeOf(tree, idOf("absent"), false), undefined);
});

test("a search keeps the ways to its matches, and counts recursion once", () => {
  const tree = buildTree(answerOf(STACKS, { search: "y", without: ["main a x"] }));
  const matches = findMatches(tree);
  assert.deepEqual(matches.outermost.map(pathOf), [pathTo("main b y"), pathTo("main a y")]);
  const { shown } = defaultOpening(tree, false, matches);
  assert.deepEqual(sketch(tree, shown, matches), ["main 61", "-a 41", "--y 10", "-b 20", "--y 20"]);
});

test("every path of a large tree has a key of its own", () => {
  const stacks = {};
  for (let bits = 0; bits < 2 ** 14; bits++) {
    stacks[[...bits.toString(2).padStart(14, "0")].map((bit) => `f${bit}`).join(" ")] = 1;
  }
  assert.equal(buildTree(answerOf(stacks)).nodes.size, 2 ** 15 - 1);
});

test("indents keep their order and their room at any depth", () => {
  assert.deepEqual([1, 2, 5].map(fitIndents([1, 2, 5], 200).pixels), [0, 12, 48]);

  const depths = [2, 3, ...Array.from({ length: 40 }, (_, index) => 500 + index)];
  const { pixels, isSqueezed } = fitIndents(depths, 200);
  const indents = depths.map(pixels);
  assert.ok(isSqueezed);
  assert.ok(indents.every((indent, index) => index === 0 || indent > indents[index - 1]));
  assert.ok(indents.at(-1) <= 200);
});
