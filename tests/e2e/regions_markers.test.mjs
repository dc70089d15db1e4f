// The header in programs of all kinds, and what a run says of markers that it could not keep.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import {
  compileMarked,
  includeFlag,
  readMarked,
  recordMarked,
  regionProblems,
} from "./support/marked_runs.mjs";
import { binary, root, scratch } from "./support/perfboard.mjs";
import { MS, needsProgram } from "./support/profiles.mjs";

const marked = compileMarked("marked.c");
const library = join(root, "tests/programs/marked_library.c");
const callsOf = ({ regions }) =>
  Object.fromEntries(Object.values(regions).map(({ name, calls }) => [name, calls]));

for (const [compiler, ...flags] of [
  ["gcc", "-std=c99", "-Wdeclaration-after-statement", "-Wstrict-prototypes"],
  ["gcc", "-xc++", "-std=c++98", "-Wold-style-cast"],
  ["clang", "-std=c11", "-Wmissing-variable-declarations"],
  ["clang", "-xc++", "-std=c++17", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"],
]) {
  test(`the header is silent under ${compiler} ${flags.join(" ")}`, {
    skip: needsProgram(compiler),
  }, () => {
    const strict = [
      "-pedantic",
      "-Wall",
      "-Wextra",
      "-Wconversion",
      "-Wshadow",
      "-Wundef",
      "-Werror",
    ];
    const assembly = (...more) =>
      execFileSync(compiler, [...flags, ...strict, ...more, includeFlag, "-S", "-o-", library], {
        encoding: "utf8",
      });

    assert.match(assembly("-O2"), /perfboard_channel/);
    assert.doesNotMatch(assembly("-DPERFBOARD_DISABLE"), /perfboard_/);
  });
}

test("markers do nothing without a recorder, whatever the variable says", () => {
  for (const value of [undefined, "", "0:1", "-1", "99999999999:x"]) {
    const env = { PERFBOARD_MARKERS_1: value };
    assert.equal(spawnSync(marked, ["flood"], { env }).status, 0, value);
  }
});

test("C++ scopes, and a library with a copy of its own, share a thread's regions", async () => {
  const plugin = compileMarked(library, [
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-Wl,-Bsymbolic",
  ]);
  const { regions } = await recordMarked(["--", compileMarked("marked.cpp", ["-ldl"]), plugin]);

  assert.deepEqual(
    Object.fromEntries(Object.values(regions).map(({ name, parent }) => [name, parent])),
    {
      "before main": null,
      main: null,
      throws: "main",
      catches: "main",
      library: "main",
      "in library": "library",
    },
  );
});

test("markers outlast a script, closed descriptors, fork and exec", {
  skip: needsProgram("python3"),
}, async () => {
  const script =
    "import subprocess, sys; subprocess.run(['sh', '-c', '\"$0\" family', sys.argv[1]])";
  const run = await recordMarked(["--", "python3", "-c", script, marked]);

  assert.deepEqual(callsOf(run), { parent: 1, child: 1, once: 2 });
  assert.equal(run.regions.child.parent, null);
  assert.notEqual(run.regions.child.threads[0].pid, run.regions.parent.threads[0].pid);
  assert.deepEqual(regionProblems(run), []);
});

test("each mistake is counted and named", async () => {
  const run = await recordMarked(["--", marked, "mistakes"], { status: 137 });
  const { regions, problems } = run;

  assert.deepEqual(regionProblems(run).sort(), [
    "region-names-cut",
    "regions-too-deep",
    "regions-too-many-names",
    "regions-unfinished",
    "regions-unmatched",
  ]);
  assert.match(problems["regions-too-deep"].message, /^44 calls/);
  assert.match(problems["regions-too-many-names"].message, /^105 calls/);
  assert.equal(regions["[other regions]"].calls, 105);
  for (const name of ["[unnamed]", "bad \ufffd\\x1b[2J", "x".repeat(127)])
    assert.equal(regions[name]?.calls, 1, name);
  assert.deepEqual([regions.killed.cut_calls, regions.killed.source], [1, "estimated"]);
  assert.ok(regions.killed.wall_ns > 50 * MS);
});

test("a log that was overwritten is ignored from there on", async () => {
  const run = await recordMarked(["--", marked, "scribble"]);
  assert.deepEqual([callsOf(run), regionProblems(run)], [{ once: 1 }, ["regions-damaged"]]);
});

const droppedIn = ({ problems }) =>
  Number.parseInt(problems["regions-dropped"]?.message ?? "0", 10);

test("a flood of markers adds up, and is called too brief", async () => {
  const run = await recordMarked(["--", marked, "flood", "100000"]);

  assert.equal(run.regions.pair.calls + droppedIn(run), 100_000);
  assert.match(run.problems["regions-brief"].message, /"pair"/);
});

function childrenOf(pid) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
}

test("a recorder that hangs does not hold the program up, and the loss is counted", async (t) => {
  const file = join(scratch(), "run.perfboard");
  const command = ["record", "-o", file, "--", marked, "flood-on-cue"];
  const child = spawn(binary, command, { stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface({ input: child.stdout });
  t.after(() => child.kill("SIGKILL"));
  await once(lines, "line");

  const isRecorder = (pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "perfboard-rec\n";
  const recorder = Number(childrenOf(child.pid).flatMap(childrenOf).find(isRecorder));
  process.kill(recorder, "SIGSTOP");
  child.stdin.end("\n");
  await once(lines, "line");
  process.kill(recorder, "SIGCONT");
  await once(child, "exit");

  const run = await readMarked(file);
  assert.ok(droppedIn(run) > 190_000);
  assert.equal(run.regions.pair.calls + droppedIn(run), 200_000);
  assert.deepEqual([run.regions.flood.calls, run.regions.flood.cut_calls], [1, 0]);
});

test("a run says so if a program's markers cannot reach it", async (t) => {
  const target = spawn(marked, ["endless"]);
  t.after(() => target.kill("SIGKILL"));
  await once(target.stdout, "data");

  const attached = await recordMarked(["--pid", `${target.pid}`, "--duration", "0.2"]);
  target.kill("SIGKILL");
  const cleared = await recordMarked(["--", "env", "-i", marked, "crowd"]);

  assert.match(attached.problems["regions-not-recorded"].message, /marked has markers.*launches/);
  assert.match(cleared.problems["regions-not-recorded"].remedy, /PERFBOARD_MARKERS_1/);
  assert.deepEqual([attached.regions, cleared.regions], [{}, {}]);
});
