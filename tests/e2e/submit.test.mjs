// perfboard submit, and perfboard compare with runs on a server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, eventually, report, scratch } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";
import { endless, shell, skipUnlessSampling } from "./support/tasks.mjs";
import { madeRun, needsSqlite, sql } from "./support/uploads.mjs";

const server = await startServer({ flags: ["--tls"] });
after(() => server.stop());
const admin = server.addUser("admin", "admin");
const token = server.command(["token", "create", "admin"]).trim();
const cannotSample = await skipUnlessSampling(admin);
const skip = needsSqlite;
const temporary = scratch();
const settings = {
  PERFBOARD_SERVER: server.url,
  PERFBOARD_TOKEN: token,
  PERFBOARD_PIN: server.pin,
  TMPDIR: temporary,
};

/** Starts perfboard. `ended` gives { status, stdout, stderr }. */
function start(args, env = {}, cwd = undefined) {
  const child = spawn(binary, args, { cwd, env: { ...process.env, ...settings, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }
  const ended = once(child, "close").then(([status]) => ({ status, ...printed }));
  return { child, printed, ended };
}

async function expect(status, ...how) {
  const result = await start(...how).ended;
  assert.equal(result.status, status, result.stderr);
  return result;
}

const runOf = (link) => admin.get(`runs/${link.match(/#\/runs\/(\d+)/)[1]}`);

test("files are uploaded with their series and labels, and links printed", { skip }, async () => {
  const files = [madeRun(10, { name: "ä b&c.perfboard" }), madeRun(20)];
  const flags = ["--series", "a&b #1", "--label", "branch=fix/a+b=c", "--project", "Shop"];
  const { stdout } = await expect(0, ["submit", ...files, ...flags]);
  const runs = await Promise.all(stdout.trim().split("\n").map(runOf));
  assert.equal(stdout, runs.map(({ url }) => `${url}\n`).join(""));
  assert.deepEqual(
    runs.map(({ series, samples, labels, upload }) => [
      series,
      samples,
      labels.branch,
      upload.file,
    ]),
    [
      ["a&b #1", 10, "fix/a+b=c", "ä b&c.perfboard"],
      ["a&b #1", 20, "fix/a+b=c", "app.perfboard"],
    ],
  );
  assert.equal((await admin.get("tasks?project=Shop")).total, 1);
});

test("a token file works however it was saved", { skip }, async () => {
  const file = join(scratch(), "token");
  const run = madeRun(1);
  const text = `\ufeff${token}\r\n\r\n`;
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le")]) {
    writeFileSync(file, bytes);
    await expect(0, ["submit", "--token-file", file, run], { PERFBOARD_TOKEN: "stale" });
  }
});

test("mistakes are named, and nothing is submitted", { skip }, async () => {
  const run = madeRun(1);
  const notes = join(scratch(), "notes.txt");
  writeFileSync(notes, "keep");
  const cases = [
    [2, [], /Give a run file/],
    [2, [run], /No server is named/, { PERFBOARD_SERVER: "" }],
    [2, [run], /needs a token/, { PERFBOARD_TOKEN: "" }],
    [1, [run], /token/, { PERFBOARD_TOKEN: "wrong" }],
    [1, [run], /certificate/, { PERFBOARD_PIN: "" }],
    [2, [run, "--label", "commit="], /commit has no value/],
    [2, [run, "--series", ""], /--series needs a value/],
    [2, [run, "--duration", "5"], /--duration is for a task/],
    [2, ["--series", "x", "--no-wait", "--", "/bin/true"], /not both/],
    [1, ["--series", "a=b", "--", "/bin/true"], /cannot have "="/],
    [1, [run, "/bin/true"], /put -- before it/],
    [1, [notes], /notes.txt is text, but neither folded stacks/],
    [2, ["-o", notes, "--", "/bin/true"], /not replaced/],
    [1, ["--", "./absent"], /does not exist.*Paths are the node's/s],
    [1, ["--node", "nowhere", "--", "/bin/true"], /no node "nowhere"/],
  ];
  const before = (await admin.get("runs")).total;
  for (const [status, args, message, env] of cases) {
    const { stdout, stderr } = await expect(status, ["submit", ...args], env);
    assert.match(stderr, message);
    assert.equal(stdout, "");
  }
  assert.equal((await admin.get("runs")).total, before);
  assert.equal(readFileSync(notes, "utf8"), "keep");
});

test("a task is waited for, downloaded, and exits as it did", { skip: cannotSample }, async () => {
  const file = join(scratch(), "out.perfboard");
  const flags = ["--json", "-o", file, "--label", "commit=1", "--node", "local"];
  const command = ["--working-dir", "/bin", "--", "./sh", "-c", "echo oh no; exit 7"];
  const { stdout, stderr } = await expect(7, ["submit", ...flags, ...command], {}, scratch());
  const [run] = JSON.parse(stdout).runs;
  assert.deepEqual([run.state, run.status, run.labels], ["done", 7, { commit: "1" }]);
  assert.match(stderr, /Its output ends with:\n {2}oh no\n/);
  assert.equal(report(file).samples, run.samples);
});

test("a task joins a series as a copy", { skip: cannotSample }, async () => {
  const flags = ["--series", "remote", "--name", "job", "--label", "branch=main, cc=-O2,-g=1"];
  const { stdout } = await expect(0, ["submit", ...flags, "--", "/bin/true"]);
  assert.equal(stdout.trim().split("\n").length, 1);
  const run = await runOf(stdout);
  assert.deepEqual(
    [run.series, run.labels],
    ["remote", { node: "local", branch: "main", cc: "-O2,-g=1" }],
  );
  const next = await expect(0, ["submit", "--json", ...flags, "--", "/bin/true"]);
  const [{ task, number }] = JSON.parse(next.stdout).runs;
  assert.deepEqual([task, number], [run.task, 2]);
  assert.deepEqual(readdirSync(temporary), []);
});

test("a template keeps the settings that no flag changes", { skip: cannotSample }, async () => {
  const spec = { command: ["/bin/true"], frequency_hz: 123, call_stack: "fp" };
  await admin.post("templates", { name: "quick", spec });
  const { stdout } = await expect(0, ["submit", "--template", "quick", "--call-stack", "dwarf"]);
  const task = await admin.get(`tasks/${(await runOf(stdout)).task}`);
  assert.deepEqual([task.spec.frequency_hz, task.spec.call_stack], [123, "dwarf"]);
});

test("Ctrl-C stops the task, and --no-wait leaves it", { skip: cannotSample }, async () => {
  const waiting = start(["submit", "--", ...endless]);
  await eventually(() => waiting.printed.stderr.includes("recording"), "the recording");
  const left = await runOf((await expect(0, ["submit", "--no-wait", "--", "/bin/true"])).stdout);
  assert.equal(left.state, "queued");

  waiting.child.kill("SIGINT");
  const { status, stdout } = await waiting.ended;
  assert.equal(status, 130);
  assert.equal((await runOf(stdout)).state, "stopped");
  assert.equal((await admin.waitForEnd({ id: left.task })).state, "done");
});

test("an outage while it waits is survived", { skip: cannotSample }, async (t) => {
  const sockets = [];
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(new URL(server.url).port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close());

  const flag = join(scratch(), "go");
  const command = shell(`until [ -e ${flag} ]; do sleep 0.05; done`);
  const address = `https://127.0.0.1:${relay.address().port}`;
  const waiting = start(["submit", "--server", address, "--", ...command]);
  await eventually(() => waiting.printed.stdout, "the link");
  isCut = true;
  for (const socket of sockets) socket.destroy();
  await eventually(() => waiting.printed.stderr.includes("Trying again"), "the outage");
  writeFileSync(flag, "");
  isCut = false;
  const { status, stderr } = await waiting.ended;
  assert.equal(status, 0, stderr);
});

test("compare takes the latest finished run with a label, or an id", { skip }, async () => {
  const add = async (file, branch) => {
    const flags = ["--json", "--series", "gate, nightly", "--label", `branch=${branch}`];
    return JSON.parse((await expect(0, ["submit", ...flags, file])).stdout).runs[0];
  };
  const candidate = madeRun(3000);
  const unfinished = madeRun(5);
  sql(unfinished, `UPDATE facts SET value = '{"repeat": 5}' WHERE name = 'task'`);
  const latest = "latest:gate, nightly,branch=main";

  const missing = await expect(4, ["compare", "--fail-above", "10", latest, candidate]);
  assert.match(missing.stderr, /no finished run for gate, nightly,branch=main/);
  await add(madeRun(9000), "main");
  const main = await add(madeRun(1000), "main");
  await add(madeRun(8000), "other");
  await add(unfinished, "main");
  const own = await add(candidate, "main");

  const pairs = [
    [latest, candidate],
    [latest, latest],
    [main.url, `run:${own.id}`],
    [`${main.url}/flame?function=1`, candidate],
    [String(main.id), candidate],
  ];
  for (const pair of pairs) {
    const { stdout, stderr } = await expect(3, ["compare", "--json", "--fail-above=10", ...pair]);
    assert.equal(JSON.parse(stdout).baseline.server_run.id, main.id);
    assert.ok(stderr.includes(`baseline is run ${main.id} (gate, nightly, branch=main)`), stderr);
  }
  await expect(0, ["compare", main.url, candidate], { PERFBOARD_SERVER: "" });
  await expect(4, ["compare", "run:99999", candidate]);
  await expect(1, ["compare", candidate, "run:99999"]);
  assert.deepEqual(readdirSync(temporary), []);
});

test("no other fault passes for a missing baseline", { skip }, async () => {
  const file = madeRun(100);
  for (const operand of ["latest:none", "run:1"]) {
    await expect(1, ["compare", operand, file], { PERFBOARD_TOKEN: "wrong" });
    await expect(1, ["compare", operand, file], { PERFBOARD_SERVER: `${server.url}/wrong/` });
  }
  await expect(1, ["compare", "latest:none", "absent.perfboard"]);
  await expect(2, ["compare", "latest:,branch=main", file]);
  const { stderr } = await expect(2, ["compare", `${server.url}/other/#/runs/1`, file]);
  assert.match(stderr, /The link is to/);
});

test("a file that is named like a run is still a file", { skip }, async () => {
  const folder = join(madeRun(100, { name: "1" }), "..");
  const { stdout, stderr } = await expect(0, ["compare", "1", "1"], {}, folder);
  assert.match(stdout, /Baseline +1: /);
  assert.doesNotMatch(stderr, /baseline is run/);
});
