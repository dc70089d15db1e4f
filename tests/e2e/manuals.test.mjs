// What is installed beside the program keeps up with its --help.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readCommands } from "../../deploy/manuals/help.mjs";
import { binary, output, perfboard, scratch } from "./support/perfboard.mjs";

const prefix = scratch();
execFileSync("cmake", ["--install", dirname(binary), "--prefix", prefix]);
const share = (path) => join(prefix, "share", path);
const commands = readCommands(binary);
const without = (tool) => spawnSync(tool, ["--version"]).error && `there is no ${tool}`;

// Options that make no sense in the services' files. Every other must be explained there.
const unlisted = {
  serve: ["config", "help", "program-dirs"],
  agent: ["config", "help", "token", "name", "state", "join-only"],
};

for (const [name, file] of [
  ["serve", "server.conf"],
  ["agent", "agent.conf"],
]) {
  test(`${file} shows each option of ${name}, with a value that it takes`, () => {
    const text = readFileSync(share(`perfboard/${file}`), "utf8");
    const shown = [...text.matchAll(/^#?([a-z-]+) = /gm)].map(([, setting]) => setting);
    const { flags } = commands.find((command) => command.name === name);
    const expected = flags
      .map((flag) => flag.name)
      .filter((flag) => !unlisted[name].includes(flag));
    assert.deepEqual(shown.sort(), expected.sort());

    // The file is read before the operand is refused.
    const everything = join(scratch(), file);
    writeFileSync(everything, text.replace(/^#(?=[a-z-]+ = )/gm, ""));
    assert.match(perfboard([name, "--config", everything, "x"]).stderr, /takes only options/);
  });
}

test("the manual page has every option of every command", { skip: without("groff") }, () => {
  const render = (page) =>
    spawnSync("groff", ["-man", "-ww", "-Tascii", "-P-cbou", share(page)], { encoding: "utf8" });
  const { stdout, stderr } = render("man/man1/perfboard.1");
  assert.equal(stderr + render("man/man8/perfboard-setup.8").stderr, "");
  const sections = stdout.split(/^ {3}(?=\S)/m);
  const names = output(["--help"])
    .match(/Commands:\n(.*?)\n\n/s)[1]
    .match(/^ {2}\S+/gm);
  assert.ok(names.length > 10);
  for (const name of names.map((word) => word.trim())) {
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    for (const [, flag] of output([name, "--help"]).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)) {
      if (flag !== "--help") assert.match(section, new RegExp(`^ {7}(-\\w, )?${flag}\\b`, "m"));
    }
  }
});

const completions = [
  ["perfboard re", ["record", "report", "resolve", "restore"]],
  ["perfboard record --call-s", ["--call-stack"]],
  ["perfboard record --call-stack ", ["dwarf", "fp", "none"]],
  ["perfboard node r", ["revoke"]],
  ["perfboard user en", ["enable"]],
];

test("bash completes commands, actions, options and their values", () => {
  const script = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _perfboard 2>/dev/null; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const file = share("bash-completion/completions/perfboard");
  for (const [line, expected] of [
    ...completions,
    ["perfboard record --range = k", ["kernel"]],
    ["perfboard record -- ./app --ra", [""]],
  ]) {
    const words = execFileSync("bash", ["-c", script, file, ...line.split(" ")]);
    assert.deepEqual(String(words).trim().split("\n").sort(), expected, line);
  }
});

test("zsh does too", { skip: without("zsh") }, () => {
  // Types each line and a tab into a real shell, which prints whatever is offered to it.
  const script = `zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell "fpath=($0 \\$fpath); autoload compinit; compinit -u -D; bindkey -e"
    zpty -w shell 'compadd() { builtin compadd -O m "$@"; print -r -- $m; builtin compadd "$@" }'
    for line; do
      zpty -w shell "$line"$'\\t\\C-a''echo END$((1+1)) '
      zpty -r shell shown '*END2*'; print -r -- "$shown@@@"
    done`;
  const lines = completions.map(([line]) => line);
  const shown = execFileSync("zsh", ["-f", "-c", script, share("zsh/site-functions"), ...lines], {
    env: { ...process.env, TERM: "dumb" },
    timeout: 60_000,
  });
  for (const [index, screen] of String(shown).split("@@@").slice(0, -1).entries()) {
    for (const word of completions[index][1]) assert.ok(screen.includes(word), screen);
    assert.doesNotMatch(screen, /_arguments|_perfboard:/);
  }
});

test("systemd accepts the units", { skip: without("systemd-analyze") }, () => {
  for (const name of ["server", "agent"]) {
    const unit = join(prefix, `lib/systemd/system/perfboard-${name}.service`);
    writeFileSync(
      unit,
      readFileSync(unit, "utf8").replace("ExecStart=", `ExecStart=${prefix}/bin/`),
    );
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", "--man=no", unit]);
    assert.doesNotMatch(String(stderr), /perfboard/);
    assert.equal(status, 0);
  }
});
