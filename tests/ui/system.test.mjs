import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { commonAxis, heatGradient, resample } = await load("system_charts");
const { attachProblem, endOnNode } = await load("system_processes");

test("two runs are charted in the finer buckets, and the shorter one ends", () => {
  const [short, long] = [
    { duration_ns: 2, bucket_ns: 1 },
    { duration_ns: 4, bucket_ns: 2 },
  ];
  const axis = commonAxis(short, long);
  assert.deepEqual(resample([1, 2], short, axis), [1, 2, null, null]);
  assert.deepEqual(resample([5, null], long, axis), [5, 5, null, null]);
  assert.deepEqual(resample([], { duration_ns: 0, bucket_ns: null }, axis), []);
});

test("a strip has one band for buckets that are alike", () => {
  assert.match(heatGradient([0, 0, 0, 9], 1), /^[^%]* 0%[^%]* 75.0%[^%]* 100%[^%]* 100.0%\)$/);
  assert.equal(heatGradient([], 1), "none");
});

test("a process is attached to only if its id is still its own", () => {
  const row = { pid: 7, process: "a-very-long-nam" };
  const end = endOnNode({ started_at: 1000, finished_at: 3000 }, 50_000);
  const now = (started_at, name = "a-very-long-name") => [{ pid: 7, name, started_at }];
  assert.equal(attachProblem(row, now(51_000), end), null);
  assert.equal(attachProblem(row, now(53_000), end).kind, "reused");
  assert.equal(attachProblem(row, [], end).kind, "gone");
  assert.equal(attachProblem(row, now(null), end), null);
  assert.equal(attachProblem(row, now(1, "other"), Infinity).kind, "reused");
});
