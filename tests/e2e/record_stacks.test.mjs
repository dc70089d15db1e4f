// Whole stacks, wherever a program is when it is sampled.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compile, record, report, scratch } from "./support/perfboard.mjs";
import { assertCallers, problem, row, stacks } from "./support/profiles.mjs";

const hard = compile("hard_stacks.c", ["-O2", "-g", "-fno-ipa-cp"]);

const linkings = {
  PIE: ["-pie", "-fPIE"],
  "non-PIE": ["-no-pie", "-fno-PIE"],
  static: ["-static"],
  "static PIE": ["-static-pie", "-fPIE"],
};

for (const [name, flags] of Object.entries(linkings)) {
  for (const linker of ["bfd", "lld"]) {
    test(`a ${name} program linked by ${linker}`, () => {
      const program = compile("two_burns.c", ["-O2", "-g", `-fuse-ld=${linker}`, ...flags]);
      const file = record([program, "15"]);
      assertCallers(file, "burn_short", ["main", "middle"]);
      assert.match(row(report(file), "burn_short").file, /two_burns\.c$/);
    });
  }
}

test("call frame information that is only in .debug_frame", () => {
  const flags = ["-O2", "-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"];
  assertCallers(record([compile("two_burns.c", flags), "15"]), "burn_short", ["main", "middle"]);
});

test("a forked child, an exec, and a thread that outlives the main one", () => {
  const renamed = compile("family.c", undefined, { output: join(scratch(), "successor") });
  const file = record([compile("family.c"), renamed]);
  const result = report(file);
  assert.equal(row(result, "in_forked_child").module, "family");
  assert.equal(row(result, "after_exec").module, "successor");
  assertCallers(file, "in_forked_child", ["main"]);
  assertCallers(file, "after_exec", ["main"]);
  assertCallers(file, "after_main_exits", ["outlive"]);
  const busiest = report(file, ["--by", "thread"]).rows.slice(0, 3);
  assert.deepEqual(busiest.map(({ thread }) => thread).sort(), ["family", "successor", "survivor"]);
});

test("500 levels of recursion, which count once in a total", () => {
  const file = record([hard, "recursion", "500"]);
  assertCallers(file, "leaf", ["main", ...Array(500).fill("recurse")]);
  const result = report(file);
  assert.ok(row(result, "recurse").total <= row(result, "main").total);
});

test("a frame of 20 KB", () => {
  assertCallers(record([hard, "frame", "20000"]), "leaf", ["main", "large_frame"]);
});

test("a large frame whose pages were never touched, where the kernel stops copying", () => {
  const result = report(record([hard, "unused-frame", "40000"]));
  assert.ok(row(result, "main").total > 0.7 * row(result, "leaf").total);
});

test("hand-written code without call frame information or a frame pointer", () => {
  const program = compile("bare_assembly.c", ["-O2", "-fno-omit-frame-pointer"]);
  assertCallers(record([program]), "bare_loop", ["main", "caller", "bare_outer"]);
});

test("a realigned frame, whose rule is an expression", () => {
  assertCallers(record([hard, "aligned", "100"]), "leaf", ["main", "aligned_frame"]);
});

test("a stack deeper than the copy is kept under [truncated], and counted", () => {
  const file = record([hard, "frame", "200000"]);
  const result = report(file);
  const throughLeaf = stacks(file).filter(({ frames }) => frames.includes("leaf"));
  for (const { frames } of throughLeaf) {
    assert.deepEqual(frames.slice(0, 3), ["[truncated]", "large_frame", "leaf"]);
  }
  assert.ok(throughLeaf.length && result.quality.complete_stacks < 0.5);
  assert.ok(problem(result, "cut-stacks"));
});

test("a signal handler, back into the code that it interrupted", () => {
  const file = record([hard, "signal"]);
  assertCallers(file, "leaf", ["on_signal"]);
  for (const { frames } of stacks(file).filter((stack) => stack.frames.includes("leaf"))) {
    assert.ok(frames.join(";").includes("main;interrupted;"), frames.join(";"));
  }
});

test("a call as a function's last instruction", () => {
  assertCallers(record([hard, "last-call"]), "leaf", ["main", "ends_in_call", "never_returns"]);
});

test("the vDSO", () => {
  const file = record([hard, "vdso"], ["--range", "user"]);
  const inVdso = report(file).rows.filter(({ module }) => module === "[vdso]");
  assert.ok(inVdso.length);
  const names = new Set(inVdso.map((each) => each.function));
  for (const { frames } of stacks(file).filter((stack) => names.has(stack.frames.at(-1)))) {
    assert.ok(frames.join(";").includes("main;read_clock;"), frames.join(";"));
  }
});

for (const linker of ["bfd", "lld"]) {
  test(`a PLT stub made by ${linker}`, () => {
    const program = compile("hard_stacks.c", ["-O2", "-g", "-Wl,-z,norelro", `-fuse-ld=${linker}`]);
    assertCallers(record([program, "plt"]), "getppid@plt", ["main", "call_through_plt"]);
  });
}

test("a function without a frame pointer is never skipped in silence", () => {
  const program = compile("hard_stacks.c", ["-O2", "-g", "-fomit-frame-pointer"]);
  const file = record([program, "recursion", "500"], ["--call-stack", "fp"]);
  const throughLeaf = stacks(file).filter(({ frames }) => frames.includes("leaf"));
  assert.ok(throughLeaf.length);
  for (const { frames } of throughLeaf) assert.equal(frames[0], "[truncated]");
});
