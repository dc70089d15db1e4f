// Work on a joined node, and what becomes of a run when its server, agent or disk fails.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { allowOnNodes, spawnAgent, startAgent, stateFolder } from "./support/agents.mjs";
import { eventually } from "./support/perfboard.mjs";
import { assertWholeAndOnce, startGatedRun } from "./support/remote_runs.mjs";
import { Client, startServer } from "./support/server.mjs";
import { childrenOf, skipUnlessSampling } from "./support/tasks.mjs";

let server = await startServer();
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
allowOnNodes(server, "admin");
after(() => server.stop());

async function startAgentFor(t) {
  const agent = await startAgent(server, admin);
  t.after(() => agent.stop());
  return agent;
}

async function restartAgentFor(t, agent) {
  const next = await agent.restart();
  t.after(() => next.stop());
  return next;
}

async function startServerAgain() {
  server = await startServer({ data: server.data, flags: ["--listen", new URL(server.url).host] });
}

const runFileOf = (agent) => agent.spool().find((name) => name.endsWith(".run"));

test("process lists, path checks, live results, output and stop", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const node = await admin.get(`nodes/${agent.id}`);
  const { machine, has_pmu } = await admin.get("doctor");
  assert.deepEqual([node.state, node.can_sample, node.has_pmu], ["online", true, has_pmu]);
  assert.deepEqual(node.machine, machine);

  const { processes } = await admin.get(`processes?node=${agent.id}`);
  assert.ok(processes.some(({ pid }) => pid === process.pid));
  const refusal = await admin.expect(400, "POST", "tasks", {
    command: ["/no/app"],
    node: agent.id,
  });
  assert.equal(refusal.field, "command");

  const gated = await startGatedRun(admin, agent);
  const samples = await gated.waitForSamples();
  assert.equal((await admin.get(`runs/${gated.id}`)).phase, "recording");
  const output = async () => (await admin.get(`runs/${gated.id}/output`)).head;
  assert.equal(await eventually(output, "output"), "started\n");
  await admin.post(`tasks/${gated.task.id}/stop`);
  const run = await gated.waitForEnd();
  assert.deepEqual([run.state, run.node.id], ["stopped", agent.id]);
  assert.ok(run.samples >= samples);
  await gated.waitForExit();
  await eventually(() => agent.spool().length === 0, "the agent to drop its copy");
});

test("disabling a user from the shell stops their run, and no other", { skip }, async (t) => {
  const [one, other] = await Promise.all([startAgentFor(t), startAgentFor(t)]);
  const leaver = server.addUser("leaver", "admin");
  allowOnNodes(server, "leaver");
  const [theirs, ours] = [await startGatedRun(leaver, one), await startGatedRun(admin, other)];
  server.command(["user", "disable", "leaver"]);
  assert.equal((await admin.waitForEnd(theirs.task)).state, "stopped");
  await theirs.waitForExit();
  const { entries } = await admin.get("audit?action=task.stop&search=leaver");
  assert.deepEqual(
    entries.map(({ subject }) => subject.split(",")[0]),
    [`run ${theirs.id}: leaver is disabled`],
  );
  ours.finish();
  assert.equal((await ours.waitForEnd()).state, "done");
});

test("an agent takes its node's new name", async (t) => {
  const agent = await startAgentFor(t);
  await agent.stop();
  await admin.expect(200, "PATCH", `nodes/${agent.id}`, { name: "renamed" });
  assert.equal((await restartAgentFor(t, agent)).name, "renamed");
  assert.equal(JSON.parse(readFileSync(join(agent.state, "identity.json"))).name, "renamed");
});

test("a run goes on through a kill of its server", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const gated = await startGatedRun(admin, agent);
  await gated.waitForSamples();
  await server.stop("SIGKILL");
  await agent.waitForLog(/Not connected/);
  await startServerAgain();
  await agent.waitForLog(/Not connected.*\nConnected/);
  gated.finish();
  await assertWholeAndOnce(server, admin, gated, agent.log);
});

test("a run that ends while the server is away outlasts its agent", { skip }, async (t) => {
  const first = await startAgentFor(t);
  const gated = await startGatedRun(admin, first);
  await gated.waitForSamples();
  await server.stop();
  gated.finish();
  await first.waitForLog(/has ended/);
  await first.stop();
  assert.match(first.log(), /is kept, and will be delivered/);
  assert.equal(first.log().match(/Not connected/g).length, 1);

  await startServerAgain();
  const second = await restartAgentFor(t, first);
  await assertWholeAndOnce(server, admin, gated, () => first.log() + second.log());
});

test("a killed agent leaves no program, and later delivers what it has", { skip }, async (t) => {
  const first = await startAgentFor(t);
  const gated = await startGatedRun(admin, first);
  const samples = await gated.waitForSamples();
  await first.stop("SIGKILL");
  await gated.waitForExit();
  const file = join(first.state, "spool", runFileOf(first));
  appendFileSync(file, readFileSync(file).subarray(0, 100));

  await restartAgentFor(t, first);
  const run = await gated.waitForEnd();
  assert.equal(run.state, "failed");
  assert.match(run.error.message, /agent was killed/);
  assert.ok((await admin.get(`runs/${run.id}/report`)).samples >= samples);
  assert.equal(gated.starts(), 1);
});

test("SIGTERM stops a run and delivers it, and the queue waits", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const gated = await startGatedRun(admin, agent);
  const queued = await admin.post("tasks", { command: ["/bin/true"], node: agent.id });
  await agent.stop();
  const run = await admin.get(`runs/${gated.id}`);
  assert.deepEqual([run.state, run.has_data, agent.spool()], ["stopped", true, []]);
  assert.equal((await admin.get(`nodes/${agent.id}`)).state, "offline");
  assert.equal((await admin.get(`tasks/${queued.id}`)).state, "queued");

  await restartAgentFor(t, agent);
  assert.equal((await admin.waitForEnd(queued)).state, "done");
});

test("a full disk ends a run, and says so", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const gated = await startGatedRun(admin, agent);
  const samples = await gated.waitForSamples();
  execFileSync("prlimit", [`--pid=${agent.pid}`, "--fsize=0:"]);
  const run = await gated.waitForEnd();
  assert.equal(run.state, "failed");
  assert.ok(run.error.message.includes(`cannot write ${agent.state}`), run.error.message);
  assert.ok((await admin.get(`runs/${run.id}/report`)).samples >= samples);
  await gated.waitForExit();
});

test("an agent whose node process dies fails the run, and exits", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const gated = await startGatedRun(admin, agent);
  process.kill(childrenOf(agent.pid)[0], "SIGKILL");
  assert.equal(await agent.exited, 1);
  assert.match((await gated.waitForEnd()).error.message, /node process ended early/);
  await gated.waitForExit();
});

test("a revoked agent ends its program and is shut out", { skip }, async (t) => {
  const agent = await startAgentFor(t);
  const gated = await startGatedRun(admin, agent);
  await admin.post(`nodes/${agent.id}/revoke`);
  assert.equal(await agent.exited, 4);
  assert.match(agent.log(), /revoked/);
  await gated.waitForExit();
  assert.equal((await gated.waitForEnd()).state, "failed");
  assert.equal(await spawnAgent([], { state: agent.state }).exited, 4);
});

test("an agent whose identity is copied gives way", async (t) => {
  const agent = await startAgentFor(t);
  const state = stateFolder();
  copyFileSync(join(agent.state, "identity.json"), join(state, "identity.json"));
  const copy = spawnAgent([], { state });
  t.after(() => copy.stop());
  assert.equal(await agent.exited, 4);
  assert.match(agent.log(), /Another agent has taken/);
});

test("a node neither writes nor reads another's run", { skip }, async (t) => {
  const [agent, other] = [await startAgentFor(t), await startAgentFor(t)];
  await other.stop();
  const { secret } = JSON.parse(readFileSync(join(other.state, "identity.json"), "utf8"));
  const stranger = new Client(server.url, { Authorization: `Bearer ${secret}` });
  const gated = await startGatedRun(admin, agent);
  const [stamp] = runFileOf(agent).match(/\d+(?=\.run)/);

  const header = Buffer.from(
    JSON.stringify({ type: "finished", run: gated.id, ending: "stopped" }),
  );
  const body = Buffer.concat([Buffer.from([header.length, 0, 0, 0, 0, 0, 0, 0]), header]);
  const answer = await stranger.post(`agent/runs/${gated.id}?stamp=${stamp}`, body);
  assert.deepEqual(answer, { is_wanted: false });
  const runs = [{ run: gated.id, stamp: Number(stamp) }];
  const poll = { protocol: 1, session: "other", number: 1, runs, about: {} };
  assert.deepEqual((await stranger.post("agent/poll", poll)).orders, [
    { type: "forget", ...runs[0] },
  ]);
  for (const path of ["tasks", `runs/${gated.id}`, `runs/${gated.id}/output`]) {
    await stranger.expect(401, "GET", path);
  }

  gated.finish();
  await assertWholeAndOnce(server, admin, gated, agent.log);
});
