// The counters analysis on every target, for every account, and on a node.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
import {
  binary,
  compile,
  eventually,
  output,
  perfboard,
  record,
  report,
  scratch,
} from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertNear,
  isRoot,
  needsOrdinaryUser,
  needsRoot,
  paranoid,
  problem,
} from "./support/profiles.mjs";
import { endless, startWithAdmin } from "./support/tasks.mjs";
import { enterView, startView } from "./support/view.mjs";

const skip = !isRoot && needsOrdinaryUser;
const program = compile("countable.c");
const COUNT = ["--analysis", "counters", "--metrics", "os"];
const FAMILY = { "toucher-1": 2000, "toucher-2": 4000, "toucher-3": 6000, child: 8000 };
const FAULTS = 20000;

const named = (rows, name) => rows.find((row) => row.name === name);
const faultsOf = (counts) => named(counts.events, "page-faults").value;
const sum = (values) => values.reduce((total, value) => total + value, 0);

async function countsOf(file) {
  const view = await startView([file]);
  try {
    return await (await enterView(view.link)).get("runs/1/counters");
  } finally {
    await view.stop();
  }
}

function recordTarget(flags) {
  const file = join(scratch(), "run.perfboard");
  output(["record", "-o", file, ...COUNT, ...flags]);
  return file;
}

function assertFamily(counts, executions = 1) {
  assertNear(faultsOf(counts), executions * FAULTS, 0.02, "all faults");
  for (const [name, pages] of Object.entries(FAMILY)) {
    const rows = counts.threads.filter(({ thread }) => thread === name);
    assert.equal(rows.length, executions, name);
    for (const { events } of rows) assertNear(events["page-faults"], pages, 0.05, name);
  }
  const ofThreads = sum(counts.threads.map(({ events }) => events["page-faults"]));
  assertNear(ofThreads, faultsOf(counts), 0.01, "the threads' faults");
}

test("each execution has its threads and children, also those that end early", {
  skip,
}, async () => {
  const file = record([program, "family"], [...COUNT, "--repeat", "2"]);
  const counts = await countsOf(file);
  assertFamily(counts, 2);
  const { bucket_ns, duration_ns, events } = counts.over_time;
  const rates = events["page-faults"];
  // The last bucket runs to the end.
  const overhangNs = duration_ns - rates.length * bucket_ns;
  const faults = (sum(rates) * bucket_ns + rates.at(-1) * overhangNs) / 1e9;
  assertNear(faults, 2 * FAULTS, 0.05, "over time");
  assert.ok(report(file).triage.verdict, "it still has a verdict");
});

test("attaching counts the threads that start later, and that stay", { skip }, async (t) => {
  const child = spawn(program, ["serving"], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  const order = `sh -c 'kill -USR1 ${child.pid}; sleep 0.6'`;
  assertFamily(await countsOf(recordTarget(["--pid", String(child.pid), "--while", order])));
});

test("a start delay leaves out what came before it", { skip }, async () => {
  const flags = [...COUNT, "--delay", "0.6", "--duration", "0.1"];
  const counts = await countsOf(record([program, "lingering"], flags));
  assert.ok(faultsOf(counts) < FAULTS / 10, `${faultsOf(counts)} faults`);
  assert.ok(counts.threads.some(({ thread }) => thread === "toucher-3"));
});

test("the whole system has all faults, and idle CPUs have no task-clock", {
  skip: needsRoot,
}, () => {
  const flags = ["--system", "--event", "cpu-clock", "--while", `${program} family`];
  const { counters } = report(recordTarget(flags));
  assert.ok(named(counters, "page-faults").value >= FAULTS);
  assert.match(named(counters, "task-clock").note, /busy time/);
  assert.ok(named(counters, "cpu-clock").value >= 0.3e9);
});

test("a range or a modifier keeps to one mode", { skip: needsRoot }, () => {
  const flags = [...COUNT, "--range", "kernel", "--event", "Faults:u"];
  const { counters } = report(record([program, "family"], flags));
  assert.ok(named(counters, "page-faults").value < 100);
  assert.match(named(counters, "page-faults").note, /Kernel mode only/);
  assertNear(named(counters, "page-faults:u").value, FAULTS, 0.02, "in user mode");
});

const needsLevel2 = paranoid !== 2 && "kernel.perf_event_paranoid is not 2";

test("an ordinary user gets no false zero", { skip: needsLevel2 }, () => {
  const user = asOrdinaryUser();
  const result = report(record(["/bin/sh", "-c", "sleep 0.01; sleep 0.01"], COUNT, user));
  assert.match(problem(result, "kernel-not-allowed").message, /Only user mode was counted/);
  assert.equal(named(result.counters, "cpu-migrations").source, "unavailable");
  assert.ok(named(result.counters, "context-switches").value >= 2);
  assert.match(named(result.counters, "page-faults").note, /User mode only/);
  const refused = perfboard(
    ["record", "-o", user.file, ...COUNT, "--range", "kernel", "true"],
    user,
  );
  assert.match(refused.stderr, /keeps this account from counting in the kernel/);
});

test("with few descriptors the totals stay whole", { skip }, async () => {
  const file = join(scratch(), "run.perfboard");
  const crowd = [compile("many_threads.c"), "100", "2"];
  const args = ["--nofile=256", binary, "record", "-o", file, ...COUNT, "--", ...crowd];
  output(args, { binary: "prlimit" });
  const counts = await countsOf(file);
  const clock = named(counts.events, "task-clock");
  assert.ok(clock.source === "measured" && clock.value >= 0.2e9, `${clock.value} ns`);
  assert.ok(counts.threads.some(({ thread }) => thread === "[other threads]"));
  assertNear(
    sum(counts.threads.map(({ events }) => events["task-clock"])),
    clock.value,
    0.02,
    "sum",
  );
});

test("a killed recording keeps its counts", { skip }, async () => {
  const file = join(scratch(), "run.perfboard");
  const child = spawn(binary, ["record", "-o", file, ...COUNT, "--", program, "lingering"]);
  const faults = () => {
    const { status, stdout } = perfboard(["report", "--json", file]);
    return status === 0 && named(JSON.parse(stdout).counters, "page-faults")?.value;
  };
  await eventually(() => faults() >= FAULTS, "live counts");
  child.kill("SIGKILL");
  await once(child, "exit");
  assertNear(faults(), FAULTS, 0.02, "faults");
});

test("`events` says what can be counted, and a run agrees", { skip }, () => {
  const { events, metrics } = JSON.parse(output(["events", "--json"]));
  const tried = ["cycles", "LLC-loads", "page-faults", "cpu-migrations"];
  const { counters } = report(record(["true"], ["--analysis", "counters", "--event", `${tried}`]));
  for (const event of tried.map((name) => named(events, name))) {
    assert.equal(event.available, event.reason === null);
    if (!event.available) assert.equal(named(counters, event.name).note, event.reason);
  }
  assert.ok(named(metrics, "page-fault-rate").available);
  assert.equal(named(metrics, "ipc").available, named(events, "cycles").available);
  const narrowed = output(["events", "FAULT"]);
  assert.match(narrowed, /^page-faults +yes/m);
  assert.doesNotMatch(narrowed, /^cycles/m);
});

test("on a joined node: the list, a mistyped name, and live counts", { skip }, async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  allowOnNodes(server, "admin");
  const agent = await startAgent(server, admin);
  t.after(() => agent.stop());
  assert.deepEqual(await admin.get(`events?node=${agent.id}`), await admin.get("events"));

  const fields = { analysis: "counters", command: endless, node: agent.id };
  const refusal = await admin.expect(400, "POST", "tasks", { ...fields, event: "page-falts" });
  assert.equal(refusal.field, "event");
  assert.match(refusal.remedy, /Did you mean page-faults/);

  const task = await admin.post("tasks", { ...fields, event: "faults" });
  await eventually(async () => {
    const { status, body } = await admin.request("GET", `runs/${task.runs[0]}/counters`);
    return status === 200 && named(body.events, "page-faults")?.value && body.threads.length;
  }, "live counts");
  await admin.post(`tasks/${task.id}/stop`, {});
  assert.equal((await admin.waitForEnd(task)).state, "stopped");
});
