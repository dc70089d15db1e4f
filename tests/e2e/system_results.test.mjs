// Reading and comparing system runs, on the command line and by API.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { apiChecker, callRoute } from "./support/openapi.mjs";
import { output, perfboard, report, scratch } from "./support/perfboard.mjs";
import { machineRun } from "./support/system_runs.mjs";
import { startWithAdmin } from "./support/tasks.mjs";
import { madeRun, needsSqlite as skip, upload } from "./support/uploads.mjs";
import { enterView, startView } from "./support/view.mjs";

const real = join(scratch(), "real.perfboard");
const recorded = perfboard(["record", "--analysis", "system", "--duration", "0.4", "-o", real]);

test("record and report speak of the machine, and not of samples", () => {
  assert.equal(recorded.status, 0, recorded.stderr);
  assert.match(recorded.stderr, /^Watched the machine for \d+/);
  const { stdout, stderr } = perfboard(["report", "--search", `${process.pid} node`, real]);
  for (const part of [
    /^Kernel +Release +\d/m,
    /^ +CPUs online +\d+$/m,
    /^Network +Interface +State .*\n(.*\n)* +lo +/m,
    /Busy +[\d.]+%? .* vmstat us \+ sy/,
    /^Memory +Mean +Peak/m,
  ]) {
    assert.match(stdout, part);
  }
  assert.match(stdout, new RegExp(` ${process.pid} +\\d+ +\\S+ +node`));
  assert.doesNotMatch(stdout + stderr + recorded.stderr, /sample/i);

  for (const command of [["annotate"], ["export", "--format", "folded"]]) {
    const refused = perfboard([...command, real]);
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /This is a system run.*perfboard report/s);
  }
  assert.match(perfboard(["report", "--from", "1", real]).stderr, /--from chooses among samples/);
  assert.match(perfboard(["report", "--by", "line", real]).stderr, /Choose process or thread/);
});

test("flags that a system analysis has no use for are refused, before anything runs", () => {
  const file = join(scratch(), "refused.perfboard");
  const foreign = [["--pid", "1"], ["--cpus", "0"], ["--frequency", "999"], ["--perf-maps"]];
  for (const command of [["record", "-o", file], ["submit"]]) {
    for (const flag of foreign) {
      const { status, stderr } = perfboard([
        ...command,
        ...flag,
        "--analysis",
        "system",
        "--duration",
        "0.1",
      ]);
      assert.equal(status, 2);
      assert.match(stderr, new RegExp(`${flag[0]} does not apply to a system analysis`));
    }
  }
  assert.ok(!existsSync(file));
});

test("--while takes plain words, and rows name their execution", () => {
  const file = join(scratch(), "repeated.perfboard");
  output([
    "record",
    "-o",
    file,
    "--analysis",
    "system",
    "--repeat",
    "2",
    "--while",
    "sleep",
    "0.1",
  ]);
  const text = output([
    "report",
    "--by",
    "thread",
    "--search",
    `${process.pid} node`,
    "--limit",
    "0",
    file,
  ]);
  assert.match(text, / node \(execution 1\)$/m);
  assert.match(text, / node \(execution 2\)$/m);
});

test("a large machine's report stays short, and names stay text", { skip }, () => {
  const size = { cpus: 256, disks: 100, seconds: 2, processes: 50, threads: 10 };
  const file = machineRun({ ...size, name: "\x1b[31m", busy: (cpu) => (cpu === 200 ? 1 : 0) });
  const text = output(["report", file]);
  assert.ok(text.split("\n").length < 200);
  assert.ok(!text.includes("\x1b"));
  assert.match(text, /but CPU 200 was full/);
  assert.match(text, /Steal\n200 +100%/);
  assert.match(text, /The busiest 16 of 100/);
  assert.match(text, /^Disks +Disk +Size\n +nvme0n1 +1.00 TiB$/m);
  assert.match(output(["report", "--by", "thread", file]), /pool-0, in \\x1b\[31m49$/m);
  const { system } = report(file, ["--by", "thread"]);
  assert.deepEqual([system.cpu.devices.length, system.processes.rows.length], [256, 500]);
});

test("two system runs compare, but not with a profile, and gate nothing", { skip }, () => {
  const pair = [machineRun(), machineRun({ busy: () => 0.75, governor: "power|save" })];
  const text = output(["compare", ...pair]);
  assert.match(text, /Processor: Governor +performance +power\|save/);
  assert.match(text, /25% +75% +\+50% +±7.5% +more +CPU, busy/);
  assert.match(text, /Processes named\n.*worker0/);
  assert.doesNotMatch(text, /faster|slower|sample/);
  assert.match(
    output(["compare", "--markdown", ...pair]),
    /^### Perfboard: different.*`power\\\|save`/s,
  );

  const json = JSON.parse(output(["compare", "--json", "--search", "worker2", ...pair]));
  assert.deepEqual(
    [json.verdict, json.rows, json.system.processes.row_count],
    ["different", [], 1],
  );
  for (const flag of ["--sort=name", "--only=new", "--fold-inlined"]) {
    assert.match(perfboard(["compare", flag, ...pair]).stderr, /is for functions/);
  }
  const gated = perfboard(["compare", "--fail-above", "5", ...pair]);
  assert.equal(gated.status, 1);
  assert.match(gated.stderr, /neither faster nor slower/);
  const mixed = output(["compare", madeRun(100), real]);
  assert.match(mixed, /cannot fairly.*candidate is a system run/s);
  assert.doesNotMatch(mixed, /^(Event|Frequency|Call stack) /m);
});

test("every route answers for a system run as it is described", async (t) => {
  const { admin, url, command } = await startWithAdmin(t);
  const api = apiChecker(await admin.get("openapi.json"));
  async function ask(route, request) {
    const answer = await callRoute(admin, route, request);
    assert.equal(answer.status, 200, `${route}: ${answer.text}`);
    api.checkRequest(route, request);
    api.checkAnswer(route, answer);
    return answer.body;
  }
  const env = {
    ...process.env,
    PERFBOARD_SERVER: url,
    PERFBOARD_TOKEN: command(["token", "create", "admin"]).trim(),
  };
  const submitted = perfboard(
    ["submit", "--analysis", "system", "--duration", "0.3", "--repeat", "2"],
    { env },
  );
  assert.match(submitted.stderr, /done in [\d.]+ s/);
  const uploaded = await upload(admin, real);

  for (const id of [1, uploaded.id]) {
    const { samples, task } = await ask("GET runs/{run}", { id });
    assert.equal(samples, null);
    for (const view of ["summary", "report", "tree", "timeline", "series"]) {
      await ask(`GET runs/{run}/${view}`, { id });
    }
    const { cpu } = await ask("GET runs/{run}/system", { id });
    const one = await ask("GET runs/{run}/system", { id, query: { cpu: cpu.devices[0].name } });
    assert.equal(one.cpu.figures.busy.mean, cpu.devices[0].figures.busy.mean);
    const query = { by: "thread", pid: process.pid, sort: "tid", limit: 1 };
    assert.equal((await ask("GET runs/{run}/processes", { id, query })).rows[0].tid, process.pid);
    const { points } = await ask("GET tasks/{task}/trend", { id: task });
    assert.equal(points[0].value, cpu.figures.busy.mean);
  }
  const pair = { baseline: 1, candidate: uploaded.id };
  assert.ok((await ask("GET compare", { query: pair })).system.cpu.figures.busy.noise > 0);
  await ask("GET compare/tree", { query: pair });
  assert.equal((await admin.expect(404, "GET", "runs/1/system?disk=none")).field, "disk");
  assert.equal((await admin.expect(400, "GET", "runs/1/processes?sort=self")).field, "sort");
});

test("perfboard view serves a system run", async (t) => {
  const view = await startView([real]);
  t.after(() => view.stop());
  const client = await enterView(view.link);
  const { processes, ...system } = report(real, ["--limit", "3"]).system;
  assert.deepEqual(await client.get("runs/1/system"), system);
  assert.deepEqual(await client.get("runs/1/processes?limit=3"), processes);
});
