// Runs on a joined node that last as long as a test wants, and checks of what arrives of them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratch } from "./perfboard.mjs";
import { processMark, shell } from "./tasks.mjs";

const script = `echo started | tee -a starts
  until [ -e gate ]; do i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done; sleep 0.1; done
  echo ended`;

/** Starts a program on the agent's node. It gathers samples until finish() lets it exit. */
export async function startGatedRun(client, agent) {
  const folder = scratch();
  const { environment, processes } = processMark();
  const fields = { command: shell(script), working_dir: folder, environment, node: agent.id };
  const task = await client.post("tasks", fields);
  const [id] = task.runs;
  await eventually(() => processes().length, "the program to start");

  return {
    task,
    id,
    finish: () => writeFileSync(join(folder, "gate"), ""),
    starts: () => readFileSync(join(folder, "starts"), "utf8").trim().split("\n").length,
    waitForSamples: () =>
      eventually(
        async () => (await client.request("GET", `runs/${id}/report`)).body.samples,
        "samples",
      ),
    waitForExit: () => eventually(() => processes().length === 0, "the program to be gone"),
    waitForEnd: async () => (await client.waitForEnd(task)).latest_run,
  };
}

/** The server has just what the agent says that it recorded, of one start of the program. */
export async function assertWholeAndOnce(server, client, gated, agentLog) {
  const run = await gated.waitForEnd();
  assert.deepEqual([run.state, run.ending, run.error], ["done", "exited", null]);
  assert.equal(gated.starts(), 1);
  assert.deepEqual((await client.get(`tasks/${gated.task.id}`)).runs, [run.id]);
  assert.equal((await client.get(`runs/${run.id}/output`)).head, "started\nended\n");

  const ended = new RegExp(`Run ${run.id} has ended. Samples: (\\d+), batches: (\\d+)`);
  const [, samples, batches] = (await eventually(() => agentLog().match(ended), ended)).map(Number);
  assert.equal(run.samples, samples);
  assert.equal((await client.get(`runs/${run.id}/report`)).samples, samples);

  const file = join(server.data, "runs", `${run.id}.perfboard`);
  const stored = execFileSync("sqlite3", [file, "SELECT value FROM facts WHERE name = 'batches'"]);
  assert.equal(Number(stored), batches);
}
