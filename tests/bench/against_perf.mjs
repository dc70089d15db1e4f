// Perfboard and perf in turn on one workload, and the ratios between them.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { binary, compile, report, scratch } from "../e2e/support/perfboard.mjs";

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

function withPerfboard(command, hz) {
  const record = [binary, "record", "-o", runFile, "--frequency", `${hz}`, "--"];
  const times = measure(
    record,
    [binary, "report", "--by", "line", "--limit", "0", runFile],
    command,
  );
  const { complete_stacks: complete, lost_samples: lost } = report(runFile).quality;
  const bytes = statSync(runFile).size;
  const strip = "DELETE FROM chunks WHERE table_name IN ('sources', 'code'); VACUUM";
  execFileSync("sqlite3", [runFile, strip]);
  return { ...times, complete, lost, bytes, bareBytes: statSync(runFile).size };
}

function withPerf(command, hz) {
  const perf = ["perf", "--buildid-dir", join(folder, "build-ids")];
  const record = [...perf, "record", "--call-graph", "dwarf", "-F", `${hz}`, "-o", perfData, "--"];
  const times = measure(record, [...perf, "report", "--stdio", "-i", perfData], command);
  const bytes = statSync(perfData).size;
  rmSync(perfData);
  return { ...times, bytes };
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Medians over `pairs` pairs. Ratios are taken within each pair, and the order alternates. */
export function againstPerf(command, hz, pairs) {
  const runs = Array.from({ length: pairs }, (_, pair) => {
    const alone = measure([], ["true"], command);
    const first = pair % 2 ? withPerf(command, hz) : null;
    const ours = withPerfboard(command, hz);
    return { alone, ours, perf: first ?? withPerf(command, hz) };
  });
  const of = (figure) => median(runs.map(figure));
  const both = (key) => ({
    ours: of(({ ours }) => ours[key]),
    perf: of(({ perf }) => perf[key]),
    ratio: of(({ ours, perf }) => perf[key] / ours[key]),
  });
  return {
    wait: both("wait"),
    cpu: both("cpu"),
    bytes: both("bytes"),
    bareRatio: of(({ ours, perf }) => perf.bytes / ours.bareBytes),
    slowdown: {
      ours: of(({ alone, ours }) => ours.elapsed / alone.elapsed),
      perf: of(({ alone, perf }) => perf.elapsed / alone.elapsed),
      ratio: both("elapsed").ratio,
    },
    complete: of(({ ours }) => ours.complete),
    lost: of(({ ours }) => ours.lost),
  };
}
