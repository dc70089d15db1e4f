import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const time = await load("time_range");
const { barAt, barHeight, barRange, layTracks, markedShare } = await load("tracks");

const MS = 1e6;
const ms = (from, to) => ({ from: from * MS, to: to * MS });

test("a range's end at the run's own is left open, and reads back as the run's", () => {
  assert.deepEqual(time.rangeParams(ms(0, 40), 90 * MS), { from_ns: null, to_ns: 40 * MS });
  assert.deepEqual(time.rangeParams(ms(40, 90), 90 * MS), { from_ns: 40 * MS, to_ns: null });
  assert.deepEqual(time.selectedRange({ from_ns: "40000000" }, 90 * MS), ms(40, 90));
  assert.equal(time.selectedRange({}, 90 * MS), null);
});

test("the pointer picks round times, and the exact ends from beyond them", () => {
  const shown = { from: 0, to: 1_234_567_891 };
  assert.equal(time.timeAt(0.5, shown), 617 * MS);
  assert.deepEqual([time.timeAt(-0.2, shown), time.timeAt(1.3, shown)], [0, shown.to]);
});

test("a zoom stays inside the run, and ends when it shows all of it", () => {
  assert.equal(
    time.windowParam(time.scaleRange(ms(80, 100), 2, 90 * MS), 100 * MS),
    "60000000-100000000",
  );
  assert.equal(time.windowParam(ms(-20, 130), 100 * MS), null);
  assert.deepEqual(time.parseWindow("60000000-100000000"), ms(60, 100));
  for (const junk of [undefined, "5", "9-3", "a-b"]) assert.equal(time.parseWindow(junk), null);
});

test("ticks are round, and have the digits that tell them apart", () => {
  const labels = (shown) => time.ticksOf(shown, 4).map(({ label }) => label);
  assert.deepEqual(labels(ms(0, 1900)), ["0", "0.5 s", "1.0 s", "1.5 s"]);
  assert.deepEqual(labels(ms(61_001, 61_007)), ["61.002 s", "61.004 s", "61.006 s"]);
  assert.deepEqual(labels(ms(0, 0.3)), ["0", "100 µs", "200 µs"]);
  assert.equal(time.formatRange(ms(61_001, 61_007)), "61.001–61.007 s");
  assert.equal(time.formatRange(ms(0, 250)), "0–250 ms");
});

test("in a zoomed timeline, arrow keys take smaller steps and go on past its edge", () => {
  assert.deepEqual(time.nudgeRange(ms(100, 200), 1, ms(100, 200), ms(0, 1000)), ms(101, 201));
});

test("arrow keys make a range, move it to the edge, and never turn it inside out", () => {
  const shown = ms(0, 1000);
  assert.deepEqual(time.nudgeRange(null, 1, shown, shown), ms(0, 100));
  assert.deepEqual(time.nudgeRange(null, -1, shown, shown), ms(900, 1000));
  assert.deepEqual(time.nudgeRange(ms(895, 995), 1, shown, shown), ms(900, 1000));
  assert.deepEqual(time.nudgeRange(ms(100, 200), 1, shown, shown, "to"), ms(100, 210));
  assert.deepEqual(time.nudgeRange(ms(100, 110), 1, shown, shown, "from"), ms(100, 110));
});

/** Twelve buckets of 1 ms, with a sample of 1 ms wherever a thread's pattern has a mark. */
function timelineOf(patterns, metric = "cpu-time") {
  const track = (...some) => {
    const count = (marks) =>
      Array.from(
        { length: 12 },
        (_, at) => some.filter((text) => marks.includes(text[at])).length * MS,
      );
    const values = count("xF");
    return { values, marked: count("F"), total: values.reduce((sum, value) => sum + value) };
  };
  const all = track(...patterns);
  return {
    metric: { name: metric },
    metrics: [{ name: metric, total: all.total, samples: all.total / MS }],
    executions: 1,
    from_ns: 0,
    to_ns: 12 * MS,
    bucket_ns: MS,
    all,
    others: null,
    thread_count: patterns.length,
    threads: patterns.map((text, id) => ({
      ...track(text),
      thread_id: id,
      thread: `t${id}`,
      tid: 100 + id,
    })),
  };
}
const PATTERNS = ["xx..........", "..xxxxxFFFxx"];

test("bars hold several samples, keep the total, and a short last bar is full when busy", () => {
  const tracks = layTracks(timelineOf(PATTERNS), "cost", true);
  const [busiest, other] = tracks.threads;
  assert.deepEqual(busiest.values, [3 * MS, 5 * MS, 2 * MS]);
  assert.deepEqual(
    busiest.values.map((value, bar) => barHeight(tracks, busiest, bar, value)),
    [0.6, 1, 1],
  );
  assert.deepEqual(barRange(tracks, barAt(tracks, 12 * MS)), ms(10, 12));
  assert.deepEqual([markedShare(busiest), markedShare(other)], [0.3, null]);
});

test("threads are ordered by cost or by start, and those past the limit share the last row", () => {
  const timeline = timelineOf(PATTERNS, "cycles");
  const names = (order, more) =>
    layTracks({ ...timeline, ...more }, order, true).threads.map(({ name }) => name);
  assert.deepEqual(names("cost"), ["t1", "t0"]);
  assert.deepEqual(names("start", { others: timeline.all, thread_count: 9 }), [
    "t0",
    "t1",
    "7 more threads",
  ]);
});
