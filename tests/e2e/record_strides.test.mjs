// The memory analysis on loops whose walks through memory are known.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import {
  built,
  HARMLESS_CASES,
  MEMORY,
  memoryFindings,
  runCase,
  STRIDE_CASES,
} from "./support/memory_cases.mjs";
import { output, perfboard, record, report, root, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, needsOrdinaryUser, needsProgram, problem } from "./support/profiles.mjs";

const GCC = ["gcc", "-O2", "-g"];
const COLUMNS = STRIDE_CASES["a walk down columns"];

for (const [name, known] of Object.entries({ ...STRIDE_CASES, ...HARMLESS_CASES })) {
  if (known.source !== "sharing.cpp") test(name, () => runCase(known, GCC));
}

test("a loop without optimisation has the same stride", () =>
  runCase(COLUMNS, ["gcc", "-O0", "-g"]));

test("so has one that clang has unrolled", { skip: needsProgram("clang") }, () =>
  runCase(COLUMNS, ["clang", "-O2", "-g"]),
);

test("an ordinary user measures strides", { skip: needsOrdinaryUser }, () =>
  runCase(COLUMNS, GCC, asOrdinaryUser()),
);

function walkColumns(cpuMs) {
  const command = [built(COLUMNS.source, GCC), "columns", String(cpuMs)];
  const result = report(record(command, [...MEMORY, "--range", "user", "--frequency", "9999"]));
  const isFound = memoryFindings(result).length > 0;
  return { isFound, isWarned: Boolean(problem(result, "strides-unmeasured")) };
}

test("a loop that ends before it is measured gets a warning, and a long one none", () => {
  const brief = Array.from({ length: 5 }, () => walkColumns(5));
  assert.ok(brief.every(({ isFound, isWarned }) => isFound || isWarned));
  assert.ok(brief.some(({ isWarned }) => isWarned));
  assert.deepEqual(walkColumns(500), { isFound: true, isWarned: false });
});

test("a thread that gets little of a CPU is measured to the end", () => {
  const file = record([built(COLUMNS.source, GCC), "columns", "100", "starved"], MEMORY);
  const [hottest] = report(file).memory.patterns;
  assert.deepEqual([hottest.stride_bytes, hottest.wasteful], [8192, true]);
});

test("the program prints what it prints alone, and the report has its stride", () => {
  const program = built(join(root, "examples/column_sum.c"), GCC);
  const file = join(scratch(), "run.perfboard");
  const { stdout } = perfboard(["record", "-o", file, ...MEMORY, "--", program, "3"]);
  assert.equal(stdout, execFileSync(program, ["3"], { encoding: "utf8" }));
  assert.match(output(["report", file]), /at 1999 Hz/);
  assert.match(output(["report", file]), /16384 +4 of 64 +strided, wasteful +matrix/);
});
