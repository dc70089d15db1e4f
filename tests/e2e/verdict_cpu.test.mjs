// Verdicts on programs that use the CPU, among them those that only look as if they waited.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, output, report, root, scratch } from "./support/perfboard.mjs";
import { needsProgram, needsRoot } from "./support/profiles.mjs";
import {
  assertVerdict,
  counter,
  diskFile,
  hadCpus,
  judge,
  shareOf,
  troubles,
  whenUndisturbed,
} from "./support/verdicts.mjs";

const [, firstCpu] = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/);
const onOneCpu = (command) => ["taskset", "-c", firstCpu, ...command];

/** For a program that always has a thread to run. Noise may starve it, but never make it wait. */
function expectRunning(t, command, kind, flags = []) {
  const attempt = () => {
    const result = judge(command, flags);
    assert.ok([kind, "cpu-starved"].includes(result.triage.kind), JSON.stringify(result.triage));
    return result;
  };
  const hadCpu = (result) => counter(result, "task-clock") > 0.8 * result.triage.total_ns;
  whenUndisturbed(t, attempt, hadCpu, (result) => assertVerdict(result, kind));
}

const CPU_BOUND = {
  compute: "a loop",
  parent: "a parent that waits for its child",
  housekeeping: "a worker beside a join, an idle pool, listeners and timers",
  "own-lock": "a thread that has its lock to itself",
  buffered: "a loop that writes without syncing",
};

for (const [way, what] of Object.entries(CPU_BOUND)) {
  test(`${what} is CPU-bound`, (t) =>
    expectRunning(t, troubles(way, 300, join(scratch(), "data")), "cpu-bound"));
}

test("idle threads change nothing in a wait run either", (t) =>
  expectRunning(t, troubles("housekeeping", 300), "cpu-bound", ["--analysis", "wait"]));

test("a loop of costly system calls is kernel-heavy", (t) =>
  expectRunning(t, troubles("kernel", 300), "kernel-heavy"));

test("eight threads that have their CPU to themselves are not starved", (t) =>
  expectRunning(t, onOneCpu(troubles("crowd")), "cpu-bound"));

test("one that shares its CPU with other programs is starved", (t) => {
  const [program, ...words] = onOneCpu(troubles("crowd", 20_000));
  const rival = spawn(program, words);
  t.after(() => rival.kill());
  const result = judge(onOneCpu(troubles("compute", 600)), [], { goesFirst: false });
  assertVerdict(result, "cpu-starved", "run-queue");
  assert.equal(result.triage.next.analysis, "system");
});

test("a CPU is judged by all that runs on it", { skip: needsRoot }, (t) => {
  const judgeCpu = () => {
    const file = join(scratch(), "run.perfboard");
    output(["record", "-o", file, "--cpus", firstCpu, "--duration", "0.3"]);
    return report(file);
  };
  const isQuiet = (result) => shareOf(result, "idle") > 0.8;
  const quiet = judgeCpu();
  if (isQuiet(quiet)) assert.deepEqual([quiet.triage.kind, quiet.triage.verdict], ["idle", false]);
  else t.diagnostic("the CPU was in use, so its verdict when idle is not checked");

  const [program, ...words] = onOneCpu(troubles("crowd", 20_000));
  const load = spawn(program, words);
  t.after(() => load.kill());
  const { triage } = judgeCpu();
  assert.equal(triage.basis, "cpus");
  assert.ok(["cpu-bound", "kernel-heavy", "cpu-starved"].includes(triage.kind), triage.text);
});

// A fast disk leaves much of their time to the kernel, so they need a CPU too.
for (const analysis of ["hotspot", "wait"]) {
  test(`${analysis}: small synchronous writes are waiting for the disk`, (t) => {
    const file = diskFile(t);
    if (!file) return;
    const attempt = () => judge(troubles("sync", 400, file), ["--analysis", analysis]);
    const isOffCpu = (result) =>
      counter(result, "task-clock") + counter(result, "run-queue-time") <
      0.6 * result.triage.total_ns;
    whenUndisturbed(
      t,
      attempt,
      (result) => hadCpus(result) && isOffCpu(result),
      (result) => assertVerdict(result, "wait-bound", "disk"),
    );
  });
}

test("half work and half sleep is called mixed", (t) =>
  whenUndisturbed(
    t,
    () => judge(troubles("alternate", 500)),
    (result) => shareOf(result, "run-queue", "stolen") < 0.05,
    ({ triage }) => assert.deepEqual([triage.kind, triage.next.analysis], ["mixed", "wait"]),
  ));

test("xz in a pipeline is CPU-bound", { skip: needsProgram("xz", "--version") }, (t) => {
  const input = join(scratch(), "input");
  writeFileSync(input, readFileSync(binary).subarray(0, 1_500_000));
  expectRunning(t, ["sh", "-c", 'xz -c "$0" | cat | wc -c', input], "cpu-bound");
});

test("sqlite3 is CPU-bound", { skip: needsProgram("sqlite3") }, (t) => {
  const query = readFileSync(join(root, "tests/programs/heavy_query.sql"), "utf8");
  expectRunning(t, ["sqlite3", ":memory:", query.replace("400000", "150000")], "cpu-bound");
});
