// Repeats, notes and tags, and the trend of a task.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, eventually, report, scratch } from "../e2e/support/perfboard.mjs";
import { load } from "../ui/support/load.mjs";
import {
  button,
  field,
  link,
  logIn,
  openNewTask,
  recordingTest,
  region,
} from "./support/browser.mjs";

const { formatTime } = await load("format");
const burner = compile("two_burns.c");
const fromFile = (server, run) => report(join(server.data, `runs/${run}.perfboard`));

recordingTest(
  "the form repeats a task, whose run then takes notes",
  async ({ page, server, expectRefusals }) => {
    server.addUser("admin", "admin");
    await logIn(page, server, "admin");
    await openNewTask(page);
    await field(page, "Application path").fill(burner);
    await field(page, "Arguments").fill("5");
    await field(page, "Repeat").fill("3");
    await button(page, "Start").click();
    await page.getByText("Elapsed, mean of 3").waitFor();

    const { values, mean } = fromFile(server, 1).repeats.figures[0];
    const column = await region(page, "Executions").locator("tr > td:nth-child(2)").allInnerTexts();
    assert.deepEqual(column.slice(0, 4), [...values, mean].map(formatTime));

    const note = "<img src=x> שלום";
    await button(page, "Notes").click();
    await field(page, "Note").fill(note);
    await field(page, "Tags").fill("<i>, 基准");
    await field(page, "Work count").fill("many");
    await page.keyboard.press("Enter");
    await page.getByText('Work count cannot be "many"').waitFor();
    expectRefusals(400);
    await field(page, "Work count").fill("1k");
    await button(page, "Save").click();
    await region(page, "Notes").getByText(note).waitFor();
    await region(page, "Notes")
      .getByText(formatTime(mean / 1000))
      .waitFor();

    await link(page, "基准").click();
    const tasks = page.getByRole("table", { name: "Tasks" });
    await tasks.getByText(note).waitFor();
    await link(tasks, "<i>").waitFor();
  },
);

recordingTest(
  "the trend marks a crash, and leads to runs and comparisons",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const script = join(scratch(), "script");
    for (const [index, text] of [`${burner} 3`, "kill -SEGV $$", `${burner} 6`].entries()) {
      writeFileSync(script, text);
      await admin.waitForEnd(
        await (index
          ? admin.post("tasks/1/run")
          : admin.post("tasks", { command: ["/bin/sh", script], repeat: 2 })),
      );
    }
    await logIn(page, server, "admin", "runs/3/history");
    const figures = () => page.locator("td.col-figure").allInnerTexts();
    const expected = (name) =>
      [3, 2, 1].map((run) => {
        const { mean, noise } = fromFile(server, run).repeats.figures.find(
          (each) => each.name === name,
        );
        return run === 2 ? "–" : `${formatTime(mean)} ± ${formatTime(noise)}`;
      });
    await link(page, "Run 1").waitFor();
    assert.deepEqual(await figures(), expected("cpu-time"));
    await field(page, "Figure").selectOption("elapsed");
    await page.locator("th", { hasText: "Elapsed" }).waitFor();
    assert.deepEqual(await figures(), expected("elapsed"));
    const pair = /baseline=1&candidate=3&metric=elapsed/;
    assert.match(await page.locator("td.col-step a").getAttribute("href"), pair);

    const chart = page.getByRole("img", { name: "Trend across the runs" });
    const { width } = await chart.boundingBox();
    const click = (share, modifiers) =>
      chart.click({ position: { x: width * share, y: 80 }, modifiers });
    await click(0.85, ["Shift"]);
    await eventually(() => field(page, "Pick run 3 to compare").isChecked(), "the first pick");
    await click(0.2, ["Shift"]);
    assert.match(await link(page, "Compare the two").getAttribute("href"), pair);
    await click(0.5);
    await page.getByText("0 of 2 executions finished").waitFor();
  },
);
