import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { hotspotRows, parentIndex, parseOpen, toggleOpen } = await load("hotspot_rows");
const { groupingOf, searchGroups, sortGroups } = await load("groupings");

const NAMES = ["leaf", "wrapper", "left", "right", "main"];
const row = (id, self, total = self) => ({
  function: NAMES[id],
  function_id: id,
  within: `function:${id}`,
  self,
  total,
  samples: self,
});

/** An inverted tree from [parent, function, total, self, omitted] for each node after the top. */
function tree(root, nodes) {
  const all = [[-1, -1, 10, 0, 0], ...nodes];
  const column = (index) => all.map((node) => node[index] ?? 0);
  return {
    root,
    functions: NAMES.map((name, id) => ({ function: name, function_id: id })),
    nodes: {
      parent: column(0),
      function: column(1),
      total: column(2),
      self: column(3),
      omitted: column(4),
      inlined: column(5),
    },
  };
}
const FORKED = [
  [0, 0, 10],
  [1, 1, 10],
  [2, 2, 7],
  [2, 3, 3, 3],
  [3, 4, 7, 7],
];

function list(by, groups, open, answer) {
  const layout = {
    grouping: groupingOf(by),
    sort: { key: "self", isDescending: true },
    open: parseOpen(open),
  };
  return hotspotRows(groups, { ...layout, ask: ({ result, query }) => answer(query, result) });
}
const outline = (rows) =>
  rows.map(({ depth, name, self }) => `${" ".repeat(depth)}${name} ${self}`);

test("a function opens into the callers that all its stacks share, then those where they part", () => {
  const answer = ({ path }) => tree({ 0: 1, "0,1,2": 3 }[path], FORKED);
  const rows = list("function", [row(0, 10), row(4, 0, 10)], "function:0 function:0/2", answer);
  assert.deepEqual(outline(rows), [
    "leaf 10",
    " wrapper 10",
    "  left 7",
    "   main 7",
    "  right 3",
    "main 0",
  ]);
  assert.deepEqual(
    rows.map(({ isOpen }) => isOpen),
    [true, undefined, true, undefined, undefined, undefined],
  );
  assert.deepEqual(
    rows.map((_, index) => parentIndex(rows, index)),
    [-1, 0, 0, 2, 0, -1],
  );
});

test("callers that an answer leaves out are asked for, and what is still missing is counted", () => {
  const first = tree(1, [[0, 0, 10, 1, 3]]);
  const fork = tree(1, [
    [0, 0, 10, 1, 2],
    [1, 2, 6, 0, 1],
  ]);
  const rows = list("function", [row(0, 10)], "function:0", ({ depth }) => (depth ? fork : first));
  assert.deepEqual(outline(rows), [
    "leaf 10",
    " left 6",
    " 2 lighter callers left out 3",
    " No caller 1",
  ]);
});

test("a group opens into functions that add up to it, and their stacks stay within it", () => {
  const asked = [];
  const answer = (query, result) => {
    asked.push(query.within);
    return result === "tree"
      ? "Loading…"
      : { total: 10, samples: 10, rows: [row(0, 8, 9), row(4, 0, 10)] };
  };
  const group = {
    module: "libc.so",
    within: "module:3",
    function_id: null,
    self: 10,
    total: 12,
    samples: 10,
  };
  const rows = list("module", [group], "module:3 module:3/function:0", answer);
  assert.deepEqual(outline(rows), [
    "libc.so 10",
    " leaf 8",
    "  Loading… null",
    " Lighter functions left out 2",
  ]);
  assert.deepEqual(asked, ["module:3", "module:3,function:0"]);
  assert.deepEqual(
    rows.slice(0, 2).map(({ total }) => total),
    [12, null],
  );
});

test("[hidden] opens like a function, but cannot be selected as one", () => {
  const hidden = { ...row(0, 10), function: "[hidden]" };
  const rows = list("function", [hidden], "function:0", ({ path }) => `path ${path}`);
  assert.deepEqual(
    rows.map(({ name, functionId }) => [name, functionId]),
    [
      ["[hidden]", null],
      ["path 0", null],
    ],
  );
});

test("closing a row closes what is below it, and no row with a longer id", () => {
  const open = parseOpen("cpu:1 cpu:1/function:2 cpu:12");
  assert.equal(toggleOpen(open, "cpu:1"), "cpu:12");
  assert.equal(toggleOpen(parseOpen(undefined), "cpu:1"), "cpu:1");
});

test("groups are sorted by their names as people read them, and threads are found by id", () => {
  const cpus = sortGroups([{ cpu: 10 }, { cpu: 2 }], groupingOf("cpu"), { key: "name" });
  assert.deepEqual(cpus.map(groupingOf("cpu").name), ["CPU 2", "CPU 10"]);
  const threads = [
    { thread: "io", process: "db", tid: 812 },
    { thread: "io", process: "db", tid: 977 },
  ];
  assert.deepEqual(searchGroups(threads, groupingOf("thread"), "DB 977"), [threads[1]]);
});
