// Sampling events by name, and the columns of a run with several.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  compile,
  output,
  perfboard,
  record,
  report,
  scratch,
} from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertCallers,
  assertNear,
  lineOf,
  MS,
  needsKernel,
  needsOrdinaryUser,
  needsRoot,
  paranoid,
  pretending,
  problem,
  row,
} from "./support/profiles.mjs";

const SOURCE = "known_faults.c";
const program = compile(SOURCE, ["-O1", "-g"]);
const eventOf = ({ quality }, name) => quality.events.find((event) => event.name === name);
const names = ({ metrics }) => metrics.map(({ name }) => name);

function refusal(flags, options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const { status, stderr } = perfboard(["record", "-o", file, ...flags, "--", "true"], options);
  assert.notEqual(status, 0);
  return stderr.replace(/\s+/g, " ");
}

function assertKnownFaults(file, pages, tolerance) {
  const byLine = report(file, ["--by", "line"]);
  const at = (text) =>
    byLine.rows.find((each) => each.file?.endsWith(SOURCE) && each.line === lineOf(SOURCE, text));
  assertNear(at("PAGES faults").self + at("/* as many").self, 2 * pages, tolerance, "two lines");
  assertNear(at("PAGES faults").self, pages, 3 * tolerance, "the first line");
  assertNear(at("three times").self, 3 * pages, tolerance, "the loop");
  assert.equal(at("no fault")?.self ?? 0, 0);
  assertNear(byLine.total, eventOf(byLine, "page-faults").counted, tolerance, "the total");
}

test("each page fault is on its own line and instruction, beside CPU time", () => {
  // So few that the smallest buffers hold them all, however late they are read.
  const flags = [
    "--event",
    " Faults, minor-faults",
    "--event",
    "major-faults",
    "--call-stack",
    "fp",
  ];
  const file = record([program, "20"], flags);
  const result = report(file);
  assert.deepEqual(names(result), ["page-faults", "minor-faults", "major-faults", "cpu-time"]);
  assertKnownFaults(file, 20, 0);
  assert.equal(row(result, "touch_thrice").values["minor-faults"].value, 60);
  assert.deepEqual(row(result, "touch_thrice").values["major-fault-share"], {
    value: 0,
    state: "exact",
    margin: 0,
  });
  assert.ok(row(result, "compute").values["cpu-time"].value > 20 * MS);
  assert.equal(report(file, ["--sort", "-cpu-time"]).rows[0].function, "compute");
  assert.ok(!problem(report(file, ["--metric", "major-faults"]), "few-samples"));

  const annotate = (...more) => output(["annotate", "-f", "touch_twice", ...more, file]);
  const { source, assembly } = JSON.parse(annotate("--json"));
  const faulting = assembly.instructions.filter(({ self }) => self > 0);
  assert.ok(source.exact && assembly.exact);
  assert.deepEqual(
    faulting.map(({ values }) => values["minor-faults"].value),
    [20, 20],
  );
  for (const { text } of faulting) assert.match(text, /^mov byte ptr \[|^strb /);
  assert.match(annotate(), /on the exact instruction.*major-fault-share/s);
  assert.match(annotate("--metric", "cpu-time"), /corrected for skid/);

  const [titles, ...lines] = output(["report", "--csv", file]).replaceAll('"', "").split("\r\n");
  const cells = lines.find((line) => line.startsWith("touch_thrice,")).split(",");
  assert.equal(cells[titles.split(",").indexOf("minor-faults")], "60");
});

for (const [who, options, skip] of [
  ["this account", () => ({}), false],
  ["an ordinary user", asOrdinaryUser, needsRoot || needsOrdinaryUser],
]) {
  test(`${who}: a flood of faults keeps its stacks, and adds up or says so`, { skip }, () => {
    const file = record([program, "1000", "12"], ["--event", "page-faults"], options());
    const result = report(file);
    const { counted, sampled } = eventOf(result, "page-faults");
    assert.ok(counted >= 60_000 && counted < 61_000, `${counted} were counted`);
    assert.equal(result.total, sampled);
    assertCallers(file, "touch_thrice", ["main", "play_round"]);
    // A machine that is busy enough leaves the recorder no time at all.
    if (problem(result, "event-undersampled")) assert.ok(sampled < 0.99 * counted);
    else assertKnownFaults(file, 12_000, 0.1);
  });
}

test("switches are put down to the call that slept, in each execution", {
  skip: needsKernel,
}, () => {
  const flags = ["--event", "cs,cpu-migrations", "--range", "user", "--repeat", "2"];
  const file = record([program], flags);
  const result = report(file);
  const { counted } = eventOf(result, "context-switches");
  assert.equal(result.total, counted);
  assert.equal(result.counters.find(({ name }) => name === "context-switches").value, counted);
  assert.ok(row(report(file, ["--execution", "2"]), "nap").total >= 20);
  assert.equal(result.metrics[1].total, eventOf(result, "cpu-migrations").counted);
});

test("an ordinary user gets no empty profile of an event in the kernel", {
  skip: needsOrdinaryUser || (paranoid < 2 && "ordinary users may sample the kernel here"),
}, () => {
  const options = asOrdinaryUser();
  assert.match(refusal(["--event", "cs"], options), /happens in the kernel.*--analysis wait/);
  const result = report(record([program], ["--metrics", "os"], options));
  assert.deepEqual(names(result), ["page-faults", "major-faults", "cpu-time"]);
  assert.match(problem(result, "metrics-not-sampled").message, /context-switch-rate/);
});

test("a running process and the whole system can be sampled too", {
  skip: needsRoot,
}, async (t) => {
  const child = spawn(program, ["100", "100000000"]);
  t.after(() => child.kill("SIGKILL"));
  await once(child, "spawn");
  for (const target of [["--pid", String(child.pid)], ["--system"]]) {
    const file = join(scratch(), "run.perfboard");
    output(["record", "-o", file, "--event", "page-faults", "--duration", "0.3", ...target]);
    const result = report(file);
    assertNear(
      row(result, "touch_thrice").self / row(result, "touch_twice").self,
      1.5,
      0.3,
      target[0],
    );
  }
});

test("what cannot be sampled is refused, with its cause and a remedy", () => {
  assert.match(refusal(["--event", "page-fualts"]), /no event "page-fualts".*page-faults/);
  assert.match(refusal(["--event", "context-switches:u"]), /never happens in user mode/);
  assert.match(refusal(["--analysis", "wait", "--event", "faults"]), /hotspot analysis/);
  assert.match(
    refusal(["--metrics", "ipc"], pretending("no-pmu")),
    /hardware counters.*--simulate/,
  );
});

test("a hybrid CPU samples each event on each kind of core, and gives their ratio", {
  skip: needsRoot || (availableParallelism() < 2 && "it needs two CPUs"),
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
  const script = `mount --bind ${devices} /sys/bus/event_source/devices && exec "$@"`;
  const command = [binary, "record", "-o", file, "--metrics", "ipc", compile("two_burns.c"), "100"];
  execFileSync("unshare", ["--mount", "sh", "-c", script, "sh", ...command], {
    ...pretending("pmu"),
    stdio: "ignore",
  });

  // The task's clock stands in for both events.
  const result = report(file);
  assert.deepEqual(names(result), ["instructions", "cycles", "cpu-time"]);
  assert.equal(result.metric.source, "measured");
  assert.equal(eventOf(result, "cycles").exact, false);
  assertNear(result.rows[0].values.ipc.value, 1, 0.15, "IPC");
  assert.notEqual(result.rows[0].values.ipc.state, "exact");
  assertNear(result.columns.find(({ name }) => name === "ipc").total.value, 1, 0.15, "all");
});
