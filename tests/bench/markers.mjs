// What a marker costs a program, recorded and not.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { compileMarked } from "../e2e/support/marked_runs.mjs";
import { output, report, scratch } from "../e2e/support/perfboard.mjs";
import { digits, judged, median, quantile, table } from "./figures.mjs";

const program = compileMarked("marker_cost.c");
const alone = () => ({ ns: Number(execFileSync(program, ["200000000"])), lost: 0 });

function recorded(flags) {
  const file = join(scratch(), "run.perfboard");
  const ns = Number(output(["record", "-o", file, ...flags, "--", program, "1000000"]));
  const dropped = report(file).quality.problems.find(({ kind }) => kind === "regions-dropped");
  return { ns, lost: Number.parseInt(dropped?.message ?? "0", 10) };
}

export function markers(pairs) {
  const ways = [
    ["not recorded", alone, 2],
    ["hotspot", () => recorded([]), 1000],
    ["wait", () => recorded(["--analysis", "wait"]), 1000],
    [
      "counters, with pauses",
      () => recorded(["--analysis", "counters", "--event", "page-faults:u"]),
      1000,
    ],
  ];
  const rows = ways.map(([name, measure, targetNs]) => {
    const runs = Array.from({ length: pairs }, measure);
    const each = runs.map(({ ns }) => ns / 2);
    const lost = runs.reduce((sum, run) => sum + run.lost, 0);
    return [
      name,
      judged(`${digits(median(each))} ns`, median(each) <= targetNs),
      [0.25, 0.75].map((share) => digits(quantile(each, share))).join(" to "),
      judged(`${lost}`, lost === 0),
    ];
  });
  table(
    "One marker, in a loop that does nothing else",
    ["run", "median", "middle half", "calls lost"],
    rows,
  );
}
