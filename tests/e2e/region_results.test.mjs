// Reading the regions of a real marked program: the report, the filter, the API and the gate.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apiChecker, callRoute } from "./support/openapi.mjs";
import { output, perfboard, record, report } from "./support/perfboard.mjs";
import { ODD_NAME, recordPhases } from "./support/phased_runs.mjs";
import { assertNear, isRoot, MS, needsOrdinaryUser, row } from "./support/profiles.mjs";
import { enterView, startView } from "./support/view.mjs";

const skip = !isRoot && needsOrdinaryUser;
// The second starts up faster by more than its region is slower.
const before = skip || recordPhases(400, 50, ["--repeat", "2"]);
const after = skip || recordPhases(10, 200, ["--repeat", "2"]);

const named = (list, name) => list.find((each) => each.name === name);

test("the report lists regions, nested, with calls, threads and executions", { skip }, () => {
  const { regions } = report(after);
  const [solve, relax] = regions.slice(regions.indexOf(named(regions, "solve")));
  assert.deepEqual([solve.calls, solve.depth, solve.repeats.values.length], [2, 0, 2]);
  assert.deepEqual([relax.name, relax.calls, relax.depth, relax.parent], ["relax", 8, 1, "solve"]);
  assert.ok(solve.wall_ns >= 400 * MS && solve.wall_ns > relax.wall_ns);
  for (const { name, parts, wall_ns } of regions)
    assertNear(
      parts.reduce((sum, { ns }) => sum + ns, 0),
      wall_ns,
      1e-6,
      `the parts of ${name}`,
    );
  const shared = named(regions, ODD_NAME);
  assert.deepEqual([shared.thread_count, shared.threads.length, shared.share], [2, 4, null]);

  const text = output(["report", after]);
  assert.match(text, /^ *Wall +Calls +Per call +Running .*Region$/m);
  assert.match(text, / {4}relax$/m);
  assert.ok(text.includes(`${ODD_NAME} (sum of 2 threads)`), text);
});

test("a filter keeps a region with those inside it, in each command", { skip }, () => {
  const solve = report(before, ["--region", "solve"]);
  assert.equal(solve.region, "solve");
  assert.ok(row(solve, "relax").total > row(solve, "assemble").total);
  assert.ok(!solve.rows.some((each) => ["start_up", "render"].includes(each.function)));
  assert.ok(solve.total < report(before).total / 3);
  assert.match(output(["report", "--region", "solve", before]), /^Region +"solve".*whole run/m);

  const folded = output(["export", "--format", "folded", "--region", ODD_NAME, before]);
  assert.match(folded, /;render/);
  assert.doesNotMatch(folded, /start_up|relax/);
  assert.match(output(["annotate", "--region", " Relax", before]), /^Region +relax$/m);

  const unknown = perfboard(["report", "--region", "slove", before]);
  assert.equal(unknown.status, 1);
  assert.match(unknown.stderr, /no region "slove".*\n.*Its regions are .*"solve"/);
});

test("waits are filtered too", { skip }, () => {
  const file = recordPhases(10, 10, ["--analysis", "wait"]);
  const { rows } = report(file, ["--region", "nap", "--by", "reason", "--idle"]);
  assert.ok(rows.find(({ reason }) => reason === "sleep").self >= 25 * MS);
  assert.ok(!rows.some(({ reason }) => reason === "child"));
});

test("the gate rests on the region, whatever the start-up does", { skip }, () => {
  const compare = (...flags) =>
    perfboard(["compare", "--json", "--fail-above", "10", ...flags, before, after]);
  assert.equal(compare().status, 0);

  // Other programs stretch the wall time, but not the time on a CPU.
  const running = compare("--region", "solve", "--metric", "running-time");
  assert.equal(running.status, 3, running.stdout);
  assertNear(JSON.parse(running.stdout).measure.candidate, 200 * MS, 0.15, "the running time");

  const { measure, regions, rows } = JSON.parse(compare("--region", "solve").stdout);
  const { wall_ns } = named(report(after).regions, "solve");
  assert.deepEqual([measure.name, measure.candidate], ["region-time", wall_ns / 2]);
  assert.equal(named(regions, "solve").candidate, wall_ns / 2);
  assert.ok(!rows.some((each) => each.function === "start_up"));
  assert.match(output(["compare", before, after]), /Region \(wall time\)\n(.*\n)*.* solve\n/);

  const lacking = perfboard(["compare", "--region", "solve", before, record(["/bin/true"])]);
  assert.equal(lacking.status, 1);
  assert.match(lacking.stderr, /The candidate has no region "solve"/);
});

test("each route takes a region, and answers as it is described", { skip }, async () => {
  const view = await startView([before, after]);
  try {
    const client = await enterView(view.link);
    const api = apiChecker(await client.get("openapi.json"));
    const ask = async (route, more) => {
      const request = { id: 1, query: { region: ODD_NAME, ...more } };
      const answer = await callRoute(client, `GET ${route}`, request);
      assert.equal(answer.status, 200, `${route}: ${answer.text}`);
      api.checkRequest(`GET ${route}`, request);
      api.checkAnswer(`GET ${route}`, answer);
      return answer.body;
    };
    const { total, rows } = await ask("runs/{run}/report");
    for (const route of ["summary", "tree", "timeline"])
      assert.equal((await ask(`runs/{run}/${route}`)).total, total, route);
    for (const route of ["calls", "source", "assembly"]) {
      const answer = await ask(`runs/{run}/${route}`, { function: rows[0].function_id });
      assert.deepEqual([answer.total, answer.region], [total, ODD_NAME], route);
    }
    assert.equal((await ask("runs/{run}/regions", { execution: 2 })).regions[0].calls, 2);

    const pair = { baseline: 1, candidate: 2 };
    const comparison = await ask("compare", pair);
    assert.equal(comparison.baseline_total, total / 2);
    assert.equal((await ask("compare/tree", pair)).baseline_total, total / 2);
    const sampled = comparison.rows.find(({ baseline }) => baseline > 0);
    const source = await ask("compare/source", { ...pair, function: sampled.id });
    assert.equal(source.baseline.self, sampled.baseline);
  } finally {
    await view.stop();
  }
});
