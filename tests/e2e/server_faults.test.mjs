// Programs that misbehave, and a server, node or disk that fails under a run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { eventually } from "./support/perfboard.mjs";
import { Client, startServer } from "./support/server.mjs";
import {
  childrenOf,
  endless,
  processMark,
  shell,
  skipUnlessSampling,
  startWithAdmin,
} from "./support/tasks.mjs";

const server = await startServer();
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

const quick = { command: ["/bin/true"] };

/** Runs a script to a clear end with nothing left behind, and returns its run. */
async function runScript(script, fields = {}) {
  const { environment, processes } = processMark();
  const run = (await admin.runTask({ command: shell(script), environment, ...fields })).latest_run;
  assert.deepEqual([run.state, run.error], ["done", null]);
  assert.deepEqual(processes(), []);
  const { execution } = await admin.get(`runs/${run.id}/summary`);
  assert.equal(execution.ending, run.ending);
  return run;
}

/** Starts a program that never ends, and waits until some of its samples are stored. */
async function startRecording(client) {
  const { environment, processes } = processMark();
  const task = await client.post("tasks", { command: endless, environment });
  const report = `runs/${task.runs[0]}/report`;
  const samples = await eventually(
    async () => (await client.request("GET", report)).body.samples,
    "samples",
  );
  assert.ok(processes().length > 0);

  const assertEnded = async (reader, state) => {
    const run = (await reader.waitForEnd(task)).latest_run;
    assert.equal(run.state, state);
    assert.ok((await reader.get(report)).samples >= samples);
    await eventually(() => processes().length === 0, "the program to be gone");
    return run;
  };
  return { task, processes, assertEnded };
}

test("a program that crashes", { skip }, async () => {
  const run = await runScript("ulimit -c 0; sleep 600 & kill -SEGV $$");
  assert.deepEqual([run.ending, run.status], ["signalled", constants.signals.SIGSEGV]);
});

test("a program that exits at once", { skip }, async () => {
  const run = await runScript("echo no such option >&2; exit 3");
  assert.deepEqual([run.ending, run.status], ["exited", 3]);
  assert.equal((await admin.get(`runs/${run.id}/output`)).head, "no such option\n");
});

test("a program that never ends, ignores TERM and detaches a child", { skip }, async () => {
  const run = await runScript("trap '' TERM; setsid sleep 600 & sleep 600", { duration_s: 0.5 });
  assert.deepEqual([run.ending, run.status], ["duration", null]);
});

test("a program that prints 1 GB", { skip }, async () => {
  const run = await runScript("echo first; head -c 1000000000 /dev/zero; printf '\\377last'");
  const { head, tail, total_bytes, dropped_bytes } = await admin.get(`runs/${run.id}/output`);
  assert.equal(total_bytes, 1_000_000_011);
  assert.ok(head.startsWith("first\n") && tail.endsWith("\ufffdlast"));
  assert.equal(head.length + tail.length + dropped_bytes, total_bytes);
  assert.ok(total_bytes - dropped_bytes <= 1 << 20);
});

test("a run file that is damaged or gone spoils only its own results", { skip }, async () => {
  const task = await admin.runTask(quick);
  const file = join(server.data, "runs", `${task.runs[0]}.perfboard`);
  const summary = `runs/${task.runs[0]}/summary`;
  writeFileSync(file, "something else");
  assert.equal((await admin.expect(500, "GET", summary)).kind, "corrupt");
  rmSync(file);
  await admin.expect(404, "GET", summary);
  await admin.delete(`tasks/${task.id}`);
});

test("a node that dies fails its run, and the queue goes on", { skip }, async () => {
  const recording = await startRecording(admin);
  const queued = await admin.post("tasks", quick);
  const nodes = childrenOf(server.pid);
  assert.equal(nodes.length, 1);
  process.kill(nodes[0], "SIGKILL");

  assert.match((await recording.assertEnded(admin, "failed")).error.message, /node.*signal 9/);
  assert.equal((await admin.waitForEnd(queued)).state, "done");
});

for (const [signal, state] of [
  ["SIGTERM", "stopped"],
  ["SIGKILL", "failed"],
]) {
  test(`after ${signal}, the run is ${state} with its data, and the queue goes on`, {
    skip,
  }, async (t) => {
    const first = await startWithAdmin(t);
    const recording = await startRecording(first.admin);
    const queued = await first.admin.post("tasks", quick);
    await first.stop(signal);
    if (signal === "SIGTERM") assert.deepEqual(recording.processes(), []);

    const second = await startServer({ data: first.data });
    t.after(() => second.stop());
    const client = new Client(second.url, first.admin.headers);
    const run = await recording.assertEnded(client, state);
    if (signal === "SIGKILL") assert.match(run.error.message, /interrupted/);
    else assert.equal((await client.get(`runs/${run.id}/output`)).head, "started\n");
    assert.equal((await client.waitForEnd(queued)).state, "done");
    const files = readdirSync(join(first.data, "runs"));
    assert.deepEqual(files.sort(), ["1.perfboard", "2.perfboard"]);
  });
}

test("a disk that takes no more fails the run, and all is well once it does", {
  skip,
}, async (t) => {
  const { admin, pid, data, stop } = await startWithAdmin(t);
  const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  const recording = await startRecording(admin);
  const queued = await admin.post("tasks", quick);

  limitFiles(0);
  const run = await recording.assertEnded(admin, "failed");
  assert.ok(run.error.message.includes(join(data, "runs")), run.error.message);
  await admin.expect(500, "POST", "tasks", quick);

  limitFiles("unlimited");
  assert.equal((await admin.waitForEnd(queued)).state, "done");
  assert.deepEqual(await admin.get(`runs/${run.id}`), run);
  await stop();
});
