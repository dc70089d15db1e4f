// Recording from a real terminal, which script(1) provides.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, eventually, scratch } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";

const skip = needsProgram("script");

/** Records a shell script, and returns all that the terminal showed, with its modes last. */
async function inTerminal(program, { flags = "", keys } = {}) {
  const cwd = scratch();
  writeFileSync(join(cwd, "program"), program);
  const line = `trap : INT; "$BINARY" record -o run ${flags} -- bash program; stty -a`;
  const env = { ...process.env, SHELL: "/bin/sh", BINARY: binary };
  const child = spawn("script", ["-qc", line, "/dev/null"], { cwd, env });
  const closed = once(child, "close");
  let shown = "";
  child.stdout.on("data", (bytes) => {
    shown += bytes;
  });
  if (keys) {
    await eventually(() => shown.includes("ready"), "the program to start");
    child.stdin.write(keys);
  }
  await closed;
  return shown;
}

for (const [ending, program, options] of [
  ["the duration", "stty -echo; sleep 100", { flags: "--duration 1" }],
  ["Ctrl-C", "stty -echo; echo ready; read line", { keys: "\x03" }],
  ["a crash", "stty -echo; kill -KILL $$"],
  ["a crash in another job", "set -m; sh -c 'stty -echo; kill -KILL $PPID; sleep 100'"],
]) {
  test(`the terminal's modes are put back after ${ending}`, { skip }, async () => {
    assert.match(await inTerminal(program, options), / echo /);
  });
}

test("modes that a program leaves on purpose stay", { skip }, async () => {
  assert.match(await inTerminal("stty -echo"), / -echo /);
});

test("after Ctrl-C, the program's own clean-up is not cut short", { skip }, async () => {
  const program = "trap 'sleep 0.2; echo saved; exit' INT; echo ready; while :; do :; done";
  assert.match(await inTerminal(program, { keys: "\x03" }), /saved/);
});

test("a program that ignores Ctrl-C still gets TERM", { skip }, async () => {
  const program = "trap '' INT; trap 'echo ended; exit' TERM; echo ready; while :; do :; done";
  assert.match(await inTerminal(program, { keys: "\x03" }), /ended/);
});
