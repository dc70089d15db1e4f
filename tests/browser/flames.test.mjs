// Flame graphs, held against the command line.
import assert from "node:assert/strict";
import { compile, eventually } from "../e2e/support/perfboard.mjs";
import { link, logIn, recordingTest, viewFiles } from "./support/browser.mjs";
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

const ROW_HEIGHT = 18;
const graph = (page) => page.getByRole("application", { name: "Flame graph" });
const tooltip = (page) => page.getByRole("tooltip");

/** The runs of painted pixels along the top of a row: where they start, their width and colour. */
function paintedRuns(page, row) {
  return graph(page)
    .locator("canvas")
    .evaluate(
      (canvas, y) => {
        const copy = new OffscreenCanvas(canvas.width, 1).getContext("2d");
        copy.drawImage(canvas, 0, -y);
        const { data } = copy.getImageData(0, 0, canvas.width, 1);
        const runs = [];
        for (let x = 0; x < canvas.width; x++) {
          const [red, , blue, alpha] = data.slice(4 * x, 4 * x + 4);
          if (alpha && !data[4 * x - 1]) runs.push({ left: x / canvas.width, width: 0, red, blue });
          if (alpha) runs.at(-1).width += 1 / canvas.width;
        }
        return runs.filter(({ width }) => width > 0.02);
      },
      row * ROW_HEIGHT + 1,
    );
}

async function pointAt(page, row, share) {
  const { x, y, width } = await graph(page).locator("canvas").boundingBox();
  return [x + share * width, y + (row + 0.5) * ROW_HEIGHT];
}

/** The row of a function on the heaviest path, whatever the C library has above `main`. */
async function rowOf(page, name) {
  for (let row = 0; row < 10; row++) {
    await page.mouse.move(...(await pointAt(page, row, 0.01)));
    if ((await tooltip(page).innerText()).startsWith(name)) return row;
  }
  assert.fail(`${name} is not on the heaviest path`);
}

function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 0.015, `${actual} is not near ${expected}`);
}

recordingTest("frames have the command line's costs, and Back undoes a zoom", async ({ page }) => {
  const run = callPaths("old");
  const cost = run.through("main;old_way");
  await viewFiles(page, [run.file], "runs/1/flame");
  await waitForText(page.getByRole("list", { name: "Legend" }), "call_paths");
  const row = await rowOf(page, "old_way");
  await waitForText(tooltip(page), `Total ${formatTime(cost)} ${formatShare(cost / run.total)}`);
  await waitForText(tooltip(page), "call_paths.c:");
  assertNear((await paintedRuns(page, row))[0].width, cost / run.total);

  await page.mouse.click(...(await pointAt(page, row, 0.01)));
  await link(page.getByRole("navigation", { name: "Zoom" }), "old_way").waitFor();
  assert.equal(urlParam(page, "function"), String(run.row("old_way").function_id));
  await page.reload();
  await graph(page).press("ArrowDown");
  await waitForText(tooltip(page), `Self ${formatTime(run.endingIn("old_way;leaf"))}`);
  await waitForText(tooltip(page), "of the zoom");
  await page.goBack();
  assert.equal(urlParam(page, "path"), null);
  await page.getByRole("navigation", { name: "Zoom" }).waitFor({ state: "detached" });
  await settled(page);

  await graph(page).press("Home");
  await page.mouse.dblclick(...(await pointAt(page, row, 0.01)));
  await page.waitForURL(new RegExp(`source\\?function=${run.row("old_way").function_id}$`));
  await page.goBack();
  assert.match(page.url(), /flame$/);
});

recordingTest("search, keys and the menu work 600 calls deep, and bottom-up", async ({ page }) => {
  const run = callPaths("old");
  await viewFiles(page, [run.file], "runs/1/flame");
  await search(page, "RECURSE");
  const { total } = run.row("recurse");
  await waitForText(
    page.locator(".matched"),
    `${formatTime(total)} (${formatShare(total / run.total)})`,
  );

  await search(page, "bottom");
  await waitForText(tooltip(page), `bottom Total ${formatTime(run.through("bottom"))}`);
  await page.keyboard.press("Enter");
  await link(page, "bottom").waitFor();
  assert.ok(urlParam(page, "path").split(",").length > 600);
  await page.keyboard.press("m");
  await page.getByRole("menuitem", { name: "Focus on it" }).click();
  await page.waitForURL(/focus=/);
  await settled(page);
  await graph(page).press("Home");
  await waitForText(tooltip(page), `All Total ${formatTime(run.through("bottom"))} 100%`);

  await page.goBack();
  await page.getByRole("radio", { name: "Bottom-up" }).check();
  await settled(page);
  for (const key of ["Home", "ArrowDown"]) await graph(page).press(key);
  await waitForText(tooltip(page), `leaf Self ${formatTime(run.row("leaf").self)}`);
  await page.keyboard.press("ArrowDown");
  await waitForText(
    tooltip(page),
    `old_way Through this caller ${formatTime(run.endingIn("old_way;leaf"))}`,
  );
});

recordingTest("what a limit leaves out is shown as such, and can be had", async ({ page }) => {
  const run = callPaths("old");
  const { go } = await viewFiles(page, [run.file], "runs/1/flame?limit=1");
  await graph(page).press("End");
  await waitForText(tooltip(page), "more callee");
  await waitForText(page.getByRole("list", { name: "Legend" }), "left out");
  await page.keyboard.press("ArrowUp");
  await waitForText(tooltip(page), `Self ${formatTime(run.row("_start").self)}`);

  await go(`runs/1/flame?limit=2&function=${run.row("bottom").function_id}`);
  await link(page, "Zoom to the selected function").click();
  await link(page.getByRole("navigation", { name: "Zoom" }), "bottom").waitFor();
});

recordingTest("two graphs share a scale, and one shows what vanished", async ({ page }) => {
  const [before, after] = [callPaths("old"), callPaths("new")];
  await viewFiles(page, [before.file, after.file], "compare/flame?baseline=1&candidate=2");
  await graph(page).scrollIntoViewIfNeeded();
  const row = await rowOf(page, "old_way");
  const gone = before.through("old_way");
  await waitForText(
    tooltip(page),
    `Total ${formatTime(gone)} 0 s ${formatDifference(-gone, "ns")}`,
  );
  const [left, right] = await paintedRuns(page, 0);
  assertNear(right.width / left.width, after.total / before.total);

  await page.getByRole("radio", { name: "Differential" }).check();
  await waitForText(page.getByRole("list", { name: "Legend" }), "baseline only");
  await rowOf(page, "old_way");
  const runs = await paintedRuns(page, row);
  const widthOf = (cost) => cost / (before.total + after.total);
  const teal = runs.find(({ red, blue }) => blue > red + 50);
  const orange = runs.find(({ red, blue }) => red > blue + 150);
  assertNear(teal.width, widthOf(gone));
  assertNear(orange.width, widthOf(after.through("new_way")));
});

recordingTest(
  "a live graph and a live tree grow, and keep their cursor",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const task = await admin.post("tasks", {
      command: ["sh", "-c", `while ${compile("call_paths.c")}; do :; done`],
      duration_s: 180,
    });
    await logIn(page, server, "admin", `runs/${task.runs[0]}/flame`);
    await waitForText(page.getByRole("list", { name: "Legend" }), "call_paths");
    await search(page, "old_way");
    await waitForText(tooltip(page), "old_way Total");
    const first = await tooltip(page).innerText();
    await eventually(async () => (await tooltip(page).innerText()) !== first, "fresh figures");
    await waitForText(tooltip(page), "old_way Total");

    await page.keyboard.press("t");
    const row = page.getByRole("treegrid").getByRole("row", { selected: true });
    await waitForText(row, "old_way");
    const shown = await row.innerText();
    await eventually(async () => (await row.innerText()) !== shown, "fresh figures");
    await waitForText(row, "old_way");
  },
);
