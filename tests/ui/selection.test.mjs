import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { filterFunction, isFiltered, isNarrowed, NO_FILTERS, parseIds, selectionOf } =
  await load("selection");
const { chipsOf } = await load("chips");

const given = (changes) =>
  Object.fromEntries(Object.entries(changes).filter(([, value]) => value || value === 0));

test("the selection is the filters and the metric, and no view's own state", () => {
  const params = {
    metric: "cycles",
    threads: "1,2",
    hide: "4",
    search: "x",
    by: "cpu",
    function: "3",
  };
  assert.deepEqual(given(selectionOf(params)), { metric: "cycles", threads: "1,2", hide: "4" });
  assert.deepEqual(given(selectionOf({ ...params, ...NO_FILTERS })), { metric: "cycles" });
  assert.ok(isFiltered({ hide: "4" }) && !isNarrowed({ hide: "4" }));
  assert.ok(isNarrowed({ focus: "0" }) && !isFiltered({ metric: "cycles" }));
});

test("a list of ids survives blanks, repeats and junk", () => {
  assert.deepEqual(parseIds(" 3, 0,3,,x,-1"), [3, 0]);
  assert.deepEqual(parseIds(undefined), []);
});

test("a function is under one filter at most, and is not selected once it is gone", () => {
  const params = { focus: "0", hide: "5,7", function: "7" };
  assert.deepEqual(given(filterFunction(params, "drop", 7)), { focus: "0", hide: "5", drop: "7" });
  assert.deepEqual(given(filterFunction(params, "hide", 0)), { hide: "5,7,0", function: "7" });
  assert.deepEqual(given(filterFunction(params, "focus", 5)), { focus: 5, hide: "7", function: 5 });
});

const names = {
  functions: [
    { function_id: 0, function: "main" },
    { function_id: 9, function: "parse" },
  ],
  threads: [{ thread_id: 2, thread: "worker", tid: 812 }],
};
const texts = (params, known) => chipsOf(params, known).map(({ kind, text }) => `${kind} ${text}`);

test("each filter has a chip that names it and removes it alone", () => {
  const params = { from_ns: "500000000", to_ns: "1250000000", threads: "2", hide: "0,9" };
  assert.deepEqual(texts(params, names), [
    "Time 0.50–1.25 s",
    "Thread worker 812",
    "Hidden main",
    "Hidden parse",
  ]);
  assert.deepEqual(
    chipsOf(params, names).map(({ removal }) => removal),
    [{ from_ns: null, to_ns: null }, { threads: "" }, { hide: "9" }, { hide: "0" }],
  );
});

test("chips sum up many threads, and show what a broken link holds", () => {
  assert.deepEqual(texts({ threads: "1,2,3,4" }, names), ["Only 4 threads"]);
  assert.deepEqual(texts({ from_ns: "1500000000" }), ["Time from 1.5 s"]);
  assert.deepEqual(texts({ from_ns: "soon", focus: "77" }), ["Time soon–", "Focus #77"]);
  assert.deepEqual(texts({ from_ns: "2000", to_ns: "1000" }), ["Time 2–1 µs"]);
});
