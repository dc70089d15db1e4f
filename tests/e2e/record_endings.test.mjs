// How a recording starts and ends, whatever the program does.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  compile,
  eventually,
  output,
  perfboard,
  record,
  report,
  scratch,
} from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  assertCallers,
  needsOrdinaryUser,
  paranoid,
  problem,
  processesWith,
  row,
} from "./support/profiles.mjs";

const burner = compile("two_burns.c");

function attempt(command, flags = [], options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  return { file, ...perfboard(["record", "-o", file, ...flags, "--", ...command], options) };
}

/** Records a tree that never ends, ignores TERM and leaves its session. Waits until it has data. */
async function startEndless() {
  const program = compile("two_burns.c");
  const file = join(scratch(), "run.perfboard");
  const script = `trap '' TERM; setsid ${program} 100000 & wait`;
  const child = spawn(binary, ["record", "-o", file, "sh", "-c", script], { stdio: "ignore" });
  const exited = once(child, "exit");
  await eventually(() => existsSync(file) && report(file).samples > 50, "samples");
  return { program, file, child, exited };
}

function childNamed(parent, name) {
  const isIt = (pid) => {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return new RegExp(`^\\d+ \\(${name}\\) . ${parent} `).test(stat);
  };
  return processesWith(binary).find((pid) => existsSync(`/proc/${pid}`) && isIt(pid));
}

test("the program keeps its streams, and its exit status is passed on", () => {
  const result = attempt(["sh", "-c", "cat; echo err >&2; exit 7"], [], { input: "in" });
  assert.deepEqual([result.status, result.stdout], [7, "in"]);
  assert.match(result.stderr, /^err\n/);
  assert.match(problem(report(result.file), "exit-status").message, /status 7/);
});

test("the program inherits no other descriptor, and no blocked signal", () => {
  assert.equal(attempt(["sh", "-c", "ls /proc/$$/fd"]).stdout, "0\n1\n2\n");
  assert.match(attempt(["grep", "SigBlk", "/proc/self/status"]).stdout, /\t0+\n/);
});

test("a crash keeps the data and says so", () => {
  const result = attempt(["sh", "-c", `${burner} 10; kill -SEGV $$`]);
  assert.equal(result.status, 128 + 11);
  assert.match(result.stderr, /SEGV/);
  assert.ok(row(report(result.file), "burn_long").self > 0);
});

test("a program that exits at once gives a run that says it has too few samples", () => {
  const result = report(record(["true"], ["--frequency", "10"], {}));
  assert.ok(problem(result, "no-samples") ?? problem(result, "few-samples"));
});

test("at the duration the whole tree is ended, by KILL if TERM is ignored", () => {
  const program = compile("two_burns.c");
  const script = `trap '' TERM; setsid ${program} 100000 & wait`;
  const file = record(["sh", "-c", script], ["--duration", "0.5"]);
  assert.deepEqual(processesWith(program), []);
  // Sampling stopped at the duration, not 2 s later with the KILL.
  assert.ok(row(report(file), "burn_long").total < 1.5e9);
});

test("the program gets TERM first, and time to act on it", () => {
  const script = "trap 'sleep 0.1; echo cleaned; exit' TERM; while :; do :; done";
  assert.equal(attempt(["sh", "-c", script], ["--duration", "0.5"]).stdout, "cleaned\n");
});

test("what a program leaves running is ended, with a warning", () => {
  const program = compile("two_burns.c");
  const file = record(["sh", "-c", `setsid ${program} 100000 & sleep 0.1`]);
  assert.deepEqual(processesWith(program), []);
  assert.match(problem(report(file), "processes-left").message, /left 1 process running/);
});

test("Ctrl-C stops the recording and keeps the data", async () => {
  const { program, file, child, exited } = await startEndless();
  child.kill("SIGINT");
  assert.deepEqual(await exited, [0, null]);
  assert.deepEqual(processesWith(program), []);
  assert.match(output(["report", file]), /Ending .*stopped/);
});

for (const victim of ["record", "supervisor", "recorder"]) {
  test(`killing ${victim} leaves no process, and a run with names`, async () => {
    const { program, file, child, exited } = await startEndless();
    const supervisor = childNamed(child.pid, "perfboard-sup");
    const pids = {
      record: child.pid,
      supervisor,
      recorder: childNamed(supervisor, "perfboard-rec"),
    };
    process.kill(pids[victim], "SIGKILL");
    assert.notEqual((await exited)[0], 0);
    await eventually(() => processesWith(program).length === 0, "the program to end");
    const result = report(file);
    assert.ok(row(result, "burn_long").samples > 25);
    assert.ok(problem(result, "unfinished"));
  });
}

test("a recorder that hangs is given up at a later stop", async () => {
  const { file, child, exited } = await startEndless();
  process.kill(childNamed(childNamed(child.pid, "perfboard-sup"), "perfboard-rec"), "SIGSTOP");
  await eventually(() => !child.kill("SIGTERM"), "record to give up");
  assert.deepEqual(await exited, [1, null]);
  assert.ok(problem(report(file), "unfinished"));
});

test("a program that cannot start gets its cause, and an older run is kept", () => {
  const folder = scratch();
  const file = record([burner, "5"], [], { file: join(folder, "run.perfboard") });
  const before = readFileSync(file);
  const script = (name, text, mode = 0o755) => {
    writeFileSync(join(folder, name), text, { mode });
    return join(folder, name);
  };
  const cases = [
    [join(folder, "absent"), /does not exist/],
    ["no-such-program", /no program "no-such-program" in PATH/],
    [folder, /is a folder/],
    [script("plain", "#!/bin/sh\n", 0o644), /not executable[\s\S]*chmod \+x/],
    [script("windows", "#!/bin/sh\r\ntrue\r\n"), /Windows line endings/],
    [script("orphan", "#!/no/such/shell\n"), /interpreter/],
    [script("bare", "true\n"), /first line such as #!/],
  ];
  for (const [program, cause] of cases) {
    const result = attempt([program], [], { file });
    assert.equal(result.status, 1, program);
    assert.match(result.stderr, cause);
  }
  assert.deepEqual(readFileSync(file), before);
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.includes("perfboard")),
    ["run.perfboard"],
  );
});

test("bad flags are usage errors that name the flag", () => {
  for (const flags of [
    ["--duration", "soon"],
    ["--frequency", "0"],
    ["--call-stack", "lbr"],
    ["--env", "X"],
  ]) {
    const result = attempt(["true"], flags);
    assert.equal(result.status, 2);
    assert.ok(result.stderr.includes(flags[0]), result.stderr);
  }
  assert.equal(perfboard(["record", "--", "true"]).status, 2);
});

test("the directory and the environment reach the program, and values stay out of the run", () => {
  const folder = scratch();
  const flags = ["--working-dir", `${folder}/`, "--env", "WORD= top secret "];
  const result = attempt(["sh", "-c", 'echo "$PWD|$WORD|"'], flags);
  assert.equal(result.stdout, `${folder}| top secret |\n`);
  assert.ok(readFileSync(result.file).includes("WORD"));
  assert.ok(!readFileSync(result.file).includes("top secret"));
});

test("a run that is write-protected is not replaced", { skip: needsOrdinaryUser }, () => {
  const options = asOrdinaryUser();
  const file = record(["true"], [], options);
  chmodSync(file, 0o444);
  const result = attempt(["echo", "ran"], [], options);
  assert.deepEqual([result.status, result.stdout], [1, ""]);
  assert.match(result.stderr, /Cannot replace .*Permission denied/);
});

test("an ordinary user records too", { skip: needsOrdinaryUser }, () => {
  const file = record([burner, "30"], [], asOrdinaryUser());
  assertCallers(file, "burn_short", ["main", "middle"]);
  if (paranoid < 2) return;
  assert.match(problem(report(file), "kernel-not-allowed").remedy, /perf_event_paranoid=1/);

  const refused = attempt([burner], ["--range", "kernel"], asOrdinaryUser());
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /perf_event_paranoid is 2[\s\S]*sudo sysctl/);
});
