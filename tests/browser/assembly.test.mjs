import assert from "node:assert/strict";
import {
  generateAarch64Run,
  generateHugeRun,
  needsCrossTools,
} from "../e2e/support/generated_run.mjs";
import { compile, eventually, output, record, report } from "../e2e/support/perfboard.mjs";
import { lineOf, needsProgram, row } from "../e2e/support/profiles.mjs";
import { startView } from "../e2e/support/view.mjs";
import { load } from "../ui/support/load.mjs";
import {
  browserTest,
  button,
  currentLine,
  field,
  link,
  recordingTest,
  region,
  waitInSight,
} from "./support/browser.mjs";

const { formatValue } = await load("format");
const pane = (page) => region(page, "Assembly");
const current = (page, hasText) => pane(page).locator("tr[aria-current=true]").filter({ hasText });
const lineWith = (page, hasText) => region(page, "Code").getByRole("row").filter({ hasText });

/** Opens a function of a file in `perfboard view`. */
async function withFunction(page, file, name, body) {
  const view = await startView([file]);
  const open = (other, more = "") => {
    const id = row(report(file), other).function_id;
    return page.goto(`${view.url}/#/runs/1/source?function=${id}${more}`);
  };
  try {
    await page.goto(view.link);
    await link(page, "Functions").waitFor();
    await open(name);
    await body(open);
  } finally {
    await page.goto("about:blank");
    await view.stop();
  }
}

recordingTest("source and assembly follow each other, with the CLI's costs", async ({ page }) => {
  const file = record([compile("loops.c")], ["--range", "user", "--event", "cpu-clock"]);
  const { assembly } = JSON.parse(output(["annotate", "--json", "--function", "nested", file]));
  const [hottest, second] = assembly.hot;

  await withFunction(page, file, "nested", async (open) => {
    await waitInSight(current(page, /div/));
    assert.ok((await current(page).innerText()).includes(formatValue(hottest.self, "ns")));
    assert.match(await currentLine(page).innerText(), /the slow line/);
    assert.match(await region(page, "Current instruction").innerText(), /depth 2.*scramble/s);
    assert.equal(await current(page).locator(".loop-bars > span").count(), 2);

    await page.keyboard.press("N");
    await waitInSight(current(page, second.address.slice(2)));
    await page.reload();
    await waitInSight(current(page, second.address.slice(2)));

    await lineWith(page, "the outer loop")
      .locator(".gutter")
      .click({ position: { x: 20, y: 10 } });
    await waitInSight(current(page, /mov/).and(page.locator(".is-linked")));
    const outerLine = lineOf("loops.c", "the outer loop");
    await region(page, "Current instruction").getByText(`loops.c:${outerLine} `).waitFor();
    await pane(page).getByRole("row").filter({ hasText: /div/ }).locator(".mnemonic").click();
    await waitInSight(currentLine(page).filter({ hasText: "the slow line" }));

    // The inner loop's last instruction jumps back to its first.
    for (let i = 0; i < 9 && !(await current(page, /jne/).count()); i++) {
      const before = page.url();
      await page.keyboard.press("ArrowDown");
      await current(
        page,
        (await eventually(() => page.url() !== before && page.url(), "a step")).split("0x")[1],
      ).waitFor();
    }
    assert.ok(await current(page).locator("path.is-current").getAttribute("d"));
    await page.keyboard.press("Enter");
    await waitInSight(current(page, assembly.loops[1].address.slice(2)).first());

    await field(page, "Syntax").selectOption("att");
    await current(page, /%r/).waitFor();

    await open("main", "&panes=assembly");
    await waitInSight(current(page, /call/));
    assert.equal(await region(page, "Code").count(), 0);
    await link(pane(page).getByRole("table"), "interpret").click();
    await page.getByRole("heading", { name: "interpret" }).waitFor();
    await region(page, "Loops").waitFor();

    await open("scramble");
    await pane(page).locator("tr.is-foreign").first().waitFor();
    const copies = field(page, "Copy of the inlined function");
    assert.match(await copies.innerText(), /In nested.*In flat/s);
    await copies.selectOption({ index: 1 });
    await region(page, "Current instruction")
      .getByText(/ flat$/)
      .waitFor();
    await page.getByRole("radio", { name: "Source" }).click();
    await region(page, "Hot lines").waitFor();
    assert.equal(await pane(page).count(), 0);
  });
});

browserTest(
  "an AArch64 run opens on its slow instruction",
  async ({ page }) => {
    await withFunction(page, generateAarch64Run().file, "nested", async () => {
      await waitInSight(current(page, /90\.0 ms.*udiv/s));
      assert.match(await currentLine(page).innerText(), /the slow line/);
      assert.equal(await field(page, "Syntax").count(), 0);
    });
  },
  needsCrossTools,
);

browserTest(
  "a key crosses a function of 1 MB, of which few rows are drawn",
  async ({ page }) => {
    await withFunction(page, generateHugeRun(), "huge", async () => {
      await waitInSight(current(page, "180000"));
      assert.ok((await pane(page).getByRole("row").count()) < 200);
      await page.keyboard.press("N");
      await waitInSight(current(page, "1ffffc"));
      await button(page, "Earlier").click();
      await pane(page).getByText("509,289 to 519,288").waitFor();
    });
  },
  needsProgram("sqlite3"),
);
