// What the tests of the timeline and of the hotspot table share.
import { compile, record, report } from "../../e2e/support/perfboard.mjs";
import { region } from "./browser.mjs";
import { formatShare, formatTime, waitForText } from "./trees.mjs";

let program;
let file;

export function longNamesProgram() {
  program ??= compile("long_names.cpp");
  return program;
}

export function longNames() {
  file ??= record([longNamesProgram()], ["--range", "user"]);
  return file;
}

export const endingIn = (rows, end) => rows.find((row) => row.function.endsWith(end));
export const tableRows = (page) => page.getByRole("grid").locator("tbody tr[id]");
export const track = (page, name) =>
  region(page, "Timeline").getByRole("option").filter({ hasText: name });
export const costText = (cost, total) => `${formatTime(cost)} ${formatShare(cost / total)}`;

/** Waits until the filter bar and the table's first rows say what `perfboard report` does. */
export async function expectReport(page, run, flags) {
  const expected = report(run, flags);
  const { total, rows, metrics } = expected;
  const whole = metrics[0].total;
  const part =
    total < whole ? ` ${formatShare(total / whole)} of the run's ${formatTime(whole)}` : "";
  await waitForText(page.getByRole("status", { name: "Selected cost" }), formatTime(total) + part);
  for (const [index, row] of rows.slice(0, 4).entries()) {
    const shown = tableRows(page).nth(index);
    await waitForText(shown, `${costText(row.self, total)} ${costText(row.total, total)}`);
    if (row.function) await shown.getByRole("link", { name: row.function, exact: true }).waitFor();
  }
  return expected;
}
