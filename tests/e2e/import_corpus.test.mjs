// Public files of other tools, against their known totals and against perf.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertRefused,
  corpus,
  exported,
  foldedLines,
  imported,
  needsCorpus,
  perfWeights,
  selves,
} from "./support/imports.mjs";
import { report } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";

const skip = needsCorpus;
const index = skip ? "" : readFileSync(join(corpus, "index.tsv"), "utf8");
const [, ...entries] = index
  .trim()
  .split("\n")
  .map((line) => line.split("\t"));

test("each file gives its known value", { skip }, () => {
  for (const [name, expected] of entries) {
    if (expected === "refused") {
      assertRefused(join(corpus, name), /legacy gperftools/);
      continue;
    }
    const { metrics } = report(imported(join(corpus, name)));
    const found = expected.startsWith("samples")
      ? metrics.reduce((sum, { samples }) => sum + samples, 0)
      : metrics.map(({ total }) => total).join();
    assert.equal(`${found}`, expected.split("=")[1], name);
  }
});

test("each event weighs in each module what perf says", {
  skip: skip || needsProgram("perf"),
}, (t) => {
  for (const [name] of entries.filter(([path]) => path.startsWith("perfdata/"))) {
    const events = perfWeights(join(corpus, name), "dso");
    if (!events) t.diagnostic(`this perf cannot read ${name}`);
    const file = imported(join(corpus, name));
    const metrics = report(file).metrics.filter(({ samples }) => samples > 0);
    const theirs = Object.values(events ?? {}).filter((each) => Object.keys(each).length > 0);
    if (events) assert.equal(metrics.length, theirs.length, name);
    for (const [place, { "[kernel.kallsyms]": kernel, ...rest }] of theirs.entries()) {
      const expected = kernel ? { ...rest, "[kernel]": kernel } : rest;
      assert.deepEqual(selves(file, "module", ["--metric", metrics[place].name]), expected, name);
    }
  }
});

test("loads that a real PMU sampled have their sources and latencies", { skip }, () => {
  const { memory } = report(imported(join(corpus, "perfdata/quipper-weight_struct.data")));
  const sum = (of) => memory.instructions.reduce((total, row) => total + of(row), 0);
  assert.deepEqual([memory.hardware_samples, sum(({ samples }) => samples)], [14, 14]);
  // It was recorded with ldlat=64.
  assert.ok(memory.instructions.every((row) => row.reads && row.latency_cycles >= 64));
  // These two are as `perf script -F weight,data_src` has them.
  assert.equal(Math.round(sum((row) => row.samples * row.latency_cycles)), 1725);
  assert.equal(
    sum(({ sources }) => sources.L1 ?? 0),
    4,
  );
});

test("pprof's labels can be listed and selected", { skip }, () => {
  const file = imported(join(corpus, "pprof/parca-alloc_objects.pb.gz"));
  const part = report(file, ["--where", "bytes=16"]);
  assert.ok(part.total > 0 && part.total < report(file).total);
});

test("an export to pprof keeps every stack and weight of every metric", { skip }, () => {
  for (const name of ["pprof/parca-alloc_space_delta.pb.gz", "perfdata/quipper-i686-3.4.data"]) {
    const file = imported(join(corpus, name));
    const again = imported(exported("pprof", file));
    assert.equal(report(again).metric.name, report(file).metric.name);
    for (const metric of report(file).metrics.map((each) => ["--metric", each.name])) {
      const nonzero = (run) => foldedLines(run, metric).filter((line) => !line.endsWith(" 0"));
      assert.deepEqual(nonzero(again), nonzero(file));
    }
  }
});
