// From a finding to the cache line's picture, to the source, and to the mended program.
import assert from "node:assert/strict";
import { join } from "node:path";
import { needsTwoCpus } from "../e2e/support/memory_cases.mjs";
import { compile, root } from "../e2e/support/perfboard.mjs";
import {
  button,
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
} from "./support/browser.mjs";
import { waitForText } from "./support/trees.mjs";

const example = (name) => compile(join(root, "examples", name), ["-O2", "-g"]);

async function analyse(page, program, args) {
  await page.getByRole("radio", { name: /^Memory/ }).check();
  await field(page, "Application path").fill(program);
  await field(page, "Arguments").fill(args);
  await button(page, "Start").click();
  await page.getByText("Done", { exact: true }).waitFor();
}

recordingTest(
  "false sharing leads to its cache line and its source, and is gone once padded",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    await logIn(page, server, "admin", "tasks/new");
    await analyse(page, example("counters_adjacent.cpp"), "15");
    assert.equal((await admin.get("tasks/1")).spec.frequency_hz, 1999);

    const finding = page.getByRole("listitem", { name: "False sharing" });
    assert.match(await finding.innerText(), /counts\[0\].*one cache line.*alignas/s);
    await link(finding, "See the cache line").click();

    const picture = page.getByRole("figure", { name: "Who uses which bytes" });
    await button(picture, "counts[2], bytes 8 to 11: atomic write").click();
    for (const thread of await picture.getByRole("group").all())
      assert.equal(await thread.getByRole("button").count(), 1);
    assert.equal(await picture.getByRole("group").count(), 4);
    await page.getByText(/^Inferred from samples: .* gave an address/).waitFor();
    await waitForText(region(page, "Call stack"), "counts[2]");
    await link(region(page, "Call stack"), "count").click();
    await waitForText(currentLine(page), "counts[thread]++");

    await page.goto(`${server.url}/#/tasks/new`);
    await analyse(page, example("counters_padded.cpp"), "15");
    await link(page, "Memory").click();
    await page.getByText("No two threads were seen to fight").waitFor();
    await page.goto(`${server.url}/#/compare?baseline=1&candidate=2`);
    await waitForText(region(page, "Verdict"), "False sharing: gone");
  },
  needsTwoCpus,
);

recordingTest(
  "a hotspot run offers the analysis, whose stride is in the source's margin",
  async ({ page, server }) => {
    const admin = server.addUser("admin", "admin");
    const { runs } = await admin.runTask({ command: [example("column_sum.c"), "10"] });
    await logIn(page, server, "admin", `runs/${runs[0]}`);
    await region(page, "Where the time went")
      .getByRole("button", { name: /memory/ })
      .click();

    const finding = page.getByRole("listitem", { name: "Strided access" });
    await page.getByText("Done", { exact: true }).waitFor();
    await waitForText(finding, "moves 16,384 bytes each iteration, and uses 4 of every 64");
    await finding.getByRole("link", { name: /^Go to/ }).click();
    await currentLine(page).getByText("16,384 B, 4/64").waitFor();
  },
);
