// Named functions and their callers on the real JVM, Node and CPython.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, eventually, output, report, root, scratch } from "./support/perfboard.mjs";
import { lineOf, needsProgram, needsRoot, problem, row, stacks } from "./support/profiles.mjs";

const source = (name) => join(root, "tests/programs", name);

/** Checks that most of a function's time has `callers` right above it, of those that `keep` keeps. */
function assertMostlyCalledBy(file, name, callers, keep = () => true) {
  const through = stacks(file).filter(({ frames }) => frames.includes(name));
  const weigh = (list) => list.reduce((sum, { weight }) => sum + weight, 0);
  const right = through.filter(({ frames }) => {
    const above = frames.slice(0, frames.indexOf(name)).filter(keep);
    return frames[0] !== "[truncated]" && `${above.slice(-callers.length)}` === `${callers}`;
  });
  assert.ok(weigh(right) > 0.7 * weigh(through), JSON.stringify(through.slice(0, 5)));
}

/** Records in a folder of its own, and removes the maps that the runtime leaves in /tmp. */
function recordRuntime(command, flags = [], env = {}) {
  const file = join(scratch(), "run.perfboard");
  const options = { cwd: scratch(), env: { ...process.env, ...env } };
  const printed = output(["record", "-o", file, ...flags, "--", ...command], options);
  for (const { pid } of report(file, ["--by", "thread"]).rows) removeMap(pid);
  return { file, printed };
}

const removeMap = (pid) => rmSync(`/tmp/perf-${pid}.map`, { force: true });
const runtimeProblems = (file) =>
  report(file)
    .quality.problems.map(({ kind }) => kind)
    .filter((kind) => /perf-maps|jit|jvm|runtime/.test(kind));

test("Node: the tiers of a function are one, and the user's options stay", () => {
  const command = ["sh", "-c", `${process.execPath} --no-opt ${source("spin.cjs")}; true`];
  const env = { NODE_OPTIONS: "--title=mine" };
  const { file, printed } = recordRuntime(command, ["--perf-maps"], env);
  const leaves = report(file).rows.filter((each) => each.function === "leaf");
  assert.match(printed, /^mine$/m);
  assert.deepEqual(
    leaves.map((each) => [each.file, each.line]),
    [[source("spin.cjs"), lineOf("spin.cjs", "function leaf")]],
  );
  assert.ok(leaves[0].total > 0.5 * report(file).total);
  assertMostlyCalledBy(file, "leaf", ["(anonymous spin.cjs:1)", "outer", "middle"]);
  assert.deepEqual(runtimeProblems(file), []);
});

test("Node: time in the interpreter's routines belongs to the function that they run", () => {
  const command = [process.execPath, "--no-opt", "--no-sparkplug", source("spin.cjs")];
  const result = report(recordRuntime(command, ["--perf-maps"]).file);
  assert.ok(row(result, "leaf").total > 0.9 * row(result, "middle").total);
});

test("Node without its map: the flag is named", () => {
  const { file } = recordRuntime([process.execPath, source("spin.cjs")]);
  assert.deepEqual(runtimeProblems(file), ["perf-maps-off"]);
  assert.match(problem(report(file), "perf-maps-off").remedy, /--perf-basic-prof/);
});

const minors = Array.from({ length: 9 }, (_, index) => `python3.${12 + index}`);
const check = "import sys; sys.activate_stack_trampoline";
const python = [process.env.PERFBOARD_TEST_PYTHON, "python3", ...minors].find(
  (name) => name && spawnSync(name, ["-c", check]).status === 0,
);
const needsPython = !python && "there is no Python 3.12 on PATH or in PERFBOARD_TEST_PYTHON";

test("Python: functions and callers, in a forked child too", { skip: needsPython }, () => {
  const { file } = recordRuntime([python, source("spin.py")], ["--perf-maps"]);
  const result = report(file);
  const isOwn = (name) => ["<module>", "outer", "Shape.leaf"].includes(name);
  assertMostlyCalledBy(file, "Shape.leaf", ["<module>", "outer"], isOwn);
  assertMostlyCalledBy(file, "in_child", ["<module>", "outer"], isOwn);
  assert.equal(row(result, "Shape.leaf").file, source("spin.py"));
  assert.ok(row(result, "Shape.leaf").total > 1.5 * row(result, "in_child").total);
  assert.deepEqual(runtimeProblems(file), []);
});

test("Python without its map: the flag is named", { skip: needsPython }, () => {
  const { file } = recordRuntime([python, source("spin.py")]);
  assert.match(problem(report(file), "perf-maps-off").remedy, /-X perf/);
});

const javaVersion = spawnSync("javac", ["--version"], { encoding: "utf8" }).stdout?.match(/\d+/);
const needsJava = needsProgram("javac") || (javaVersion[0] < 17 && "Java is older than 17");
const classes = scratch();
if (!needsJava) execFileSync("javac", ["-d", classes, source("Spin.java")]);
const java = (...flags) => ["java", "-cp", classes, "-XX:-Inline", ...flags, "Spin"];
const javaCallers = ["Spin.outer", "Spin.middle"];

for (const [what, flags, seconds] of [
  ["that exits", [], "1.5"],
  ["that is ended before it was ever asked", ["--duration", "1.5"], "60"],
  ["that is ended later", ["--duration", "3"], "60"],
]) {
  test(`a launched JVM ${what}`, { skip: needsJava }, () => {
    const { file, printed } = recordRuntime([...java(), seconds], ["--perf-maps", ...flags]);
    assertMostlyCalledBy(file, "Spin.leaf", javaCallers);
    assert.equal(row(report(file), "Spin.leaf").signature, "void Spin.leaf(int)");
    assert.doesNotMatch(printed, /thread dump/);
  });
}

test("a JVM launched without its map: the flags are named", { skip: needsJava }, () => {
  const { file } = recordRuntime([...java(), "0.5"]);
  assert.match(problem(report(file), "perf-maps-off").remedy, /PreserveFramePointer.*DumpPerfMap/);
});

/** Attaches to a warm JVM, which changes over to another method meanwhile. */
async function attachToJvm(t, flags, options = {}) {
  const [command, ...args] = java(...flags);
  const sign = join(scratch(), "sign");
  const file = join(scratch(), "run.perfboard");
  const jvm = spawn(command, [...args, "120", sign], { cwd: "/", ...options });
  const closed = once(jvm, "close");
  const started = Date.now();
  let printed = "";
  jvm.stdout.on("data", (text) => {
    printed += text;
  });
  t.after(() => jvm.kill());
  await eventually(() => printed && Date.now() - started > 2000, "the JVM to be warm");
  const load = `sh -c 'sleep 0.6; touch ${sign}; sleep 1'`;
  output(["record", "-o", file, "--pid", String(jvm.pid), "--while", load]);
  jvm.kill();
  const [status, signal] = await closed;
  removeMap(jvm.pid);
  assert.ok(status === 143 || signal === "SIGTERM", `it ended with ${status ?? signal}`);
  assert.equal(printed, "warm\n");
  assert.ok(!existsSync(`/tmp/.attach_pid${jvm.pid}`));
  return file;
}

for (const [whose, options, skip] of [
  ["our own", {}, needsJava],
  ["another user's", { uid: 65534, gid: 65534 }, needsJava || needsRoot],
]) {
  test(`attached to ${whose} JVM, also what it compiles later is named`, { skip }, async (t) => {
    const file = await attachToJvm(t, ["-XX:+PreserveFramePointer"], options);
    for (const name of ["Spin.leaf", "Spin.lateLeaf"])
      assertMostlyCalledBy(file, name, javaCallers);
    assert.equal(problem(report(file), "runtime-frame-pointers"), undefined);
  });
}

test("a JVM that leaves signals alone, and keeps no frame pointers", {
  skip: needsJava,
}, async (t) => {
  const result = report(await attachToJvm(t, ["-Xrs"]));
  row(result, "Spin.leaf");
  assert.match(problem(result, "runtime-frame-pointers").remedy, /-XX:\+PreserveFramePointer/);
});

for (const flags of [["-XX:+DisableAttachMechanism"], ["-Xrs", "-XX:+DisableAttachMechanism"]]) {
  test(`a JVM with ${flags.join(" ")} gets no signal`, { skip: needsJava }, async (t) => {
    const result = report(await attachToJvm(t, flags));
    assert.match(problem(result, "jvm-no-answer").message, /takes no requests/);
  });
}

test("a process that only looks like a JVM gets no signal", async (t) => {
  const options = { output: join(scratch(), "libjvm.so") };
  const env = { ...process.env, LD_PRELOAD: compile("plugin.c", ["-shared", "-fPIC"], options) };
  const service = spawn(compile("service.c"), [""], { env });
  const exited = once(service, "exit");
  const file = join(scratch(), "run.perfboard");
  t.after(() => service.kill("SIGKILL"));
  await once(service.stdout, "data");
  output(["record", "-o", file, "--pid", String(service.pid), "--duration", "0.3"]);
  service.kill("SIGKILL");
  assert.deepEqual(await exited, [null, "SIGKILL"]);
  assert.match(problem(report(file), "jvm-no-answer").message, /takes no requests/);
});
