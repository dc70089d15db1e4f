// A counters run agrees with `perf stat`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { compile, output, record, report } from "./support/perfboard.mjs";
import { assertNear, needsKernel, needsProgram } from "./support/profiles.mjs";

const skip = needsProgram("perf") || needsKernel;

/** A hybrid CPU has a line for each type of core. */
function perfStat(events, command) {
  const flags = ["stat", "--no-scale", "-x", ";", "-e", events.join(",")];
  const { status, stderr } = spawnSync("perf", [...flags, "--", ...command], { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const lines = stderr.split("\n").map((line) => line.split(";"));
  const countOf = ([value, unit]) => (Number(value) || 0) * (unit === "msec" ? 1e6 : 1);
  const total = (event) =>
    lines
      .filter(([, , name]) => name?.split("/").includes(event))
      .reduce((sum, line) => sum + countOf(line), 0);
  return Object.fromEntries(events.map((event) => [event, total(event)]));
}

/** Two executions on a busy machine can differ by themselves, so it may take a few pairs. */
function assertAgreement(t, events, command) {
  let open = events;
  for (let attempt = 1; open.length; attempt++) {
    const theirs = perfStat(events, command);
    const file = record(command, ["--analysis", "counters", "--event", events.join(",")]);
    const ours = Object.fromEntries(report(file).counters.map((one) => [one.name, one]));
    for (const event of open) {
      t.diagnostic(`${event}: ${ours[event].value}, and ${theirs[event]} by perf stat`);
      assert.equal(ours[event].source, "measured", event);
      if (attempt === 6) assertNear(ours[event].value, theirs[event], 0.02, event);
    }
    open = open.filter((name) => Math.abs(ours[name].value - theirs[name]) > 0.02 * theirs[name]);
  }
}

const program = compile("countable.c");

test("software events", { skip }, (t) => {
  const events = ["task-clock", "cpu-clock", "page-faults", "minor-faults", "context-switches"];
  assertAgreement(t, [...events, "cpu-migrations"], [program, "steady"]);
});

test("the page faults of threads and children", { skip }, (t) => {
  assertAgreement(t, ["page-faults"], [program, "family"]);
});

const hasPmu = !skip && JSON.parse(output(["events", "--json"])).has_pmu;

test("hardware events", { skip: skip || (!hasPmu && "this machine has no PMU") }, (t) => {
  const loop = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done";
  assertAgreement(t, ["instructions", "branches"], ["/bin/sh", "-c", loop]);
});
