// The rows of source side by side, and the order in which to visit them.

import type {
  ComparedFile,
  ComparedLine,
  ComparedSource,
  DiffBlock,
  RowKind,
} from "../api/compared_source";
import type { Comparison, Side } from "../api/comparison";
import type { Problem } from "../api/types";
import { type Cost, changeOf, costOf, otherSide, SIDES, type Wording } from "./differences";
import { capitalize } from "./format";

export interface AlignedRow {
  row: number;
  kind: RowKind;
  baseline: number | null;
  candidate: number | null;
}

/** A row of one of the files. */
export interface Place {
  file: number;
  row: number;
}

export function textOf(file: ComparedFile, side: Side): string | null {
  return (file.same_text ? file.baseline : file[side])?.text ?? null;
}

function lastStartingBy<Item extends { row: number }>(items: Item[], row: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle] as Item).row <= row) low = middle + 1;
    else high = middle;
  }
  return Math.max(0, low - 1);
}

export function alignedRow(blocks: DiffBlock[], row: number): AlignedRow {
  const block = blocks[lastStartingBy(blocks, row)] as DiffBlock;
  const line = (first: number | null): number | null => first && first + row - block.row;
  const { kind, baseline_line, candidate_line } = block;
  return { row, kind, baseline: line(baseline_line), candidate: line(candidate_line) };
}

/** The rows to show, by their place on the screen. */
export interface ShownRows {
  count: number;
  at: (index: number) => AlignedRow;
  indexOf: (row: number) => number;
}

/** Without any text, only the rows that have cost are worth showing. */
export function shownRows(file: ComparedFile): ShownRows {
  const { blocks, lines } = file;
  if (textOf(file, "baseline") === null && textOf(file, "candidate") === null) {
    return {
      count: lines.length,
      at: (index) => alignedRow(blocks, lines[index]?.row ?? 0),
      indexOf: (row) => lastStartingBy(lines, row),
    };
  }
  const last = blocks.at(-1);
  return {
    count: last ? last.row + last.count : 0,
    at: (index) => alignedRow(blocks, index),
    indexOf: (row) => row,
  };
}

/** The verdict's noise as far as it holds for each line. Waits vary by their own reasons. */
export function sharedNoise({ noise, wait_reasons }: Comparison): number | null {
  return noise !== null && wait_reasons ? 0 : noise;
}

/** A line knows only its sampling error. `runNoise` is how far the whole run may be off, as a share. */
export function isLineNoise(line: ComparedLine, cost: Cost, runNoise: number): boolean {
  const sampling = cost === "self" ? line.noise : line.total_noise;
  const noise = Math.max(sampling, runNoise * costOf(line, "baseline", cost));
  return Math.abs(changeOf(line, cost)) <= noise;
}

export interface RankedLine extends Place {
  change: number;
  /** The cost on the costlier side. */
  peak: number;
}

/** The lines of all files that have such cost, by largest change. */
export function rankChanges(files: ComparedFile[], cost: Cost): RankedLine[] {
  const rank = (line: ComparedLine, file: number): RankedLine => ({
    file,
    row: line.row,
    change: changeOf(line, cost),
    peak: Math.max(costOf(line, "baseline", cost), costOf(line, "candidate", cost)),
  });
  return files
    .flatMap(({ lines }, file) => lines.map((line) => rank(line, file)))
    .filter(({ peak }) => peak > 0)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change) || b.peak - a.peak);
}

/** Self, unless it is the function's calls that cost and that changed. */
export function tellingCost({ baseline, candidate }: ComparedSource): Cost {
  const sum = (cost: Cost): number => (baseline?.[cost] ?? 0) + (candidate?.[cost] ?? 0);
  const change = (cost: Cost): number =>
    Math.abs((candidate?.[cost] ?? 0) - (baseline?.[cost] ?? 0));
  const isTold = change("total") > 0 ? change : sum;
  return 2 * isTold("self") >= isTold("total") ? "self" : "total";
}

/** The place that the URL asks for; by default the largest change in the first file with cost. */
export function chooseRow(
  files: ComparedFile[],
  ranked: RankedLine[],
  wanted: { file: number | null; row: number | null },
): Place {
  const isKnown = wanted.file !== null && wanted.file < files.length;
  const hasCost = ranked.some((line) => line.file === 0);
  const file = (isKnown ? wanted.file : null) ?? (hasCost ? 0 : (ranked[0]?.file ?? 0));
  const best = ranked.find((line) => line.file === file) ?? files[file]?.lines[0];
  return { file, row: (isKnown ? wanted.row : null) ?? best?.row ?? 0 };
}

/** The first row of each run of rows whose code differs. */
export function editStarts(file: ComparedFile): number[] {
  if (file.aligned_by === null || file.aligned_by === "number") return [];
  const isEdit = (block: DiffBlock | undefined): boolean =>
    block !== undefined && !["same", "spaced", "unknown"].includes(block.kind);
  return file.blocks
    .filter((block, index) => isEdit(block) && !isEdit(file.blocks[index - 1]))
    .map(({ row }) => row);
}

/** The next (+1) or the last (-1) of rising rows, round and round. */
export function stepRow(rows: number[], row: number, step: 1 | -1): number | undefined {
  if (step === 1) return rows.find((other) => other > row) ?? rows[0];
  return rows.filter((other) => other < row).at(-1) ?? rows.at(-1);
}

/** The next smaller (+1) or larger (-1) change. The view may have opened short of the largest. */
export function stepChange(
  ranked: RankedLine[],
  place: Place,
  step: 1 | -1,
  isFirstStep: boolean,
): Place | undefined {
  const index = ranked.findIndex(({ file, row }) => file === place.file && row === place.row);
  if (index < 0 || (isFirstStep && index > 0)) return ranked[0];
  return ranked.at((index + step) % ranked.length);
}

/** Both runs' problems. One that only one run has says which. */
export function sourceProblems(source: ComparedSource): Problem[] {
  return SIDES.flatMap((side) =>
    (source[side]?.problems ?? []).flatMap((problem) => {
      const others = source[otherSide(side)]?.problems ?? [];
      if (others.some(({ message }) => message === problem.message)) {
        return side === "baseline" ? problem : [];
      }
      return { ...problem, message: `${capitalize(side)}: ${problem.message}` };
    }),
  );
}

/** What a reader must know to trust the rows. */
export function sourceRemarks(
  source: ComparedSource,
  file: ComparedFile,
  wording: Wording,
): string[] {
  const remarks = [
    file.aligned_by === "number" &&
      "Without both texts, lines are lined up by number from the function's first; an edit inside it puts them out of step.",
    file.aligned_by === "rough-text" && "The files differ too much to line up every line.",
    file.moved && "The function moved, so the code that it passed shows as removed and added.",
    ...SIDES.map((side) => {
      const unplaced = source[side]?.self_without_line ?? 0;
      return unplaced > 0 && `In the ${side}, ${wording.value(unplaced)} has no line.`;
    }),
    SIDES.some((side) => source[side]?.skid_corrected === false) &&
      "Not corrected for skid: a line's cost may belong to the code just before it.",
  ];
  return remarks.filter((remark) => remark !== false);
}
