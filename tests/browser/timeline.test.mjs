// The timeline and the filter bar.
import assert from "node:assert/strict";
import { compile, eventually, record, report } from "../e2e/support/perfboard.mjs";
import { endless } from "../e2e/support/tasks.mjs";
import {
  button,
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
  viewFiles,
} from "./support/browser.mjs";
import {
  endingIn,
  expectReport,
  longNames,
  longNamesProgram,
  tableRows,
  track,
} from "./support/explore.mjs";
import { formatShare, formatTime, settled, urlParam, waitForText } from "./support/trees.mjs";

const chips = (page) => page.getByRole("list", { name: "Filters" });
const threadList = (page) => page.getByRole("listbox", { name: "Threads" });

/** The command line's flags for the range in the URL. */
function rangeFlags(page) {
  return ["from", "to"].flatMap((end) => {
    const ns = urlParam(page, `${end}_ns`);
    return ns ? [`--${end}`, `${ns}ns`] : [];
  });
}

async function changingUrl(page, act) {
  const before = page.url();
  await act();
  await page.waitForURL((url) => url.href !== before);
}

/** Presses at one fraction of the timeline's width, and moves to another. */
async function hold(page, from, to) {
  const { x, y, width } = await page.locator(".track-plot").first().boundingBox();
  await page.mouse.move(x + from * width, y + 8);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 8, { steps: 2 });
}

const drag = (page, from, to) =>
  changingUrl(page, () => hold(page, from, to).then(() => page.mouse.up()));

/** How many of a track's pixels have the selected function's colour, which is the redder one. */
function markedPixels(row) {
  return row.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > data[at + 2]).length;
  });
}

recordingTest("a dragged range and chosen threads filter every view", async ({ page }) => {
  const file = longNames();
  const { api } = await viewFiles(page, [file], "runs/1/functions");
  const { duration_ns } = await api.get("runs/1/timeline");
  const whole = await expectReport(page, file, []);
  for (const { thread, self } of report(file, ["--by", "thread"]).rows) {
    await waitForText(track(page, thread), formatTime(self));
  }

  await drag(page, 0.8, 0.2);
  assert.ok(Math.abs(urlParam(page, "from_ns") / duration_ns - 0.2) < 0.01);
  assert.ok(Math.abs(urlParam(page, "to_ns") / duration_ns - 0.8) < 0.01);
  assert.ok((await expectReport(page, file, rangeFlags(page))).total < whole.total);

  // The end's handle goes past the end of the run, and the start stays.
  const start = urlParam(page, "from_ns");
  await drag(page, 0.8, 1.01);
  assert.deepEqual([urlParam(page, "from_ns"), urlParam(page, "to_ns")], [start, null]);
  await hold(page, 0.4, 0.6);
  await page.keyboard.press("Escape");
  await page.mouse.up();

  await changingUrl(page, () => track(page, "indexer").getByText("indexer").click());
  assert.equal(urlParam(page, "from_ns"), start);
  const flags = [...rangeFlags(page), "--threads", "indexer"];
  const { total, rows } = await expectReport(page, file, flags);
  await waitForText(chips(page), "Thread indexer");

  await link(page, "Call tree").click();
  await waitForText(page.getByRole("treegrid"), `${formatTime(total)} 100%`);
  await link(page, "Source").click();
  await waitForText(page.locator(".function-header"), `Self ${formatTime(rows[0].self)}`);
  await link(page, "Summary").click();
  await waitForText(page.getByRole("main"), formatTime(whole.total));
  await link(page, "All functions").click();
  await page.reload();
  await expectReport(page, file, flags);

  await page.getByRole("link", { name: /^Remove: Time/ }).click();
  await expectReport(page, file, ["--threads", "indexer"]);
  await page.goBack();
  await expectReport(page, file, flags);
  await link(page, "Clear filters").click();
  await expectReport(page, file, []);
});

recordingTest(
  "the timeline works by keys, zooms, and marks the selected function",
  async ({ page }) => {
    const file = longNames();
    const descend = endingIn(report(file).rows, "::descend");
    await viewFiles(page, [file], `runs/1/functions?function=${descend.function_id}`);
    const indexer = report(file, ["--threads", "indexer"]);
    await waitForText(track(page, "indexer"), formatShare(descend.total / indexer.total));
    await eventually(() => markedPixels(track(page, "indexer")), "marks");
    assert.equal(await markedPixels(track(page, "long_names")), 0);

    const press = (key) => changingUrl(page, () => threadList(page).press(key));
    await press("ArrowLeft");
    await page.getByRole("slider", { name: "Start of the range" }).waitFor();
    await press("ArrowLeft");
    await expectReport(page, file, rangeFlags(page));
    await press("+");
    assert.equal(
      urlParam(page, "window"),
      `${urlParam(page, "from_ns")}-${urlParam(page, "to_ns")}`,
    );
    await waitForText(track(page, "All"), formatTime(report(file, rangeFlags(page)).total));
    await track(page, "All").locator("canvas").hover();
    await waitForText(page.getByRole("tooltip"), "At ");

    await press("Escape");
    await button(page, "Whole run").click();
    await track(page, "All 2 threads").waitFor();
    await threadList(page).press("End");
    await press(" ");
    const { thread } = report(file, ["--by", "thread"]).rows[1];
    await expectReport(page, file, ["--threads", thread]);
    await press("Escape");
    await expectReport(page, file, []);

    await page.keyboard.press("l");
    await region(page, "Timeline").waitFor({ state: "detached" });
  },
);

recordingTest(
  "the wheel zooms about the pointer and pans, and filters nothing",
  async ({ page }) => {
    const file = longNames();
    const { api } = await viewFiles(page, [file], "runs/1/functions");
    const { duration_ns } = await api.get("runs/1/timeline");
    const { x, y, width } = await page.locator(".track-plot").first().boundingBox();
    const turn = async (key, pixels, from, to) => {
      await page.keyboard.down(key);
      await changingUrl(page, () => page.mouse.wheel(0, pixels));
      await page.keyboard.up(key);
      const shown = urlParam(page, "window").split("-").map(Number);
      const errors = [from, to].map((part, end) => Math.abs(shown[end] / duration_ns - part));
      assert.ok(Math.max(...errors) < 0.02, `${shown} of ${duration_ns}`);
      const { total } = report(file, ["--from", `${shown[0]}ns`, "--to", `${shown[1]}ns`]);
      await waitForText(track(page, "All"), formatTime(total));
      await settled(page);
    };

    await page.mouse.move(x + width / 4, y + 8);
    await turn("Control", -200, 1 / 8, 5 / 8);
    await turn("Shift", width / 2, 3 / 8, 7 / 8);
    await expectReport(page, file, []);
  },
);

recordingTest("a filter asks for the main view first, and for nothing twice", async ({ page }) => {
  const file = longNames();
  await viewFiles(page, [file], "runs/1/functions");
  await expectReport(page, file, []);
  await region(page, "Callers").waitFor();
  const asked = [];
  page.on("request", (request) => {
    const [, result] = request.url().match(/runs\/1\/(\w+)\?.*fold_inlined/) ?? [];
    if (result) asked.push(result);
  });
  await field(page, "Fold inlined").check();
  await expectReport(page, file, ["--fold-inlined"]);
  await eventually(() => asked.length >= 3, "three requests");
  await settled(page);
  assert.deepEqual([asked[0], ...asked.slice(1).sort()], ["report", "calls", "timeline"]);
});

recordingTest(
  "an empty selection and a broken link lead back",
  async ({ page, expectRefusals }) => {
    const file = longNames();
    const { go } = await viewFiles(page, [file], "runs/1/functions?from_ns=900000000000");
    await page.getByRole("heading", { name: "No samples pass the filters" }).waitFor();
    await link(page, "Show the whole run").click();
    await expectReport(page, file, []);

    await go("runs/1/functions?focus=99999&metric=none");
    await link(page, "Show the view without it").waitFor();
    await waitForText(chips(page), "Focus #99999");
    await link(page, "Clear filters").click();
    await expectReport(page, file, []);
    await track(page, "indexer").waitFor();

    await go("runs/1/source?panes=both&syntax=none&address=nowhere");
    await link(page, "Show the view without it").click();
    await currentLine(page).waitFor();
    expectRefusals(400);
  },
);

recordingTest("many threads scroll, and leave the view most of the window", async ({ page }) => {
  const file = record([compile("many_threads.c"), "70", "5"], ["--range", "user"]);
  const threads = report(file, ["--by", "thread"]).rows;
  await viewFiles(page, [file], "runs/1/functions");
  await track(page, `All ${threads.length} threads`).waitFor();
  assert.ok((await page.locator(".hotspots").boundingBox()).height > 360);

  await threadList(page).press("End");
  await track(page, `${threads.length - 50} more threads`)
    .getByText("more threads")
    .click();
  await track(page, "more threads").waitFor({ state: "detached" });
  await threadList(page).press("End");
  await threadList(page).press("Enter");
  await waitForText(chips(page), String(threads.at(-1).tid));
  await expectReport(page, file, ["--threads", String(threads.at(-1).tid)]);
});

recordingTest("one execution of a repeated run can be chosen", async ({ page }) => {
  const file = record([longNamesProgram()], ["--repeat", "2", "--range", "user"]);
  await viewFiles(page, [file], "runs/1/functions");
  await track(page, "All 4 threads").waitFor();
  await field(page, "Execution").selectOption("Execution 2");
  await track(page, "All 2 threads").waitFor();
  await expectReport(page, file, ["--execution", "2"]);
});

recordingTest(
  "without times there is no timeline, and the filters still work",
  async ({ page }) => {
    // No recorder makes such a run, so the answer is given the form that it has for one.
    await page.route("**/timeline?*", async (route) => {
      const json = await (await route.fetch()).json();
      await route.fulfill({ json: { ...json, duration_ns: null, bucket_ns: null } });
    });
    await viewFiles(page, [longNames()], "runs/1/functions?fold_inlined=true");
    await region(page, "Selection").getByText("no timeline").waitFor();
    await expectReport(page, longNames(), ["--fold-inlined"]);
    assert.equal(await region(page, "Timeline").count(), 0);
    await page.unrouteAll({ behavior: "wait" });
  },
);

recordingTest("the timeline of a live run grows, and its range stays", async ({ page, server }) => {
  const admin = server.addUser("admin", "admin");
  const { runs } = await admin.post("tasks", { command: endless, range: "user" });
  await logIn(page, server, "admin", `runs/${runs[0]}/functions`);
  await tableRows(page).first().waitFor();
  await drag(page, 0.1, 0.5);
  const end = page.getByRole("slider", { name: "End of the range" });
  const read = async (name) => Number(await end.getAttribute(`aria-value${name}`));
  const before = await read("max");
  await eventually(async () => (await read("max")) > before, "the timeline to grow");
  assert.equal(await read("now"), Number(urlParam(page, "to_ns")));
});
