// Importing on the page, adding symbols, and opening each export where it is meant to be opened.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { exported, imported, saved, strippedProgram } from "../e2e/support/imports.mjs";
import { recordUserMode, root, scratch } from "../e2e/support/perfboard.mjs";
import { upload } from "../e2e/support/uploads.mjs";
import {
  browserTest,
  button,
  currentLine,
  link,
  logIn,
  recordingTest,
  region,
} from "./support/browser.mjs";
import { waitForText } from "./support/trees.mjs";

const MARKUP = "</script><img src=x onerror=alert(1)>&<!--";
const STACKS = `main;parse;${MARKUP} 300\nmain;draw 100\n`;

/** Saves what the page's dialog offers under `label`, and returns the file's URL. */
async function exportAs(page, label, name) {
  await button(page, "Export…").click();
  await page.getByRole("radio", { name: label }).check();
  const saving = page.waitForEvent("download");
  await button(page, "Save").click();
  const download = await saving;
  assert.equal(download.suggestedFilename(), name);
  const path = join(scratch(), name);
  await download.saveAs(path);
  return pathToFileURL(path).href;
}

async function openOffline(page, url) {
  await page.context().setOffline(true);
  await page.goto(url);
}

browserTest(
  "a profile is imported, and its filtered exports open offline",
  async ({ page, server }) => {
    server.addUser("admin", "admin");
    await logIn(page, server, "admin");
    await button(page, "Upload").click();
    await page.getByLabel("choose files").setInputFiles(saved(STACKS, "app.txt"));
    await button(page.getByRole("dialog"), "Upload").click();
    await waitForText(region(page, "Top functions"), MARKUP);
    await waitForText(region(page, "Settings"), "folded stacks");

    await page.goto(`${server.url}/#/runs/1/functions?drop=3`);
    const picture = await exportAs(page, "Flame graph", "app.txt-1.svg");
    await openOffline(page, await exportAs(page, "HTML report", "app.txt-1.html"));
    await waitForText(region(page, "Summary"), "300 of samples");
    await page.getByText("This is a selection").waitFor();
    await button(region(page, "Flame graph"), MARKUP).click();
    await page.getByLabel("Search functions").fill("PARSE");
    await waitForText(region(page, "Functions"), "1 of 3");

    await page.goto(picture);
    const tips = await page.locator("g > title").allTextContents();
    assert.deepEqual(tips.slice(2), ["parse (300, 100%)", `${MARKUP} (300, 100%)`]);
  },
);

browserTest("speedscope loads an export", async ({ page: own }) => {
  // On a page of its own, since what it logs about WebGL is not our error.
  const page = await own.context().newPage();
  await page.goto(
    pathToFileURL(join(root, "node_modules/speedscope/dist/release/index.html")).href,
  );
  await page
    .locator("input[type=file]")
    .setInputFiles(exported("speedscope", imported(saved(STACKS))));
  await page.getByText("Sandwich").click();
  await waitForText(page.getByRole("row").filter({ hasText: MARKUP }), "300 (75%)");
  await waitForText(page.getByRole("row").filter({ hasText: "draw" }), "100 (25%)");
});

recordingTest(
  "a stripped run gains its source, and a comparison becomes a report",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const source = join(root, "examples/column_sum.c");
    const { program, symbols, whole } = strippedProgram(source, ["-O1"]);
    await upload(admin, recordUserMode([program, "4"]), "name=stripped");
    await upload(
      admin,
      recordUserMode([whole, "1"], ["--source-dir", dirname(source)]),
      "name=short",
    );
    await logIn(page, server, "admin", "runs/1");

    await button(page, "More actions").click();
    await page.getByRole("menuitem", { name: "Add symbols or source…" }).click();
    await page.getByLabel("Choose files").setInputFiles(join(symbols, "archived.bin"));
    await page.getByLabel("Choose a folder").setInputFiles(dirname(source));
    await button(page, "Add").click();
    await link(region(page, "Top functions"), "sum_by_columns").click();
    await waitForText(currentLine(page), "matrix[row][column]");

    await page.goto(`${server.url}/#/compare?baseline=1&candidate=2`);
    await openOffline(page, await exportAs(page, "HTML report", "comparison-2.html"));
    await waitForText(region(page, "Summary"), "Faster");
    assert.equal(
      await region(page, "Source")
        .getByRole("row", { name: /\+= matrix/ })
        .count(),
      2,
    );
  },
);
