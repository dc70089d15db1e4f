// Uploads and downloads of run files, series and labels.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { eventually, report, scratch } from "./support/perfboard.mjs";
import { MS } from "./support/profiles.mjs";
import { startServer } from "./support/server.mjs";
import { endless, skipUnlessSampling } from "./support/tasks.mjs";
import { madeRun, needsSqlite, RECORDED_AT, sql, upload } from "./support/uploads.mjs";

const EVERY_HOUR = { every_minutes: 60 };

const server = await startServer({ flags: ["--max-upload", "2 MB", "--max-run-memory", "64"] });
after(() => server.stop());
const admin = server.addUser("admin", "admin");
const ci = server.addUser("ci", "member");
const other = server.addUser("other", "member");
const viewer = server.addUser("viewer", "viewer");
const skip = needsSqlite;
const cannotSample = await skipUnlessSampling(admin);
const stored = () => readdirSync(join(server.data, "runs")).sort();

async function download(run) {
  const response = await fetch(`${server.url}/api/v1/runs/${run.id}/file`, viewer);
  assert.equal(response.status, 200);
  const file = join(scratch(), "downloaded.perfboard");
  writeFileSync(file, Buffer.from(await response.arrayBuffer()));
  const [, name] = response.headers.get("content-disposition").match(/UTF-8''(.*)/);
  return { file, name: decodeURIComponent(name) };
}

test("an upload reads as its file does, and says where it came from", { skip }, async () => {
  const file = madeRun(300);
  const run = await upload(ci, file, "file=before.perfboard&project=Shop");
  assert.deepEqual(run.upload, { user: "ci", file: "before.perfboard", host: "builder" });
  assert.deepEqual(
    [run.name, run.state, run.started_at, run.samples, run.node, run.series],
    ["before", "done", RECORDED_AT, 300, null, null],
  );
  assert.equal(run.url, `${server.url}/#/runs/${run.id}`);
  assert.deepEqual(await viewer.get(`runs/${run.id}/report`), report(file));
  assert.equal((await viewer.get("tasks?project=shop")).tasks[0].is_upload, true);
  await upload(viewer, file, "", 403);
});

test("what an upload names is neither run nor kept as it came", { skip }, async () => {
  const marker = join(scratch(), "ran");
  const file = madeRun(10, { task: { command: ["/usr/bin/touch", marker] } });
  sql(file, "CREATE TABLE stowaway (x); PRAGMA journal_mode = WAL;");
  const before = stored();
  const run = await upload(admin, file);
  for (const action of ["run", "stop", "schedule"]) {
    const refusal = await admin.expect(409, "POST", `tasks/${run.task}/${action}`, EVERY_HOUR);
    assert.match(refusal.message, /uploaded runs/);
  }
  assert.ok(!existsSync(marker));
  await eventually(() => stored().length === before.length + 1, "the draft to go");
  assert.deepEqual(stored(), [...before, `${run.id}.perfboard`].sort());
  const kept = (await download(run)).file;
  assert.equal(
    sql(kept, "SELECT name FROM sqlite_master; PRAGMA journal_mode"),
    "facts\nchunks\ndelete",
  );
  await admin.delete(`tasks/${run.task}`);
  assert.deepEqual(stored(), before);
});

test("a bad upload is refused by its own name, and leaves nothing", { skip }, async () => {
  const changed = (statements) => {
    const file = madeRun(20000);
    sql(file, statements);
    return readFileSync(file);
  };
  const copies = `WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 9)
    INSERT INTO chunks SELECT NULL, 0, table_name, i * row_count, row_count, data FROM n, chunks
    WHERE table_name = 'samples';
    UPDATE chunks SET table_name = 'threads' WHERE table_name = 'samples'`;
  const cases = [
    [Buffer.alloc(0), 400, /^x is empty/],
    [Buffer.from("Dear all\n"), 400, /^x is text, but neither/],
    [changed("").subarray(0, 20000), 400, /^x is damaged/],
    [changed("DELETE FROM chunks WHERE table_name = 'stacks'"), 400, /samples.stack is invalid/],
    [changed("PRAGMA user_version = 99"), 400, /^x uses run format 99/],
    [changed(copies), 413, /limit is 64 MiB/],
    [Buffer.alloc(2 ** 21 + 1), 413, /limit of 2 MiB/],
  ];
  const before = [stored(), (await admin.get("tasks")).total];
  for (const [bytes, status, message] of cases) {
    const refusal = await ci.expect(status, "POST", "runs?file=x&series=never", bytes);
    assert.match(refusal.message, message);
  }
  await eventually(() => stored().length === before[0].length, "the drafts to go");
  assert.deepEqual([stored(), (await admin.get("tasks")).total], before);
});

test("a large upload is refused by its headers, and one that breaks off is dropped", async () => {
  const begin = (size) => {
    const socket = connect(new URL(server.url).port, "127.0.0.1");
    socket.write(
      `POST /api/v1/runs HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${size}\r\n` +
        `Authorization: ${ci.headers.Authorization}\r\n\r\n`,
    );
    return socket;
  };
  const large = begin(2 ** 32);
  assert.match(String((await once(large, "data"))[0]), /^HTTP\/1.1 413/);
  large.destroy();

  const before = stored().length;
  const broken = begin(100000);
  broken.write("SQLite format 3");
  await eventually(() => stored().length > before, "the draft");
  broken.destroy();
  await eventually(() => stored().length === before, "the draft to go");
});

test("uploads of a series join one trend, which labels narrow", { skip }, async () => {
  const add = (client, ms, series, ...labels) => {
    const query = new URLSearchParams([["series", series], ...labels.map((l) => ["label", l])]);
    return upload(client, madeRun(ms), query);
  };
  const runs = [
    await add(ci, 100, "Ночная", "branch=main", "commit=c0ffee1"),
    await add(ci, 900, " ночная ", "branch=main-2", "commit=c0ffee2"),
    await add(admin, 110, "НОЧНАЯ", " branch = main\r", "commit=c0ffee3"),
  ];
  assert.deepEqual(
    runs.map(({ task, number, series }) => [task, number, series]),
    [1, 2, 3].map((number) => [runs[0].task, number, "Ночная"]),
  );
  assert.deepEqual(runs[2].labels, { branch: "main", commit: "c0ffee3" });

  const series = `series=${encodeURIComponent("ночная")}`;
  assert.match((await upload(other, madeRun(1), series, 403)).message, /belongs to ci/);
  assert.deepEqual((await ci.get("upload-options")).series, ["Ночная"]);
  assert.deepEqual(await other.get("upload-options"), { limit_bytes: 2 ** 21, series: [] });

  const trend = await viewer.get(`tasks/${runs[0].task}/trend?label=branch=main`);
  assert.deepEqual([trend.total, ...trend.points.map(({ value }) => value / MS)], [2, 100, 110]);
  assert.deepEqual(trend.labels[0], {
    key: "branch",
    values: [
      { value: "main", runs: 2 },
      { value: "main-2", runs: 1 },
    ],
  });

  const find = async (query) => {
    const found = await viewer.get(`runs?${query}`);
    return [found.total, ...found.runs.map(({ number }) => number)];
  };
  assert.deepEqual(await find(series), [3, 3, 2, 1]);
  assert.deepEqual(await find(`${series}&label=branch=main&limit=1`), [2, 3]);
  assert.deepEqual(await find("label=branch=main&label=commit=c0ffee1"), [1, 1]);
  assert.deepEqual(await find("series=none"), [0]);
  assert.equal((await viewer.get("tasks?search=C0FFEE2")).tasks[0].id, runs[0].task);

  await ci.expect(200, "PATCH", `runs/${runs[1].id}`, { labels: { branch: "main", build: 7 } });
  assert.deepEqual(await find("label=branch=main&label=build=7"), [1, 2]);
});

test("each run of a series keeps its own repeats and work count", { skip }, async () => {
  const task = { command: ["/opt/app"], repeat: 5, work_count: 50 };
  const first = await upload(ci, madeRun(100), "series=own");
  const work = { count: 50, unit: "rows" };
  const second = await upload(ci, madeRun(100, { task, work }), "series=own");
  assert.deepEqual([second.repeat, second.work], [5, work]);
  assert.deepEqual(await ci.get(`runs/${first.id}`), first);
});

test("labels that are malformed are refused", { skip }, async () => {
  const many = Array.from({ length: 21 }, (_, index) => `k${index}=v`).join("%0A");
  const file = madeRun(1);
  for (const label of ["main", "commit=", "=x", "a+b=c", "a=%1B", `a=${"x".repeat(257)}`, many]) {
    assert.equal((await upload(ci, file, `label=${label}`, 400)).field, "label", label);
  }
});

test("a download has a safe name, and the work count that was set", { skip }, async () => {
  const name = encodeURIComponent('../"速度" \u202e$(x).');
  const run = await upload(ci, madeRun(200), `name=${name}`);
  assert.equal(run.name, '../"速度" $(x).');
  const oddName = encodeURIComponent("a\u202egpj\t.perfboard");
  assert.equal(
    (await upload(ci, madeRun(1), `file=${oddName}`)).upload.file,
    "agpj\\x09.perfboard",
  );
  const plain = await download(run);
  assert.equal(plain.name, `速度-x-.-${run.id}.perfboard`);
  assert.equal(report(plain.file).work, null);

  await ci.expect(200, "PATCH", `runs/${run.id}`, { work_count: "2k", work_unit: "rows" });
  const { file } = await download(run);
  assert.deepEqual(report(file).work, { count: 2000, unit: "rows" });
  assert.equal(report(file).total, 200 * MS);
  assert.deepEqual((await upload(other, file)).work, { count: 2000, unit: "rows" });
  await eventually(() => stored().every((each) => each.endsWith(".perfboard")), "no drafts");
});

test("a running run downloads whole, and has its labels", { skip: cannotSample }, async () => {
  const task = await admin.post("tasks", { command: endless, labels: { commit: "abc" } });
  const { latest_run: run } = await admin.waitFor(task, (each) => each.has_data, "to have data");
  assert.deepEqual(run.labels, { commit: "abc" });
  const early = await eventually(async () => report((await download(run)).file).samples, "samples");
  await admin.post(`tasks/${task.id}/stop`);
  const { samples } = (await admin.waitForEnd(task)).latest_run;
  assert.ok(early <= samples);
  assert.equal(report((await download(run)).file).samples, samples);
});
