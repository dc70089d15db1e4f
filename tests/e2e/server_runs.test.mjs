// Notes, tags, work counts, repeats and trends on a server.
import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { compile, scratch } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";
import { query } from "./support/routine.mjs";
import { startServer } from "./support/server.mjs";
import { shell, skipUnlessSampling } from "./support/tasks.mjs";

const burner = compile("two_burns.c");
const server = await startServer();
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

const change = (run, fields) => admin.expect(200, "PATCH", `runs/${run}`, fields);
const found = async (words) =>
  (await admin.get(`tasks?search=${encodeURIComponent(words)}`)).tasks.map(({ id }) => id);

/** Runs one task once for each script, and returns it. */
async function runScripts(scripts, fields) {
  const path = join(scratch(), "script");
  let task;
  for (const script of scripts) {
    writeFileSync(path, script);
    const queued = await (task
      ? admin.post(`tasks/${task.id}/run`)
      : admin.post("tasks", { command: ["/bin/sh", path], ...fields }));
    task = await admin.waitForEnd(queued);
  }
  return task;
}

test("notes and tags are kept as typed, found by the search, and guarded", { skip }, async () => {
  const task = await runScripts(["", ""]);
  const [old] = task.runs;
  const note = "<b>Größe</b> 100%\n'; 缓存";
  const run = await change(old, {
    note: ` ${note.replace("\n", "\r\n")}\n`,
    tags: " ΣΟΦΌΣ, -O3，基准,, -O3",
  });
  assert.deepEqual([run.note, run.tags], [note, ["ΣΟΦΌΣ", "-O3", "基准"]]);
  assert.deepEqual(await found("σοφός 缓存 sh"), [task.id]);
  assert.deepEqual((await admin.get("tasks")).tasks[0].tags, run.tags);

  for (const role of ["member", "viewer"]) {
    const other = server.addUser(role, role);
    await other.expect(403, "PATCH", `runs/${old}`, { note: "mine" });
    assert.equal((await other.get(`runs/${old}`)).note, note);
  }
  const many = Array.from({ length: 21 }, (_, index) => `t${index}`);
  const refused = [
    { note: "é".repeat(4001) },
    { note: 1 },
    { tags: many },
    { tags: ["x".repeat(65)] },
    { tags: [1] },
    { tags: "a\u001b" },
    { work_count: -1 },
    { state: "done" },
  ];
  for (const fields of refused) {
    const error = await admin.expect(400, "PATCH", `runs/${old}`, { work_unit: "no", ...fields });
    assert.equal(error.field, Object.keys(fields)[0]);
  }
  assert.equal((await change(old, { tags: null })).note, note);
  assert.deepEqual([await found("σοφός"), await found("größe")], [[], [task.id]]);
  assert.equal((await change(old, { note: "é".repeat(4000), work_count: 1 })).work.unit, "units");
});

test("a work count set afterwards replaces the task's in comparisons", { skip }, async () => {
  const task = await runScripts([`${burner} 5`, `${burner} 5`], {
    work_count: 10,
    work_unit: "jobs",
  });
  const [baseline, candidate] = task.runs;
  const work = async (more = "") =>
    (await admin.get(`compare?baseline=${baseline}&candidate=${candidate}&scale=work${more}`)).work;
  await change(candidate, { work_count: "2k" });
  assert.deepEqual(await work(), { unit: "jobs", baseline: 10, candidate: 2000 });
  assert.equal((await work("&candidate_work=7")).candidate, 7);
  for (const run of task.runs) await change(run, { work_unit: "queries" });
  assert.equal((await work()).unit, "queries");
  assert.deepEqual((await change(candidate, { work_count: null, work_unit: "" })).work, {
    count: 10,
    unit: "jobs",
  });
});

test("a repeated run shows its progress and output, and can be stopped", { skip }, async () => {
  const task = await admin.post("tasks", {
    command: shell(`echo once; ${burner} 5`),
    repeat: 1000,
  });
  await admin.waitFor(task, (run) => run.has_data && run.finished_executions > 1, "to repeat");
  await admin.post(`tasks/${task.id}/stop`);
  const run = (await admin.waitForEnd(task)).latest_run;
  const { repeats, execution } = await admin.get(`runs/${run.id}/summary`);
  assert.deepEqual(
    [run.state, run.repeat, run.finished_executions],
    ["stopped", 1000, repeats.finished],
  );
  assert.ok(Math.abs(run.elapsed_s * 1e9 - execution.elapsed_ns) < 1000);
  assert.ok(
    (await admin.get(`runs/${run.id}/output`)).head.startsWith("once\n".repeat(repeats.finished)),
  );
});

test("a trend has each run's mean, marks unfair runs, and needs no run file", {
  skip,
}, async (t) => {
  const scripts = [`${burner} 3`, "kill -SEGV $$", "exit 1", `${burner} 9`];
  const task = await runScripts(scripts, { repeat: 2 });
  const trend = (query = "") => admin.get(`tasks/${task.id}/trend?${query}`);
  const last = await admin.get(`runs/${task.runs[3]}/summary`);
  const { points, metric, total } = await trend();
  assert.deepEqual([metric.name, total, points[3].executions], ["cpu-time", 4, 2]);
  assert.equal(points[3].value, last.total / 2);
  assert.equal(points[3].noise, last.repeats.figures[0].noise);
  assert.deepEqual(
    points.map(({ value }) => value === null),
    [false, true, true, false],
  );
  assert.match(points[1].reason, /crashed with SIGSEGV/);
  assert.equal(
    (await trend("metric=elapsed&limit=1")).points[0].value,
    last.execution.elapsed_ns / 2,
  );
  assert.deepEqual(
    (await trend("limit=2&offset=1")).points.map(({ run }) => run.number),
    [2, 3],
  );
  await change(task.runs[3], { work_count: 4 });
  assert.deepEqual(
    (await trend("scale=work")).points.map(({ value }) => value),
    [null, null, null, last.total / 8],
  );
  for (const field of ["metric", "scale"]) {
    assert.equal(
      (await admin.expect(400, "GET", `tasks/${task.id}/trend?${field}=no`)).field,
      field,
    );
  }

  const values = async () => (await trend()).points.map(({ value }) => value);
  const before = await values();
  await t.test(
    "figures that are missing are made up a few at a time",
    { skip: needsProgram("sqlite3") },
    async () => {
      query(server, "DELETE FROM run_figures");
      assert.equal((await trend()).pending, 1);
      assert.deepEqual(await values(), before);
    },
  );
  await server.stop();
  const runs = join(server.data, "runs");
  for (const name of readdirSync(runs)) rmSync(join(runs, name));
  const again = await startServer({ data: server.data });
  t.after(() => again.stop());
  const kept = await again.tokenClient("admin").get(`tasks/${task.id}/trend`);
  assert.deepEqual(
    kept.points.map(({ value }) => value),
    before,
  );
});
