// Records programs for their verdicts, also in cgroups with limits.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, perfboard, report, scratch } from "./perfboard.mjs";
import { isRoot } from "./profiles.mjs";

let program;

/** A command of tests/programs/troubles.c. */
export function troubles(way, milliseconds = 400, file = "") {
  program ??= compile("troubles.c");
  return [program, way, String(milliseconds), file];
}

/** The report of a command, however it ends. Root gives it the CPUs before other programs. */
export function judge(command, flags = [], { goesFirst = isRoot, ...options } = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const first = goesFirst ? ["nice", "-n", "-20"] : [];
  const args = ["record", "-o", file, "--call-stack", "none", ...flags, "--", ...first, ...command];
  const { stderr } = perfboard(args, { stdio: ["ignore", "ignore", "pipe"], ...options });
  assert.ok(existsSync(file), stderr);
  return { ...report(file), file, stderr };
}

export function assertVerdict({ triage, findings }, kind, reason = null) {
  assert.deepEqual([triage.kind, triage.reason], [kind, reason], JSON.stringify(triage));
  assert.deepEqual([findings[0].kind, findings[0].text], [kind, triage.text]);
}

export function shareOf({ triage }, ...names) {
  return triage.parts.reduce((sum, part) => sum + (names.includes(part.name) ? part.share : 0), 0);
}

export const counter = ({ counters }, name) => counters.find((each) => each.name === name).value;

export const hadCpus = (result) => shareOf(result, "run-queue", "stolen") < 0.3;

/** A path for a file on a disk; or null, and the test is skipped. */
export function diskFile(t) {
  const folder = scratch();
  const type = execFileSync("stat", ["-f", "-c", "%T", folder], { encoding: "utf8" }).trim();
  if (!["tmpfs", "ramfs"].includes(type)) return join(folder, "data");
  t.skip("the temporary folder is not on a disk");
  return null;
}

/** A program that was kept from the CPUs is rightly called starved, which settles nothing. */
export function whenUndisturbed(t, attempt, isUndisturbed, check) {
  for (let tries = 0; tries < 3; tries++) {
    const result = attempt();
    if (isUndisturbed(result)) return check(result);
  }
  t.skip("the machine was too busy to tell");
}

function makeCgroup(controller, limits) {
  const own = readFileSync("/proc/self/cgroup", "utf8")
    .split("\n")
    .map((line) => line.split(":"))
    .find(([, controllers]) => controllers?.split(",").includes(controller));
  // In version 2, a cgroup that has processes gives its children no controllers.
  const parent = own ? join("/sys/fs/cgroup", controller, own[2]) : "/sys/fs/cgroup";
  const folder = join(parent, `perfboard-test-${process.pid}`);
  mkdirSync(folder);
  try {
    const [name, value] = own ? limits.v1 : limits.v2;
    writeFileSync(join(folder, name), value, { flag: "r+" });
  } catch (error) {
    rmdirSync(folder);
    throw error;
  }
  return folder;
}

/** Gives a function that puts a command into a new cgroup, or skips the test and gives null. */
export function limitedCgroup(t, controller, limits) {
  try {
    const folder = makeCgroup(controller, limits);
    t.after(() => rmdirSync(folder));
    const enter = 'echo $$ >"$0/cgroup.procs" && exec "$@"';
    return (command) => ["sh", "-c", enter, folder, ...command];
  } catch (error) {
    t.skip(`no cgroup with a ${controller} limit can be made: ${error.code}`);
    return null;
  }
}
