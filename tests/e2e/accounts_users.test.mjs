// Users, their OS accounts, links, passwords, sessions and tokens, by API and from the shell.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { userInfo } from "node:os";
import { after, test } from "node:test";
import { eventually, perfboard } from "./support/perfboard.mjs";
import { Client, catalogBytes, password, sessionClient, startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

const server = await startServer();
const { anonymous, url } = server;
const adminToken = server.addUser("admin", "admin");
const admin = await server.login("admin");
const me = userInfo().username;
const DAY_MS = 86_400_000;
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

const bearing = (token) => new Client(url, { Authorization: `Bearer ${token}` });
const holding = (link) => bearing(link.trim().split("token=")[1]);
const add = (name, role = "member", more = {}) =>
  admin.post("users", { name, role, password, ...more });
const change = (user, body, status = 200) =>
  admin.expect(status, "PATCH", `users/${user.id}`, body);
const shell = (...words) => perfboard([...words, "--data", server.data]);
const isRefused = async (client, path = "session") =>
  (await client.request("GET", path)).status !== 200;
const accountsOf = ({ accounts }) =>
  accounts.map((entry) => [entry.node?.name, entry.os_account, ...entry.service_accounts]);

test("a node's own accounts win over the default, and each edit leaves the rest", async () => {
  for (const name of ["db 1", "web"]) await admin.post("nodes", { name });
  const user = await add("mapped", "member", {
    os_account: me,
    accounts: [{ node: null, os_account: " dev ", service_accounts: "www-data, www-data" }],
  });
  const client = server.tokenClient("mapped");
  const effective = async () => (await client.get("nodes")).nodes.map((node) => node.account);
  assert.deepEqual(await effective(), [me, "dev", "dev"]);

  await change(user, { accounts: [{ node: "DB 1", service_accounts: ["postgres"] }] });
  server.command(["user", "set", "mapped", "--node", "web", "--no-os-account"]);
  assert.deepEqual(accountsOf(await admin.get(`users/${user.id}`)), [
    [undefined, "dev", "www-data"],
    ["local", me],
    ["db 1", "dev", "postgres"],
    ["web", null, "www-data"],
  ]);
  assert.deepEqual(await effective(), [me, "dev", null]);

  server.command(["user", "set", "mapped", "--joined-nodes", "--os-account", "new"]);
  server.command(["user", "set", "mapped", "--node", "web", "--use-default"]);
  await change(user, { os_account: null });
  assert.deepEqual(await effective(), [null, "dev", "new"]);
  assert.match(server.command(["user", "list"]), /member +enabled +db 1 +dev +postgres +mapped/);
});

test("a mistake names its field, and changes nothing", async () => {
  const user = await add("careful");
  const cases = [
    [{ role: "boss" }, "role"],
    [{ is_disabled: "yes" }, "is_disabled"],
    [{ password: "not this way" }, "password"],
    [{ os_account: "no-such-account" }, "os_account"],
    [{ accounts: [{ os_account: "a" }] }, "node"],
    [{ accounts: [{ node: null, os_account: "-a" }] }, "os_account"],
    [{ accounts: [{ node: null, service_accounts: ["a\u001b"] }] }, "service_accounts"],
    [{ accounts: [{ node: null }] }, "accounts"],
    [{ accounts: {} }, "accounts"],
  ];
  for (const [body, field] of cases) {
    assert.equal((await change(user, { role: "viewer", ...body }, 400)).field, field);
  }
  await change(user, { accounts: [{ node: "nowhere", os_account: "a" }] }, 404);
  assert.deepEqual({ ...(await admin.get(`users/${user.id}`)), link: null }, user);
  await admin.expect(409, "POST", "users", { name: " CAREFUL", role: "viewer" });
  for (const name of ["ad\u200bmin", "ad\u00admin", "\u202enimda", 5]) {
    await admin.expect(400, "POST", "invitations", { name, role: "viewer" });
  }
  await admin.post("invitations", { name: "علی\u200cرضا", role: "viewer" });
});

test("the last enabled admin stays one, even if two step down at once", async () => {
  const first = (await admin.get("session")).user;
  const second = await add("second", "admin");
  await change(second, { is_disabled: true });
  for (const body of [{ role: "member" }, { is_disabled: true }]) await change(first, body, 409);
  await admin.expect(409, "DELETE", `users/${first.id}`);
  assert.match(shell("user", "disable", "admin").stderr, /only admin/);

  await change(second, { is_disabled: false });
  const answers = await Promise.all([
    admin.request("PATCH", `users/${first.id}`, { role: "viewer" }),
    server.tokenClient("second").request("PATCH", `users/${second.id}`, { role: "viewer" }),
  ]);
  assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 409]);
  server.command(["user", "set", "admin", "--role", "admin"]);
});

test("disabling ends sessions, tokens and links, and a request that is under way", async () => {
  const user = await add("leaving", "admin");
  const session = await server.login("leaving");
  const token = server.tokenClient("leaving");
  const invitation = await session.post("invitations", { role: "admin" });
  const reset = await admin.post(`users/${user.id}/reset-link`);
  const slow = request(`${url}/api/v1/users/${user.id}`, {
    method: "PATCH",
    headers: { ...token.headers, Expect: "100-continue" },
    agent: false,
  });
  await once(slow, "continue");

  await change(user, { is_disabled: true });
  slow.end(JSON.stringify({ is_disabled: false }));
  assert.equal((await once(slow, "response"))[0].resume().statusCode, 401);
  const refusal = await anonymous.expect(403, "POST", "login", { name: "leaving", password });
  assert.match(refusal.message, /disabled/);
  assert.match(shell("token", "create", "leaving").stderr, /disabled/);

  server.command(["user", "enable", "leaving"]);
  for (const client of [session, token]) await client.expect(401, "GET", "session");
  for (const link of [invitation, reset]) await holding(link.url).expect(401, "GET", "link");
  await server.login("leaving");
});

test("only a user who owns nothing can be deleted", { skip }, async () => {
  const owner = await add("owner", "admin", { os_account: me });
  const client = server.tokenClient("owner");
  const task = await client.runTask({ command: ["/bin/true"] });
  assert.match((await admin.expect(409, "DELETE", `users/${owner.id}`)).remedy, /Disable/);
  await change(owner, { is_disabled: true });
  assert.equal((await admin.get(`tasks/${task.id}`)).owner, "owner");

  await admin.delete(`tasks/${task.id}`);
  server.command(["user", "delete", "owner"]);
  await admin.expect(404, "GET", `users/${owner.id}`);
});

test("an invitation gives what was chosen, once", async () => {
  const accounts = [{ node: null, os_account: "guest", service_accounts: ["db"] }];
  const link = await admin.post("invitations", { role: "member", accounts });
  assert.match(link.url, new RegExp(`^${url}/#/invite\\?token=[0-9a-f]{64}$`));
  assert.equal(Math.round((link.expires_at - link.created_at) / DAY_MS), 7);
  const { links } = await admin.get("links");
  assert.deepEqual(links.find(({ id }) => id === link.id).accounts, accounts);
  assert.doesNotMatch(JSON.stringify(links), /token=/);

  const guest = holding(link.url);
  assert.equal((await guest.get("link")).created_by, "admin");
  await guest.expect(401, "GET", "tasks");
  await guest.expect(403, "POST", "link/reset", { password });
  await guest.expect(409, "POST", "link/accept", { name: "Admin", password });
  await guest.expect(400, "POST", "link/accept", { name: "guest", password: "short" });
  const racing = await Promise.all(
    ["гость", "客人"].map((name) =>
      guest.request("POST", "link/accept", { name, password, role: "admin" }),
    ),
  );
  assert.deepEqual(racing.map(({ status }) => status).sort(), [200, 401]);
  const winner = racing.find(({ status }) => status === 200);
  const { user } = await sessionClient(url, winner).get("session");
  assert.equal(user.role, "member");
  assert.deepEqual((await admin.get(`users/${user.id}`)).accounts, accounts);
});

test("an invitation can fix the name, and ends when revoked, expired or orphaned", async () => {
  const named = holding(server.command(["user", "invite", "fixed", "--role", "viewer"]));
  assert.equal((await named.post("link/accept", { name: "free", password })).user.name, "fixed");

  const revoked = await admin.post("invitations", { role: "viewer" });
  await admin.delete(`links/${revoked.id}`);
  await holding(revoked.url).expect(401, "GET", "link");

  const inviter = await add("inviter", "admin");
  const orphan = await server.tokenClient("inviter").post("invitations", { role: "member" });
  await change(inviter, { role: "member" });
  await holding(orphan.url).expect(401, "GET", "link");

  const brief = await admin.post("invitations", { role: "viewer", expires_in_s: 1 });
  await eventually(() => isRefused(holding(brief.url), "link"), "the link to expire");
  await admin.expect(400, "POST", "invitations", { role: "viewer", expires_in_s: "31d" });
});

test("a reset link sets the password and ends sessions; only the newest works", async () => {
  const user = await admin.post("users", { name: "forgetful", role: "viewer" });
  assert.equal(user.has_password, false);
  await anonymous.expect(401, "POST", "login", { name: "forgetful", password: "" });
  const first = holding(user.link.url).request("POST", "link/reset", { password });
  const session = sessionClient(url, await first);

  const older = holding((await admin.post(`users/${user.id}/reset-link`)).url);
  const newer = holding((await admin.post(`users/${user.id}/reset-link`)).url);
  await older.expect(401, "GET", "link");
  await session.get("session");
  await newer.post("link/reset", { password: "a new password" });
  await newer.expect(401, "POST", "link/reset", { password });
  await session.expect(401, "GET", "session");
  await anonymous.post("login", { name: "forgetful", password: "a new password" });
});

test("a password change needs the old one, keeps this session and undoes no edit", async () => {
  const user = await add("mover", "admin");
  const [here, elsewhere] = [await server.login("mover"), await server.login("mover")];
  const next = { password: "a new password" };
  await here.expect(400, "POST", "password", next);
  await here.expect(403, "POST", "password", { ...next, current_password: "wrong" });

  await Promise.all([
    here.post("password", { ...next, current_password: password }),
    change(user, { role: "viewer" }),
  ]);
  assert.equal((await here.get("session")).user.role, "viewer");
  await elsewhere.expect(401, "GET", "session");
  await anonymous.post("login", { name: "mover", ...next });
});

test("tokens are named, shown once, noted when used, and revoked one by one", async () => {
  const user = await add("scripter", "viewer");
  const session = await server.login("scripter");
  const ci = await session.post("tokens", { name: " CI <b> " });
  const spare = await session.post("tokens", { name: "spare", expires_in_s: "2 days" });
  const days = (token) => Math.round((token.expires_at - token.created_at) / DAY_MS);
  assert.deepEqual([ci.name, days(ci), days(spare)], ["CI <b>", 90, 2]);

  await bearing(ci.token).get("tasks");
  const { tokens } = await session.get("tokens");
  assert.deepEqual(await admin.get(`users/${user.id}/tokens`), { tokens });
  assert.deepEqual(
    tokens.map((token) => [token.token, token.last_address, token.last_used_at > 0]),
    [
      [undefined, null, false],
      [undefined, "127.0.0.1", true],
    ],
  );

  const [{ id: foreign }] = (await admin.get("tokens")).tokens;
  await session.expect(404, "DELETE", `tokens/${foreign}`);
  await session.delete(`tokens/${ci.id}`);
  await bearing(ci.token).expect(401, "GET", "tasks");
  await bearing(spare.token).get("tasks");
  assert.match(server.command(["token", "list", "scripter"]), /scripter +spare/);
  server.command(["token", "revoke", "scripter", "--id", String(spare.id)]);
  await bearing(spare.token).expect(401, "GET", "tasks");

  const [{ id, is_current }] = (await session.get("sessions")).sessions;
  assert.equal(is_current, true);
  await admin.delete(`sessions/${id}`);
  await session.expect(401, "GET", "session");
});

test("a token expires, and cannot outlive that without the password", async () => {
  const created = shell("token", "create", "admin", "--expires-in", "1s", "--name", "brief");
  assert.equal(created.stderr, "");
  const brief = bearing(created.stdout.trim());
  await eventually(() => isRefused(brief), "the token to expire");
  assert.match((await brief.expect(401, "GET", "session")).message, /expired/);

  const other = await add("other");
  const ways = [
    ["POST", "tokens", { name: "more" }],
    ["POST", `users/${other.id}/reset-link`, {}],
    ["POST", "users", { name: "twin", role: "admin" }],
    ["POST", "invitations", { role: "admin" }],
    ["PATCH", `users/${other.id}`, { role: "admin" }],
  ];
  for (const [method, path, body] of ways) {
    assert.equal((await adminToken.expect(400, method, path, body)).field, "current_password");
    await adminToken.expect(200, method, path, { ...body, current_password: password });
  }
  await adminToken.expect(403, "POST", "tokens", { name: "more", current_password: "wrong" });
  await admin.expect(409, "POST", `users/${(await admin.get("session")).user.id}/reset-link`);
});

test("reading writes nothing to the catalog", async () => {
  const reader = server.addUser("reader", "viewer");
  const session = await server.login("reader");
  await reader.get("tasks");
  const before = catalogBytes(server.data);
  for (let i = 0; i < 20; i++) await Promise.all([reader.get("tasks"), session.get("tasks")]);
  assert.ok(catalogBytes(server.data) === before);
});

test("without a built-in node, a plain os_account is for the joined ones", async (t) => {
  const bare = await startServer({ flags: ["--no-local-node"] });
  t.after(() => bare.stop());
  const client = bare.addUser("admin", "admin");
  const user = await client.expect(200, "PATCH", "users/1", { os_account: "not-here" });
  assert.deepEqual(accountsOf(user), [[undefined, "not-here"]]);
  const { user: caller } = await client.get("session");
  assert.deepEqual([caller.os_account, caller.accounts], ["not-here", user.accounts]);
});
