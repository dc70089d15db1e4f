// With program-dirs, a node starts only the programs under those folders.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, scratch } from "./support/perfboard.mjs";
import { skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

test("a server with program-dirs", async (t) => {
  const folder = scratch();
  const at = (path) => join(folder, path);
  const script = (path, text) => writeFileSync(at(path), text, { mode: 0o755 });
  for (const name of ["my apps/bin", "my apps-evil", "outside"]) {
    mkdirSync(at(name), { recursive: true });
    copyFileSync("/bin/echo", at(`${name}/echo`));
  }
  symlinkSync(at("my apps"), at("current"));
  symlinkSync(at("outside/echo"), at("my apps/way-out"));
  symlinkSync(at("my apps/bin/echo"), at("outside/way-in"));
  script("my apps/system.sh", '#!/bin/sh\necho "$@"\n');
  script("my apps/env.sh", '#!/usr/bin/env sh\necho "$@"\n');
  script("my apps/foreign.sh", `#! ${at("outside/echo")} word\n`);
  script("my apps/relative.sh", "#!echo\n");
  script("my apps/nested.sh", `#!${at("current/foreign.sh")}\n`);
  script("my apps/wait.sh", "#!/bin/sh\nexec sleep 600\n");
  script("outside/own.sh", `#!${at("current/bin/echo")}\n`);
  writeFileSync(at("server.conf"), `program-dirs = ${at("current")}/, /no/such\n`);

  const flags = ["--config", at("server.conf")];
  const { admin, printed } = await startWithAdmin(t, { flags });
  const skip = await skipUnlessSampling(admin);
  if (skip) return t.skip(skip);

  async function assertRefused(fields, field = "command") {
    const error = await admin.expect(403, "POST", "tasks", fields);
    assert.equal(error.field, field);
    assert.ok(error.message.includes(`only code under ${at("current")}, /no/such`), error.message);
    assert.ok(error.remedy.includes(`\`program-dirs\` in the server's ${at("server.conf")}`));
  }

  await t.test("starts what is there, however it is named", async () => {
    const PATH = `${at("current/bin")}:/usr/bin:/bin`;
    for (const [program, more] of [
      [at("outside/../my apps/bin/echo")],
      [at("outside/way-in")],
      ["./echo", { working_dir: at("current/bin") }],
      ["echo", { environment: { PATH, LD_LIBRARY_PATH: at("current"), WORKERS: "4" } }],
      [at("current/system.sh")],
      [at("current/env.sh")],
    ]) {
      const { latest_run } = await admin.runTask({ command: [program, "hello"], ...more });
      assert.equal((await admin.get(`runs/${latest_run.id}/output`)).head, "hello\n", program);
    }
  });

  await t.test("refuses every other program", async () => {
    const paths = ["outside/echo", "my apps-evil/echo", "my apps/way-out", "outside/own.sh"];
    const scripts = ["foreign", "relative", "nested"].map((name) => `my apps/${name}.sh`);
    const others = ["echo", "/proc/self/exe", `${at("my apps")}/../outside/echo`];
    for (const program of [...[...paths, ...scripts].map(at), ...others]) {
      await assertRefused({ command: [program] });
    }
    await assertRefused({ command: ["echo"], environment: { PATH: at("outside") } });
    await assertRefused({ pids: [process.pid], while_command: "/bin/true" }, "while_command");
  });

  await t.test("refuses variables that load other code", async () => {
    for (const environment of [
      { LD_PRELOAD: at("outside/echo") },
      { LD_PRELOAD: at("outside/way-in") },
      { LD_LIBRARY_PATH: `${at("current")}:` },
      { PATH: `${at("outside")}:/usr/bin` },
      { BASH_ENV: at("outside/own.sh") },
      { NODE_OPTIONS: "--require=x" },
    ]) {
      await assertRefused({ command: [at("current/env.sh")], environment }, "environment");
    }
    for (const LD_PRELOAD of ["libm.so.6", `${at("current/bin/echo")} ${at("outside/echo")}`]) {
      const fields = { command: [at("current/env.sh")], environment: { LD_PRELOAD } };
      assert.match((await admin.expect(403, "POST", "tasks", fields)).message, /not the full path/);
    }
  });

  await t.test("checks again when a queued run starts", async () => {
    const blocker = await admin.post("tasks", { command: [at("current/wait.sh")] });
    const task = await admin.post("tasks", { command: [at("outside/way-in")] });
    rmSync(at("outside/way-in"));
    symlinkSync(at("outside/echo"), at("outside/way-in"));
    await admin.post(`tasks/${blocker.id}/stop`);
    const { state, error } = (await admin.waitForEnd(task)).latest_run;
    assert.deepEqual([state, error.kind], ["failed", "forbidden"]);
  });

  await t.test("says so in the doctor, for the examples, and of a missing folder", async () => {
    const { checks } = await admin.get("doctor");
    assert.equal(checks.find(({ name }) => name === "Programs").status, "limited");
    const { message } = await admin.expect(403, "POST", "examples");
    assert.match(message, /^The examples would be started from .* only code under/);
    await eventually(
      () => /\/no\/such is listed .* not a folder/.test(printed.stderr),
      "a warning",
    );
  });
});
