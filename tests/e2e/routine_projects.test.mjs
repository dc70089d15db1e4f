// Projects and templates.
import assert from "node:assert/strict";
import { test } from "node:test";
import { quick } from "./support/routine.mjs";
import { shell, skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const needsRoot = { skip: process.getuid() !== 0 && "only a root server lets members launch" };

async function outputOf(client, fields) {
  const { latest_run } = await client.runTask(fields);
  return (await client.get(`runs/${latest_run.id}/output`)).head;
}

test("projects group tasks, and a deleted one leaves them", async (t) => {
  const { admin, addUser } = await startWithAdmin(t);
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);
  const listed = async (project) =>
    (await admin.get(`tasks?project=${encodeURIComponent(project)}`)).tasks.map(({ id }) => id);

  const first = await admin.runTask({ ...quick, project: " Köln & <b>\r\n" });
  const second = await admin.runTask({ ...quick, project: "\u202aKÖ\u00adLN & <B>" });
  const loose = await admin.runTask({ ...quick, project: "" });
  assert.deepEqual(
    [first.project, second.project, loose.project],
    ["Köln & <b>", "Köln & <b>", null],
  );
  assert.deepEqual(await listed(" köln & <b>\r\n"), [second.id, first.id]);
  assert.deepEqual(await listed("- "), [loose.id]);
  assert.deepEqual(await listed("unknown"), []);

  for (const project of [7, "x".repeat(81), "two\nlines"]) {
    assert.equal(
      (await admin.expect(400, "POST", "tasks", { ...quick, project })).field,
      "project",
    );
  }
  await admin.expect(400, "POST", "tasks", { command: ["/missing"], project: "Stray" });
  const { projects } = await admin.get("projects");
  assert.deepEqual(
    projects.map(({ name, tasks }) => [name, tasks]),
    [["Köln & <b>", 2]],
  );

  const [member, other] = [addUser("member", "member"), addUser("other", "member")];
  const own = await member.post("projects", { name: "Web" });
  const path = `projects/${own.id}`;
  await member.expect(409, "POST", "projects", { name: "web" });
  await member.expect(409, "PATCH", path, { name: "köln & <b>" });
  await member.expect(400, "PATCH", path, { name: " " });
  await other.expect(403, "PATCH", path, { name: "Mine" });
  await other.expect(403, "DELETE", path);
  await member.expect(403, "PATCH", `tasks/${first.id}`, { project: "Web" });
  await admin.expect(400, "PATCH", `tasks/${first.id}`, { project: "Web", command: ["/bin/sh"] });
  await admin.expect(200, "PATCH", `tasks/${first.id}`, { project: "web" });
  assert.equal((await member.expect(200, "PATCH", path, { name: "WEB" })).tasks, 1);
  assert.equal((await admin.get(`tasks/${first.id}`)).project, "WEB");
  await member.delete(path);
  assert.deepEqual(await listed("-"), [loose.id, first.id]);
  assert.equal(
    (await admin.expect(200, "PATCH", `tasks/${second.id}`, { project: null })).project,
    null,
  );
});

test("a template fills in what a request leaves out", async (t) => {
  const { admin } = await startWithAdmin(t);
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  const spec = {
    command: "/bin/sh",
    arguments: "-c 'echo $A $B'",
    environment: { A: "one", B: "two" },
    frequency_hz: "2 kHz",
    project: "Web",
    node: "local",
  };
  const saved = await admin.post("templates", { name: "Nightly", spec });
  assert.deepEqual([saved.project, saved.nodes], ["Web", [{ id: 1, name: "local" }]]);
  assert.equal(await outputOf(admin, { template: " nightly " }), "one two\n");
  assert.equal(await outputOf(admin, { template: "Nightly", environment: "B=2" }), "one 2\n");
  assert.equal(await outputOf(admin, { template: "Nightly", command: ["/bin/echo", "x"] }), "x\n");
  assert.equal(
    await outputOf(admin, { template: "Nightly", command: "/bin/echo" }),
    "-c echo $A $B\n",
  );

  const overrides = { pids: [process.pid], duration_s: 0.1, project: null, name: "Other" };
  const attached = await admin.runTask({ template: "Nightly", ...overrides });
  assert.deepEqual(
    [attached.spec.command, attached.spec.frequency_hz, attached.project, attached.name],
    [[], 2000, null, "Other"],
  );

  const copy = await admin.post("templates", { name: "Copy", task: attached.id });
  assert.deepEqual(copy.spec, attached.spec);
  await admin.expect(409, "PATCH", `templates/${copy.id}`, { name: "NIGHTLY" });
  await admin.expect(200, "PATCH", `templates/${copy.id}`, {
    spec: { command: shell("echo new") },
  });
  assert.equal(await outputOf(admin, { template: "Copy" }), "new\n");

  const refused = [
    [{ spec }, "name"],
    [{ name: "N" }, "spec"],
    [{ name: "N", spec: "text" }, null],
    [{ name: "N", spec: {} }, "command"],
    [{ name: "N", spec, task: attached.id }, "spec"],
    [{ name: "N", ...quick }, "command"],
  ];
  for (const [body, field] of refused) {
    assert.equal((await admin.expect(400, "POST", "templates", body)).field, field);
  }
  await admin.delete(`templates/${saved.id}`);
  assert.equal(
    (await admin.expect(400, "POST", "tasks", { template: "Nightly" })).field,
    "template",
  );
  assert.deepEqual(
    (await admin.get("templates")).templates.map(({ name }) => name),
    ["Copy"],
  );
});

test("a template acts as its caller, and keeps its values from others", needsRoot, async (t) => {
  const { admin, addUser } = await startWithAdmin(t);
  const [owner, other] = [
    addUser("owner", "member", "daemon"),
    addUser("other", "member", "nobody"),
  ];
  const skip = await skipUnlessSampling(owner);
  if (skip) return t.skip(skip);

  const spec = { command: shell("echo $(id -un) $KEY"), environment: { KEY: "a-secret" } };
  const saved = await owner.post("templates", { name: "T", spec });
  const path = `templates/${saved.id}`;
  assert.equal(await outputOf(owner, { template: "T" }), "daemon a-secret\n");
  assert.equal(await outputOf(admin, { template: "T" }), "root a-secret\n");

  for (const environment of [undefined, null]) {
    const refusal = await other.expect(400, "POST", "tasks", { template: "T", environment });
    assert.match(refusal.message, /sets KEY, whose values are only for owner/);
  }
  assert.equal(await outputOf(other, { template: "T", environment: {} }), "nobody\n");
  assert.equal(await outputOf(other, { template: "T", environment: "KEY=mine" }), "nobody mine\n");
  await other.expect(403, "PATCH", path, { name: "Mine" });
  await other.expect(403, "DELETE", path);

  // Neither a copy of the owner's task, nor an admin's edit of the copy, hands the values over.
  const [task] = (await owner.get("tasks?owner=owner")).tasks;
  const copy = await other.post("templates", { name: "Copy", task: task.id });
  const edited = await admin.expect(200, "PATCH", `templates/${copy.id}`, { task: task.id });
  assert.deepEqual([edited.owner, edited.changed_by], ["other", "admin"]);
  assert.deepEqual((await other.get(path)).spec.environment_names, ["KEY"]);
  for (const seen of [path, "templates", "tasks"]) {
    assert.doesNotMatch((await other.request("GET", seen)).text, /a-secret/);
  }

  await admin.post("templates", { name: "All", spec: { system: true } });
  await other.expect(403, "POST", "tasks", { template: "All" });
});
