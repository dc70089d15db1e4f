// Builds programs for the emulated machine, and records them there.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { compile, root, scratch } from "../e2e/support/perfboard.mjs";

/** The programs and sources that the next machine gets. */
const files = new Set();

/** Compiles a file of tests/programs, and returns its name in the machine. */
export function build(name, source, flags = [], compiler = "aarch64-linux-gnu-gcc") {
  const path = resolve(root, "tests/programs", source);
  const common = ["-O2", "-g", `-I${root}/include`, `-fdebug-prefix-map=${dirname(path)}=/work`];
  files.add(compile(path, [...common, ...flags], { compiler, output: join(scratch(), name) }));
  files.add(path);
  return name;
}

export function add(path) {
  files.add(path);
  return basename(path);
}

/** Runs a script in a new machine, and returns the folder with what it left in /out. */
export function runInGuest(script, { cpu, pages }) {
  const out = scratch();
  const options = ["--cpu", cpu, "--pages", `${pages}`, "--out", out];
  const added = [...files].flatMap((file) => ["--copy", file]);
  const result = spawnSync(join(root, "tests/aarch64/guest.sh"), [...options, ...added, script], {
    stdio: ["ignore", "inherit", "inherit"],
  });
  assert.equal(result.status, 0, "the machine failed");
  return out;
}

/**
 * `runs` has, by name, { args } for `perfboard record`, and perhaps a `user`. All are made in one
 * machine. Returns a function from a name to { file, printed }, which fails if that run did.
 */
export function recordInGuest(runs, machine) {
  const lines = Object.entries(runs).map(
    ([name, { args, user = "root" }]) =>
      `su ${user} -c 'PATH=/work:$PATH perfboard record -o /out/${name}.perfboard ${args}' ` +
      `>/out/${name}.txt 2>&1; echo $? >/out/${name}.status`,
  );
  const out = runInGuest(lines.join("\n"), machine);
  return (name) => {
    const printed = readFileSync(join(out, `${name}.txt`), "utf8");
    assert.equal(Number(readFileSync(join(out, `${name}.status`), "utf8")), 0, printed);
    return { file: join(out, `${name}.perfboard`), printed };
  };
}
