import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { layOutArrows, arrowPath, LANES } = await load("jump_arrows");
const { framesAt, lineOfFrame, hotLoops, splitInstruction } = await load("assembly");

test("arrows that overlap never share a lane, and the shorter lies nearer the code", () => {
  const jumps = Array.from({ length: 200 }, (_, from) => ({ from, to: (from * 37 + 11) % 200 }));
  const arrows = layOutArrows(jumps, 200);
  const drawn = arrows.filter(({ lane }) => lane !== null);
  assert.equal(arrows.flatMap(({ sources }) => sources).length, jumps.length);
  assert.ok(drawn.length > LANES && drawn.length < arrows.length);
  for (const a of drawn) {
    const crossing = drawn.filter(
      (b) => b.lane === a.lane && b.top <= a.bottom && a.top <= b.bottom,
    );
    assert.deepEqual(crossing, [a]);
  }
  const nested = [
    { from: 9, to: 0 },
    { from: 6, to: 2 },
  ];
  assert.deepEqual(
    layOutArrows(nested, 10).map(({ to, lane }) => [to, lane]),
    [
      [2, 0],
      [0, 1],
    ],
  );
});

test("a far jump shows only at its ends", () => {
  const [arrow] = layOutArrows([{ from: 1, to: 900 }], 1000);
  assert.deepEqual(
    [0, 1, 500, 900].map((row) => arrowPath(arrow, row, 20) !== ""),
    [false, true, false, true],
  );
});

test("a line leads to what it inlines, and an instruction to the file in sight", () => {
  const assembly = {
    files: ["a.c", "b.h"],
    functions: [{}, {}],
    frames: [
      { function: 0, file: 0, line: 5, caller: null },
      { function: 1, file: 1, line: 9, caller: 0 },
      { function: 0, file: 0, line: 9, caller: null },
    ],
  };
  assert.deepEqual([...framesAt(assembly, { path: "a.c", line: 5 })], [0, 1]);
  assert.deepEqual([...framesAt(assembly, { path: "b.h", line: 9 })], [1]);
  assert.deepEqual(lineOfFrame(assembly, 1, ["a.c", "b.h"]), { path: "a.c", line: 5 });
  assert.deepEqual(lineOfFrame(assembly, 1, ["c.c", "a.c", "b.h"]), { path: "b.h", line: 9 });
  assert.equal(lineOfFrame(assembly, null, ["a.c"]), null);
});

test("inner loops follow their outer loop, and a prefix stays with its mnemonic", () => {
  const loops = [
    { total: 5, parent: null },
    { total: 9, parent: null },
    { total: 2, parent: 1 },
    { total: 0, parent: 0 },
  ];
  assert.deepEqual(
    hotLoops({ loops }).map(({ total }) => total),
    [9, 2, 5],
  );
  assert.deepEqual(splitInstruction("lock add [rdi], 1"), ["lock add", "[rdi], 1"]);
});
