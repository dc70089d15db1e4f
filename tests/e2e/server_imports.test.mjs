// Importing, resolving and exporting through the API.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { exported, perfRecord, saved, strippedProgram } from "./support/imports.mjs";
import { recordUserMode, root, scratch } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";
import { startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";
import { upload } from "./support/uploads.mjs";

const server = await startServer();
after(() => server.stop());
const admin = server.addUser("admin", "admin");
const member = server.addUser("member", "member");
const viewer = server.addUser("viewer", "viewer");
const skip = await skipUnlessSampling(admin);
const leftovers = () =>
  readdirSync(join(server.data, "runs")).filter((name) => !/^\d+\./.test(name));
const source = join(root, "examples/column_sum.c");
const built = strippedProgram(source, ["-O1"]);

const send = (client, path, body) =>
  fetch(`${server.url}/api/v1/${path}`, { ...client, method: body ? "POST" : "GET", body });

async function hottest(run) {
  const [row] = (await viewer.get(`runs/${run.id}/report`)).rows;
  const { files } = await viewer.get(`runs/${run.id}/source?function=${row.function_id}`);
  return { name: row.function, text: files[0]?.text };
}

test("a profile becomes a run, and what is none is refused by its name", async () => {
  const run = await upload(member, saved(gzipSync("main;work 3\nmain 1\n")), "file=cpu.folded.gz");
  assert.deepEqual([run.name, run.state, run.ending], ["cpu.folded.gz", "done", "imported"]);
  assert.equal((await viewer.get(`runs/${run.id}/report`)).total, 4);
  const { message, field } = await upload(member, saved("Dear all"), "file=letter.txt", 400);
  assert.deepEqual([message.split(",")[0], field], ["letter.txt is text", "file"]);
  const bomb = Buffer.concat(Array(20).fill(gzipSync(Buffer.alloc(16 << 20, "a 1\n"))));
  await upload(member, saved(bomb), "", 413);
  await viewer.get("tasks");
  assert.deepEqual(leftovers(), []);
});

test("an import opens nothing on the server", { skip: skip || needsProgram("perf") }, async () => {
  const data = perfRecord(["-e", "cpu-clock:u", "-F", "500"], [built.whole, "2"]);
  assert.match((await hottest(await upload(member, data))).name, /^column_sum\+0x/);
  const pprof = exported("pprof", recordUserMode([built.whole, "1"]));
  assert.deepEqual(await hottest(await upload(member, pprof)), {
    name: "sum_by_columns",
    text: null,
  });
});

test("uploaded symbols name a run, and only uploaded source is read", { skip }, async () => {
  const run = await upload(member, recordUserMode([built.program, "2"]));
  const path = `runs/${run.id}/resolve`;
  const archive = (folder, name) => execFileSync("tar", ["cz", "-C", folder, name]);
  assert.equal((await send(viewer, path, "x")).status, 403);
  assert.equal((await send(member, path, "x")).status, 400);

  const named = await (await send(member, path, archive(built.symbols, "."))).json();
  assert.deepEqual([named.modules, named.source_files], [[{ module: "app", names: "debug" }], 0]);
  // The debug info names a file that the server could read.
  assert.deepEqual(await hottest(run), { name: "sum_by_columns", text: null });

  await send(member, `${path}?file=../../column_sum.c`, "// as it was sent\n");
  assert.equal((await hottest(run)).text, "// as it was sent\n");
  assert.deepEqual(leftovers(), []);
});

test("an archive's names and links lead nowhere outside", { skip }, async () => {
  const run = await upload(member, recordUserMode([built.program, "1"]));
  const [folder, outside] = [scratch(), scratch()];
  execFileSync("ln", ["-s", source, join(folder, "column_sum.c")]);
  const renaming = `s|.*bin$|../../../../../../..${outside}/planted|`;
  const members = ["-C", folder, "column_sum.c", "-C", built.symbols, "archived.bin"];
  const archive = execFileSync("tar", ["cP", "--transform", renaming, ...members]);
  assert.equal((await send(member, `runs/${run.id}/resolve`, archive)).status, 200);
  assert.deepEqual(
    [await hottest(run), readdirSync(outside)],
    [{ name: "sum_by_columns", text: null }, []],
  );
});

test("a report has the program's output only for its owner, who asks", { skip }, async () => {
  const command = ["sh", "-c", `echo $((6 * 7))nd-secret; ${built.whole} 1`];
  const { runs } = await admin.runTask({ command, source_dir: dirname(source) });
  const path = `runs/${runs[0]}/export?format=html`;
  const holds = async (client, query, text) =>
    (await (await send(client, path + query)).text()).includes(text);
  assert.equal(await holds(admin, "", "42nd-secret"), false);
  assert.equal(await holds(admin, "&output=true", "42nd-secret"), true);
  assert.equal((await send(viewer, `${path}&output=true`)).status, 403);
  assert.equal(await holds(viewer, "", "matrix[row][column]"), true);
  assert.equal(await holds(viewer, "&source=false", "matrix[row][column]"), false);
  assert.equal(
    (await viewer.expect(400, "GET", `runs/${runs[0]}/export?format=pdf`)).field,
    "format",
  );
});
