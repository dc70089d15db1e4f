// Two executions of a program that take turns at the machine, each under its profiler. A shared
// host's speed drifts by a tenth or more within seconds; in short turns it drifts alike for both.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { compile, scratch } from "../e2e/support/perfboard.mjs";

const TURN_MS = 100;
const timed = compile("timed.c");

/** On the clock that timed.c reads. */
const nowSeconds = () => Number(process.hrtime.bigint()) / 1e9;

function cgroupRoot() {
  const mount = readFileSync("/proc/mounts", "utf8").match(/^\S+ (\S+) cgroup2 /m);
  if (!mount || process.getuid() !== 0)
    throw new Error("Taking turns needs root and cgroup version 2, to freeze each side.");
  return mount[1];
}

/** A profiler and its program, which are frozen and thawed together. */
class Side {
  turns = [];

  constructor(record, command) {
    const folder = scratch();
    this.began = join(folder, "began");
    this.times = join(folder, "times");
    this.cgroup = join(cgroupRoot(), basename(folder));
    mkdirSync(this.cgroup);
    const inCgroup = ["-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', this.cgroup];
    const announced = ["sh", "-c", ': >"$0" && exec "$@"', this.began];
    this.child = spawn(
      "sh",
      [...inCgroup, ...record, ...announced, timed, this.times, ...command],
      {
        stdio: "ignore",
      },
    );
    this.exit = once(this.child, "exit");
  }

  get isRunning() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  freeze(isFrozen) {
    writeFileSync(join(this.cgroup, "cgroup.freeze"), isFrozen ? "1" : "0");
  }

  async runUntil(wait) {
    const start = nowSeconds();
    this.freeze(false);
    await wait();
    this.freeze(true);
    this.turns.push({ start, end: nowSeconds() });
  }

  async awaitProgram() {
    while (this.isRunning && !existsSync(this.began)) await sleep(1);
  }

  async remove() {
    this.freeze(false);
    await this.exit;
    rmdirSync(this.cgroup);
  }

  /** The part of the program's life in which it was not frozen. */
  elapsed() {
    if (this.child.exitCode !== 0)
      throw new Error(`This failed: ${this.child.spawnargs.join(" ")}`);
    const program = JSON.parse(readFileSync(this.times, "utf8"));
    const overlap = ({ start, end }) => Math.min(end, program.end) - Math.max(start, program.start);
    return this.turns.reduce((sum, turn) => sum + Math.max(0, overlap(turn)), 0);
  }
}

/** `pair` has two of { record, command }. Returns each program's elapsed seconds. */
export async function elapsedInTurns(pair) {
  const sides = [];
  try {
    for (const { record, command } of pair) {
      const side = new Side(record, command);
      sides.push(side);
      await side.runUntil(() => side.awaitProgram());
    }
    while (sides.some((side) => side.isRunning)) {
      for (const side of sides.filter(({ isRunning }) => isRunning))
        await side.runUntil(() => sleep(TURN_MS));
    }
  } finally {
    for (const side of sides) await side.remove();
  }
  return sides.map((side) => side.elapsed());
}
