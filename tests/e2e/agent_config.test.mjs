// The limits on a join command reach the file that the service reads.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { joinFlags, stateFolder } from "./support/agents.mjs";
import { perfboard, scratch } from "./support/perfboard.mjs";
import { startWithAdmin } from "./support/tasks.mjs";

test("--join-only writes its limits in place, however the file was saved", async (t) => {
  const server = await startWithAdmin(t);
  const lines = ["# Who", "Accounts = old # why", "#allow-system = yes", "accounts = older"];
  const limits = ["--accounts", "daemon,@nogroup", "--allow-system", "--program-dirs", "/opt/"];
  const joinWith = (config, offer) =>
    perfboard([
      ...["agent", "--state", stateFolder(), "--config", config, "--join-only"],
      ...[...limits, ...joinFlags(server, offer)],
    ]);

  for (const lineEnd of ["\n", "\r\n", "\r"]) {
    const config = join(scratch(), "agent.conf");
    writeFileSync(config, lines.join(lineEnd), { mode: 0o640 });
    const { mode } = statSync(config);
    assert.notEqual(joinWith(config, { token: "0".repeat(64) }).status, 0);
    assert.equal(readFileSync(config, "utf8"), lines.join(lineEnd));

    assert.equal(joinWith(config, await server.admin.post("nodes", {})).status, 0);
    assert.equal(
      readFileSync(config, "utf8").replaceAll("\r", ""),
      "# Who\naccounts = daemon, @nogroup\nallow-system = yes\nprogram-dirs = /opt\n",
    );
    assert.equal(statSync(config).mode, mode);
  }
});
