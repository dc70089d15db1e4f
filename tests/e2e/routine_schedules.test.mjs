// Schedules. A turn is brought forward by giving an interval a new start, or in the catalog.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
import { eventually } from "./support/perfboard.mjs";
import { audited, DAY_MS, MINUTE_MS, query, quick } from "./support/routine.mjs";
import { startServer } from "./support/server.mjs";
import { endless, shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const needsRoot = { skip: process.getuid() !== 0 && "only a root server lets members launch" };
const HOURLY = { every_minutes: 60 };

const pathOf = ({ id }) => `tasks/${id}/schedule`;

/** Waits for a turn that is due after `since`, and returns the schedule. */
function turnAfter(client, task, since = 0) {
  return eventually(async () => {
    const { schedule } = await client.get(`tasks/${task.id}`);
    return schedule.last_turn?.due_at > since && schedule;
  }, "a turn");
}

async function takeTurn(client, task) {
  const { next_at } = await client.expect(200, "PATCH", pathOf(task), { at: Date.now() });
  return (await turnAfter(client, task, next_at - 1)).last_turn;
}

/** A test with a server of its own, on a machine that can sample. */
function serverTest(name, options, body) {
  test(name, options, async (t) => {
    const server = await startWithAdmin(t, { env: { ...process.env, TZ: "Asia/Tokyo" } });
    const skip = await skipUnlessSampling(server.admin);
    return skip ? t.skip(skip) : body(server, t);
  });
}

describe("schedules", { concurrency: true }, () => {
  serverTest("one turn comes at its time, and is then over", {}, async ({ admin }) => {
    const at = Date.now() + 1000;
    const task = await admin.post("tasks", { ...quick, schedule: { at: new Date(at).toJSON() } });
    const schedule = await turnAfter(admin, task);
    const { history } = await admin.waitForEnd(task);
    assert.deepEqual([schedule.kind, schedule.state, schedule.next_at], ["once", "over", null]);
    assert.deepEqual(
      schedule.last_turn.runs.map(({ id }) => id),
      task.runs,
    );
    assert.deepEqual(
      history.map(({ state }) => state),
      ["done"],
    );
    assert.ok(history[0].started_at >= at);
    await admin.expect(409, "POST", `${pathOf(task)}/pause`);
    assert.equal((await takeTurn(admin, task)).runs[0].number, 2);
  });

  serverTest("times keep their zone, and bad ones are refused", {}, async ({ admin }) => {
    const clockIn = (timeZone, at) =>
      new Date(at).toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" });
    const later = clockIn("Asia/Tokyo", Date.now() + 180 * MINUTE_MS);
    const task = await admin.post("tasks", { ...quick, schedule: { time: later } });
    const { time_zone, next_at } = task.schedule;
    assert.deepEqual([time_zone, clockIn(time_zone, next_at)], ["Asia/Tokyo", later]);

    const moved = await admin.expect(200, "PATCH", pathOf(task), { time_zone: " asia/kathmandu" });
    assert.deepEqual(
      [moved.time_zone, moved.next_at],
      ["Asia/Kathmandu", next_at + 195 * MINUTE_MS],
    );
    assert.equal((await admin.get(`runs/${task.runs[0]}`)).due_at, moved.next_at);

    const refused = [
      ["daily", "schedule"],
      [{}, "schedule"],
      [{ time: "25:00" }, "time"],
      [{ time: "03:00", time_zone: "Mars/Olympus" }, "time_zone"],
      [{ time: "03:00", every_minutes: 5 }, "time"],
      [{ every_minutes: 0 }, "every_minutes"],
      [{ every_minutes: 1.5 }, "every_minutes"],
      [{ every_minutes: 1e300 }, "every_minutes"],
      [{ at: "2020-01-01 10:00" }, "at"],
      [{ at: Math.round(Date.now() / 1000) + 60 }, "at"],
      [{ at: Number.MAX_SAFE_INTEGER }, "at"],
      [{ kind: "weekly" }, "kind"],
      [{ ...HOURLY, owner: "other" }, "owner"],
    ];
    for (const [schedule, field] of refused) {
      assert.equal((await admin.expect(400, "POST", "tasks", { ...quick, schedule })).field, field);
    }
    await admin.expect(409, "POST", pathOf(task), HOURLY);
    assert.deepEqual(await admin.get("schedules"), {
      schedules: [moved],
      total: 1,
      time_zone: "Asia/Tokyo",
    });
  });

  serverTest("a first run that waits follows its schedule", {}, async ({ admin }) => {
    const at = Date.now() + DAY_MS;
    const task = await admin.post("tasks", { ...quick, schedule: { ...HOURLY, at } });
    const states = async () => {
      const { schedule, history } = await admin.get(`tasks/${task.id}`);
      return [schedule?.state, ...history.map(({ state }) => state)];
    };
    assert.deepEqual(await states(), ["active", "queued"]);
    await admin.post(`tasks/${task.id}/stop`);
    assert.deepEqual(await states(), ["paused", "stopped"]);
    assert.equal((await admin.post(`${pathOf(task)}/resume`)).next_at, at);
    assert.deepEqual(await states(), ["active", "queued"]);
    await admin.delete(pathOf(task));
    assert.deepEqual(await states(), [undefined, "stopped"]);
    await admin.expect(404, "POST", `${pathOf(task)}/pause`);

    await admin.post(pathOf(task), { ...HOURLY, at });
    await admin.waitForEnd(await admin.post(`tasks/${task.id}/run`));
    assert.deepEqual(await states(), ["active", "done"]);
    await admin.expect(409, "DELETE", `runs/${task.runs[0]}`);
    await admin.delete(`tasks/${task.id}`);
    assert.equal((await admin.get("schedules")).total, 0);
  });

  serverTest("a turn is skipped while the previous run goes on", {}, async (server) => {
    const { admin } = server;
    const task = await admin.post("tasks", { command: endless, schedule: HOURLY });
    const { next_at, last_turn } = await turnAfter(admin, task);
    assert.equal(next_at, last_turn.due_at + 60 * MINUTE_MS);

    const skipped = await takeTurn(admin, task);
    assert.deepEqual([skipped.outcome, skipped.runs], ["skipped", []]);
    assert.equal(skipped.reason, "The previous run on local had not finished");
    const stopped = await admin.waitForEnd(await admin.post(`tasks/${task.id}/stop`));
    assert.deepEqual([stopped.runs.length, stopped.schedule.state], [1, "active"]);
    assert.equal((await takeTurn(admin, task)).outcome, "started");

    const turns = audited(server, "task.run").map(({ via, refusal }) => [via, refusal]);
    assert.deepEqual(turns.slice(0, 2), [
      ["schedule", null],
      ["schedule", skipped.reason],
    ]);
  });

  serverTest("downtime and clock jumps cost at most one turn", {}, async (server, t) => {
    const tasks = [];
    for (let count = 0; count < 3; count++) {
      tasks.push(await server.admin.runTask(quick));
      await server.admin.post(pathOf(tasks[count]), HOURLY);
    }
    const [missed, ahead, paused] = tasks;
    await server.admin.post(`${pathOf(paused)}/pause`);
    await server.stop();
    const shift = ({ id }, ms) =>
      query(
        server,
        `UPDATE schedules SET at = at + ${ms},
        next_at = iif(next_at, next_at + ${ms} + ${DAY_MS}, 0) WHERE task_id = ${id}`,
      );
    shift(missed, -30 * DAY_MS);
    shift(paused, -30 * DAY_MS);
    shift(ahead, 400 * DAY_MS);

    const restarted = await startServer({ data: server.data });
    t.after(() => restarted.stop());
    const admin = restarted.tokenClient("admin");
    const { last_turn } = await turnAfter(admin, missed);
    assert.ok(last_turn.at - last_turn.due_at > 28 * DAY_MS);
    await admin.post(`${pathOf(paused)}/resume`);
    await eventually(async () => {
      const { schedules } = await admin.get("schedules");
      const waits = schedules.map(({ next_at }) => next_at - Date.now());
      return waits.every((ms) => ms > 0 && ms <= 60 * MINUTE_MS);
    }, "every schedule to be back on its beat");
    const ended = await Promise.all(tasks.map((task) => admin.waitForEnd(task)));
    assert.deepEqual(
      ended.map(({ runs }) => runs.length),
      [2, 1, 1],
    );
  });

  serverTest("a schedule acts as the task's owner, as they are now", needsRoot, async (server) => {
    const { admin, addUser, command } = server;
    const [owner, other] = [addUser("owner", "member", "nobody"), addUser("other", "member")];
    const task = await owner.runTask({ command: shell("id -un") });
    await other.expect(403, "POST", pathOf(task), HOURLY);
    assert.equal((await admin.post(pathOf(task), HOURLY)).owner, "owner");
    const [run] = (await takeTurn(admin, task)).runs;
    await admin.waitForEnd(task);
    assert.equal((await owner.get(`runs/${run.id}/output`)).head, "nobody\n");

    command(["user", "set", "owner", "--role", "viewer"]);
    const { state, refusal } = (await admin.get(`tasks/${task.id}`)).schedule;
    assert.deepEqual([state, refusal.kind], ["blocked", "forbidden"]);
    assert.match((await takeTurn(admin, task)).reason, /owner is a viewer/);
    query(server, "UPDATE users SET role = 'member', is_disabled = 1 WHERE name = 'owner'");
    assert.match((await takeTurn(admin, task)).reason, /owner is disabled/);
    assert.equal((await admin.get(`tasks/${task.id}`)).runs.length, 2);

    const former = addUser("former", "admin", "root");
    const schedule = { ...HOURLY, at: Date.now() + DAY_MS };
    const whole = await former.post("tasks", { system: true, duration_s: 0.1, schedule });
    command(["user", "set", "former", "--role", "member"]);
    assert.match((await takeTurn(admin, whole)).reason, /Only admins can sample the whole system/);
    assert.equal((await admin.waitForEnd(whole)).latest_run.has_data, false);
  });

  serverTest("a node that is away or stuck holds up no other", {}, async (server, t) => {
    const { admin } = server;
    allowOnNodes(server, "admin");
    const agent = await startAgent(server, admin, { name: "far" });
    t.after(() => agent.stop("SIGKILL"));
    const schedule = { ...HOURLY, at: Date.now() + DAY_MS };
    const both = await admin.post("tasks", { ...quick, nodes: ["local", "far"], schedule });
    const far = await admin.post("tasks", { ...quick, node: "far", schedule });
    const nodesOf = ({ runs }) => runs.map(({ node }) => node.name);
    const waitOnLocal = () =>
      eventually(async () => {
        const { history } = await admin.get(`tasks/${both.id}`);
        return history.every(({ node, state }) => node.name === "far" || state === "done");
      }, "the local run");

    process.kill(agent.pid, "SIGSTOP");
    assert.deepEqual(nodesOf(await takeTurn(admin, both)), ["local", "far"]);
    await waitOnLocal();
    const partly = await takeTurn(admin, both);
    assert.deepEqual([partly.outcome, nodesOf(partly)], ["partly-skipped", ["local"]]);
    assert.match(partly.reason, /far/);
    await waitOnLocal();

    process.kill(agent.pid, "SIGCONT");
    await agent.stop();
    assert.equal((await takeTurn(admin, far)).reason, "The node far was offline");
    assert.equal((await admin.get(`tasks/${far.id}`)).state, "stopped");
  });

  serverTest("a turn that is made up waits for its agent to come back", {}, async (server, t) => {
    allowOnNodes(server, "admin");
    const agent = await startAgent(server, server.admin);
    const near = await server.admin.runTask(quick);
    const far = await server.admin.runTask({ ...quick, node: agent.id });
    for (const task of [near, far]) await server.admin.post(pathOf(task), HOURLY);
    await agent.stop();
    await server.stop();
    query(server, `UPDATE schedules SET at = at - ${DAY_MS}, next_at = ${Date.now()} - task_id`);

    const flags = ["--listen", new URL(server.url).host];
    const restarted = await startServer({ data: server.data, flags });
    t.after(() => restarted.stop());
    const admin = restarted.tokenClient("admin");
    // The far task's turn is the earlier one, so it has been looked at by now.
    await turnAfter(admin, near);
    assert.equal((await admin.get(`tasks/${far.id}`)).schedule.last_turn, null);
    const returned = await agent.restart();
    t.after(() => returned.stop());
    assert.equal((await turnAfter(admin, far)).last_turn.outcome, "started");
  });
});
