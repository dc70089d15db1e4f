// Debug info and source from a debuginfod server: only when asked, and only of the same build.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary, compile, report, root, scratch } from "./support/perfboard.mjs";
import { assertCallers, problem } from "./support/profiles.mjs";

// A stripped program whose debug info and source are nowhere on this machine.
const folder = scratch();
const sources = ["inlined.c", "inlined.h", "burn.h"];
for (const name of sources) copyFileSync(join(root, "tests/programs", name), join(folder, name));
const program = compile(join(folder, "inlined.c"), ["-O2", "-g", "-Wl,--build-id"]);
const [, buildId] = execFileSync("readelf", ["-n", program], { encoding: "utf8" }).match(
  /Build ID: (\w+)/,
);
const files = { [`/buildid/${buildId}/debuginfo`]: readFileSync(program) };
for (const name of sources) {
  files[`/buildid/${buildId}/source${join(folder, name)}`] = readFileSync(join(folder, name));
}
execFileSync("strip", [program]);
rmSync(folder, { recursive: true });

async function serve(t, answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(decodeURIComponent(request.url), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const from = (table) => (path, response) =>
  response.writeHead(table[path] ? 200 : 404).end(table[path]);

async function recordWith(url, flags, settings = {}) {
  const home = scratch();
  const file = join(home, "run.perfboard");
  const env = { PATH: process.env.PATH, HOME: home, DEBUGINFOD_URLS: url, ...settings };
  await promisify(execFile)(binary, ["record", "-o", file, ...flags, program], { env });
  return { file, home, result: report(file) };
}

test("names, lines and source are fetched, and kept in the account's home", async (t) => {
  const { url } = await serve(t, from(files));
  const { file, home, result } = await recordWith(url, ["--debuginfod"]);
  assertCallers(file, "inlined_leaf", ["main", "outer", "inlined_middle"]);
  assert.equal(problem(result, "source-missing"), undefined);
  assert.ok(!result.quality.problems.some(({ kind }) => kind.startsWith("debuginfod")));
  assert.ok(existsSync(join(home, ".cache/debuginfod_client", buildId, "debuginfo")));
});

test("without the switch, no server is asked", async (t) => {
  const { url, requests } = await serve(t, from(files));
  const { result } = await recordWith(url, []);
  assert.deepEqual(requests, []);
  assert.ok(problem(result, "no-symbols"));
});

test("a file of another build is refused", async (t) => {
  const other = readFileSync(compile("inlined.c", ["-O1", "-g"]));
  const { url } = await serve(t, from({ [`/buildid/${buildId}/debuginfo`]: other }));
  const { result } = await recordWith(url, ["--debuginfod"]);
  assert.match(result.rows[0].function, /^inlined\+0x/);
  assert.match(problem(result, "debug-file-mismatch").message, /debuginfo was not used/);
});

test("a server that never answers is asked for one file only, and the run says so", async (t) => {
  const { url, requests } = await serve(t, () => {});
  const { result } = await recordWith(url, ["--debuginfod"], { DEBUGINFOD_TIMEOUT: "1" });
  assert.equal(new Set(requests).size, 1);
  assert.match(problem(result, "debuginfod-failed").remedy, /DEBUGINFOD_URLS/);
  assert.match(result.rows[0].function, /^inlined\+0x/);
});

for (const [what, answer] of Object.entries({
  "hangs up": (_, response) => response.destroy(),
  "answers with errors": (_, response) => response.writeHead(500).end(),
})) {
  test(`a server that ${what} leaves a warning`, async (t) => {
    const { url } = await serve(t, answer);
    const { result } = await recordWith(url, ["--debuginfod"]);
    const warning = problem(result, "debuginfod-nothing") ?? problem(result, "debuginfod-failed");
    assert.match(warning.remedy, /DEBUGINFOD_URLS/);
  });
}

test("with no server set, the run says so", async () => {
  const { result } = await recordWith(" ", ["--debuginfod"]);
  assert.match(problem(result, "debuginfod-no-servers").remedy, /DEBUGINFOD_URLS/);
});
