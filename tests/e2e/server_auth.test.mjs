// The first admin, logins, tokens, and requests from other sites.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client, catalogBytes, password, sessionClient, startServer } from "./support/server.mjs";

const server = await startServer();
const { anonymous, url } = server;
const admin = server.addUser("admin", "admin");
const member = server.addUser("member", "member");
server.addUser("viewer", "viewer");
after(() => server.stop());

const bearer = (token) => ({ Authorization: `Bearer ${token}` });

test("a member without an OS account is told why they cannot launch", async () => {
  const error = await member.expect(403, "POST", "tasks", { command: ["/bin/true"] });
  assert.match(error.message, process.getuid() === 0 ? /no OS account/ : /Only admins/);
  assert.ok(error.remedy);
  const doctor = await member.get("doctor");
  assert.equal(doctor.can_sample, false);
  assert.equal(doctor.problems[0].message, error.message);
});

test("a wrong name and a wrong password get the same answer", async () => {
  const attempt = (name) => anonymous.expect(401, "POST", "login", { name, password: "not this" });
  assert.deepEqual(await attempt("admin"), await attempt("nobody at all"));
  const incomplete = await anonymous.expect(400, "POST", "login", { name: "admin" });
  assert.equal(incomplete.field, "password");
});

test("a session lasts until its logout, and names match in any case", async () => {
  const response = await anonymous.request("POST", "login", { name: " ADMIN ", password });
  assert.match(response.headers["set-cookie"][0], /; HttpOnly; SameSite=Strict$/);
  const session = sessionClient(url, response);
  const other = await server.login("admin");
  assert.deepEqual(await session.get("session"), response.body);
  assert.equal(response.body.user.name, "admin");

  await session.post("logout");
  await session.expect(401, "GET", "session");
  await other.get("session");
});

test("another site cannot post, even one on another port of this host", async () => {
  const session = await server.login("admin");
  for (const Origin of ["http://example.com", "http://127.0.0.1:1", "null"]) {
    await session.expect(403, "POST", "logout", undefined, { Origin });
    await anonymous.expect(403, "POST", "login", { name: "admin", password }, { Origin });
  }
  const tunnel = { Host: "localhost:9000", Origin: "http://localhost:9000" };
  await session.expect(200, "POST", "logout", undefined, tunnel);
});

test("only loopback names are answered, on any port", async () => {
  for (const Host of ["localhost", "LocalHost:1", "127.0.0.1:65535", "[::1]:8080"]) {
    await admin.expect(200, "GET", "session", undefined, { Host });
  }
  for (const Host of ["example.com", "localhost.example.com", "127.0.0.1:80@example.com"]) {
    await admin.expect(403, "GET", "session", undefined, { Host });
    await anonymous.expect(403, "GET", "/", undefined, { Host });
  }
});

test("tokens and sessions do not stand in for each other, and are stored hashed", async () => {
  const token = admin.headers.Authorization.replace("Bearer ", "");
  const [name, secret] = (await server.login("admin")).headers.Cookie.split("=");
  await anonymous.expect(401, "GET", "session", undefined, bearer(secret));
  await anonymous.expect(401, "GET", "session", undefined, { Cookie: `${name}=${token}` });

  const catalog = catalogBytes(server.data);
  assert.ok(catalog.includes("$argon2id$"));
  for (const text of [token.slice(-32), secret, password]) assert.ok(!catalog.includes(text));
});

test("a new role, a new password and a revocation take effect at once", async () => {
  const token = server.addUser("changing", "viewer");
  const session = await server.login("changing");
  server.command(["user", "set", "changing", "--role", "member"]);
  assert.equal((await session.get("session")).user.role, "member");

  server.command(["user", "set", "changing", "--password-stdin"], "another password\n");
  await session.expect(401, "GET", "session");
  await anonymous.expect(401, "POST", "login", { name: "changing", password });
  await anonymous.post("login", { name: "changing", password: "another password" });

  await token.get("session");
  server.command(["token", "revoke", "changing"]);
  await token.expect(401, "GET", "session");
  await admin.get("session");
});

test("the first-admin link is new on each start, and works once", async (t) => {
  const earlier = await startServer();
  await earlier.stop();
  const fresh = await startServer({ data: earlier.data });
  t.after(() => fresh.stop());
  const setup = (token, body) =>
    new Client(fresh.url, bearer(token)).request("POST", "setup", body);
  assert.equal(fresh.setupLink, `${fresh.url}/#/setup?token=${fresh.setupToken}`);
  assert.equal((await fresh.anonymous.get("health")).needs_setup, true);
  assert.equal((await setup(earlier.setupToken, { name: "a", password })).status, 401);
  await fresh.anonymous.expect(401, "POST", "setup", { name: "a", password });
  await fresh.anonymous.expect(401, "GET", "tasks", undefined, bearer(fresh.setupToken));

  // A mistake in the form does not use the link up.
  assert.equal((await setup(fresh.setupToken, { name: " ", password })).body.field, "name");
  const short = await setup(fresh.setupToken, { name: "a", password: "short" });
  assert.equal(short.body.field, "password");

  const racing = await Promise.all(
    ["a", "b", "c"].map((name) => setup(fresh.setupToken, { name, password })),
  );
  assert.deepEqual(racing.map(({ status }) => status).sort(), [200, 401, 401]);
  const winner = racing.find(({ status }) => status === 200);
  assert.equal(winner.body.user.role, "admin");
  assert.equal(winner.body.user.os_account, (await admin.get("session")).user.os_account);
  assert.equal((await fresh.anonymous.get("health")).needs_setup, false);

  // Browsers send every server on a host the cookies of all.
  const cookies = [sessionClient(fresh.url, winner), await server.login("viewer")];
  const jar = { Cookie: cookies.map((client) => client.headers.Cookie).join("; ") };
  assert.equal((await new Client(url, jar).get("session")).user.name, "viewer");

  await fresh.stop();
  const later = await startServer({ data: fresh.data });
  t.after(() => later.stop());
  assert.equal(later.setupLink, undefined);
  assert.deepEqual(await new Client(later.url, jar).get("session"), winner.body);
});
