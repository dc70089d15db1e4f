// Call trees, and callers and callees, held against the command line.
import assert from "node:assert/strict";
import { output } from "../e2e/support/perfboard.mjs";
import { link, recordingTest, region, viewFiles, waitInSight } from "./support/browser.mjs";
import {
  callPaths,
  formatDifference,
  formatShare,
  formatTime,
  search,
  settled,
  urlParam,
  waitForText,
} from "./support/trees.mjs";

const tree = (page) => page.getByRole("treegrid");
const cursor = (page) => tree(page).getByRole("row", { selected: true });
const costText = (cost, whole) => `${formatTime(cost)} ${formatShare(cost / whole)}`;

recordingTest("a tree opens on the heaviest path, with its callers beside it", async ({ page }) => {
  const run = callPaths("old");
  await viewFiles(page, [run.file], "runs/1/tree");
  const total = costText(run.through("old_way;leaf"), run.total);
  await waitForText(cursor(page), `${total} ${costText(run.endingIn("old_way;leaf"), run.total)}`);
  await waitInSight(cursor(page));
  for (const caller of ["old_way", "bottom"]) {
    const cost = costText(run.through(`${caller};leaf`), run.row("leaf").total);
    await waitForText(region(page, "Callers"), `${caller} ${cost}`);
  }

  await tree(page).press("ArrowUp");
  await page.waitForURL(() => urlParam(page, "function") === `${run.row("old_way").function_id}`);
  await waitForText(region(page, "Callees"), `leaf ${formatTime(run.through("old_way;leaf"))}`);
  await page.keyboard.press("ArrowLeft");
  await tree(page).getByText("leaf").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.waitForURL(/\/source/);
  await page.goBack();
  await waitForText(cursor(page), "old_way");
  await link(region(page, "Callers"), "main").click();
  await waitForText(cursor(page), `main ${costText(run.row("main").total, run.total)}`);

  await page.getByRole("radio", { name: "Bottom-up" }).check();
  await waitForText(tree(page), `leaf ${costText(run.row("leaf").self, run.total)}`);
});

recordingTest("a function 600 calls deep is in sight, among few drawn rows", async ({ page }) => {
  const run = callPaths("old");
  await viewFiles(page, [run.file], "runs/1/tree");
  await search(page, "bottom");
  await waitForText(cursor(page), `bottom ${costText(run.through("bottom"), run.total)}`);
  await waitInSight(cursor(page).getByText("bottom"));
  assert.ok(Number(await cursor(page).getAttribute("aria-level")) > 600);
  assert.ok((await tree(page).getByRole("row").count()) < 150);

  await page.keyboard.press("ArrowRight");
  await settled(page);
  await page.keyboard.press("ArrowDown");
  await waitForText(cursor(page), `leaf ${costText(run.through("bottom;leaf"), run.total)}`);
  await page.waitForURL(() => urlParam(page, "function") === `${run.row("leaf").function_id}`);
  await page.reload();
  await waitForText(cursor(page), `leaf ${costText(run.through("bottom;leaf"), run.total)}`);
});

recordingTest("what the first answer lacks is fetched when it is wanted", async ({ page }) => {
  const run = callPaths("old");
  // As in a run with far more calls than one answer holds.
  await page.route(/\/tree$/, (route) =>
    route.continue({ url: `${route.request().url()}?limit=1` }),
  );
  const { go } = await viewFiles(page, [run.file], "runs/1/tree");
  await waitForText(cursor(page), "_start");
  assert.equal(await tree(page).locator("[aria-level='2']").count(), 0);
  await tree(page).press("ArrowRight");
  await tree(page).locator("[aria-level='2'][aria-expanded]").first().waitFor();

  await go(`runs/1/tree?function=${run.row("bottom").function_id}`);
  await waitForText(cursor(page), `bottom ${costText(run.through("bottom"), run.total)}`);
});

recordingTest("a differential tree opens on the largest change", async ({ page }) => {
  const files = [callPaths("old").file, callPaths("new").file];
  const { rows } = JSON.parse(output(["compare", "--json", ...files]));
  await viewFiles(page, files, "compare/tree?baseline=1&candidate=2");
  await waitForText(cursor(page), "leaf baseline only");
  for (const name of ["main", "old_way", "new_way"]) {
    const row = rows.find((other) => other.function === name);
    const sides = [row.baseline_total, row.candidate_total];
    const costs = sides.map((cost) => formatTime(cost || null)).join(" ");
    await waitForText(
      tree(page)
        .getByRole("row")
        .filter({ has: page.getByText(name, { exact: true }) }),
      `${costs} ${formatDifference(sides[1] - sides[0], "ns")}`,
    );
  }
});
