// Gives each fuzz target real inputs to start from: seeds.mjs BUILD_FOLDER
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { corpus, exported, needsCorpus } from "../e2e/support/imports.mjs";
import { compile, root, scratch } from "../e2e/support/perfboard.mjs";
import { binarySeeds, runtimeTextSeeds } from "./program_seeds.mjs";

const LARGEST_BYTES = 40000;
const [build] = process.argv.slice(2);
const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const runs = filesIn(join(root, "tests/fixtures/1/runs"));
let count = 0;

function seed(target, bytes) {
  mkdirSync(join(build, "corpus", target), { recursive: true });
  writeFileSync(join(build, "corpus", target, `seed-${count++}`), bytes);
}

function seedProfile(bytes) {
  const isPerf = bytes.subarray(0, 8).toString() === "PERFILE2";
  // Small inputs are tried many times as fast.
  if (bytes.length <= (isPerf ? LARGEST_BYTES : LARGEST_BYTES / 4))
    seed(isPerf ? "perf_records" : "importers", bytes);
}

function seedFromRuns() {
  for (const run of runs)
    seed("run_files", execFileSync(join(build, "tests/fuzz/unpack_run"), [run]));
  seed("run_files", readFileSync(runs[0]));
  for (const run of runs.slice(0, 2)) {
    const pprof = readFileSync(exported("pprof", run));
    for (const bytes of [pprof, gunzipSync(pprof), readFileSync(exported("folded", run))])
      seedProfile(bytes);
  }
  for (const text of ["a;b 1.5 2\n# note\n", "\ufeffa;b\t-3\r\n"])
    seedProfile(Buffer.from(text, "utf16le"));
}

function seedFromPerf() {
  const program = compile("two_burns.c");
  const data = join(scratch(), "perf.data");
  const events = "{cpu-clock,page-faults}:S";
  for (const flags of [
    ["-g"],
    ["--call-graph", "dwarf,256", "--sample-cpu"],
    ["-z", "-d", "-W"],
    ["-e", events],
  ]) {
    const words = ["record", "-F", "200", "--no-buildid-cache", ...flags];
    if (spawnSync("perf", [...words, "-o", data, program, "5"]).status !== 0) continue;
    seedProfile(readFileSync(data));
    seedProfile(spawnSync("perf", ["script", "--header", "-i", data]).stdout);
    seedProfile(
      spawnSync("sh", ["-c", 'perf "$@" | cat', "sh", ...words, "-o", "-", "true"]).stdout,
    );
  }
}

function seedFromCorpus() {
  for (const folder of filesIn(corpus).filter((path) => statSync(path).isDirectory())) {
    for (const path of filesIn(folder)) seedProfile(readFileSync(path));
  }
}

function seedFormulas() {
  for (const path of filesIn(join(root, "core/metrics/sets"))) {
    const text = readFileSync(path, "utf8");
    seed("formulas", text.slice(0, text.indexOf("\n[", 1500)));
    for (const [, formula] of text.matchAll(/^formula *= *(.*)/gm)) seed("formulas", formula);
  }
}

/** A request for each operation that the API describes, bare and with each of its parameters. */
function seedRequests() {
  const api = JSON.parse(readFileSync(join(build, "ui/openapi.json"), "utf8"));
  const follow = (node) =>
    node?.$ref
      ?.split("/")
      .slice(1)
      .reduce((at, key) => at[key], api) ?? node;
  const example = (given, depth = 0) => {
    const schema = follow(given.oneOf?.[0] ?? given.anyOf?.[0] ?? given.allOf?.[0] ?? given);
    const members = Object.entries(depth < 2 ? (schema.properties ?? {}) : {});
    if (members.length)
      return Object.fromEntries(members.map(([key, each]) => [key, example(each, depth + 1)]));
    return (
      schema.enum?.[0] ?? { string: "1", array: ["1"], boolean: true }[[schema.type].flat()[0]] ?? 1
    );
  };
  for (const [path, operations] of Object.entries(api.paths)) {
    for (const [method, operation] of Object.entries(operations).filter(
      ([key]) => key !== "parameters",
    )) {
      const line = `${method.toUpperCase()} ${path.startsWith("/api") ? "" : "/api/v1"}${path.replace(/\{\w+\}/g, "1")}`;
      const parameters = (operation.parameters ?? [])
        .map(follow)
        .filter((each) => each.in === "query");
      const pair = ({ name, schema }) => `${name}=${example(schema)}`;
      const start = `${line}?${parameters
        .filter(({ required }) => required)
        .map(pair)
        .join("&")}`;
      const body = follow(operation.requestBody)?.content["application/json"]?.schema;
      const fields = body ? example(body) : {};
      seed("requests", `${start}\n\n${JSON.stringify(fields)}`);
      for (const parameter of parameters) seed("requests", `${start}&${pair(parameter)}`);
      for (const [key, value] of Object.entries(fields)) {
        const usual = path === "/tasks" ? { command: ["a"] } : {};
        seed("requests", `${start}\n\n${JSON.stringify({ ...usual, [key]: value })}`);
      }
    }
  }
  seed(
    "requests",
    "GET /app.js?v=1\nHost: localhost:1\nOrigin: http://[::1]:1\nAccept-Encoding: gzip",
  );
}

seedFromRuns();
seedFromPerf();
if (!needsCorpus) seedFromCorpus();
seedFormulas();
seedRequests();
seed("cfi_expressions", Buffer.alloc(64, 1));
for (const bytes of binarySeeds()) seed("binaries", bytes);
for (const text of runtimeTextSeeds()) seed("runtime_texts", text);
