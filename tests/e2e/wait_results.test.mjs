// Reading real wait runs: idle threads, the report's tables, selections and comparisons.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, output, perfboard, record, report, scratch } from "./support/perfboard.mjs";
import { assertNear, lineOf, MS, needsKernel, row } from "./support/profiles.mjs";
import { enterView, startView } from "./support/view.mjs";

const shapes = compile("wait_shapes.c");
const options = { skip: needsKernel };
const recorded = new Map();

function runOf(args, flags = []) {
  const key = [...args, ...flags].join(" ");
  if (!recorded.has(key)) {
    const all = ["--analysis", "wait", ...flags];
    recorded.set(key, record([shapes, ...args], all, { cwd: scratch() }));
  }
  return recorded.get(key);
}

function byReason(file, flags = []) {
  const { rows } = report(file, ["--by", "reason", ...flags]);
  return Object.fromEntries(rows.map((entry) => [entry.reason, entry.self]));
}

const compare = (...args) => JSON.parse(output(["compare", "--json", ...args]));

test("each kind of wait shows by default, and the join behind them does not", options, () => {
  const file = runOf(["five"]);
  const reasons = byReason(file);

  for (const reason of ["sleep", "pipe", "network", "lock"]) assert.ok(reasons[reason] > 0, reason);
  assert.ok(reasons.sleep >= 299 * MS);
  assert.ok((reasons.child ?? 0) < reasons.sleep / 2);
  assert.ok(byReason(file, ["--idle"]).child > reasons.sleep / 2);
});

test(
  "pools on a condition, on accept and on epoll are left out, and that is stated",
  options,
  () => {
    const file = runOf(["pools"]);
    const plain = report(file);
    const whole = report(file, ["--idle"]);
    const reasons = byReason(file);

    assert.equal(reasons.condition, undefined);
    assert.equal(reasons.network, undefined);
    assert.ok(plain.idle.total > 32 * reasons.sleep);
    assert.equal(whole.total, plain.total + plain.idle.total);
    assert.equal(whole.total, plain.metrics[0].total);
    assert.match(output(["report", file]), /^Idle .* left out; --idle counts it$/m);
    assert.match(perfboard(["export", "--format", "folded", file]).stderr, /left out; --idle/);
  },
);

test("workers between jobs are idle, but their jobs and what they wait on are not", options, () => {
  const plain = report(runOf(["workers"]));

  assert.ok(row(plain, "hand_out_jobs").total >= 290 * MS);
  assert.ok(row(plain, "work").total > 0);
  assert.equal(byReason(runOf(["workers"])).condition, undefined);
});

test("a deadlock shows its lock", options, () => {
  const file = runOf(["deadlock"], ["--duration", "0.7"]);

  assert.equal(report(file, ["--by", "lock", "--where", "reason=lock"]).rows[0].lock, "held_lock");
  assert.equal(byReason(file).condition, undefined);
});

test("the text leads from reasons to the program's own lines", options, () => {
  const file = runOf(["five"]);
  const line = lineOf("wait_shapes.c", "the contended call");
  const text = output(["report", file]);
  const titles = ["Reason", "Call site", "Function", "Lock", "System call", "Thread\n"];
  const tables = text.slice(text.indexOf("Waited "));
  const places = titles.map((title) => tables.indexOf(`  ${title}`));

  assert.ok(
    places.every((place, i) => place > (places[i - 1] ?? 0)),
    text,
  );
  assert.match(text, new RegExp(`held_lock\\n.* from in_mutex \\(wait_shapes.c:${line}\\)`));
  assert.match(output(["annotate", "--where", "lock=held_lock", file]), /the contended call/);
});

test("a range takes its part of a wait, in the export too", options, () => {
  const file = runOf(["five"]);
  const sleeps = ["--where", "reason=sleep"];
  const { total } = report(file, sleeps);
  const pieces = [0, 0.1, 0.2].map((from, i) => {
    const range = ["--from", `${from}`, "--to", `${i < 2 ? from + 0.1 : 100}`];
    const lines = output(["export", "--format", "folded", ...sleeps, ...range, file]);
    return Number(lines.match(/ (\d+)$/m)?.[1] ?? 0);
  });

  assert.ok(pieces[0] <= 100 * MS && pieces[1] <= 100 * MS);
  assertNear(pieces[0] + pieces[1] + pieces[2], total, 0.001, "the pieces");
});

test("one longer sleep fails the gate, and an equal one passes", options, () => {
  const [short, long] = [runOf(["sleep", "100"]), runOf(["sleep", "400"])];
  const gate = ["compare", "--fail-above", "50", "--where", "reason=sleep"];
  const slower = perfboard([...gate, short, long]);

  assert.equal(slower.status, 3, slower.stdout);
  assert.match(slower.stdout, /more +sleep\n/);
  assert.match(slower.stdout, /more +in_sleep /);
  assert.equal(perfboard([...gate, long, runOf(["sleep", "401"])]).status, 0);
});

test("a compared line has the noise of its own waits", options, async (t) => {
  const view = await startView([runOf(["five"]), runOf(["sleep", "100"])]);
  t.after(() => view.stop());
  const api = await enterView(view.link);
  const pair = "baseline=1&candidate=2";
  const { rows, notes } = await api.get(`compare?${pair}`);

  // Each of these waits on one line, so the line and its function are one cost.
  for (const name of ["in_sleep", "in_mutex"]) {
    const whole = rows.find((each) => each.function === name);
    const { files } = await api.get(`compare/source?${pair}&function=${whole.id}`);
    const [line] = files[0].lines.sort((a, b) => b.baseline_total - a.baseline_total);
    assertNear(line.total_noise, whole.total_noise, 0.2, name);
  }
  // The start of a thread has no code, and no symbols would give it any.
  assert.ok(rows.some((each) => each.function === "[thread start]"));
  assert.doesNotMatch(notes.join(), /cannot be matched/);
});

test("a hotspot run compares with a wait run only by a metric of both", options, () => {
  const hotspot = record([shapes, "sleep", "100"]);
  const waiting = runOf(["sleep", "100"]);

  assert.match(compare(hotspot, waiting).reasons[0], /Only the candidate is a wait analysis/);
  assert.notEqual(compare("--metric", "elapsed", hotspot, waiting).verdict, "not-comparable");
  assert.match(perfboard(["report", "--where", "reason=lock", hotspot]).stderr, /no label/);
});
