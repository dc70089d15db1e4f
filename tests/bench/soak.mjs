// A server and an agent under tasks and readers for a long time, watched for leaks.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { allowOnNodes, startAgent } from "../e2e/support/agents.mjs";
import { seededRandom } from "../e2e/support/kills.mjs";
import { compile, scratch } from "../e2e/support/perfboard.mjs";
import { startServer } from "../e2e/support/server.mjs";
import { childrenOf } from "../e2e/support/tasks.mjs";
import { judged, MB, median, megabytes, table } from "./figures.mjs";

const KEPT_TASKS = 20;
const READERS = 4;
const ANALYSES = ["hotspot", "wait", "counters", "memory", "hotspot"];
const QUERIES = ["summary", "report", "report?by=line", "tree", "timeline", "source?function=1"];
const EXPORTS = ["pprof", "html", "svg"].map((format) => `export?format=${format}`);

class Soak {
  tasks = [];
  counts = { runs: 0, imports: 0, requests: 0 };
  random = seededRandom(1);

  constructor(admin, minutes) {
    this.admin = admin;
    this.deadline = performance.now() + minutes * 60_000;
  }

  get isOn() {
    return performance.now() < this.deadline;
  }

  pick(list) {
    return list[Math.floor(this.random() * list.length)];
  }

  /** Old tasks are deleted, under their readers too, so that the amount of data is steady. */
  async keep(task) {
    if (task.state !== "done") throw new Error(JSON.stringify(task.latest_run));
    this.tasks.push(task);
    if (this.tasks.length > KEPT_TASKS) await this.admin.delete(`tasks/${this.tasks.shift().id}`);
  }

  async record(node, command) {
    while (this.isOn) {
      await this.keep(await this.admin.runTask({ command, node, analysis: this.pick(ANALYSES) }));
      this.counts.runs++;
    }
  }

  async import() {
    while (this.isOn) {
      const stacks = `main;work ${++this.counts.imports}\nmain;rest 5\n`;
      const { task } = await this.admin.post("runs", Buffer.from(stacks));
      await this.keep(await this.admin.get(`tasks/${task}`));
      await sleep(3000);
    }
  }

  async read(client) {
    await sleep(3000);
    while (this.isOn) {
      const [run, other] = [this.pick(this.tasks).runs[0], this.pick(this.tasks).runs[0]];
      const ofRun = [...QUERIES, ...EXPORTS, "file"].map((query) => `runs/${run}/${query}`);
      const path = this.pick([
        ...ofRun,
        `compare?baseline=${run}&candidate=${other}`,
        "tasks",
        "nodes",
      ]);
      const { status, text } = await client.request("GET", path);
      if (status >= 500) throw new Error(`${path}: ${text}`);
      this.counts.requests++;
      await sleep(50);
    }
  }

  async watch(pid) {
    const readings = [];
    while (this.isOn) {
      const [, kilobytes] = readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s+(\d+)/);
      readings.push({ bytes: 1024 * kilobytes, files: readdirSync(`/proc/${pid}/fd`).length });
      await sleep(1000);
    }
    return readings;
  }
}

/** The first quarter is left for caches to fill. A leak raises the floor of the descriptors. */
function judge(name, readings) {
  const quarter = Math.floor(readings.length / 4);
  const [early, late] = [readings.slice(quarter, 2 * quarter), readings.slice(-quarter)].map(
    (part) => ({
      bytes: median(part.map(({ bytes }) => bytes)),
      files: Math.min(...part.map(({ files }) => files)),
    }),
  );
  const isFlat = late.bytes < Math.max(1.1 * early.bytes, early.bytes + MB / 2);
  return [
    name,
    megabytes(early.bytes),
    judged(megabytes(late.bytes), isFlat),
    early.files,
    judged(late.files, late.files <= early.files + 1),
  ];
}

export async function soak(minutes) {
  const server = await startServer();
  const admin = server.addUser("admin", "admin");
  allowOnNodes(server, "admin");
  const agent = await startAgent(server, admin);
  const load = new Soak(admin, minutes);
  const command = [compile("heartbeat.c"), "1", `${scratch()}/starts`];
  const readers = Array.from({ length: READERS }, (_, index) =>
    server.addUser(`reader ${index}`, "viewer"),
  );
  const watched = {
    server: server.pid,
    "its node": childrenOf(server.pid)[0],
    agent: agent.pid,
    "the agent's node": childrenOf(agent.pid)[0],
  };

  const [rows] = await Promise.all([
    Promise.all(
      Object.entries(watched).map(async ([name, pid]) => judge(name, await load.watch(pid))),
    ),
    load.record("local", command),
    load.record(agent.id, command),
    load.import(),
    ...readers.map((reader) => load.read(reader)),
  ]);
  await agent.stop();
  await server.stop();
  const { runs, imports, requests } = load.counts;
  table(
    `${minutes} minutes: ${runs} runs, ${imports} imports and ${requests} readers' requests`,
    [
      "process",
      "memory, second quarter",
      "last quarter",
      "descriptors, second quarter",
      "last quarter",
    ],
    rows,
  );
}
