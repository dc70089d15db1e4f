// The benchmarks. They print Markdown tables, and exit with 1 if a target is missed.
import { parseArgs } from "node:util";
import { compile, record, report } from "../e2e/support/perfboard.mjs";
import { againstPerf, perfAgainstItself, slowdownAgainstPerf } from "./against_perf.mjs";
import { digits, judged, MB, median, megabytes, quantile, seconds, table } from "./figures.mjs";
import { watchMemory } from "./memory.mjs";
import { againstLibdw } from "./unwinding.mjs";
import { workloads } from "./workloads.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pairs: { type: "string" },
    only: { type: "string" },
    minutes: { type: "string" },
    seed: { type: "string" },
  },
});
const pairs = Number(values.pairs ?? 5);
const minutes = Number(values.minutes ?? 10);
const chosen = () =>
  workloads
    .filter(({ name }) => name.includes(values.only ?? ""))
    .map((workload) => ({ ...workload, command: workload.prepare() }));

const percent = (share) => `${(100 * share).toFixed(2)}%`;

const atLeast = (ratio, target) => judged(`${digits(ratio)}x`, ratio >= target);

function perf() {
  const results = chosen().map((workload) => {
    console.error(`${workload.name} against perf...`);
    return { ...workload, ...againstPerf(workload.command, workload.hz, pairs) };
  });
  const versus = (title, key, format, target) =>
    table(
      title,
      ["workload", "Perfboard", "perf", "ratio"],
      results.map((result) => [
        result.name,
        format(result[key].ours),
        format(result[key].perf),
        atLeast(result[key].ratio, target(result)),
      ]),
    );

  versus("From the program's exit to a printed report", "wait", seconds, ({ name, isBuild }) =>
    isBuild || name === "C++" ? 50 : 10,
  );
  versus("The profiler's own CPU time, with the report", "cpu", seconds, () => 5);
  versus("File size", "bytes", megabytes, () => 20);
  const mean = Math.exp(
    results.reduce((sum, { bareRatio }) => sum + Math.log(bareRatio), 0) / results.length,
  );
  const each = results.map(({ bareRatio }) => `${digits(bareRatio)}x`).join(", ");
  console.log(`Without source and code: ${each}; geometric mean ${atLeast(mean, 200)}\n`);
  table(
    "Complete stacks",
    ["workload", "share"],
    results.map(({ name, complete, isBuild }) => [
      name,
      judged(percent(complete), complete >= (isBuild ? 0.98 : 0.995)),
    ]),
  );
}

/** The difference is small beside a program's own variation, so this takes more pairs. */
async function slowdown() {
  const text = (ratios, share) => quantile(ratios, share).toFixed(3);
  const middleHalf = (ratios) => `${text(ratios, 0.25)} to ${text(ratios, 0.75)}`;
  const tried = chosen();
  const rows = [];
  for (const workload of tried) {
    const ratios = await slowdownAgainstPerf(workload, 3 * pairs);
    rows.push([workload.name, judged(text(ratios, 0.5), median(ratios) <= 1), middleHalf(ratios)]);
  }
  const control = await perfAgainstItself(tried[0], 3 * pairs);
  rows.push([`${tried[0].name}, perf against itself`, text(control, 0.5), middleHalf(control)]);
  table(
    "The program's elapsed time under Perfboard, over that under perf",
    ["workload", "median", "middle half"],
    rows,
  );
}

function unwinding() {
  const rows = chosen()
    .filter(({ isBuild }) => !isBuild)
    .map(({ name, command }) => {
      const runs = Array.from({ length: pairs }, () => againstLibdw(command, 12000));
      const sum = (key) => runs.reduce((total, run) => total + run[key], 0);
      const perFrame = (key) => `${digits(median(runs.map((run) => run[key] / run.frames)))} ns`;
      return [
        name,
        perFrame("our_ns"),
        perFrame("libdw_ns"),
        atLeast(median(runs.map((run) => run.libdw_ns / run.our_ns)), 10),
        sum("same"),
        sum("ours_longer"),
        judged(`${sum("different")}`, sum("different") === 0),
      ];
    });
  table(
    "Unwinding, for each frame",
    ["workload", "Perfboard", "libdw", "ratio", "same stacks", "libdw stops early", "different"],
    rows,
  );
}

function threads() {
  const command = [compile("many_threads.c"), "200", "40"];
  const rows = [
    [999, 0],
    [10000, 0.03],
  ].map(([hz, allowed]) => {
    const runs = Array.from({ length: pairs }, () =>
      report(record(command, ["--frequency", `${hz}`])),
    );
    const lost = runs.map(
      ({ quality, samples }) => quality.lost_samples / (samples + quality.lost_samples),
    );
    const samples = median(runs.map((run) => run.samples));
    return [
      `${hz} Hz`,
      samples,
      judged(percent(median(lost)), median(lost) <= allowed),
      percent(Math.max(...lost)),
    ];
  });
  table("200 busy threads", ["frequency", "samples", "lost", "in the worst run"], rows);
}

async function memory() {
  const rows = [];
  for (const { name, command, hz } of chosen()) {
    const peak = Math.max(...(await watchMemory(["--frequency", `${hz}`], command, 20)).readings);
    rows.push([name, judged(megabytes(peak), peak < 100 * MB)]);
  }
  table("Peak memory beside the rings", ["workload", "resident"], rows);
}

async function long() {
  const flags = ["--frequency", "10000", "--duration", `${minutes}m`];
  const { file, readings } = await watchMemory(
    flags,
    [compile("deep_stack.c"), "2000000000"],
    1000,
  );
  const tenth = Math.ceil(readings.length / 10);
  const [early, late] = [readings.slice(0, tenth), readings.slice(-tenth)].map((part) =>
    Math.max(...part),
  );
  table(
    `Memory over ${minutes} minutes at 10 kHz`,
    ["samples", "first tenth", "last tenth"],
    [[report(file).samples, megabytes(early), judged(megabytes(late), late < 1.1 * early)]],
  );
}

const waits = async () => (await import("./waits.mjs")).waits(pairs);
const markers = async () => (await import("./markers.mjs")).markers(pairs);
const sharing = async () => (await import("./memory_analysis.mjs")).detection(pairs);
const probing = async () => (await import("./memory_analysis.mjs")).memoryCost(pairs);
const importing = async () => (await import("./importing.mjs")).importing(pairs);
const viewer = async () => (await import("./viewer.mjs")).viewer(pairs);
const team = async () => (await import("./team.mjs")).team();

const kills = async () => (await import("./kills.mjs")).kills(Number(values.seed ?? 1));
const soak = async () => (await import("./soak.mjs")).soak(Number(values.minutes ?? 20));

const parts = {
  perf,
  slowdown,
  unwinding,
  threads,
  memory,
  long,
  waits,
  markers,
  sharing,
  probing,
  importing,
  viewer,
  team,
  kills,
  soak,
};
for (const name of positionals.length ? positionals : Object.keys(parts)) {
  if (!parts[name])
    throw new Error(`There is no part "${name}". Choose among ${Object.keys(parts)}.`);
  await parts[name]();
}
