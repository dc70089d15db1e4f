// Verdicts on programs that wait, or that a cgroup holds back; and how they are printed.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, output, report, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, needsOrdinaryUser } from "./support/profiles.mjs";
import {
  assertVerdict,
  diskFile,
  hadCpus,
  judge,
  limitedCgroup,
  shareOf,
  troubles,
  whenUndisturbed,
} from "./support/verdicts.mjs";

function expectWaiting(t, attempt, reason) {
  whenUndisturbed(t, attempt, hadCpus, (result) => assertVerdict(result, "wait-bound", reason));
}

for (const analysis of ["hotspot", "wait"]) {
  const flags = ["--analysis", analysis];

  for (const [way, reason] of Object.entries({
    sleep: "sleep",
    network: "network",
    contend: "lock",
    pipe: "pipe",
    condition: "condition",
  })) {
    test(`${analysis}: ${way} is waiting, for the reason ${reason}`, (t) =>
      expectWaiting(t, () => judge(troubles(way), flags), reason));
  }

  test(`${analysis}: in a pipeline, a stage is blamed, not those that wait for it`, (t) => {
    const pipeline = ["sh", "-c", '"$@" | cat | cat', "sh", ...troubles("network")];
    expectWaiting(t, () => judge(pipeline, flags), "network");
  });
}

test("an ordinary user gets the same verdict", { skip: needsOrdinaryUser }, (t) =>
  expectWaiting(
    t,
    () => judge(troubles("network"), [], { ...asOrdinaryUser(), goesFirst: false }),
    "network",
  ),
);

test("so does a repeated run with a delay", (t) =>
  expectWaiting(
    t,
    () => judge(troubles("sleep", 250), ["--repeat", "2", "--delay", "0.1"]),
    "sleep",
  ));

function judgeAttached({ pid }) {
  const file = join(scratch(), "run.perfboard");
  output(["record", "-o", file, "--pid", String(pid), "--duration", "0.3"]);
  return report(file);
}

test("and an attached one, whose next command attaches again", (t) => {
  const sleeper = spawn("sleep", ["60"]);
  t.after(() => sleeper.kill());
  const result = judgeAttached(sleeper);
  assertVerdict(result, "wait-bound", "sleep");
  assert.ok(result.triage.next.command.endsWith(`wait --pid ${sleeper.pid} --duration 0.3`));
});

test("a shell whose child began before the attach is waiting for that child", async (t) => {
  const shell = spawn("sh", ["-c", "(echo; exec sleep 60); :"], { detached: true });
  t.after(() => process.kill(-shell.pid));
  await once(shell.stdout, "data");
  assertVerdict(judgeAttached(shell), "wait-bound", "child");
});

test("a stopped program has another reason", (t) => {
  const sleeper = spawn("sleep", ["60"]);
  t.after(() => sleeper.kill("SIGKILL"));
  sleeper.kill("SIGSTOP");
  assertVerdict(judgeAttached(sleeper), "wait-bound", "other");
});

test("a CPU quota starves a program that computes, but not one that sleeps", (t) => {
  const limits = { v1: ["cpu.cfs_quota_us", "10000"], v2: ["cpu.max", "10000 100000"] };
  const inside = limitedCgroup(t, "cpu", limits);
  if (!inside) return;
  const throttled = judge(inside(troubles("compute", 900)));
  assert.equal(throttled.triage.kind, "cpu-starved");
  assert.ok(shareOf(throttled, "throttled") > 0.1, JSON.stringify(throttled.triage));
  if (hadCpus(throttled)) assertVerdict(throttled, "cpu-starved", "throttled");
  expectWaiting(t, () => judge(inside(troubles("sleep"))), "sleep");
});

const SMALL_MEMORY = { v1: ["memory.limit_in_bytes", "16M"], v2: ["memory.max", "16M"] };

test("going over a file that does not fit is short of memory, but reading it once is not", (t) => {
  const file = diskFile(t);
  const inside = file && limitedCgroup(t, "memory", SMALL_MEMORY);
  if (!inside) return;
  const uncached = (way, milliseconds) => {
    const [program, ...words] = troubles("prepare", 0, file);
    execFileSync(program, words);
    return judge(inside(troubles(way, milliseconds, file)));
  };
  assert.notEqual(uncached("stream", 600).triage.kind, "memory-short");
  // The program joins its cgroup after the start, and a busy disk gives it few passes a second.
  assertVerdict(uncached("scan", 2000), "memory-short");
});

const hasSwap = !/^SwapTotal:\s+0 /m.test(readFileSync("/proc/meminfo", "utf8"));

test("a program killed at its memory limit is short of memory", {
  skip: hasSwap && "with swap it would not be killed",
}, (t) => {
  const inside = limitedCgroup(t, "memory", SMALL_MEMORY);
  if (!inside) return;
  const result = judge(inside(troubles("hoard", 600)));
  assertVerdict(result, "memory-short");
  assert.match(result.triage.text, /killed/);
});

test("a run of a moment gets no verdict", (t) =>
  whenUndisturbed(
    t,
    () => judge(["true"]),
    ({ triage }) => triage.total_ns < 1e8,
    ({ triage, findings }) => {
      assert.deepEqual([triage.kind, triage.verdict, findings], ["too-short", false, []]);
    },
  ));

test("record and report print the verdict, and a next command that a shell can run", (t) => {
  const folder = scratch();
  const awkward = 'it\'s $HOME; "*"';
  const script = 'printf "%s|%s" "$1" "$WORD" >seen; exec sleep 0.3';
  const attempt = () =>
    judge(["sh", "-c", script, "sh", awkward], ["--env", "WORD=s3cret"], { cwd: folder });
  whenUndisturbed(t, attempt, hadCpus, ({ triage, stderr, file }) => {
    const text = output(["report", file]);
    for (const printed of [stderr, text]) {
      assert.ok(printed.includes(`Verdict    ${triage.text}\n`), printed);
      assert.ok(printed.includes(`Next       ${triage.next.command}\n`), printed);
      assert.match(printed, /^Went to .*Timers ~\d+%/m);
      assert.doesNotMatch(printed, /s3cret/);
    }
    assert.match(text, /^Evidence .* user and .* kernel time/m);

    const env = { PATH: `${dirname(binary)}:${process.env.PATH}`, WORD: "again" };
    execFileSync("sh", ["-c", triage.next.command], { cwd: folder, env, stdio: "ignore" });
    assert.equal(readFileSync(join(folder, "seen"), "utf8"), `${awkward}|again`);
    assert.equal(report(join(folder, "wait.perfboard")).metric.name, "wait-time");
  });
});
