// The viewer's benchmark: a run of a million samples against one ten times as large.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { binary, scratch } from "../e2e/support/perfboard.mjs";
import { enterView } from "../e2e/support/view.mjs";
import { digits, judged, median, megabytes, seconds, table } from "./figures.mjs";
import { PAGE_STEPS, usePage } from "./viewer_page.mjs";

const SIZES = [1, 10];
const GROWTH_LIMIT = 12;
const OPEN_LIMIT_S = 0.5;
const ANSWER_LIMIT_S = 0.1;
const PAUSE_LIMIT_S = 0.2;
const THREADS = "threads=0,2,4,6,8,10,12,14";

/** The requests that the page makes. Times grow with the run, so that the same share is taken. */
function requests(size, path) {
  const range = `from_ns=${3e9 * size}&to_ns=${25e9 * size}`;
  const rows = "report?brief=true&limit=2000";
  return {
    "table of a time range": `${rows}&${range}`,
    "table of 8 threads": `${rows}&${THREADS}`,
    "table by line": `${rows}&by=line&${range}`,
    "table, focused": `${rows}&focus=0`,
    "table, all filters": `${rows}&${range}&${THREADS}&hide=1&drop=2&recursion=all`,
    "flame graph of a time range": `tree?limit=5000&${range}`,
    "flame graph, zoomed": `tree?limit=5000&path=${path}`,
    "flame graph, inverted and searched": "tree?limit=5000&inverted=true&search=step_1",
    "flame graph, recursion collapsed": "tree?limit=5000&recursion=all",
    "timeline, zoomed": `timeline?${range}&function=1`,
    "callers and callees": `calls?function=1&limit=200&${range}`,
    source: `source?function=1&${range}`,
  };
}

function makeRun(size) {
  const file = join(scratch(), "large.perfboard");
  const counts = [1e6 * size, 1e5 * size, 1].map(String);
  execFileSync(join(dirname(binary), "tests/large_run"), [...counts, file]);
  return file;
}

async function timed(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

/** The functions on the first levels of the heaviest path. */
function heaviestPath({ nodes, functions }) {
  const path = [];
  for (let node = 0; path.length < 4; ) {
    node = nodes.parent.indexOf(node);
    path.push(functions[nodes.function[node]].function_id);
  }
  return path.join(",");
}

/** Opens a file in a new `perfboard view`, and makes each request once. */
async function measure(file, size) {
  const figures = {};
  let view;
  let api;
  figures.open = await timed(async () => {
    view = spawn(binary, ["view", "--no-browser", file], { stdio: ["ignore", "pipe", "ignore"] });
    api = await enterView(String(await once(view.stdout, "data")).trim());
    await api.get("runs/1/summary");
  });
  const path = heaviestPath(await api.get("runs/1/tree"));
  for (const [name, request] of Object.entries(requests(size, path)))
    figures[name] = await timed(() => api.get(`runs/1/${request}`));
  const status = readFileSync(`/proc/${view.pid}/status`, "utf8");
  figures.memory = 1024 * Number(status.match(/VmHWM:\s*(\d+)/)[1]);
  view.kill();
  await once(view, "exit");
  return figures;
}

async function inRounds(count, files, action) {
  const rounds = [];
  for (let round = 0; round < count; round++)
    rounds.push([await action(files[0], SIZES[0]), await action(files[1], SIZES[1])]);
  return rounds;
}

function serverRow(rounds, name, format, limit) {
  const [small, large] = SIZES.map((_, side) => median(rounds.map((round) => round[side][name])));
  const growth = median(rounds.map((round) => round[1][name] / round[0][name]));
  return [
    name,
    judged(format(small), small < limit),
    format(large),
    judged(`${digits(growth)}x`, growth <= GROWTH_LIMIT),
  ];
}

function pageRow(rounds, step) {
  const of = (side, key) => median(rounds.map((round) => round[side][step][key]));
  const pause = (side) => judged(seconds(of(side, "pause")), of(side, "pause") < PAUSE_LIMIT_S);
  return [step, seconds(of(0, "time")), pause(0), seconds(of(1, "time")), pause(1)];
}

export async function viewer(count) {
  const files = SIZES.map(makeRun);
  const rounds = await inRounds(count, files, measure);
  table(
    "Opening a run, and the answers to the page's requests",
    ["", "1 million samples", "10 million", "growth"],
    [
      serverRow(rounds, "open", seconds, OPEN_LIMIT_S),
      ...Object.keys(requests(1)).map((name) => serverRow(rounds, name, seconds, ANSWER_LIMIT_S)),
      serverRow(rounds, "memory", megabytes, Infinity),
    ],
  );
  const visits = await inRounds(Math.ceil(count / 2), files, usePage);
  table(
    "In Chromium: the time until the page has settled, and its longest pause",
    ["", "1 million samples", "pause", "10 million", "pause"],
    Object.keys(PAGE_STEPS).map((step) => pageRow(visits, step)),
  );
}
