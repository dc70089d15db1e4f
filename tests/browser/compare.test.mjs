// The comparison page, on two builds of one program, against `perfboard compare --json`.
import assert from "node:assert/strict";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, output, record, root, scratch } from "../e2e/support/perfboard.mjs";
import { load } from "../ui/support/load.mjs";
import {
  button,
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
  viewFiles,
  waitInSight,
} from "./support/browser.mjs";

const { formatChange, formatDifference, formatShare, formatTime } = await load("format");

const filler = Array.from({ length: 3000 }, (_, i) => `int filler_${i};`).join("\n");
const wide = `/* <b>${"wide ".repeat(80)}end</b> */`;

const OLD = `#include "burn.h"
NOINLINE void work(void)
{
\tBURN_MS(40); /* steady */
\tBURN_MS(60); /* grows */
\t${wide}
}
${filler}
NOINLINE void legacy(void) { BURN_MS(70); }
int main(void) { work(); legacy(); return 0; }
`;

// The function moved past the filler, was re-indented and edited, and the file saved on Windows.
const NEW = `\ufeff#include "burn.h"
${filler}
NOINLINE void modern(void) { BURN_MS(50); }
NOINLINE void work(void)
{
    KEEP_FRAME();
    BURN_MS(40); /* steady */
    BURN_MS(260); /* grows */
    ${wide}
}
int main(void) { work(); modern(); return 0; }
`.replaceAll("\n", "\r\n");

function build(name, text) {
  const source = join(scratch(), name);
  writeFileSync(source, text);
  copyFileSync(join(root, "tests/programs/burn.h"), join(source, "../burn.h"));
  return { source, program: compile(source, ["-O1", "-g"]) };
}

let recorded;
function twoRuns() {
  recorded ??= [build("old.c", OLD), build("new.c", NEW)].map(({ program }) =>
    record([program], ["--repeat", "3"]),
  );
  return recorded;
}

const compare = (files, flags = []) =>
  JSON.parse(output(["compare", "--json", ...flags, ...files]));
const rowOf = (page, name) => page.getByRole("row").filter({ has: link(page, name) });
const cellsOf = (row) => row.locator("td").allInnerTexts();
const shows = (scope, text) => scope.getByText(text, { exact: true }).first().waitFor();

recordingTest("the verdict, the table and the counters are the command's", async ({ page }) => {
  const files = twoRuns();
  const expected = compare(files);
  await viewFiles(page, files);

  const verdict = await region(page, "Verdict").innerText();
  assert.ok(verdict.includes(expected.text), verdict);
  assert.ok(verdict.includes(`to ${formatChange(expected.change + expected.noise)}`), verdict);
  await shows(region(page, "Candidate"), formatTime(expected.measure.candidate));

  for (const name of ["work", "legacy", "modern"]) {
    const row = expected.rows.find((each) => each.function === name);
    await rowOf(page, name).waitFor();
    const [title, , before, after, change] = await cellsOf(rowOf(page, name));
    assert.equal(before, row.baseline_id === null ? "–" : formatTime(row.baseline));
    assert.equal(after, row.candidate_id === null ? "–" : formatTime(row.candidate));
    assert.ok(change.includes(formatDifference(row.candidate - row.baseline, "ns")), change);
    assert.ok(change.includes(`± ${formatTime(row.noise)}`), change);
    assert.equal(title.includes(row.status), row.status !== "both");
    assert.equal(await rowOf(page, name).locator(".tone-neutral").count(), row.significant ? 0 : 1);
  }

  // Scrolling takes rows to be as high as the heading.
  const { height } = await page.getByRole("row").first().boundingBox();
  assert.equal((await rowOf(page, "work").boundingBox()).height, height);

  await field(page, "Search functions").fill("LEGACY");
  await rowOf(page, "work").waitFor({ state: "detached" });
  await rowOf(page, "legacy").waitFor();
  await page.goBack();
  await rowOf(page, "work").waitFor();
  await field(page, "Cost").selectOption("total");
  const main = expected.rows.find((row) => row.function === "main");
  await shows(rowOf(page, "main"), formatTime(main.candidate_total));
  await field(page, "Scale").selectOption("share");
  // The share of main hardly changes, so its row may now be out of sight.
  const work = expected.rows.find((row) => row.function === "work");
  await shows(rowOf(page, "work"), formatShare(work.candidate_total / expected.candidate_total));

  await field(page, "Metric").selectOption("elapsed");
  await page.getByText(compare(files, ["--metric", "elapsed", "--scale", "share"]).text).waitFor();

  const asked = [];
  page.on("request", (request) => request.url().includes("/compare?") && asked.push(request.url()));
  await page.getByRole("link", { name: "Counters and setup" }).click();
  const [elapsed] = expected.counters;
  await shows(region(page, "Counters"), formatTime(elapsed.baseline));
  assert.equal(await region(page, "Executions").getByRole("img").count(), 6);
  const binary = expected.differences.find(({ kind }) => kind === "binary");
  await shows(region(page, "Binaries"), binary.candidate ?? binary.baseline);
  assert.deepEqual(asked, [], "another tab does not compare the runs again");
});

recordingTest(
  "work counts divide the costs, and go with a swap",
  async ({ page, expectRefusals }) => {
    const files = twoRuns();
    const flags = ["--scale", "work", "--baseline-work", "10", "--candidate-work", "1000"];
    const work = compare(files, flags).rows.find((row) => row.function === "work");
    await viewFiles(page, files);
    await field(page, "Scale").selectOption("work");
    const dialog = page.getByRole("dialog");
    await field(dialog, "Baseline").fill(" 10 ");
    await field(dialog, "Candidate").fill("many");
    await button(dialog, "Compare").click();
    await dialog.getByText('"many" is not a work count').waitFor();
    expectRefusals(400);
    await field(dialog, "Candidate").fill("1000");
    await page.keyboard.press("Enter");
    await shows(rowOf(page, "work"), formatTime(work.candidate));

    await rowOf(page, "legacy").locator(".change").click();
    await page.waitForURL(/function=/);
    await page.keyboard.press("w");
    await page.waitForURL(/baseline=2&candidate=1.*function=/);
    await rowOf(page, "work").waitFor();
    assert.equal((await cellsOf(rowOf(page, "work")))[2], formatTime(work.candidate));
    assert.equal(await rowOf(page, "legacy").getAttribute("aria-selected"), "true");
  },
);

recordingTest("edited source lines up, with each run's cost", async ({ page }) => {
  const files = twoRuns();
  const lineCost = (file, line) => {
    const { rows } = JSON.parse(output(["report", "--json", "--by", "line", file]));
    return rows.find((row) => row.function === "work" && row.line === line).self / 3;
  };
  const [before, after] = [lineCost(files[0], 5), lineCost(files[1], 3007)];
  const { go } = await viewFiles(page, files);
  await link(page, "work").click();
  await field(page, "Cost").selectOption("self");

  await waitInSight(currentLine(page));
  assert.deepEqual(await cellsOf(currentLine(page)), [
    formatTime(before),
    "5",
    "\tBURN_MS(60); /* grows */",
    formatDifference(after - before, "ns"),
    formatTime(after),
    "3007",
    "    BURN_MS(260); /* grows */",
  ]);
  assert.deepEqual(await currentLine(page).locator("mark").allInnerTexts(), ["60", "260"]);
  assert.match(await region(page, "Code").innerText(), /The function moved/);
  assert.ok((await page.getByRole("row").count()) < 200, "only the rows in sight are drawn");

  const numbers = currentLine(page).locator(".line-number");
  await page.keyboard.press("n");
  await page.waitForURL(/row=/);
  await page.reload();
  assert.notDeepEqual(await numbers.last().innerText(), "3007");
  await page.keyboard.press("p");
  await shows(numbers, "3007");
  await page.keyboard.press("k");
  await currentLine(page).getByText("KEEP_FRAME").waitFor();
  await page.keyboard.press("j");
  await shows(numbers, "3007");

  // The end of a long line can be reached, and the costs stay in sight.
  await page.locator(".aligned-scroller").evaluate((scroller) => scroller.scrollTo({ left: 1e5 }));
  await page.waitForFunction(() => {
    const comment = [...document.querySelectorAll(".is-candidate .token-comment")].find((token) =>
      token.textContent.endsWith("end</b> */"),
    );
    return comment.getBoundingClientRect().right < innerWidth;
  });
  await waitInSight(currentLine(page).locator(".line-cost").first());

  await link(region(page, "In the candidate"), "Source and assembly").click();
  await page.waitForURL(/runs\/2\/source/);
  await currentLine(page).getByText("260").first().waitFor();

  await go("compare?baseline=1&candidate=2");
  await link(page, "legacy").click();
  await region(page, "In the baseline").getByRole("heading", { name: "legacy" }).waitFor();
  await region(page, "In the candidate").getByRole("heading", { name: "modern" }).waitFor();
});

recordingTest("a run without its source still shows its cost", async ({ page }) => {
  const { source, program } = build("old.c", OLD);
  rmSync(source);
  const bare = record([program]);
  await viewFiles(page, [bare, twoRuns()[1]], "compare/source?baseline=1&candidate=2");
  await page.getByText(/^Baseline: The source file .* was not found/).waitFor();
  await page.getByText("lined up by number").waitFor();
  assert.match((await cellsOf(currentLine(page))).join("|"), /BURN_MS\(260\)/);
});

recordingTest(
  "single runs lead to repeats, and a side can be replaced",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const { program } = build("old.c", OLD);
    for (const name of ["first", "second"]) await admin.runTask({ name, command: [program] });
    await logIn(page, server, "admin", "compare?baseline=1&candidate=2");
    await region(page, "Verdict")
      .getByText(/sampling error/)
      .waitFor();

    await button(page, "Run again with repeats…").click();
    await button(page, "Run both").click();
    await region(page, "Candidate").getByText("Mean of 5 executions").waitFor();
    assert.equal(await button(page, "Run again with repeats…").count(), 0);

    await page.getByTitle("Choose another baseline").click();
    await field(page, "Search tasks").fill("first");
    await page.getByRole("dialog").getByText("second").first().waitFor({ state: "detached" });
    await page.getByRole("dialog").getByRole("link").last().click();
    await page.waitForURL(/baseline=1&candidate=4/);
  },
);
