// Recordings of tests/programs/marked_phases.c.
import { compile, record } from "./perfboard.mjs";

/** The region of its two threads. */
export const ODD_NAME = 'größe, "a=b" <b>&amp;</b>';

let program;

export function recordPhases(startMs, solveMs, flags = []) {
  program ??= compile("marked_phases.c");
  return record([program, String(startMs), String(solveMs)], flags);
}
