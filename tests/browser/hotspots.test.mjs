// The hotspot table: its groupings, its rows' stacks, and the filters by function.
import assert from "node:assert/strict";
import { report } from "../e2e/support/perfboard.mjs";
import { lineOf } from "../e2e/support/profiles.mjs";
import {
  button,
  currentLine,
  field,
  link,
  recordingTest,
  region,
  viewFiles,
  waitInSight,
} from "./support/browser.mjs";
import { costText, endingIn, expectReport, longNames, tableRows } from "./support/explore.mjs";
import { formatTime, urlParam, waitForText } from "./support/trees.mjs";

const CALL_LINE = lineOf("long_names.cpp", "mix(80 * scale)");

const cursorRow = (page) => page.getByRole("row", { selected: true });
const rowOf = (page, { function: name }) =>
  tableRows(page)
    .filter({ has: link(page, name) })
    .first();
const select = (page, row) => rowOf(page, row).locator(".col-cost").first().click();

recordingTest(
  "every grouping agrees with the command line, and opens into functions",
  async ({ page }) => {
    const file = longNames();
    await viewFiles(page, [file], "runs/1/functions");
    for (const by of ["line", "file", "module", "process", "cpu", "thread"]) {
      await field(page, "Group by").selectOption(by);
      const { rows, total } = await expectReport(page, file, ["--by", by]);
      if (by === "line") {
        await waitForText(tableRows(page).first(), `long_names.cpp:${rows[0].line}`);
        // A line that the source would not open on by itself.
        const call = rows.find(
          (row) => row.function?.endsWith("::parse") && row.line === CALL_LINE,
        );
        const callRow = tableRows(page).filter({ hasText: `long_names.cpp:${call.line}` });
        await link(callRow, call.function).click();
        await waitForText(currentLine(page), "::mix(80 * scale)");
        await page.goBack();
        continue;
      }
      await page.locator("th.col-function").getByText(by).waitFor();
      await button(tableRows(page).first(), "Expand").click();
      const [first] = report(file, ["--within", rows[0].within]).rows;
      await link(tableRows(page).nth(1), first.function).waitFor();
      await waitForText(tableRows(page).nth(1), costText(first.self, total));
    }

    const indexer = tableRows(page).filter({ hasText: "indexer" });
    await indexer.hover();
    await button(indexer, "Only this thread").click();
    await field(page, "Group by").selectOption("function");
    await expectReport(page, file, ["--threads", "indexer"]);
  },
);

recordingTest(
  "a function opens into its stacks by keys, and the link keeps them",
  async ({ page }) => {
    const file = longNames();
    const { rows, total } = report(file);
    const [mix, parse] = [endingIn(rows, "::mix"), endingIn(rows, "::parse")];
    const viaParse = endingIn(report(file, ["--focus", parse.function]).rows, "::mix").self;
    assert.ok(mix.function.length > 1000 && viaParse < mix.self);
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await viewFiles(page, [file], "runs/1/functions");

    await select(page, mix);
    await waitForText(region(page, "Callers and callees"), `self ${formatTime(mix.self)}`);
    await page.keyboard.press("ArrowRight");
    await page.getByTitle("Called from").first().waitFor();
    await page.keyboard.press("ArrowRight");
    await link(cursorRow(page), parse.function).waitFor();
    await waitForText(cursorRow(page), costText(viaParse, total));
    await page.keyboard.press("ArrowRight");
    const main = tableRows(page).nth(rows.indexOf(mix) + 2);
    await waitForText(main, `← main ${costText(viaParse, total)}`);

    await button(page, "Copy link").click();
    await button(page, "Copied").waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    await page.goto("about:blank");
    await page.goto(copied);
    await waitForText(main, `← main ${costText(viaParse, total)}`);
    await link(cursorRow(page), parse.function).waitFor();

    await cursorRow(page).click({ button: "right" });
    await page.getByRole("menuitem", { name: "Copy the name" }).click();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), parse.function);
    await link(page.getByRole("navigation"), "Source").click();
    await page.getByRole("heading", { name: /::parse$/ }).waitFor();
  },
);

recordingTest("the summary has the command line's figures", async ({ page }) => {
  const file = longNames();
  const { rows, total } = report(file);
  await viewFiles(page, [file]);
  await waitForText(page.locator(".stats"), `CPU time ${formatTime(total)}`);
  for (const [index, row] of rows.slice(0, 4).entries()) {
    const shown = region(page, "Top functions").getByRole("listitem").nth(index);
    await waitForText(shown, costText(row.self, total));
    await link(shown, row.function).waitFor();
  }
});

recordingTest("an inlined function's callers are not called inlined", async ({ page }) => {
  const file = longNames();
  const mix = endingIn(report(file).rows, "::mix");
  await viewFiles(page, [file], `runs/1/functions?function=${mix.function_id}`);
  await waitForText(region(page, "Callers"), "::parse inlines it");
  await region(page, "Callers")
    .getByRole("link", { name: /::parse$/ })
    .click();
  await waitForText(region(page, "Callees"), "::mix inlined");
});

recordingTest(
  "the selected function goes from view to view, and stays in sight",
  async ({ page }) => {
    const file = longNames();
    const descend = endingIn(report(file).rows, "::descend");
    await page.setViewportSize({ width: 1280, height: 1200 });
    await viewFiles(page, [file], `runs/1/functions?function=${descend.function_id}`);
    await expectReport(page, file, []);
    await page.keyboard.press("t");
    await waitForText(page.getByRole("treegrid").locator(".has-cursor"), "::descend");
    await page.keyboard.press("g");
    await page.getByRole("application", { name: "Flame graph" }).waitFor();
    await page.keyboard.press("s");
    await waitForText(currentLine(page), "BURN_MS(160");
    await page.setViewportSize({ width: 1280, height: 640 });
    await waitInSight(currentLine(page));
    assert.equal(urlParam(page, "function"), String(descend.function_id));
  },
);

recordingTest("focus, hide, drop and folding agree with the command line", async ({ page }) => {
  const file = longNames();
  const { rows } = report(file);
  const [mix, parse, descend] = ["::mix", "::parse", "::descend"].map((end) => endingIn(rows, end));
  await viewFiles(page, [file], "runs/1/functions");

  // The keys work before anything is clicked.
  await expectReport(page, file, []);
  await page.keyboard.press("f");
  await link(page, `Remove: Focus ${rows[0].function}`).click();
  await expectReport(page, file, []);

  await select(page, parse);
  await button(cursorRow(page), "Function menu").click();
  await page.getByRole("menuitem", { name: "Focus on it" }).click();
  await expectReport(page, file, ["--focus", parse.function]);
  await link(page, `Remove: Focus ${parse.function}`).click();
  await expectReport(page, file, []);

  await select(page, descend);
  await page.keyboard.press("d");
  await expectReport(page, file, ["--drop", descend.function]);
  await select(page, mix);
  await page.keyboard.press("h");
  await expectReport(page, file, ["--drop", descend.function, "--hide", mix.function]);
  await page.goBack();
  await expectReport(page, file, ["--drop", descend.function]);
  await page.keyboard.press("x");
  await expectReport(page, file, []);
  await page.getByRole("checkbox", { name: "Fold inlined" }).click();
  assert.equal(
    endingIn((await expectReport(page, file, ["--fold-inlined"])).rows, "::mix"),
    undefined,
  );

  const calls = tableRows(page).filter({ has: link(page, descend.function) });
  await button(calls, "Expand").click();
  await calls.nth(6).waitFor();
  await field(page, "Recursion").selectOption("direct");
  await calls.nth(1).waitFor({ state: "detached" });
  await waitForText(tableRows(page), "← pipeline::build_index");

  await page.getByRole("grid").press("?");
  await waitForText(page.getByRole("dialog", { name: "Keys" }), "f Focus on it");
});

recordingTest(
  "a table too long to fetch is searched and sorted by the server",
  async ({ page }) => {
    const file = longNames();
    const { row_count } = report(file);
    await viewFiles(page, [file], "runs/1/functions?rows=4");
    await page.getByText(`${row_count} functions, 4 listed`).waitFor();

    await link(page, "Total").click();
    await expectReport(page, file, ["--sort", "-total"]);
    await field(page, "Search functions").fill("BUILD_INDEX long_names");
    await page.waitForURL(() => urlParam(page, "search") !== null);
    const found = await expectReport(page, file, [
      "--sort",
      "-total",
      "--search",
      "BUILD_INDEX long_names",
    ]);
    assert.equal(found.rows[0].self, 0);
    await page.getByText(`${found.row_count} of ${row_count} functions`).waitFor();

    await page.goBack();
    await link(page, "List more").click();
    await tableRows(page).nth(4).waitFor();
  },
);
