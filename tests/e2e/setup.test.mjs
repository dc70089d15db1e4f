// The set-up script's decisions, with stand-ins for every command that would change the machine.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, scratch } from "./support/perfboard.mjs";

const locate = (name) =>
  execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

// Types the answer on a terminal, and runs the rest of the arguments there.
const onTerminal = `
import os, pty, subprocess, sys
keyboard, terminal = pty.openpty()
os.write(keyboard, sys.argv[1].encode() + b"\\n")
sys.exit(subprocess.call(sys.argv[2:], stdin=terminal, stderr=terminal))`;

/** Runs shell code after setup.sh on a pretended machine. `calls` has what would have been done. */
function pretend(
  code,
  { uid = 1000, paranoid = 1, hasSudo = true, node = "v18.19.0", answer } = {},
) {
  const folder = scratch();
  const log = join(folder, "calls");
  const scripts = {
    id: `echo ${uid}`,
    node: `echo ${node}`,
    "dpkg-query": 'case $3 in present) echo " installed";; *) echo " not-installed";; esac',
    "apt-get": 'echo "apt-get $*" >>"$LOG"',
    ...(hasSudo && { sudo: 'echo "sudo $*" >>"$LOG"' }),
  };
  for (const [name, body] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  for (const name of ["cat", "env"]) symlinkSync(locate(name), join(folder, name));
  writeFileSync(join(folder, "perf_event_paranoid"), `${paranoid}\n`);
  writeFileSync(log, "");

  const script = `set -euo pipefail; PATH=$PWD; source "$0"; ${code}`;
  const shell = ["bash", "-c", script, join(root, "deploy/setup.sh")];
  const [program, ...args] = answer ? ["python3", "-c", onTerminal, answer, ...shell] : shell;
  const env = { ...process.env, LOG: log };
  const { status, stderr } = spawnSync(program, args, { cwd: folder, env, encoding: "utf8" });
  return { status, stderr, calls: readFileSync(log, "utf8") };
}

test("nothing is installed, and sudo is not used, when nothing is missing", () => {
  assert.deepEqual(pretend("install_missing present nodejs:node"), {
    status: 0,
    stderr: "",
    calls: "",
  });
});

test("only what is missing is installed, after an update, and with sudo unless root", () => {
  const code = "install_missing present absent nodejs:node npm:npm";
  assert.match(pretend(code).calls, /^sudo apt-get update.*\nsudo .*install .*=300 absent npm\n$/);
  assert.match(
    pretend(code, { uid: 0 }).calls,
    /^apt-get update.*\napt-get install .* absent npm\n$/,
  );
});

test("without root or sudo, the command to run is printed", () => {
  const { status, stderr, calls } = pretend("install_missing absent", { hasSudo: false });
  assert.deepEqual([status, calls], [1, ""]);
  assert.match(stderr, /as root.*\n.*apt-get install absent/);
});

test("a Node.js that is too old is refused", () => {
  assert.equal(pretend("check_node").status, 0);
  assert.match(pretend("check_node", { node: "v16.20.2" }).stderr, /16\.20\.2.*needs 18/);
});

test("the sysctl step is explained, and run only after a yes on a terminal", () => {
  const offer = (machine) => pretend("offer_perf_access .", machine);
  const printed = offer({ paranoid: 3 });
  assert.deepEqual([printed.status, printed.calls], [0, ""]);
  assert.match(
    printed.stderr,
    /cannot profile anything.*sudo sysctl kernel.perf_event_paranoid=1/s,
  );
  assert.match(offer({ paranoid: 2 }).stderr, /cannot sample time in the kernel/);
  assert.equal(offer({ paranoid: -1 }).stderr, "");
  assert.equal(offer({ paranoid: 3, uid: 0 }).stderr, "");

  assert.equal(
    offer({ paranoid: 3, answer: "y" }).calls,
    "sudo sysctl kernel.perf_event_paranoid=1\n",
  );
  assert.deepEqual(offer({ paranoid: 3, answer: "n" }), { status: 0, stderr: "", calls: "" });
});
