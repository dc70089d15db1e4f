// A clock that jumps, a disk that loses writes or is read-only, and run files from the future.
import assert from "node:assert/strict";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, eventually, perfboard, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, preloading } from "./support/profiles.mjs";
import { quick } from "./support/routine.mjs";
import { startServer } from "./support/server.mjs";
import { endless, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";
import { madeRun, needsSqlite, sql, upload } from "./support/uploads.mjs";

const DAY_S = 86400;
const library = compile("mishaps.c", ["-shared", "-fPIC"]);

/** A server with cause(NAME, NUMBER); see tests/programs/mishaps.c. */
async function startUnlucky(t) {
  const MISHAPS = scratch();
  const server = await startWithAdmin(t, preloading(library, { MISHAPS }));
  return { ...server, cause: (name, number) => writeFileSync(join(MISHAPS, name), `${number}`) };
}

for (const days of [30, -30]) {
  test(`a jump of ${days} days changes neither a run's length nor the queue`, async (t) => {
    const { admin, cause } = await startUnlucky(t);
    const skip = await skipUnlessSampling(admin);
    if (skip) return t.skip(skip);

    const task = await admin.post("tasks", { command: endless, duration_s: 2 });
    const queued = await admin.post("tasks", quick);
    await admin.waitFor(task, (run) => run.state !== "queued", "to start");
    cause("clock", days * DAY_S);

    const run = (await admin.waitForEnd(task)).latest_run;
    assert.deepEqual([run.state, run.ending], ["done", "duration"]);
    assert.ok(run.elapsed_s >= 1.99 && run.elapsed_s < 60, `${run.elapsed_s} s`);
    const next = (await admin.waitForEnd(queued)).latest_run;
    assert.equal(next.state, "done");
    assert.equal(Math.round((next.finished_at - Date.now()) / 1000 / DAY_S), days);
  });
}

test("a schedule takes one turn for a jump ahead, and goes on after a jump back", async (t) => {
  const { admin, cause } = await startUnlucky(t);
  const schedule = { kind: "interval", every_minutes: 60, at: Date.now() + 3_600_000 };
  const { id } = await admin.post("tasks", { ...quick, schedule });
  const nextIn = async (offsetS) => {
    const task = await admin.get(`tasks/${id}`);
    const waitS = (task.schedule.next_at - Date.now()) / 1000 - offsetS;
    return waitS > 0 && waitS <= 3601 && task;
  };

  cause("clock", 30 * DAY_S);
  assert.equal((await eventually(() => nextIn(30 * DAY_S), "the next turn")).runs.length, 1);
  cause("clock", 0);
  assert.equal((await eventually(() => nextIn(0), "the turn to come back")).runs.length, 1);
});

test("a change that the disk fails to store is not acknowledged", async (t) => {
  const { admin, cause } = await startUnlucky(t);
  await admin.post("projects", { name: "kept" });
  cause("lost-sync", 1);
  assert.match((await admin.expect(500, "POST", "projects", { name: "lost" })).remedy, /disk/);
  cause("lost-sync", 0);
  await admin.expect(500, "POST", "projects", { name: "later" });

  const names = (await admin.get("projects")).projects.map(({ name }) => name);
  assert.ok(names.includes("kept") && !names.includes("later"));
});

test("a data folder that cannot be written is refused, whichever part of it", async (t) => {
  const { file, ...account } = asOrdinaryUser();
  const data = join(account.cwd, "data");
  await (await startServer({ ...account, data })).stop();
  rmSync(join(data, "server.lock"));
  const before = readFileSync(join(data, "catalog.db"));

  for (const [part, mode] of [
    ["", 0o700],
    ["catalog.db", 0o600],
    ["runs", 0o700],
  ]) {
    chmodSync(join(data, part), mode & ~0o200);
    const result = perfboard(["serve", "--data", data, "--listen", "127.0.0.1:0"], {
      ...account,
      timeout: 20_000,
    });
    chmodSync(join(data, part), mode);
    assert.equal(result.status, 1, part);
    assert.match(result.stderr, /Permission denied\.?\n.*--data/s);
    assert.ok(result.stderr.includes(join(data, part)), result.stderr);
  }
  assert.deepEqual(readFileSync(join(data, "catalog.db")), before);
  const server = await startServer({ ...account, data });
  t.after(() => server.stop());
});

test("a run file of a newer version is refused everywhere, and left alone", {
  skip: needsSqlite,
}, async (t) => {
  const { admin, data } = await startWithAdmin(t);
  const file = madeRun(100);
  const { id } = await upload(admin, file);
  for (const path of [file, join(data, "runs", `${id}.perfboard`)]) {
    sql(path, "PRAGMA user_version = 99");
  }
  const before = readFileSync(file);

  assert.match((await upload(admin, file, "", 400)).message, /format 99/);
  for (const words of [["report"], ["view"], ["compare", file], ["export", "--format", "csv"]]) {
    const { status, stderr } = perfboard([...words, file]);
    assert.equal(status, 1);
    assert.match(stderr, /format 99.*Upgrade Perfboard/s);
  }
  assert.notEqual(perfboard(["record", "-o", file, "true"]).status, 0);
  assert.deepEqual(readFileSync(file), before);
});
