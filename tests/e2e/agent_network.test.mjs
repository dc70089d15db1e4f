// A server and two agents, each in a network namespace of its own, over TLS.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { allowOnNodes, ownAccount, spawnAgent } from "./support/agents.mjs";
import { compile, eventually } from "./support/perfboard.mjs";
import { assertWholeAndOnce, startGatedRun } from "./support/remote_runs.mjs";
import { startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

const serverAddress = "10.73.0.1";

function run(line, wrapper = []) {
  const [program, ...args] = [...wrapper, ...line.split(" ")];
  execFileSync(program, args);
}

/** Makes a namespace that is plugged into the server's bridge for as long as the test `t` runs. */
async function addMachine(t, number) {
  const holder = spawn("unshare", ["--net", "sh", "-c", "echo made; exec cat"]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  const wrapper = ["nsenter", "--net", "--target", String(holder.pid)];
  const port = `port${number}`;
  run(`ip link add ${port} type veth peer name eth0 netns ${holder.pid}`);
  run(`ip link set ${port} master hub up`);
  run(`ip address add 10.73.0.${number}/24 dev eth0`, wrapper);
  run("ip link set eth0 up", wrapper);
  return {
    wrapper,
    // The machine's own interface stays up, so it learns of this only from the silence.
    cut: () => run(`ip link set ${port} nomaster`),
    restore: () => run(`ip link set ${port} master hub`),
  };
}

async function joinMachine(t, admin, name, number) {
  const machine = await addMachine(t, number);
  const { node, command } = await admin.post("nodes", { name });
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" })
    .trim()
    .split("\n");
  assert.deepEqual(words.slice(0, 3), ["sudo", "perfboard", "agent"]);
  assert.ok(words.includes("--pin"), command);
  const flags = [...words.slice(3), "--accounts", ownAccount];
  const agent = spawnAgent(flags, { wrapper: machine.wrapper, env: { PATH: process.env.PATH } });
  t.after(() => agent.stop());
  await agent.waitForLog(new RegExp(`Connected to https://${serverAddress}:\\d+/ as ${name}`));
  return { ...agent, ...machine, id: node.id };
}

async function compareNodes(admin) {
  const command = [compile("two_burns.c"), "40"];
  const task = await admin.post("tasks", { command, nodes: ["east", "west"] });
  const { history } = await eventually(async () => {
    const now = await admin.get(`tasks/${task.id}`);
    return !["queued", "running"].includes(now.state) && now;
  }, "both runs to end");
  assert.deepEqual(history.map(({ node, state }) => `${node.name} ${state}`).sort(), [
    "east done",
    "west done",
  ]);
  const { rows } = await admin.get(`compare?baseline=${task.runs[0]}&candidate=${task.runs[1]}`);
  const [long, short] = ["burn_long", "burn_short"].map((name) =>
    rows.find((row) => row.function === name),
  );
  for (const side of ["baseline", "candidate"])
    assert.ok(long[side] > short[side] && short[side] > 0);
}

async function cutLinkDuringRun(server, admin, machine) {
  const gated = await startGatedRun(admin, machine);
  const samplesBefore = await gated.waitForSamples();
  machine.cut();
  await machine.waitForLog(/Not connected.*Cannot reach/);
  gated.finish();
  await machine.waitForLog(new RegExp(`Run ${gated.id} has ended`));
  assert.equal((await admin.get(`runs/${gated.id}`)).state, "running");

  machine.restore();
  await assertWholeAndOnce(server, admin, gated, machine.log);
  assert.ok((await admin.get(`runs/${gated.id}`)).samples > samplesBefore);
}

async function testTwoMachines(t) {
  run("ip link set lo up");
  // With a port's address for its own, it would go on hearing that port after a cut.
  run("ip link add hub address 02:00:00:00:00:01 type bridge");
  run(`ip address add ${serverAddress}/24 dev hub`);
  run("ip link set hub up");
  const server = await startServer({ flags: ["--tls", "--listen", `${serverAddress}:7373`] });
  const admin = server.addUser("admin", "admin");
  t.after(() => server.stop());
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);
  allowOnNodes(server, "admin");
  await joinMachine(t, admin, "east", 2);
  const west = await joinMachine(t, admin, "west", 3);

  await t.test("a task runs on both, and the runs are compared", () => compareNodes(admin));
  await t.test("a run outlasts a cut link, and arrives whole and once", () =>
    cutLinkDuringRun(server, admin, west),
  );
}

const title = "two machines that have joined a server";

// The file runs itself again in a new namespace, so the machine's own network is never touched.
if (process.argv[2] === "isolated") {
  test(title, testTwoMachines);
} else {
  const trial = "ip link add hub type bridge && ip link add one type veth peer name two";
  if (spawnSync("unshare", ["--net", "sh", "-c", trial]).status === 0) {
    const again = ["--net", process.execPath, process.argv[1], "isolated"];
    process.exitCode = spawnSync("unshare", again, { stdio: "inherit" }).status ?? 1;
  } else {
    test(title, { skip: "it needs root, iproute2, and a kernel with veth and bridge" });
  }
}
