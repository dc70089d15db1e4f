// Kills a part of Perfboard at a random moment of its work, and checks that nothing is lost.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { allowOnNodes, startAgent } from "./agents.mjs";
import { compile, eventually, scratch } from "./perfboard.mjs";
import { query } from "./routine.mjs";
import { startServer } from "./server.mjs";
import { childrenOf, processMark } from "./tasks.mjs";
import { madeRun } from "./uploads.mjs";

const PROGRAM_S = 4;
const LATEST_KILL_S = PROGRAM_S + 0.5;

/** Whose node runs the task, and the process to kill: its owner, or a descendant by its name. */
export const VICTIMS = {
  server: { node: "server", owner: "server" },
  recorder: { node: "server", owner: "server", name: "perfboard-rec" },
  agent: { node: "agent", owner: "agent" },
  "server, while an agent records": { node: "agent", owner: "server" },
  "agent's recorder": { node: "agent", owner: "agent", name: "perfboard-rec" },
  supervisor: { node: "server", owner: "server", name: "perfboard-sup" },
};

/** Numbers from 0 to 1, by Park and Miller's generator. */
export function seededRandom(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  // The first numbers of a small seed are small.
  next();
  next();
  return next;
}

const monotonicSeconds = () => Number(process.hrtime.bigint()) / 1e9;

function descendantNamed(pid, name) {
  for (const child of childrenOf(pid)) {
    try {
      if (readFileSync(`/proc/${child}/comm`, "utf8") === `${name}\n`) return child;
    } catch {
      continue;
    }
    const found = descendantNamed(child, name);
    if (found) return found;
  }
}

/** A server and an agent that live through kill after kill, on the same data. */
export class KillingGround {
  #program = compile("heartbeat.c");
  #upload = readFileSync(madeRun(100));
  /** The samples of each run that a client was told had finished, by its id. */
  #finished = new Map();
  #tasks = [];

  async start() {
    this.server = await startServer();
    this.admin = this.server.addUser("admin", "admin");
    allowOnNodes(this.server, "admin");
    this.agent = await startAgent(this.server, this.admin);
    return this;
  }

  async stop() {
    await this.agent.stop();
    await this.server.stop();
  }

  /** Has the catalog commit all the while, until `signal` is set or the server is gone. */
  async #keepWriting(signal) {
    const later = { kind: "once", at: Date.now() + 1e10 };
    try {
      while (!signal.aborted) {
        const task = await this.admin.post("tasks", { command: ["/bin/true"], schedule: later });
        this.#tasks.push(task.id);
        const run = await this.admin.post("runs", this.#upload);
        this.#finished.set(run.id, run.samples);
        await sleep(150);
      }
    } catch (error) {
      if (!["ECONNRESET", "ECONNREFUSED", "EPIPE"].includes(error.code)) throw error;
    }
  }

  /** Returns when that was, or nothing if there was no such process just then. */
  #kill({ owner, name }) {
    const pid = name ? descendantNamed(this[owner].pid, name) : this[owner].pid;
    try {
      return pid && process.kill(pid, "SIGKILL") && monotonicSeconds();
    } catch (error) {
      assert.equal(error.code, "ESRCH");
    }
  }

  async #restart(owner) {
    await this[owner].stop("SIGKILL");
    if (owner === "agent") {
      this.agent = await this.agent.restart();
      return;
    }
    const flags = ["--listen", new URL(this.server.url).host];
    this.server = await startServer({ data: this.server.data, flags });
  }

  /** How much of the recording before the kill is missing from the run, in seconds. */
  async #checkInterrupted(run, recordedS) {
    assert.equal(run.state, "failed");
    assert.ok(run.error.message && run.error.remedy, JSON.stringify(run.error));
    if (!run.has_data) return recordedS;

    const report = await this.admin.get(`runs/${run.id}/report`);
    const { from_ns, bucket_ns, all } = await this.admin.get(`runs/${run.id}/timeline?buckets=400`);
    if (report.samples > 20) assert.ok(report.rows.some((row) => row.function === "beat"));
    const keptS = (from_ns + bucket_ns * all.values.findLastIndex(Boolean)) / 1e9;
    const isMarked = report.quality.problems.some(({ kind }) => kind === "unfinished");
    assert.ok(isMarked || recordedS >= PROGRAM_S, "the run file does not say that it broke off");
    return Math.max(0, Math.min(recordedS, PROGRAM_S) - Math.max(0, keptS));
  }

  async #checkCatalog(firstTask, firstRun) {
    const [{ integrity_check }] = query(this.server, "PRAGMA integrity_check");
    assert.equal(integrity_check, "ok");
    assert.deepEqual(query(this.server, "PRAGMA foreign_key_check"), []);
    assert.deepEqual((await this.admin.get("runs?state=running")).runs, []);
    for (const id of this.#tasks.slice(firstTask)) await this.admin.get(`tasks/${id}`);
    for (const [id, samples] of [...this.#finished].slice(firstRun)) {
      assert.equal((await this.admin.get(`runs/${id}/report?limit=1`)).samples, samples);
    }
  }

  /** Checks all that was acknowledged since the start, and counts it. */
  async checkEverything() {
    await this.#checkCatalog(0, 0);
    return { tasks: this.#tasks.length, runs: this.#finished.size };
  }

  /**
   * One kill, at `moment` (0 to 1) of a task's life. Returns nothing if the victim did not exist
   * then; else { isInterrupted, lostS }.
   */
  async strike(victim, moment) {
    const known = [this.#tasks.length, this.#finished.size];
    const starts = join(scratch(), "starts");
    const { environment, processes } = processMark();
    const node = victim.node === "agent" ? this.agent.id : "local";
    const command = [this.#program, String(PROGRAM_S), starts];
    const task = await this.admin.post("tasks", { command, environment, node });
    const writers = new AbortController();
    const writing = this.#keepWriting(writers.signal);

    await sleep(moment * LATEST_KILL_S * 1000);
    const killedS = this.#kill(victim);
    writers.abort();
    await writing;
    if (!victim.name) await this.#restart(victim.owner);

    const { latest_run: run, runs } = await this.admin.waitForEnd(task);
    await eventually(() => processes().length === 0, "the program to be gone", 10_000);
    const startsS = existsSync(starts) ? (readFileSync(starts, "utf8").match(/.+/g) ?? []) : [];
    assert.ok(runs.length === 1 && startsS.length <= 1, "the program was started again");
    if (victim.node !== victim.owner) assert.equal(run.state, "done");

    const isInterrupted = run.state !== "done";
    const recordedS = startsS.length ? killedS - startsS[0] : 0;
    const lostS = isInterrupted ? await this.#checkInterrupted(run, recordedS) : 0;
    if (!isInterrupted) this.#finished.set(run.id, run.samples);
    this.#tasks.push(task.id);
    await this.#checkCatalog(...known);
    return killedS ? { isInterrupted, lostS } : undefined;
  }
}
