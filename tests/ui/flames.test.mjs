import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";
import { answerOf, pathTo } from "./support/trees.mjs";

const { buildTree, follow, sum } = await load("call_tree");
const { findFrame, forkRow, frameAt, layOut, moveFrame, spotOf } = await load("flame_layout");
const { assignColours, changeColour, moduleColour, modulesOf } = await load("flame_colours");

const STACKS = { main: 10, "main b": 20, "main a": 10, "main a x": 30, "main a y": 10, idle: 20 };

function nameOf({ kind, node }) {
  return kind === "omitted" ? "…" : (node.callee?.function ?? "all");
}

const percent = (part) => Math.round(part * 100);
const sketch = (layout) =>
  layout.map((row) => row.map((f) => `${nameOf(f)} ${percent(f.left)}+${percent(f.width)}`).join());

test("frames are as wide as their total, heaviest first, under their caller", () => {
  const layout = layOut(buildTree(answerOf(STACKS)).top, sum);
  assert.deepEqual(sketch(layout), [
    "all 0+100",
    "main 0+80,idle 80+20",
    "a 0+50,b 50+20",
    "x 0+30,y 30+10",
  ]);
  assert.equal(nameOf(frameAt(layout, 2, 0.5)), "b");
  assert.equal(frameAt(layout, 2, 0.75), undefined);
  assert.equal(frameAt(layout, 9, 0), undefined);
});

test("a zoom fills the width, and keeps its callers and each frame's identity", () => {
  const tree = buildTree(answerOf(STACKS));
  const layout = layOut(follow(tree, pathTo("main a")), sum);
  assert.deepEqual(sketch(layout), ["all 0+100", "main 0+100", "a 0+100", "x 0+60,y 60+20"]);
  assert.deepEqual(
    layout.map(([frame]) => frame.kind),
    ["caller", "caller", "call", "call"],
  );

  const other = layOut(buildTree(answerOf({ "z q": 99, ...STACKS })).top, sum);
  assert.equal(nameOf(findFrame(other, spotOf(layout[3][1]))), "y");
});

test("what the server left out is a frame of its own, and not self", () => {
  const tree = buildTree(answerOf(STACKS, { without: ["main b", "main a x", "main a y"] }));
  assert.deepEqual(sketch(layOut(tree.top, sum)).slice(2), ["a 0+50,… 50+20", "… 0+40"]);
});

test("two sides share a scale, and their sum shows what either has", () => {
  const { top } = buildTree(answerOf({ kept: [40, 30], gone: [60, 0], fresh: [0, 20] }));
  const side = (index) => sketch(layOut(top, (costs) => costs[index], 100));
  assert.deepEqual(side(0), ["all 0+100", "kept 0+40,gone 40+60"]);
  assert.deepEqual(side(1), ["all 0+50", "kept 0+30,fresh 30+20"]);
  assert.equal(sketch(layOut(top, sum))[1], "kept 0+47,gone 47+40,fresh 87+13");
});

test("keys move between callers, callees and neighbours, and stop at the edges", () => {
  const layout = layOut(buildTree(answerOf(STACKS, { without: ["main a y"] })).top, sum);
  const after = (...keys) =>
    nameOf(keys.reduce((frame, key) => moveFrame(layout, frame, key, 2), layout[0][0]));
  assert.equal(after("End"), "x");
  assert.equal(after("End", "ArrowRight", "ArrowRight", "ArrowDown"), "…");
  assert.equal(after("End", "ArrowRight", "ArrowUp"), "a");
  assert.equal(after("PageDown", "ArrowRight", "ArrowDown"), "b");
  assert.equal(after("ArrowDown", "ArrowLeft"), "main");
  assert.equal(after("End", "Home", "ArrowUp"), "all");
  assert.equal(moveFrame(layout, layout[0][0], "x", 2), null);
});

test("a stack of 20,000 frames is laid out and walked", () => {
  const layout = layOut(buildTree(answerOf({ ["again ".repeat(20_000)]: 1 })).top, sum);
  assert.equal(layout.length, 20_001);
  assert.equal(moveFrame(layout, layout[0][0], "End", 1).row, 20_000);
});

test("a graph forks where no frame has most of the width", () => {
  const fork = (stacks) => forkRow(layOut(buildTree(answerOf(stacks)).top, sum));
  assert.equal(fork({ "a b c d": 50, "a b c e": 45, f: 5 }), 4);
  assert.equal(fork({ "a b": 1 }), 3);
});

test("a module keeps its colour, and no two share one", () => {
  const tree = buildTree(answerOf({ "f.big g.small": 1, "f.big": 9, "k.kernel": 50 }));
  const modules = modulesOf(layOut(tree.top, sum));
  assert.deepEqual(modules, ["big", "small"]);
  const colours = assignColours(modules, new Map());
  assert.equal(moduleColour(tree.top.children[0].callee, colours), "kernel");
  assert.equal(assignColours(["small"], colours).get("small"), colours.get("small"));

  const crowded = assignColours([..."abcdef", "small", "late"], colours);
  assert.equal(crowded.get("small"), colours.get("small"));
  assert.deepEqual([...crowded.keys()].sort(), [..."abcdef", "small"]);
  assert.equal(new Set(crowded.values()).size, 7);
});

test("the runs' own noise decides the top node, and bears on its parts", () => {
  const shades = (stacks, noise) => {
    const tree = buildTree({ ...answerOf(stacks), noise });
    return [tree.top, ...tree.top.children].map((node) => changeColour(tree, node, "total"));
  };
  const large = { f: [7500, 9000], g: [2500, 2500] };
  assert.deepEqual(shades(large, null), ["worse-1", "worse-1", "other"]);
  assert.deepEqual(shades(large, 2000), ["other", "other", "other"]);
  const small = { f: [90, 105], g: [10, 10] };
  assert.deepEqual(shades(small, null), ["other", "other", "other"]);
  assert.deepEqual(shades(small, 5), ["worse-1", "worse-1", "other"]);
});

test("a change's shade follows its size and sign, unless sampling may explain it", () => {
  const shade = (stacks, cost = "total") => {
    const tree = buildTree(answerOf(stacks));
    return changeColour(tree, tree.top.children[0], cost);
  };
  assert.equal(shade({ f: [100, 0] }), "better-4");
  assert.equal(shade({ f: [1000, 700] }), "better-2");
  assert.equal(shade({ f: [10_000, 11_000] }), "worse-1");
  assert.equal(shade({ f: [100, 300] }), "worse-3");
  assert.equal(shade({ f: [0, 10] }), "worse-4");
  assert.equal(shade({ f: [0, 8] }), "other");
  assert.equal(shade({ f: [100, 70] }), "other");
  assert.equal(shade({ f: [1e6, 1.01e6] }), "other");
  assert.equal(shade({ f: [0, 50], "f g": [10_000, 30_000] }, "self"), "other");
  assert.equal(shade({ f: [0, 50], "f g": [100, 100] }, "self"), "worse-2");
});
