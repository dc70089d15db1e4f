// From the first start to a hot line, with nothing but the program. tests/from_git.sh runs it too.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, scratch } from "./support/perfboard.mjs";
import { password, startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

test("a new server's first admin logs in, profiles an example and sees its hot function", async (t) => {
  const home = scratch();
  const server = await startServer({ cwd: "/", env: { ...process.env, HOME: home } });
  t.after(() => server.stop());
  const link = { Authorization: `Bearer ${server.setupToken}` };
  await server.anonymous.expect(200, "POST", "setup", { name: "admin", password }, link);
  const admin = await server.login("admin");
  assert.match((await admin.request("GET", "/")).text, /app\.js/);
  const obstacle = await skipUnlessSampling(admin);
  if (obstacle) return t.skip(obstacle);

  const { tasks } = await admin.post("examples");
  await admin.post(`tasks/${tasks[1].id}/stop`);
  await admin.waitFor(tasks[0], (run) => run.has_data && run.samples > 500, "to have samples");
  // Those may all be of a VM's first touch of memory.
  await eventually(async () => {
    const { rows } = await admin.get(`runs/${tasks[0].runs[0]}/report`);
    return rows[0].module !== "[kernel]";
  }, "the program's own work");
  await admin.request("POST", `tasks/${tasks[0].id}/stop`);
  const { runs } = await admin.waitForEnd(tasks[0]);
  const { rows } = await admin.get(`runs/${runs[0]}/report`);
  assert.equal(rows[0].function, "sum_by_columns");
});
