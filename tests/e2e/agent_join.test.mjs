// How an agent joins a server, whom it trusts, and what it keeps in its state folder.
import assert from "node:assert/strict";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { joinFlags, spawnAgent, startAgent, stateFolder } from "./support/agents.mjs";
import { perfboard, scratch } from "./support/perfboard.mjs";
import { startRelay } from "./support/relay.mjs";
import { startServer } from "./support/server.mjs";
import { childrenOf, startWithAdmin } from "./support/tasks.mjs";

const server = await startServer({ flags: ["--tls"] });
const admin = server.addUser("admin", "admin");
after(() => server.stop());

const wrongPin = `sha256//${"A".repeat(43)}=`;
const invite = () => admin.post("nodes", {});
const identityIn = (state) => JSON.parse(readFileSync(join(state, "identity.json"), "utf8"));

/** Runs an agent that is to exit by itself with `status`, and returns its log. */
async function expectExit(status, flags, options) {
  const agent = spawnAgent(flags, options);
  assert.equal(await agent.exited, status, agent.log());
  return agent.log();
}

async function expectConnection(flags, options) {
  const agent = spawnAgent(flags, options);
  await agent.waitForLog(/^Connected to/m);
  await agent.stop();
}

test("the join command can be run again, and later starts need no flags", async () => {
  const added = await invite();
  const state = stateFolder();
  const pasted = `${server.url.replace("https://", "")}/#/nodes`;
  const flags = [...joinFlags(server, added), "--server", pasted, "--name", "db 1"];
  assert.match(await expectExit(0, [...flags, "--join-only"], { state }), /Joined \S+ as db 1/);
  const identity = identityIn(state);
  assert.deepEqual([identity.server, identity.pin], [`${server.url}/`, server.pin]);
  assert.equal(statSync(state).mode & 0o777, 0o700);
  assert.equal(statSync(join(state, "identity.json")).mode & 0o777, 0o600);

  await expectConnection(flags, { state });
  await expectConnection([], { state });
  assert.deepEqual(identityIn(state), identity);
  assert.equal((await admin.get(`nodes/${added.node.id}`)).state, "offline");
});

test("a token joins one machine, and a bad one spoils no identity", async () => {
  const flags = [...joinFlags(server, await invite()), "--join-only"];
  const state = stateFolder();
  await expectExit(0, flags, { state });
  assert.match(await expectExit(4, flags), /token.*used/);

  const first = identityIn(state);
  assert.match(await expectExit(4, ["--token", "0".repeat(64)], { state }), /token has expired/);
  assert.deepEqual(identityIn(state), first);
  await expectExit(0, ["--token", (await invite()).token, "--join-only"], { state });
  assert.notEqual(identityIn(state).secret, first.secret);
});

test("a certificate must match the pin, or have an authority", async () => {
  const added = await invite();
  const flags = [...joinFlags(server, added), "--join-only"];
  assert.match(await expectExit(1, [...flags, "--pin", wrongPin]), /does not match the pin/);
  assert.match(await expectExit(1, [...flags, "--pin", ""]), /not trusted.*\n.*--pin/);
  assert.equal((await admin.get(`nodes/${added.node.id}`)).state, "waiting");

  const certificate = join(server.data, "tls", "certificate.pem");
  await expectExit(0, [...flags, "--pin", "", "--ca-file", certificate]);
});

test("a new address or pin is kept, but only once it has worked", async () => {
  const state = stateFolder();
  await expectExit(0, [...joinFlags(server, await invite()), "--join-only"], { state });
  const identity = identityIn(state);
  assert.match(await expectExit(1, ["--pin", wrongPin], { state }), /does not match the pin/);
  assert.deepEqual(identityIn(state), identity);

  const renamed = server.url.replace("127.0.0.1", "localhost");
  writeFileSync(join(state, "identity.json"), JSON.stringify({ ...identity, pin: wrongPin }));
  await expectConnection(["--server", renamed, "--pin", server.pin], { state });
  assert.deepEqual(identityIn(state), { ...identity, server: `${renamed}/` });
});

test("a join whose answer is lost works the next time", async (t) => {
  const plain = await startWithAdmin(t);
  const relay = await startRelay(t, plain.url);
  const flags = [...joinFlags(relay, await plain.admin.post("nodes", {})), "--join-only"];
  const state = stateFolder();
  relay.intercept = () => "lose";
  assert.match(await expectExit(1, flags, { state }), /without an answer/);
  relay.intercept = () => {};
  await expectExit(0, flags, { state });
  await expectConnection([], { state });
});

test("a redirect is not followed", async (t) => {
  const [relay, other] = [await startRelay(t, server.url), await startRelay(t, server.url)];
  const seen = [];
  relay.intercept = ({ path }) => [307, { Location: other.url + path }];
  other.intercept = ({ path }) => seen.push(path) && [500];
  assert.match(await expectExit(1, joinFlags(relay, { token: "abc" })), /redirects to http:/);
  assert.deepEqual(seen, []);
});

test("a proxy carries the way to another host, and never that to this one", async (t) => {
  const asked = [];
  const proxy = createServer().on("connect", (request, socket) => {
    asked.push(request.url);
    const onward = connect(new URL(server.url).port, "127.0.0.1");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const end of [socket, onward]) end.on("error", () => {});
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const env = { https_proxy: `http://127.0.0.1:${proxy.address().port}` };

  await expectExit(0, [...joinFlags(server, await invite()), "--join-only"], { env });
  assert.deepEqual(asked, []);
  // Not a loopback address, though it would lead to the same server.
  const other = new URL(server.url).host.replace("127.0.0.1", "0.0.0.0");
  const flags = [...joinFlags(server, await invite()), "--join-only", "--server", other];
  await expectExit(0, flags, { env });
  assert.deepEqual(asked, [other]);
});

test("the shell prints a whole join command, and a member's new token comes with the pin", async () => {
  const { stdout, stderr } = perfboard(["node", "add", "--data", server.data]);
  const flags = stderr.match(/^ {2}sudo perfboard agent (.*)$/m)[1].split(" ");
  assert.deepEqual(flags, [
    "--server",
    `${server.url}/`,
    "--token",
    stdout.trim(),
    "--pin",
    server.pin,
  ]);
  await expectExit(0, [...flags, "--join-only"]);

  server.addUser("member", "member");
  const made = await (await server.login("member")).post("tokens", { name: "ci" });
  assert.deepEqual([made.server, made.pin], [`${server.url}/`, server.pin]);
});

test("an agent on the server's machine can use its socket", async (t) => {
  const socket = join(scratch(), "agents.sock");
  const local = await startWithAdmin(t, { flags: ["--agent-socket", socket] });
  const state = stateFolder();
  const identity = local.command(["node", "add", "--joined", "--server", `unix:${socket}`]);
  writeFileSync(join(state, "identity.json"), identity);
  await expectConnection([], { state, env: { all_proxy: server.url } });

  await local.stop();
  const log = await expectExit(1, ["--token", "abc"], { state });
  assert.match(log, /Cannot reach unix:.*\nCheck that the server runs/);
});

test("the state folder is this agent's alone", async () => {
  assert.match(await expectExit(2, []), /has not joined a server/);
  const shared = stateFolder();
  writeFileSync(join(shared, "notes"), "");
  chmodSync(shared, 0o777);
  assert.match(await expectExit(1, [], { state: shared }), /Other accounts can write/);

  const agent = await startAgent(server, admin);
  const log = await expectExit(1, [], { state: agent.state });
  assert.match(log, new RegExp(`process ${agent.pid}, is already using.*\nStop it`));
  await agent.stop();
});

function heapHolds(pid, text) {
  const memory = openSync(`/proc/${pid}/mem`);
  const ranges = readFileSync(`/proc/${pid}/maps`, "utf8").matchAll(/^(\w+)-(\w+) rw/gm);
  const holds = [...ranges].some(([, ...ends]) => {
    const [start, end] = ends.map((digits) => BigInt(`0x${digits}`));
    // A sanitizer's shadow is terabytes of nothing.
    const bytes = Buffer.alloc(end - start < 1 << 26 ? Number(end - start) : 0);
    readSync(memory, bytes, 0, bytes.length, start);
    return bytes.includes(text);
  });
  closeSync(memory);
  return holds;
}

test("the node, which forks recorders, never has the secret", async () => {
  const first = await startAgent(server, admin);
  await first.stop();
  const agent = await first.restart();
  const { secret } = identityIn(agent.state);
  const holders = [agent.pid, ...childrenOf(agent.pid)].map((pid) => heapHolds(pid, secret));
  await agent.stop();
  assert.deepEqual(holders, [true, false]);
});
