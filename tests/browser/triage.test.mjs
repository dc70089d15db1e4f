// The top of the summary: where the time went, and the way to the next analysis.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { record } from "../e2e/support/perfboard.mjs";
import { needsRoot } from "../e2e/support/profiles.mjs";
import { troubles } from "../e2e/support/verdicts.mjs";
import { button, link, logIn, recordingTest, region, viewFiles } from "./support/browser.mjs";

const panel = (page) => region(page, "Where the time went");
const sleeper = () => troubles("sleep", 700).slice(0, 3);

recordingTest(
  "the button starts the next analysis of the same target",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const settings = { command: sleeper(), environment: { WORD: "secret" }, frequency_hz: 4999 };
    const first = await admin.runTask(settings);
    const { triage } = await admin.get(`runs/${first.latest_run.id}/summary`);
    assert.equal(triage.reason, "sleep");

    await page.setViewportSize({ width: 1280, height: 800 });
    await logIn(page, server, "admin", `runs/${first.latest_run.id}`);
    await panel(page).getByText(triage.text).waitFor();
    await panel(page).getByText(triage.evidence[0]).waitFor();
    await panel(page)
      .getByRole("img", { name: /Timers: .* \(estimated\)/ })
      .waitFor();
    const charts = ["CPUs busy", "Threads waiting", "Storage", "Page faults", "Context switches"];
    for (const title of [...charts, "Memory", "The machine's CPUs", "Load average"]) {
      await page.getByRole("img", { name: `${title} over time` }).waitFor();
    }
    const functions = await region(page, "Top functions").boundingBox();
    assert.ok(functions.y + 80 < 800, `the top functions start at ${functions.y}`);

    await button(page, "Analyse the waits").press("Enter");
    await link(panel(page), "See the waits").click();
    await page.waitForURL(/\/waits/);
    const { tasks } = await admin.get("tasks");
    assert.equal(tasks.length, 2);
    const second = await admin.get(`tasks/${tasks.find(({ id }) => id !== first.id).id}`);
    assert.deepEqual(second.spec, { ...first.spec, analysis: "wait" });
    assert.deepEqual(second.nodes, first.nodes);
  },
);

async function visitAdminsRun(page, server, role, account) {
  const settings = { command: sleeper(), environment: { WORD: "secret" } };
  const { latest_run } = await server.addUser("admin", "admin").runTask(settings);
  server.addUser("visitor", role, account);
  await logIn(page, server, "visitor", `runs/${latest_run.id}`);
  await panel(page).getByText("Waiting for timers").waitFor();
}

recordingTest(
  "another's task leads to the form",
  async ({ page, server }) => {
    await visitAdminsRun(page, server, "member", userInfo().username);
    await link(page, "Analyse the waits…").click();
    await page.getByText("The environment was not copied.").waitFor();
    assert.ok(await page.getByRole("radio", { name: "Waits and locks" }).isChecked());
  },
  needsRoot,
);

recordingTest("a viewer has no button", async ({ page, server }) => {
  await visitAdminsRun(page, server, "viewer");
  assert.equal(await panel(page).locator("a, button").count(), 0);
});

recordingTest("a viewed file shows the command instead", async ({ page }) => {
  const { api } = await viewFiles(page, [record(sleeper())]);
  const { triage } = await api.get("runs/1/summary");
  await panel(page).getByText(triage.next.command).waitFor();
  assert.equal(await button(page, triage.next.label).count(), 0);
});
