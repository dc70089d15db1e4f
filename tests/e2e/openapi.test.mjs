// The OpenAPI description against the route table and real results. server_walk.test.mjs holds
// every other route's requests and answers against it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { parse } from "yaml";
import {
  apiChecker,
  assertSameRoutes,
  callRoute,
  operationsOf,
  routeName,
} from "./support/openapi.mjs";
import { compile, root } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

const server = await startServer({ flags: ["--public-url", "http://localhost:1/perf"] });
const admin = server.addUser("admin", "admin");
const description = await admin.get("openapi.json");
const operations = operationsOf(description);
const api = apiChecker(description);
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

test("it is valid OpenAPI, and names the public URL", async () => {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(structuredClone(description)), { valid: true });
  validator.resolveRefs();
  assert.deepEqual(description.servers, [{ url: "http://localhost:1/perf" }]);
  const ids = [...operations.values()].map(({ operationId }) => operationId);
  assert.equal(new Set(ids).size, operations.size);
});

test("its files refer to each other rightly, so that tools can read them unjoined", () => {
  const folder = join(root, "docs/openapi");
  const read = (name) => [name, parse(readFileSync(join(folder, name), "utf8"))];
  const files = new Map(readdirSync(folder).map(read));
  for (const [name, content] of files) {
    const references = JSON.stringify(content).matchAll(/"\$ref":"([^#"]*)#\/(\w+)\/([^"]+)"/g);
    for (const [reference, file, section, key] of references) {
      assert.ok(files.get(file || name)[section][key], `${name}: ${reference}`);
    }
  }
});

test("it has the paths, methods and roles of the route table, and no others", async () => {
  const { routes } = await admin.get("routes");
  const real = routes.map(({ method, path, role }) => `${routeName(method, path)} ${role}`);
  const described = [...operations].map(([name, operation]) => `${name} ${operation["x-role"]}`);
  assertSameRoutes([...real, "POST view view-link"], described, "docs/openapi/");
});

test("so has the table in docs/api.md", async () => {
  const { routes } = await admin.get("routes");
  const roles = {
    "owner or admin": "owner",
    "the first-admin link": "setup-link",
    "a join token": "join-token",
    "a node": "node",
  };
  const rows = readFileSync(join(root, "docs/api.md"), "utf8").matchAll(
    /^\| `([A-Z]+ \S+)` \| ([^|]+) \|/gm,
  );
  const real = routes.map(({ method, path, role }) => `${routeName(method, path)} ${role}`);
  assertSameRoutes(
    real.map((line) => line.replace(/\{\w+\}/, "ID")),
    [...rows].map(([, route, role]) => `${route} ${roles[role] ?? role}`),
    "docs/api.md",
  );
});

test("it has the parameters in each path, and the fields of a task", async () => {
  for (const [path, { parameters = [] }] of Object.entries(description.paths)) {
    const names = parameters.map(({ $ref }) => `{${$ref.match(/(\w+)_in_path/)[1]}}`);
    assert.deepEqual(names, path.match(/\{\w+\}/g) ?? [], path);
  }
  const { options } = await admin.get("task-options");
  const fields = description.components.schemas.Spec.properties;
  assert.deepEqual(Object.keys(fields).sort(), options.map(({ field }) => field).sort());
  for (const { field, choices } of options.filter((option) => option.choices)) {
    assert.deepEqual(new Set(fields[field].enum), new Set([...choices.map((c) => c.value), null]));
  }
});

test("results have the described shapes, whatever was recorded and asked", { skip }, async () => {
  async function ask(route, request) {
    const answer = await callRoute(admin, route, request);
    assert.equal(answer.status, 200, `${route}: ${answer.text}`);
    api.checkRequest(route, request);
    api.checkAnswer(route, answer);
    return answer.body;
  }
  const command = [compile("inlined.c")];
  const recorded = [
    { command, duration_s: 0.1, repeat: 2, work_count: 5, work_unit: "rows" },
    { command, duration_s: 0.1, call_stack: "none" },
    { command: ["/bin/false"] },
  ];

  for (const fields of recorded) {
    const task = await admin.runTask(fields);
    const [id] = task.runs;
    const pair = { baseline: 1, candidate: id };
    await ask("GET tasks/{task}", { id: task.id });
    await ask("GET tasks/{task}/trend", { id: task.id, query: { scale: "second" } });
    await ask("GET runs/{run}/tree", { id, query: { inverted: true, search: "a", depth: 3 } });
    await ask("GET compare/tree", { query: { ...pair, scale: "share", search: "a" } });
    for (const by of ["function", "line", "file", "module", "thread", "process", "cpu"]) {
      await ask("GET runs/{run}/report", { id, query: { by, brief: by === "file" } });
    }
    for (const row of (await ask("GET runs/{run}/summary", { id })).top_functions) {
      for (const view of ["calls", "source", "assembly", "timeline"]) {
        await ask(`GET runs/{run}/${view}`, { id, query: { function: row.function_id } });
      }
    }
    for (const row of (await ask("GET compare", { query: { ...pair, limit: 5 } })).rows) {
      await ask("GET compare/source", { query: { ...pair, function: row.id } });
    }
  }
});

test("the check notices a member that is missing, extra or of another type", async () => {
  const answer = await callRoute(admin, "GET session");
  const { user } = answer.body;
  for (const changed of [
    { ...user, id: undefined },
    { ...user, more: 1 },
    { ...user, id: "1" },
  ]) {
    const body = { ...answer.body, user: changed };
    assert.throws(() => api.checkAnswer("GET session", { ...answer, body }), /\/user/);
  }
});
