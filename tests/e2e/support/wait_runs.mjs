// Records wait analyses, and reads what they say of threads and call sites.
import { join } from "node:path";
import { output, scratch } from "./perfboard.mjs";
import { enterView, startView } from "./view.mjs";

/** Returns the run file, and the lines of JSON that the command printed. */
export function recordWaits(args, options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  const printed = output(["record", "-o", file, "--analysis", "wait", ...args], options);
  const lines = printed.split("\n").filter((line) => line.startsWith("{"));
  return { file, printed: lines.map((line) => JSON.parse(line)) };
}

export async function answerOf(file, route) {
  const view = await startView([file]);
  try {
    return await (await enterView(view.link)).get(`runs/1/${route}`);
  } finally {
    await view.stop();
  }
}

/** Idle waits are included. */
export const waitsOf = (file) => answerOf(file, "waits?idle=true&limit=1000");

/** The time that a function waited for one reason, at all its lines. */
export function waitedIn({ sites }, name, reason) {
  return sites
    .filter((site) => site.function === name && site.reason === reason)
    .reduce((sum, site) => sum + site.total, 0);
}
