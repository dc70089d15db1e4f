// The catalog's write-ahead log: beside other processes, and on a full disk.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary, scratch } from "./support/perfboard.mjs";
import { needsProgram, needsRoot } from "./support/profiles.mjs";
import { query, quick } from "./support/routine.mjs";
import { Client, catalogBytes, password, startServer } from "./support/server.mjs";
import { startWithAdmin } from "./support/tasks.mjs";

const saveTemplate = (client, name, value) =>
  client.post("templates", { name, spec: { ...quick, environment: { KEY: value } } });

test("commands write beside a busy server, whose checkpoints go on", {
  skip: needsProgram("sqlite3"),
}, async (t) => {
  const server = await startWithAdmin(t);
  const { admin, data } = server;
  const commands = { tokens: [], isOver: false };
  let roundCount = 0;

  async function createTokens() {
    while (commands.tokens.length < 30) {
      const words = ["token", "create", "admin", "--data", data];
      commands.tokens.push((await promisify(execFile)(binary, words)).stdout.trim());
    }
  }

  // Deleting a template asks for a checkpoint at once.
  async function keepBusy() {
    while (!commands.isOver) {
      await admin.post("projects", { name: `project ${++roundCount}` });
      const { id } = await saveTemplate(admin, "passing", "passing secret");
      await admin.delete(`templates/${id}`);
    }
  }

  const adding = Promise.all([createTokens(), createTokens()]).finally(() => {
    commands.isOver = true;
  });
  await Promise.all([adding, keepBusy()]);
  for (const token of commands.tokens) {
    await new Client(server.url, { Authorization: `Bearer ${token}` }).get("session");
  }
  assert.ok(!catalogBytes(data).includes("passing secret"));

  await server.stop("SIGKILL");
  assert.deepEqual(query(server, "PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
  assert.deepEqual(query(server, "SELECT count(*) AS n FROM projects"), [{ n: roundCount }]);
});

/** Runs a command that prints a line and then waits, until the test `t` ends or it is told to. */
async function hold(t, program, args) {
  const holder = spawn(program, [...args, "sh", "-c", "echo ready; exec cat"]);
  const exited = once(holder, "exit");
  const release = () => holder.stdin.end() && exited;
  t.after(release);
  await once(holder.stdout, "data");
  return { pid: holder.pid, release };
}

test("a checkpoint waits until no other process can be writing", async (t) => {
  const { admin, data } = await startWithAdmin(t);
  const { id } = await saveTemplate(admin, "held", "held secret");
  const command = await hold(t, "flock", ["--shared", data]);
  await admin.delete(`templates/${id}`);
  assert.ok(catalogBytes(data).includes("held secret"));

  await command.release();
  await admin.get("templates");
  assert.ok(!catalogBytes(data).includes("held secret"));
});

test("on a full disk a server starts, and people log in and delete", {
  skip: needsRoot || needsProgram("unshare", "-m", "mount", "-t", "tmpfs", "none", scratch()),
}, async (t) => {
  const disk = scratch();
  const mount = 'mount -t tmpfs -o size=16m none "$0" && exec "$@"';
  const { pid } = await hold(t, "unshare", ["-m", "sh", "-c", mount, disk]);
  const options = { data: join(disk, "data"), wrapper: ["nsenter", "-m", "-t", String(pid)] };
  const filler = `/proc/${pid}/root${disk}/filler`;
  const fill = () => {
    const { stderr } = spawnSync("sh", ["-c", 'LC_ALL=C cat /dev/zero >> "$0"', filler]);
    assert.match(String(stderr), /No space left/);
  };

  const first = await startServer(options);
  t.after(() => first.stop());
  const setup = new Client(first.url, { Authorization: `Bearer ${first.setupToken}` });
  await setup.post("setup", { name: "admin", password });
  await first.stop();
  fill();

  const server = await startServer(options);
  t.after(() => server.stop());
  const admin = await server.login("admin");
  for (const name of ["one", "two"]) {
    const { id } = await saveTemplate(admin, name, "value");
    await admin.delete(`templates/${id}`);
    fill();
  }
  const task = await admin.runTask(quick);
  assert.equal(task.state, "failed");
  await admin.delete(`tasks/${task.id}`);
  await server.stop();
});
