// From the summary to a region, through the filtered views, and on to its comparison.
import assert from "node:assert/strict";
import { ODD_NAME, recordPhases } from "../e2e/support/phased_runs.mjs";
import { field, link, recordingTest, region, viewFiles } from "./support/browser.mjs";
import { tableRows } from "./support/explore.mjs";
import { formatTime, urlParam, waitForText } from "./support/trees.mjs";

const rowOf = (scope, text) => tableRows(scope).filter({ hasText: text });

recordingTest("a region filters the views and the comparison", async ({ page, expectRefusals }) => {
  const files = [recordPhases(150, 100), recordPhases(10, 50)];
  const { go, api } = await viewFiles(page, files, "runs/1");
  await link(region(page, "Marked regions"), "See 4 regions").click();
  const table = region(page, "Regions");
  const { regions } = await api.get("runs/1/regions");
  const solve = regions.find(({ name }) => name === "solve");
  await waitForText(rowOf(table, "solve"), formatTime(solve.wall_ns));

  // A name is text, whatever it holds.
  await rowOf(table, ODD_NAME).getByText("sum of 2 threads").click();
  assert.equal(urlParam(page, "region"), ODD_NAME);
  await link(region(page, "Its hot functions"), "render").waitFor();
  await waitForText(region(page, "Its threads"), "2 threads");

  await rowOf(table, "solve").click();
  await link(region(page, "Its hot functions"), "relax").waitFor();
  await link(page, "Functions").click();
  const cost = field(page, "Selected cost");
  await waitForText(cost, formatTime((await api.get("runs/1/report?region=solve")).total));
  await rowOf(page, "assemble").first().waitFor();
  assert.equal(await rowOf(page, "start_up").count(), 0);
  await link(page, "Remove: Region solve").click();
  await rowOf(page, "start_up").first().waitFor();
  await page.goBack();
  await waitForText(field(page, "Filters"), "solve");
  await field(page, "Region").selectOption("relax");
  await waitForText(cost, formatTime((await api.get("runs/1/report?region=relax")).total));

  await go("compare/regions?baseline=1&candidate=2");
  await rowOf(page, "solve").click();
  await waitForText(region(page, "Verdict"), 'In the region "solve"');
  await waitForText(region(page, "Baseline"), formatTime(solve.wall_ns));

  await go("compare?baseline=1&candidate=2&region=gone");
  await page.getByText('The baseline has no region "gone"').waitFor();
  expectRefusals(404);
});
