// Which OS account a program runs as, and what other users see of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chownSync, copyFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { binary, scratch } from "./support/perfboard.mjs";
import { catalogBytes } from "./support/server.mjs";
import { endless, shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const isRoot = process.getuid() === 0;
const needsRoot = { skip: !isRoot && "only root can launch as another account" };
const nobody = (flag) => Number(execFileSync("id", [flag, "nobody"]));

async function outputOf(client, task) {
  const { latest_run } = await client.waitForEnd(task);
  assert.equal(latest_run.state, "done", JSON.stringify(latest_run.error));
  return (await client.get(`runs/${latest_run.id}/output`)).head;
}

test(
  "a member's program runs as their account, and again as the caller's",
  needsRoot,
  async (t) => {
    const { admin, addUser, data } = await startWithAdmin(t);
    const member = addUser("member", "member", "nobody");
    const skip = await skipUnlessSampling(member);
    if (skip) return t.skip(skip);

    const script = `id -un; test -r ${data}/catalog.db && echo reads the catalog; ls /proc/$$/fd`;
    const task = await member.post("tasks", { command: shell(script) });
    assert.equal(await outputOf(member, task), "nobody\n0\n1\n2\n");
    const again = await admin.post(`tasks/${task.id}/run`);
    assert.match(await outputOf(admin, again), /^root\nreads the catalog\n/);

    const closed = { command: ["/bin/true"], working_dir: data };
    assert.equal((await member.expect(400, "POST", "tasks", closed)).field, "working_dir");
  },
);

test("a task's secrets and controls are its owner's and the admins'", needsRoot, async (t) => {
  const { admin, addUser, data } = await startWithAdmin(t);
  const owner = addUser("owner", "member", "nobody");
  const others = [addUser("other", "member", "nobody"), addUser("viewer", "viewer")];
  const skip = await skipUnlessSampling(owner);
  if (skip) return t.skip(skip);

  const environment = { KEY: "a-secret-value" };
  const task = await owner.runTask({ command: shell("echo $KEY"), environment });
  const [taskPath, runPath] = [`tasks/${task.id}`, `runs/${task.runs[0]}`];
  for (const client of [owner, admin]) {
    const { spec, can_manage } = await client.get(taskPath);
    assert.deepEqual([spec.environment, can_manage], [environment, true]);
    assert.equal(await outputOf(client, task), "a-secret-value\n");
  }
  for (const client of others) {
    const { spec, can_manage } = await client.get(taskPath);
    assert.deepEqual([spec.environment_names, can_manage], [["KEY"], false]);
    for (const path of ["tasks", taskPath, runPath, `${runPath}/summary`]) {
      assert.doesNotMatch(JSON.stringify(await client.get(path)), /a-secret-value/);
    }
    assert.equal((await client.get("tasks?search=a-secret-value")).total, 0);
    await client.expect(403, "GET", `${runPath}/output`);
    await client.expect(403, "POST", `${taskPath}/stop`);
    await client.expect(403, "POST", `${taskPath}/run`);
    await client.expect(403, "DELETE", taskPath);
  }

  await owner.delete(taskPath);
  assert.ok(!catalogBytes(data).includes("a-secret-value"));
});

test("a queued run fails if its user loses their account meanwhile", needsRoot, async (t) => {
  const { admin, addUser, command } = await startWithAdmin(t);
  const member = addUser("member", "member", "nobody");
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const blocker = await admin.post("tasks", { command: endless });
  const task = await member.post("tasks", { command: ["/bin/true"] });
  command(["user", "set", "member", "--no-os-account"]);
  await admin.post(`tasks/${blocker.id}/stop`);
  const { state, error } = (await member.waitForEnd(task)).latest_run;
  assert.equal(state, "failed");
  assert.match(error.remedy, /perfboard user set member --os-account/);
});

/** Options that start a server as an ordinary user, whoever runs the tests. */
function asOrdinaryUser() {
  if (!isRoot) return {};
  const home = scratch();
  const [uid, gid] = [nobody("-u"), nobody("-g")];
  chownSync(home, uid, gid);
  copyFileSync(binary, join(home, "perfboard"));
  return { uid, gid, cwd: home, binary: join(home, "perfboard"), data: join(home, "data") };
}

test("an ordinary user's server launches only as itself, and only for admins", async (t) => {
  const account = isRoot ? "nobody" : userInfo().username;
  const { admin, addUser } = await startWithAdmin(t, asOrdinaryUser());
  const fields = { command: ["id", "-un"], working_dir: "/" };
  const refusal = async (client) => (await client.expect(403, "POST", "tasks", fields)).message;
  assert.match(await refusal(addUser("member", "member", account)), /Only admins/);
  assert.match(await refusal(addUser("second", "admin", "root")), /cannot start programs as root/);

  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);
  assert.equal(await outputOf(admin, await admin.post("tasks", fields)), `${account}\n`);
});
