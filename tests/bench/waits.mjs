// What a wait analysis costs a program that switches often or seldom, and what it loses.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { compile, report } from "../e2e/support/perfboard.mjs";
import { asOrdinaryUser } from "../e2e/support/profiles.mjs";
import { recordWaits } from "../e2e/support/wait_runs.mjs";
import { digits, judged, median, megabytes, quantile, seconds, table } from "./figures.mjs";

const program = compile("ping_pong.c");
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const rateOf = ({ switches, elapsed_ns }) => (1e9 * switches) / elapsed_ns;
const alone = (args) => JSON.parse(execFileSync(program, args.map(String)));

/** The work between two switches that brings the program, by itself, to that rate. */
function spinsFor(rate) {
  const nsPerSwitch = (rounds, spins) =>
    median(Array.from({ length: 5 }, () => 1e9 / rateOf(alone([rounds, spins]))));
  const bare = nsPerSwitch(20_000, 0);
  const perSpin = (nsPerSwitch(200, 200_000) - bare) / 200_000;
  return Math.max(0, Math.round((1e9 / rate - bare) / perSpin));
}

function recorded(args, flags, options) {
  const { file, printed } = recordWaits([...flags, "--", program, ...args.map(String)], options);
  const began = performance.now();
  const { quality, metrics } = report(file);
  const openS = (performance.now() - began) / 1000;
  return { ...printed[0], books: quality.waits, file, openS, wait_ns: metrics[0].total };
}

/** By the program's own count, which has the few switches before its exec too. */
const isSilent = ({ books, switches }) => books.switches + books.lost_records < 0.99 * switches;

function measure(pairs, args, flags, makeOptions) {
  return Array.from({ length: pairs }, (_, pair) => {
    const first = pair % 2 ? alone(args) : null;
    const run = recorded(args, flags, makeOptions());
    return { run, bare: first ?? alone(args) };
  });
}

function row(name, couples, runs) {
  const of = (figure) => median(runs.map(figure));
  const worst = (figure) => percent(Math.max(...runs.map(({ run }) => figure(run))));
  const ratios = runs.map(({ run, bare }) => run.elapsed_ns / bare.elapsed_ns);
  const added = of(
    ({ run, bare }) => (run.elapsed_ns - bare.elapsed_ns) / (bare.switches / couples),
  );
  const silent = runs.filter(({ run }) => isSilent(run)).length;
  return [
    name,
    2 * couples,
    digits(of(({ bare }) => rateOf(bare))),
    digits(of(({ run }) => rateOf(run))),
    median(ratios).toFixed(2),
    [0.25, 0.75].map((share) => quantile(ratios, share).toFixed(2)).join(" to "),
    `${(added / 1000).toFixed(1)} us`,
    worst((run) => run.books.unknown_ns / (2 * couples * run.elapsed_ns)),
    worst((run) => run.books.unseen_ns / run.wait_ns),
    judged(`${silent}`, silent === 0),
  ];
}

export function waits(pairs) {
  const ways = [
    ["root", [], () => ({})],
    ["root, `fp`", ["--call-stack", "fp"], () => ({})],
    ["ordinary user", [], asOrdinaryUser],
  ];
  // Recording slows the program, so only the last load is sure to stay above 100,000 a second.
  const loads = [
    [1000, spinsFor(1000), 1],
    [100_000, spinsFor(100_000), 1],
    [200_000, 0, 2],
  ];
  const rows = loads.flatMap((args) =>
    ways.map(([name, flags, options]) => row(name, args[2], measure(pairs, args, flags, options))),
  );
  table(
    "A wait analysis of threads that take turns",
    [
      "as",
      "threads",
      "switches a second",
      "while recorded",
      "slowdown",
      "middle half",
      "added to a switch",
      "state unknown",
      "stack not seen",
      "runs with a silent loss",
    ],
    rows,
  );

  const long = recorded([1_500_000, 0], [], {});
  table(
    "A long flood of switches, as root",
    ["switches", "in", "run file", "report"],
    [
      [
        long.switches,
        seconds(long.elapsed_ns / 1e9),
        megabytes(statSync(long.file).size),
        judged(seconds(long.openS), long.openS < 1),
      ],
    ],
  );
}
