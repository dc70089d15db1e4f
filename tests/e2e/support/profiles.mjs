// Reading recordings, and what the recorder's tests have in common.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { binary, compile, output, root, scratch } from "./perfboard.mjs";

export const MS = 1e6;
export const isRoot = process.getuid() === 0;
export const paranoid = Number(readFileSync("/proc/sys/kernel/perf_event_paranoid", "utf8"));

/** Reasons to skip a test, or false. */
export const needsRoot = !isRoot && "it needs root";
export const needsKernel = !isRoot && paranoid > 1 && "this account may not sample the kernel";
export const needsOrdinaryUser =
  paranoid > 2 && `kernel.perf_event_paranoid is ${paranoid}, so ordinary users cannot record`;

export const needsX86 = process.arch !== "x64" && "it expects the instructions of x86-64";

export function needsProgram(name, ...args) {
  const works = spawnSync(name, args.length ? args : ["--version"]).status === 0;
  return !works && `${name} is not installed`;
}

/** Each stack as { frames, weight }, root first. */
export function stacks(file) {
  const lines = output(["export", "--format", "folded", file]).split("\n").filter(Boolean);
  return lines.map((line) => {
    const space = line.lastIndexOf(" ");
    return { frames: line.slice(0, space).split(";"), weight: Number(line.slice(space + 1)) };
  });
}

/** Checks that the function was sampled, and that `callers` stand right above it every time. */
export function assertCallers(file, name, callers) {
  const through = stacks(file).filter(({ frames }) => frames.includes(name));
  assert.ok(through.length, `no sample is in ${name}`);
  for (const { frames } of through) {
    const at = frames.indexOf(name);
    assert.deepEqual(frames.slice(Math.max(0, at - callers.length), at), callers, frames.join(";"));
    assert.notEqual(frames[0], "[truncated]", frames.join(";"));
  }
}

export function row({ rows }, name) {
  const found = rows.find((candidate) => candidate.function === name);
  assert.ok(found, `${name} is not among ${rows.slice(0, 12).map((each) => each.function)}`);
  return found;
}

export function problem({ quality }, kind) {
  return quality.problems.find((candidate) => candidate.kind === kind);
}

export function assertNear(actual, expected, tolerance, what) {
  const message = `${what} is ${actual}, not within ${100 * tolerance}% of ${expected}`;
  assert.ok(Math.abs(actual - expected) <= tolerance * expected, message);
}

/** The number of the line that has `text`, in a file of tests/programs or at a full path. */
export function lineOf(source, text) {
  const lines = readFileSync(resolve(root, "tests/programs", source), "utf8").split("\n");
  return lines.findIndex((line) => line.includes(text)) + 1;
}

/** Options that run perfboard without privilege, and give it a folder to write in. */
export function asOrdinaryUser() {
  const folder = scratch();
  const file = join(folder, "run.perfboard");
  if (!isRoot) return { file, cwd: folder };
  const copy = join(folder, "perfboard");
  chmodSync(folder, 0o777);
  copyFileSync(binary, copy);
  return { binary: copy, uid: 65534, gid: 65534, file, cwd: folder };
}

/** Options that preload a library, with more `variables`. */
export function preloading(library, variables) {
  return { env: { ...process.env, LD_PRELOAD: library, ...variables } };
}

/** Options that make the machine look like another; see tests/programs/pretend.c. */
export function pretending(what) {
  return preloading(compile("pretend.c", ["-shared", "-fPIC"]), { PRETEND: what });
}

/** The ids of the live processes that have `marker` in their command line. */
export function processesWith(marker) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
      } catch {
        return false;
      }
    })
    .map(Number);
}
