// Backups of a running server, and what a restore brings back or refuses.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
import { binary, eventually, output, perfboard, report, scratch } from "./support/perfboard.mjs";
import { Client, catalogBytes, password, startServer } from "./support/server.mjs";
import { endless, shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const NOBODY = 65534;
const brief = shell("i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done");

const newFolder = () => join(scratch(), "data");
const sql = (file, text) => execFileSync("sqlite3", [file, text], { encoding: "utf8" }).trim();
const backUp = (data, place = scratch()) => output(["backup", place, "--data", data]).trim();
const restore = (file, data, flags = []) => perfboard(["restore", file, "--data", data, ...flags]);
const userNames = (data) => sql(join(data, "catalog.db"), "SELECT name FROM users");

function folderWithUser(name, data = newFolder()) {
  const flags = ["--role", "admin", "--password-stdin", "--data", data];
  output(["user", "add", name, ...flags], { input: password });
  return data;
}

function tree(path) {
  const below = lstatSync(path).isDirectory() ? readdirSync(path) : [];
  return [path, ...below.flatMap((name) => tree(join(path, name)))];
}

function assertRefused({ status, stderr }, pattern) {
  assert.notEqual(status, 0);
  assert.match(stderr, pattern);
}

/** Gives a run's file more bytes than a pipe and its reader hold. */
function enlargeRun(data, id) {
  sql(join(data, `runs/${id}.perfboard`), "CREATE TABLE filler AS SELECT zeroblob(6000000)");
}

test("a backup made while a task runs restores users, tokens and every run", async (t) => {
  const server = await startWithAdmin(t);
  const obstacle = await skipUnlessSampling(server.admin);
  if (obstacle) return t.skip(obstacle);
  const done = await server.admin.runTask({ command: brief });
  const live = await server.admin.post("tasks", { command: endless });
  await server.admin.waitFor(live, (run) => run.has_data && run.samples > 0, "to have samples");

  const file = backUp(server.data);
  assert.match(file, /perfboard-\d{4}-\d\d-\d\d-\d{6}\.tar$/);
  assert.equal(lstatSync(file).mode & 0o777, 0o600);
  assert.equal((await server.admin.get(`tasks/${live.id}`)).state, "running");
  assertRefused(restore(file, server.data, ["--replace"]), /A server is using.*\nStop it first/);

  const unpacked = scratch();
  execFileSync("tar", ["-xf", file], { cwd: unpacked });
  execFileSync("b2sum", ["--check", "--strict", "B2SUMS"], { cwd: unpacked });
  assert.ok(report(join(unpacked, "runs/1.perfboard")).samples > 0);

  const data = newFolder();
  assert.match(restore(file, data).stderr, /^Restored the backup of .*, with 2 runs/);
  for (const path of tree(data)) assert.equal(lstatSync(path).mode & 0o077, 0, path);
  const restored = await startServer({ data });
  t.after(() => restored.stop());
  const admin = new Client(restored.url, server.admin.headers);
  const finishedReport = `runs/${done.runs[0]}/report`;
  assert.deepEqual(await admin.get(finishedReport), await server.admin.get(finishedReport));
  const interrupted = await admin.get(`tasks/${live.id}`);
  assert.equal(interrupted.state, "failed");
  assert.equal((await admin.request("GET", `runs/${interrupted.runs[0]}/report`)).status, 200);
  assert.equal((await (await restored.login("admin")).runTask({ command: brief })).state, "done");
});

test("a node comes back to a restored server by itself, since the key is the same", async (t) => {
  const server = await startWithAdmin(t, { flags: ["--tls"] });
  const agent = await startAgent(server, server.admin, { name: "far" });
  t.after(() => agent.stop());
  allowOnNodes(server, "admin");
  const file = backUp(server.data);
  await server.stop();

  const data = newFolder();
  assert.equal(restore(file, data).status, 0);
  for (const path of tree(data)) assert.equal(lstatSync(path).mode & 0o077, 0, path);
  const flags = ["--tls", "--listen", new URL(server.url).host];
  const restored = await startServer({ data, flags });
  t.after(() => restored.stop());
  assert.equal(restored.pin, server.pin);
  const isOnline = async () => (await server.admin.get(`nodes/${agent.id}`)).state === "online";
  await eventually(isOnline, "the node to come back");
  const obstacle = await skipUnlessSampling(server.admin);
  if (obstacle) return t.skip(obstacle);
  assert.equal((await server.admin.runTask({ command: brief, node: "far" })).state, "done");
});

test("a stalled backup holds nothing up, and survives runs that go or are damaged", async (t) => {
  const server = await startWithAdmin(t);
  const obstacle = await skipUnlessSampling(server.admin);
  if (obstacle) return t.skip(obstacle);
  const tasks = [];
  while (tasks.length < 5) {
    const environment = tasks.length === 1 ? { KEY: "gone at once" } : {};
    tasks.push(await server.admin.runTask({ command: ["/bin/true"], environment }));
  }
  enlargeRun(server.data, 1);
  rmSync(join(server.data, "runs/3.perfboard"));
  writeFileSync(join(server.data, "runs/4.perfboard"), "not a database ".repeat(100));

  const child = spawn(binary, ["backup", "-", "--data", server.data]);
  const exited = once(child, "exit");
  await once(child.stdout, "readable");
  await server.admin.delete(`tasks/${tasks[1].id}`);
  assert.ok(!catalogBytes(server.data).includes("gone at once"), "a checkpoint is held up");
  await server.admin.post(`tasks/${tasks[4].id}/run`);
  assert.equal((await server.admin.waitForEnd(tasks[4])).state, "done");
  await server.admin.delete(`runs/${tasks[4].runs[0]}`);
  assert.equal(child.exitCode, null);
  const [bytes, messages] = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
  assert.deepEqual(await exited, [0, null]);
  assert.match(messages.join(""), /^Warning: The file of run 3 is missing.*\nWarning: .*4\.perfb/);

  const data = newFolder();
  output(["restore", "-", "--data", data], { input: Buffer.concat(bytes) });
  const catalog = join(data, "catalog.db");
  assert.equal(sql(catalog, "SELECT group_concat(id) FROM tasks"), "1,3,4,5");
  assert.equal(sql(catalog, "SELECT has_data FROM runs WHERE task_id = 5"), "0");
  assert.equal(sql(catalog, "PRAGMA foreign_key_check"), "");
  assert.deepEqual(readdirSync(join(data, "runs")), ["1.perfboard", "4.perfboard"]);
});

test("the catalog is caught at one moment, however often it is written", async () => {
  const data = folderWithUser("admin");
  const catalog = join(data, "catalog.db");
  sql(
    catalog,
    `CREATE TABLE early (n); INSERT INTO early VALUES (0);
     CREATE TABLE filler AS SELECT zeroblob(30000000);
     CREATE TABLE late (n); INSERT INTO late VALUES (0)`,
  );
  const change = "BEGIN IMMEDIATE; UPDATE early SET n = n + 1; UPDATE late SET n = n + 1; COMMIT;";
  const writer = spawn("sqlite3", ["-bail", "-cmd", ".timeout 30000", catalog]);
  const ended = once(writer, "exit");
  const write = () => writer.stdin.writable && writer.stdin.write(`${change} SELECT 1;\n`);
  writer.stdout.on("data", () => setTimeout(write, 5));
  write();
  await once(writer.stdout, "data");
  const file = join(scratch(), "backup.tar");
  const backedUp = await once(spawn(binary, ["backup", "-o", file, "--data", data]), "exit");
  writer.stdin.end();
  assert.deepEqual([backedUp[0], (await ended)[0]], [0, 0]);

  const restored = newFolder();
  assert.equal(restore(file, restored).status, 0);
  const agreement = "SELECT early.n = late.n AND late.n > 0 FROM early, late";
  assert.equal(sql(join(restored, "catalog.db"), agreement), "1");
});

test("a backup that fails or is interrupted leaves the older one, and nothing else", async () => {
  const data = folderWithUser("admin");
  const place = scratch();
  const file = backUp(data, join(place, "my backup.tar"));
  const older = readFileSync(file);
  const assertUntouched = () => {
    assert.deepEqual(readdirSync(place), ["my backup.tar"]);
    assert.ok(readFileSync(file).equals(older));
    assert.deepEqual(readdirSync(data), ["catalog.db"]);
  };

  const limit = `--fsize=${older.length - 512}`;
  const words = ["backup", file, "--data", data];
  assertRefused(perfboard([limit, binary, ...words], { binary: "prlimit" }), /Cannot write/);
  assertUntouched();

  const locker = spawn("sqlite3", [join(data, "catalog.db")]);
  locker.stdin.write("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; SELECT 1;\n");
  await once(locker.stdout, "data");
  const waiting = spawn(binary, words);
  await eventually(() => readdirSync(place).length === 2, "the backup to start");
  waiting.kill("SIGINT");
  assert.deepEqual(await once(waiting, "exit"), [1, null]);
  locker.stdin.end();
  await once(locker, "exit");
  assertUntouched();

  assertRefused(perfboard(["backup", place, "--data", newFolder()]), /Cannot open .*catalog\.db/);
  assertRefused(perfboard(["backup", join(data, "catalog.db"), "--data", data]), /not replaced/);
  assertUntouched();
});

test("restore refuses what is not a whole backup, and changes nothing", () => {
  const source = folderWithUser("saved");
  const whole = readFileSync(backUp(source));
  const data = folderWithUser("present");
  const flipped = (at) => Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1);
  const file = join(scratch(), "backup.tar");

  // Bytes of the same sum keep the header's own checksum right.
  const renamed = Buffer.from(whole);
  renamed.write("../catalogi", whole.indexOf("catalog.db"));
  for (const [bytes, pattern] of [
    [Buffer.alloc(0), /is not a Perfboard backup/],
    [execFileSync("gzip", { input: whole }), /is not a Perfboard backup.*\n.*zcat/],
    [whole.subarray(0, whole.length >> 1), /is cut short/],
    [whole.subarray(0, -2048), /is cut short/],
    [flipped(whole.length >> 1), /catalog\.db is not as it was saved/],
    [flipped(whole.indexOf("catalog.db")), /header/],
    [renamed, /"\.\.\/catalogi", which is no part of a data folder/],
    [whole.toString("latin1").replace('"format": 1', '"format": 2'), /backup format 2/],
  ]) {
    writeFileSync(file, bytes, "latin1");
    assertRefused(restore(file, data, ["--replace"]), pattern);
    assertRefused(perfboard(["restore", "--check", file]), pattern);
    assert.deepEqual(
      readdirSync(data).filter((name) => !/^server\.lock$|-wal$|-shm$/.test(name)),
      ["catalog.db"],
    );
  }
  assert.equal(userNames(data), "present");
  writeFileSync(file, whole);
  assert.match(perfboard(["restore", "--check", file]).stderr, /It is whole/);
});

test("restore replaces data only when told, and keeps it", () => {
  const file = backUp(folderWithUser("saved"));
  const data = folderWithUser("present");
  mkdirSync(join(data, "runs"));
  writeFileSync(join(data, "runs/7.perfboard"), "");
  assertRefused(restore(file, data), /already holds.*\nAdd --replace/);

  const [, aside] = restore(file, data, ["--replace"]).stderr.match(/is now in (\S+)\. /);
  assert.deepEqual([userNames(data), userNames(aside)], ["saved", "present"]);
  assert.deepEqual(
    [data, aside].map((folder) => existsSync(join(folder, "runs/7.perfboard"))),
    [false, true],
  );
});

test("no server starts in the middle of a restore that was interrupted", () => {
  const data = folderWithUser("saved");
  const file = backUp(data);
  mkdirSync(join(data, "restoring"));
  renameSync(join(data, "catalog.db"), join(data, "restoring/catalog.db"));
  assertRefused(perfboard(["serve", "--data", data, "--listen", "127.0.0.1:0"]), /interrupted/);
  assert.equal(restore(file, data, ["--replace"]).status, 0);
  assert.equal(userNames(data), "saved");
  assert.ok(!existsSync(join(data, "restoring")));
});

test("root works as the folder's owner, on a backup that only root can reach", {
  skip: process.getuid() !== 0 && "only root can act as another account",
}, () => {
  const data = scratch();
  chownSync(data, NOBODY, NOBODY);
  folderWithUser("admin", data);
  const file = backUp(data, join(scratch(), "private/"));
  assert.equal(lstatSync(file).uid, 0);
  assert.equal(restore(file, data, ["--replace"]).status, 0);
  output(["token", "create", "admin", "--data", data]);
  for (const path of tree(data)) assert.equal(lstatSync(path).uid, NOBODY, path);
});
