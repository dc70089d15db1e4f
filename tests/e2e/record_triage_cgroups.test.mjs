// The limits that cgroups put on a target, and a cgroup as the target.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, compile, eventually, perfboard, record, scratch } from "./support/perfboard.mjs";
import { MS, needsRoot } from "./support/profiles.mjs";
import { assertBetween, figuresOf } from "./support/target_figures.mjs";

const spender = compile("spender.c");
const MB = 1 << 20;
const TOP = "/sys/fs/cgroup";
const isVersion2 = existsSync(join(TOP, "cgroup.controllers"));

function ownFolder(controller) {
  const line = readFileSync("/proc/self/cgroup", "utf8").match(
    `:[^:\n]*\\b${controller}\\b.*:(.*)`,
  );
  return line ? join(TOP, controller, line[1]) : join(TOP, isVersion2 ? "" : "unified");
}

/** Makes a cgroup with those settings and an empty one inside it, or returns null. */
function makeCgroups(t, controller, settings) {
  const outer = join(ownFolder(controller), `perfboard-test-${process.pid}`);
  const inner = join(outer, "inner");
  t.after(async () => {
    for (const folder of [inner, outer].filter(existsSync)) {
      const isEmpty = () => !readFileSync(join(folder, "cgroup.procs")).length;
      await eventually(isEmpty, "an empty cgroup");
      rmdirSync(folder);
    }
  });
  try {
    mkdirSync(inner, { recursive: true });
    for (const [name, value] of Object.entries(settings)) {
      writeFileSync(join(outer, name), String(value));
    }
  } catch (error) {
    t.skip(`no such cgroup can be made: ${error.code}`);
    return null;
  }
  const within = (...words) => [
    "sh",
    "-c",
    `echo $$ > ${inner}/cgroup.procs; exec "$@"`,
    "sh",
    ...words,
  ];
  return { outer, within, command: (steps) => within(spender, ...steps.split(" ")) };
}

test("the quota of an ancestor, and how long it held the program back", {
  skip: needsRoot,
}, async (t) => {
  const quota = isVersion2
    ? { "cpu.max": "2000 20000" }
    : { "cpu.cfs_period_us": 20000, "cpu.cfs_quota_us": 2000 };
  const cgroups = makeCgroups(t, "cpu", quota);
  if (!cgroups) return;

  const figures = await figuresOf(record(cgroups.command("spin:80")));
  const [, unit, count] = readFileSync(join(cgroups.outer, "cpu.stat"), "utf8").match(
    /throttled_(time|usec) (\d+)/,
  );
  const throttled = Number(count) * (unit === "usec" ? 1000 : 1);
  assert.equal(figures.series["cpu-quota"].peak, 100);
  assertBetween(figures.total("throttled-time"), throttled / 2, throttled, "throttled time");
  assert.equal(figures.counters["throttled-time"].value, figures.total("throttled-time"));
  assert.ok(figures.total("run-queue-time") > throttled / 2);
  assert.ok(figures.overReasons("stalled-time") < 0.3 * figures.duration, "it did not block");
});

const memoryLimit = (bytes) => ({ [isVersion2 ? "memory.max" : "memory.limit_in_bytes"]: bytes });

test("a memory limit that makes the program read its pages again", {
  skip: needsRoot,
}, async (t) => {
  const cwd = scratch();
  const kind = execFileSync("stat", ["-f", "-c", "%T", cwd], { encoding: "utf8" }).trim();
  if (kind === "tmpfs") return t.skip("pages of the temporary folder cannot be evicted");
  const cgroups = makeCgroups(t, "memory", memoryLimit(24 * MB));
  if (!cgroups) return;

  const { series, total } = await figuresOf(
    record(cgroups.command("sleep:150 reread:48"), [], { cwd }),
  );
  assert.equal(series["memory-limit-bytes"].peak, 24 * MB);
  assertBetween(series["cgroup-memory-bytes"].peak, 1, 24 * MB, "the cgroup's memory");
  for (const name of ["memory-limit-hits", "refaults", "major-faults"]) {
    assert.ok(total(name) > 0, name);
  }
  assert.equal(series["oom-kills"], undefined);
});

test("a program that is killed for lack of memory", { skip: needsRoot }, async (t) => {
  if (readFileSync("/proc/swaps", "utf8").trim().includes("\n")) return t.skip("there is swap");
  const cgroups = makeCgroups(t, "memory", memoryLimit(16 * MB));
  if (!cgroups) return;

  const file = join(scratch(), "run.perfboard");
  perfboard(["record", "-o", file, "--", ...cgroups.command("sleep:500 touch:64")]);
  assert.equal((await figuresOf(file)).total("oom-kills"), 1);
});

test("a cgroup as the target has its processes, but not Perfboard or a while-command", {
  skip: needsRoot,
}, async (t) => {
  const cgroups = makeCgroups(t, "perf_event", {});
  if (!cgroups) return;

  const [shell, ...args] = cgroups.command("write:900 pause write:50 children:10 pause");
  const member = spawn(shell, args, { stdio: ["pipe", "pipe", "inherit"] });
  await once(member.stdout, "data");

  const file = join(scratch(), "run.perfboard");
  const script = `sh -c '${spender} write:3000; echo begun; read line'`;
  const flags = ["-o", file, "--cgroup", cgroups.outer, "--while", script];
  const [, ...words] = cgroups.within(binary, "record", ...flags);
  const recorder = spawn(shell, words, { stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(recorder, "exit");
  await Promise.race([once(recorder.stdout, "data"), exited]);
  member.stdin.write("x");
  await once(member.stdout, "data");
  recorder.stdin.end("\n");
  await exited;
  member.kill();

  const { counters, cpu, total } = await figuresOf(file);
  assert.equal(counters["write-calls"].value, 50 + 10 * 10 + 1);
  assert.ok(cpu >= 9 * MS);
  assert.ok(total("stalled-time/network") + total("stalled-time/pipe") > 0, "it waited for input");
});
