// Importing and exporting through the command line, and what perf says of the same files.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compile, output, perfboard, report, root, scratch } from "./perfboard.mjs";

export const corpus = process.env.PERFBOARD_CORPUS ?? join(root, "../shared/corpus");
export const needsCorpus =
  !existsSync(join(corpus, "index.tsv")) && "PERFBOARD_CORPUS names no folder of public profiles";

export function saved(content, name = "profile") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

export function imported(source, flags = [], options = {}) {
  const file = join(scratch(), "imported.perfboard");
  output(["import", source, "-o", file, ...flags], options);
  return file;
}

/** Expects a refusal that leaves no file, beside the output or among the temporary ones. */
export function assertRefused(source, cause, options = {}) {
  const file = join(scratch(), "refused.perfboard");
  const env = { ...process.env, TMPDIR: dirname(file) };
  const { status, stderr } = perfboard(["import", source, "-o", file], { env, ...options });
  assert.equal(status, 1, stderr);
  assert.match(stderr, cause);
  assert.deepEqual(readdirSync(dirname(file)), []);
}

export function exported(format, files, flags = []) {
  const path = join(scratch(), `export.${format}`);
  output(["export", "--format", format, "-o", path, ...flags, ...[files].flat()]);
  return path;
}

export const foldedLines = (file, flags = []) =>
  output(["export", "--format", "folded", ...flags, file])
    .split("\n")
    .filter(Boolean)
    .sort();

/** { name: self } for the rows that have any. */
export function selves(file, by, flags = []) {
  const sums = {};
  for (const row of report(file, ["--by", by, "--limit", "0", ...flags]).rows) {
    if (row.self) sums[row[by]] = (sums[row[by]] ?? 0) + row.self;
  }
  return sums;
}

export const perf = (args, options) =>
  execFileSync("perf", ["--buildid-dir", join(scratch(), "ids"), ...args], {
    stdio: ["ignore", "pipe", "ignore"],
    maxBuffer: 1 << 28,
    ...options,
  });

export function perfRecord(flags, command) {
  const file = join(scratch(), "perf.data");
  perf(["record", "-o", file, ...flags, "--", ...command]);
  return file;
}

/** { event: { name: weight } } by `perf report`, or null for a file that it cannot read. */
export function perfWeights(file, key) {
  const plain = ["--stdio", "--no-children", "--no-group", "--no-branch-stack", "--no-itrace"];
  const args = ["report", "-f", "-i", file, ...plain, "-g", "none", "-F", `period,${key}`];
  const { stdout } = spawnSync("perf", args, { encoding: "utf8", maxBuffer: 1 << 28 });
  const events = {};
  let weights;
  for (const line of stdout.split("\n")) {
    const [, event] = line.match(/^# Samples: .* of events? '(.*)'/) ?? [];
    const [, weight, name] = line.match(/^ +(\d+) +(?:\[.\] )?(.*?) *$/) ?? [];
    if (event) weights = events[event] = {};
    else if (weight) weights[name] = (weights[name] ?? 0) + Number(weight);
  }
  return weights ? events : null;
}

/** A program without its symbols, and a folder with only its debug file, under another name. */
export function strippedProgram(source, flags = []) {
  const whole = compile(source, ["-O2", "-g", "-Wl,--build-id", ...flags]);
  const [program, symbols] = [join(scratch(), "app"), scratch()];
  execFileSync("objcopy", ["--strip-all", whole, program]);
  execFileSync("objcopy", ["--only-keep-debug", whole, join(symbols, "archived.bin")]);
  return { whole, program, symbols };
}
