import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { noteLines, pointLines } = await load("trend");
const { outcomeText, phaseText, progressShare } = await load("run_status");

test("a point is set against the last one that has a value", () => {
  const point = (number, value, more) => ({
    run: { number, created_at: 0, tags: [], labels: {}, note: null, ...more },
    value,
    noise: value && 1e6,
    executions: 5,
    source: "measured",
    reason: value ? null : "It crashed",
  });
  const points = [point(1, 2e7), point(2, null), point(3, 3e7, { tags: ["a", "b"], note: "why" })];
  const lines = (index) => pointLines({ metric: { unit: "ns" }, points }, index).slice(1);
  assert.deepEqual(lines(1), ["It crashed"]);
  assert.deepEqual(lines(2), [
    "30.0 ms ± 1.00 ms · mean of 5 executions",
    "+50.0% from run 1",
    "a, b",
    "why",
  ]);
});

test("a long note wraps, with or without spaces, and is cut", () => {
  assert.deepEqual(noteLines("😀".repeat(61)), ["😀".repeat(60), "😀"]);
  assert.deepEqual(noteLines("a\n\nb\nc\nd"), ["a", "b", "c", "…"]);
});

test("a repeated run counts its executions", () => {
  const run = {
    state: "running",
    phase: "recording",
    repeat: 5,
    finished_executions: 2,
    duration_s: 10,
    execution_elapsed_s: 5,
  };
  assert.equal(phaseText(run), "Recording, 3 of 5");
  assert.equal(progressShare(run), 0.5);
  const stopped = { ...run, state: "stopped", has_data: true, elapsed_s: 25, samples: null };
  assert.equal(outcomeText(stopped), "2 of 5 executions · 25.0 s in all");
});
