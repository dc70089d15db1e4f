// Clients that stall, trickle, never read or ask too much, beside a user who must still be served.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";
import { startWithAdmin } from "./support/tasks.mjs";
import { madeRun, needsSqlite, upload } from "./support/uploads.mjs";

// With so few files, the server takes 96 connections.
const FEW_FILES = { wrapper: ["prlimit", "--nofile=128"] };

async function open(t, server, text) {
  const { hostname, port } = new URL(server.url);
  const socket = connect(port, hostname).on("error", () => socket.destroy());
  t.after(() => socket.destroy());
  await once(socket, "connect");
  socket.write(text);
  return socket;
}

const head = (line, client, more = "") =>
  `${line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${client.headers.Authorization}\r\n${more}\r\n`;

const STALLS = {
  "send nothing": () => "",
  "stop within their headers": () => "GET /healthz HTTP/1.1\r\nHost: loc",
  "stop within their body": (client) =>
    `${head("POST /api/v1/tasks", client, "Content-Length: 9999\r\n")}{`,
  "never read their answers": (client) => head("GET /app.js", client).repeat(50),
};

for (const [name, request] of Object.entries(STALLS)) {
  test(`more clients than fit, which ${name}, shut nobody out`, async (t) => {
    const server = await startWithAdmin(t, FEW_FILES);
    const viewer = server.addUser("viewer", "viewer");
    for (let count = 1; count <= 200; count++) {
      await open(t, server, request(server.admin));
      if (count % 4 === 0) assert.equal((await viewer.get("session")).user.name, "viewer");
    }
  });
}

test("an upload that makes progress outlasts stalled clients", async (t) => {
  const server = await startWithAdmin(t, FEW_FILES);
  const piece = Buffer.from("main;work 1\n".repeat(2000));
  const length = `Connection: close\r\nContent-Length: ${50 * piece.length}\r\n`;
  const uploader = await open(t, server, head("POST /api/v1/runs", server.admin, length));
  for (let count = 0; count < 50; count++) {
    for (let i = 0; i < 4; i++) await open(t, server, "GET /");
    await server.admin.get("session");
    uploader.write(piece);
  }
  assert.match(String(Buffer.concat(await uploader.toArray())), /^HTTP\/1.1 200/);
});

test("one user's queries, however many and slow, hold up nobody else's", {
  skip: needsSqlite,
}, async (t) => {
  const first = await startWithAdmin(t);
  const [slow, quick] = [
    await upload(first.admin, madeRun(100)),
    await upload(first.admin, madeRun(50)),
  ];
  await eventually(
    async () => (await first.admin.get(`tasks/${slow.task}/trend`)).points[0]?.value,
    "its figures",
  );
  await first.stop();
  const server = await startServer({ data: first.data });
  t.after(() => server.stop());
  const [greedy, other] = [server.addUser("greedy", "viewer"), server.addUser("other", "viewer")];

  // A query is as slow as the test wants while its run file is locked.
  const locker = spawn("sqlite3", [join(server.data, "runs", `${slow.id}.perfboard`)]);
  t.after(() => locker.kill());
  locker.stdin.write("BEGIN EXCLUSIVE; SELECT 'locked';\n");
  await once(locker.stdout, "data");
  const answers = Array.from({ length: 4 + 128 + 1 }, () =>
    greedy.request("GET", `runs/${slow.id}/report`),
  );

  const refusal = await Promise.race(answers);
  assert.deepEqual([refusal.status, refusal.headers["retry-after"]], [429, "1"]);
  assert.equal((await other.get(`runs/${quick.id}/report`)).total, 50e6);
  assert.equal((await greedy.get("tasks")).total, 2);
  locker.stdin.end();
  assert.equal((await Promise.all(answers)).filter(({ status }) => status === 200).length, 132);
});

test("a stranger's body is held to 64 KiB", async (t) => {
  const { anonymous } = await startWithAdmin(t);
  const body = (bytes) => '{"name": "nobody", "password": "wrong"}'.padEnd(bytes);
  await anonymous.expect(401, "POST", "login", body(65536));
  await anonymous.expect(413, "POST", "login", body(65537));
});
