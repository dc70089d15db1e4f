// Several executions in one run.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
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
import { problem, row } from "./support/profiles.mjs";

const burner = compile("two_burns.c");
const figure = ({ repeats }, name) => repeats.figures.find((each) => each.name === name);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function attempt(flags, options) {
  const file = join(scratch(), "run.perfboard");
  return { file, ...perfboard(["record", "-o", file, ...flags], options) };
}

/** A script that knows which execution it is, as $n. */
function counting(script) {
  const counter = join(scratch(), "count");
  return ["sh", "-c", `echo >> ${counter}; n=$(wc -l < ${counter}); ${script}`];
}

test("each execution has its own samples, threads, counters and times", () => {
  const command = counting(`exec ${burner} $((n * 8))`);
  const { file, stderr } = attempt([
    "--repeat",
    "3",
    "--work-count",
    "2k",
    "--work-unit",
    "行",
    ...command,
  ]);
  assert.match(stderr, /Execution 2 of 3\n(.*\n)*3 of 3 executions finished/);

  const whole = report(file);
  const sampled = figure(whole, "cpu-time");
  assert.equal(sum(sampled.values), whole.total);
  assert.equal(sum(figure(whole, "task-clock").values), whole.counters[0].value);
  assert.ok(Math.abs(sampled.mean - whole.total / 3) < 1);
  const variance = sum(sampled.values.map((value) => (value - sampled.mean) ** 2)) / 2;
  assert.ok(Math.abs(sampled.deviation / Math.sqrt(variance) - 1) < 1e-9);
  sampled.values.forEach((value, index) => {
    const burnt = (index + 1) * 72e6;
    for (const name of ["cpu-time", "task-clock", "elapsed"]) {
      assert.ok(figure(whole, name).values[index] > 0.6 * burnt, `${name} of ${index + 1}`);
    }
    const threads = report(file, ["--by", "thread"]).rows.filter(
      (each) => each.execution === index + 1,
    );
    assert.equal(sum(threads.map((each) => each.self)), value);
  });
  assert.equal(whole.rows.filter((each) => each.function === "burn_long").length, 1);
  assert.ok(whole.quality.accounted_ns > 0.6 * 432e6);
  assert.deepEqual(whole.work, { count: 2000, unit: "行" });
  assert.match(
    output(["report", file]),
    /Repeats +3 of 3 finished; .* add up 3 executions\nMean +.* elapsed/,
  );
  assert.equal(report(record([burner, "1"])).repeats, null);
});

test("a failure or a crash ends the repeats, and stays out of the mean", () => {
  for (const [failure, status, text] of [
    ["exit 7", 7, "exited with status 7"],
    ["kill -SEGV $$", 139, "crashed"],
  ]) {
    const result = attempt(["--repeat", "5", ...counting(`[ $n = 3 ] && ${failure}; ${burner} 3`)]);
    assert.equal(result.status, status);
    assert.match(result.stderr, new RegExp(`2 of 5 executions finished: execution 3 ${text}`));
    const { values, mean, count } = figure(report(result.file), "elapsed");
    assert.deepEqual([values.length, count, mean], [3, 2, (values[0] + values[1]) / 2]);
  }
});

test("a program that cannot start again fails the run, which keeps the rest", () => {
  const program = join(scratch(), "once.sh");
  writeFileSync(program, `#!/bin/sh\n${burner} 3\nrm "$0"\n`, { mode: 0o755 });
  const { file, status, stderr } = attempt(["--repeat", "3", program]);
  assert.equal(status, 1);
  assert.match(stderr, /once\.sh/);
  const kept = report(file);
  assert.equal(kept.repeats.finished, 1);
  assert.equal(kept.counters[0].source, "measured");
  assert.ok(problem(kept, "unfinished"));
});

test("the duration and the delay apply to each execution", () => {
  const whole = report(
    record([burner, "9000"], ["--repeat", "2", "--duration", "0.2", "--delay", "0.1"]),
  );
  assert.deepEqual(
    whole.repeats.executions.map(({ ending }) => ending),
    ["duration", "duration"],
  );
  assert.ok(figure(whole, "cpu-time").minimum > 0);
});

test("each execution finds the same input and limits, and a pipe is warned of", () => {
  const input = join(scratch(), "input");
  writeFileSync(input, "skipped\nline\n");
  const fd = openSync(input, "r");
  readSync(fd, Buffer.alloc(8));
  const flags = [
    "record",
    "-o",
    join(scratch(), "run.perfboard"),
    "--repeat",
    "3",
    "sh",
    "-c",
    "cat; ulimit -Sn",
  ];
  const limited = ["-c", 'ulimit -Sn 300; exec "$@"', "sh", binary, ...flags];
  assert.equal(
    output(limited, { binary: "sh", stdio: [fd, "pipe", "pipe"] }),
    "line\n300\n".repeat(3),
  );
  assert.match(perfboard(flags, { input: "once\n" }).stderr, /Standard input is a pipe/);
});

test("a stop keeps what there is, and a live run reads as unfinished", async () => {
  const file = join(scratch(), "run.perfboard");
  const child = spawn(binary, ["record", "-o", file, "--repeat", "1000", burner, "2"]);
  const [printed, exited] = [child.stderr.toArray(), once(child, "exit")];
  await eventually(() => existsSync(file) && report(file).repeats.finished > 1, "two executions");
  assert.ok(problem(report(file), "unfinished"));
  child.kill("SIGINT");
  assert.equal((await exited)[0], 0);

  const kept = report(file);
  const { finished, executions } = kept.repeats;
  assert.equal(executions.length, finished + 1);
  assert.equal(executions.at(-1).ending, "stopped");
  assert.match(
    (await printed).join(""),
    new RegExp(`^${finished} of 1000 executions finished`, "m"),
  );
  assert.equal(kept.counters[0].source, "measured");
});

test("an attached process is recorded in windows, or while a command repeats", (t) => {
  const target = spawn(burner, ["90000"], { stdio: "ignore" });
  t.after(() => target.kill());
  const log = join(scratch(), "log");
  const attach = ["--pid", String(target.pid), "--repeat", "3"];

  for (const end of [
    ["--duration", "0.2"],
    ["--while", `sh -c 'echo ran >> ${log}; sleep 0.2'`],
  ]) {
    const { file, status, stderr } = attempt([...attach, ...end]);
    assert.equal(status, 0, stderr);
    const whole = report(file, ["--by", "thread"]);
    assert.deepEqual(whole.rows.map((each) => each.execution).sort(), [1, 2, 3]);
    assert.ok(row(report(file), "burn_long").total > 0.8 * whole.total);
    // One thread cannot outrun the clock, unless a window is charged with those before it.
    figure(whole, "task-clock").values.forEach((value, index) => {
      assert.ok(value > 0 && value < 1.2 * figure(whole, "elapsed").values[index]);
    });
  }
  assert.equal(readFileSync(log, "utf8"), "ran\n".repeat(3));
  assert.match(attempt(attach).stderr, /never ends cannot be repeated/);
});

test("a count that makes no sense is refused", () => {
  for (const flag of [
    "--repeat=0",
    "--repeat=2.5",
    "--repeat=1001",
    "--work-count=0",
    "--work-count=1,5",
  ]) {
    const { status, stderr } = attempt([flag, "true"]);
    assert.equal(status, 2, flag);
    assert.match(stderr, /cannot be .*\nGive /);
  }
});
