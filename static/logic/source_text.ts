// A source file as lines of tokens. Only the blocks that are looked at get highlighted, so a file
// of any length opens at once.
import type { TokenStream } from "prismjs";
import { type Language, languageOf, tokenize } from "./languages";

export interface Span {
  text: string;
  /** Prism's name for the token; empty for plain text. */
  kind: string;
}

const BLOCK_LINES = 128;
const LINE_LIMIT = 1000;
export const TAB_SIZE = 4;

// Strings and line comments are matched too, so that a comment's opening inside them is passed over.
const COMMENT_OR_STRING = /\/\/.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\/\*.*?(\*\/|$)/g;

function endsInComment(line: string, startsInComment: boolean): boolean {
  if (!line.includes(startsInComment ? "*/" : "/*")) return startsInComment;
  const matches = [...(startsInComment ? `/*${line}` : line).matchAll(COMMENT_OR_STRING)];
  return matches.at(-1)?.[1] === "";
}

/** For each block, whether it starts inside a comment. */
function findOpenComments(lines: string[]): boolean[] {
  const starts: boolean[] = [];
  let isOpen = false;
  lines.forEach((line, index) => {
    if (index % BLOCK_LINES === 0) starts.push(isOpen);
    isOpen = endsInComment(line, isOpen);
  });
  return starts;
}

function appendSpans(stream: TokenStream, kind: string, lines: Span[][]): void {
  if (Array.isArray(stream)) {
    for (const token of stream) appendSpans(token, kind, lines);
  } else if (typeof stream !== "string") {
    appendSpans(stream.content, stream.type, lines);
  } else {
    stream.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, kind });
    });
  }
}

function splitLines(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

function columnsOf(line: string): number {
  const tabs = line.includes("\t") ? line.split("\t").length - 1 : 0;
  return line.length + tabs * (TAB_SIZE - 1);
}

export class SourceText {
  readonly lineCount: number;
  /** At least the width of the longest line, in characters. */
  readonly columns: number;
  private readonly whole: string[];
  private readonly lines: string[];
  private readonly language: Language | null;
  private readonly openComments: boolean[];
  private readonly blocks = new Map<number, Span[][]>();

  constructor(path: string, text: string) {
    this.whole = splitLines(text);
    this.lines = this.whole.map((line) => line.slice(0, LINE_LIMIT));
    this.lineCount = this.lines.length;
    this.columns = this.lines.reduce((widest, line) => Math.max(widest, columnsOf(line)), 0);
    this.language = languageOf(path);
    this.openComments = this.language?.hasBlockComments ? findOpenComments(this.lines) : [];
  }

  /** The tokens of a line, counted from 1. A very long line is cut, and says so. */
  spans(line: number): Span[] {
    const index = line - 1;
    const spans = this.block(Math.floor(index / BLOCK_LINES))[index % BLOCK_LINES] ?? [];
    const cut = (this.whole[index]?.length ?? 0) - LINE_LIMIT;
    return cut > 0 ? [...spans, { text: ` … ${cut} more characters`, kind: "comment" }] : spans;
  }

  private block(index: number): Span[][] {
    const known = this.blocks.get(index);
    if (known) return known;

    // An extra first line reopens a comment that an earlier block left open.
    const lead = this.openComments[index] ? "/*" : "";
    const start = index * BLOCK_LINES;
    const text = [lead, ...this.lines.slice(start, start + BLOCK_LINES)].join("\n");
    const lines: Span[][] = [[]];
    appendSpans(this.language ? tokenize(text, this.language.grammar) : text, "", lines);
    lines.shift();
    this.blocks.set(index, lines);
    return lines;
  }
}
