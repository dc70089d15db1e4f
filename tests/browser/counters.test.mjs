// From the form to a high miss ratio, to the line behind it, and on to a comparison.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, root } from "../e2e/support/perfboard.mjs";
import { needsProgram } from "../e2e/support/profiles.mjs";
import {
  browserTest,
  button,
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
  waitInSight,
} from "./support/browser.mjs";
import { waitForText } from "./support/trees.mjs";

const example = (name) => compile(join(root, `examples/${name}.c`), ["-O2", "-g"]);

async function fillForm(page, program, args, category) {
  await page.getByRole("radio", { name: "Counters and caches", exact: true }).check();
  await field(page, "Application path").fill(program);
  await field(page, "Arguments").fill(args);
  await page.getByRole("checkbox", { name: category, exact: true }).check();
}

async function simulate(page, program) {
  await fillForm(page, program, "1", "Memory cache");
  // Without a PMU, the category has ticked this by itself.
  await page.getByRole("checkbox", { name: /^Simulate/ }).check();
  await button(page, "Start").click();
  await page.getByText("Done", { exact: true }).waitFor();
}

browserTest(
  "a transpose's miss ratio leads to its line, and the tiled one has fewer misses",
  async ({ page, server }) => {
    server.addUser("admin", "admin");
    await logIn(page, server, "admin", "tasks/new");
    await simulate(page, example("transpose_naive"));

    const cache = region(page, "Memory cache");
    const card = region(cache, "L1 load miss ratio");
    await page.getByText("These figures are simulated.").waitFor();
    await waitForText(card, "High");
    assert.match(
      await card.innerText(),
      /9\d\.\d%.*simulated.*L1-dcache-load-misses \/ L1-dcache-loads/s,
    );
    const chart = cache.getByRole("img", { name: /^Loads and stores against misses/ });
    for (const level of ["L1 loads", "L1 stores", "Last-level loads", "Last-level stores"])
      assert.ok((await chart.getAttribute("aria-label")).includes(level), level);

    await link(card, "L1-dcache-load-misses").click();
    await waitForText(currentLine(page), "output[row][column] = input[column][row];");
    await waitInSight(currentLine(page));

    await page.goto(`${server.url}/#/tasks/new`);
    await simulate(page, example("transpose_tiled"));
    await page.goto(`${server.url}/#/compare?baseline=1&candidate=2`);
    await waitForText(region(page, "Verdict"), "In the simulation");
    assert.match(await region(page, "Verdict").innerText(), /[6-9]\d% fewer L1-dcache-load-misses/);
    await page
      .getByRole("row")
      .filter({ hasText: "L1 load miss ratio" })
      .locator(".tone-better")
      .waitFor();
  },
  needsProgram("valgrind"),
);

recordingTest(
  "a counted event starts a task that samples it, and opens its line",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    await logIn(page, server, "admin", "tasks/new");
    await fillForm(page, compile("known_faults.c", ["-O1", "-g"]), "2000", "Operating system");
    await button(page, "Start").click();
    await page.getByText("Done", { exact: true }).waitFor();

    await button(region(page, "Page faults"), "page-faults").click();
    await waitForText(currentLine(page), "three times as many");
    const { spec } = await admin.get("tasks/2");
    assert.deepEqual([spec.analysis, spec.event], ["hotspot", ["page-faults"]]);
  },
);
