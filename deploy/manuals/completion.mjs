// Completion of commands, options and their values, for bash and zsh.
import { choicesOf } from "./help.mjs";

/** @typedef {import("./help.mjs").Command} Command */
/** @typedef {import("./help.mjs").Flag} Flag */

/** @type {(flag: Flag) => string[]} */
const spellings = ({ name, letter }) => [`--${name}`, ...(letter ? [`-${letter}`] : [])];

/** @type {(text: string) => string} */
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The options of compgen that give a flag's values. Files are left to readline. */
/** @type {(flag: Flag) => string} */
function bashValues(flag) {
  if (["FILE", "PATH"].includes(flag.placeholder)) return "return";
  if (flag.placeholder === "DIR") return "compopt +o default -o dirnames; return";
  return `words=${quote(choicesOf(flag).join(" "))}; compopt +o default`;
}

/** @type {(command: Command) => string} */
function bashCase({ name, flags, actions }) {
  const values = flags
    .filter((flag) => flag.placeholder)
    .map((flag) => `    ${spellings(flag).join(" | ")}) ${bashValues(flag)} ;;`);
  return [
    `  ${name})`,
    "    case $previous in",
    ...values,
    "    *)",
    `      ((COMP_CWORD == 2)) && words=${quote(actions.join(" "))}`,
    `      [[ $current == -* ]] && words=${quote(flags.map((flag) => `--${flag.name}`).join(" "))}`,
    "      ;;",
    "    esac",
    "    ;;",
  ].join("\n");
}

/** @type {(commands: Command[]) => string} */
export function bashCompletion(commands) {
  return `# shellcheck shell=bash
# Completion for perfboard, generated from its --help.

_perfboard() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD - 1]} words='' i

  # Bash makes three words of --flag=value.
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=''
  for ((i = 2; i < COMP_CWORD; i++)); do
    [[ \${COMP_WORDS[i]} == -- ]] || continue
    # The rest is another program's command line.
    declare -F _command_offset >/dev/null && _command_offset $((i + 1))
    return
  done
  ((COMP_CWORD == 1)) && words=${quote([...commands.map(({ name }) => name), "--help", "--version"].join(" "))}
  ((COMP_CWORD == 1)) || case \${COMP_WORDS[1]} in
${commands.map(bashCase).join("\n")}
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _perfboard perfboard
`;
}

/** @type {(flag: Flag) => string} */
function zshValues(flag) {
  if (["FILE", "PATH"].includes(flag.placeholder)) return "_files";
  if (flag.placeholder === "DIR") return "_files -/";
  if (flag.placeholder === "PID") return "_pids";
  return choicesOf(flag).length ? `(${choicesOf(flag).join(" ")})` : " ";
}

/** @type {(flag: Flag) => string[]} */
function zshSpecs(flag) {
  const plain = (text) => text.replace(/[\\[\]:]/g, "\\$&");
  const sentences = flag.help.split(/\.(?: |$)/);
  const summary = plain(sentences[choicesOf(flag).length ? 1 : 0]);
  const value = flag.placeholder ? `:${plain(flag.placeholder)}:${zshValues(flag)}` : "";
  return spellings(flag).map((word) => {
    const joiner = word.startsWith("--") ? "=" : "+";
    return quote(`*${word}${value ? joiner : ""}[${summary}]${value}`);
  });
}

/** @type {(command: Command) => string} */
function zshCase({ name, flags, actions, synopses }) {
  const takesCommand = synopses.some((synopsis) => synopsis.includes("-- COMMAND"));
  const specs = [
    ...flags.flatMap(zshSpecs),
    ...(actions.length ? [quote(`1:action:(${actions.join(" ")})`)] : []),
    quote(takesCommand ? "*::command:_normal" : "*:file:_files"),
  ];
  return `${name})\n  ${["_arguments -S", ...specs].join(" \\\n    ")}\n  ;;`;
}

/** @type {(commands: Command[]) => string} */
export function zshCompletion(commands) {
  return `#compdef perfboard
# Completion for perfboard, generated from its --help.

local -a perfboard_commands=(
${commands.map(({ name, summary }) => `  ${quote(`${name}:${summary}`)}`).join("\n")}
)

if ((CURRENT == 2)); then
  _describe command perfboard_commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
${commands.map(zshCase).join("\n")}
esac
`;
}
