// compare on real rebuilds and repeats, from the command line and through the API.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { compile, output, perfboard, record, root, scratch } from "./support/perfboard.mjs";
import { isRoot, MS, paranoid } from "./support/profiles.mjs";
import { enterView, startView } from "./support/view.mjs";

const skip = !isRoot && paranoid > 2 && "perf events are not allowed";
const userMode = ["--range", "user"];
const compare = (...args) => JSON.parse(output(["compare", "--json", ...args]));
const statusOf = (...args) => perfboard(["compare", ...args]).status;

describe("repeated runs", { skip }, () => {
  let quick;
  let slow;

  before(() => {
    const flags = [...userMode, "--repeat", "3"];
    const oddName = join(scratch(), "a|b`c <i>@me");
    quick = record([compile("adjustable.c"), "20"], flags);
    slow = record([compile("adjustable.c", ["-O1", "-g"], { output: oddName }), "400"], flags);
  });

  test("costs are per execution, with an interval for the total and each function", () => {
    const { verdict, noise_source, measure, rows, baseline, differences } = compare(quick, slow);
    const named = (name) => rows.find((row) => row.function === name);

    assert.deepEqual([verdict, noise_source], ["slower", "repeats"]);
    assert.equal(measure.baseline_values.length, 3);
    assert.ok(Math.abs(measure.baseline - baseline.total / 3) < 1);
    assert.ok(named("vary").total_significant && named("vary").total_noise > 0);
    assert.ok(differences.some((entry) => entry.kind === "binary" && /build/.test(entry.baseline)));
    assert.equal(compare("--fold-inlined", quick, slow).rows[0].function, "vary");
  });

  test("the gate takes percentages as people type them, under any scale", () => {
    for (const percent of ["5", "5%", " 2.5 %", "0", "５％"]) {
      assert.equal(statusOf("--fail-above", percent, quick, slow), 3, percent);
      assert.equal(statusOf("--fail-above", percent, slow, slow), 0, percent);
    }
    for (const percent of ["", "-5", "five", "2,5", "nan"]) {
      assert.equal(statusOf(`--fail-above=${percent}`, quick, slow), 2, percent);
    }
    for (const scale of ["share", "second"]) {
      assert.equal(statusOf("--fail-above", "5", "--scale", scale, quick, slow), 3, scale);
    }
    const work = ["--baseline-work", "1", "--candidate-work", "100"];
    assert.equal(statusOf("--fail-above", "5", ...work, quick, slow), 0);
  });

  test("bad options are refused with what would do", () => {
    for (const [flags, message] of [
      [["--metric", "joules"], /cpu-time, elapsed, user-time/],
      [["--scale", "work"], /baseline has no work count.*--baseline-work/s],
      [["--baseline-work", "0"], /above zero/],
      [["--json", "--markdown"], /not both/],
    ]) {
      const { status, stderr } = perfboard(["compare", ...flags, quick, slow]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
  });

  test("a script saved with CRLF still names its file and its metric", () => {
    assert.equal(statusOf("--fail-above", "5", quick, `${slow}\r`), 3);
    assert.equal(statusOf(quick, slow, "--metric", "elapsed\r"), 0);
  });

  test("Markdown keeps names as text and its tables whole", () => {
    const { status, stdout } = perfboard(["compare", "--markdown", "--fail-above=5", quick, slow]);
    const tables = stdout.split("\n\n").filter((block) => block.startsWith("|"));

    assert.equal(status, 3);
    assert.match(stdout, /^### Perfboard: slower\n.*\*\*Failed\.\*\*/s);
    assert.ok(stdout.includes("`` a\\|b`c <i>@me ``"), stdout);
    assert.doesNotMatch(stdout.replace(/`` .*? ``/g, ""), /<i>|@me/);
    assert.equal(tables.length, 3);
    for (const table of tables) {
      const lines = table.trim().split("\n");
      assert.equal(new Set(lines.map((line) => line.split(/(?<!\\)\|/).length)).size, 1, table);
    }
  });

  test("the API answers as the command line does", async (t) => {
    const view = await startView([quick, slow]);
    t.after(() => view.stop());
    const client = await enterView(view.link);
    const options = { scale: "work", baseline_work: 2, candidate_work: 4, sort: "name", limit: 3 };
    const flags = Object.entries(options).map(([key, to]) => `--${key.replace("_", "-")}=${to}`);
    const pair = "compare?baseline=1&candidate=2";
    const answer = await client.get(`${pair}&${new URLSearchParams(options)}`);
    const essence = ({ text, differences, rows }) => [
      text,
      differences,
      rows.map((row) => [row.id, row.status, Math.round(row.candidate_total)]),
    ];

    assert.deepEqual(essence(answer), essence(compare(...flags, quick, slow)));
    const tree = await client.get("compare/tree?baseline=1&candidate=2");
    assert.equal(tree.noise, (await client.get(pair)).measure.noise);
    for (const field of ["scale", "sort", "only", "metric", "baseline_work", "id"]) {
      assert.equal((await client.expect(400, "GET", `${pair}&${field}=x`)).field, field);
    }
  });

  test("an answer does not depend on what was asked before", async (t) => {
    const view = await startView([quick, slow]);
    t.after(() => view.stop());
    const client = await enterView(view.link);
    const pair = "compare?baseline=1&candidate=2";
    const asks = [
      "scale=share",
      "metric=elapsed",
      "baseline_work=2",
      "candidate_work=2",
      "limit=1",
    ];
    const first = await client.get(pair);

    for (const path of [...asks.map((ask) => `${pair}&${ask}`), "compare?baseline=2&candidate=1"]) {
      assert.notDeepEqual(await client.get(path), first, path);
      assert.deepEqual(await client.get(pair), first, path);
    }
  });
});

test("a program that only waits is judged by elapsed time", { skip }, () => {
  const [short, long] = ["0.01", "1.5"].map((time) => record(["sleep", time], userMode));
  const gate = ["--metric", "elapsed", "--fail-above", "20"];

  assert.ok(compare("--metric", "elapsed", short, long).measure.candidate >= 1500 * MS);
  assert.equal(statusOf(...gate, short, long), 3);
  assert.equal(statusOf(...gate, long, short), 0);
});

/** Builds tests/programs/rebuilt.cpp in a folder of its own, with or without its extra lambda. */
function recordBuild(compiler, flags, isEdited) {
  const folder = join(scratch(), "src");
  const source = readFileSync(join(root, "tests/programs/rebuilt.cpp"), "utf8");
  mkdirSync(folder);
  copyFileSync(join(root, "tests/programs/burn.h"), join(folder, "burn.h"));
  writeFileSync(join(folder, "app.cpp"), isEdited ? source : source.replace(/.*EXTRA\n/, ""));
  const target = join(folder, isEdited ? "app-new" : "app");
  return record([compile(join(folder, "app.cpp"), flags, { compiler, output: target })], userMode);
}

for (const [compiler, ...flags] of [["g++"], ["g++", "-flto"], ["clang++"]]) {
  test(`an edit adds one lambda and renames none: ${compiler} ${flags}`, { skip }, () => {
    const files = [false, true].map((edit) => recordBuild(compiler, ["-O2", "-g", ...flags], edit));
    const { rows } = compare(...files);
    const lambdas = rows
      .filter((row) => /^main::.*operator\(\)$/.test(row.function))
      .sort((left, right) => left.function.localeCompare(right.function));

    assert.deepEqual(
      lambdas.map((row) => row.status),
      ["new", "both", "both"],
    );
    assert.ok(lambdas[1].baseline_total < lambdas[2].baseline_total);
    assert.equal(rows.find((row) => row.function === "cloned").status, "both");
    assert.ok(rows.every((row) => row.status !== "vanished"));
  });
}

test("offsets in stripped rebuilds are not matched, and not news", { skip }, () => {
  const files = [false, true].map((edit) => recordBuild("g++", ["-O2", "-s"], edit));
  const { rows, notes, counts } = compare(...files);
  const unnamed = rows.filter((row) => /^app.*\+0x/.test(row.function));

  assert.ok(unnamed.length >= 2 && unnamed.every((row) => row.status === "unmatched"));
  assert.deepEqual([counts.new, counts.vanished], [0, 0]);
  assert.match(notes.join("\n"), /cannot be matched/);
});
