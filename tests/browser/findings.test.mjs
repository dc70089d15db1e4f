// From a finding to its line, and from an example's button to its comparison.
import assert from "node:assert/strict";
import { compile, record } from "../e2e/support/perfboard.mjs";
import { lineOf } from "../e2e/support/profiles.mjs";
import {
  button,
  currentLine,
  link,
  openNewTask,
  recordingTest,
  region,
  setUp,
  viewFiles,
  waitInSight,
} from "./support/browser.mjs";

recordingTest("a finding shows its evidence, and its link leads to its line", async ({ page }) => {
  const line = lineOf("habits.c", "/* allocates */");
  await viewFiles(page, [record([compile("habits.c"), "allocates"])], "runs/1");
  const finding = region(page, "Findings").getByRole("listitem", { name: "Allocator-heavy" });
  assert.match(await finding.innerText(), /in the allocator \(\d+ samples\).*Try: Allocate less/s);

  await link(finding, `Go to habits.c:${line}`).press("Enter");
  await waitInSight(currentLine(page));
  assert.match(await currentLine(page).innerText(), /malloc\(/);
  await currentLine(page).getByText("Allocator-heavy").waitFor();
  const note = region(page, "Code").getByRole("group");
  await note.getByText("Allocator-heavy.").click();
  assert.match(await note.innerText(), /Try: Allocate less/);

  await link(region(page, "Code"), String(line + 1)).click();
  await note.waitFor({ state: "detached" });
  assert.equal(await region(page, "Code").getByText("Allocator-heavy").count(), 1);
});

recordingTest("the first steps and the form offer the examples", async ({ page, server }) => {
  await setUp(page, server, "admin");
  await button(page, "Small synchronous writes").click();
  await region(page, "Baseline").getByText("Example: sync each record").waitFor();
  await region(page, "Candidate").getByText("Example: sync in batches").waitFor();

  await page.goto(page.url().replace(/#.*/, "#/tasks"));
  await openNewTask(page);
  await button(page, "Examples").click();
  await page.getByRole("menuitem", { name: "A contended lock" }).click();
  await region(page, "Baseline").getByText("Example: lock around a lookup").waitFor();
  await page.getByRole("heading", { name: "Faster" }).waitFor();
});
