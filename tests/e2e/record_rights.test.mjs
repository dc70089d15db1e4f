// A file that a sampled program names is read with the rights of that program's owner.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, output, report, root, scratch } from "./support/perfboard.mjs";
import { needsRoot, problem } from "./support/profiles.mjs";

const GROUP = 12345;

for (const [what, mode, group, isKept] of [
  ["only root may read is not kept", 0o600, 0, false],
  ["only root's group may read is not kept", 0o640, 0, false],
  ["one of its groups may read is kept", 0o640, GROUP, true],
]) {
  test(`root attached to nobody's program: source that ${what}`, { skip: needsRoot }, async (t) => {
    const folder = scratch();
    for (const name of ["service.c", "burn.h"]) {
      copyFileSync(join(root, "tests/programs", name), join(folder, name));
    }
    const source = join(folder, "service.c");
    const program = compile(source);
    chownSync(source, 0, group);
    chmodSync(source, mode);
    const ids = ["--reuid=65534", "--regid=65534", `--groups=${GROUP}`];
    const service = spawn("setpriv", [...ids, program, ""]);
    t.after(() => service.kill("SIGKILL"));
    await once(service.stdout, "data");

    const file = join(folder, "run.perfboard");
    output(["record", "-o", file, "--pid", String(service.pid), "--duration", "0.3"]);
    const result = report(file);
    assert.equal(result.rows[0].file, source);
    assert.equal(!problem(result, "source-missing"), isKept);
  });
}
