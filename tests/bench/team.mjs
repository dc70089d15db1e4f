// A team's server under load, over TLS: its catalog is filled through the API and the agents'
// protocol, and then read while every node records.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Agent, get } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { compile, eventually } from "../e2e/support/perfboard.mjs";
import { startServer } from "../e2e/support/server.mjs";
import { captureReports } from "../e2e/support/simulated_agent.mjs";
import { digits, judged, megabytes, quantile, seconds, table } from "./figures.mjs";
import { Fleet } from "./fleet.mjs";

const AGENTS = 50;
const READERS = 100;
const RUNS = 10_000;
const LOAD_S = 60;
const PAUSE_MS = 1000;
const TARGET_S = 0.1;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const nodeName = (index) => `node-${index % AGENTS}`;
const hasEnded = (task) => !["queued", "running"].includes(task.state);

function fields(index, nodes = [nodeName(index)]) {
  return {
    name: `service ${index}`,
    command: [`/opt/app-${index % 97}/bin/server`, "--threads", "8", "--config", "/etc/app.conf"],
    source_dir: "/opt/src",
    project: `project ${index % 10}`,
    nodes,
  };
}

async function waitForEnd(admin, { id }) {
  const { latest_runs } = await admin.get(`tasks/${id}?history=0`);
  for (const run of latest_runs)
    while (!hasEnded(await admin.get(`runs/${run.id}`))) await sleep(5);
}

async function runRounds(admin, task, rounds) {
  for (let round = 1; round < rounds; round++) {
    await waitForEnd(admin, task);
    await admin.post(`tasks/${task.id}/run?history=0`);
  }
}

/**
 * 4,000 tasks that ran once, 10 that ran 4 times on all nodes, and 8 that ran 500 times, as on a
 * schedule. The large ones come last, so that they are on the list's first page.
 */
async function fillCatalog(admin, fleet) {
  const oldest = [];
  await Promise.all(
    range(8).map(async (lane) => {
      for (const index of range(500).map((step) => step * 8 + lane)) {
        const { id } = await admin.post("tasks", fields(index));
        if (index < AGENTS) oldest[index] = id;
      }
    }),
  );
  const large = [];
  const addLarge = async (index, nodes, rounds) => {
    const task = await admin.post("tasks", fields(4000 + index, nodes));
    large.push(task.id);
    await runRounds(admin, task, rounds);
  };
  await Promise.all(range(10).map((index) => addLarge(index, range(AGENTS).map(nodeName), 4)));
  await Promise.all(range(8).map((index) => addLarge(10 + index, [nodeName(index)], 500)));
  await eventually(() => fleet.finishedRuns === RUNS, "the runs to end");
  return { oldest, large };
}

/** What the pages ask for: [name, how often, path]. */
function requestMix(large) {
  const any = (count) => Math.floor(Math.random() * count);
  const list = (query) => `tasks?limit=50&${query}`;
  return [
    ["tasks", 8, () => list("")],
    ["tasks, a later page", 1, () => list(`offset=${50 * any(80)}`)],
    ["tasks, searched", 1, () => list(`search=app-${any(97)}+threads`)],
    ["tasks, by state", 1, () => list(`state=${["running", "done", "failed"][any(3)]}`)],
    ["tasks, by node", 1, () => list(`node=${nodeName(any(AGENTS))}`)],
    ["tasks, by project", 1, () => list(`project=project+${any(10)}`)],
    ["nodes", 2, () => "nodes"],
    ["projects", 1, () => "projects"],
    ["runs", 1, () => "runs?limit=50"],
    ["a task's history", 1, () => `tasks/${large[any(large.length)]}`],
    ["a run's hot functions", 2, () => `runs/${1 + any(RUNS)}/report?limit=100`],
  ].flatMap(([name, weight, path]) => range(weight).map(() => ({ name, path })));
}

/** Resolves to the status once the whole answer is there. It is not parsed, to spare the CPUs. */
function fetchWhole({ url, headers }, agent, path) {
  return new Promise((resolve) => {
    const options = { headers, agent, rejectUnauthorized: false };
    get(`${url}/api/v1/${path}`, options, (response) => {
      response.on("end", () => resolve(response.statusCode)).resume();
      response.on("error", (error) => resolve(error.message));
    }).on("error", (error) => resolve(error.message));
  });
}

async function read(session, mix, untilMs, results) {
  const connections = new Agent({ keepAlive: true });
  await sleep(Math.random() * PAUSE_MS);
  for (let dueMs = performance.now(); dueMs < untilMs; dueMs += PAUSE_MS) {
    await sleep(Math.max(0, dueMs - performance.now()));
    const { name, path } = mix[Math.floor(Math.random() * mix.length)];
    const status = await fetchWhole(session, connections, path());
    // From when it was due, so that a slow answer does not hide the wait of the next.
    results.times.get(name).push(Math.max(0, performance.now() - dueMs) / 1000);
    if (status !== 200) results.errors.push(`${name}: ${status}`);
  }
  connections.destroy();
}

/** With one of the oldest tasks, so that the large ones stay on the first page. */
async function keepBusy(admin, oldest, index, untilMs) {
  await sleep((index / AGENTS) * 10_000);
  while (performance.now() < untilMs) {
    const { latest_run } = await admin.post(`tasks/${oldest[index]}/run`);
    while (performance.now() < untilMs && !hasEnded(await admin.get(`runs/${latest_run.id}`)))
      await sleep(PAUSE_MS);
  }
}

function usage(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const [, peakKb] = readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/);
  const machine = readFileSync("/proc/stat", "utf8").split(/\s+/);
  const stolenS = Number(machine[8]) / 100;
  return { stolenS, cpuS: (Number(stat[11]) + Number(stat[12])) / 100, peakBytes: 1024 * peakKb };
}

function print({ times, errors }, facts) {
  const rows = [...times].map(([name, values]) => {
    const p99 = quantile(values, 0.99);
    const figures = [seconds(quantile(values, 0.5)), judged(seconds(p99), p99 < TARGET_S)];
    return [name, values.length, ...figures];
  });
  const title = `${AGENTS} agents and ${READERS} readers on ${RUNS} runs`;
  table(title, ["request", "count", "median", "99th percentile"], rows);
  console.log(`Errors: ${judged(`${errors.length}`, errors.length === 0)}. ${facts}\n`);
  for (const error of errors.slice(0, 10)) console.error(error);
}

async function setUpTeam(server, fleet) {
  const admin = server.addUser("admin", "admin");
  admin.connections = new Agent({ keepAlive: true });
  server.command(["user", "set", "admin", "--joined-nodes", "--os-account", "ops"]);
  for (const index of range(AGENTS)) await fleet.join(admin, nodeName(index));
  const sessions = [];
  for (const index of range(READERS)) {
    server.addUser(`reader-${index}`, index % 2 ? "member" : "viewer");
    sessions.push(await server.login(`reader-${index}`));
  }
  return { admin, sessions };
}

export async function team() {
  const command = [compile("deep_stack.c"), "2000000000"];
  const server = await startServer({ flags: ["--tls", "--no-local-node"] });
  const fleet = new Fleet();
  const { admin, sessions } = await setUpTeam(server, fleet);

  console.error(`Making ${RUNS} runs...`);
  fleet.reports = await captureReports({ command, duration_s: 0.2 });
  const fillStarted = performance.now();
  const { oldest, large } = await fillCatalog(admin, fleet);
  const mix = requestMix(large);
  const runsPerS = (1000 * RUNS) / (performance.now() - fillStarted);

  console.error(`Reading for ${LOAD_S} s, from server ${server.pid}...`);
  fleet.reports = await captureReports({ command, duration_s: 10 });
  fleet.isPaced = true;
  const results = { times: new Map(mix.map(({ name }) => [name, []])), errors: fleet.errors };
  const before = usage(server.pid);
  const untilMs = performance.now() + 1000 * LOAD_S;
  await Promise.all([
    ...sessions.map((session) => read(session, mix, untilMs, results)),
    ...range(AGENTS).map((index) => keepBusy(admin, oldest, index, untilMs)),
  ]);
  const after = usage(server.pid);
  const liveRuns = fleet.finishedRuns - RUNS;
  assert.equal((await admin.get("tasks?state=failed")).total, 0);
  await fleet.stop();
  admin.connections.destroy();
  await server.stop();
  print(
    results,
    `Meanwhile ${liveRuns} runs were recorded; the server used ` +
      `${digits((after.cpuS - before.cpuS) / LOAD_S)} CPUs, and ${megabytes(after.peakBytes)} ` +
      `at its peak. The hypervisor took ${digits((after.stolenS - before.stolenS) / LOAD_S)} CPUs. ` +
      `Filling the catalog took in ${digits(runsPerS)} runs a second.`,
  );
}
