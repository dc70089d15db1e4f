import type { LineCost, SourceFile } from "../api/types";
import type { Cost } from "./differences";

/** A line with cost, and the index of its file. */
export interface HotLine extends LineCost {
  file: number;
}

export interface SourcePlace {
  file: number;
  line: number | null;
}

/** The lines of all files by falling `cost`, then by falling total. */
export function rankLines(files: SourceFile[], cost: Cost = "self"): HotLine[] {
  return files
    .flatMap((source, file) => source.lines.map((cost) => ({ ...cost, file })))
    .filter((line) => line.self > 0 || line.total > 0)
    .sort((a, b) => b[cost] - a[cost] || b.total - a.total);
}

/** The place that the URL asks for; by default the hottest line of the first file worth showing. */
export function choosePlace(
  files: SourceFile[],
  wanted: { file: number | null; line: number | null },
): SourcePlace {
  const isKnown = wanted.file !== null && wanted.file < files.length;
  const readable = files.findIndex(({ text, lines }) => text !== null && lines.length > 0);
  const file = (isKnown ? wanted.file : null) ?? Math.max(0, readable);
  return { file, line: (isKnown ? wanted.line : null) ?? files[file]?.hottest_line ?? null };
}

export function isAt(line: HotLine, place: SourcePlace): boolean {
  return line.file === place.file && line.line === place.line;
}

/** The next cooler (+1) or hotter (-1) line, round and round. From a cold line, the hottest. */
export function stepLine(ranked: HotLine[], place: SourcePlace, step: 1 | -1): HotLine | undefined {
  const index = ranked.findIndex((line) => isAt(line, place));
  return index < 0 ? ranked[0] : ranked.at((index + step) % ranked.length);
}

/** From 0 to 1. The root keeps a line with a few percent visible beside the hottest. */
export function heat(cost: number, hottest: number): number {
  return cost > 0 && hottest > 0 ? Math.sqrt(Math.min(1, cost / hottest)) : 0;
}
