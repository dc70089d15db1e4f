// What holds on every page: odd text stays text, axe-core has no serious complaint, the keyboard
// reaches every control, and a phone needs no sideways scrolling.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { exported } from "../e2e/support/imports.mjs";
import { buildOddProgram, oddTask } from "../e2e/support/odd_text.mjs";
import { logIn, recordingTest } from "./support/browser.mjs";
import { furnish, visit } from "./support/tour.mjs";

const axeSource = readFileSync(
  createRequire(import.meta.url).resolve("axe-core/axe.min.js"),
  "utf8",
);

async function seriousViolations(page, options) {
  if (!(await page.evaluate(() => Boolean(window.axe)))) await page.evaluate(axeSource);
  const { violations } = await page.evaluate(
    (given) => window.axe.run({ resultTypes: ["violations"], preload: false, ...given }),
    options,
  );
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(
      ({ id, nodes }) =>
        `${id} (${nodes.length}): ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary.replace(/\s+/g, " ")}`,
    );
}

/** Whatever looks clickable, but neither takes the focus nor lies in or around something that does. */
function listMouseOnly() {
  const FOCUSABLE = "a[href], button, input, select, textarea, summary, label, [tabindex]";
  // A click on a chart's bar is a short cut to a link in the table beside it.
  return [...document.querySelectorAll("body :not(.chart, .chart *)")]
    .filter((element) => getComputedStyle(element).cursor === "pointer")
    .filter(
      (element) =>
        !element.closest(`:is(${FOCUSABLE}):not(main)`) && !element.querySelector(FOCUSABLE),
    )
    .map((element) => `only for a mouse: ${element.outerHTML.slice(0, 120)}`);
}

async function faultsOf(page) {
  const faults = [...(await seriousViolations(page)), ...(await page.evaluate(listMouseOnly))];
  if (await page.locator("img[src=x], img[src='']").count()) faults.push("text became an element");

  await page.emulateMedia({ colorScheme: "dark" });
  faults.push(...(await seriousViolations(page, { runOnly: ["color-contrast"] })));
  await page.emulateMedia({ colorScheme: "light" });
  return faults;
}

async function sidewaysPixels(page) {
  const excess = (elements) =>
    Math.max(...elements.map((each) => each.scrollWidth - each.clientWidth));
  return page.locator("html, main").evaluateAll(excess);
}

recordingTest("every page is plain, accessible and fits a phone", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const program = buildOddProgram();
  const views = await furnish(admin, (analysis) => oddTask(program, analysis));
  const system = await admin.runTask({ analysis: "system", duration_s: 1 });
  const faults = [];
  const note = (view, found) => faults.push(...found.map((fault) => `${view}: ${fault}`));
  let oddCount = 0;

  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(server.url);
  await page.getByLabel("User name").waitFor();
  note("login", await faultsOf(page));
  await logIn(page, server, "admin");
  for (const view of [...views, `runs/${system.runs[0]}`]) {
    await visit(page, server, view);
    note(view, await faultsOf(page));
    oddCount += (await page.locator("main").innerText()).includes("<img src");
  }
  await page.setViewportSize({ width: 360, height: 720 });
  for (const view of views) {
    await visit(page, server, view);
    const pixels = await sidewaysPixels(page);
    if (pixels > 0) note(view, [`${pixels} px too wide for a phone`]);
  }

  const [run] = (await admin.get("runs?state=done&limit=5")).runs.slice(-1);
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(pathToFileURL(exported("html", `${server.data}/runs/${run.id}.perfboard`)).href);
  await page.getByText("<img src").first().waitFor();
  note("a report", await faultsOf(page));

  assert.ok(faults.length === 0, faults.join("\n"));
  assert.ok(oddCount >= 20, `only ${oddCount} pages showed the odd text`);
});
