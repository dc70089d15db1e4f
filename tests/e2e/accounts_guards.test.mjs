// Throttling, idle expiry, the way back in, and the audit log.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { after, test } from "node:test";
import { perfboard } from "./support/perfboard.mjs";
import { ageSessions } from "./support/routine.mjs";
import { Client, password, sessionClient, startServer } from "./support/server.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";

// Behind a proxy, a header says where a request comes from.
const PUBLIC_URL = "https://tools.example.com/perf/";
const server = await startServer({ flags: ["--behind-proxy", "--public-url", PUBLIC_URL] });
const admin = server.addUser("admin", "admin");
const skip = await skipUnlessSampling(admin);
after(() => server.stop());

const from = (address, headers) =>
  new Client(server.url, { "X-Forwarded-For": address, ...headers });
const holding = (link, address = "192.0.2.200") =>
  from(address, { Authorization: `Bearer ${link.trim().split("token=")[1]}` });
const attempt = (address, name, more = {}) =>
  from(address).request("POST", "login", { name, password: "a wrong guess", ...more });
const times = (count, act) => Promise.all(Array.from({ length: count }, (_, index) => act(index)));
const audit = async (query) => (await admin.get(`audit?${new URLSearchParams(query)}`)).entries;

/** Tries come back as time passes, so a slow machine may need a few more. */
async function guessUntilThrottled(fewest, guess) {
  for (let count = 0; count < 2 * fewest; count++) {
    const answer = await guess(count);
    if (answer.status === 429 && count >= fewest) return answer;
    assert.equal(answer.status, 401, `guess ${count}`);
  }
  assert.fail("it was never throttled");
}

test("guesses at one name are throttled, also at once, and lock nobody else out", async () => {
  server.addUser("target", "admin");
  const { device_key } = (await attempt("192.0.2.1", "target", { password })).body;
  for (const name of ["target", "nobody"]) {
    const answers = await times(8, (i) => attempt("192.0.2.1", i % 2 ? name : name.toUpperCase()));
    assert.equal(answers.filter(({ status }) => status === 401).length, 5);
  }
  const refused = await attempt("192.0.2.1", "target", { password, device_key: "forged" });
  assert.equal(refused.status, 429);
  assert.ok(refused.headers["retry-after"] >= 1 && refused.headers["retry-after"] <= 60);

  assert.equal((await attempt("192.0.2.1", "admin", { password })).status, 200);
  assert.equal((await attempt("192.0.2.2", "target", { password })).status, 200);
  await guessUntilThrottled(15, (i) => attempt(`198.51.100.${i}`, "target"));
  assert.equal((await attempt("192.0.2.1", "target", { password, device_key })).status, 200);
});

test("the shell lets a throttled and disabled admin back in", async () => {
  server.command(["user", "disable", "target"]);
  const link = server.command(["user", "recover", "TARGET"]);
  assert.match(link, /^https:\/\/tools\.example\.com\/perf\/#\/reset\?token=\w+\n$/);
  const reset = await holding(link, "192.0.2.1").post("link/reset", { password });
  assert.equal(reset.user.role, "admin");
  assert.equal((await attempt("192.0.2.1", "target", { password })).status, 200);

  const moved = server.command(["user", "recover", "target", "--public-url", "http://localhost:9"]);
  assert.match(moved, /^http:\/\/localhost:9\/#\/reset/);
});

test("guesses at many names are throttled by address", async () => {
  await guessUntilThrottled(30, (i) => attempt(`2001:db8::${i + 1}`, `name ${i}`));
  assert.equal((await attempt("2001:db8:1::1", "name 1")).status, 401);
});

test("wrong links are throttled and barely logged, and a right one still works", async () => {
  const { url } = await admin.post("invitations", { role: "viewer" });
  assert.ok(url.startsWith(`${PUBLIC_URL}#/invite?token=`));
  const stranger = holding("token=wrong", "192.0.2.3");
  await guessUntilThrottled(60, () => stranger.request("POST", "link/accept", {}));
  const logged = (await audit({ search: "192.0.2.3" })).length;
  assert.ok(logged >= 30 && logged < 40, `${logged} entries`);
  await holding(url, "192.0.2.3").get("link");
});

test("a session that only polls ends, and one that is used goes on", async (t) => {
  const earlier = await startServer({ flags: ["--idle-timeout", "never"] });
  const token = earlier.addUser("admin", "admin");
  const old = await earlier.login("admin");
  await earlier.stop();
  ageSessions(earlier, 80);
  const brief = await startServer({ data: earlier.data, flags: ["--idle-timeout", "1h"] });
  t.after(() => brief.stop());
  const polling = await brief.login("admin");
  const used = await brief.login("admin");
  const poll = async (minutes) => {
    const headers = { "X-Idle-Ms": String(minutes * 60_000) };
    return (await polling.request("GET", "tasks", undefined, headers)).status;
  };

  ageSessions(brief, 40);
  await used.get("tasks");
  assert.equal(await poll(40), 200);
  ageSessions(brief, 40);
  assert.equal(await poll(80), 401);
  assert.equal((await used.get("sessions")).sessions.length, 1);
  await new Client(brief.url, old.headers).expect(401, "GET", "tasks");
  await new Client(brief.url, token.headers).get("tasks");
  const flags = ["--data", brief.data, "--listen", "0", "--idle-timeout", "soon"];
  assert.match(perfboard(["serve", ...flags]).stderr, /such as 30m/);
});

test("every route that changes something is logged, refused or not", async () => {
  const viewer = server.addUser("walker", "viewer");
  const { routes } = await admin.get("routes");
  const changing = routes.filter(
    ({ method, role }) => method !== "GET" && ["viewer", "member", "owner", "admin"].includes(role),
  );
  for (const { method, path } of changing) {
    const { status } = await viewer.request(method, path.replace(/\{\w+\}/g, "999"));
    const [entry] = await audit({ limit: 1 });
    assert.equal(entry.user, "walker");
    assert.equal(entry.refusal === null, status === 200, `${method} ${path}`);
  }
  assert.equal((await audit({ user: "Walker" })).length, changing.length);
});

test("the log says who did what from where, and keeps no secret", async () => {
  const session = sessionClient(server.url, await attempt("192.0.2.4", "admin", { password }));
  session.headers["X-Forwarded-For"] = "192.0.2.4";
  const user = await session.post("users", { name: "Zoë", role: "viewer" });
  await session.expect(200, "PATCH", `users/${user.id}`, { role: "member" });
  const { token } = await session.post("tokens", { name: "ci" });
  await attempt("192.0.2.4", "zoë");
  await attempt("192.0.2.4", "hunter2 typed as a name");
  await session.expect(400, "POST", "password", '{"password": hunter2}');
  await session.expect(400, "POST", "tasks", { command: ["true"], environment: ["hunter2"] });
  server.command(["user", "delete", "zoë"]);

  const entries = (await audit({ search: "ZOË" })).reverse();
  assert.deepEqual(
    entries.map((entry) => [entry.user, entry.address, entry.action, entry.subject, entry.refusal]),
    [
      ["admin", "192.0.2.4", "user.create", "Zoë; role: viewer", null],
      ["admin", "192.0.2.4", "user.change", "Zoë; role: member", null],
      [null, "192.0.2.4", "login", "Zoë", "The name or the password is wrong"],
      [null, null, "user.delete", "Zoë", null],
    ],
  );
  assert.match(entries.map(({ via }) => via).join(), /^session \d+,session \d+,,shell \w+/);
  const { text } = await admin.request("GET", "audit/csv");
  for (const secret of ["hunter2", "wrong guess", password, token, user.link.url.slice(-64)]) {
    assert.ok(!text.includes(secret), secret);
  }
  assert.equal((await audit({ limit: 1 }))[0].action, "audit.download");
});

test("the log has launches and downloads", { skip }, async () => {
  const fields = { command: ["/bin/true", "--key=hunter2"], environment: { KEY: "hunter2" } };
  const task = await admin.runTask(fields);
  await admin.request("GET", `runs/${task.runs[0]}/file`);
  const [download, launch] = await audit({ limit: 2 });
  assert.equal(
    launch.subject,
    `task ${task.id} (true): /bin/true on local as ${userInfo().username}`,
  );
  assert.deepEqual([download.action, download.user], ["run.download", "admin"]);
  assert.deepEqual(await audit({ search: "hunter2" }), []);
});

test("the log is filtered and paged, and its CSV keeps text as text", async () => {
  await admin.post("users", { name: '=SUM("名", 1)', role: "viewer" });
  const all = await audit({ limit: 1000 });
  const paged = [];
  for (let page = { has_more: true }; page.has_more; paged.push(...page.entries)) {
    page = await admin.get(`audit?limit=50&before=${paged.at(-1)?.id ?? ""}`);
  }
  assert.deepEqual(paged, all);

  const since = all[20].at;
  assert.deepEqual(
    await audit({ action: "user", outcome: "done", since }),
    all.filter((entry) => /^user\./.test(entry.action) && !entry.refusal && entry.at >= since),
  );
  await admin.expect(400, "GET", "audit?outcome=maybe");

  const { text, headers } = await admin.request("GET", "audit/csv?search==sum");
  assert.match(headers["content-disposition"], /attachment.*perfboard-audit\.csv/);
  const [titles, row, end] = text.split("\r\n");
  assert.ok(titles.startsWith('\ufeff"time (UTC)","user"'));
  assert.ok(row.endsWith(`"user.create","'=SUM(""名"", 1); role: viewer","done",`), row);
  assert.equal(end, "");
});
