// Every route, asked by every kind of caller about real things. Who should get in is written down
// here, and not taken from the route table.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { apiChecker, assertSameRoutes, callRoute, routeName } from "./support/openapi.mjs";
import { password, startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";
import { canMembersLaunch, makeTeam, newName, newSecret, nextYear } from "./support/team.mjs";
import { madeRun } from "./support/uploads.mjs";

const server = await startServer({ flags: ["--behind-proxy"] });
const admin = server.addUser("admin", "admin");
after(() => server.stop());
const obstacle = await skipUnlessSampling(admin);
const {
  callers = {},
  sessions,
  make,
  renew,
  runFile,
} = obstacle ? {} : await makeTeam(server, admin);
const api = apiChecker(await admin.get("openapi.json"));

const ANYONE = Object.keys(callers);
const USERS = ["viewer", "owner", "other member", "admin"];
const MEMBERS = ["owner", "other member", "admin"];
const OWNER = ["owner", "admin"];
const ADMIN = ["admin"];
const NODE = ["node"];
const INVITED = "bearer of an invitation";
const RESETTING = "bearer of a reset link";

// These make a request: { id, query, body }.
const plain = (body) => () => ({ body });
const named = (rest) => () => ({ body: { name: newName(), ...rest } });
const about = (thing, body) => async () => ({ id: (await make[thing]()).id, ...body?.() });
const aboutNode = (body) => async () => ({ id: (await make.agent()).id, ...body?.() });
const aboutTask = (body) => async () => ({ id: (await make.upload()).task, body });

let shown;
async function shownRun() {
  shown ??= await make.upload();
  return shown;
}
const ofTask = async () => ({ id: (await shownRun()).task });
const ofRun = async () => ({ id: (await shownRun()).id });
const ofPair = async () => ({ query: { baseline: (await shownRun()).id, candidate: shown.id } });

async function ofFunction() {
  const { id } = await shownRun();
  const { rows } = await admin.get(`runs/${id}/report`);
  return { id, query: { function: rows[0].function_id } };
}

async function ofComparedFunction() {
  const { query } = await ofPair();
  const { rows } = await admin.get(`compare?${new URLSearchParams(query)}`);
  return { query: { ...query, function: rows[0].id } };
}

/** A run that lacks its source, and that source. */
async function withSource() {
  const script = "app 1 1.0: 1 cycles:\n\t10 work (/app)\n  work.c:1\n";
  const { id } = await make.upload(Buffer.from(script));
  return { id, query: { file: "work.c" }, body: Buffer.from("int work;\n") };
}

const ofMemory = async () => ({
  id: (await make.upload(readFileSync(madeRun(10, { task: { analysis: "memory" } })))).id,
});

/** Someone else's is not admitted to exist. */
const secret = { refusal: 404 };
const usesUp = { renew: true };
const launches = { skip: !canMembersLaunch && "members can launch only under root" };
const confirmed = { current_password: password };
const poll = { protocol: 1, session: "walk", number: 1, runs: [], is_leaving: true };

async function stopAll({ tasks }) {
  for (const { id } of tasks.reverse()) await admin.post(`tasks/${id}/stop`);
}

// For each route: who gets in, what they ask, and anything unusual.
const expectations = {
  "GET /healthz": [ANYONE],
  "GET health": [ANYONE],
  "POST login": [ANYONE, plain({ name: "viewer", password })],
  "POST setup": [[], named({ password })],
  "GET session": [USERS],
  "POST logout": [USERS],
  "GET routes": [USERS],
  "GET openapi.json": [USERS],
  "GET sessions": [USERS],
  "DELETE sessions/{id}": [OWNER, about("session"), secret],
  "GET tokens": [USERS],
  "POST tokens": [USERS, named(confirmed)],
  "DELETE tokens/{id}": [OWNER, about("token"), secret],

  "GET users": [ADMIN],
  "POST users": [ADMIN, named({ role: "member" })],
  "GET users/{id}": [ADMIN, about("owner")],
  "PATCH users/{id}": [ADMIN, about("owner", plain({ role: "member" }))],
  "DELETE users/{id}": [ADMIN, about("user")],
  "GET users/{id}/sessions": [ADMIN, about("owner")],
  "GET users/{id}/tokens": [ADMIN, about("owner")],
  "POST users/{id}/reset-link": [ADMIN, about("user", plain(confirmed))],
  "POST invitations": [ADMIN, plain({ role: "member", os_account: "nobody" })],
  "GET links": [ADMIN],
  "DELETE links/{id}": [ADMIN, about("invitation")],
  "GET link": [[INVITED, RESETTING]],
  "POST link/accept": [[INVITED], named({ password }), usesUp],
  "POST link/reset": [[RESETTING], plain({ password }), usesUp],

  "GET nodes": [USERS],
  "POST nodes": [ADMIN, named()],
  "GET nodes/{node}": [USERS, aboutNode()],
  "PATCH nodes/{node}": [ADMIN, aboutNode(named())],
  "DELETE nodes/{node}": [ADMIN, aboutNode()],
  "POST nodes/{node}/token": [ADMIN, aboutNode()],
  "POST nodes/{node}/revoke": [ADMIN, aboutNode()],
  "GET doctor": [MEMBERS],
  "GET processes": [MEMBERS, plain(), launches],
  "GET events": [MEMBERS, plain(), launches],
  "POST agent/join": [["bearer of a join token"], plain({ secret: newSecret() }), usesUp],
  "POST agent/poll": [NODE, plain(poll)],
  "POST agent/replies": [NODE, plain({ type: "reply", id: 1 })],
  "POST agent/runs/{id}": [
    NODE,
    about("upload", () => ({ query: { stamp: 1 }, body: Buffer.of() })),
  ],

  "GET task-options": [USERS],
  "GET tasks": [USERS],
  "POST tasks": [MEMBERS, plain({ command: ["/bin/true"] }), launches],
  "GET tasks/{task}": [USERS, ofTask],
  "GET tasks/{task}/trend": [USERS, ofTask],
  "PATCH tasks/{task}": [OWNER, aboutTask({ project: "walked" })],
  "DELETE tasks/{task}": [OWNER, aboutTask()],
  "POST tasks/{task}/stop": [OWNER, about("launch"), launches],
  "POST tasks/{task}/run": [OWNER, about("launch"), launches],
  "POST examples": [MEMBERS, plain(), { ...launches, tidy: stopAll }],

  "POST tasks/{task}/schedule": [OWNER, about("launch", plain(nextYear)), launches],
  "PATCH tasks/{task}/schedule": [OWNER, about("schedule", plain(nextYear)), launches],
  "DELETE tasks/{task}/schedule": [OWNER, about("schedule"), launches],
  "POST tasks/{task}/schedule/pause": [OWNER, about("schedule"), launches],
  "POST tasks/{task}/schedule/resume": [OWNER, about("schedule"), launches],
  "GET schedules": [USERS],

  "GET upload-options": [MEMBERS],
  "POST runs": [MEMBERS, () => ({ query: { series: newName(), label: ["a=b"] }, body: runFile })],
  "GET runs": [USERS],
  "GET runs/{run}": [USERS, ofRun],
  "PATCH runs/{run}": [OWNER, about("upload", plain({ note: "seen", tags: ["a"] }))],
  "DELETE runs/{run}": [OWNER, about("upload")],
  "POST runs/{run}/pin": [OWNER, ofRun],
  "POST runs/{run}/unpin": [OWNER, ofRun],
  "GET runs/{run}/output": [OWNER, ofRun],
  "GET runs/{run}/file": [USERS, ofRun],
  "GET runs/{run}/summary": [USERS, ofRun],
  "GET runs/{run}/hotspot-task": [USERS, ofRun],
  "GET runs/{run}/series": [USERS, ofRun],
  "GET runs/{run}/report": [USERS, ofRun],
  "GET runs/{run}/tree": [USERS, ofRun],
  "GET runs/{run}/timeline": [USERS, ofRun],
  "GET runs/{run}/counters": [USERS, ofRun],
  "GET runs/{run}/waits": [USERS, ofRun],
  "GET runs/{run}/memory": [USERS, ofMemory],
  "GET runs/{run}/regions": [USERS, ofRun],
  "GET runs/{run}/system": [USERS, ofRun],
  "GET runs/{run}/processes": [USERS, ofRun],
  "GET runs/{run}/calls": [USERS, ofFunction],
  "GET runs/{run}/source": [USERS, ofFunction],
  "GET runs/{run}/assembly": [USERS, ofFunction],
  "GET compare": [USERS, ofPair],
  "GET compare/tree": [USERS, ofPair],
  "GET compare/export": [
    USERS,
    async () => ({ query: { ...(await ofPair()).query, format: "html" } }),
  ],
  "GET runs/{run}/export": [
    USERS,
    async () => ({ ...(await ofRun()), query: { format: "pprof" } }),
  ],
  "POST runs/{run}/resolve": [OWNER, withSource],
  "GET compare/source": [USERS, ofComparedFunction],

  "POST projects": [MEMBERS, named()],
  "GET projects": [USERS],
  "PATCH projects/{project}": [OWNER, about("project", named())],
  "DELETE projects/{project}": [OWNER, about("project")],
  "POST templates": [MEMBERS, named({ spec: { command: ["true"], environment: { A: "b" } } })],
  "GET templates": [USERS],
  "GET templates/{template}": [USERS, about("template")],
  "PATCH templates/{template}": [OWNER, about("template", named())],
  "DELETE templates/{template}": [OWNER, about("template")],
  "GET storage": [USERS],
  "GET storage/preview": [ADMIN, () => ({ query: { max_size_mb: "0.001" } })],
  "PATCH storage/retention": [ADMIN, plain({ max_age_days: 90 })],

  "GET audit": [ADMIN],
  "GET audit/csv": [ADMIN],
  // This comes last, since it ends the users' sessions.
  "POST password": [USERS, plain({ ...confirmed, password })],
};

let addressCount = 0;

/** Each request comes from a new address, so that the refusals do not add up to throttling. */
function call(client, route, request) {
  addressCount++;
  const address = `198.18.${addressCount >> 8}.${addressCount & 255}`;
  const headers = { ...request.headers, "X-Forwarded-For": address };
  return callRoute(client, route, { ...request, headers });
}

async function expectStatus(status, route, who, client, request) {
  const answer = await call(client, route, request);
  assert.equal(answer.status, status, `${who} got ${answer.status}: ${answer.text.slice(0, 300)}`);
  api.checkAnswer(route, answer);
  return answer.body;
}

async function walk(route, admitted, makeRequest, options) {
  const isForUsers = admitted.includes("admin");
  const refusalOf = (who) => {
    if (isForUsers && USERS.includes(who)) return options.refusal ?? 403;
    const isOtherLink = route.includes(" link/") && [INVITED, RESETTING].includes(who);
    return isOtherLink ? 403 : 401;
  };
  const first = await makeRequest();
  api.checkRequest(route, first);

  for (const who of ANYONE.filter((name) => !admitted.includes(name))) {
    await expectStatus(refusalOf(who), route, who, callers[who], first);
    if (sessions[who]) await expectStatus(refusalOf(who), route, who, sessions[who], first);
  }
  if (isForUsers && admitted !== ANYONE && !route.startsWith("GET")) {
    for (const token of [null, "", sessions.owner.headers["X-CSRF-Token"]]) {
      const forged = { ...first, headers: { "X-CSRF-Token": token } };
      const error = await expectStatus(403, route, "a forgery", sessions.admin, forged);
      assert.match(error.message, /CSRF/);
    }
  }
  // The first to get in asks about the same thing, which the refusals must have left as it was.
  for (const [index, who] of admitted.entries()) {
    const request = index ? await makeRequest() : first;
    const body = await expectStatus(200, route, who, callers[who], request);
    await options.tidy?.(body);
    if (options.renew) await renew(who);
  }
}

test("every route of the server has an expectation, and no other has", async () => {
  const { routes } = await admin.get("routes");
  const names = routes.map(({ method, path }) => routeName(method, path));
  assertSameRoutes(names, Object.keys(expectations), "the walk");
});

test("what is no route tells a stranger nothing", async () => {
  for (const path of ["/api", "/api/", "/api/v2/tasks", "nothing", "tasks/x", "health%00x"]) {
    for (const method of ["GET", "POST", "PUT", "OPTIONS"]) {
      await server.anonymous.expect(401, method, path);
    }
  }
});

test("a task's environment reaches only its owner and admins", {
  skip: obstacle || launches.skip,
}, async () => {
  const value = newSecret();
  const { id, runs } = await make.launch({
    command: ["/usr/bin/env"],
    environment: { KEY: value },
  });
  const template = await callers.owner.post("templates", { name: newName(), task: id });
  const ids = { task: id, run: runs[0], template: template.id };
  const seenBy = new Set();
  for (const route of Object.keys(expectations).filter((name) => name.startsWith("GET"))) {
    for (const who of USERS) {
      const request = { id: ids[route.match(/\{(\w+)\}/)?.[1]] ?? 1 };
      if ((await call(callers[who], route, request)).text.includes(value)) seenBy.add(who);
    }
  }
  assert.deepEqual(seenBy, new Set(OWNER));
});

for (const [route, [admitted, request = plain(), options = {}]] of Object.entries(expectations)) {
  test(route, { skip: obstacle || options.skip }, () => walk(route, admitted, request, options));
}
