// The main job, as a new user does it: from the first-admin link to a comparison.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, root } from "../e2e/support/perfboard.mjs";
import {
  button,
  currentLine,
  field,
  link,
  openNewTask,
  recordingTest,
  region,
  setUp,
  waitInSight,
} from "./support/browser.mjs";

const examples = join(root, "examples");
const build = (name, flags) => compile(join(examples, `${name}.c`), flags);

async function startTask(page, program) {
  await openNewTask(page);
  await field(page, "Application path").fill(program);
  await field(page, "Duration").fill("30");
  await field(page, "Call stack").selectOption({ label: "DWARF" });
  await field(page, "Sampling range").selectOption({ label: "User mode" });
  await field(page, "Source directory").fill(examples);
  await button(page, "Start").click();
}

async function openHottest(page, name) {
  await page.getByText("Exit status").waitFor();
  const hottest = region(page, "Top functions").getByRole("listitem").first();
  await waitInSight(link(hottest, name));
  const [, share] = (await hottest.innerText()).match(/([\d.]+)%/);
  assert.ok(Number(share) > 80, `${name} takes only ${share}%`);
  await link(hottest, name).click();
  await waitInSight(currentLine(page));
}

async function assertArrayAccessIsHot(page) {
  assert.match(await currentLine(page).innerText(), /sum \+= matrix\[row\]\[column\];/);
}

function seconds(text) {
  const [, number, unit] = text.match(/([\d.]+) (m?s)/);
  return Number(number) / (unit === "ms" ? 1000 : 1);
}

recordingTest(
  "profile two programs, read the hot line, and compare them",
  async ({ page, server }) => {
    await setUp(page, server, "admin");

    await startTask(page, build("column_sum", ["-g"]));
    await page.getByRole("progressbar").waitFor();
    await openHottest(page, "sum_by_columns");
    await assertArrayAccessIsHot(page);
    assert.equal(await currentLine(page).locator(".token-operator").first().innerText(), "+=");

    await startTask(page, build("row_sum", ["-g"]));
    await openHottest(page, "sum_by_rows");

    await link(page, "Tasks").click();
    await field(page, "Pick row_sum to compare").check();
    await field(page, "Pick column_sum to compare").check();
    await link(page, "Compare").click();

    await region(page, "Verdict").getByRole("heading", { name: "Faster" }).waitFor();
    const sides = [region(page, "Baseline"), region(page, "Candidate")];
    const [left, right] = await Promise.all(sides.map((side) => side.boundingBox()));
    assert.ok(left.y === right.y && left.x < right.x, "the runs stand side by side");
    assert.match(await sides[0].innerText(), /column_sum/);
    assert.match(await sides[1].innerText(), /row_sum[\s\S]*CPU time\s+[\d.]+ m?s\s+−[\d.]+ m?s/);

    const row = (name) => page.getByRole("row").filter({ hasText: name });
    const before = await row("sum_by_columns").innerText();
    const after = await row("sum_by_rows").innerText();
    assert.match(before, /vanished[\s\S]*−[\d.]+ m?s/);
    assert.match(after, /new[\s\S]*\+[\d.]+ m?s/);
    assert.ok(seconds(after) < seconds(before));
    await waitInSight(row("sum_by_rows"));
  },
);

recordingTest("the hot line is the array access at -O2 as well", async ({ page, server }) => {
  await setUp(page, server, "admin");
  await startTask(page, build("column_sum", ["-g", "-O2"]));
  await openHottest(page, "sum_by_columns");
  await assertArrayAccessIsHot(page);
  assert.match(await region(page, "Code").innerText(), /Corrected for skid/);
});

recordingTest(
  "the examples lead a newcomer to a comparison and on to the source",
  async ({ page, server }) => {
    await setUp(page, server, "admin");
    await button(page, "Run the examples").click();
    await region(page, "Candidate").getByRole("progressbar").waitFor();
    await page.getByRole("heading", { name: "Faster" }).waitFor();

    await link(page, "Swap").click();
    await page.getByRole("heading", { name: "Slower" }).waitFor();
    await page.getByTitle("Source in the candidate").first().click();
    await assertArrayAccessIsHot(page);
  },
);
