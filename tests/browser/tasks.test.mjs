import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratch } from "../e2e/support/perfboard.mjs";
import { button, field, link, logIn, recordingTest, region } from "./support/browser.mjs";

const taskRow = (page, name) => page.getByRole("row").filter({ has: link(page, name) });

async function waitForTasks(page, count) {
  await eventually(
    async () => (await page.getByRole("checkbox").count()) === count,
    `${count} tasks`,
  );
}

/** Waits until the field has the focus and is marked as wrong, and returns the text beside it. */
async function errorOf(page, label) {
  const input = field(page, label).and(page.locator("[aria-invalid=true]:focus"));
  return page.locator(`[id="${await input.getAttribute("aria-describedby")}"]`).innerText();
}

recordingTest(
  "an error appears beside its field, also in the fold",
  async ({ page, server, expectRefusals }) => {
    const admin = server.addUser("admin", "admin");
    await logIn(page, server, "admin", "tasks/new");
    const submit = async (label, text) => {
      await field(page, label).fill(text);
      await button(page, "Start").click();
    };

    await submit("Application path", "/no/such/program");
    assert.match(await errorOf(page, "Application path"), /\/no\/such\/program/);
    await submit("Application path", "/etc/passwd");
    assert.match(await errorOf(page, "Application path"), /execut/);
    await field(page, "Application path").fill(" /bin/true ");
    await submit("Duration", "soon");
    assert.match(await errorOf(page, "Duration"), /cannot be "soon"/);

    assert.equal(await field(page, "Frequency").isVisible(), false);
    await page.getByText("More options").click();
    await field(page, "Frequency").fill("0");
    await page.getByText("More options").click();
    await submit("Duration", "2m");
    assert.match(await errorOf(page, "Frequency"), /from 1 to/);
    expectRefusals(400);

    await submit("Frequency", "2 kHz");
    await region(page, "Settings").waitFor();
    const { tasks } = await admin.get("tasks");
    assert.deepEqual(
      tasks.map(({ spec }) => [spec.duration_s, spec.frequency_hz]),
      [[120, 2000]],
    );
  },
);

recordingTest("a new task starts from an earlier one's settings", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const command = ["sh", "-c", 'echo "[$GREETING]"'];
  await admin.runTask({ command, environment: { GREETING: " it's me " }, range: "user" });
  await logIn(page, server, "admin");
  await link(page, "Edit as new task").click();

  assert.equal(await field(page, "Sampling range").inputValue(), "user");
  assert.ok(await field(page, "Environment").isVisible());
  await button(page, "Start").click();
  assert.equal(await region(page, "Program output").locator("pre").textContent(), "[ it's me ]\n");
  assert.equal((await admin.get("tasks")).total, 2);
});

recordingTest(
  "stop keeps the data, run again keeps the history, delete asks",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const task = await admin.post("tasks", {
      name: "endless",
      command: ["sha256sum", "/dev/zero"],
      duration_s: 300,
    });
    await logIn(page, server, "admin", `tasks/${task.id}`);
    await page.getByText(/\d\d samples/).waitFor();
    await button(page, "Stop").click();
    await page.getByText("Exit status").waitFor();
    await region(page, "Top functions").getByRole("listitem").first().waitFor();
    assert.equal((await admin.get(`tasks/${task.id}`)).state, "stopped");

    await link(page, "Tasks").click();
    const row = taskRow(page, "endless");
    await button(row, "Run again").click();
    await row
      .getByText(/\d\d samples/)
      .and(row.getByText("at most"))
      .waitFor();
    await button(row, "Stop").click();
    await row.getByText("Stopped").waitFor();

    await link(row, "2 runs").click();
    await link(page, "Compare with run 2").click();
    await page.getByRole("heading", { name: "Not comparable" }).waitFor();
    assert.match(await region(page, "Verdict").innerText(), /did not do all of its work/);

    await link(page, "Tasks").click();
    await button(row, "More actions").click();
    await page.getByRole("menuitem", { name: "Delete the task" }).click();
    await button(page.getByRole("dialog"), "Cancel").click();
    assert.equal((await admin.get("tasks")).total, 1);
    await button(row, "More actions").click();
    await page.getByRole("menuitem", { name: "Delete the task" }).click();
    await button(page.getByRole("dialog"), "Delete").click();
    await page.getByRole("heading", { name: "No tasks yet" }).waitFor();
  },
);

recordingTest(
  "the list is paged, searched and filtered, and Back undoes each",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    await admin.post("tasks", { name: "blocker", command: ["sleep", "300"] });
    for (let number = 1; number <= 52; number++) {
      await admin.post("tasks", { name: `job ${number}`, command: ["true"] });
    }
    await logIn(page, server, "admin");
    await waitForTasks(page, 50);
    await link(page, "Older").click();
    await waitForTasks(page, 3);

    await field(page, "Search tasks").pressSequentially("job 52");
    await waitForTasks(page, 1);
    await link(page, "job 52").waitFor();
    await page.goBack();
    await waitForTasks(page, 3);
    assert.equal(await field(page, "Search tasks").inputValue(), "");

    await field(page, "State").selectOption("running");
    await waitForTasks(page, 1);
    await taskRow(page, "blocker").getByRole("progressbar").waitFor();
    await field(page, "State").selectOption("failed");
    await page.getByText("No task matches").waitFor();
  },
);

recordingTest(
  "a queued run that then fails shows the cause and the remedy",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const program = join(scratch(), "vanishing");
    copyFileSync("/bin/true", program);
    const blocker = await admin.post("tasks", { command: ["sleep", "300"] });
    const task = await admin.post("tasks", { command: [program] });
    await logIn(page, server, "admin", `tasks/${task.id}`);
    await page.getByText("Waiting for its turn").waitFor();

    rmSync(program);
    await admin.post(`tasks/${blocker.id}/stop`);
    const shown = await page.getByRole("alert").innerText();
    const { error } = (await admin.get(`tasks/${task.id}`)).latest_run;
    assert.match(error.message, /vanishing/);
    assert.equal(shown, `${error.message}. ${error.remedy}`);
  },
);
