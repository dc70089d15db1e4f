// The process list, finding targets by name, and who may attach to what.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  writeFileSync,
} from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { compile, eventually, scratch } from "./support/perfboard.mjs";
import { needsRoot, problem, row } from "./support/profiles.mjs";
import { endless, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const unique = (prefix) => `${prefix}-${randomBytes(6).toString("hex")}`;
const idOf = (flag, name) => Number(execFileSync("id", [flag, name]));
const as = (name) => ({ uid: idOf("-u", name), gid: idOf("-g", name) });
const briefly = { duration_s: 0.05 };

/** A test with a server, which is skipped where that cannot sample. */
function serverTest(name, options, body) {
  test(name, options, async (t) => {
    const server = await startWithAdmin(t);
    const skip = await skipUnlessSampling(server.admin);
    return skip ? t.skip(skip) : body(t, server);
  });
}

async function start(t, program, args, options) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
  const exited = once(child, "exit");
  const end = () => child.kill("SIGKILL") && exited;
  t.after(end);
  await once(child, "spawn");
  return { pid: child.pid, stdout: child.stdout, end };
}

async function startBusy(t, { name = unique("a-busy-service"), mode = "", ...options } = {}) {
  const program = compile("service.c", undefined, { output: join(scratch(), name) });
  const service = await start(t, program, [mode], options);
  await once(service.stdout, "data");
  return { ...service, name };
}

async function startIdle(t, { mode = 0o755, ...options } = {}) {
  const name = unique("an-idle-service");
  const program = join(scratch(), name);
  copyFileSync("/bin/sleep", program);
  chmodSync(program, mode);
  return { ...(await start(t, program, ["120"], { argv0: "sleep", ...options })), name };
}

async function listed(client, { pid }) {
  return (await client.get("processes")).processes.find((each) => each.pid === pid);
}

async function sampledPids(client, { latest_run }) {
  assert.equal(latest_run.state, "done", JSON.stringify(latest_run.error));
  const { rows } = await client.get(`runs/${latest_run.id}/report?by=thread`);
  return [...new Set(rows.map(({ pid }) => pid))];
}

serverTest(
  "the list describes processes, and leaves out the server's own",
  {},
  async (t, { admin, addUser, pid }) => {
    const [busy, idle] = [await startBusy(t, { mode: "two words" }), await startIdle(t)];
    const found = await listed(admin, busy);
    assert.deepEqual(
      [found.name, found.parent, found.user, found.threads],
      [busy.name, process.pid, userInfo().username, 2],
    );
    assert.ok(found.command.endsWith(`${busy.name} 'two words'`), found.command);
    assert.ok(found.cpu_share > 0 && found.cpu_s > 0 && found.memory_bytes > 0);
    assert.equal((await listed(admin, idle)).cpu_share, 0);
    assert.equal(await listed(admin, { pid }), undefined);
    assert.match(
      (await admin.expect(400, "POST", "tasks", { pids: [pid] })).message,
      /would record/,
    );
    const { nodes } = await addUser("viewer", "viewer").get("nodes");
    assert.deepEqual(
      nodes.map(({ id, name, state }) => [id, name, state]),
      [[1, "local", "online"]],
    );
  },
);

serverTest("a name is looked up afresh for each run", {}, async (t, { admin }) => {
  const first = await startBusy(t);
  const task = await admin.runTask({ process_name: first.name, duration_s: 0.4 });
  assert.deepEqual(await sampledPids(admin, task), [first.pid]);
  const typo = await admin.expect(400, "POST", "tasks", { process_name: first.name.toUpperCase() });
  assert.equal(typo.field, "process_name");
  assert.match(typo.remedy, new RegExp(`Did you mean .*${first.name}`));

  await first.end();
  await admin.expect(400, "POST", `tasks/${task.id}/run`);
  const second = await startBusy(t, { name: first.name });
  const again = await admin.waitForEnd(await admin.post(`tasks/${task.id}/run`));
  assert.deepEqual(await sampledPids(admin, again), [second.pid]);
});

serverTest(
  "a thread's id stands for its process, and a stop leaves that running",
  {},
  async (t, { admin }) => {
    const { pid } = await startBusy(t);
    const task = await admin.post("tasks", { pids: readdirSync(`/proc/${pid}/task`).join(", ") });
    await admin.waitFor(task, (run) => run.phase === "recording" && run.samples > 0, "to record");
    await admin.post(`tasks/${task.id}/stop`);
    const { latest_run } = await admin.waitForEnd(task);
    assert.equal(latest_run.state, "stopped");
    assert.ok(row(await admin.get(`runs/${latest_run.id}/report`), "old_thread").self > 0);
    assert.match(readFileSync(`/proc/${pid}/status`, "utf8"), /^State:\s+[SR]/m);
  },
);

serverTest(
  "a while-command, a size limit or the target's exit ends a run",
  {},
  async (t, { admin }) => {
    const service = await startBusy(t);
    const pids = [service.pid];
    const outcome = ({ latest_run: { state, ending, status } }) => [state, ending, status];
    const summary = (task) => admin.get(`runs/${task.latest_run.id}/summary`);

    const loaded = await admin.runTask({
      pids,
      while_command: "sh -c 'echo $WORD; exit 7'",
      environment: { WORD: "load" },
    });
    assert.deepEqual(outcome(loaded), ["done", "while-done", 7]);
    assert.equal((await admin.get(`runs/${loaded.latest_run.id}/output`)).head, "load\n");
    assert.ok(problem(await summary(loaded), "while-failed"));
    const missing = await admin.expect(400, "POST", "tasks", { pids, while_command: "/no/such" });
    assert.equal(missing.field, "while_command");

    const limited = await admin.runTask({ pids, size_limit_mb: 0.01, frequency_hz: 5000 });
    assert.deepEqual(outcome(limited), ["done", "size-limit", null]);
    assert.ok(problem(await summary(limited), "size-limit"));

    const task = await admin.post("tasks", { pids });
    await admin.waitFor(task, (run) => run.phase === "recording", "to record");
    await service.end();
    const gone = await admin.waitForEnd(task);
    assert.deepEqual(outcome(gone), ["done", "target-gone", null]);
    assert.match((await summary(gone)).execution.text, /^The recording ended when/);
  },
);

serverTest(
  "a member reaches their own processes, and those granted",
  { skip: needsRoot },
  async (t, { admin, addUser, command }) => {
    const member = addUser("member", "member", "nobody");
    const own = await startBusy(t, { mode: "leaderless", ...as("nobody") });
    const [service, roots] = [await startIdle(t, as("daemon")), await startIdle(t)];
    const owners = async () =>
      [...new Set((await member.get("processes")).processes.map(({ user }) => user))].sort();
    assert.deepEqual(await owners(), ["nobody"]);
    const task = await member.runTask({ process_name: own.name, duration_s: 0.4 });
    assert.deepEqual(await sampledPids(member, task), [own.pid]);
    await own.end();

    const refusal = await member.expect(403, "POST", "tasks", { pids: [service.pid] });
    assert.match(`${refusal.message} ${refusal.remedy}`, /belongs to daemon.*grant/);
    for (const process_name of [service.name, service.name.slice(0, -1)]) {
      const { remedy } = await member.expect(400, "POST", "tasks", { process_name });
      assert.ok(!remedy.includes(service.name), remedy);
    }

    command(["user", "set", "member", "--service-accounts", " daemon, daemon,"]);
    assert.match(command(["user", "list"]), /nobody +daemon +member/);
    assert.throws(
      () => command(["user", "set", "member", "--service-accounts", "no-such"]),
      /no account/,
    );
    assert.ok(await listed(member, service));
    await member.expect(403, "POST", "tasks", { pids: [service.pid, roots.pid] });
    const granted = await member.runTask({ pids: [service.pid], ...briefly });
    assert.equal(granted.state, "done");

    // A grant that is taken away while a run is queued no longer holds.
    const blocker = await admin.post("tasks", { command: endless });
    await member.post(`tasks/${granted.id}/run`);
    command(["user", "set", "member", "--service-accounts", ""]);
    await admin.post(`tasks/${blocker.id}/stop`);
    const { state, error } = (await member.waitForEnd(granted)).latest_run;
    assert.deepEqual([state, error.kind], ["failed", "forbidden"]);
    assert.equal(
      (await admin.waitForEnd(await admin.post(`tasks/${granted.id}/run`))).state,
      "done",
    );
  },
);

serverTest(
  "a member cannot reach a process that hides from its owner",
  { skip: needsRoot },
  async (t, { admin, addUser }) => {
    const member = addUser("member", "member", "nobody");
    const hidden = await startIdle(t, { mode: 0o711, ...as("nobody") });
    assert.equal((await listed(admin, hidden)).user, "nobody");
    assert.equal(await listed(member, hidden), undefined);
    assert.match(
      (await member.expect(403, "POST", "tasks", { pids: [hidden.pid] })).message,
      /closed to nobody/,
    );
  },
);

serverTest(
  "the system, CPUs and cgroups are an admin's",
  { skip: needsRoot },
  async (t, { admin, addUser }) => {
    const member = addUser("member", "member", "nobody");
    assert.equal((await member.get("processes")).can_sample_system, false);
    for (const fields of [
      { system: true },
      { cpus: "0" },
      { cgroup: "/" },
      { analysis: "system" },
      { analysis: "system", command: ["/bin/true"] },
    ]) {
      assert.equal(
        (await member.expect(403, "POST", "tasks", fields)).field,
        Object.keys(fields)[0],
      );
    }
    if (!(await admin.get("processes")).can_sample_system) return t.skip("the kernel refuses it");
    assert.equal((await admin.expect(400, "POST", "tasks", { cpus: [4000] })).field, "cpus");
    assert.equal(
      (await admin.expect(400, "POST", "tasks", { cgroup: "/no/such" })).field,
      "cgroup",
    );
    const { pid } = await startBusy(t);
    assert.ok(
      (await sampledPids(admin, await admin.runTask({ system: true, duration_s: 0.4 }))).includes(
        pid,
      ),
    );
  },
);

const cgroupMount = ["unified", "", "systemd"]
  .map((name) => join("/sys/fs/cgroup", name))
  .find((path) => existsSync(join(path, "cgroup.procs")));

function cannotMakeCgroups() {
  try {
    const path = join(cgroupMount, unique("perfboard"));
    mkdirSync(path);
    rmdirSync(path);
    return false;
  } catch (error) {
    return `no cgroup can be made: ${error.code}`;
  }
}

/** Moves a process into a new cgroup. Both are gone when the test ends. */
function enclose(t, { pid, end }, cgroup) {
  const path = join(cgroupMount, cgroup);
  const top = mkdirSync(path, { recursive: true });
  t.after(async () => {
    await end();
    await eventually(() => !readFileSync(join(path, "cgroup.procs")).length, "an empty cgroup");
    for (let folder = path; folder !== dirname(top); folder = dirname(folder)) rmdirSync(folder);
  });
  writeFileSync(join(path, "cgroup.procs"), String(pid));
}

const needsCgroups = { skip: needsRoot || cannotMakeCgroups() };

serverTest(
  "a container, by its name or the start of its id",
  needsCgroups,
  async (t, { admin }) => {
    const [first, second, named] = [await startBusy(t), await startIdle(t), await startIdle(t)];
    const [prefix, name] = [randomBytes(6).toString("hex"), unique("web")];
    const id = prefix.padEnd(64, "a");
    enclose(t, first, `${unique("test")}.slice/docker-${id}.scope`);
    enclose(t, second, `${unique("test")}/${prefix.padEnd(64, "b")}`);
    enclose(t, named, `lxc.payload.${name}/init.scope`);
    const { container, container_id } = await listed(admin, first);
    assert.deepEqual([container, container_id], [null, id]);
    assert.equal((await listed(admin, named)).container, name);

    const task = await admin.runTask({ container: `${prefix}a`, duration_s: 0.4 });
    assert.deepEqual(await sampledPids(admin, task), [first.pid]);
    assert.equal((await admin.runTask({ container: name, ...briefly })).state, "done");
    assert.match(
      (await admin.expect(400, "POST", "tasks", { container: prefix })).message,
      /more than one container/,
    );
  },
);

serverTest(
  "a system unit goes before a user's of the same name",
  needsCgroups,
  async (t, { admin }) => {
    const [system, users] = [await startBusy(t), await startBusy(t)];
    const unit = unique("shop");
    enclose(t, system, `${unique("test")}.slice/${unit}.service/workers`);
    enclose(t, users, `${unique("test")}.slice/user@1000.service/app.slice/${unit}.service`);
    assert.equal((await listed(admin, users)).unit, `${unit}.service`);

    const task = await admin.runTask({ unit, duration_s: 0.4 });
    assert.deepEqual(await sampledPids(admin, task), [system.pid]);
    await system.end();
    const again = await admin.waitForEnd(await admin.post(`tasks/${task.id}/run`));
    assert.deepEqual(await sampledPids(admin, again), [users.pid]);
  },
);
