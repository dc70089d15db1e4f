// A wait analysis against programs' own clocks and the kernel's own counts.
import assert from "node:assert/strict";
import { chmodSync, statSync } from "node:fs";
import { test } from "node:test";
import { compile, report, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertNear,
  MS,
  needsKernel,
  needsOrdinaryUser,
  paranoid,
  problem,
} from "./support/profiles.mjs";
import { recordWaits, waitedIn, waitsOf } from "./support/wait_runs.mjs";

const knownWaits = compile("known_waits.c");
const pingPong = compile("ping_pong.c");
const reasons = {
  in_sleep: "sleep",
  in_pipe: "pipe",
  in_socket: "network",
  in_mutex: "lock",
  in_fsync: "disk",
};

const total = ({ metrics }, name) => metrics.find((metric) => metric.name === name).total;

/** Each figure of a thread, with what its own clocks say and how far the two may be apart. */
function figuresOf(own, waits, method) {
  const { name, waited_ns, lifetime_ns, delay_ns } = own;
  const { running_ns, runnable_ns, blocked_ns } = waits.threads.find(({ tid }) => tid === own.tid);
  // Totals spread delays evenly over waits, and miss the last one. A quiet machine has none.
  const blur = method === "totals" ? own.last_delay_ns + 0.02 * delay_ns : 0;
  const figure = (what, found, expected, margin) => ({
    isWithin: (margins) => Math.abs(found - expected) <= margins * margin,
    text: `${what} of ${name}: ${found} ns, not ${expected}`,
  });
  return {
    wait: figure(
      "the wait",
      waitedIn(waits, name, reasons[name]),
      waited_ns,
      0.05 * waited_ns + blur,
    ),
    busy: figure(
      "all but the delay",
      running_ns + blocked_ns,
      lifetime_ns - delay_ns,
      0.02 * lifetime_ns + blur,
    ),
    life: figure(
      "the life",
      running_ns + runnable_ns + blocked_ns,
      lifetime_ns,
      0.02 * lifetime_ns,
    ),
    delay: figure("the delay", runnable_ns, delay_ns, 0.01 * lifetime_ns + blur),
  };
}

/** Fails at once on what no noise explains. Returns the report, and the figures that just miss. */
async function recordKnownWaits(t, options) {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const { file, printed } = recordWaits(["--", knownWaits, folder], options);
  const waits = await waitsOf(file);
  const whole = report(file);

  assert.equal(printed.length, 5);
  assert.deepEqual(
    whole.metrics.map((metric) => metric.name),
    ["wait-time", "wall-time", "cpu-time"],
  );
  assert.equal(total(whole, "wall-time"), waits.states.lifetime_ns);
  assert.equal(total(whole, "cpu-time"), waits.states.running_ns);

  const figures = printed.flatMap((own) => {
    const { wait, busy, life, delay } = figuresOf(own, waits, whole.quality.waits.delays);
    const hasWaited = own.waited_ns >= 2 * MS;

    if (!hasWaited) t.diagnostic(`${own.name} is not checked: it hardly waits here`);
    assert.ok(busy.isWithin(3), busy.text);
    if (own.waited_ns >= 100 * MS) assert.ok(wait.isWithin(1), wait.text);
    return hasWaited ? [wait, life, delay] : [life, delay];
  });
  return { whole, misses: figures.filter((each) => !each.isWithin(1)).map(({ text }) => text) };
}

/**
 * On a busy machine, a thread may wait milliseconds for a CPU in its exit, which it cannot time,
 * and the poller may get no CPU during the few short waits of fsync.
 */
async function checkKnownWaits(t, makeOptions) {
  for (let left = 5; ; left--) {
    const { whole, misses } = await recordKnownWaits(t, makeOptions());
    if (!misses.length) return whole;
    assert.ok(left, misses.join("; "));
    t.diagnostic(`once more, for ${misses.join("; ")}`);
  }
}

test("known waits and lifetimes are right", { skip: needsKernel }, async (t) => {
  const whole = await checkKnownWaits(t, () => ({}));
  assert.equal(whole.quality.waits.estimated_ns, 0);
  assert.doesNotMatch(whole.quality.warnings.join(), /perf_event_paranoid/);
});

test("they are for an ordinary user too", { skip: needsOrdinaryUser }, async (t) => {
  const whole = await checkKnownWaits(t, asOrdinaryUser);
  assert.equal(whole.quality.waits.delays, "totals");
  if (paranoid === 2)
    assert.match(problem(whole, "wait-stacks-polled").remedy, /perf_event_paranoid=1/);
});

/** Every switch is recorded or counted as lost, and all time is in a state or said to be in none. */
async function checkFlood(command, options) {
  const { file, printed } = recordWaits(["--", ...command], options);
  const [{ switches, elapsed_ns }] = printed;
  const whole = report(file);
  const { waits } = whole.quality;
  const { states } = await waitsOf(file);

  assert.ok(waits.switches + waits.lost_records >= 0.99 * switches, JSON.stringify(waits));
  assert.ok(states.lifetime_ns >= 1.9 * elapsed_ns);
  assert.equal(states.unknown_ns, waits.unknown_ns);
  assert.equal(total(whole, "wait-time"), states.runnable_ns + states.blocked_ns);
  if (waits.lost_records) problem(whole, "lost-switches");
  if (waits.lost_stacks) problem(whole, "lost-wait-stacks");
  return { file, whole, waits, switches };
}

test("a flood of switches is counted, and its run is small", { skip: needsKernel }, async () => {
  const { file, whole, waits, switches } = await checkFlood([pingPong, "20000", "0"]);
  assert.ok(whole.samples < switches / 2, `${whole.samples} samples`);
  assert.ok(statSync(file).size < 1 << 20);
  if (waits.lost_records) return;
  assert.equal(waits.switches, waits.counted_switches);
  assertNear(waits.switches, switches, 0.01, "switches");
});

test("so it is for an ordinary user", { skip: needsOrdinaryUser }, async () => {
  await checkFlood([pingPong, "20000", "0"], asOrdinaryUser());
});

test("what a stalled recorder loses is told, and is no wait", {
  skip: needsOrdinaryUser,
}, async () => {
  const script = `recorder=$(pgrep -P $PPID -x perfboard-rec) && kill -STOP $recorder
    "$0" 50000 0
    kill -CONT $recorder
    sleep 0.1`;
  const { file, waits } = await checkFlood(["sh", "-c", script, pingPong], asOrdinaryUser());
  const { threads } = await waitsOf(file);
  const sleeper = threads.find((thread) => thread.thread === "sleep");

  assert.ok(waits.lost_records > 0 && waits.unknown_ns > 0, JSON.stringify(waits));
  for (const thread of threads.filter((row) => row.thread === "ping_pong"))
    assert.ok(thread.unknown_ns > 0);
  assert.ok(sleeper.blocked_ns + sleeper.unknown_ns >= 100 * MS);
});
