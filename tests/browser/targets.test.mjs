// Attaching, live results, the quality report and the node's page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { compile, eventually, scratch } from "../e2e/support/perfboard.mjs";
import {
  browserTest,
  button,
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
} from "./support/browser.mjs";

// Attaching by name must not find the processes of other tests.
const NAME = `burn${process.pid}`;
const program = compile("adjustable.c", undefined, { output: join(scratch(), NAME) });
const radio = (page, name) => page.getByRole("radio", { name, exact: true });

/** Waits until an element's text has changed twice, and so is being refreshed. */
async function waitForRefreshes(locator) {
  const seen = new Set();
  await eventually(async () => seen.add(await locator.innerText()).size > 2, "fresh results");
}

recordingTest("attach from the list, and leave the process running", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const target = spawn(program, ["120000"]);
  try {
    await logIn(page, server, "admin", "tasks/new");
    await field(page, "Application path").fill("/left/behind");
    await radio(page, "Attach to running processes").check();
    await button(page, "Start").click();
    await page.getByText("There is nothing to attach to").waitFor();

    await page.getByRole("grid").waitFor();
    await field(page, "Search processes").fill(`${program} ${target.pid}`);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Space");
    await page.getByText("1 picked").waitFor();
    assert.equal(await field(page, "Process ids").inputValue(), String(target.pid));
    await button(page, "Start").click();

    await region(page, "Live results").getByText("The process goes on running").waitFor();
    await region(page, "Top functions").getByRole("listitem").first().waitFor();
    await button(page, "Stop").click();
    await page.getByText("the process was left running").waitFor();
    assert.match(await region(page, "Settings").innerText(), RegExp(`process ${target.pid}`));
    await page.getByRole("heading", { name: `${NAME} (attached)` }).waitFor();
    assert.deepEqual([target.exitCode, target.signalCode], [null, null]);

    await link(page, "Edit as new task").click();
    await page.getByRole("row", { selected: true }).getByText(program).waitFor();
    await radio(page, "Name").check();
    await field(page, "Search processes").fill(program);
    await page.getByRole("row").getByText(program).click();
    await field(page, "Record while").fill("echo the load");
    await button(page, "Start").click();
    await region(page, "Program output").getByText("the load").waitFor();
    const [{ spec, latest_run }] = (await admin.get("tasks")).tasks;
    assert.deepEqual([spec.process_name, spec.pids, spec.name], [NAME, [], null]);
    assert.equal(latest_run.ending, "while-done");
  } finally {
    target.kill();
  }
});

recordingTest("live results keep the view, and end in a quality line", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const task = await admin.post("tasks", { command: [program, "120000"], range: "user" });
  await logIn(page, server, "admin", `tasks/${task.id}`);
  await region(page, "Live results").getByText("Partial results").waitFor();
  await link(page, "All functions").click();

  await field(page, "Search functions").fill(NAME);
  await page.getByText(/\d+ of \d+ functions/).waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowDown");
  const cursor = page.getByRole("row", { selected: true }).getByRole("link");
  const chosen = await cursor.innerText();
  const firstRow = page.locator("[aria-rowindex='2']");
  await waitForRefreshes(firstRow);
  assert.equal(await cursor.innerText(), chosen);
  assert.notEqual(await firstRow.getByRole("link").innerText(), chosen);
  assert.equal(await field(page, "Search functions").inputValue(), NAME);

  await page.setViewportSize({ width: 1280, height: 480 });
  await link(page.getByRole("grid"), "spin").click();
  await currentLine(page).getByText("BURN_MS").waitFor();
  const scroller = region(page, "Code").locator(".scroller");
  assert.ok(await scroller.evaluate((element) => element.scrollTop > 0));
  await scroller.evaluate((element) => element.scrollTo(0, 0));
  await waitForRefreshes(page.locator(".function-header"));
  assert.equal(await scroller.evaluate((element) => element.scrollTop), 0);

  await button(page, "Stop").click();
  await region(page, "Live results").waitFor({ state: "detached" });
  await link(page, "Summary").click();
  const quality = region(page, "Quality");
  const lost = quality.getByText("Lost samples", { exact: true }).locator("+ dd");
  await quality.getByText(/whole stacks · .* named/).waitFor();
  assert.equal(await lost.isVisible(), false);
  await quality.getByText("Details").click();
  const report = await admin.get(`runs/${task.runs[0]}/report`);
  assert.equal(await lost.innerText(), report.quality.lost_samples.toLocaleString("en-US"));
});

recordingTest("unnamed JavaScript offers a run with perf maps", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const script = "function busy() { for (let i = 0, sum = 0; i < 3e8; i++) sum += i % 7; } busy()";
  const task = await admin.runTask({ command: [process.execPath, "-e", script] });
  await logIn(page, server, "admin", `tasks/${task.id}`);
  await link(page, "Run again with perf maps…").click();
  assert.ok(await page.locator("[name=perf_maps]").isChecked());
  await button(page, "Start").click();
  await page.getByText("Exit status").waitFor();
  await region(page, "Top functions").getByRole("link", { name: /busy/ }).first().waitFor();
  assert.equal(await link(page, "Run again with perf maps…").count(), 0);
});

recordingTest("an admin confirms before running another's task", async ({ page, server }) => {
  const { username } = userInfo();
  const admin = server.addUser("admin", "admin", username);
  const task = await server
    .addUser("other", "admin", username)
    .runTask({ command: ["true"], environment: { SURPRISE: "<b>" } });
  const runs = async () => (await admin.get(`tasks/${task.id}`)).runs.length;
  await logIn(page, server, "admin", `tasks/${task.id}`);

  await button(page, "Run again").click();
  await page.getByRole("dialog").getByText("SURPRISE=<b>").waitFor();
  await button(page, "Cancel").click();
  assert.equal(await runs(), 1);
  await button(page, "Run again").click();
  await button(page, `Run as ${username}`).click();
  await page.getByText("Run 2 of 2").waitFor();
});

browserTest("the node's page has the machine and every check", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const [{ nodes }, doctor] = await Promise.all([admin.get("nodes"), admin.get("doctor")]);
  await logIn(page, server, "admin");
  await link(page, "Nodes").click();
  await link(page, nodes[0].name).click();
  await region(page, "Machine").getByText(doctor.machine.kernel).waitFor();

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const items = region(page, "What you can measure").getByRole("listitem");
  await items.first().waitFor();
  const rows = await items.allInnerTexts();
  assert.equal(rows.length, doctor.checks.length);
  for (const [index, { name, status, command }] of doctor.checks.entries()) {
    assert.ok(
      rows[index].toLowerCase().startsWith(`${name}\n${status}`.toLowerCase()),
      rows[index],
    );
    if (!command) continue;
    await button(items.nth(index), "Copy").click();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), command);
  }
});
