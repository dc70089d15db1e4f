// Marked regions against the program's own clocks, in each kind of run.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  compileMarked,
  counterOf,
  partOf,
  recordMarked,
  regionProblems,
} from "./support/marked_runs.mjs";
import { report } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertNear,
  isRoot,
  MS,
  needsOrdinaryUser,
  needsRoot,
  row,
} from "./support/profiles.mjs";
import { answerOf } from "./support/wait_runs.mjs";

const marked = compileMarked("marked.c");

/** A thread can lose its CPU between a marker and the program's own reading of the clock. */
function assertWall(region, own) {
  const extra = region.wall_ns - own.wall_ns;
  assert.ok(
    extra >= 0 && extra <= 0.05 * own.wall_ns + own.queued_ns,
    `${own.name}: ${extra} ns more`,
  );
}

test("a region around 300 ms of work, after 1 s of start-up, reads 300 ms", async () => {
  const run = await recordMarked(["--", marked, "story"]);
  const { work } = run.regions;

  assert.deepEqual([work.calls, work.source, regionProblems(run)], [1, "measured", []]);
  assertNear(work.wall_ns, run.own.work.wall_ns, 0.05, "the wall time");
  assertNear(counterOf(work, "task-clock").value, 300 * MS, 0.05, "the CPU time");

  const inside = report(run.file, ["--region", "work"]);
  assert.ok(row(inside, "work").total > 0.95 * inside.total);
  assert.ok(!inside.rows.some((each) => each.function === "start_up"));
  assert.ok(row(report(run.file), "start_up").total > 100 * MS);
});

function assertSplit({ regions, own }, waitSource) {
  for (const reason of ["sleep", "lock", "network", "pipe"]) {
    const { wall_ns, cpu_ns, queued_ns } = own[reason];
    const part = partOf(regions[reason], reason);
    const blocked = wall_ns - cpu_ns - queued_ns;

    assertWall(regions[reason], own[reason]);
    assert.ok(
      Math.abs(part.ns - blocked) <= 0.05 * blocked + queued_ns,
      `${reason}: ${part.ns}, not ${blocked}`,
    );
    assert.ok(waitSource.includes(part.source), part.source);
  }
  for (const region of Object.values(regions)) {
    const stall = partOf(region, "memory-stall");
    assertNear(
      region.parts.reduce((sum, part) => sum + part.ns, 0),
      region.wall_ns,
      1e-6,
      "the sum of the parts",
    );
    assert.ok(stall.note && stall.source !== "measured");
  }
  assertNear(counterOf(regions.running, "task-clock").value, own.running.cpu_ns, 0.02, "running");
  assertNear(counterOf(regions.faults, "page-faults").value, 1000, 0.01, "the faults");
  assert.ok(counterOf(regions.sleep, "voluntary-switches").value >= 1);
  assert.ok(counterOf(regions.sleep, "page-faults").value < 20);
}

for (const analysis of ["hotspot", "wait", "counters"]) {
  for (const [who, skip, options] of [
    ["root", needsRoot, () => ({})],
    ["an ordinary user", needsOrdinaryUser, asOrdinaryUser],
  ]) {
    test(`known waits are told apart in a ${analysis} analysis, as ${who}`, { skip }, async () => {
      const run = await recordMarked(["--analysis", analysis, "--", marked, "waits"], options());
      const mayMeasure = analysis === "wait" && (who === "root" || !isRoot);

      assertSplit(run, mayMeasure ? ["measured", "estimated"] : ["estimated"]);
      if (analysis !== "wait") return;
      const { total } = report(run.file, ["--region", "lock", "--where", "reason=lock"]);
      assertNear(
        total,
        partOf(run.regions.lock, "lock").ns,
        0.01,
        "the region's samples of waiting",
      );
    });
  }
}

test("a wait for a CPU is measured in a region that never blocks", async () => {
  const { regions, own } = await recordMarked(["--", marked, "crowd"]);

  for (const name of ["first", "second"]) {
    const { ns, source } = partOf(regions[name], "cpu");
    assertWall(regions[name], own[name]);
    assertNear(ns, regions[name].wall_ns - own[name].cpu_ns, 0.05, `the wait of ${name}`);
    assert.equal(source, "measured");
  }
});

test("an event that markers cannot read is counted while the thread pauses at them", async () => {
  const flags = ["--analysis", "counters", "--event", "page-faults:u"];
  const { regions } = await recordMarked([...flags, "--", marked, "waits"]);
  const faults = counterOf(regions.faults, "page-faults:u");

  // On a crowded machine, pauses can use up their share of the time.
  if (faults.source !== "measured") return assert.match(faults.note, /not every marker|too short/);
  assertNear(faults.value, 1000, 0.01, "the faults");
  assert.ok(counterOf(regions.running, "page-faults:u").value < 20);
});

test("regions nest, recurse, take names from run time, and outnumber the lanes", async () => {
  const run = await recordMarked(["--", marked, "nesting"]);
  const { regions, own } = run;
  const functionsIn = (name) =>
    report(run.file, ["--region", name])
      .rows.filter(({ self }) => self > 5 * MS)
      .map((each) => each.function)
      .sort();

  for (const name of ["outer", "inner", "recursion"]) assertWall(regions[name], own[name]);
  assert.equal(regions.inner.parent, "outer");
  assert.deepEqual([functionsIn("outer"), functionsIn("inner")], [["inner", "outer"], ["inner"]]);
  assert.deepEqual([regions.level.calls, regions.level.recursive_calls], [10, 9]);
  assert.ok(regions.level.wall_ns >= 10 * MS && regions.level.wall_ns <= own.recursion.wall_ns);
  assert.deepEqual([regions["größe 0"].calls, regions["größe 1"].calls], [3, 3]);
  assert.deepEqual(
    [regions["brief thread"].calls, regions["brief thread"].thread_count],
    [1500, 1500],
  );
  assert.deepEqual(regionProblems(run), []);
});

test("a region that is open throughout counts from the delay's end to the duration's", async () => {
  const flags = ["--delay", "0.1", "--duration", "0.2", "--repeat", "2"];
  const run = await recordMarked([...flags, "--", marked, "endless"]);
  const { endless } = run.regions;
  const { execution } = await answerOf(run.file, "summary");
  const { total } = report(run.file);

  assert.deepEqual([endless.calls, endless.cut_calls, endless.source], [2, 2, "estimated"]);
  assertNear(endless.wall_ns, execution.elapsed_ns, 0.05, "the wall time");
  assertNear(report(run.file, ["--region", "endless"]).total, total, 0.02, "its samples");
  assert.match(run.problems["regions-unfinished"].message, /^2 calls/);
});
