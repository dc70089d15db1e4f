// An agent behind a proxy that stalls, loses answers or refuses requests.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
import { eventually } from "./support/perfboard.mjs";
import { startRelay } from "./support/relay.mjs";
import { assertWholeAndOnce, startGatedRun } from "./support/remote_runs.mjs";
import { startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

const server = await startServer();
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
allowOnNodes(server, "admin");
after(() => server.stop());

const isDelivery = (path) => path.includes("/agent/runs/");

/** Waits for the poll that will carry the first question, since a lost one is not asked again. */
async function startBehindRelay(t) {
  const relay = await startRelay(t, server.url);
  let isWaiting = false;
  relay.intercept = ({ path, body }) => {
    isWaiting ||= path.endsWith("/agent/poll") && !JSON.parse(body).about;
  };
  const agent = await startAgent(relay, admin);
  t.after(() => agent.stop());
  await eventually(() => isWaiting, "the agent to wait for orders");
  return { relay, agent };
}

test("a delivery that stalls holds up neither replies nor stop", { skip }, async (t) => {
  const { relay, agent } = await startBehindRelay(t);
  const stalled = [];
  relay.intercept = ({ path }) => isDelivery(path) && new Promise((go) => stalled.push(go));
  const gated = await startGatedRun(admin, agent);
  await eventually(() => stalled.length, "a delivery");
  assert.ok((await admin.get(`processes?node=${agent.id}`)).processes.length);
  await admin.post(`tasks/${gated.task.id}/stop`);
  await gated.waitForExit();

  relay.intercept = () => {};
  for (const go of stalled) go();
  assert.equal((await gated.waitForEnd()).state, "stopped");
});

test("what is sent twice counts once", { skip }, async (t) => {
  const { relay, agent } = await startBehindRelay(t);
  const counts = new Map();
  relay.intercept = ({ path }) => {
    counts.set(path, (counts.get(path) ?? 0) + 1);
    return !path.endsWith("/replies") && counts.get(path) % 2 === 1 && "lose";
  };
  const gated = await startGatedRun(admin, agent);
  await gated.waitForSamples();
  gated.finish();
  await assertWholeAndOnce(server, admin, gated, agent.log);
});

test("content that a proxy refuses fails the run or the question, with why", {
  skip,
}, async (t) => {
  const { relay, agent } = await startBehindRelay(t);
  const gated = await startGatedRun(admin, agent);
  relay.intercept = ({ body }) => /"batch"|"processes"/.test(body) && [413];
  const refusal = await admin.expect(413, "GET", `processes?node=${agent.id}`);
  assert.match(refusal.remedy, /client_max_body_size/);
  const { state, error } = await gated.waitForEnd();
  assert.equal(state, "failed");
  assert.match(error.message, /could not be delivered: A proxy .* refuses a request this large/);
  await gated.waitForExit();
  await eventually(() => agent.spool().length === 0, "the agent to drop its copy");
});

test("a proxy that refuses everything for a while costs no run", { skip }, async (t) => {
  const { relay, agent } = await startBehindRelay(t);
  const gated = await startGatedRun(admin, agent);
  const statuses = [400, 401, 404, 400];
  relay.intercept = ({ path }) => isDelivery(path) && statuses.length && [statuses.shift()];
  gated.finish();
  await assertWholeAndOnce(server, admin, gated, agent.log);
  assert.deepEqual(statuses, []);
});
