// The packages, installed on throw-away machines that do not have the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { machineObstacle, startMachine } from "./support/machine.mjs";
import { binary, compile, eventually, root, scratch } from "./support/perfboard.mjs";
import { Client, password, sessionClient } from "./support/server.mjs";

const lacks = (tool) =>
  spawnSync("sh", ["-c", `command -v ${tool}`]).status !== 0 && `there is no ${tool}`;
const shared = scratch();
const skip = lacks("dpkg-shlibdeps") || machineObstacle();

function pack(generator, ending) {
  const find = () => readdirSync(shared).find((name) => name.endsWith(ending));
  if (!find())
    execFileSync("cpack", ["-G", generator, "-B", shared], { cwd: dirname(binary), stdio: "pipe" });
  return find();
}

async function startServer(machine) {
  const unit = await machine.startUnit("perfboard-server.service", /Its data is in/);
  return { ...unit, url: unit.printed.match(/serving at (\S+)\//)[1] };
}

const startAgent = (machine) => machine.startUnit("perfboard-agent.service", /./);

/** Starts both services on a free port, and creates the admin with the one-time link. */
async function setUp(machine) {
  machine.run("echo 'listen = 127.0.0.1:0' >>/etc/perfboard/server.conf");
  const server = await startServer(machine);
  const [, token] = server.printed.match(/setup\?token=(\w+)/);
  const anonymous = new Client(server.url);
  const login = { name: "admin", password };
  await anonymous.expect(200, "POST", "setup", login, { Authorization: `Bearer ${token}` });
  const admin = sessionClient(server.url, await anonymous.request("POST", "login", login));
  return { server, agent: await startAgent(machine), admin };
}

const onlineNode = (client, name) =>
  eventually(async () => {
    const { nodes } = await client.get("nodes");
    return nodes.find((node) => node.name === name && node.state === "online");
  }, `${name} to be online`);

/** The main job. Returns the account that the program ran as. */
async function profile(client, node) {
  await onlineNode(client, node);
  const command = ["/bin/sh", "-c", "id -un; exec /mnt/column_sum 3"];
  const task = await client.runTask({ command, node, duration_s: 30 });
  assert.equal(task.state, "done", JSON.stringify(task.latest_run));
  const { rows } = await client.get(`runs/${task.runs[0]}/report`);
  // A VM's first touch of memory can cost its kernel more than the whole sum.
  assert.equal(rows.find(({ module }) => module !== "[kernel]").function, "sum_by_columns");
  return (await client.get(`runs/${task.runs[0]}/output`)).head.split("\n")[0];
}

const tokenClient = (machine, url, name) =>
  new Client(url, {
    Authorization: `Bearer ${machine.run(`perfboard token create ${name}`).trim()}`,
  });

compile(join(root, "examples/column_sum.c"), ["-g"], { output: join(shared, "column_sum") });

test("the .deb goes from a first profile to a team, and back out", { skip }, async (t) => {
  const install = `dpkg --no-triggers --install /mnt/${pack("DEB", ".deb")}`;
  const hub = await startMachine(t, shared, "hub.example.com");
  assert.match(hub.run(install), /perfboard serve --config.*one-time link.*perfboard-users/s);
  let { server, agent, admin } = await setUp(hub);

  await t.test("the first admin profiles as an account without rights", async () => {
    assert.equal(await profile(admin, "hub"), "perfboard-guest");
    assert.notEqual(hub.attempt("runuser -u perfboard-guest ls /var/lib/perfboard").status, 0);
  });

  await t.test("a teammate profiles as themselves once in the group; root does not", async () => {
    hub.run("useradd --create-home teammate");
    const add = "perfboard user add --role member --password-stdin";
    hub.run(`${add} dev --os-account teammate`, password);
    hub.run(`${add} boss --os-account root --node hub`, password);
    const dev = tokenClient(hub, server.url, "dev");
    const task = { command: ["/bin/true"] };
    await dev.expect(403, "POST", "tasks", task);
    hub.run("usermod -aG perfboard-users teammate");
    assert.equal(await profile(dev, "hub"), "teammate");
    await tokenClient(hub, server.url, "boss").expect(403, "POST", "tasks", task);
    assert.match(hub.attempt("runuser -u teammate perfboard user list").stderr, /with sudo/);
  });

  const leaf = await startMachine(t, shared, "leaf");
  await t.test("one line makes another machine a node, and a revocation is final", async () => {
    leaf.run(`${install}; useradd builder`);
    const waiting = await startAgent(leaf);
    const offer = await admin.post("nodes", {});
    const limits = "--accounts=builder,perfboard-guest --allow-system";
    leaf.run(`${offer.command.replace(/^sudo /, "")} ${limits} --join-only`);
    await waiting.stop();
    const joined = await startAgent(leaf);
    const node = await onlineNode(admin, "leaf");
    assert.deepEqual(node.limits.accounts, ["builder", "perfboard-guest"]);
    assert.equal(node.limits.allows_system, true);
    assert.equal(await profile(admin, "leaf"), "perfboard-guest");

    await admin.post(`nodes/${node.id}/revoke`);
    const final = joined.setting("RestartPreventExitStatus").split(" ").map(Number);
    assert.ok(final.includes(await joined.exited));
  });

  await t.test("an upgrade keeps the settings and the agent's identity", () => {
    const state = "cat /etc/perfboard/* /var/lib/perfboard-agent/identity.json";
    const before = hub.run(state);
    assert.doesNotMatch(hub.run(install), /one-time link/);
    assert.equal(hub.run(state), before);
  });

  await t.test("a backup comes back on a new installation, with its users and node", async () => {
    const token = tokenClient(hub, server.url, "dev").headers;
    hub.run("perfboard backup /root/saved.tar");
    assert.deepEqual(await Promise.all([agent.stop(), server.stop()]), [0, 0]);
    assert.match(
      hub.attempt("perfboard serve --config /etc/perfboard/server.conf").stderr,
      /belongs to/,
    );

    const [, deletion] = hub
      .run("dpkg --no-triggers --purge perfboard")
      .match(/are kept.*\n((?: {2}sudo .*\n)+)/);
    hub.run("test -s /var/lib/perfboard/catalog.db; test ! -e /etc/perfboard");
    hub.run(deletion.replaceAll("sudo ", ""));
    assert.equal(hub.run("ls /var/lib | cat - /etc/passwd /etc/group | grep perfboard || :"), "");

    hub.run(`${install}; usermod -aG perfboard-users teammate`);
    hub.run("perfboard restore --replace /root/saved.tar");
    hub.run(
      "rm -r /var/lib/perfboard; perfboard restore /root/saved.tar; perfboard-setup --rejoin",
    );
    assert.equal(hub.run("find /var/lib/perfboard ! -user perfboard -o -perm /077"), "");
    hub.run("echo 'listen = 127.0.0.1:0' >>/etc/perfboard/server.conf");
    server = await startServer(hub);
    agent = await startAgent(hub);
    assert.equal(await profile(new Client(server.url, token), "hub"), "teammate");
  });
});

test("the tarball runs from /usr/local", { skip }, async (t) => {
  const machine = await startMachine(t, shared, "local");
  const file = `/mnt/${pack("TGZ", ".tar.gz")}`;
  machine.run(`tar -C /usr/local --strip-components=1 --no-same-owner -xf ${file}`);
  machine.run("perfboard-setup");
  const { admin } = await setUp(machine);
  assert.equal(await profile(admin, "server"), "perfboard-guest");
});

test("the .rpm sets up, upgrades and leaves the data", {
  skip: skip || lacks("rpmbuild"),
}, async (t) => {
  const file = `/mnt/${pack("RPM", ".rpm")}`;
  const machine = await startMachine(t, shared, "hub");
  assert.match(machine.run(`rpm -qp --requires ${file}`), /libcapstone\.so.*libcurl\.so/s);
  assert.match(machine.run(`rpm --install --nodeps --force-debian ${file}`), /one-time link/);
  assert.match(machine.run("perfboard node list"), /joined +hub/);

  machine.run("echo 'max-running = 2' >>/etc/perfboard/server.conf");
  machine.run(`rpm --reinstall --nodeps --force-debian ${file}`);
  machine.run("grep -q '^max-running = 2' /etc/perfboard/server.conf");
  assert.match(machine.run("rpm --erase --force-debian perfboard"), /data and accounts are kept/);
  machine.run("test -s /var/lib/perfboard/catalog.db; test ! -e /usr/bin/perfboard");
});
