// Which words of an edited line changed.
import type { Span } from "./source_text";

export interface MarkedSpan extends Span {
  isChanged: boolean;
}

/** From a character of a line to before another. */
export type Range = [start: number, end: number];

interface Word {
  text: string;
  start: number;
}

function wordsOf(line: string): Word[] {
  const matches = line.matchAll(/[\p{L}\p{M}\p{N}_]+|\S/gu);
  return Array.from(matches, (match) => ({ text: match[0], start: match.index ?? 0 }));
}

/** The words of both lines that are in their longest common sequence. */
function keptWords(before: Word[], after: Word[]): Set<Word | undefined> {
  const width = after.length + 1;
  const lengths = new Uint16Array((before.length + 1) * width);
  const lengthAt = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  const isEqual = (i: number, j: number): boolean => before[i]?.text === after[j]?.text;
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      lengths[i * width + j] = isEqual(i, j)
        ? lengthAt(i + 1, j + 1) + 1
        : Math.max(lengthAt(i + 1, j), lengthAt(i, j + 1));
    }
  }

  const kept = new Set<Word | undefined>();
  for (let i = 0, j = 0; i < before.length && j < after.length; ) {
    if (isEqual(i, j)) kept.add(before[i++]).add(after[j++]);
    else if (lengthAt(i + 1, j) >= lengthAt(i, j + 1)) i++;
    else j++;
  }
  return kept;
}

/** Changed words in a row make one range, with the spaces between them. */
function rangesOf(words: Word[], kept: Set<Word | undefined>): Range[] {
  const ranges: Range[] = [];
  words.forEach((word, index) => {
    if (kept.has(word)) return;
    const end = word.start + word.text.length;
    const open = kept.has(words[index - 1]) ? undefined : ranges.at(-1);
    if (open) open[1] = end;
    else ranges.push([word.start, end]);
  });
  return ranges;
}

/** What each of two lines has and the other lacks. White space counts for nothing. */
export function changedWords(before: string, after: string): [Range[], Range[]] {
  const left = wordsOf(before);
  const right = wordsOf(after);
  const kept = keptWords(left, right);
  return [rangesOf(left, kept), rangesOf(right, kept)];
}

/** Cuts a line's tokens at the ends of the ranges, which rise. */
export function markSpans(spans: Span[], ranges: Range[]): MarkedSpan[] {
  const cuts = ranges.flat();
  const marked: MarkedSpan[] = [];
  let position = 0;
  let passed = 0;
  for (const { text, kind } of spans) {
    const start = position;
    while (position < start + text.length) {
      while ((cuts[passed] ?? Infinity) <= position) passed++;
      const end = Math.min(start + text.length, cuts[passed] ?? Infinity);
      const part = text.slice(position - start, end - start);
      marked.push({ text: part, kind, isChanged: passed % 2 === 1 });
      position = end;
    }
  }
  return marked;
}
