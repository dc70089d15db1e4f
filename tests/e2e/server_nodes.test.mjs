// The server's half of the agent protocol, against agents that lose, repeat and delay messages.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { after, before, test } from "node:test";
import { compile, eventually, perfboard, report } from "./support/perfboard.mjs";
import { Client, catalogBytes, startServer } from "./support/server.mjs";
import { captureReports, SimulatedAgent } from "./support/simulated_agent.mjs";

const ZSTD_MAGIC = Buffer.from("28b52ffd", "hex");
const finished = { header: { type: "finished", ending: "exited", status: 0 } };
/** A run that the server does not know, which gets a poll answered at once. */
const stray = { run: 999_999, stamp: 1 };
const doctor = JSON.parse(perfboard(["doctor", "--json"]).stdout);
const skip = !doctor.can_sample && `cannot sample here: ${doctor.problems[0].message}`;
let server;
let admin;
let nodeCount = 0;

async function start(options) {
  server = await startServer({ flags: ["--no-local-node"], ...options });
  admin = options ? server.tokenClient("admin") : server.addUser("admin", "admin");
}

before(() => start());
after(() => server.stop());

const runOf = ({ run }) => admin.get(`runs/${run}`);

async function joinNode(about) {
  const agent = await SimulatedAgent.join(admin, `node-${++nodeCount}`, about);
  server.command(["user", "set", "admin", "--node", agent.name, "--os-account", "ops"]);
  return agent;
}

/** Creates a task or runs one again, with each agent answering its check. */
async function submit(agents, answers = [], path = "tasks") {
  const polls = agents.map((agent) => agent.poll());
  const fields = { command: ["/opt/app"], nodes: agents.map(({ name }) => name) };
  const response = admin.request("POST", path, fields);
  for (const [index, agent] of agents.entries()) {
    const [question] = await polls[index];
    assert.equal(question.type, "check");
    await agent.reply(question, answers[index]);
  }
  return response;
}

/** An agent, and the start order that it has just been given. */
async function startRun() {
  const agent = await joinNode();
  assert.equal((await submit([agent])).status, 200);
  const [order] = await agent.poll();
  assert.equal(order.type, "start");
  return { agent, order };
}

/** Has the server see that the agent holds a run. */
async function confirm(agent, order) {
  const orders = await agent.poll([order, stray]);
  assert.deepEqual(orders, [{ type: "forget", ...stray }]);
}

test("a server without nodes says so, and one with several asks which", async () => {
  const fields = { command: ["/opt/app"] };
  assert.deepEqual((await admin.get("nodes")).nodes, []);
  assert.match((await admin.expect(409, "POST", "tasks", fields)).message, /no node/);
  const agent = await joinNode();
  await agent.leave();
  assert.match((await admin.expect(409, "POST", "tasks", fields)).message, /node-1 is offline/);
  await joinNode();
  assert.equal((await admin.expect(400, "POST", "tasks", fields)).field, "node");
  for (const node of ["nowhere", 4711, { id: agent.id }, true]) {
    assert.equal((await admin.expect(400, "POST", "tasks", { ...fields, node })).field, "node");
  }
  await admin.expect(409, "POST", "tasks", { ...fields, node: " NODE-1 " });
  await admin.expect(409, "POST", "tasks", { ...fields, node: "local" });
});

test("a join token works once, and again only for the same secret", async () => {
  const { token, node, command } = await admin.post("nodes");
  const joiner = new Client(server.url, { Authorization: `Bearer ${token}` });
  const wish = { secret: "a".repeat(64), name: "node-1" };
  assert.equal(node.state, "waiting");
  assert.ok(command.endsWith(`--server ${server.url}/ --token ${token}`), command);
  await joiner.expect(400, "POST", "agent/join", { secret: "short" });
  assert.deepEqual(await joiner.post("agent/join", wish), { id: node.id, name: "node-1-2" });
  assert.deepEqual(await joiner.post("agent/join", wish), { id: node.id, name: "node-1-2" });
  await joiner.expect(401, "POST", "agent/join", { secret: "b".repeat(64) });
  const catalog = catalogBytes(server.data);
  assert.ok(!catalog.includes(token) && !catalog.includes(wish.secret));
});

test("names are checked, and a node with runs is revoked rather than deleted", async () => {
  for (const name of ["12", "a\u001b[2J", "x".repeat(65), 7]) {
    assert.equal((await admin.expect(400, "POST", "nodes", { name })).field, "name");
  }
  await admin.expect(409, "POST", "nodes", { name: "Node-1" });
  const { node } = await admin.post("nodes", { name: " größe <b> " });
  assert.equal(node.name, "größe <b>");
  await admin.delete(`nodes/${node.id}`);
  await admin.expect(404, "GET", `nodes/${node.id}`);
  await admin.expect(409, "POST", "nodes/1/revoke");
  const { agent } = await startRun();
  await admin.expect(409, "DELETE", `nodes/${agent.id}`);
});

test("what a node says of itself is cut to known members of known types", async () => {
  const agent = await joinNode({ version: "v".repeat(9000), can_sample: "yes", state: "online" });
  await agent.leave();
  const node = await admin.get(`nodes/${agent.id}`);
  assert.deepEqual([node.version.length, node.can_sample, node.state], [256, null, "offline"]);
  assert.equal(node.machine.cpus, 8);
});

test("a node's answers reach the pages in their documented shape", async () => {
  const agent = await joinNode();
  const ask = async (path, result) => {
    const poll = agent.poll();
    const answer = admin.get(`${path}?node=${agent.id}`);
    await agent.reply((await poll)[0], { result });
    return answer;
  };

  assert.deepEqual((await ask("processes", {})).processes, []);
  const [row] = (await ask("processes", { processes: [{ pid: 5, user: {} }] })).processes;
  assert.deepEqual([row.pid, row.name, row.user], [5, "", null]);

  const doctor = await ask("doctor", { problems: "none", checks: [7, { name: [], status: "?" }] });
  assert.deepEqual([doctor.can_sample, doctor.problems], [false, []]);
  assert.deepEqual(doctor.checks, [
    { name: "", status: "unavailable", detail: null, remedy: null, command: null },
  ]);
});

test("a node's huge error and impossible counts do not reach the task list", async () => {
  const { agent, order } = await startRun();
  const counts = { samples: 2 ** 62, elapsed_s: 1e300, execution_elapsed_s: -1 };
  await agent.deliver(order, [{ header: { type: "progress", ...counts } }]);
  const run = await runOf(order);
  assert.deepEqual([run.samples, run.elapsed_s, run.execution_elapsed_s], [null, null, 0]);

  const long = "\u20ac".repeat(500_000);
  const error = { kind: "unauthenticated", message: long, remedy: long, field: long };
  await agent.deliver(order, [{ header: { ...finished.header, error } }]);
  const stored = (await runOf(order)).error;
  assert.ok(JSON.stringify(stored).length < 10_000);
  assert.ok(stored.message.startsWith("\u20ac"));
});

test("a run's error about the environment is only for the owner and admins", async () => {
  const { agent, order } = await startRun();
  const error = { kind: "forbidden", message: 'PATH has "/secret"', field: "environment" };
  await agent.deliver(order, [{ header: { ...finished.header, error } }]);
  const run = await runOf(order);
  assert.equal(run.error.message, error.message);

  const other = server.addUser("other", "member");
  for (const path of ["tasks", `tasks/${run.task}`, "runs", `runs/${run.id}`]) {
    const text = JSON.stringify(await other.get(path));
    assert.match(text, /refused the task's environment/);
    assert.doesNotMatch(text, /secret/);
  }
});

test("a lost start is sent again, but a run that was held never starts twice", async () => {
  const { agent, order } = await startRun();
  assert.equal(order.account, "ops");
  assert.deepEqual(await agent.poll(), [order]);

  const delayed = agent.pollBody([]);
  await confirm(agent, order);
  assert.deepEqual((await agent.client.post("agent/poll", delayed)).orders, []);
  assert.equal((await runOf(order)).state, "running");

  assert.equal((await agent.poll([stray])).length, 1);
  assert.match((await runOf(order)).error.message, /no longer has this run/);
});

test("a node reaches only its own runs, under their own stamps", async () => {
  const mine = await startRun();
  const theirs = await startRun();
  assert.equal(await mine.agent.deliver(theirs.order, [finished]), false);
  assert.equal(await mine.agent.deliver({ ...mine.order, stamp: 1 }, [finished]), false);
  const forged = { header: { ...finished.header, run: theirs.order.run } };
  await mine.agent.deliver(mine.order, [forged]);
  assert.equal((await runOf(theirs.order)).state, "running");
  assert.deepEqual(
    (await mine.agent.poll([theirs.order])).map(({ type }) => type),
    ["forget"],
  );
  const path = `agent/runs/${theirs.order.run}?stamp=${theirs.order.stamp}`;
  await theirs.agent.client.expect(400, "POST", path, Buffer.from("not a message"));
});

test("a second agent replaces the first, which is told so", async () => {
  const first = await joinNode();
  const waiting = first.client.request("POST", "agent/poll", first.pollBody());
  await new SimulatedAgent(server.url, first.identity).poll([], { about: {} });
  assert.equal((await waiting).status, 409);
  await first.client.expect(409, "POST", "agent/poll", first.pollBody());
});

test("a task runs on several nodes, or on none if one refuses", async () => {
  const agents = [await joinNode(), await joinNode()];
  const error = { kind: "not-found", message: "There is no /opt/app", field: "command" };
  const { total } = await admin.get("tasks");
  const refused = await submit(agents, [undefined, { error }]);
  assert.equal(refused.status, 400);
  assert.equal(refused.body.message, `On ${agents[1].name}: There is no /opt/app`);
  assert.equal((await admin.get("tasks")).total, total);

  const { body: task } = await submit(agents);
  const [[first], [second]] = await Promise.all(agents.map((agent) => agent.poll()));
  assert.deepEqual(task.runs, [first.run, second.run]);
  await agents[1].deliver(second, [finished]);
  assert.equal((await admin.get(`tasks/${task.id}`)).state, "running");
  await admin.expect(409, "DELETE", `tasks/${task.id}`);
  await agents[0].deliver(first, [finished]);
  const listed = await admin.get(`tasks?state=done&node=${agents[0].name}`);
  assert.deepEqual(
    listed.tasks.map(({ id }) => id),
    [task.id],
  );
});

test("a task with many runs lists the latest, and has the state of its worst node", async () => {
  const agents = [await joinNode(), await joinNode()];
  const failure = { header: { type: "finished", error: { kind: "failed", message: "No luck" } } };
  const rounds = 52;
  let path = "tasks";
  let id;
  for (let round = 1; round <= rounds; round++) {
    ({ id } = (await submit(agents, [], path)).body);
    path = `tasks/${id}/run`;
    for (const agent of agents) {
      const [order] = await agent.poll();
      await agent.deliver(order, [agent === agents[0] && round === rounds ? failure : finished]);
    }
  }
  const { runs, history, run_count, state, latest_run } = await admin.get(`tasks/${id}`);
  const ids = (list) => list.map((each) => each.id);
  assert.deepEqual([run_count, runs.length, state, latest_run.state], [104, 104, "failed", "done"]);
  assert.deepEqual(ids(history), runs.slice(-100));
  const around = await admin.get(`tasks/${id}?history=1&run=${runs[1]}`);
  assert.deepEqual(ids(around.history), [runs[0], runs[1], runs.at(-1)]);

  await admin.expect(200, "PATCH", `runs/${runs[0]}`, { tags: ["first"] });
  const list = async (query) => (await admin.get(`tasks?node=${agents[1].id}&${query}`)).tasks;
  const [listed] = await list("state=failed&search=FIRST+app");
  assert.deepEqual(
    [listed.run_count, listed.runs, listed.tags],
    [104, runs.slice(-100), ["first"]],
  );
  assert.deepEqual(ids(listed.latest_runs), runs.slice(-2));
  assert.deepEqual(await list("state=done"), []);
});

test("a stop waits for an offline node, unless the user gives up", async () => {
  const { agent, order } = await startRun();
  const { task } = await runOf(order);
  await confirm(agent, order);
  await admin.post(`tasks/${task}/stop`, { give_up: true });
  assert.equal((await runOf(order)).state, "running", "its node is online");
  assert.equal((await agent.poll([order]))[0].type, "stop");
  await agent.leave([order]);
  assert.equal((await admin.post(`tasks/${task}/stop`)).latest_run.phase, "unreachable");
  assert.equal((await admin.post(`tasks/${task}/stop`, { give_up: true })).state, "stopped");
  assert.equal((await agent.poll([order]))[0].type, "forget");
});

for (const [way, revoke] of Object.entries({
  "the API": ({ id }) => admin.post(`nodes/${id}/revoke`),
  "the shell": ({ name }) => server.command(["node", "revoke", name]),
})) {
  test(`revoking through ${way} ends a waiting poll and fails the node's run`, async () => {
    const { agent, order } = await startRun();
    await confirm(agent, order);
    const waiting = agent.client.request("POST", "agent/poll", agent.pollBody([order]));
    await revoke(agent);
    assert.equal((await waiting).status, 401);
    const { latest_run: run } = await admin.waitForEnd({ id: (await runOf(order)).task });
    assert.match(run.error.message, /revoked/);
    assert.equal((await admin.get(`nodes/${agent.id}`)).state, "revoked");
  });
}

test("a killed server goes on with a run, and stores each batch once", { skip }, async () => {
  const task = { command: [compile("deep_stack.c"), "2000000000"], duration_s: 2.2 };
  const reports = await captureReports(task);
  const batches = reports.filter(({ header }) => header.type === "batch");
  const { agent: before, order } = await startRun();
  assert.ok(batches.length >= 2);
  await assert.rejects(
    before.deliver(order, batches.slice(1)),
    /400.*Batch 0 of the run is missing/,
  );
  assert.equal(await before.deliver(order, batches.slice(0, 1)), true);

  await server.stop("SIGKILL");
  await start({ data: server.data });
  const agent = new SimulatedAgent(server.url, before.identity);
  assert.equal((await runOf(order)).phase, "unreachable");
  assert.deepEqual(await agent.poll([order]), [{ type: "introduce" }]);
  assert.equal(await agent.deliver(order, batches.slice(1)), true);
  assert.equal(await agent.deliver(order, reports), false);
  assert.equal(await agent.deliver(order, reports), false);

  const run = await runOf(order);
  assert.equal(run.state, "done");
  assert.ok(run.samples > 0);
  assert.equal(report(`${server.data}/runs/${run.id}.perfboard`).samples, run.samples);
});

test("deleting one run leaves nothing of its output on disk", async () => {
  const { agent, order } = await startRun();
  const payload = Buffer.from("printed in confidence");
  const header = { type: "output", head_bytes: payload.length, total_bytes: payload.length };
  await agent.deliver(order, [{ header, payload }, finished]);
  const poll = agent.poll();
  const again = admin.post(`tasks/${(await runOf(order)).task}/run`);
  await agent.reply((await poll)[0]);
  await again;

  assert.ok(catalogBytes(server.data).includes(payload));
  await admin.delete(`runs/${order.run}`);
  assert.ok(!catalogBytes(server.data).includes(payload));
});

test("a run whose batches cannot be read together has failed", { skip }, async () => {
  const reports = await captureReports({ command: ["/bin/true"] });
  const { payload } = reports.findLast(({ payload }) => payload.includes(ZSTD_MAGIC));
  payload[payload.lastIndexOf(ZSTD_MAGIC) + ZSTD_MAGIC.length + 8] ^= 0xff;
  const { agent, order } = await startRun();
  await agent.deliver(order, reports);
  const run = await runOf(order);
  assert.deepEqual([run.state, run.error.kind, run.samples], ["failed", "corrupt", null]);
});

test("large reports share a bounded memory, and small ones pass meanwhile", async () => {
  const { agent, order } = await startRun();
  const url = `${server.url}/api/v1/agent/runs/${order.run}?stamp=${order.stamp}`;
  const headers = { ...agent.client.headers, Expect: "100-continue", "Content-Length": 1 << 28 };
  const opened = [];
  const announce = () => {
    const sent = request(url, { method: "POST", headers, agent: false }).on("error", () => {});
    opened.push(sent);
    const refusal = once(sent, "response").then(([response]) => response.statusCode);
    return Promise.race([once(sent, "continue").then(() => 100), refusal]);
  };
  const closeAll = () => {
    for (const sent of opened.splice(0)) sent.destroy();
  };

  for (const status of [100, 100, 100, 100, 429]) assert.equal(await announce(), status);
  assert.equal(await agent.deliver(order, [{ header: { type: "progress" } }]), true);
  closeAll();
  await eventually(async () => (await announce()) === 100, "the memory to be free");
  closeAll();
});
