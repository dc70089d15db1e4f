// Whatever a release stored opens whole. See tests/fixtures/make.mjs.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { describeData } from "../fixtures/describe.mjs";
import { output, root, scratch } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";

const fixtures = join(root, "tests/fixtures");
const versions = readdirSync(fixtures).filter((name) => /^\d+$/.test(name));
assert.ok(versions.length > 0);

for (const version of versions) {
  test(`the catalog and the runs of version ${version} read as they did`, async (t) => {
    const data = join(scratch(), "data");
    cpSync(join(fixtures, version), data, { recursive: true });
    const server = await startServer({ data });
    t.after(() => server.stop());
    const admin = await server.login("admin");

    const expected = JSON.parse(readFileSync(join(data, "answers.json"), "utf8"));
    assert.deepEqual(await describeData(admin), expected);
    for (const name of readdirSync(join(data, "runs"))) {
      assert.notEqual(output(["report", join(data, "runs", name)]), "");
    }
    assert.equal((await admin.post("runs", Buffer.from("main 1\n"))).id, expected.runs.length + 1);
  });
}
