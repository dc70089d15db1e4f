// Uploading and downloading run files, and narrowing a series by label.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { report } from "../e2e/support/perfboard.mjs";
import { madeRun, needsSqlite, upload } from "../e2e/support/uploads.mjs";
import { browserTest, button, field, link, logIn, submitLogin } from "./support/browser.mjs";

/** Drops files, each [name, bytes], on the page. */
async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle(
    (all) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of all) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    files.map(([name, bytes]) => [name, [...bytes]]),
  );
  await page.dispatchEvent("main", "dragenter", { dataTransfer });
  await page.getByText("Drop runs or profiles to upload them").waitFor();
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

browserTest(
  "files are uploaded by button and by dropping, and downloaded",
  async ({ page, server, expectRefusals }) => {
    server.addUser("admin", "admin");
    await logIn(page, server, "admin");
    const dialog = page.getByRole("dialog");

    await button(page, "Upload").click();
    await dialog.getByLabel("choose files").setInputFiles(madeRun(50, { name: "速度.perfboard" }));
    await field(dialog, "Labels").fill("main");
    await button(dialog, "Upload").click();
    await dialog.getByText('"main" is not a label').waitFor();
    await field(dialog, "Labels").fill("branch=<b>main</b>");
    await button(dialog, "Upload").click();
    await page.getByText(/Uploaded by admin, .* Recorded on builder, .*2024/).waitFor();
    await link(page, "branch <b>main</b>").waitFor();
    assert.equal(await page.getByRole("button", { name: /Run again|Stop/ }).count(), 0);

    const saving = page.waitForEvent("download");
    await link(page, "Download the run file").click();
    const saved = await saving;
    assert.match(saved.url(), /runs\/1\/file$/);
    assert.equal(report(await saved.path()).samples, 50);

    await drop(page, [
      ["before.perfboard", readFileSync(madeRun(100))],
      ["notes.txt", Buffer.from("hello")],
      ["after.perfboard", readFileSync(madeRun(200))],
    ]);
    await button(dialog, "Upload").click();
    await dialog.getByText("notes.txt is text, but neither").waitFor();
    await button(dialog, "Leave out notes.txt").click();
    await button(dialog, "Compare the two").click();
    await page.waitForURL(/compare\?baseline=2&candidate=3/);
    expectRefusals(400);
  },
  needsSqlite,
);

browserTest(
  "a viewer narrows a series by its labels, and cannot upload",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    server.addUser("viewer", "viewer");
    for (const [index, branch] of ["main", "fix", "main"].entries()) {
      const labels = `label=branch=${branch}&label=commit=c${index}`;
      await upload(admin, madeRun(100 * (index + 1)), `series=nightly&${labels}`);
    }
    await page.goto(`${server.url}/#/runs/3/history`);
    await submitLogin(page, "viewer");
    const table = page.getByRole("table", { name: "Runs" });
    await link(table, "+200%").waitFor();
    assert.equal(await button(page, "Upload").count(), 0);

    await field(page, "Label branch").selectOption("main");
    await link(table, "Run 2").waitFor({ state: "detached" });
    await link(table, "commit c0").click();
    await link(table, "Run 3").waitFor({ state: "detached" });
    await field(page, "Label branch").selectOption("fix");
    await link(page, "Show all runs").click();
    await link(table, "Run 2").waitFor();
  },
  needsSqlite,
);
