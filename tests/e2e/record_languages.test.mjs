// Names, lines and stacks of Go, Rust and C++ programs, and of the kernel's code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  compile,
  eventually,
  output,
  record,
  report,
  root,
  scratch,
} from "./support/perfboard.mjs";
import {
  assertCallers,
  lineOf,
  needsProgram,
  needsRoot,
  problem,
  row,
  stacks,
} from "./support/profiles.mjs";

const source = (name) => join(root, "tests/programs", name);
const goCache = scratch();

for (const [name, flags] of Object.entries({
  "with debug info": [],
  stripped: ["-ldflags=-s -w"],
  "stripped and position-independent": ["-ldflags=-s -w", "-buildmode=pie"],
  "stripped, position-independent and linked by the C linker": [
    "-ldflags=-s -w -linkmode=external",
    "-buildmode=pie",
  ],
})) {
  test(`Go, ${name}`, { skip: needsProgram("go", "version") }, () => {
    const program = join(scratch(), "spin");
    const env = { ...process.env, GOCACHE: goCache };
    execFileSync("go", ["build", "-o", program, ...flags, source("spin.go")], { env });
    // Preemption runs a handler on a stack of its own, and the kernel copies only that one.
    const file = record([program], ["--env", "GODEBUG=asyncpreemptoff=1"]);
    const leaf = "main.(*counter).leaf";
    assertCallers(file, leaf, ["main.outer", "main.middle"]);
    assertCallers(file, "main.main", ["runtime.goexit", "runtime.main"]);
    assert.ok(row(report(file), "main.worker").total > 0.2 * report(file).total);
    const [hottest] = report(file, ["--by", "line"]).rows;
    assert.deepEqual(
      [hottest.function, hottest.file, hottest.line],
      [leaf, source("spin.go"), lineOf("spin.go", "the hot line")],
    );
  });
}

test("stripped Go keeps the caller of preempted code", {
  skip: needsProgram("go", "version"),
}, async () => {
  const program = join(scratch(), "preempted");
  const env = { ...process.env, GOCACHE: goCache };
  execFileSync("go", ["build", "-o", program, "-ldflags=-s -w", source("preempted.go")], { env });
  // Few samples fall into the runtime's short routine.
  const preempted = await eventually(() => {
    const found = stacks(record([program], ["--duration", "1", "--frequency", "10000"]))
      .map(({ frames }) => frames.join(";"))
      .filter((stack) => stack.includes("main.leaf;runtime.asyncPreempt"));
    return found.length && found;
  }, "a sample in a preemption");
  for (const stack of preempted) assert.match(stack, /^runtime.goexit;main.caller;main.leaf;/);
});

for (const mangling of ["legacy", "v0"]) {
  for (const debug of ["0", "2"]) {
    test(`Rust, ${mangling} names, debuginfo=${debug}`, { skip: needsProgram("rustc") }, () => {
      const program = join(scratch(), "spin");
      const flags = ["-O", `-Cdebuginfo=${debug}`, `-Csymbol-mangling-version=${mangling}`];
      // Choosing the older scheme by name is an unstable option.
      const env = { ...process.env, RUSTC_BOOTSTRAP: "1" };
      const args = [source("spin.rs"), "-o", program, "-Zunstable-options", ...flags];
      execFileSync("rustc", args, { env });
      const parameter = mangling === "v0" ? "u32" : "T";
      const area = `<spin::shapes::Grid<${parameter}> as spin::shapes::Area>::area`;
      assertCallers(record([program]), area, ["spin::main", "spin::shapes::measure"]);
    });
  }
}

for (const debug of ["-g", "-g0"]) {
  test(`a C++ name of over 1,000 characters is whole (${debug})`, () => {
    const path = join(scratch(), "long.cpp");
    const types = Array.from({ length: 60 }, (_, index) => `ARatherLongNameOfAType${index}`);
    const name = `Holder<${types.join(", ")}>::work`;
    writeFileSync(
      path,
      `#include "${source("burn.h")}"
      ${types.map((type) => `struct ${type};`).join("\n")}
      template <class...> struct Holder { static NOINLINE void work() { BURN_MS(100); } };
      int main() { ${name}(); }`,
    );
    assertCallers(record([compile(path, ["-O1", debug])]), name, ["main"]);
  });
}

test("a kernel that hides its addresses is [kernel], with the reason", { skip: needsRoot }, () => {
  const [zeros, file] = [join(scratch(), "kallsyms"), join(scratch(), "run.perfboard")];
  const lines = ["T _stext", "T do_syscall_64", "t read_zero", "T _etext"];
  writeFileSync(zeros, lines.map((line) => `0000000000000000 ${line}\n`).join(""));
  const script = `mount --bind ${zeros} /proc/kallsyms && exec "$@"`;
  const command = [binary, "record", "-o", file, compile("in_kernel.c")];
  output(["--mount", "sh", "-c", script, "sh", ...command], { binary: "unshare" });
  const result = report(file);
  const inKernel = result.rows.filter((each) => each.module === "[kernel]");
  assert.deepEqual(
    inKernel.map((each) => each.function),
    ["[kernel]"],
  );
  assert.match(problem(result, "no-kernel-symbols").remedy, /kptr_restrict=0/);
});

test("time in the vDSO is clock_gettime's", () => {
  const path = join(scratch(), "clock.c");
  writeFileSync(
    path,
    `#include <time.h>
    int main(void) {
      struct timespec now;
      for (int i = 0; i < 30000000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    }`,
  );
  const file = record([compile(path)]);
  const inVdso = report(file).rows.find((each) => each.module === "[vdso]");
  assert.equal(inVdso.function, "clock_gettime");
  assert.ok(stacks(file).some(({ frames }) => /main;.*;clock_gettime$/.test(frames.join(";"))));
});
