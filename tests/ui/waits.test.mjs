import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { chipsOf } = await load("chips");
const { rankLines } = await load("hot_lines");
const { switchMetric } = await load("metrics");
const { REASONS, reasonOf } = await load("reasons");
const { isNarrowed, labelsOf, withLabel, withoutLabel } = await load("selection");
const { taskRequest, targetOf, targetUnder } = await load("targets");
const { valuesFromSpec, withLinked } = await load("task_form");
const { layTracks, statesAt } = await load("tracks");
const { lifetimeParts, sortThreads, waitRows } = await load("wait_rows");

const source = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("each reason of the recorder has its words, and a colour of its own in both themes", () => {
  const recorded = [...source("core/profile/waiting.c").matchAll(/\] = "(\w+)"/g)];
  assert.deepEqual(REASONS.map(({ name }) => name).sort(), recorded.map(([, name]) => name).sort());
  const themes = source("static/styles/theme.css").split("[data-theme=").slice(1);
  assert.equal(themes.length, 2);
  for (const theme of themes) {
    const colours = ["running", "idle", "lost", ...recorded.map(([, name]) => name)].map(
      (name) => theme.match(`${reasonOf(name).variable}: (#\\w+)`)[1],
    );
    assert.equal(new Set(colours).size, colours.length);
  }
  assert.equal(reasonOf("runnable"), reasonOf("cpu"));
  assert.equal(reasonOf("constructor").variable, "--reason-other");
});

test("a label replaces others of its key, and its chip removes only itself", () => {
  const list = withLabel("reason=disk,pipe,syscall=fsync", { key: "reason", value: "cpu" });
  assert.equal(list, "syscall=fsync,reason=cpu");
  assert.ok(isNarrowed({ labels: list }));
  assert.deepEqual(
    chipsOf({ labels: list }).map(({ kind, text, removal }) => [kind, text, removal.labels]),
    [
      ["System call", "fsync", "reason=cpu"],
      ["Reason", "Runnable", "syscall=fsync"],
    ],
  );
  const lock = { key: "lock", value: "Table<int, a=b>::mutex" };
  assert.deepEqual(labelsOf(withLabel(list, lock)).at(-1), lock);
  assert.equal(withoutLabel(withLabel(list, lock), lock), list);
});

test("another metric drops the filters that nothing in it could pass", () => {
  const params = { labels: "reason=lock,region=a", by: "lock" };
  assert.deepEqual(switchMetric(params, "wall-time"), {
    metric: "wall-time",
    labels: params.labels,
  });
  assert.deepEqual(switchMetric(params, "cpu-time"), {
    metric: "cpu-time",
    labels: "region=a",
    by: null,
    open: null,
  });
  assert.equal(switchMetric({ labels: "reason=running" }, "wait-time").labels, "");
});

test("a lock opens into its call sites, and says how many are left out", () => {
  const site = (line) => ({ function_id: 1, file: "a.c", line });
  const locks = [
    { lock: "big", sites: [site(3), site(9)], site_count: 5 },
    { lock: "small", sites: [site(3)], site_count: 1 },
  ];
  const shown = (isOpen) =>
    waitRows(locks, "lock", () => isOpen).map((row) => [row.kind, row.site?.line ?? row.note]);
  assert.deepEqual(shown(false), [
    ["group", 3],
    ["group", 3],
  ]);
  assert.deepEqual(shown(true), [
    ["group", undefined],
    ["site", 3],
    ["site", 9],
    ["note", "3 lighter call sites left out"],
    ["group", 3],
  ]);
  assert.equal(new Set(waitRows(locks, "lock", () => true).map(({ key }) => key)).size, 5);
});

test("a lifetime's parts add up to it, and threads sort by their shares", () => {
  const long = {
    lifetime_ns: 100,
    running_ns: 10,
    runnable_ns: 5,
    blocked_ns: 80,
    idle_ns: 30,
    unknown_ns: 5,
  };
  assert.deepEqual(lifetimeParts(long), [
    ["running", 10],
    ["cpu", 5],
    ["blocked", 50],
    ["idle", 30],
    ["lost", 5],
  ]);
  const short = { lifetime_ns: 4, running_ns: 2, runnable_ns: 2 };
  assert.deepEqual(sortThreads([long, short], { key: "running", isDescending: true }), [
    short,
    long,
  ]);
  assert.deepEqual(sortThreads([short, long], { key: "delay", isDescending: true }), [long, short]);
});

test("tracks show states under the metrics of waits, and idle threads flatten none", () => {
  const track = (states) => ({ total: 1, values: [1, 0], marked: null, states });
  const timeline = (name) => ({
    metric: { name },
    metrics: [],
    ...{ from_ns: 0, to_ns: 20, bucket_ns: 10, executions: 1, thread_count: 1, others: null },
    all: track({ lock: [12, 0], runnable: [5, 0], running: [3, 10], idle: [90, 90] }),
    threads: [{ thread_id: 0, ...track({ lock: [7, 0], running: [3, 10] }) }],
  });
  const { all, threads } = layTracks(timeline("wait-time"), "cost", true);
  assert.deepEqual(
    all.layers.map(([state]) => state),
    ["running", "runnable", "lock", "idle"],
  );
  assert.deepEqual([all.ceiling, threads[0].ceiling], [20, 10]);
  assert.deepEqual(statesAt(threads[0], 0), [
    ["lock", 7],
    ["running", 3],
  ]);
  assert.deepEqual(statesAt(threads[0], 1), [["running", 10]]);
  assert.equal(layTracks(timeline("cpu-time"), "cost", true).all.layers, undefined);
});

test("lines that wait rank by what they call", () => {
  const lines = [
    { line: 1, self: 1, total: 1 },
    { line: 2, self: 0, total: 90 },
  ];
  assert.equal(rankLines([{ lines }], "total")[0].line, 2);
  assert.equal(rankLines([{ lines }])[0].line, 1);
});

const everywhere = { targets: ["launch", "attach", "system"], analyses: ["wait", "system"] };
const options = [
  { ...everywhere, field: "analysis", choices: [{ value: "wait" }, { value: "system" }] },
  { ...everywhere, field: "command", kind: "command", targets: ["launch"] },
  { ...everywhere, field: "arguments", targets: ["launch"] },
  { field: "pids", targets: ["attach"], analyses: ["wait"] },
  { ...everywhere, field: "while_command", targets: ["attach", "system"] },
  { ...everywhere, field: "call_stack", analyses: ["wait"] },
];

test("an analysis of the machine sends no target and no options of sampling", () => {
  const typed = {
    analysis: "system",
    command: "a",
    pids: "7",
    call_stack: "fp",
    while_command: "b",
  };
  const target = targetUnder({ kind: "attach", by: "pids" }, "system");
  assert.deepEqual(taskRequest(options, target, typed), {
    analysis: "system",
    while_command: "b",
    system: true,
  });
  const copied = valuesFromSpec(options, { analysis: "system", command: ["my app", "-x"] });
  assert.equal(copied.while_command, "'my app' -x");
});

test("a link fills in the form, and its target replaces the copied one", () => {
  const spec = { analysis: "system", command: ["a"], arguments: "-x", call_stack: "fp" };
  const linked = withLinked(options, spec, { analysis: "wait", pids: "7", from: "3" });
  assert.deepEqual([linked.analysis, linked.call_stack, linked.arguments], ["wait", "fp", null]);
  assert.equal(targetOf(linked).kind, "attach");
  assert.deepEqual(withLinked(options, spec, { analysis: "guesswork" }), spec);
  assert.equal(
    valuesFromSpec(options, withLinked(options, {}, { command: "/a b" })).command,
    "/a b",
  );
});
