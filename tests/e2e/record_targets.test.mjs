// Attaching to processes, and sampling the system, chosen CPUs or a cgroup.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compile, eventually, output, perfboard, report, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertCallers,
  MS,
  needsOrdinaryUser,
  needsRoot,
  paranoid,
  pretending,
  processesWith,
  row,
} from "./support/profiles.mjs";

/** Starts a service with a name of its own, which ends with the test. */
async function startService(t, { mode = "", prefix = [], ...options } = {}) {
  const name = `service-${process.pid}-${Math.floor(performance.now())}`;
  const program = compile("service.c", undefined, { output: join(scratch(), name) });
  const [command, ...args] = [...prefix, program, mode];
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
  const exited = once(child, "exit");
  const end = () => child.kill("SIGKILL") && exited;
  t.after(end);
  await once(child.stdout, "data");
  return { pid: String(child.pid), name, program, end };
}

function attempt(flags, options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  return { file, ...perfboard(["record", "-o", file, ...flags], options) };
}

function recordTarget(flags, options) {
  const result = attempt(flags, options);
  assert.equal(result.status, 0, result.stderr);
  return result.file;
}

function assertUnharmed(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  assert.match(status, /^State:\s+[SR]/m);
  assert.match(status, /^TracerPid:\s+0$/m);
}

function assertWholeService(file) {
  assertCallers(file, "old_thread", []);
  assertCallers(file, "new_thread", []);
  assertCallers(file, "new_child", ["main", "serve"]);
  assert.match(row(report(file), "old_thread").file, /service\.c$/);
  assert.ok(report(file, ["--by", "thread"]).rows.some(({ thread }) => thread === "veteran"));
}

const load = (pid) => ["--while", `sh -c 'kill -USR1 ${pid}; sleep 0.7'`];

test("attaching sees old and new threads and children, and leaves the process be", async (t) => {
  const { pid } = await startService(t);
  assertWholeService(recordTarget(["--pid", pid, ...load(pid)]));
  assertUnharmed(pid);
});

test("it works on the features of Linux 4.18", async (t) => {
  const { pid } = await startService(t);
  assertWholeService(recordTarget(["--pid", pid, ...load(pid)], pretending("old-kernel")));
});

test("an ordinary user attaches to their own process", { skip: needsOrdinaryUser }, async (t) => {
  const user = asOrdinaryUser();
  const { pid } = await startService(t, { uid: user.uid, gid: user.gid });
  assertWholeService(recordTarget(["--pid", pid, ...load(pid)], user));
  assertUnharmed(pid);
});

test("an ordinary user is told why not another's", {
  skip: needsRoot || needsOrdinaryUser,
}, async (t) => {
  const { pid } = await startService(t);
  const result = attempt(["--pid", pid, "--duration", "1"], asOrdinaryUser());
  assert.equal(result.status, 1);
  assert.match(result.stderr, /root/);
});

test("several processes, by id and by a long name", async (t) => {
  const [first, second] = [await startService(t), await startService(t)];
  const pidsOf = (flags) => {
    const { rows } = report(recordTarget([...flags, "--duration", "0.4"]), ["--by", "thread"]);
    return [...new Set(rows.map(({ pid }) => String(pid)))].sort();
  };
  const both = [first.pid, second.pid].sort();
  assert.deepEqual(pidsOf(["--pid", `${first.pid}, ${second.pid}`]), both);
  assert.deepEqual(pidsOf(["--pid", first.pid, "--pid", second.pid, "--pid", first.pid]), both);
  assert.deepEqual(pidsOf(["--process", second.name]), [second.pid]);
});

for (const mode of ["leaderless", "churn"]) {
  test(`a ${mode} process, whose threads are each counted once`, async (t) => {
    const { pid } = await startService(t, { mode });
    const began = performance.now();
    const file = recordTarget(["--pid", pid, "--duration", "0.5"]);
    const { total } = row(report(file), "old_thread");
    assert.ok(total > 20 * MS && total < (performance.now() - began) * MS, `${total}`);
  });
}

test("a process whose binary was deleted", async (t) => {
  const { pid, program } = await startService(t);
  rmSync(program);
  assertCallers(recordTarget(["--pid", pid, "--duration", "0.3"]), "old_thread", []);
});

test("the recording ends when the process does", async (t) => {
  const { pid } = await startService(t);
  const killer = spawn("sh", [
    "-c",
    `while [ ! -s "$0" ]; do sleep 0.1; done; sleep 0.2; kill ${pid}`,
    join(scratch(), "run.perfboard"),
  ]);
  t.after(() => killer.kill());
  const file = recordTarget(["--pid", pid], { file: killer.spawnargs.at(-1) });
  assert.ok(row(report(file), "old_thread").total > 0);
});

test("a while-command is not sampled, gives its status, and is ended at the duration", async (t) => {
  const { pid } = await startService(t);
  const burner = compile("two_burns.c");
  const file = recordTarget(["--pid", pid, "--duration", "0.4", "--while", burner, "100000"]);
  assert.ok(report(file).rows.every(({ module }) => module !== "two_burns"));
  assert.deepEqual(processesWith(burner), []);
  assert.equal(attempt(["--pid", pid, "--while", "--", "sh", "-c", "exit 5"]).status, 5);
  assertUnharmed(pid);
});

test("a target that cannot be had is refused with its cause", () => {
  const cases = [
    [["--pid", "2147483000"], 1, /2147483000/],
    [["--process", "no such name"], 1, /no such name/],
    [["--cpus", "4000"], 1, /CPU 4000 does not exist[\s\S]*Choose among/],
    [["--cgroup", "/no/such"], 1, /no cgroup \/no\/such/],
    [["--pid", "one"], 2, /--pid/],
    [["--pid", "1", "--system"], 2, /one target/],
    [["--while", "true", "--", "true"], 2, /launched program/],
  ];
  for (const [flags, status, cause] of cases) {
    const result = attempt(flags);
    assert.deepEqual([result.status, existsSync(result.file)], [status, false], flags.join(" "));
    assert.match(result.stderr, cause);
  }
});

test("the size limit ends the recording and keeps the data", () => {
  const burner = compile("two_burns.c");
  const file = recordTarget(["--size-limit", "60k", "--frequency", "10k", burner, "100000"]);
  assert.ok(statSync(file).size > 60 * 1024 && statSync(file).size < 300 * 1024);
  assert.ok(row(report(file), "burn_long").samples > 1000);
  assert.match(output(["report", file]), /Ending .*size limit/);
  assert.deepEqual(processesWith(burner), []);
});

test("the whole system, with processes from before and after", { skip: needsRoot }, async (t) => {
  const { name, program } = await startService(t);
  const later = `sh -c '${compile("two_burns.c")} 30; timeout 0.2 ${program}; true'`;
  const file = recordTarget(["--system", "--while", later]);
  assertCallers(file, "old_thread", []);
  assertCallers(file, "burn_short", ["main", "middle"]);
  // One binary is one module, whether /proc or the kernel's records told of it.
  const { rows } = report(file, ["--by", "module"]);
  assert.equal(rows.filter(({ module }) => module === name).length, 1);
});

test("an ordinary user is told what the system needs", {
  skip: needsOrdinaryUser || (paranoid < 1 && "it is allowed"),
}, () => {
  assert.match(attempt(["--system"], asOrdinaryUser()).stderr, /perf_event_paranoid=0/);
});

const needsTwoCpus = availableParallelism() < 2 && "it needs two CPUs";

test("chosen CPUs", { skip: needsRoot || needsTwoCpus }, async (t) => {
  const on = [];
  for (const cpu of ["0", "1"]) on.push(await startService(t, { prefix: ["taskset", "-c", cpu] }));
  const { rows } = report(recordTarget(["--cpus", "1", "--duration", "0.4"]), ["--by", "module"]);
  assert.deepEqual(
    on.map(({ name }) => rows.some(({ module }) => module === name)),
    [false, true],
  );
});

const cgroupMount = ["perf_event", "unified", ""]
  .map((name) => join("/sys/fs/cgroup", name))
  .find((path) => existsSync(join(path, "cgroup.procs")));

test("a cgroup", { skip: needsRoot }, async (t) => {
  const cgroup = `perfboard-test-${process.pid}`;
  try {
    mkdirSync(join(cgroupMount, cgroup));
  } catch (error) {
    return t.skip(`no cgroup can be made: ${error.code}`);
  }
  const [inside, outside] = [await startService(t), await startService(t)];
  try {
    writeFileSync(join(cgroupMount, cgroup, "cgroup.procs"), inside.pid);
    const file = recordTarget(["--cgroup", `/${cgroup}/`, "--duration", "0.4"]);
    const modules = report(file, ["--by", "module"]).rows.map(({ module }) => module);
    assert.deepEqual(
      [inside, outside].map(({ name }) => modules.includes(name)),
      [true, false],
    );
  } finally {
    await inside.end();
    await eventually(
      () => !readFileSync(join(cgroupMount, cgroup, "cgroup.procs")).length,
      "an empty cgroup",
    );
    rmdirSync(join(cgroupMount, cgroup));
  }
});
