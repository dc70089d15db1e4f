// The configuration file, the agents' socket, readiness, and the room for connections.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { perfboard, scratch } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";

function configFile(text, folder = scratch()) {
  writeFileSync(join(folder, "server.conf"), text);
  return join(folder, "server.conf");
}

function refusal(...flags) {
  const data = join(scratch(), "data");
  const result = perfboard(["serve", "--data", data, "--listen", "127.0.0.1:0", ...flags]);
  assert.notEqual(result.status, 0);
  return result.stderr;
}

test("a configuration file is read as editors save it, and the command line wins", async (t) => {
  const folder = scratch();
  const lines = [
    "\ufeff# A comment",
    "",
    "  public_url=HTTPS://Perf.Test:443//a/b#/tasks   # as pasted",
    "tls = yes",
    "--tls = No",
    "behind-proxy",
    "tls-cert =",
    'agent-socket = "né #1.sock"',
    "data = elsewhere",
  ];
  const server = await startServer({ flags: ["--config", configFile(lines.join("\r\n"), folder)] });
  t.after(() => server.stop());
  assert.match(server.setupLink, /^https:\/\/perf\.test\/a\/b\/#\/setup/);
  assert.equal(server.pin, undefined);
  assert.equal(server.printed.stderr, "");
  assert.ok(existsSync(join(folder, "né #1.sock")));
  assert.ok(!existsSync(join(folder, "elsewhere")));
});

test("a mistake in it is named with its line", () => {
  const cases = [
    ["\nlisen = 7373", /server\.conf, line 2: there is no setting "lisen"[^$]*listen, tls/],
    ["# old line ends\rlisen = 7373\r", /line 2: there is no setting/],
    ["listen 7373", /line 1: there is no setting "listen 7373"[^$]*name = value/],
    ["config = other.conf", /no setting "config"/],
    ["tls = maybe", /line 1: tls cannot be "maybe"[^$]*yes or no/],
    ["public-url", /public-url needs a value/],
    ['public-url = "a', /quotes/],
    [Buffer.from("tls = yes", "utf16le"), /not UTF-8/],
  ];
  for (const [text, cause] of cases) assert.match(refusal("--config", configFile(text)), cause);
  assert.match(refusal("--config", join(scratch(), "none")), /none: No such file/);
});

test("a public URL that cannot work is refused", () => {
  const cases = {
    "ftp://perf.test": /start with https/,
    "https:///perf": /no host/,
    "https://me@perf.test": /its host/,
    "https://perf.test:99999": /its port/,
    "https://perf.test/a;b": /its path/,
    "https://perf.test/api/v1/": /address of the dashboard/,
  };
  for (const [url, cause] of Object.entries(cases)) {
    assert.match(refusal("--public-url", url), cause);
  }
});

test("the agents' socket answers only agents, and is taken over after a kill", async (t) => {
  const socketPath = join(scratch(), "agents.sock");
  const flags = ["--agent-socket", socketPath];
  const killed = await startServer({ flags });
  assert.match(refusal(...flags), /Another server/);
  await killed.stop("SIGKILL");

  const server = await startServer({ flags });
  t.after(() => server.stop());
  const { headers } = server.addUser("admin", "admin");
  const status = async (path) => {
    const [response] = await once(get({ socketPath, path, headers, agent: false }), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status("/healthz"), 200);
  assert.equal(await status("/api/v1/agent/../tasks"), 404);
  for (const path of ["/", "/api/v1/tasks"]) assert.equal(await status(path), 403);
  await server.stop();
  assert.ok(!existsSync(socketPath));

  writeFileSync(socketPath, "precious");
  assert.match(refusal(...flags), /a file has that path/);
  assert.equal(readFileSync(socketPath, "utf8"), "precious");
});

// Node.js has no Unix datagram sockets.
const LISTENER = `
import socket, sys
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind(sys.argv[1])
manager.settimeout(60)
print("bound", flush=True)
print(manager.recv(99).decode(), manager.recv(99).decode())
`;

test("systemd is told when the server is ready, and when it stops", async () => {
  const NOTIFY_SOCKET = join(scratch(), "notify");
  const manager = spawn("python3", ["-c", LISTENER, NOTIFY_SOCKET]);
  await once(manager.stdout, "readable");
  const heard = manager.stdout.toArray();
  await (await startServer({ env: { ...process.env, NOTIFY_SOCKET } })).stop();
  assert.equal((await heard).join(""), "bound\nREADY=1 STOPPING=1\n");
});

test("50 agents and 100 browsers fit under the usual limit on open files", async (t) => {
  const server = await startServer({ wrapper: ["prlimit", "--nofile=1024:1024"] });
  const sockets = [];
  t.after(() => server.stop());
  for (let i = 0; i < 50 * 3 + 100 * 6; i++) {
    const socket = connect(new URL(server.url).port, "127.0.0.1");
    sockets.push(socket);
    socket.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert.match(String(await once(socket, "data")), /^HTTP\/1.1 200/);
  }
  assert.ok(sockets.every((socket) => !socket.destroyed));
  assert.equal(server.printed.stderr, "");
  for (const socket of sockets) socket.destroy();

  const cramped = await startServer({ wrapper: ["prlimit", "--nofile=256:256"] });
  await cramped.stop();
  assert.match(cramped.printed.stderr, /room for only 192 connections/);
});

test("the server raises its own limit on open files, and not its programs'", async (t) => {
  const server = await startServer({ wrapper: ["prlimit", "--nofile=512:2000"] });
  t.after(() => server.stop());
  const limit = (pid) => readFileSync(`/proc/${pid}/limits`, "utf8").match(/open files +(\d+)/)[1];
  assert.equal(limit(server.pid), "2000");

  const admin = server.addUser("admin", "admin");
  if (!(await admin.get("doctor")).can_sample) return t.skip("this account cannot sample");
  const { runs } = await admin.runTask({ command: ["sh", "-c", "ulimit -n"] });
  assert.match(JSON.stringify(await admin.get(`runs/${runs[0]}/output`)), /"512\\n"/);
});
