// Builds and records programs that mark regions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, perfboard, report, root, scratch } from "./perfboard.mjs";
import { answerOf } from "./wait_runs.mjs";

export const includeFlag = `-I${join(root, "include")}`;

export const compileMarked = (source, flags = [], options = {}) =>
  compile(source, ["-O2", "-g", includeFlag, ...flags], options);

/** The run's regions by name, its problems by kind, and what the program printed by name. */
export async function readMarked(file, printed = "") {
  const byKey = (key, list) => Object.fromEntries(list.map((item) => [item[key], item]));
  const lines = printed.split("\n").filter((line) => line.startsWith("{"));
  return {
    file,
    regions: byKey("name", (await answerOf(file, "regions")).regions),
    problems: byKey("kind", report(file).quality.problems),
    own: byKey(
      "name",
      lines.map((line) => JSON.parse(line)),
    ),
  };
}

export function recordMarked(args, options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const { status, stdout, stderr } = perfboard(["record", "-o", file, ...args], options);
  assert.equal(status, options.status ?? 0, stderr);
  return readMarked(file, stdout);
}

export const partOf = ({ parts }, name) => parts.find((part) => part.name === name) ?? { ns: 0 };
export const counterOf = ({ counters }, name) => counters.find((counter) => counter.name === name);

export const regionProblems = ({ problems }) =>
  Object.keys(problems).filter((kind) => kind.startsWith("region"));
