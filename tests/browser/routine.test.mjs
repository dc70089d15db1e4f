// Projects, templates, schedules and storage, in the browser.
import assert from "node:assert/strict";
import { age, query, quick } from "../e2e/support/routine.mjs";
import { button, field, link, logIn, recordingTest, region } from "./support/browser.mjs";

const dialog = (page) => page.getByRole("dialog");
const row = (page, text) => page.getByRole("row").filter({ hasText: text });
const choose = (scope, name) =>
  scope.getByRole("radio", { name, exact: true }).check({ force: true });

async function chooseAction(page, scope, name) {
  await button(scope, "More actions").click();
  await page.getByRole("menuitem", { name }).click();
}

async function confirm(page, name) {
  await button(dialog(page), name).click();
  await dialog(page).waitFor({ state: "detached" });
}

recordingTest(
  "a form is saved as a template, and its tasks are filed",
  async ({ page, server, expectRefusals }) => {
    const admin = server.addUser("admin", "admin");
    await admin.runTask({ ...quick, name: "loose" });
    await logIn(page, server, "admin", "tasks/new");
    await field(page, "Application path").fill("/bin/echo");
    await field(page, "Arguments").fill("first");
    await field(page, "Project").fill("<i>Web</i> & co");
    await button(page, "Save as a template…").click();
    await field(dialog(page), "Name").press("Enter");
    await dialog(page).getByText("A template needs a name").waitFor();
    expectRefusals(400);
    await field(dialog(page), "Name").fill("Nightly");
    await field(dialog(page), "Name").press("Enter");
    await page.getByText("Saved as the template “Nightly”").waitFor();

    await link(page, "Templates").click();
    await link(row(page, "Nightly"), "Change").click();
    await field(page, "Arguments").fill("second");
    await button(page, "Save").click();
    await link(row(page, "/bin/echo second"), "Use").click();
    await button(page, "Start").click();
    await region(page, "Settings").waitFor();
    await link(page, "<i>Web</i> & co").click();
    await row(page, "/bin/echo second").waitFor();
    await page.reload();
    await row(page, "/bin/echo second").waitFor();
    assert.equal(await row(page, "loose").count(), 0);

    await field(page, "Project").selectOption("No project");
    await chooseAction(page, row(page, "loose"), "Move to a project…");
    await field(dialog(page), "Project").fill("Db");
    await confirm(page, "Move");
    await page.getByText("No task matches").waitFor();

    await link(page, "Projects").click();
    await button(row(page, "Db"), "Rename").click();
    await field(dialog(page), "Name").fill("Database");
    await confirm(page, "Rename");
    await row(page, "Database").waitFor();
    await button(row(page, "Web"), "Delete").click();
    await confirm(page, "Delete");
    const { tasks } = await admin.get("tasks");
    assert.deepEqual(
      tasks.map(({ project }) => project),
      [null, "Database"],
    );
  },
);

recordingTest(
  "a schedule takes the browser's zone, and is managed from its page",
  async ({ page, server, expectRefusals }) => {
    const admin = server.addUser("admin", "admin");
    server.addUser("viewer", "viewer");
    const session = await page.context().newCDPSession(page);
    await session.send("Emulation.setTimezoneOverride", { timezoneId: "America/Chicago" });
    const later = new Date(Date.now() + 7_200_000);
    const time = later.toLocaleTimeString("en-GB", {
      timeZone: "America/Chicago",
      timeStyle: "short",
    });

    await logIn(page, server, "admin", "schedules");
    await link(page, "New schedule").click();
    await field(page, "Application path").fill("/bin/true");
    await field(page, "Time of day").fill(time);
    await button(page, "Schedule").click();
    await region(page, "Schedule").getByText(`Daily at ${time} America/Chicago`).waitFor();

    await link(page, "Schedules").click();
    await row(page, "in 2 h").waitFor();
    await button(page, "Pause the schedule").click();
    await row(page, "Paused").waitFor();
    await button(page, "Resume the schedule").click();
    await row(page, "Active").waitFor();
    await button(page, "Change the schedule").click();
    await choose(dialog(page), "At intervals");
    await field(page, "Every").fill("0");
    await button(dialog(page), "Save").click();
    await page.locator("[name=every_minutes][aria-invalid=true]:focus").waitFor();
    expectRefusals(400);
    await field(page, "Every").fill("6h");
    await confirm(page, "Save");
    await row(page, "Every 6 hours").waitFor();

    await admin.expect(200, "PATCH", "tasks/1/schedule", { at: Date.now() });
    await admin.waitForEnd({ id: 1 });
    await page.reload();
    await link(page, "Done").waitFor();

    await page.context().clearCookies();
    await page.goto("about:blank");
    await logIn(page, server, "viewer", "schedules");
    await row(page, "Every 6 hours").waitFor();
    assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
    expectRefusals(401);
  },
);

recordingTest("retention is previewed, and spares a pinned run", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  let task = await admin.runTask(quick);
  while (task.runs.length < 4) task = await admin.waitForEnd(await admin.post("tasks/1/run"));
  age(server, 1, 50);
  age(server, 2, 40);

  await logIn(page, server, "admin", "runs/4/history");
  await button(page, "Pin run 1").click();
  await row(page, "Run 1").getByText("pinned").waitFor();
  await button(page, "Delete run 4").click();
  await confirm(page, "Delete");
  await page.waitForURL(/runs\/3\/history/);

  await page.goto(`${server.url}/#/admin/storage`);
  await page.getByText("Runs are kept until someone deletes them").waitFor();
  await field(page, "Age limit").fill("30");
  await button(page, "Preview…").click();
  await link(dialog(page), "true, run 2").waitFor();
  assert.equal((await admin.get("storage")).retention.max_age_days, null);
  await confirm(page, "Save and remove 1 run");
  await page.getByText("2 runs", { exact: true }).waitFor();
  assert.deepEqual((await admin.get("tasks/1")).runs, [1, 3]);
});

recordingTest(
  "runs beyond a task's latest are found, pinned and deleted",
  async ({ page, server }) => {
    await server.addUser("admin", "admin").runTask(quick);
    query(
      server,
      `WITH RECURSIVE later(id) AS (SELECT 2 UNION SELECT id + 1 FROM later WHERE id < 205)
    INSERT INTO runs (id, task_id, number, round, node_id, user_id, created_at, state)
    SELECT id, 1, id, id, 1, 1, id, 'stopped' FROM later`,
    );

    await logIn(page, server, "admin", "runs/1/history");
    await row(page, "this run").waitFor();
    await button(page, "Pin run 2").click();
    await button(page, "Unpin run 2").waitFor();
    await button(page, "Delete run 3").click();
    await confirm(page, "Delete");
    await page.getByText("4 of 204 runs").first().waitFor();
  },
);
