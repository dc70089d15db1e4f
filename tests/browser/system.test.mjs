// System runs in a browser: live, their processes, and two of them compared.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { machineRun } from "../e2e/support/system_runs.mjs";
import { madeRun, needsSqlite } from "../e2e/support/uploads.mjs";
import {
  browserTest,
  button,
  field,
  link,
  logIn,
  openPage,
  recordingTest,
  region,
  viewFiles,
} from "./support/browser.mjs";

const rowOf = (page, text) => page.getByRole("row").filter({ hasText: text });

/** The texts of those elements that are too narrow for them. */
const cutTexts = (locator) =>
  locator.evaluateAll((all) =>
    all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
  );

async function findProcess(page, { pid }) {
  await field(page, "Search names, accounts and ids").fill(`sleep ${pid}`);
  await page.getByText("1 process", { exact: true }).waitFor();
  const row = rowOf(page, String(pid));
  await row.waitFor();
  return row;
}

recordingTest(
  "a node is watched live, and a click profiles a process",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const [staying, leaving] = [spawn("sleep", ["600"]), spawn("sleep", ["600"])];
    try {
      await logIn(page, server, "admin", "nodes/local");
      await link(page, "System overview").click();
      await button(page, "Start").click();
      await region(page, "Live results").waitFor();
      await region(page, "CPU").getByRole("img", { name: "Use over time" }).waitFor();
      await link(page, "Processes").click();
      const gone = await findProcess(page, leaving);
      await button(page, "Stop").click();
      await button(page, "Run again").waitFor();

      leaving.kill();
      await once(leaving, "exit");
      await button(gone, "Hotspots").click();
      await page.getByRole("dialog").getByText("has ended").waitFor();
      await page.keyboard.press("Escape");
      await button(await findProcess(page, staying), "Hotspots").click();
      await page.getByRole("heading", { name: "sleep (attached)" }).waitFor();
      const { spec } = await admin.post("tasks/2/stop");
      assert.deepEqual([spec.analysis, spec.pids], ["hotspot", [staying.pid]]);

      server.addUser("reader", "viewer");
      const reader = await openPage(page.context().browser(), []);
      await logIn(reader, server, "reader", "runs/1/processes");
      await findProcess(reader, staying);
      assert.equal(await button(reader, "Hotspots").count(), 0);
      await reader.context().close();
    } finally {
      staying.kill();
      leaving.kill();
    }
  },
);

browserTest(
  "files show each device and thread, and compare",
  async ({ page }) => {
    const busy = (cpu) => (cpu === 2 ? 1 : 0.5);
    const files = [
      machineRun(),
      machineRun({ busy, governor: "powersave", name: "<b>", processes: 120 }),
    ];
    const { go } = await viewFiles(page, files);
    await region(page, "Verdict").getByText("CPU, busy: 62% against 25%").waitFor();
    await region(page, "CPU").getByRole("img", { name: "Busy over time" }).waitFor();
    await link(page, "Processes").click();
    await rowOf(page, "worker2").getByText("vanished").waitFor();
    await page.getByRole("link", { name: "Configuration" }).click();
    await rowOf(page, "Governor").getByText("powersave").waitFor();

    await go("runs/2");
    const glance = region(page, "At a glance");
    await glance.getByText("62.5%").waitFor();
    await page.getByTitle("CPU 2: 100% busy").click();
    await glance.getByText("100%").waitFor();
    await page.goBack();
    await glance.getByText("62.5%").waitFor();

    await page.setViewportSize({ width: 1024, height: 720 });
    assert.deepEqual(await cutTexts(glance.locator("th, dt")), []);

    await link(page, "Processes").click();
    await link(page, "Next").click();
    await page.getByText("101 to 120 of 120").waitFor();
    await link(page, "PID").click();
    await link(rowOf(page, "1005"), "2").click();
    await rowOf(page, "pool-1").getByText("in <b>5", { exact: true }).waitFor();
    assert.deepEqual(await cutTexts(region(page, "Processes").locator("th")), []);
    assert.equal(await button(page, "Hotspots").count(), 0);
    await link(page, "Configuration").click();
    await region(page, "Disks").getByText("nvme1n1").waitFor();
    await go("runs/2/flame");
    await page.getByText("It is a system run").waitFor();

    await viewFiles(page, [madeRun(100), files[0]]);
    await region(page, "Verdict").getByText("The candidate is a system run").waitFor();
  },
  needsSqlite,
);
