// The memory analysis on loops whose walks through memory are known.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { built, HARMLESS_CASES, MEMORY, runCase, STRIDE_CASES } from "./support/memory_cases.mjs";
import { output, perfboard, root, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, needsOrdinaryUser, needsProgram } from "./support/profiles.mjs";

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

test("the program prints what it prints alone, and the report has its stride", () => {
  const program = built(join(root, "examples/column_sum.c"), GCC);
  const file = join(scratch(), "run.perfboard");
  const { stdout } = perfboard(["record", "-o", file, ...MEMORY, "--", program, "3"]);
  assert.equal(stdout, execFileSync(program, ["3"], { encoding: "utf8" }));
  assert.match(output(["report", file]), /at 1999 Hz/);
  assert.match(output(["report", file]), /16384 +4 of 64 +strided, wasteful +matrix/);
});
