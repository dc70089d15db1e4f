// Each rule on a program that earns it, and on a near miss that must not.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { compile, output, perfboard, record, report, root, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  lineOf,
  needsKernel,
  needsOrdinaryUser,
  needsProgram,
} from "./support/profiles.mjs";
import { counter, whenUndisturbed } from "./support/verdicts.mjs";

const habits = compile("habits.c");
const user = needsOrdinaryUser ? null : asOrdinaryUser();
const WAIT = ["--analysis", "wait"];
// More samples from less time.
const BRISK = ["--frequency", "2000"];

const findingsOf = (file) => report(file).findings.filter(({ verdict }) => !verdict);
const find = (command, flags = BRISK, options = {}) => findingsOf(record(command, flags, options));
const described = (findings) => JSON.stringify(findings, null, 1);

function only(findings, kind) {
  assert.deepEqual(
    findings.map((finding) => finding.kind),
    [kind],
    described(findings),
  );
  const [{ share, evidence, advice, text }] = findings;
  assert.ok(share > 0 && share <= 1 && evidence.length > 0 && advice && text, described(findings));
  return findings[0];
}

function assertNone(findings) {
  assert.deepEqual(findings, []);
}

function assertAt(finding, source, mark) {
  const line = lineOf(source, mark);
  assert.ok(finding.file?.endsWith(source) && finding.line === line, described(finding));
  assert.equal(finding.link.view, "source");
  assert.equal(finding.link.parameters.line, String(line));
}

const RULES = [
  ["allocator-heavy", "allocates", "allocates-seldom"],
  ["copy-heavy", "copies", "copies-seldom"],
  ["tiny-syscalls", "reads", "reads-blocks"],
  ["tiny-syscalls", "asks", "asks-seldom"],
  ["lock-contention", "spins", "spins-alone"],
];

for (const [kind, habit, nearMiss] of RULES) {
  test(`${kind} is found at the line that ${habit}, and not if it ${nearMiss}`, () => {
    assertAt(only(find([habits, habit, "150"]), kind), "habits.c", `/* ${habit} */`);
    assertNone(find([habits, nearMiss, "100"]));
  });
}

test("page faults are found at the line that faults", { skip: needsKernel }, () => {
  assertAt(only(find([habits, "faults", "150"]), "page-fault-heavy"), "habits.c", "/* faults */");
  assertNone(find([habits, "keeps-pages", "100"]));
  assertNone(find([habits, "fills"]));
});

test("without the kernel's samples, counts tell", { skip: needsOrdinaryUser }, () => {
  const flags = [...BRISK, "--range", "user"];
  assert.match(only(find([habits, "faults"], flags, user), "page-fault-heavy").text, /up to/);
  assertNone(find([habits, "fills"], flags, user));
  assertAt(
    only(find([habits, "writes"], flags, user), "tiny-syscalls"),
    "habits.c",
    "/* writes */",
  );
  assertNone(find([habits, "writes-seldom", "100"], flags, user));
  assertNone(find([habits, "reads-blocks", "100"], flags, user));
});

test("dd's small reads and writes are named together", () => {
  const copy = (size, count) => [
    "dd",
    "if=/dev/zero",
    "of=/dev/null",
    `bs=${size}`,
    `count=${count}`,
  ];
  assert.match(only(find(copy(512, 300_000)), "tiny-syscalls").text, /^Small reads and writes /);
  assertNone(find(copy("1M", 2000)));
});

const noPython = needsProgram("python3");
test("Python's threads get advice for its own lock", { skip: noPython || needsKernel }, () => {
  const script = `import threading
for _ in range(3): threading.Thread(target=lambda: sum(i * i for i in range(10**6))).start()`;
  const findings = find(["python3", "-c", script], WAIT);
  const finding = findings.find(({ lock }) => lock === "GIL");
  assert.match(finding?.advice ?? described(findings), /multiprocessing/);
});

test("a contended mutex is found in a hotspot run, which offers a wait analysis", (t) => {
  assertNone(find([habits, "locks-alone", "200"]));
  // Threads that get only one CPU between them queue for that instead of for the mutex.
  const hadCpus = (file) => {
    const result = report(file);
    return counter(result, "run-queue-time") < 1.4 * counter(result, "task-clock");
  };
  const attempt = () => record([habits, "locks", "400"], BRISK, user ?? {});
  whenUndisturbed(t, attempt, hadCpus, (file) =>
    assert.equal(only(findingsOf(file), "lock-contention").next_analysis, "wait"),
  );
});

test("uneven threads are compared only if they do the same work at the same time", () => {
  const finding = only(find([habits, "uneven", "150"]), "uneven-threads");
  assert.equal(finding.link.view, "timeline");
  assert.equal(finding.link.parameters.threads.split(",").length, 4);
  for (const nearMiss of ["even", "differs", "takes-turns"]) {
    assertNone(find([habits, nearMiss, "100"]));
  }
});

test("too few samples give no finding", () => {
  assertNone(find([habits, "allocates", "100"], ["--frequency", "99"]));
});

test("without call stacks a finding has no place, and says why", () => {
  const flags = [...BRISK, "--call-stack", "none"];
  const finding = only(find([habits, "copies", "100"], flags), "copy-heavy");
  assert.equal(finding.function, null);
  assert.match(finding.evidence.at(-1), /no call stacks/);
});

test("a stripped C library's routines are known", { skip: needsProgram("objcopy", "-V") }, () => {
  const [library] = execFileSync("ldd", [habits], { encoding: "utf8" }).match(/\/\S*libc\.so\.6/);
  const folder = scratch();
  const unlinked = ["-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", "-R", ".gnu_debugdata"];
  execFileSync("objcopy", ["--strip-all", ...unlinked, library, join(folder, "libc.so.6")]);
  for (const [kind, habit] of RULES.slice(0, 2)) {
    const findings = find(["env", `LD_LIBRARY_PATH=${folder}`, habits, habit, "100"]);
    assertAt(only(findings, kind), "habits.c", `/* ${habit} */`);
  }
});

test("in C++ the place is past the standard library's inlined code", () => {
  const program = compile("habits.cpp");
  assertAt(only(find([program, "allocates"]), "allocator-heavy"), "habits.cpp", "// allocates");
  assertAt(only(find([program, "copies"]), "copy-heavy"), "habits.cpp", "// copies");
});

const noGo = needsProgram("go", "version");
test("in Go the place is past the runtime, and threads do not count", { skip: noGo }, () => {
  const program = join(scratch(), "habits");
  execFileSync("go", ["build", "-o", program, join(root, "tests/programs/habits.go")]);
  const findings = find([program, "allocates"]);
  const finding = findings.find(({ kind }) => kind === "allocator-heavy");
  assertAt(finding, "habits.go", "// allocates");
  assert.ok(!findings.some(({ kind }) => kind === "uneven-threads"), described(findings));
});

test("a debug build of Rust is not optimised", { skip: needsProgram("rustc", "-V") }, () => {
  const build = (...flags) => {
    const program = join(scratch(), "habits");
    execFileSync("rustc", ["-g", ...flags, "-o", program, join(root, "tests/programs/habits.rs")]);
    return program;
  };
  assert.match(only(find([build(), "computes"]), "unoptimised").advice, /--release/);
  assertAt(only(find([build("-O"), "allocates"]), "allocator-heavy"), "habits.rs", "// allocates");
});

for (const [compiler, ...flags] of [
  ["gcc", "-O0"],
  ["gcc", "-O2", "-O0"],
  ["gcc", "-Og"],
  ["gcc", "-O2", "-fno-omit-frame-pointer"],
  ["clang", "-O0"],
  ["clang", "-O1"],
  ["clang", "-O2", "-fno-omit-frame-pointer", "-gdwarf-3"],
]) {
  const isPlain = flags.at(-1) === "-O0";
  const skip = needsProgram(compiler, "--version");
  test(`${compiler} ${flags.join(" ")} is ${isPlain ? "not " : ""}optimised`, { skip }, () => {
    const program = compile("habits.c", ["-g", ...flags], { compiler });
    const findings = find([program, "copies-seldom", "50"]);
    if (isPlain) assert.equal(only(findings, "unoptimised").function, "compute");
    else assertNone(findings);
  });
}

test("unoptimised code that is not hot is no finding", () => {
  only(find([compile("habits.c", ["-g"]), "copies", "100"]), "copy-heavy");
});

test("record and report print a finding", () => {
  const file = join(scratch(), "run.perfboard");
  const { stderr } = perfboard(["record", "-o", file, "--", habits, "copies", "150"]);
  const line = /^Finding +Copy-heavy: .* in copy \(habits\.c:\d+\)\.$/m;
  assert.match(stderr, line);
  assert.match(output(["report", file]), line);
  assert.match(output(["report", file]), /^Try +Copy less/m);
  // A finding is of the whole run.
  assert.deepEqual(report(file, ["--drop", "copy"]).findings, report(file).findings);
});

const example = (name) => compile(join(root, "examples", `${name}.c`));

function assertLessWaiting(before, after) {
  const { change, text } = JSON.parse(output(["compare", "--json", before, after]));
  assert.ok(change < 0, text);
}

test("the example of a contended lock names its lock and line, and its cure has no finding", () => {
  const [before, after] = ["lock_wide", "lock_narrow"].map((name) =>
    record([example(name), "40"], WAIT),
  );
  const finding = only(findingsOf(before), "lock-contention");
  assert.equal(finding.lock, "total_lock");
  assertAt(finding, join(root, "examples/lock_wide.c"), "pthread_mutex_lock");
  const cured = findingsOf(after);
  assert.ok(!cured.some(({ kind }) => kind === "lock-contention"), described(cured));
  assertLessWaiting(before, after);
});

test("the example of synchronous writes waits for the disk, and its cure does not", (t) => {
  const folder = scratch();
  const files = ["sync_each", "sync_batch"].map((name) =>
    record([example(name), "1000", folder], WAIT),
  );
  const before = report(files[0]);
  assert.deepEqual(readdirSync(folder), []);
  if (!before.counters.some(({ name, value }) => name === "write-bytes" && value > 1e6)) {
    t.skip("the folder for temporary files is not on a disk");
    return;
  }
  const finding = before.findings.find(({ kind }) => kind === "synchronous-writes");
  assert.ok(finding, described(before.findings));
  assertAt(finding, join(root, "examples/sync_each.c"), "fsync(");
  assertNone(findingsOf(files[1]));
  assertLessWaiting(...files);
});
