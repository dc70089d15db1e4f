// What every run records about its target, held against what the target measured of itself.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, compile, eventually, output, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  MS,
  needsOrdinaryUser,
  needsRoot,
  pretending,
} from "./support/profiles.mjs";
import { assertBetween, figuresFrom, figuresOf } from "./support/target_figures.mjs";
import { skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const spender = compile("spender.c");
const MB = 1 << 20;
const BLOCK = 4096;

/** Records spender.c taking those steps. `told` has what each step "tell" printed. */
async function launch(steps, flags = [], options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const command = [spender, ...steps.split(" ")];
  const printed = output(["record", "-o", file, ...flags, "--", ...command], options);
  const told = printed.split("\n").filter(Boolean).map(JSON.parse);
  return { file, told, ...(await figuresOf(file)) };
}

/** Starts spender.c, and returns once it has reached its first step "pause". */
async function start(t, steps) {
  const child = spawn(spender, steps.split(" "), { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next()).value;
  t.after(() => child.kill("SIGKILL"));
  assert.equal(await nextLine(), "paused");
  return { pid: child.pid, nextLine, resume: () => child.stdin.write("x") };
}

/** Attaches for as long as `body` takes. A while-command says when the recording has begun. */
async function attached(target, body, command = "true") {
  const file = join(scratch(), "run.perfboard");
  const script = `sh -c '${command}; echo begun; read line'`;
  const stdio = ["pipe", "pipe", "ignore"];
  const child = spawn(binary, ["record", "-o", file, ...target, "--while", script], { stdio });
  const exited = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), exited]);
  const result = await body();
  child.stdin.end("\n");
  assert.equal((await exited)[0], 0);
  return { result, ...(await figuresOf(file)) };
}

function assertExact(figure, value) {
  assert.deepEqual([figure.value ?? figure.total, figure.source], [value, "measured"]);
}

function checkTree({ told: [before, after], counters, series, cpu }) {
  assertExact(counters["write-calls"], 500 + 40 * 10 + 2);
  assertExact(series["write-calls"], counters["write-calls"].value);
  assertBetween(series["write-call-bytes"].total, 900 * BLOCK, 901 * BLOCK, "bytes written");
  assertBetween(cpu, after.cpu_ns - before.cpu_ns, after.cpu_ns + 50 * MS, "CPU time");

  const faults = counters["page-faults"];
  assertBetween(faults.value, after.faults - before.faults, after.faults + 50, "faults");
  const switches = counters["voluntary-switches"];
  assertBetween(
    switches.value,
    after.voluntary - before.voluntary,
    after.voluntary + 10,
    "switches",
  );
  assert.deepEqual([faults.source, switches.source], ["measured", "measured"]);
  assertBetween(counters["peak-resident-bytes"].value, 23 * MB, 32 * MB, "peak memory");
  assert.equal(counters["run-queue-time"].source, "estimated");
  assert.match(counters["run-queue-time"].note, /ended/);
}

const tree = "tell touch:24 write:500 children:40 threads:20 tell";

test("children and threads that come and go are in the totals", async () => {
  checkTree(await launch(tree));
});

test("so they are for an ordinary user", { skip: needsOrdinaryUser }, async () => {
  checkTree(await launch(tree, [], asOrdinaryUser()));
});

test("a child that outlives several readings counts once", async () => {
  const { told, cpu, counters } = await launch("child:60 sleep:300 reap sleep:300 tell");
  assertBetween(cpu, 60 * MS, told[0].cpu_ns + 20 * MS, "CPU time");
  assertExact(counters["write-calls"], 10 + 1);
});

test("a program of 30 ms has its last wait for a CPU, and its affinity", async () => {
  const file = join(scratch(), "run.perfboard");
  const cpu = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/)[1];
  const rival = spawn("taskset", ["-c", cpu, spender, "spin:3000"]);
  const command = ["taskset", "-c", cpu, spender, "tell", "spin:30", "tell"];
  const printed = output(["record", "-o", file, "--", ...command]);
  rival.kill();

  const [before, after] = printed.trim().split("\n").map(JSON.parse);
  const { counters, series, duration } = await figuresOf(file);
  const queued = counters["run-queue-time"];
  assertBetween(queued.value, after.queued_ns - before.queued_ns, duration - 29 * MS, "queued");
  assert.equal(queued.source, "measured");
  assert.equal(series.cpus.values.at(-1), 1);
});

async function checkReasons(options) {
  const steps = "pool:6 sleep:200 pipe:200 socket:200 lock:200";
  const { series, total, overReasons, cpu, duration } = await launch(steps, [], options);
  // A busy machine keeps the looks waiting too, so a wait may go to its neighbour's reason.
  for (const reason of ["sleep", "pipe", "network", "lock"]) {
    assertBetween(total(`blocked-time/${reason}`), 80 * MS, 350 * MS, reason);
    assertBetween(total(`stalled-time/${reason}`), 40 * MS, 350 * MS, `stalls for ${reason}`);
    assert.equal(series[`stalled-time/${reason}`].source, "estimated");
  }
  assertBetween(overReasons("blocked-time"), 700 * MS, duration + 100 * MS, "blocked time");
  assert.ok(overReasons("stalled-time") + cpu <= 1.05 * duration);
  assert.ok(total("idle-time/condition") > 6 * 600 * MS, "the pool is idle");
  // By their number, its threads would get 680 ms.
  assertBetween(total("stalled-time/condition"), 0, 50 * MS, "stalls for the pool");
  assert.equal(series.threads.peak, 7);
}

test("waits have their reasons, and an idle pool is set apart", () => checkReasons({}));

test("so they have for an ordinary user", { skip: needsOrdinaryUser }, () =>
  checkReasons(asOrdinaryUser()),
);

test("a program that never blocks has no stalls", async () => {
  const { overReasons, duration } = await launch("pool:4 spin:300");
  assertBetween(overReasons("stalled-time"), 0, 0.2 * duration, "stalled time");
});

test("children that nobody reaps still count, as an estimate", async () => {
  const { execution, cpu, series, counters } = await launch("ignore children:60");
  assert.ok(cpu >= 60 * MS);
  assert.equal(series["user-time"].source, "estimated");
  assert.match(counters["page-faults"].note, /^At least/);
  assert.equal(execution.user_ns + execution.system_ns, cpu);
});

test("each repeat has its own totals, and a delay's work is left out", async () => {
  const { file, counters, series } = await launch("write:100", ["--repeat", "3"]);
  assertExact(counters["write-calls"], 300);
  assertExact(series["write-calls"], 300);
  assertExact((await figuresOf(file, "&execution=2")).series["write-calls"], 100);

  const delayed = await launch("touch:40 write:900 sleep:1200 write:50", ["--delay", "1"]);
  assertExact(delayed.counters["write-calls"], 50);
  assert.ok(delayed.counters["page-faults"].value < 1000);
  assert.ok(delayed.counters["peak-resident-bytes"].value < 20 * MB);
});

test("attached: later children count, but no earlier work or while-command", async (t) => {
  const steps = "write:700 child:30 sleep:200 pause tell children:20 write:50 tell pause";
  const program = await start(t, steps);
  const { result, counters, cpu } = await attached(
    ["--pid", String(program.pid)],
    async () => {
      program.resume();
      const told = [await program.nextLine(), await program.nextLine()].map(JSON.parse);
      await program.nextLine();
      return told;
    },
    `${spender} write:3000 touch:30`,
  );
  // The program's own figures have the earlier child, which it has reaped meanwhile.
  const used = result[1].cpu_ns - result[0].cpu_ns;
  assert.equal(counters["write-calls"].value, 20 * 10 + 50 + 3);
  assertBetween(counters["page-faults"].value, 20 * 256, 20 * 400, "faults");
  assertBetween(cpu, used - 30 * MS - 35 * MS, used, "CPU time");
});

test("attached: a process that ends keeps its CPU time", async (t) => {
  const program = await start(t, "pause spin:80");
  const file = join(scratch(), "run.perfboard");
  const flags = ["--pid", String(program.pid), "--while", "sh -c 'echo begun; exec sleep 60'"];
  const child = spawn(binary, ["record", "-o", file, ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  child.stdout.once("data", program.resume);
  await once(child, "exit");
  const { cpu, counters } = await figuresOf(file);
  assertBetween(cpu, 75 * MS, counters["task-clock"].value + 20 * MS, "CPU time");
});

test("the whole system has its processes' figures, but no stalls", {
  skip: needsRoot,
}, async (t) => {
  // The machine's CPU time comes in ticks of 10 ms, more than the writes take.
  const program = await start(t, "pause write:2000 spin:100 pause");
  const { counters, series, cpu } = await attached(["--system"], async () => {
    program.resume();
    await program.nextLine();
  });
  assert.ok(counters["write-calls"].value >= 2000);
  assert.ok(cpu > 0);
  assert.equal(series["stalled-time"].source, "unavailable");
});

test("what an account may not read is said to be missing", {
  skip: needsOrdinaryUser,
}, async () => {
  const flags = ["--duration", "0.4"];
  const { counters, series } = await launch("hide write:99 sleep:9000", flags, asOrdinaryUser());
  assert.notEqual(counters["write-calls"].source, "measured");
  assert.match(counters["write-calls"].note, /I\/O/);
  assert.equal(counters["page-faults"].source, "measured");
  const stalls = Object.values(series).find(({ name }) => name === "target.stalled-time");
  assert.match(stalls.note, /may not inspect/);
});

test("a minimal kernel still gives the totals and the reasons that it can", async () => {
  const steps = "child:40 reap sleep:400 tell";
  const { told, counters, cpu, total } = await launch(steps, [], pretending("bare-proc"));
  assertBetween(cpu, 40 * MS, told[0].cpu_ns + 20 * MS, "CPU time");
  assert.equal(counters["write-calls"].source, "unavailable");
  assert.match(counters["run-queue-time"].note, /no \/proc\/PID\/schedstat/);
  assert.ok(total("stalled-time/sleep") > 150 * MS);
});

test("a root server tells a member no more, and tells it live", { skip: needsRoot }, async (t) => {
  const server = await startWithAdmin(t);
  const skip = await skipUnlessSampling(server.admin);
  if (skip) return t.skip(skip);

  const member = server.addUser("member", "member", "nobody");
  const command = [spender, "write:7", "sleep:700", "hide", "write:5000", "socket:60000"];
  const { id } = await member.post("tasks", { command });
  const run = await eventually(async () => (await member.get(`tasks/${id}`)).runs[0], "a run");
  const { total, series } = await eventually(async () => {
    const figures = await figuresFrom(member, run).catch(() => null);
    return figures?.total("blocked-time/unknown") > 400 * MS && figures;
  }, "a wait without a reason");
  await member.post(`tasks/${id}/stop`);
  assert.equal(total("write-calls"), 7);
  assert.equal(series["write-calls"].source, "estimated");
  assert.equal(total("blocked-time/network"), 0);
});
