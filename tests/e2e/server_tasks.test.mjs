// The life of a task: checking, queueing, stopping, running again, listing and deleting.
import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { eventually, report, scratch } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";
import { endless, shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const server = await startServer({ flags: ["--max-queued", "3"] });
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

const quick = { command: ["/bin/true"] };
const stop = async (task) => admin.waitForEnd(await admin.post(`tasks/${task.id}/stop`));
const runFile = (run) => join(server.data, "runs", `${run.id}.perfboard`);

test("a mistake in a task is reported with its field, and nothing is queued", async () => {
  const folder = scratch();
  const text = join(folder, "notes.txt");
  writeFileSync(text, "not a program");
  const mistakes = [
    ["command", ""],
    ["command", join(folder, "missing")],
    ["command", text],
    ["command", folder],
    ["arguments", "'unclosed"],
    ["working_dir", join(folder, "missing")],
    ["source_dir", text],
    ["duration_s", "soon"],
    ["frequency_hz", 0],
    ["call_stack", "lbr"],
    ["environment", "no equals sign"],
    ["durration", 1],
  ];
  for (const [field, value] of mistakes) {
    const error = await admin.expect(400, "POST", "tasks", { ...quick, [field]: value });
    assert.equal(error.field, field, error.message);
    assert.ok(error.remedy, error.message);
  }
  assert.equal((await admin.get("tasks")).total, 0);
});

test("a task gets its arguments, folder and environment as typed", { skip }, async () => {
  const folder = scratch();
  const task = await admin.runTask({
    command: ' "/bin/sh" ',
    arguments: `-c 'printf "%s|" "$PWD" "$GREETING" "$@"' sh "two words" $HOME * ;`,
    working_dir: `${folder}/`,
    environment: "# a comment\r\nexport GREETING='grüß dich'\r\n",
    duration_s: "2m",
  });
  const { id, state, ending, status, duration_s } = task.latest_run;
  assert.deepEqual([state, ending, status, duration_s], ["done", "exited", 0, 120]);
  const { head } = await admin.get(`runs/${id}/output`);
  assert.equal(head, `${folder}|grüß dich|two words|$HOME|*|;|`);
});

test("runs wait their turn, up to the limit, and can be withdrawn", { skip }, async () => {
  const blocker = await admin.post("tasks", { command: endless });
  const waiting = [];
  for (let i = 0; i < 3; i++) waiting.push(await admin.post("tasks", quick));
  assert.deepEqual(
    [blocker, ...waiting].map((task) => task.state),
    ["running", "queued", "queued", "queued"],
  );
  assert.match((await admin.expect(429, "POST", "tasks", quick)).remedy, /--max-queued/);
  await admin.expect(409, "GET", `runs/${waiting[0].runs[0]}/report`);
  await admin.expect(409, "POST", `tasks/${waiting[0].id}/run`);

  const withdrawn = await admin.post(`tasks/${waiting[1].id}/stop`);
  assert.equal(withdrawn.state, "stopped");
  await admin.delete(`tasks/${(await admin.post("tasks", quick)).id}`);

  const ran = [await stop(blocker)];
  for (const task of [waiting[0], waiting[2]]) ran.push(await admin.waitForEnd(task));
  assert.deepEqual(
    ran.map((task) => task.state),
    ["stopped", "done", "done"],
  );
  const moments = ran.flatMap(({ latest_run }) => [latest_run.started_at, latest_run.finished_at]);
  assert.deepEqual(
    moments,
    [...moments].sort((left, right) => left - right),
  );
  assert.equal((await admin.get(`tasks/${withdrawn.id}`)).latest_run.started_at, null);
});

test("--max-running lets runs overlap", { skip }, async (t) => {
  const { admin } = await startWithAdmin(t, { flags: ["--max-running", "2"] });
  const blocker = await admin.post("tasks", { command: endless });
  assert.equal((await admin.runTask(quick)).state, "done");
  assert.equal((await admin.get(`tasks/${blocker.id}`)).state, "running");
});

test("results grow while a run is recorded, and a stop keeps them", { skip }, async () => {
  const task = await admin.post("tasks", { command: endless });
  const path = `runs/${task.runs[0]}`;
  const isLive = (run) => run.has_data && run.samples > 0 && run.phase === "recording";
  assert.ok((await admin.waitFor(task, isLive, "to record")).latest_run.elapsed_s > 0);
  const early = await admin.get(`${path}/report`);
  await eventually(async () => (await admin.get(`${path}/report`)).samples > early.samples, "more");
  await eventually(async () => (await admin.get(`${path}/output`)).head === "started\n", "output");
  assert.match((await admin.expect(409, "DELETE", `tasks/${task.id}`)).remedy, /Stop it/);

  const run = (await stop(task)).latest_run;
  assert.deepEqual([run.state, run.ending, run.phase], ["stopped", "stopped", null]);
  assert.deepEqual(await admin.get(path), run);
  assert.deepEqual((await stop(task)).latest_run, run);
  const final = await admin.get(`${path}/report`);
  assert.equal(final.samples, run.samples);
  assert.deepEqual(final.rows, report(runFile(run)).rows);

  assert.equal((await admin.get(`${path}/report?limit=1`)).rows.length, 1);
  for (const [query, field] of [
    ["report?by=colour", "by"],
    ["summary?metric=joy", "metric"],
    ["source", "function"],
  ]) {
    assert.equal((await admin.expect(400, "GET", `${path}/${query}`)).field, field);
  }
});

test("running again adds a run; deleting removes them all, for good", { skip }, async () => {
  const program = join(scratch(), "script");
  writeFileSync(program, "#!/bin/sh\n", { mode: 0o755 });
  const { id } = await admin.runTask({ command: program });
  const task = await admin.waitForEnd(await admin.post(`tasks/${id}/run`));
  assert.deepEqual(
    task.history.map((run) => [run.id, run.number, run.state]),
    task.runs.map((runId, index) => [runId, index + 1, "done"]),
  );
  assert.equal(task.runs.length, 2);
  await admin.get(`compare?baseline=${task.runs[0]}&candidate=${task.runs[1]}`);

  rmSync(program);
  assert.equal((await admin.expect(400, "POST", `tasks/${id}/run`)).field, "command");

  await admin.delete(`tasks/${id}`);
  await admin.expect(404, "GET", `tasks/${id}`);
  for (const runId of task.runs) {
    await admin.expect(404, "GET", `runs/${runId}/report`);
    assert.ok(!readdirSync(join(server.data, "runs")).includes(`${runId}.perfboard`));
  }
  const next = await admin.runTask(quick);
  assert.ok(next.id > id && next.runs[0] > task.runs[1]);
});

test("the list is searched as plain text, in any script and case", { skip }, async (t) => {
  const { admin } = await startWithAdmin(t);
  const names = ["100% CPU", "a_b", "axb", "Größe ÄNDERN", "性能测试", "<b>'; --"];
  for (const name of names) await admin.runTask({ ...quick, name });
  await admin.post("tasks", { command: shell("sleep 600"), name: "waiting" });
  const found = async (query) => {
    const { tasks } = await admin.get(`tasks?${new URLSearchParams(query)}`);
    return tasks.map((task) => task.name);
  };

  assert.deepEqual(await found({ search: "%" }), ["100% CPU"]);
  assert.deepEqual(await found({ search: "_" }), ["a_b"]);
  assert.deepEqual(await found({ search: " ändern  GRÖ " }), ["Größe ÄNDERN"]);
  assert.deepEqual(await found({ search: "测试" }), ["性能测试"]);
  assert.deepEqual(await found({ search: "';" }), ["<b>'; --"]);
  assert.deepEqual(await found({ search: "sleep" }), ["waiting"]);
  assert.deepEqual(await found({ state: "done", owner: "Admin" }), [...names].reverse());
  assert.deepEqual(await found({ owner: "other" }), []);
  assert.deepEqual(await found({ offset: 4, limit: 2 }), ["axb", "a_b"]);
  assert.equal((await admin.get("tasks?limit=1&state=done")).total, names.length);
});

test("an unknown pair of examples is refused", { skip }, async () => {
  const { field, remedy } = await admin.expect(400, "POST", "examples?pair=locks");
  assert.deepEqual(
    [field, remedy],
    ["pair", "Choose cache, lock, sync, transpose, branch or sharing."],
  );
});

test("the examples are queued slow one first, and compare as such", { skip }, async () => {
  const { tasks } = await admin.post("examples");
  const [slow, fast] = tasks.map((task) => task.runs[0]);
  await admin.waitForEnd(tasks[1]);
  assert.equal((await admin.get(`compare?baseline=${slow}&candidate=${fast}`)).verdict, "faster");

  const [hottest] = (await admin.get(`runs/${slow}/summary`)).top_functions;
  const source = await admin.get(`runs/${slow}/source?function=${hottest.function_id}`);
  assert.ok(source.files[0].text.includes(hottest.function));
});
