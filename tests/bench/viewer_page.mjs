// Uses the page on a large run, and watches how long it is ever unable to answer a key.
import assert from "node:assert/strict";
import { launchBrowser, link, openPage, viewFiles } from "../browser/support/browser.mjs";

async function openTab(page, name, selector) {
  await link(page.getByRole("navigation", { name: "Views of the run" }), name).click();
  await page.locator(selector).first().waitFor();
}

async function dragRange(page) {
  const { x, y, width } = await page.locator(".track-plot").first().boundingBox();
  await page.mouse.move(x + 0.1 * width, y + 8);
  await page.mouse.down();
  await page.mouse.move(x + 0.8 * width, y + 8, { steps: 2 });
  await page.mouse.up();
  await page.waitForURL(/from_ns/);
}

async function zoomFlames(page) {
  await page
    .locator(".flames canvas")
    .first()
    .click({ position: { x: 20, y: 100 } });
  await page.waitForURL(/path=/);
}

export const PAGE_STEPS = {
  "open the table": (page) => openTab(page, "Functions", "[role=grid] tbody tr[id]"),
  "drag a time range": dragRange,
  "open the flame graph": (page) => openTab(page, "Flame graph", ".flames canvas"),
  "zoom it": zoomFlames,
  "open the call tree": (page) => openTab(page, "Call tree", ".tree-body tr"),
};

/** Runs in the page. A timer that fires late shows that the page was busy. */
function watchPauses() {
  let last = performance.now();
  window.longestPause = 0;
  setInterval(() => {
    window.longestPause = Math.max(window.longestPause, performance.now() - last);
    last = performance.now();
  }, 4);
}

/** Runs in the page, once what a step asked for has been drawn. */
async function takePause() {
  const frame = () => new Promise(requestAnimationFrame);
  do await frame();
  while (document.querySelector("main [aria-busy=true]"));
  await frame();
  const pause = window.longestPause;
  window.longestPause = 0;
  return pause / 1000;
}

export async function usePage(file) {
  const browser = await launchBrowser();
  const errors = [];
  const figures = {};
  try {
    const page = await openPage(browser, errors);
    await viewFiles(page, [file]);
    await page.waitForLoadState("networkidle");
    await page.evaluate(watchPauses);
    for (const [name, step] of Object.entries(PAGE_STEPS)) {
      const start = performance.now();
      await step(page);
      const pause = await page.evaluate(takePause);
      figures[name] = { pause, time: (performance.now() - start) / 1000 };
    }
    await page.close();
  } finally {
    await browser.close();
  }
  assert.deepEqual(errors, []);
  return figures;
}
