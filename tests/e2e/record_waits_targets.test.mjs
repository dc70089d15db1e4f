// A wait analysis of each kind of target, and with each option that changes what it sees.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, compile, eventually, perfboard, report, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertNear,
  MS,
  needsKernel,
  needsOrdinaryUser,
  needsProgram,
  needsRoot,
} from "./support/profiles.mjs";
import { answerOf, recordWaits, waitedIn, waitsOf } from "./support/wait_runs.mjs";

const stuck = compile("stuck.c");

/** Starts a program whose two threads have blocked for good. It ends with the test. */
async function startStuck(t, { uid, gid } = {}) {
  const child = spawn(stuck, { uid, gid });
  const end = () => child.kill("SIGKILL") && once(child, "exit");
  t.after(end);
  await once(child.stdout, "data");
  await eventually(() => / S /.test(readFileSync(`/proc/${child.pid}/stat`, "utf8")), "a wait");
  return { pid: child.pid, end };
}

function assertStuck(waits, pid, { count = 2, leastMs }) {
  const threads = waits.threads.filter((thread) => thread.pid === pid);
  assert.equal(threads.length, count);
  for (const thread of threads) {
    assert.ok(thread.lifetime_ns >= leastMs * MS, `${thread.lifetime_ns} ns`);
    assert.equal(thread.blocked_ns, thread.lifetime_ns);
  }
  const half = threads.reduce((sum, thread) => sum + thread.lifetime_ns, 0) / 2;
  assertNear(waitedIn(waits, "await_input", "network"), half, 0.01, "the read");
  assertNear(waitedIn(waits, "await_lock", "lock"), half, 0.01, "the lock");
}

for (const [who, skip, makeOptions] of [
  ["this account", false, () => ({})],
  ["an ordinary user", needsOrdinaryUser, asOrdinaryUser],
]) {
  test(`${who} sees threads that blocked before an attach, in each repeat`, { skip }, async (t) => {
    const options = makeOptions();
    const { pid } = await startStuck(t, options);
    const flags = ["--pid", `${pid}`, "--duration", "0.3", "--repeat", "2"];
    const { file } = recordWaits(flags, options);
    if (report(file).quality.problems.some(({ message }) => /ptrace_scope/.test(message)))
      return t.skip("Yama forbids a look at them");
    assertStuck(await waitsOf(file), pid, { count: 4, leastMs: 150 });
  });
}

test("a delay leaves out what came before it", async () => {
  const { file } = recordWaits(["--delay", "0.3", "--duration", "0.3", "--", "sleep", "600"]);
  const { threads, states } = await waitsOf(file);
  const { metrics } = report(file);
  const { elapsed_ns } = (await answerOf(file, "summary")).execution;
  assert.equal(threads.length, 1);
  assert.equal(metrics[1].total, states.lifetime_ns);
  assert.ok(states.blocked_ns > 150 * MS);
  assert.ok(states.lifetime_ns <= elapsed_ns, "it lives only in the execution");
});

test("forks and execs, also from a second thread, each have their own life", async () => {
  const { file } = recordWaits(["--", "sh", "-c", `sleep 0.4; exec "$0" sleep 0.2`, stuck]);
  const { threads } = await waitsOf(file);
  const named = (name) => threads.filter((thread) => thread.thread === name);
  const slept = named("sleep").map((thread) => thread.reasons.sleep ?? 0);

  assert.equal(slept.length, 2);
  assert.ok(Math.min(...slept) > 190 * MS && Math.max(...slept) > 390 * MS, `${slept}`);
  // The child may be well into its sleep before the shell gets a CPU to wait on.
  const [shell] = named("sh");
  assert.ok(shell.reasons.child > 90 * MS && shell.reasons.child + shell.runnable_ns > 390 * MS);
  // The thread that called exec does not go on running under its old id.
  for (const thread of named("stuck")) assert.ok(thread.running_ns < 150 * MS);
  for (const thread of threads) assert.equal(thread.unknown_ns, 0);
});

const PYTHON = "/usr/bin/python3";

test("a long wait among short ones keeps its length, though it is written in parts", {
  skip: needsKernel || needsProgram(PYTHON),
}, async () => {
  const script = "import time\nfor s in [1e-4] * 300 + [1.4] + [1e-4] * 300: time.sleep(s)";
  const { reasons } = await waitsOf(recordWaits(["--", PYTHON, "-S", "-c", script]).file);
  assertNear(reasons.find(({ reason }) => reason === "sleep").longest_ns, 1400 * MS, 0.05, "it");
});

test("a wait that goes on is in the results of a recording that does", async (t) => {
  const file = join(scratch(), "run.perfboard");
  const child = spawn(binary, ["record", "-o", file, "--analysis", "wait", "--", stuck]);
  t.after(() => child.kill("SIGTERM") && once(child, "exit"));
  const waited = await eventually(() => {
    const { status, stdout } = perfboard(["report", "--json", "--by", "reason", file]);
    return status === 0 && JSON.parse(stdout).rows.find((row) => row.reason === "lock");
  }, "a live result");
  assert.ok(waited.self > 0);
  assert.equal(child.exitCode, null);
});

test("a wait costs the program's call, unless kernel mode is asked for", {
  skip: needsKernel,
}, () => {
  const top = (...flags) =>
    report(recordWaits([...flags, "--", "sleep", "0.3"]).file, ["--where", "reason=sleep"]).rows[0];

  for (const flags of [[], ["--range", "user"], ["--call-stack", "fp"], ["--call-stack", "none"]]) {
    const { function: name, module, self } = top(...flags);
    assert.match(`${module} ${name}`, /^libc.*nanosleep/, `${flags}`);
    assert.ok(self > 290 * MS);
  }
  const inKernel = top("--range", "kernel");
  assert.equal(inKernel.module, "[kernel]");
  assert.doesNotMatch(inKernel.function, /schedule/);
});

test("the whole system has its blocked threads, but no idle CPU", {
  skip: needsRoot,
}, async (t) => {
  const { pid } = await startStuck(t);
  const waits = await waitsOf(recordWaits(["--system", "--duration", "0.5"]).file);
  if (waits.thread_count > waits.threads.length) return t.skip("the machine has too many threads");
  const own = waits.threads.filter((thread) => thread.pid === pid);
  assert.equal(own.length, 2);
  for (const thread of own) assert.ok(thread.blocked_ns > 0.5 * thread.lifetime_ns);
  assert.ok(waits.threads.every((thread) => thread.tid > 0));
});

const cgroups = ["perf_event", "unified", ""]
  .map((name) => join("/sys/fs/cgroup", name))
  .find((folder) => existsSync(join(folder, "cgroup.procs")));

test("a cgroup has its own threads, and no others", { skip: needsRoot }, async (t) => {
  const folder = join(cgroups ?? "/proc", `perfboard-waits-${process.pid}`);
  try {
    mkdirSync(folder);
  } catch {
    return t.skip("no cgroup can be made here");
  }
  const { pid, end } = await startStuck(t);
  try {
    writeFileSync(join(folder, "cgroup.procs"), `${pid}`);
    const { file } = recordWaits(["--cgroup", folder, "--while", "sh -c 'sleep 0.3; true'"]);
    const waits = await waitsOf(file);
    assert.equal(waits.thread_count, 2);
    assertStuck(waits, pid, { leastMs: 250 });
  } finally {
    await end();
    rmdirSync(folder);
  }
});

test("what cannot be right is refused", () => {
  const refusal = (...flags) =>
    perfboard(["record", "-o", join(scratch(), "run"), "--analysis", "wait", ...flags]).stderr;
  assert.match(refusal("--cpus", "0", "--duration", "1"), /must watch every CPU/);
  assert.match(refusal("--event", "cycles", "--", "true"), /samples the CPU timer/);
});
