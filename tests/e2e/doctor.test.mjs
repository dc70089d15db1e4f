// What the doctor and `record` say where a machine or an account is limited.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  compile,
  eventually,
  output,
  perfboard,
  report,
  scratch,
} from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  needsOrdinaryUser,
  needsRoot,
  paranoid,
  pretending,
  problem,
} from "./support/profiles.mjs";
import { startWithAdmin } from "./support/tasks.mjs";

/** Runs perfboard under a wrapping command. */
function under(wrapper, args, options = {}) {
  const [first, ...rest] = [...wrapper, options.binary ?? binary, ...args];
  return perfboard(rest, { ...options, binary: first });
}

function doctor(wrapper = [], options = {}) {
  const { status, stdout, stderr } = under(wrapper, ["doctor", "--json"], options);
  assert.ok(stdout, stderr);
  const result = JSON.parse(stdout);
  assert.equal(status, result.can_sample ? 0 : 1);
  return { ...result, check: Object.fromEntries(result.checks.map((each) => [each.name, each])) };
}

function record(wrapper, options = {}, flags = []) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  return { file, ...under(wrapper, ["record", "-o", file, ...flags, "--", "true"], options) };
}

/** Both name the cause, and give the same command. */
function assertRefusal(wrapper, options, cause, command) {
  const result = doctor(wrapper, options);
  const check = result.check["User-mode sampling"];
  assert.equal(result.can_sample, false);
  assert.match(check.detail, cause);
  assert.match(check.command, command);
  assert.equal(result.problems[0].command, check.command);
  const { status, stderr } = record(wrapper, options);
  assert.equal(status, 1, stderr);
  assert.match(stderr, cause);
  assert.ok(stderr.includes(check.command), stderr);
  return result;
}

/** A wrapper in whose own mount namespace a sysctl reads otherwise. The kernel's is untouched. */
function withSetting(name, value) {
  const file = join(scratch(), name);
  writeFileSync(file, `${value}\n`);
  const script = `mount --bind ${file} /proc/sys/kernel/${name} && exec "$@"`;
  return ["unshare", "--mount", "sh", "-c", script, "sh"];
}

function skipUnlessRuns([first, ...rest]) {
  return spawnSync(first, [...rest, "true"]).status !== 0 && `${first} cannot be used here`;
}

const cannotSample = perfboard(["doctor"]).status !== 0 && "this account cannot sample here";
const needsMounts = cannotSample || skipUnlessRuns(withSetting("perf_event_paranoid", 3));
const needsUser = cannotSample || needsOrdinaryUser;

test("the text has every check, and each command on a line of its own", () => {
  const { checks, machine } = doctor();
  const lines = perfboard(["doctor"])
    .stdout.split("\n")
    .map((line) => line.trim());
  assert.equal(checks.length, 21);
  assert.ok(lines[0].includes(machine.hostname));
  for (const { name, status, command } of checks) {
    assert.ok(
      lines.some((line) => line.startsWith(status) && line.includes(`${name}: `)),
      name,
    );
    assert.ok(command === null || lines.includes(command), command);
  }
  assert.equal(perfboard(["doctor", "extra"]).status, 2);
});

test("what it says of the kernel and the system is what record finds", { skip: needsUser }, () => {
  for (const options of [{}, asOrdinaryUser()]) {
    const { check, can_sample_kernel } = doctor([], options);
    const file = options.file ?? join(scratch(), "run.perfboard");
    const system = perfboard(["record", "-o", file, "--system", "--duration", "0.05"], options);
    assert.equal(can_sample_kernel, record([], options, ["--range", "kernel"]).status === 0);
    assert.equal(check["Whole-system sampling"].status === "ok", system.status === 0);
    assert.equal(check["Attaching to own processes"].status, "ok");
  }
});

test("an ordinary user gets the command for each thing", {
  skip: needsUser || (paranoid !== 2 && "the paranoid level is not 2"),
}, async (t) => {
  // Without its main thread, a process looks open to everyone.
  const bystander = spawn(compile("service.c"), ["leaderless"]);
  t.after(() => bystander.kill("SIGKILL"));
  const status = () => readFileSync(`/proc/${bystander.pid}/status`, "utf8");
  await eventually(() => /^State:\s+Z/m.test(status()), "its main thread to exit");
  const { check, problems } = doctor(["prlimit", "--nice=0"], asOrdinaryUser());
  assert.equal(check["Kernel sampling"].command, "sudo sysctl kernel.perf_event_paranoid=1");
  assert.equal(check["Whole-system sampling"].command, "sudo sysctl kernel.perf_event_paranoid=0");
  assert.match(check["Attaching to others' processes"].command, /^sudo perfboard/);
  assert.match(check["Reader priority"].command, /--nice=40/);
  assert.equal(problems[0].kind, "kernel-not-allowed");
});

test("a paranoid level of 3", { skip: needsMounts }, () => {
  const wrapper = withSetting("perf_event_paranoid", 3);
  assertRefusal(wrapper, pretending("paranoid"), /perf_event_paranoid is 3/, /paranoid=2$/);
});

test("a seccomp filter, however it refuses", { skip: cannotSample }, () => {
  const forbid = compile("forbid_perf.c");
  for (const answer of ["eperm", "enosys", "kill"]) {
    const { check } = assertRefusal([forbid, answer], {}, /seccomp filter/, /docker|systemctl/);
    assert.equal(check.Seccomp.status, "unavailable");
  }
  assert.match(doctor([forbid, "allow"]).check.Seccomp.detail, /allows perf events/);
  assert.equal(record([forbid, "allow"]).status, 0);
});

test("a low limit on open files", { skip: cannotSample }, () => {
  assert.equal(doctor(["prlimit", "--nofile=1024"]).check["Open-file limit"].status, "limited");
  assertRefusal(["prlimit", "--nofile=8"], {}, /open files/, /prlimit .*--nofile/);
  // Wherever the descriptors run out, the cause is named.
  for (let limit = 9; limit < 32; limit++) {
    const { status, stderr } = record(["prlimit", `--nofile=${limit}`]);
    if (status !== 0) assert.match(stderr, /open files[\s\S]*prlimit/, `at ${limit}: ${stderr}`);
  }
});

test("a small budget of locked memory", {
  skip: needsUser || (paranoid < 0 && "there is no budget"),
}, (t) => {
  const [wrapper, options] = [["prlimit", "--memlock=0"], asOrdinaryUser()];
  const { check, can_sample } = doctor(wrapper, options);
  if (!can_sample) return t.skip("other recordings of the account hold its whole budget");
  if (check["Buffer size"].status === "ok") return t.skip("kernel.perf_event_mlock_kb is ample");
  assert.match(check["Buffer size"].detail, /KiB deep.*ulimit -l is 0/);
  assert.match(check["Buffer size"].command, /^sudo sysctl kernel.perf_event_mlock_kb=\d+$/);
});

test("no locked memory at all", { skip: cannotSample }, () => {
  assertRefusal([], pretending("no-locked-memory"), /lock enough memory/, /perf_event_mlock_kb=/);
});

test("a capped sample rate", { skip: needsMounts }, () => {
  const wrapper = withSetting("perf_event_max_sample_rate", 500);
  const { status, detail, command } = doctor(wrapper).check["Highest sample rate"];
  assert.deepEqual([status, detail.split(";")[0]], ["limited", "500 Hz"]);
  assert.match(command, /perf_event_max_sample_rate=/);
  const { remedy } = problem(report(record(wrapper).file), "frequency-capped");
  assert.match(remedy, /sudo sysctl kernel.perf_event_max_sample_rate=999/);
});

test("a kernel that refuses only the real sampling event", { skip: cannotSample }, () => {
  const options = pretending("no-stack-copies");
  assert.equal(doctor([], options).can_sample, false);
  assert.equal(record([], options).status, 1);
});

test("optional features are limits, not failures", { skip: cannotSample }, () => {
  const { check, can_sample } = doctor([], pretending("old-kernel"));
  const statuses = ["Build ids in records", "Lost-sample counts"].map((name) => check[name].status);
  assert.deepEqual([can_sample, ...statuses], [true, "limited", "limited"]);
  assert.equal(doctor([], pretending("pmu")).has_pmu, true);
  assert.equal(doctor([], pretending("no-pmu")).check["Hardware counters"].status, "unavailable");
});

test("debuginfod's URLs are noticed, and never shown", () => {
  const env = { ...process.env, DEBUGINFOD_URLS: "http://user:secret@127.0.0.1/" };
  assert.match(doctor([], { env }).check.Debuginfod.detail, /Servers are set|library is missing/);
  assert.doesNotMatch(perfboard(["doctor"], { env }).stdout, /secret/);
  assert.equal(
    doctor([], { env: { ...env, DEBUGINFOD_URLS: " " } }).check.Debuginfod.status,
    "limited",
  );
});

test("the node's doctor is the same, within the user's role", {
  skip: needsRoot || cannotSample,
}, async (t) => {
  const { admin, addUser } = await startWithAdmin(t);
  const statuses = ({ checks }) =>
    Object.fromEntries(checks.map(({ name, status }) => [name, status]));
  const local = statuses(JSON.parse(output(["doctor", "--json"])));
  assert.deepEqual(statuses(await admin.get("doctor")), local);
  assert.deepEqual(statuses(await addUser("member", "member", "nobody").get("doctor")), {
    ...local,
    "Attaching to others' processes": "limited",
    "Whole-system sampling": "unavailable",
  });
});
