// Runs under Valgrind's simulation: their counts, their endings, and who may start them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
import {
  binary,
  compile,
  eventually,
  output,
  perfboard,
  report,
  scratch,
} from "./support/perfboard.mjs";
import { assertNear, isRoot, lineOf, needsProgram, problem, row } from "./support/profiles.mjs";
import { shell, startWithAdmin } from "./support/tasks.mjs";

const skip = needsProgram("valgrind");
const STORES = 100_000;
const program = compile("simulated.c");
// Without the C library's debug info to read, Valgrind starts several times sooner.
const quick = compile("simulated.c", ["-O2", "-g", "-static"]);

const newFile = () => join(scratch(), "run.perfboard");
const recordWords = (file, command, flags) => [
  "record",
  "-o",
  file,
  "--simulate",
  ...flags,
  "--",
  ...command,
];
const counter = ({ counters }, name) => counters.find((each) => each.name === name);
const storesOf = (file, flags = []) => report(file, ["--metric", "L1-dcache-stores", ...flags]);

function simulate(command, flags = [], options = {}) {
  const file = newFile();
  return { file, ...perfboard(recordWords(file, command, flags), options) };
}

const CACHEGRIND_NAMES = {
  instructions: ["Ir"],
  "L1-dcache-loads": ["Dr"],
  "L1-dcache-load-misses": ["D1mr"],
  "L1-dcache-stores": ["Dw"],
  "L1-dcache-store-misses": ["D1mw"],
  "L1-icache-load-misses": ["I1mr"],
  "LLC-load-misses": ["DLmr"],
  "LLC-store-misses": ["DLmw"],
  "cache-misses": ["ILmr", "DLmr", "DLmw"],
  branches: ["Bc", "Bi"],
  "branch-misses": ["Bcm", "Bim"],
};

/** Gives a function from an event, and a line of simulated.c or nothing for all, to its count. */
function runCachegrind(caches, options) {
  const path = join(scratch(), "cachegrind.out");
  const flags = [
    "--tool=cachegrind",
    "--cache-sim=yes",
    "--branch-sim=yes",
    "--command-line-only=yes",
  ];
  // Debian's `valgrind` is a script that gives the program more places to look for libraries in.
  const valgrind = needsProgram("valgrind.bin") ? "valgrind" : "valgrind.bin";
  execFileSync(valgrind, [...flags, ...caches, `--cachegrind-out-file=${path}`, program], {
    ...options,
    stdio: "ignore",
  });

  const text = readFileSync(path, "utf8");
  const columns = text.match(/^events: (.*)/m)[1].split(" ");
  const own = text
    .split(/^fl=/m)
    .filter((part) => /^.*simulated\.c\n/.test(part))
    .join("");
  return (event, line) =>
    [...(line ? own : text).matchAll(new RegExp(`^${line ?? "summary:"} (.*)`, "gm"))]
      .flatMap(([, cells]) =>
        CACHEGRIND_NAMES[event].map((name) => cells.split(" ")[columns.indexOf(name)]),
      )
      .reduce((sum, cell) => sum + Number(cell), 0);
}

test("counts agree with cachegrind's, whatever the user's Valgrind settings", {
  skip,
}, async (t) => {
  const home = scratch();
  const temporary = join(home, "100% private");
  mkdirSync(temporary);
  writeFileSync(join(home, ".valgrindrc"), "--collect-atstart=no\n", { mode: 0o600 });
  const env = {
    ...process.env,
    HOME: home,
    TMPDIR: temporary,
    VALGRIND_OPTS: "--instr-atstart=no",
  };
  const flags = ["--analysis", "counters", "--metrics", "cache,tlb"];
  const { file, status, stdout, stderr } = simulate([program], flags, { env });
  assert.deepEqual([status, stdout], [0, "out\n"], stderr);
  assert.match(stderr, /^err\nSimulated /);
  assert.deepEqual(readdirSync(temporary), []);

  const text = output(["report", file]);
  const cachegrind = runCachegrind(text.match(/--(I1|D1|LL)=[\d,]+/g), { env });
  const result = report(file, ["--by", "line"]);
  for (const event of Object.keys(CACHEGRIND_NAMES)) {
    const { value, source } = counter(result, event);
    const metric = result.metrics.find(({ name }) => name === event);
    assertNear(value, cachegrind(event), 0.02, event);
    assert.deepEqual([source, metric.source, metric.total], ["simulated", "simulated", value]);
  }

  await t.test("so do the hottest lines, which have their source and code", () => {
    const [load] = result.rows;
    const [branch] = report(file, ["--by", "line", "--metric", "branch-misses"]).rows;
    assert.equal(result.metric.name, "L1-dcache-load-misses");
    assert.deepEqual(
      [load.function, load.line],
      ["element", lineOf("simulated.c", "load that misses")],
    );
    assert.equal(branch.line, lineOf("simulated.c", "guessed wrongly"));
    assertNear(
      load.self,
      cachegrind("L1-dcache-load-misses", load.line),
      0.02,
      "the load's misses",
    );
    assertNear(branch.self, cachegrind("branch-misses", branch.line), 0.02, "the branch's misses");
    assert.match(output(["annotate", file]), /%.*load that misses/);
    assert.match(output(["annotate", "--asm", "-f", "walk_columns", file]), /\d%.* (mov|ldr) /);
    assert.equal(
      report(file, ["--metric", "instructions"]).rows.some((each) => each.function === "[unknown]"),
      false,
    );
  });

  await t.test("what is not modelled is unavailable, and no time is given", () => {
    for (const name of ["cycles", "dTLB-load-misses"]) {
      assert.equal(counter(result, name).source, "unavailable");
      assert.match(counter(result, name).note, /does not model/);
    }
    assert.deepEqual([result.triage, result.quality.complete_stacks], [null, null]);
    assert.match(text, /simulated/);
    assert.doesNotMatch(text, /\d m?s elapsed/);
  });
});

test("threads, forks, spawns and execs are each counted once", { skip }, () => {
  const { file, status, stderr } = simulate([quick, "family"]);
  assert.equal(status, 7, stderr);
  const stores = storesOf(file);
  const selves = ["at_first", "in_thread", "in_child", "before_exec"].map(
    (name) => row(stores, name).self,
  );
  assert.deepEqual(selves, [3 * STORES, STORES, STORES, STORES]);
  assert.deepEqual(
    stores.quality.problems.map(({ kind }) => kind),
    ["exit-status"],
  );

  const busy = storesOf(file, ["--by", "thread"]).rows.filter(({ self }) => self >= STORES);
  assert.deepEqual([busy.length, new Set(busy.map(({ pid }) => pid)).size], [5, 3]);
  assert.equal(busy.find(({ tid }) => tid === null).thread, "simulated thread 2");
});

test("a script is followed into its programs, each time that it is repeated", { skip }, () => {
  const script = join(scratch(), "my script");
  writeFileSync(script, `#!/bin/sh\n${quick} exit\nexit 0\n`, { mode: 0o755 });
  const { file, status, stderr } = simulate([script], ["--repeat", "2"]);
  assert.equal(status, 0, stderr);
  const stores = storesOf(file);
  assert.equal(row(stores, "at_first").self, 2 * STORES);
  assert.deepEqual(
    stores.quality.problems.filter(({ kind }) => kind.startsWith("simulation")),
    [],
  );
  const figures = stores.repeats.figures.map(({ name }) => name);
  assert.ok(figures.includes("instructions") && !figures.includes("elapsed"), `${figures}`);
});

test("a crash keeps its counts", { skip }, () => {
  const { file, status } = simulate([quick, "crash"]);
  assert.equal(status, 128 + 11);
  assert.equal(row(storesOf(file), "at_first").self, STORES);
  assert.ok(problem(report(file), "crashed"));
});

test("Ctrl-C keeps the counts of a program that is blocked", { skip }, async () => {
  const file = newFile();
  const child = spawn(binary, recordWords(file, [quick, "patient"], []), { detached: true });
  await once(child.stdout, "data");
  process.kill(-child.pid, "SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.equal(row(storesOf(file), "at_first").self, STORES);
});

test("the duration keeps those of one that also blocks every signal", { skip }, () => {
  const { file, status, stderr } = simulate([quick, "stubborn"], ["--duration", "2"]);
  assert.equal(status, 0, stderr);
  assert.equal(row(storesOf(file), "at_first").self, STORES);
  assert.deepEqual(report(file).quality.problems, []);
});

test("an instruction that Valgrind lacks is named", {
  skip: skip || (process.arch !== "x64" && "it needs x86-64"),
}, () => {
  const { status, stderr } = simulate([quick, "avx512"]);
  assert.equal(status, 1);
  assert.match(stderr, /Valgrind lacks \(AVX-512\)[\s\S]*-march=/);
});

test("what cannot be simulated is refused with the reason", { skip }, () => {
  const setuid = join(scratch(), "setuid");
  copyFileSync(quick, setuid);
  chmodSync(setuid, 0o4755);
  const cases = [
    [simulate([setuid]), /is setuid/],
    [simulate([quick], [], { env: { PATH: scratch() } }), /needs Valgrind[\s\S]*sudo .* valgrind/],
    [simulate([quick], ["--event", "cycles"]), /does not model time[\s\S]*branch-misses/],
    [simulate([quick], ["--metrics", "tlb"]), /None of the chosen metrics/],
    [simulate([quick], ["--delay", "1"]), /from the program's start/],
    [
      perfboard(["record", "-o", newFile(), "--simulate", "--pid", `${process.pid}`]),
      /Only a launched/,
    ],
  ];
  for (const [{ status, stdout, stderr }, message] of cases) {
    assert.deepEqual([status > 0, stdout], [true, ""]);
    assert.match(stderr, message);
  }
  assert.match(perfboard(["doctor"], { env: { PATH: scratch() } }).stdout, /needs Valgrind/);
});

test("a server simulates as the task's account, and an agent's run can be stopped", {
  skip,
}, async (t) => {
  const server = await startWithAdmin(t);
  const { admin } = server;
  const user = isRoot ? server.addUser("member", "member", "nobody") : admin;
  const outputOf = async (run) => (await admin.get(`runs/${run}/output`)).head;
  const storesIn = (run) => admin.get(`runs/${run}/report?metric=L1-dcache-stores`);

  // Neither variable may choose what runs in Valgrind's place.
  const environment = { PATH: "/nowhere", VALGRIND_LIB: "/nowhere" };
  const command = shell(`test -w /etc/passwd || echo ordinary; exec ${quick} exit`);
  const { latest_run } = await user.runTask({ command, environment, simulate: true });
  assert.equal(await outputOf(latest_run.id), "ordinary\n");
  assert.equal(row(await storesIn(latest_run.id), "at_first").self, STORES);
  const refusal = await user.expect(400, "POST", "tasks", {
    command,
    simulate: true,
    event: "cycles",
  });
  assert.equal(refusal.field, "event");

  allowOnNodes(server, "admin");
  const agent = await startAgent(server, admin);
  t.after(() => agent.stop());
  const task = await admin.post("tasks", {
    command: [quick, "patient"],
    analysis: "counters",
    simulate: true,
    node: agent.id,
  });
  await eventually(() => outputOf(task.runs[0]), "output");
  await admin.post(`tasks/${task.id}/stop`);
  assert.equal((await admin.waitForEnd(task)).latest_run.state, "stopped");
  assert.equal(row(await storesIn(task.runs[0]), "at_first").self, STORES);
});
