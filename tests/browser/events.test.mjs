import assert from "node:assert/strict";
import { compile, record } from "../e2e/support/perfboard.mjs";
import { currentLine, field, link, recordingTest, region, viewFiles } from "./support/browser.mjs";

recordingTest(
  "several events stand side by side, sort, and lead to their line",
  async ({ page }) => {
    const flags = ["--event", "page-faults,major-faults", "--call-stack", "fp"];
    const file = record([compile("known_faults.c", ["-O1", "-g"]), "20"], flags);
    const { go } = await viewFiles(page, [file], "runs/1/functions");
    const table = page.getByRole("grid", { name: "Functions" });
    const rowOf = (hasText) => table.getByRole("row").filter({ hasText });
    const first = (hasText) => table.locator("tr[aria-rowindex='2']").filter({ hasText });

    const ratio = rowOf("touch_thrice").locator(".column-cell.is-exact");
    assert.equal(await ratio.innerText(), "0%");
    assert.match(await ratio.getAttribute("title"), /whole counts.*page-faults: 60/s);
    await link(table, "CPU time").click();
    await first("compute").waitFor();
    await page.reload();
    await first("compute").waitFor();

    await field(page, "Columns").selectOption("none");
    await link(table, "CPU time").waitFor({ state: "detached" });
    await link(table, "Total").waitFor();

    await go("runs/1/functions");
    await rowOf("touch_thrice").dblclick();
    await currentLine(page).filter({ hasText: "three times as many" }).waitFor();
    assert.match(await currentLine(page).innerText(), /60.*0%/s);
    assert.match(await region(page, "Code").innerText(), /No skid/);
    await region(page, "Assembly").locator("tr[aria-current=true] .is-exact").waitFor();
  },
);
