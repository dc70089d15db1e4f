// Long names lose their template arguments, innermost first, and then their middle. A function's own
// name goes last.

const WHOLE_BELOW = 24;
const SHORTEST_TAIL = 10;
const LONGEST_TAIL = 36;
/** Template arguments are left out of a listed name until it is this short. */
const LISTED_LENGTH = 64;
const DEEPEST_ARGUMENTS = 2;
const TOKENS = /operator(?:<=>|<<=?|>>=?|[<>]=?|->)|->|::|\w+|./gsu;

interface Token {
  text: string;
  index: number;
  /** How many argument lists are around it. Their own brackets are outside them. */
  depth: number;
  opens: boolean;
}

/** Operators and Rust's leading `<T as U>` open no list, and nothing does if brackets don't pair. */
function tokensOf(name: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (const { 0: text, index } of name.matchAll(TOKENS)) {
    const opens = text === "<" && (depth > 0 || /[\w\]]/.test(name.charAt(index - 1)));
    if (text === ">" && depth > 0) depth--;
    tokens.push({ text, index, depth, opens });
    if (opens) depth++;
  }
  return depth === 0 ? tokens : tokens.map((token) => ({ ...token, depth: 0, opens: false }));
}

/** `a<b<c>>::d` becomes `a<b<…>>::d` and then `a<…>::d`, until it fits in `room` characters. */
function withFewerArguments(name: string, room: number): string {
  if (name.length <= room || !name.includes("<")) return name;
  const tokens = tokensOf(name);
  let short = name;
  for (let kept = DEEPEST_ARGUMENTS; kept >= 0 && short.length > room; kept--) {
    short = tokens
      .filter(({ depth }) => depth <= kept)
      .map(({ text, depth, opens }) => (opens && depth === kept ? "<…" : text))
      .join("");
  }
  return short;
}

/** A name as lists show it, before it is cut to their width. */
export function listedName(name: string): string {
  return withFewerArguments(name.replace(/\r?\n/g, "↵"), LISTED_LENGTH);
}

/**
 * Splits a name around the part that must stay in sight: the last of a C++ name or a path, or else
 * its end. What follows that are its template arguments.
 */
export function splitName(name: string): [head: string, own: string, rest: string] {
  if (name.length < WHOLE_BELOW) return [name, "", ""];

  const outer = tokensOf(name).filter(({ depth }) => depth === 0);
  const last = outer.at(-2);
  const end = last?.opens ? last.index : name.length;
  const start = outer.filter(({ text }) => text === "::" || text === "/").at(-1)?.index ?? 0;
  const isKept = end - start <= LONGEST_TAIL && (start > 0 || end < name.length);
  const ending = Array.from(name.slice(0, end)).slice(-SHORTEST_TAIL).join("");
  const from = isKept ? start : end - ending.length;
  return [name.slice(0, from), name.slice(from, end), name.slice(end)];
}

/** Shortens a name to `room` characters, for where CSS cannot: on a canvas, or in a `<select>`. */
export function shorten(whole: string, room: number): string {
  if (whole.length <= room) return whole;
  if (room < 5) return "";
  const marked = withFewerArguments(whole, room);
  if (marked.length <= room) return marked;
  const name = marked.replaceAll("<…>", "");
  if (name.length <= room) return name;

  const lastPart = /::[^:<>]+$/.exec(name)?.[0].length ?? room;
  const tail = lastPart < room ? lastPart : Math.floor((room - 1) / 2);
  // A cut may fall between the halves of a character.
  return `${name.slice(0, room - 1 - tail)}…${name.slice(-tail)}`.replace(/\p{Surrogate}/gu, "");
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `file.c:12`, as far as it is known. */
export function placeName(file: string | null, line: number | null): string {
  if (!file) return "";
  return line ? `${baseName(file)}:${line}` : baseName(file);
}
