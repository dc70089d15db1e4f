// What a system analysis records: whose figures are whose, and with which rights.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, compile, perfboard, record, report, scratch } from "./support/perfboard.mjs";
import { asOrdinaryUser, MS, needsProgram, needsRoot } from "./support/profiles.mjs";

const SYSTEM = ["--analysis", "system"];
const everyRow = (file) => report(file, ["--limit", "0"]).system.processes.rows;

test("the configuration is the machine's", { skip: needsProgram("lscpu", "-V") }, () => {
  const { cpu, caches, memory } = report(record(["true"], SYSTEM)).system.configuration;
  const lscpu = (...flags) => execFileSync("lscpu", flags, { encoding: "utf8" });
  const distinct = (column) => new Set(lscpu(`-p=${column}`).match(/^\d+$/gm)).size;
  const cacheBytes = lscpu("--bytes", "--caches=ALL-SIZE").match(/\d+/g) ?? [];
  const sum = (numbers) => numbers.reduce((left, right) => left + Number(right), 0);

  assert.equal(cpu.online, cpus().length);
  assert.deepEqual([cpu.cores, cpu.sockets], [distinct("CORE"), distinct("SOCKET")]);
  assert.equal(sum(caches.map((cache) => cache.size_bytes * cache.count)), sum(cacheBytes));
  assert.equal(memory.total_bytes, totalmem());
});

test("a process has its own figures, not its children's, and no arguments", (t) => {
  const written = join(dirname(binary), `system-recording-${process.pid}`);
  t.after(() => rmSync(written, { force: true }));
  const script = `echo $$ > pid; "$0" 1 300; dd if=/dev/zero of="$1" bs=1M count=8; sleep 1.3`;
  const cwd = scratch();
  const bystander = spawn("sh", ["-c", "read line", "s3cr3t-argument"]);
  t.after(() => bystander.kill());
  const file = record(["sh", "-c", `${script}; :`, compile("many_threads.c"), written], SYSTEM, {
    cwd,
  });
  const rows = everyRow(file);
  const shell = rows.find(({ pid }) => pid === Number(readFileSync(join(cwd, "pid"), "utf8")));

  assert.equal(shell.name, "sh");
  assert.ok(shell.ended);
  assert.ok(shell.cpu_ns < 100 * MS, `the shell has ${shell.cpu_ns} ns`);
  assert.ok(shell.write_bytes < 1 << 20, `the shell wrote ${shell.write_bytes} bytes`);
  assert.equal(rows.find(({ pid }) => pid === bystander.pid).ended, false);
  assert.doesNotMatch(JSON.stringify(rows), /s3cr3t/);
});

test("a process's name may hold any bytes", async (t) => {
  const names = ["<img src=x>", "a) R 1 (b", "two\nlines", "caf\\351"];
  const children = names.map((name) => {
    const script = `printf "$0" > /proc/$$/comm; echo; read line`;
    return spawn("sh", ["-c", script, name]);
  });
  t.after(() => {
    for (const child of children) child.kill();
  });
  await Promise.all(children.map((child) => once(child.stdout, "data")));
  const rows = everyRow(record(["true"], SYSTEM));
  const found = children.map((child) => rows.find(({ pid }) => pid === child.pid));

  assert.deepEqual(
    found.map(({ name }) => name),
    names.map((name) => name.replace("\\351", "\ufffd")),
  );
  assert.ok(found.every((row) => row.threads === 1 && row.resident_bytes > 0));
});

test("a command that is too brief for any reading is listed all the same", () => {
  const file = record([compile("many_threads.c"), "2", "100"], SYSTEM);
  const row = everyRow(file).find(({ name, ended }) => name === "many_threads" && ended);
  assert.ok(row.cpu_ns >= 170 * MS, `it has ${row.cpu_ns} ns`);
});

test("it needs no perf events, and passes on the command's status", () => {
  const file = join(scratch(), "run.perfboard");
  const command = ["kill", binary, "record", "-o", file, ...SYSTEM, "--", "sh", "-c", "exit 7"];
  assert.equal(perfboard(command, { binary: compile("forbid_perf.c") }).status, 7);
  assert.ok(report(file).system.memory.figures.free.mean > 0);
});

test("to an ordinary user, others' I/O is unknown and not zero", { skip: needsRoot }, () => {
  const rows = everyRow(record(["sleep", "0.1"], SYSTEM, asOrdinaryUser()));
  const ours = rows.find(({ pid }) => pid === process.pid);
  assert.deepEqual([ours.account, ours.write_bytes], ["root", null]);
  assert.ok(ours.resident_bytes > 0);
  assert.ok(rows.some((row) => row.account === "nobody" && row.write_bytes !== null));
});
