// A wait analysis, from the form to a lock's source line and on to a comparison.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, root } from "../e2e/support/perfboard.mjs";
import { lineOf } from "../e2e/support/profiles.mjs";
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
import { tableRows } from "./support/explore.mjs";
import { formatTime, urlParam, waitForText } from "./support/trees.mjs";

const source = join(root, "tests/programs/shared_books.c");
const radio = (page, name) => page.getByRole("radio", { name, exact: true });
const rowOf = (scope, text) => tableRows(scope).filter({ hasText: text });

recordingTest(
  "a lock leads to its line, and a comparison to its change",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const program = compile(source, ["-O2", "-g", "-pthread"]);
    await logIn(page, server, "admin", "tasks/new");
    await radio(page, "Waits and locks").check();
    await field(page, "Application path").fill(program);
    await field(page, "Arguments").fill("15000 6");
    await button(page, "Start").click();
    await page.getByText("Exit status").waitFor();
    await link(region(page, "Where it waits"), "post_entry").first().waitFor();

    // The idle pool waits longest, but the lock comes first.
    await link(page, "Waits").click();
    const waits = await admin.get("runs/1/waits");
    assert.equal(waits.locks[0].sites[0].syscall, "futex");
    const cost = field(page, "Selected cost");
    await waitForText(tableRows(region(page, "Reasons")).first(), "Lock");
    await waitForText(cost, formatTime(waits.total));
    await page.getByText(`${formatTime(waits.idle.total)} of idle waits left out`).waitFor();
    await field(page, "Thread states").getByText("Idle").waitFor();
    const idleRow = await rowOf(region(page, "Reasons"), /^Condition/).innerText();
    assert.match(idleRow, /of idle waits, left out\s*$/);
    await field(page, "Include idle waits").check();
    await waitForText(tableRows(region(page, "Reasons")).first(), "Condition");
    await page.goBack();

    const locks = region(page, "Locks");
    await waitForText(rowOf(locks, "books_lock"), formatTime(waits.locks[0].total));
    const site = rowOf(locks, `shared_books.c:${lineOf(source, "to post")}`);
    // A right click opens the menu, and does not also follow the row.
    await site.click({ button: "right" });
    await page.getByRole("menu").waitFor();
    assert.equal(urlParam(page, "labels"), null);
    await page.keyboard.press("Escape");
    await site.getByRole("link").click();
    await waitForText(currentLine(page), "to post");
    await waitForText(field(page, "Filters"), "books_lock");
    await waitForText(cost, formatTime(waits.locks[0].total));

    // No sample of CPU time has a lock, so the filter goes.
    await radio(page, "CPU time").check();
    await field(page, "Filters").getByText("books_lock").waitFor({ state: "detached" });
    await link(page, "Waits").click();
    await region(page, "Reasons").getByRole("grid").press("Enter");
    await waitForText(field(page, "Filters"), "Lock");
    await link(page, "Functions").click();
    await field(page, "Group by").selectOption({ label: "By system call" });
    await waitForText(tableRows(page).first(), "futex");
    assert.equal(urlParam(page, "labels"), "reason=lock");

    await admin.runTask({ analysis: "wait", command: [program, "0", "6"] });
    await page.goto(`${server.url}/#/compare?baseline=1&candidate=2`);
    const { wait_reasons } = await admin.get("compare?baseline=1&candidate=2");
    const lock = wait_reasons.find(({ reason }) => reason === "lock");
    assert.ok(lock.candidate < lock.baseline);
    const change = `−${formatTime(lock.baseline - lock.candidate)}`;
    await waitForText(rowOf(page, /^Lock/), change);
    await rowOf(page, /^Lock/).getByText(change).click();
    await link(page, "Functions").click();
    await waitForText(field(page, "Filters"), "Lock");
    await field(page, "Fold libraries").check();
    await link(tableRows(page).first(), "post_entry").waitFor();
  },
);

browserTest("the form has only what its analysis uses", async ({ page, server }) => {
  server.addUser("admin", "admin");
  await logIn(page, server, "admin", "tasks/new?analysis=wait&process_name=nginx&duration_s=0.1");
  assert.ok(await radio(page, "Waits and locks").isChecked());
  assert.equal(await field(page, "Process name").inputValue(), "nginx");
  await field(page, "Source directory").fill("/nowhere");

  await radio(page, "System overview").check();
  await field(page, "Record while").waitFor();
  for (const label of ["Target", "Process name", "Call stack", "Source directory", "Frequency"]) {
    assert.equal(await field(page, label).count(), 0, label);
  }
  await button(page, "Start").click();
  await page.getByTitle("Analysis: System overview").waitFor();

  // By the API, too, such options are ignored.
  const admin = server.tokenClient("admin");
  const unused = { process_name: "nginx", source_dir: "/nowhere" };
  await admin.runTask({ analysis: "system", duration_s: 0.1, ...unused });
  for (const id of [1, 2]) {
    const { spec } = await admin.get(`tasks/${id}`);
    assert.deepEqual(
      [spec.analysis, spec.system, spec.process_name, spec.source_dir],
      ["system", true, null, null],
    );
  }
});
