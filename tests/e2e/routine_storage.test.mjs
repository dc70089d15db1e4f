// Disk use, pins, deleting one run, and retention.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, scratch } from "./support/perfboard.mjs";
import { age, audited, DAY_MS, query, quick, runFiles } from "./support/routine.mjs";
import { password, startServer } from "./support/server.mjs";
import { endless, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const MEGABYTE = 2 ** 20;

const fileOf = ({ data }, run) => join(data, "runs", `${run}.perfboard`);
const filesOf = (runs) => runs.map((run) => `${run}.perfboard`).sort();
const retain = (admin, rules) => admin.expect(200, "PATCH", "storage/retention", rules);
const warningsOf = ({ warnings }) => warnings.map(({ kind }) => kind);

async function runTimes(admin, count, fields) {
  let task = await admin.runTask({ ...quick, ...fields });
  while (task.runs.length < count) {
    task = await admin.waitForEnd(await admin.post(`tasks/${task.id}/run`));
  }
  return task;
}

function waitForFiles(server, runs) {
  return eventually(
    () =>
      runFiles(server)
        .filter((name) => name.endsWith(".perfboard"))
        .join() === filesOf(runs).join(),
    `the files of runs ${runs} alone`,
  );
}

test("sizes are those of the files, and a run can be pinned or deleted", async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const task = await runTimes(admin, 2, { project: "Web" });
  const loose = await admin.runTask(quick);
  const [first, second] = task.runs;
  const sizes = [first, second, ...loose.runs].map((run) => statSync(fileOf(server, run)).size);
  assert.equal(task.latest_run.size_bytes, sizes[1]);
  assert.equal((await admin.post(`runs/${first}/pin`)).is_pinned, true);

  assert.equal((await admin.get(`tasks/${task.id}`)).pinned_runs, 1);

  const member = server.addUser("member", "member");
  const use = await member.get("storage");
  assert.deepEqual(use.retention, { max_age_days: null, max_size_mb: null });
  assert.deepEqual(
    [use.runs, use.bytes, use.pinned_bytes],
    [3, sizes[0] + sizes[1] + sizes[2], sizes[0]],
  );
  assert.deepEqual(
    use.projects.map(({ name, bytes }) => [name, bytes]),
    [
      ["Web", sizes[0] + sizes[1]],
      [null, sizes[2]],
    ],
  );
  assert.ok(use.free_bytes > 0 && use.free_bytes <= use.disk_bytes);
  assert.deepEqual(query(server, "SELECT size_bytes FROM runs").flatMap(Object.values), sizes);
  await member.expect(403, "POST", `runs/${first}/unpin`);
  await member.expect(403, "DELETE", `runs/${second}`);
  await member.expect(403, "PATCH", "storage/retention", { max_age_days: 1 });

  assert.deepEqual(await admin.delete(`runs/${second}`), { task_deleted: false });
  await admin.expect(404, "GET", `runs/${second}/report`);
  assert.deepEqual(await admin.delete(`runs/${first}`), { task_deleted: true });
  await admin.expect(404, "GET", `tasks/${task.id}`);
  assert.deepEqual(runFiles(server), filesOf(loose.runs));
});

test("retention removes the oldest, as previewed, and spares what it must", async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const [pinned, old, newer, newest] = (await runTimes(admin, 4)).runs;
  const single = await admin.runTask({ ...quick, name: "single" });
  const scheduled = await runTimes(admin, 2);
  await admin.post(`tasks/${scheduled.id}/schedule`, { at: Date.now() + DAY_MS });
  await admin.post(`runs/${pinned}/pin`);
  const live = await admin.post("tasks", { command: endless });
  await admin.waitFor(live, (run) => run.has_data, "to have data");
  await admin.expect(409, "DELETE", `runs/${live.runs[0]}`);
  const spared = [pinned, scheduled.runs[1], live.runs[0]];
  const expired = [single.runs[0], scheduled.runs[0], old];
  [...spared, ...expired].forEach((run, index) => {
    age(server, run, 100 - index);
  });
  age(server, newer, 29);

  const byAge = await admin.get("storage/preview?max_age_days=30");
  assert.deepEqual([byAge.oldest.map(({ id }) => id), byAge.tasks], [expired, 1]);
  assert.equal((await admin.get("storage")).runs, 8);
  await retain(admin, { max_age_days: " 30 days" });
  await waitForFiles(server, [...spared, newer, newest]);
  await admin.expect(404, "GET", `tasks/${single.id}`);
  const entries = audited(server, "run.expire");
  assert.equal(entries.length, 3);
  assert.equal(entries[0].subject, `run ${expired[0]} (single) and its task: past the age limit`);

  await admin.post(`runs/${live.runs[0]}/pin`);
  await admin.waitForEnd(await admin.post(`tasks/${live.id}/stop`));
  const { bytes } = await admin.get("storage");
  assert.equal((await admin.get(`storage/preview?max_size_mb=${bytes / MEGABYTE}`)).runs, 0);
  await retain(admin, { max_size_mb: (bytes - 1) / MEGABYTE });
  await waitForFiles(server, [...spared, newest]);

  assert.deepEqual(warningsOf(await admin.get("storage/preview?max_size_mb=1kB")), [
    "spared-over-limit",
  ]);
  assert.equal((await retain(admin, { max_size_mb: "1 kB" })).max_age_days, 30);
  await waitForFiles(server, spared);
  assert.ok(warningsOf(await admin.get("storage")).includes("pinned-over-limit"));

  for (const rules of [
    { max_age_days: 0 },
    { max_age_days: 1.5 },
    { max_size_mb: "1,5 GB" },
    { max_size_mb: -1 },
    { age: 1 },
  ]) {
    const { field } = await admin.expect(400, "PATCH", "storage/retention", rules);
    assert.deepEqual([field], Object.keys(rules));
  }
});

test("after a leap of the clock, the age limit waits for an admin", async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const [first, second] = (await runTimes(admin, 2)).runs;
  await retain(admin, { max_age_days: 30, max_size_mb: 100 });
  query(
    server,
    `UPDATE settings SET value = value - ${400 * DAY_MS} WHERE name = 'retention_clock'`,
  );
  age(server, first, 401);
  age(server, second, 400);
  assert.ok(warningsOf(await admin.get("storage")).includes("age-limit-held"));

  // The size limit still holds, and what it removes shows that a sweep has passed.
  query(server, `UPDATE runs SET size_bytes = ${200 * MEGABYTE} WHERE id = ${first}`);
  const [third] = (await admin.runTask(quick)).runs;
  await waitForFiles(server, [second, third]);

  await retain(admin, {});
  await waitForFiles(server, [third]);
  assert.ok(!warningsOf(await admin.get("storage")).includes("age-limit-held"));
});

test("readers of runs that are being removed get them whole, or not at all", async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const [original] = (await admin.runTask(quick)).runs;
  const copies = Array.from({ length: 300 }, (_, index) => original + 1 + index);
  for (const run of copies) copyFileSync(fileOf(server, original), fileOf(server, run));
  query(
    server,
    `INSERT INTO runs (id, task_id, number, node_id, user_id, created_at, state, has_data)
    SELECT value, 1, value, 1, 1, value, 'done', 1 FROM json_each('[${copies}]')`,
  );
  assert.equal((await admin.get("storage/preview?max_age_days=1")).runs, copies.length);

  const readUntilGone = async (suffix) => {
    for (const run of copies.filter((id) => id % 50 === 0)) {
      await eventually(async () => {
        const { status, text } = await admin.request("GET", `runs/${run}${suffix}`);
        assert.ok([200, 404].includes(status), text);
        return status === 404;
      }, `run ${run} to go`);
    }
  };
  await Promise.all([
    ...["/report", "/summary", "/file"].map(readUntilGone),
    retain(admin, { max_age_days: 1 }),
  ]);
  await waitForFiles(server, [original]);
  assert.equal(server.printed.stderr, "");
});

test("files that a crash left of deleted runs are cleared away, and no others", async (t) => {
  const server = await startWithAdmin(t);
  const skip = await skipUnlessSampling(server.admin);
  if (skip) return t.skip(skip);

  const [gone, kept] = (await runTimes(server.admin, 2)).runs;
  await server.stop();
  query(server, `DELETE FROM runs WHERE id = ${gone}`);
  writeFileSync(`${fileOf(server, gone)}-journal`, "");
  writeFileSync(fileOf(server, 99), "");
  writeFileSync(`${fileOf(server, gone)}.saved`, "");
  const restarted = await startServer({ data: server.data });
  t.after(() => restarted.stop());
  await waitForFiles(server, [kept, 99]);
  assert.deepEqual(runFiles(server), [`${gone}.perfboard.saved`, ...filesOf([kept, 99])]);
});

test("a disk with little room is warned of", async (t) => {
  const folder = scratch();
  const script = `mount -t tmpfs -o size=20m small ${folder} && exec "$@"`;
  const wrapper = ["unshare", "--mount", "sh", "-c", script, "sh"];
  if (spawnSync(wrapper[0], [...wrapper.slice(1), "true"]).status !== 0) {
    return t.skip("this account cannot mount a small disk");
  }
  const server = await startServer({ data: join(folder, "data"), wrapper });
  t.after(() => server.stop());
  const credentials = { name: "admin", password };
  await server.anonymous.expect(200, "POST", "setup", credentials, {
    Authorization: `Bearer ${server.setupToken}`,
  });
  const use = await (await server.login("admin")).get("storage");
  assert.deepEqual([use.disk_bytes, warningsOf(use)], [20 * MEGABYTE, ["disk-nearly-full"]]);
});
