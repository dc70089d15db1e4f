// The recorder's numbers, against programs of known cost and against perf.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, record, report, root, scratch } from "./support/perfboard.mjs";
import {
  assertCallers,
  assertNear,
  lineOf,
  MS,
  needsKernel,
  needsProgram,
  pretending,
  problem,
  row,
  stacks,
} from "./support/profiles.mjs";

/**
 * The programs burn by their own CPU clock, which stands still while a hypervisor steals the CPU.
 * The clock of perf events does not, so what the two differ by is allowed on top of the tolerance.
 */
function assertTime(result, name, expectedMs, tolerance) {
  const clock = result.counters.find((counter) => counter.name === "task-clock").value;
  const stolen = result.quality.steal_share ? Math.max(0, clock - result.quality.accounted_ns) : 0;
  const expected = expectedMs * MS;
  assertNear(row(result, name).total, expected, tolerance + stolen / expected, name);
}

function assertTwoBurns(file) {
  const result = report(file);
  assertTime(result, "burn_long", 600, 0.05);
  assertTime(result, "burn_short", 300, 0.05);
  return result;
}

for (const flags of [["-O0"], ["-O2", "-fomit-frame-pointer"]]) {
  test(`600 ms and 300 ms read so at ${flags.join(" ")}, with whole stacks`, () => {
    const file = record([compile("two_burns.c", ["-g", ...flags])]);
    const result = assertTwoBurns(file);
    assertCallers(file, "burn_long", ["main"]);
    assertCallers(file, "burn_short", ["main", "middle"]);
    assert.ok(result.quality.complete_stacks > 0.99);
    assert.deepEqual(
      result.quality.warnings.filter((text) => !/paranoid|hypervisor|in the kernel/.test(text)),
      [],
    );
    const clock = result.counters.find(({ name }) => name === "task-clock");
    assert.equal(clock.source, "measured");
    assert.ok(clock.value >= 890 * MS);
  });
}

test("with a PMU it samples cycles, and still reports CPU time", () => {
  const result = assertTwoBurns(record([compile("two_burns.c")], [], pretending("pmu")));
  assert.deepEqual(
    result.metrics.map(({ name, source }) => [name, source]),
    [
      ["cpu-time", "estimated"],
      ["cycles", "measured"],
    ],
  );
  for (const name of ["task-clock", "cycles", "instructions"])
    assert.ok(result.counters.find((counter) => counter.name === name).value > 0, name);
});

test("without a PMU it samples the timer, and calls cycles unavailable", () => {
  const result = report(record([compile("two_burns.c"), "10"], [], pretending("no-pmu")));
  const cycles = result.counters.find(({ name }) => name === "cycles");
  assert.deepEqual(result.metric, { name: "cpu-time", unit: "ns", source: "measured" });
  assert.deepEqual([cycles.source, cycles.value], ["unavailable", null]);
  assert.match(cycles.note, /no hardware counters/);
});

test("the timer is sampled on request, and where the PMU never interrupts", () => {
  const command = [compile("two_burns.c"), "10"];
  for (const [flags, machine] of [
    [["--event", "cpu-clock"], "pmu"],
    [[], "mute-pmu"],
  ]) {
    const result = report(record(command, flags, pretending(machine)));
    assert.deepEqual(
      result.metrics.map(({ name, source }) => [name, source]),
      [["cpu-time", "measured"]],
    );
    assert.ok(result.samples > 30);
  }
});

test("samples are weighed by their period, so the frequency does not change the times", () => {
  const result = assertTwoBurns(record([compile("two_burns.c")], ["--frequency", "3 kHz"]));
  assert.ok(result.samples > 2000);
});

test("frame pointers give the same stacks", () => {
  const program = compile("two_burns.c", ["-g", "-O2", "-fno-omit-frame-pointer"]);
  const file = record([program, "30"], ["--call-stack", "fp"]);
  assertCallers(file, "burn_short", ["main", "middle"]);
});

test("without call stacks, each sample is its function alone", () => {
  const program = compile("two_burns.c", ["-g", "-O0"]);
  const file = record([program, "20"], ["--call-stack", "none", "--range", "user"]);
  assert.equal(report(file).quality.complete_stacks, null);
  assert.ok(stacks(file).some(({ frames }) => frames.join() === "burn_long"));
  assert.ok(stacks(file).every(({ frames }) => !frames.includes("middle")));
});

test("a start delay leaves out what comes before it", () => {
  const script = `${compile("two_burns.c")} 5; sleep 2; ${compile("inlined.c")}`;
  const result = report(record(["sh", "-c", script], ["--delay", "1.5"]));
  assert.ok(row(result, "inlined_leaf").total > 60 * MS);
  assert.ok(!result.rows.some((each) => each.function === "burn_long"));
});

for (const level of ["-O0", "-O2"]) {
  test(`the array access is the hot line of the column-wise example at ${level}`, () => {
    const source = join(root, "examples/column_sum.c");
    const file = record([compile(source, ["-g", level]), "4"], ["--range", "user"]);
    const [hottest] = report(file, ["--by", "line"]).rows;
    assert.equal(hottest.function, "sum_by_columns");
    assert.equal(hottest.line, lineOf(source, "sum += matrix[row][column]"));
  });
}

test("user mode says how much kernel time it hid", () => {
  const result = report(record([compile("in_kernel.c")], ["--range", "user"]));
  assert.ok(result.rows.every(({ module }) => module !== "[kernel]"));
  assert.match(problem(result, "kernel-time-hidden").message, /% of the CPU time/);
});

test("kernel samples have names, and the user's stack above them", { skip: needsKernel }, () => {
  const program = compile("in_kernel.c");
  const file = record([program]);
  assertTime(report(file), "read_zeros", 400, 0.15);
  assertCallers(file, "read_zeros", ["main"]);

  const kernelOnly = report(record([program], ["--range", "kernel"]));
  assert.ok(kernelOnly.rows.every(({ self, module }) => self === 0 || module === "[kernel]"));
  assert.ok(row(kernelOnly, "read_zeros").total > 300 * MS);
  if (!/^0+ /.test(execFileSync("grep", ["-m1", " _stext", "/proc/kallsyms"]))) {
    assert.ok(row(kernelOnly, "vfs_read").total > 250 * MS);
  }
});

test("sqlite3's top ten functions agree with perf", { skip: needsProgram("perf") }, (t) => {
  const program = compile("run_sql.c", ["-O2", "-l:libsqlite3.a", "-lm", "-ldl"]);
  const query = readFileSync(join(root, "tests/programs/heavy_query.sql"), "utf8");
  const data = join(scratch(), "perf.data");

  // Both sample one execution, so that only sampling error parts them.
  const perf = ["perf", "record", "-q", "-N", "-F", "1009", "-e", "cpu-clock:u", "-o", data, "--"];
  const file = record([...perf, program, query], ["--range", "user"], pretending("no-pmu"));
  const sorting = ["--sort", "dso,sym", "-F", "sample,dso,sym", "-t", "|"];
  const theirs = execFileSync("perf", ["report", "-i", data, "--stdio", "-q", ...sorting])
    .toString()
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()))
    .filter(([, module]) => module === "run_sql")
    .map(([samples, , symbol]) => ({ function: symbol.slice(4), samples: Number(samples) }))
    .sort((a, b) => b.samples - a.samples);
  const ours = report(file).rows.filter(({ module }) => module === "run_sql");

  const samplesOf = (rows, name) => rows.find((each) => each.function === name)?.samples ?? 0;
  const top = new Set([...theirs.slice(0, 10), ...ours.slice(0, 10)].map((each) => each.function));
  assert.ok(theirs.length > 10 && theirs[0].samples > 50);
  for (const name of top) {
    const [a, b] = [samplesOf(ours, name), (samplesOf(theirs, name) * 999) / 1009];
    t.diagnostic(`${name}: ${a} samples, perf ${b.toFixed(0)}`);
    assert.ok(Math.abs(a - b) <= 4.5 * Math.sqrt(a + b), `${name}: ${a} against perf's ${b}`);
  }
});
