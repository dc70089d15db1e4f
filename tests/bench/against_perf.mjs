// Perfboard and perf in turn on one workload, and the ratios between them.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { binary, compile, report, scratch } from "../e2e/support/perfboard.mjs";
import { median } from "./figures.mjs";
import { elapsedInTurns } from "./turns.mjs";

const timed = compile("timed.c");
const folder = scratch();
const [inner, outer, runFile, perfData] = ["inner", "outer", "run.perfboard", "perf.data"].map(
  (name) => join(folder, name),
);
const otherPerfData = join(folder, "other.data");
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Runs `record` around the workload, and then `print`. Times are in seconds. */
function measure(record, print, command) {
  const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const script = `${quoted([...record, timed, inner, ...command])} && ${quoted(print)}`;
  execFileSync(timed, [outer, "sh", "-c", script], { stdio: "ignore" });
  const [program, all] = [read(inner), read(outer)];
  return { wait: all.end - program.end, cpu: all.cpu - program.cpu };
}

const perf = ["perf", "--buildid-dir", join(folder, "build-ids")];
const ourRecord = (hz) => [binary, "record", "-o", runFile, "--frequency", `${hz}`, "--"];
const perfRecord = (hz, output = perfData) => [
  ...perf,
  "record",
  "--call-graph",
  "dwarf",
  "-F",
  `${hz}`,
  "-o",
  output,
  "--",
];

function withPerfboard(command, hz) {
  const print = [binary, "report", "--by", "line", "--limit", "0", runFile];
  const times = measure(ourRecord(hz), print, command);
  const { complete_stacks: complete } = report(runFile).quality;
  const bytes = statSync(runFile).size;
  const strip = "DELETE FROM chunks WHERE table_name IN ('sources', 'code'); VACUUM";
  execFileSync("sqlite3", [runFile, strip]);
  return { ...times, complete, bytes, bareBytes: statSync(runFile).size };
}

function withPerf(command, hz) {
  const times = measure(perfRecord(hz), [...perf, "report", "--stdio", "-i", perfData], command);
  const bytes = statSync(perfData).size;
  rmSync(perfData);
  return { ...times, bytes };
}

/** Runs the two in turn, with the order alternating. */
function inPairs(count, runOurs, runPerf) {
  return Array.from({ length: count }, (_, pair) => {
    const first = pair % 2 ? runPerf() : null;
    const ours = runOurs();
    return { ours, perf: first ?? runPerf() };
  });
}

/** Medians over the pairs. Ratios are taken within each pair. */
export function againstPerf(command, hz, pairs) {
  const runs = inPairs(
    pairs,
    () => withPerfboard(command, hz),
    () => withPerf(command, hz),
  );
  const of = (figure) => median(runs.map(figure));
  const both = (key) => ({
    ours: of((run) => run.ours[key]),
    perf: of((run) => run.perf[key]),
    ratio: of((run) => run.perf[key] / run.ours[key]),
  });
  return {
    wait: both("wait"),
    cpu: both("cpu"),
    bytes: both("bytes"),
    bareRatio: of((run) => run.perf.bytes / run.ours.bareBytes),
    complete: of((run) => run.ours.complete),
  };
}

/** For each pair, the program's elapsed time under `record` over that under perf. */
async function slowdowns(record, { prepare, hz }, pairs) {
  // Each side has its own copy, since a build writes to its folder.
  const sides = [
    { record, command: prepare() },
    { record: perfRecord(hz), command: prepare() },
  ];
  const ratios = [];
  for (let pair = 0; pair < pairs; pair++) {
    const ordered = (both) => (pair % 2 ? [...both].reverse() : both);
    const [tried, underPerf] = ordered(await elapsedInTurns(ordered(sides)));
    ratios.push(tried / underPerf);
    for (const path of [perfData, otherPerfData]) rmSync(path, { force: true });
  }
  return ratios;
}

export const slowdownAgainstPerf = (workload, pairs) =>
  slowdowns(ourRecord(workload.hz), workload, pairs);

/** The method's own error: these ratios would all be 1 without it. */
export const perfAgainstItself = (workload, pairs) =>
  slowdowns(perfRecord(workload.hz, otherPerfData), workload, pairs);
