// Whatever the recorder could not catch is counted and shown.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { binary, compile, eventually, record, report, scratch } from "./support/perfboard.mjs";
import { assertCallers, needsRoot, pretending, problem, row } from "./support/profiles.mjs";

const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

/** Samples follow the scheduler's accounting, or at most the events' clock, which counts steal. */
function assertAccounted({ quality, counters }, time, tolerance) {
  const clock = counters.find(({ name }) => name === "task-clock").value;
  const [least, most] = [(1 - tolerance) * quality.accounted_ns, (1 + tolerance) * clock];
  assert.ok(time > least && time < most, `${time} is not between ${least} and ${most}`);
}

test("a clean run's samples add up to the kernel's accounting, and it knows its own cost", () => {
  const result = report(record([compile("two_burns.c"), "60"]));
  const { quality, total } = result;
  assert.equal(quality.sampled_ns, total);
  assertAccounted(result, quality.sampled_ns, 0.1);
  assert.equal(quality.throttles, 0);
  assert.ok(quality.recorder_cpu_ns > 0 && quality.recorder_peak_bytes > 1e6);
  assert.ok(quality.steal_share >= 0 && quality.steal_share < 1);
});

for (const kernel of ["this", "old-kernel"]) {
  test(`samples lost to a full ring are counted (${kernel})`, async () => {
    const folder = scratch();
    const [file, go, done] = ["run.perfboard", "go", "done"].map((name) => join(folder, name));
    const wait = (path) => `while [ ! -e ${path} ]; do sleep 0.02; done`;
    const burner = compile("two_burns.c");
    const script = `${wait(go)}; ${burner} 100; touch ${done}; ${wait(`${done}.seen`)}; ${burner} 10`;
    // On one CPU, so that the last samples bring out that ring's record of its loss.
    const cpu = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/)[1];
    const args = ["record", "-o", file, "taskset", "-c", cpu, "sh", "-c", script];
    const child = spawn(binary, args, { stdio: "ignore", ...pretending(kernel) });
    const exited = once(child, "exit");

    await eventually(() => existsSync(file), "the recording to start");
    const recorder = childrenOf(childrenOf(child.pid)[0]).find(
      (pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "perfboard-rec\n",
    );
    process.kill(recorder, "SIGSTOP");
    writeFileSync(go, "");
    await eventually(() => existsSync(done), "the burner");
    process.kill(recorder, "SIGCONT");
    writeFileSync(`${done}.seen`, "");
    await exited;

    const result = report(file);
    assert.ok(result.quality.lost_samples > 500);
    assertAccounted(result, ((result.samples + result.quality.lost_samples) * 1e9) / 999, 0.2);
    assert.match(problem(result, "lost-samples").message, /^\d+ samples/);
  });
}

test("hundreds of short children have named stacks", () => {
  const script = `for i in $(seq 200); do ${compile("two_burns.c")} 1; done`;
  const result = report(record(["sh", "-c", script]));
  assert.ok(row(result, "middle").total > 0.15 * result.total);
  assert.ok(result.quality.complete_stacks > 0.95);
});

test("children too short to be sampled earn a warning", () => {
  const script = `for i in $(seq 100); do ${compile("two_burns.c")} 1; done`;
  const result = report(record(["sh", "-c", script], ["--frequency", "40"], pretending("no-pmu")));
  assert.match(problem(result, "undersampled").remedy, /Raise the frequency/);
});

test("200 busy threads do not fill the buffers", { skip: needsRoot }, () => {
  const file = record([compile("many_threads.c"), "200", "10"]);
  // Some kernels drop the odd sample by themselves, however much room there is.
  assert.doesNotMatch(problem(report(file), "lost-samples")?.message ?? "", /buffers/);
  assert.ok(report(file, ["--by", "thread"]).rows.length >= 200);
  assertCallers(file, "busy", []);
});

const needsTwoCpus = availableParallelism() < 2 && "it needs two CPUs";

test("a hybrid CPU gets an event for each kind of core", {
  skip: needsRoot || needsTwoCpus,
}, () => {
  const devices = scratch();
  for (const [name, type, cpus] of [
    ["cpu_core", 4, "0"],
    ["cpu_atom", 10, "1-4095"],
  ]) {
    mkdirSync(join(devices, name));
    writeFileSync(join(devices, name, "type"), `${type}\n`);
    writeFileSync(join(devices, name, "cpus"), `${cpus}\n`);
  }
  const file = join(scratch(), "run.perfboard");
  const log = join(scratch(), "events");
  const script = `mount --bind ${devices} /sys/bus/event_source/devices && exec "$@"`;
  const command = [binary, "record", "-o", file, compile("two_burns.c"), "20"];
  const env = { ...pretending("pmu").env, PRETEND_LOG: log };
  execFileSync("unshare", ["--mount", "sh", "-c", script, "sh", ...command], {
    env,
    stdio: "ignore",
  });

  const opened = readFileSync(log, "utf8").split("\n");
  for (const event of ["cpu 0 pmu 4", "cpu 1 pmu 10", "cpu -1 pmu 4", "cpu -1 pmu 10"]) {
    assert.ok(opened.includes(event), `${event} in ${opened}`);
  }
  assert.ok(!opened.includes("cpu 0 pmu 10") && !opened.includes("cpu 1 pmu 4"));
  assertCallers(file, "burn_short", ["main", "middle"]);
});
