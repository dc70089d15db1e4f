// `perfboard view` in a browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, record, scratch } from "../e2e/support/perfboard.mjs";
import { startView } from "../e2e/support/view.mjs";
import { button, link, logIn, recordingTest, viewFiles } from "./support/browser.mjs";

let files;
function twoFiles() {
  const burn = (name) =>
    record([compile("two_burns.c")], ["--duration", "0.2"], { file: join(scratch(), name) });
  files ??= [burn("<b>旧.perfboard"), burn("new.perfboard")];
  return files;
}
const heading = (page, name) => page.getByRole("heading", { name, exact: true });

recordingTest("views show only runs, beside each other and a server", async ({ page, server }) => {
  const [first, second] = twoFiles();
  server.addUser("admin", "admin");
  await logIn(page, server, "admin");
  const single = await viewFiles(page, [first]);
  await heading(page, "<b>旧.perfboard").waitFor();
  await link(page, "Functions").waitFor();
  for (const name of ["Tasks", "Nodes", "Compare with…", "Edit as new task", "Runs 1"]) {
    assert.equal(await link(page, name).count(), 0, name);
  }
  for (const name of ["New task", "Run again", "More actions"]) {
    assert.equal(await button(page, name).count(), 0, name);
  }

  await viewFiles(page, [first, second]);
  assert.match(page.url(), /#\/compare.*baseline=1&candidate=2/);
  await link(page, "Second file").click();
  await heading(page, "new.perfboard").waitFor();

  await single.go("tasks");
  await heading(page, "<b>旧.perfboard").waitFor();
  await page.goto(server.url);
  await button(page, "New task").waitFor();
});

recordingTest("a used link says how to get another", async ({ page, expectRefusals }) => {
  const view = await startView([twoFiles()[1]]);
  try {
    await page.goto(view.link);
    await heading(page, "new.perfboard").waitFor();
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(view.link);
    await page.getByText("This link has been used").waitFor();
    expectRefusals(401);
    await page.goto(await view.freshLink());
    await heading(page, "new.perfboard").waitFor();
    // Or its last requests would fail as the server stops.
    await page.goto("about:blank");
  } finally {
    await view.stop();
  }
});
