// Perfboard's resident memory while it records, without the rings and without the program.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, scratch } from "../e2e/support/perfboard.mjs";

/** A process may end between two reads. */
function proc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** Pages that the three processes share, as of libraries, count for each. */
function residentBytes(pid) {
  if (!proc(pid, "comm").startsWith("perfboard")) return 0;
  const mappings = proc(pid, "smaps").split(/^(?=[0-9a-f]+-)/m);
  const own = mappings
    .filter((mapping) => !mapping.includes("[perf_event]"))
    .map((mapping) => 1024 * Number(mapping.match(/^Rss:\s*(\d+)/m)?.[1] ?? 0));
  const children = proc(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(residentBytes);
  return [...own, ...children].reduce((sum, bytes) => sum + bytes, 0);
}

/** Records, and returns the run file and a reading for each `intervalMs`. */
export async function watchMemory(flags, command, intervalMs) {
  const file = join(scratch(), "run.perfboard");
  const child = spawn(binary, ["record", "-o", file, ...flags, "--", ...command], {
    stdio: "ignore",
  });
  const readings = [];
  while (child.exitCode === null && child.signalCode === null) {
    readings.push(residentBytes(child.pid));
    await sleep(intervalMs);
  }
  if (child.exitCode !== 0) throw new Error(`recording ${command[0]} failed`);
  return { file, readings };
}
