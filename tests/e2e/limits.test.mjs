// The first table of docs/limits.md. What is at a limit works, and what is just past it is refused
// or cut, under a cap on memory and CPU time.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { writeRun } from "./support/generated_run.mjs";
import { saved } from "./support/imports.mjs";
import { binary, compile, isSanitized, perfboard, report, scratch } from "./support/perfboard.mjs";
import { endless, shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";
import { madeRun, needsSqlite, sql, upload } from "./support/uploads.mjs";

const MIB = 1 << 20;
const hasShadow = isSanitized();
// A sanitizer's shadow memory counts as data. So do the stacks of a server's threads.
const cap = (megabytes) => [
  "prlimit",
  "--cpu=30",
  ...(hasShadow ? [] : [`--data=${megabytes * MIB}`]),
];
const startCapped = (t, flags = []) => startWithAdmin(t, { wrapper: cap(1024), flags });

function runCapped(...words) {
  const [prlimit, ...limits] = cap(256);
  return perfboard([...limits, binary, ...words], { binary: prlimit });
}

function importCapped(text) {
  const file = join(scratch(), "run.perfboard");
  return { file, ...runCapped("import", saved(text), "-o", file) };
}

/** The first line of the answer to an upload's headers. */
async function announceUpload(t, { url, admin }, bytes) {
  const socket = connect(new URL(url).port, "127.0.0.1");
  t.after(() => socket.destroy());
  const head = [
    "POST /api/v1/runs HTTP/1.1",
    "Host: localhost",
    `Authorization: ${admin.headers.Authorization}`,
    "Expect: 100-continue",
    `Content-Length: ${bytes}`,
  ];
  socket.write(`${head.join("\r\n")}\r\n\r\n`);
  const [answer] = await once(socket, "data");
  socket.destroy();
  return String(answer).split("\r\n")[0];
}

test("an upload of 1 GiB", async (t) => {
  const server = await startCapped(t);
  assert.match(await announceUpload(t, server, 1024 * MIB), / 100 /);
  assert.match(await announceUpload(t, server, 1024 * MIB + 1), / 413 /);
});

test("the samples that fit --max-run-memory, at 48 bytes each", {
  skip: needsSqlite,
}, async (t) => {
  const { admin } = await startCapped(t, ["--max-run-memory", "1MB"]);
  const fitting = Math.floor(MIB / 48);
  await upload(admin, madeRun(fitting - 100));
  assert.match((await upload(admin, madeRun(fitting + 1), "", 413)).remedy, /--max-run-memory/);
});

test("a file that only claims more samples than its size allows", { skip: needsSqlite }, () => {
  const file = madeRun(1000);
  sql(file, "UPDATE chunks SET row_count = 12000000 WHERE table_name = 'samples'");
  assert.equal(runCapped("report", file).status, 1);
});

test("a stack of 65,536 frames", () => {
  const stack = (depth) => `main;rest 1\n${"a;b;".repeat(depth).slice(0, 2 * depth - 1)} 10\n`;
  const [deepest, deeper] = [importCapped(stack(65536)), importCapped(stack(65537))];
  assert.equal(JSON.parse(runCapped("report", "--json", deepest.file).stdout).total, 11);
  for (const format of ["svg", "html", "pprof", "speedscope"]) {
    const { status, stderr } = runCapped(
      "export",
      "--format",
      format,
      "-o",
      `${deepest.file}.${format}`,
      deepest.file,
    );
    assert.equal(status, 0, stderr);
  }
  assert.equal(report(deeper.file).total, 1);
  assert.match(deeper.stderr, /line 2/i);
});

test("a function's name of 64 KiB in an import, and of 1 MiB in a run", {
  skip: needsSqlite,
}, () => {
  const nameOf = (bytes) => report(importCapped(`${"n".repeat(bytes)} 1\n`).file).rows[0].function;
  assert.equal(nameOf(65536), "n".repeat(65536));
  assert.equal(nameOf(65537), `${"n".repeat(65536)}…`);

  const withString = (bytes) =>
    runCapped("report", writeRun(["", "n".repeat(bytes)], {}, { run: {} }));
  assert.doesNotMatch(withString(MIB).stderr, /limit of 1 MiB/);
  assert.match(withString(MIB + 1).stderr, /limit of 1 MiB/);
});

test("a task's name of 400 bytes", async (t) => {
  const { admin } = await startCapped(t);
  const named = (bytes) => ({
    name: "template",
    spec: { command: ["true"], name: "n".repeat(bytes) },
  });
  assert.match((await admin.expect(400, "POST", "templates", named(401))).message, /400 bytes/);
  await admin.post("templates", named(400));
});

test("a source file of 16 MiB, and 128 KiB of output", async (t) => {
  const { admin } = await startCapped(t);
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const source = join(scratch(), "spin.c");
  const code = "int main(void) { for (volatile int i = 0; i < 100000000; i++); }\n";
  const sourceOf = async (bytes) => {
    writeFileSync(source, code.padEnd(bytes, `${" ".repeat(9999)}\n`));
    const { runs } = await admin.runTask({
      command: [compile(source)],
      duration_s: 0.5,
      range: "user",
    });
    const { rows } = await admin.get(`runs/${runs[0]}/report?search=main`);
    return (await admin.get(`runs/${runs[0]}/source?function=${rows[0].function_id}`)).files[0];
  };
  assert.equal((await sourceOf(16 * MIB)).status, "found");
  assert.equal((await sourceOf(16 * MIB + 1)).status, "too-large");

  for (const dropped of [0, 1]) {
    const { runs } = await admin.runTask({ command: shell(`yes | head -c ${131072 + dropped}`) });
    assert.equal((await admin.get(`runs/${runs[0]}/output`)).dropped_bytes, dropped);
  }
});

test("a queue of 1000 runs", async (t) => {
  const { admin } = await startCapped(t);
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  await admin.waitFor(
    await admin.post("tasks", { command: endless }),
    (run) => run.state === "running",
    "to run",
  );
  const queueFifty = async () => {
    for (let count = 0; count < 50; count++) await admin.post("tasks", { command: ["/bin/true"] });
  };
  await Promise.all(Array.from({ length: 20 }, queueFifty));
  await admin.expect(429, "POST", "tasks", { command: ["/bin/true"] });
});

test("ten seconds' worth of --max-request-rate, for each user", async (t) => {
  const server = await startCapped(t, ["--max-request-rate", "2"]);
  const other = server.addUser("other", "viewer");
  const started = performance.now();
  let answer;
  let count = -1;
  do {
    answer = await server.admin.request("GET", "session");
    count++;
  } while (answer.status === 200 && count < 1000);

  const refilled = (2 * (performance.now() - started)) / 1000;
  assert.deepEqual([answer.status, answer.headers["retry-after"]], [429, "1"]);
  assert.ok(count >= 20 && count <= 20 + refilled, `${count} were let in`);
  await other.get("session");
});
