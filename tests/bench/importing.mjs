// Importing perf's own recordings: against perf report, and the memory that a large one takes.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { perf, perfRecord, perfWeights, selves } from "../e2e/support/imports.mjs";
import { binary, compile, output, report, scratch } from "../e2e/support/perfboard.mjs";
import { digits, judged, MB, median, megabytes, seconds, table } from "./figures.mjs";
import { workloads } from "./workloads.mjs";

const file = join(scratch(), "imported.perfboard");
const DWARF = ["-F", "10000", "--call-graph"];

function timed(work) {
  const began = process.hrtime.bigint();
  work();
  return Number(process.hrtime.bigint() - began) / 1e9;
}

/** The share of the weight that falls to functions with the same weight in both, by whatever name. */
function agreement(data) {
  const [theirs] = Object.values(perfWeights(data, "sym"));
  const rows = report(file, ["--fold-inlined", "--limit", "0"]).rows;
  const unmatched = Object.values(theirs);
  const matched = rows.filter(({ self }) => {
    const place = unmatched.indexOf(self);
    return place >= 0 && unmatched.splice(place, 1);
  });
  const sum = (weights) => weights.reduce((total, weight) => total + weight, 0);
  return sum(matched.map(({ self }) => self)) / sum(Object.values(selves(file, "module")));
}

function againstReport(pairs) {
  const data = perfRecord(
    [...DWARF, "dwarf"],
    workloads.find(({ name }) => name === "C++").prepare(),
  );
  const runs = Array.from({ length: pairs }, () => ({
    ours: timed(() => {
      output(["import", data, "-o", file]);
      output(["report", "--by", "line", "--limit", "0", file]);
    }),
    theirs: timed(() => perf(["report", "--stdio", "-i", data])),
  }));
  const ratio = median(runs.map(({ ours, theirs }) => theirs / ours));
  table(
    "Import and report of the C++ program's perf.data",
    ["size", "Perfboard", "perf report", "ratio", "weight in functions that agree"],
    [
      [
        megabytes(statSync(data).size),
        seconds(median(runs.map(({ ours }) => ours))),
        seconds(median(runs.map(({ theirs }) => theirs))),
        judged(`${digits(ratio)}x`, ratio >= 5),
        `${digits(100 * agreement(data))}%`,
      ],
    ],
  );
}

function largeFile() {
  const limited = [...DWARF, "dwarf,32768", "--max-size", "1100M"];
  const data = join(scratch(), "large.data");
  const record = [
    "record",
    "-N",
    "-o",
    data,
    ...limited,
    "--",
    compile("deep_stack.c"),
    "2000000000",
  ];
  // perf ends the program, and then itself, with a signal.
  execFileSync("sh", ["-c", 'perf "$@"; true', "sh", ...record], { stdio: "ignore" });
  const script =
    "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";
  let peak = 0;
  const took = timed(() => {
    peak =
      1024 *
      Number(
        execFileSync("python3", ["-c", script, binary, "import", data, "-o", file], {
          stdio: "pipe",
        }),
      );
  });
  table(
    "A large perf.data",
    ["size", "samples", "import", "peak memory"],
    [
      [
        megabytes(statSync(data).size),
        report(file).samples,
        seconds(took),
        judged(megabytes(peak), peak < 300 * MB),
      ],
    ],
  );
}

export function importing(pairs) {
  againstReport(pairs);
  largeFile();
}
