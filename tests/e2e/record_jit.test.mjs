// Generated code gets its names from a perf map, wherever and whenever that is written.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, output, report, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  needsOrdinaryUser,
  needsRoot,
  problem,
  row,
  stacks,
} from "./support/profiles.mjs";

const program = compile("jit.c");

function recordJit(command, options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const printed = output(["record", "-o", file, "--", ...command], options);
  const maps = printed.match(/^\/tmp\/perf-\d+\.map$/gm);
  if (!options.hasOwnTmp) for (const map of maps) rmSync(map);
  return file;
}

const share = (result, name) => row(result, name).total / result.total;

function assertNamed(file) {
  const result = report(file);
  assert.ok(share(result, "generated code") > 0.8);
  assert.ok(!result.rows.some((each) => each.function === "[jit]"));
  assert.equal(problem(result, "no-jit-symbols"), undefined);
  const [heaviest] = stacks(file).sort((left, right) => right.weight - left.weight);
  assert.deepEqual(heaviest.frames.slice(-3), ["main", "run", "generated code"]);
}

for (const [mode, what] of Object.entries({
  plain: "a map that is written first",
  late: "a map that is written at exit, without a last line end",
  pieces: "a line that is written in pieces, among junk and CRLF",
  fork: "code that a forked child inherits",
  memfd: "code in a memfd",
})) {
  test(what, () => assertNamed(recordJit([program, mode])));
}

test("code in a plain file", () => {
  assertNamed(recordJit([program, "plain", join(scratch(), "code cache")]));
});

test("as an ordinary user", { skip: needsOrdinaryUser }, () => {
  assertNamed(recordJit([program, "plain"], asOrdinaryUser()));
});

test("a map under a namespace's id, in a /tmp that ends with its process", {
  skip: needsRoot,
}, () => {
  const script = `exec 3<${program}; mount -t tmpfs none /tmp && exec /proc/self/fd/3 late`;
  const command = ["unshare", "--mount", "--pid", "--fork", "sh", "-c", script];
  assertNamed(recordJit(command, { hasOwnTmp: true }));
});

test("one address has its own name in each process", () => {
  const result = report(recordJit([program, "twins"]));
  for (const name of ["in parent", "in child"]) assert.ok(share(result, name) > 0.3, name);
});

test("an address that is used again has each name for its own time", () => {
  const result = report(recordJit([program, "reused"]));
  for (const name of ["first", "second"]) assert.ok(share(result, name) > 0.2, name);
});

test("a late map with several names for one address is said to be doubtful", () => {
  const result = report(recordJit([program, "reused-late"]));
  assert.match(problem(result, "jit-code-reused").message, /wrong name/);
});

for (const [mode, reason, skip] of [
  ["stale", /older than the process/, false],
  ["foreign", /another user/, needsRoot],
]) {
  test(`a ${mode} map is refused`, { skip }, () => {
    const result = report(recordJit([program, mode]));
    assert.equal(result.rows[0].function, "[jit]");
    assert.match(problem(result, "jit-map-refused").message, reason);
    assert.match(problem(result, "no-jit-symbols").remedy, /perf-PID\.map/);
  });
}
