// What the tests of flame graphs and call trees share.
import assert from "node:assert/strict";
import { compile, eventually, output, record, report } from "../../e2e/support/perfboard.mjs";
import { load } from "../../ui/support/load.mjs";

export const { formatDifference, formatShare, formatTime } = await load("format");

/** A recording, with the command line's figures for it. */
function describe(file) {
  const { rows, total } = report(file);
  const stacks = output(["export", "--format", "folded", file])
    .trim()
    .split("\n")
    .map((line) => line.match(/^(.*) (\d+)$/))
    .map(([, stack, weight]) => ({ stack: `;${stack};`, weight: Number(weight) }));
  const weigh = (some) => some.reduce((sum, { weight }) => sum + weight, 0);
  const costWhere = (test) =>
    Math.round((weigh(stacks.filter(({ stack }) => test(stack))) / weigh(stacks)) * total);
  return {
    file,
    total,
    row: (name) => rows.find((row) => row.function === name && row.module === "call_paths"),
    /** The cost of the stacks that hold these calls, as in "main;work". */
    through: (calls) => costWhere((stack) => stack.includes(`;${calls};`)),
    /** The same, for the stacks that end in them. */
    endingIn: (calls) => costWhere((stack) => stack.endsWith(`;${calls};`)),
  };
}

let program;
const recordings = {};

/** The "old" or the "new" way of call_paths.c. */
export function callPaths(way) {
  program ??= compile("call_paths.c", ["-O1", "-g"]);
  recordings[way] ??= describe(record(way === "old" ? [program] : [program, way]));
  return recordings[way];
}

const words = (text) => text.replace(/\s+/g, " ").trim();

/** Waits until an element's text, with any white space as one blank, has `part`. */
export async function waitForText(locator, part) {
  let text;
  const probe = async () => {
    text = words((await locator.allInnerTexts()).join(" "));
    return text.includes(part);
  };
  await eventually(probe, part).catch(() => assert.fail(`"${text}" lacks "${part}"`));
}

/** A view turns busy only once it has heard of its new address, which takes up to a frame. */
export async function settled(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await page.locator("main [aria-busy=true]").first().waitFor({ state: "detached" });
}

export const urlParam = (page, name) => new URLSearchParams(page.url().split("?")[1]).get(name);

/** Searches, and goes on to the first match. */
export async function search(page, text) {
  await page.getByRole("searchbox", { name: "Search functions" }).fill(text);
  await page.waitForURL(() => urlParam(page, "search") === text);
  await waitForText(page.locator(".matched"), "Matched");
  await settled(page);
  await page.keyboard.press("Enter");
}
