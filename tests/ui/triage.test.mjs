import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { cappedValues, stepPoints, sumValues, valueScale } = await load("series");
const { mainCharts, moreCharts, nextStep } = await load("triage");

const series = (name, subject, values, more) => ({
  ...{ name, subject, values, unit: "ns", kind: "amount", source: "measured", note: null },
  ...{ total: 1, peak: Math.max(...values), ...more },
});
const hotspots = { metric: { name: "cpu-time" } };
const waiting = { metric: { name: "wait-time" } };
const setOf = (...all) => ({ duration_ns: 2.4e9, bucket_ns: 1e9, series: all });

test("a gap stays a gap, and the last bucket runs to the end", () => {
  assert.deepEqual(
    sumValues([
      [1, null, null],
      [2, 3, null],
    ]),
    [3, 3, null],
  );
  const points = stepPoints(setOf(), [null, 5]).map(({ x, y }) => [x, y]);
  assert.deepEqual(points, [
    [0, null],
    [1, null],
    [1, 5],
    [2.4, 5],
  ]);
});

test("an axis ends in a round number, and rounding does not double it", () => {
  assert.deepEqual(valueScale(1.02, "number"), { max: 1, step: 0.25 });
  assert.deepEqual(valueScale(17 * 2 ** 20, "bytes"), { max: 20 * 2 ** 20, step: 5 * 2 ** 20 });
});

test("a line just above its axis is drawn at the top", () => {
  const { max } = valueScale(4.09, "number");
  assert.deepEqual(cappedValues([4.09, null, 1], max), [4, null, 1]);
});

test("a wait run's chart has its measured waits, without idle threads", () => {
  const set = setOf(series("target.blocked-time", "unknown", [2e9, 0], { source: "estimated" }));
  const states = { lock: [3e9, 1e9], runnable: [1e9, 0], idle: [9e9, 9e9], running: [1e9, 0] };
  const [chart] = mainCharts(waiting, set, { all: { states }, bucket_ns: 1e9, to_ns: 1.5e9 });
  assert.ok(!chart.isEstimated);
  assert.deepEqual(
    chart.lines.map(({ label, values }) => [label, values]),
    [
      ["Runnable", [1, 0]],
      ["Lock", [3, 2]],
    ],
  );
});

test("a stall shows as a waiting thread, and is not counted twice", () => {
  const set = setOf(
    series("target.blocked-time", "disk", [2e9, 0]),
    series("target.stalled-time", "disk", [1e9, 0]),
    series("target.stalled-time", "condition", [0, 1e9]),
  );
  const lines = mainCharts(hotspots, set)[0].lines.map(({ label, values }) => [label, values]);
  assert.deepEqual(lines, [
    ["Disk", [2, 0]],
    ["Condition", [0, 1]],
  ]);
});

test("a short run charts its samples, unless it is a wait run", () => {
  const set = setOf(series("target.user-time", null, [1e9]));
  const timeline = { user: [1, 3], kernel: [0, 0], bucket_ns: 1e9 };
  const drawn = (summary) => mainCharts({ ...summary, timeline }, set)[0].lines[0].values;
  assert.deepEqual([drawn(hotspots), drawn(waiting)], [[1, 3], [1]]);
});

test("a memory limit is drawn only if it is near", () => {
  const level = (name, bytes) => series(name, null, [bytes], { kind: "level", unit: "bytes" });
  const lineCount = (limit) =>
    moreCharts(
      setOf(level("target.resident-bytes", 10), level("target.memory-limit-bytes", limit)),
    )[0].lines.length;
  assert.deepEqual([lineCount(20), lineCount(2000)], [2, 1]);
});

test("only an admin is offered a system analysis, and an upload gets the command", () => {
  const step = (role, node) =>
    nextStep(
      { analysis: "system", command: "perfboard record" },
      { run: { node }, task: { owner: "owner" } },
      { user: { name: "owner", role }, viewedRuns: 0 },
    );
  assert.deepEqual(
    [step("admin", {}), step("member", {}), step("viewer", {}), step("member", null)],
    ["start", "ask-admin", "none", "command"],
  );
});
