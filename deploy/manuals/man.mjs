// Manual pages, in the man(7) macros.

/** @typedef {import("./help.mjs").Command} Command */

const FILES = [
  ["/etc/perfboard/server.conf", "The options of perfboard-server.service."],
  ["/etc/perfboard/agent.conf", "The options of perfboard-agent.service."],
  ["/var/lib/perfboard", "The packaged server's data folder."],
  ["/var/lib/perfboard-agent", "The identity of an agent that is root, and its undelivered runs."],
  ["~/.local/share/perfboard", "The data folder of a server that was started by hand."],
];

const STATUSES = [
  ["0", "Success."],
  ["1", "Failure."],
  ["2", "Bad usage."],
  ["3", "--fail-above was exceeded."],
];

/** @type {(text: string) => string} */
const roff = (text) =>
  text
    .replaceAll("\\", "\\e")
    .replaceAll("-", "\\-")
    .replaceAll("'", "\\(aq")
    .replaceAll("~", "\\(ti")
    .replace(/`([^`]*)`/g, "\\fB$1\\fR")
    .replace(/^\./gm, "\\&.");

/** @type {(text: string) => string[]} */
const verbatim = (text) => [".PP", ".RS 2", ".EX", roff(text.replace(/^ {2}/gm, "")), ".EE", ".RE"];

/** @type {(rows: string[][]) => string[]} */
const terms = (rows) =>
  rows.flatMap(([term, text]) => [".TP", `\\fB${roff(term)}\\fR`, roff(text)]);

/** @type {(text: string) => string[]} */
const paragraphs = (text) =>
  text.split("\n\n").flatMap((part) => (/^ /m.test(part) ? verbatim(part) : [".PP", roff(part)]));

/** @type {(command: Command) => string[]} */
const synopsis = ({ synopses }) => [
  synopses.map((line) => `\\fB${roff(line)}\\fR`).join("\n.br\n"),
];

/** @type {(command: Command) => string[]} */
function details({ description, flags, examples }) {
  const options = flags
    .filter(({ name }) => name !== "help")
    .flatMap(({ name, letter, placeholder, help }) => [
      ".TP",
      `\\fB${roff(`${letter ? `-${letter}, ` : ""}--${name}`)}\\fR` +
        (placeholder ? ` \\fI${roff(placeholder)}\\fR` : ""),
      roff(help),
    ]);
  return [...paragraphs(description), ...options, ...(examples ? verbatim(examples) : [])];
}

/** @type {(name: string, section: number, summary: string, edition: string, body: string[]) => string} */
const page = (name, section, summary, edition, body) =>
  [
    `.TH ${roff(name.toUpperCase())} ${section} ${edition} "Perfboard Manual"`,
    ".nh",
    ".ad l",
    ".SH NAME",
    `${roff(name)} \\- ${summary}`,
    ...body,
    "",
  ]
    .join("\n")
    .replace(/^(\.SH .*)\n\.PP$/gm, "$1");

/** `edition` is the date and the version, as .TH takes them. */
/** @type {(commands: Command[], edition: string) => string} */
export function mainPage(commands, edition) {
  return page("perfboard", 1, "a Linux profiler with a web dashboard", edition, [
    ".SH SYNOPSIS",
    "\\fBperfboard\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]",
    ".SH DESCRIPTION",
    "Perfboard samples programs, and shows their hot functions, flame graphs and source lines in a",
    "terminal or a browser. Results go to standard output, and warnings to standard error.",
    ...terms(commands.map(({ name, summary }) => [name, `${summary}.`])),
    ".SH COMMANDS",
    ...commands.flatMap((command) => [
      `.SS ${command.name}`,
      ...synopsis(command),
      ...details(command),
    ]),
    ".SH EXIT STATUS",
    ...terms(STATUSES),
    ".SH FILES",
    ...terms(FILES),
    ".SH SEE ALSO",
    ".BR perfboard\\-setup (8),",
    "and the pages under",
    ".IR /usr/share/doc/perfboard .",
  ]);
}

/** @type {(setup: Command, edition: string) => string} */
export function setupPage(setup, edition) {
  return page(setup.name, 8, setup.summary, edition, [
    ".SH SYNOPSIS",
    ...synopsis(setup),
    ".SH DESCRIPTION",
    ...details(setup),
    ".SH SEE ALSO",
    ".BR perfboard (1)",
  ]);
}
