// How often the memory analysis is right, and what it costs a program.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import {
  built,
  HARMLESS_CASES,
  MEMORY,
  runCase,
  SHARING_CASES,
  STRIDE_CASES,
} from "../e2e/support/memory_cases.mjs";
import { perfboard, report, root, scratch } from "../e2e/support/perfboard.mjs";
import { judged, median, quantile, table } from "./figures.mjs";

const BUILDS = [
  ["gcc", "-O0", "-g"],
  ["gcc", "-O2", "-g"],
  ["clang", "-O0", "-g"],
  ["clang", "-O2", "-g"],
];
const BARE_BUILDS = [
  ["gcc", "-O3"],
  ["clang", "-O3"],
];

function countRight(name, known, build, runs, allowedMisses) {
  let right = 0;
  for (let run = 0; run < runs; run++) {
    try {
      runCase(known, build);
      right++;
    } catch (error) {
      console.error(
        `${name}, ${build.join(" ")}: ${error.message.replaceAll(/\s+/g, " ").slice(0, 300)}`,
      );
    }
  }
  return judged(`${right} of ${runs}`, right >= runs - allowedMisses);
}

export function detection(pairs) {
  const rowsOf = (cases, builds, runs, allowedMisses) =>
    Object.entries(cases).map(([name, known]) => [
      name,
      ...builds.map((build) => countRight(name, known, build, runs, allowedMisses)),
    ]);
  const titles = (builds) => ["program", ...builds.map((build) => build.slice(0, 2).join(" "))];
  const anew = Object.fromEntries(Object.entries(SHARING_CASES).slice(-1));
  const sharingRuns = 4 * pairs;
  const misses = Math.floor(sharingRuns / 20);
  table(
    "Sharing that is found",
    titles(BUILDS),
    rowsOf(SHARING_CASES, BUILDS, sharingRuns, misses),
  );
  table(
    "The same without debug info",
    titles(BARE_BUILDS),
    rowsOf(anew, BARE_BUILDS, sharingRuns, misses),
  );
  table("Strides that are exact", titles(BUILDS), rowsOf(STRIDE_CASES, BUILDS, pairs, 0));
  table("Runs without a finding", titles(BUILDS), rowsOf(HARMLESS_CASES, BUILDS, pairs, 0));
}

function alone([program, ...args]) {
  const began = process.hrtime.bigint();
  const { stdout } = spawnSync(program, args, { encoding: "utf8" });
  return { stdout, ns: Number(process.hrtime.bigint() - began) };
}

function analysed(command) {
  const file = join(scratch(), "run.perfboard");
  const { stdout } = perfboard(["record", "-o", file, ...MEMORY, "--", ...command]);
  return { stdout, ns: report(file).triage.total_ns };
}

export function memoryCost(pairs) {
  const rows = ["counters_padded.cpp 300", "transpose_naive.c 40", "transpose_tiled.c 80"].map(
    (line) => {
      const [source, size] = line.split(" ");
      const command = [built(join(root, "examples", source), ["gcc", "-O2", "-g"]), size];
      const runs = Array.from({ length: pairs }, (_, index) =>
        index % 2
          ? [alone(command), analysed(command)]
          : [analysed(command), alone(command)].reverse(),
      );
      const ratios = runs.map(([bare, run]) => run.ns / bare.ns);
      const isSame = runs.every(([bare, run]) => bare.stdout === run.stdout);
      return [
        source,
        judged(median(ratios).toFixed(2), median(ratios) < 1.1),
        [0.25, 0.75].map((share) => quantile(ratios, share).toFixed(2)).join(" to "),
        judged(isSame ? "the same" : "changed", isSame),
      ];
    },
  );
  table("Slowdown under a memory analysis", ["program", "median", "middle half", "output"], rows);
}
