// Perfboard and perf in turn on one workload, and the ratios between them.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { binary, compile, report, scratch } from "../e2e/support/perfboard.mjs";
import { median } from "./figures.mjs";

const timed = compile("timed.c");
const folder = scratch();
const [inner, outer, runFile, perfData] = ["inner", "outer", "run.perfboard", "perf.data"].map(
  (name) => join(folder, name),
);
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Runs `record` around the workload, and then `print`. Times are in seconds. */
function measure(record, print, command) {
  const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const script = `${quoted([...record, timed, inner, ...command])} && ${quoted(print)}`;
  execFileSync(timed, [outer, "sh", "-c", script], { stdio: "ignore" });
  const [program, all] = [read(inner), read(outer)];
  return {
    elapsed: program.end - program.start,
    wait: all.end - program.end,
    cpu: all.cpu - program.cpu,
  };
}

const perf = ["perf", "--buildid-dir", join(folder, "build-ids")];
const ourRecord = (hz) => [binary, "record", "-o", runFile, "--frequency", `${hz}`, "--"];
const perfRecord = (hz) => [
  ...perf,
  "record",
  "--call-graph",
  "dwarf",
  "-F",
  `${hz}`,
  "-o",
  perfData,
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

/** For each pair, the program's elapsed time under Perfboard over that under perf. */
export function slowdownAgainstPerf(command, hz, pairs) {
  const under = (record) => () => measure(record, ["rm", "-f", perfData], command).elapsed;
  return inPairs(pairs, under(ourRecord(hz)), under(perfRecord(hz))).map(
    (run) => run.ours / run.perf,
  );
}

/** For each pair, the shares of its time that a spinning program loses to each profiler. */
export function interruptionsAgainstPerf(stackBytes, pairs) {
  const command = [compile("interrupted.c"), `${stackBytes}`];
  const under =
    ([program, ...flags]) =>
    () => {
      const printed = execFileSync(program, [...flags, ...command], {
        encoding: "utf8",
        stdio: "pipe",
      });
      rmSync(perfData, { force: true });
      return Number.parseFloat(printed);
    };
  return inPairs(pairs, under(ourRecord(10000)), under(perfRecord(10000)));
}
