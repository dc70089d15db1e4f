// Reads the --help of a program, which is printed from its flag tables.
import { execFileSync } from "node:child_process";

/**
 * @typedef {{name: string, letter?: string, placeholder?: string, help: string}} Flag
 * @typedef {{name: string, summary: string, synopses: string[], description: string,
 *            flags: Flag[], examples: string, actions: string[]}} Command
 */

/** Where a flag's explanation starts. */
const HELP_COLUMN = 26;

/** @type {(program: string, ...words: string[]) => string} */
const helpOf = (program, ...words) =>
  execFileSync(program, [...words, "--help"], { encoding: "utf8" });

/** @type {(text: string, title: string) => string} */
const section = (text, title) =>
  text.match(new RegExp(`^${title}:\\n((?: .*\\n)+)`, "m"))?.[1].trimEnd() ?? "";

/** @type {(entry: string) => Flag} */
function parseFlag(entry) {
  const [first, ...rest] = entry.split("\n");
  // A head that reaches the column has a line to itself.
  const isAlone =
    first[HELP_COLUMN - 1] !== " " || !/^[A-Za-z0-9].*[a-z]/.test(first.slice(HELP_COLUMN));
  const head = isAlone ? first : first.slice(0, HELP_COLUMN);
  const match = head.trim().match(/^(?:-(\w), )?--([\w-]+)(?: (\S+))?$/);
  if (!match) throw new Error(`This is no option: ${first}`);
  const [, letter, name, placeholder] = match;
  const help = [first.slice(head.length), ...rest].join(" ").trim().replace(/\s+/g, " ");
  return { name, letter, placeholder, help };
}

/** The words that may come first: as in `node (add | list)`, or listed for `user ACTION`. */
/** @type {(synopses: string[], description: string) => string[]} */
function parseActions(synopses, description) {
  const listed = [...description.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, head]) => head);
  const forms = synopses.flatMap((synopsis) => {
    const rest = synopsis.split(" ").slice(2).join(" ");
    if (rest.startsWith("ACTION")) return listed.flatMap((head) => head.split(","));
    return rest.match(/^\((.*?)\)/)?.[1].split("|") ?? [rest];
  });
  const words = forms.map((form) => form.trim().split(" ")[0]);
  return [...new Set(words.filter((word) => /^[a-z][a-z-]*$/.test(word)))];
}

/** @type {(text: string, name: string, summary: string) => Command} */
function parseCommand(text, name, summary) {
  const [, usage, description] = text.match(/^Usage: (.*?)\n\n(.*?)\n\nOptions:\n/s);
  const synopses = usage.split(/\n\s*(?=perfboard)/).map((line) => line.replace(/\s+/g, " "));
  return {
    name,
    summary,
    synopses,
    description,
    flags: section(text, "Options")
      .split(/\n(?= {2}-)/)
      .map(parseFlag),
    examples: section(text, "Examples"),
    actions: parseActions(synopses, description),
  };
}

/** A program without subcommands. */
/** @type {(program: string, name: string, summary: string) => Command} */
export function readProgram(program, name, summary) {
  return parseCommand(helpOf(program), name, summary);
}

/** @type {(program: string) => Command[]} */
export function readCommands(program) {
  const rows = [...section(helpOf(program), "Commands").matchAll(/^ {2}(\S+) +(.*)$/gm)];
  return rows.map(([, name, summary]) => parseCommand(helpOf(program, name), name, summary));
}

/** The values of a flag whose help starts by listing them: `dwarf (default), fp, none.` */
/** @type {(flag: Flag) => string[]} */
export function choicesOf(flag) {
  const list = flag.help.replace(" (default)", "").match(/^([a-z][\w-]*(?:, [a-z][\w-]*)*)\./);
  return list ? list[1].split(", ") : [];
}
