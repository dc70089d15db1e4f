// An agent's own limits hold against a server that has been stolen, and checks nothing.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { spawnAgent } from "./support/agents.mjs";
import { idsOf, makeFolder } from "./support/canaries.mjs";
import { binary, eventually, perfboard, scratch } from "./support/perfboard.mjs";
import { needsProgram, needsRoot } from "./support/profiles.mjs";
import { decode } from "./support/simulated_agent.mjs";

const everything = { everything: true, accounts: ["root", "daemon", "nobody"] };

/** Starts an agent whose server sends whatever the test says. */
async function startCaptiveAgent(t, flags, options) {
  const [orders, answers] = [[], new Map()];
  let lastId = 0;
  let about;
  const server = createServer(async (request, response) => {
    let answer = { id: 1, name: "captive", is_wanted: true };
    if (request.url.includes("/runs/")) {
      const id = Number(request.url.match(/runs\/(\d+)/)[1]);
      for await (const { header } of decode(request)) {
        if (header.type === "finished") answers.set(id, header);
      }
    } else {
      const body = JSON.parse(Buffer.concat(await request.toArray()));
      about = body.about ?? about;
      if (request.url.endsWith("/replies")) answers.set(body.id, body);
      if (request.url.endsWith("/poll")) {
        await new Promise((wake) => setTimeout(wake, 10));
        answer = { orders: orders.splice(0) };
      }
    }
    response.setHeader("Content-Type", "application/json").end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = ["--server", `http://127.0.0.1:${server.address().port}/`];
  const agent = spawnAgent([...address, "--token", "a".repeat(64), ...flags], options);
  t.after(() => agent.stop().finally(() => server.close()));
  await agent.waitForLog(/^Connected/m);

  function send(type, account, task) {
    const id = ++lastId;
    orders.push({ type, id, run: id, stamp: id, account, task, access: everything });
    return eventually(() => answers.get(id), `an answer to ${type}`);
  }

  /** Both asks whether a task can start and starts it, and returns the one refusal or "". */
  async function refusal(account, task) {
    const errors = [await send("check", account, task), await send("start", account, task)];
    const [checked, started] = errors.map(({ error }) => error);
    assert.deepEqual(started, checked);
    return checked ? `${checked.message}. ${checked.remedy}` : "";
  }
  return { log: agent.log, about: () => about, send, refusal };
}

/** A task that leaves a mark, and a look for that. */
function marking() {
  const mark = join(makeFolder(join(scratch(), "marks"), {}, 0o777), "mark");
  return { task: { command: ["/bin/touch", mark] }, hasRun: () => existsSync(mark) };
}

async function startIdle(t, wrapper) {
  const child = spawn("setpriv", [...wrapper, "--clear-groups", "sleep", "600"]);
  t.after(() => child.kill());
  const comm = () => readFileSync(`/proc/${child.pid}/comm`, "utf8");
  await eventually(() => comm() === "sleep\n", "a process to start");
  return child.pid;
}

test("a root agent without a list acts as nobody at all", { skip: needsRoot }, async (t) => {
  const agent = await startCaptiveAgent(t, []);
  const { task, hasRun } = marking();
  assert.match(agent.log(), /acts as no account yet.*--accounts/);
  assert.match(await agent.refusal("root", task), /does not act as root.*--accounts/);
  assert.match(
    await agent.refusal("nobody", task),
    /any other account yet.*add nobody.*--accounts/,
  );
  for (const account of ["0", "", undefined]) {
    assert.match(await agent.refusal(account, task), /has no account/);
  }
  assert.ok(!hasRun());
  for (const type of ["processes", "examples"]) {
    assert.equal((await agent.send(type, "root")).error.kind, "forbidden");
  }

  const couldSample = agent.about().can_sample;
  const { result } = await agent.send("doctor", "nobody");
  assert.deepEqual([result.can_sample, result.problems[0].kind], [false, "account-not-allowed"]);
  await agent.send("processes", "root");
  assert.equal(agent.about().can_sample, couldSample);
});

test("a list has names, ids and groups, and user id 0 only by name", {
  skip: needsRoot || needsProgram("unshare", "-m", "true"),
}, async (t) => {
  const folder = scratch();
  const extend = (name, lines) =>
    writeFileSync(join(folder, name), readFileSync(`/etc/${name}`) + lines.join("\n"));
  const users = { toor: "0:7000", ann: "7001:7000", ben: "7002:7002", cy: "7003:7003" };
  Object.assign(users, { di: "7004:7004", cy2: "7003:0", eve: "7005:7005" });
  extend(
    "passwd",
    Object.entries(users).map(([name, ids]) => `${name}:x:${ids}::/:/bin/sh`),
  );
  extend("group", ["the team:x:7000:ben,root"]);
  const script = `for name in passwd group; do mount --bind ${folder}/$name /etc/$name; done; exec "$@"`;
  const wrapper = ["unshare", "-m", "sh", "-c", script, "sh"];
  const config = join(folder, "agent.conf");
  writeFileSync(config, "\ufeffaccounts = @the team, cy 7004,,@typo\r\n");

  const agent = await startCaptiveAgent(t, ["--config", config], { wrapper });
  assert.deepEqual(agent.about().limits.accounts, ["@the team", "cy", "7004", "@typo"]);
  assert.match(agent.log(), /@typo is listed in .*no such group/);
  for (const name of ["root", "toor", "cy2", "eve"]) {
    const { task, hasRun } = marking();
    assert.ok((await agent.refusal(name, task)).includes(`\`accounts\` in the agent's ${config}`));
    assert.ok(!hasRun(), name);
  }
  if (!agent.about().can_sample) return t.skip("it cannot sample here");
  for (const name of ["ann", "ben", "cy", "di"]) {
    const { task, hasRun } = marking();
    assert.equal(await agent.refusal(name, task), "");
    assert.ok(hasRun(), name);
  }
});

test("only --allow-system reaches past the listed accounts", { skip: needsRoot }, async (t) => {
  const fenced = await startCaptiveAgent(t, ["--accounts", "nobody,daemon"]);
  const open = await startCaptiveAgent(t, ["--accounts", "nobody", "--allow-system"]);
  if (!open.about().can_sample) return t.skip("it cannot sample here");
  const attach = (pid) => ({ pids: [pid], duration_s: 0.01 });
  const listed = await startIdle(t, ["--reuid=daemon", "--regid=daemon"]);
  const outsiders = [
    await startIdle(t, ["--reuid=bin", "--regid=bin"]),
    await startIdle(t, ["--regid=root"]),
    await startIdle(t, ["--euid=nobody", "--regid=root"]),
  ];

  const { result } = await fenced.send("processes", "nobody");
  assert.equal(result.can_sample_system, false);
  assert.ok(result.processes.some(({ pid }) => pid === listed));
  assert.ok(result.processes.every(({ user }) => ["nobody", "daemon"].includes(user)));
  assert.equal(await fenced.refusal("nobody", attach(listed)), "");
  for (const pid of outsiders) {
    assert.ok(!result.processes.some((process) => process.pid === pid));
    assert.match(await fenced.refusal("nobody", attach(pid)), /runs as (bin|root).*--allow-system/);
    assert.equal(await open.refusal("nobody", attach(pid)), "");
  }
  for (const target of [{ system: true }, { cpus: [0] }, { cgroup: "/" }]) {
    assert.match(await fenced.refusal("nobody", target), /does not allow.*--allow-system/);
  }
  for (const target of [{}, { command: ["/bin/true"] }]) {
    const overview = { analysis: "system", duration_s: 0.1, ...target };
    assert.match(await fenced.refusal("nobody", overview), /does not allow.*--allow-system/);
    assert.equal(await open.refusal("nobody", overview), "");
  }
  assert.match(await open.refusal("root", { system: true }), /does not act as root/);

  const { checks } = (await fenced.send("doctor", "nobody")).result;
  const limited = checks.filter(({ remedy }) => remedy?.includes("--allow-system"));
  assert.deepEqual(
    limited.map(({ status }) => status),
    ["limited", "unavailable"],
  );
});

test("an agent that is not root acts only as itself", { skip: needsRoot }, async (t) => {
  const copy = join(scratch(), "perfboard");
  copyFileSync(binary, copy);
  const options = { ...idsOf("nobody"), binary: copy, cwd: "/" };
  const agent = await startCaptiveAgent(t, ["--accounts", "root,daemon"], options);
  const { task, hasRun } = marking();
  assert.match(agent.log(), /acts only as itself/);
  assert.deepEqual(agent.about().limits.accounts, ["nobody"]);
  assert.match(await agent.refusal("daemon", task), /runs as nobody, so it cannot act as daemon/);
  assert.ok(!hasRun());
  if (!agent.about().can_sample) return t.skip("an ordinary user cannot sample here");
  assert.equal(await agent.refusal("nobody", task), "");
  assert.ok(hasRun());
});

test("a limit that cannot be meant is refused at the start", () => {
  for (const [flag, value, message] of [
    ["--accounts", "*", /neither a name nor a @group/],
    ["--accounts", "%wheel", /neither a name nor a @group/],
    ["--program-dirs", "bin", /not the full path/],
    ["--program-dirs", "/opt/*", /not the full path/],
    ["--program-dirs", " , ", /is empty/],
  ]) {
    const { status, stderr } = perfboard(["agent", "--state", scratch(), flag, value]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
