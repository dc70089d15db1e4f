import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { labelFilters, parseLabels, withLabel } = await load("labels");
const { pointLines, previousPoints, trendLines } = await load("trend");

const point = (branch, index) => ({
  run: { number: index + 1, created_at: 0, tags: [], note: null, labels: { branch } },
  value: 10,
  noise: null,
  source: "measured",
});

test("a label is set or removed among the others, whatever its value holds", () => {
  assert.equal(withLabel("os=arm\nbranch=a", "branch", "x=y, z"), "os=arm\nbranch=x=y, z");
  assert.equal(withLabel("os=arm\nbranch=x=y", "os", ""), "branch=x=y");
});

test("keys that group runs are offered, and whatever is chosen", () => {
  const choice = (key, ...counts) => ({
    key,
    values: counts.map((runs, index) => ({ value: `v${index}`, runs })),
  });
  const choices = [choice("commit", 1, 1, 1), choice("os", 2, 1), choice("team", 3)];
  assert.deepEqual(labelFilters(choices, parseLabels("")), [choices[1]]);
  assert.deepEqual(labelFilters(choices, parseLabels("job=7")), [
    choices[1],
    { key: "job", values: [{ value: "7", runs: 0 }] },
  ]);
});

test("branches never join one line, and the lesser ones are dots", () => {
  const points = ["a", "main", "b", "c", "d", "e", "main"].map(point);
  const lines = trendLines(points);
  assert.deepEqual(
    lines.map(({ label, has }) => `${label} ${points.filter(has).length}`),
    ["main 2", "a 1", "b 1", "c 1", "Other branches 2"],
  );
  assert.deepEqual(previousPoints(points).filter(Boolean), [points[1]]);
  assert.equal(pointLines({ metric: { unit: "ns" }, points }, 6).at(-1), "branch: main");
});
