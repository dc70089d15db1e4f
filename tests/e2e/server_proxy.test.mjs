// The API and agents under a sub-path of real nginx, and what forwarded headers count for.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { ownAccount, spawnAgent } from "./support/agents.mjs";
import { issue, saved } from "./support/certificates.mjs";
import { skipWithoutNginx as skip, startBehindNginx } from "./support/nginx.mjs";
import { compile } from "./support/perfboard.mjs";
import { Client, password } from "./support/server.mjs";
import { skipUnlessSampling, startWithAdmin } from "./support/tasks.mjs";

const forged = {
  "X-Forwarded-For": "203.0.113.9",
  "X-Forwarded-Host": "forged.test",
  "X-Forwarded-Proto": "https",
  "X-Forwarded-Prefix": "/forged",
};

async function startProxy(t, options) {
  const proxy = await startBehindNginx(options);
  t.after(() => proxy.stop());
  return { ...proxy, admin: proxy.through(proxy.server.addUser("admin", "admin")) };
}

/** The public URL and the client's address, as the server takes them for a request. */
async function seen(client, headers) {
  const { server } = await client.expect(200, "POST", "nodes", {}, headers);
  return [server, (await client.get("audit?limit=1")).entries[0].address];
}

async function cookieOf(url, headers = { Origin: new URL(url).origin }) {
  const answer = await new Client(url, headers).request("POST", "login", {
    name: "admin",
    password,
  });
  assert.equal(answer.status, 200, answer.text);
  return answer.headers["set-cookie"][0].match(/Path=[^;]*|Secure/g).join("; ");
}

test("an agent joins, records and delivers through it, and run files pass", { skip }, async (t) => {
  const { url, admin, certificate } = await startProxy(t);
  const obstacle = await skipUnlessSampling(admin);
  if (obstacle) return t.skip(obstacle);

  const offer = await admin.post("nodes", { name: "far" });
  assert.deepEqual([offer.server, offer.pin], [`${url}/`, null]);
  const joining = ["--server", offer.server, "--token", offer.token];
  const agent = spawnAgent([
    ...joining,
    "--ca-file",
    certificate.certPath,
    "--accounts",
    ownAccount,
  ]);
  t.after(() => agent.stop());
  await agent.waitForLog(/Connected/);
  const accounts = [{ node: "far", os_account: ownAccount }];
  await admin.expect(200, "PATCH", "users/1", { accounts });
  const command = [compile("two_burns.c")];
  const { latest_run: run } = await admin.runTask({ command, duration_s: 0.2, node: "far" });
  assert.equal(run.state, "done");
  assert.equal(run.url, `${url}/#/runs/${run.id}`);
  await agent.stop();

  // Both ways, and far past the megabyte that nginx allows by default.
  const file = saved("", "run.perfboard");
  const { Authorization } = admin.headers;
  const curl = ["-fsS", "--cacert", certificate.certPath, "-H", `Authorization: ${Authorization}`];
  execFileSync("curl", [...curl, "-o", file, `${url}/api/v1/runs/${run.id}/file`]);
  const padded = Buffer.concat([readFileSync(file), Buffer.alloc(20 << 20)]);
  assert.equal((await admin.post("runs", padded)).samples, run.samples);
});

test("a large body that is refused gets the cause, not the proxy's error", { skip }, async (t) => {
  const { url, admin } = await startProxy(t);
  const body = saved(Buffer.alloc(40 << 20));
  const send = (Authorization) => {
    const flags = ["-sk", "-H", `Authorization: ${Authorization}`, "--data-binary", `@${body}`];
    return spawnSync("curl", [...flags, `${url}/api/v1/tasks`], { encoding: "utf8" }).stdout;
  };
  for (let round = 0; round < 3; round++) {
    assert.match(send(admin.headers.Authorization), /"too-large"/);
    assert.match(send("Bearer wrong"), /"unauthenticated"/);
  }
});

const stripping = [["http://perfboard;", "http://perfboard/;"]];
const setups = {
  "as in the example": {},
  "that takes the sub-path off": { edits: stripping },
  "that sets no header": {
    edits: [
      [/ +proxy_set_header (Host|X-).*\n/g, ""],
      ["upstream perfboard", "upstream localhost"],
      ["http://perfboard;", "http://localhost;"],
    ],
    forges: false,
  },
  "that names the sub-path in place of a public URL": {
    edits: [...stripping, ['X-Forwarded-Prefix ""', "X-Forwarded-Prefix /perfboard"]],
    flags: () => ["--behind-proxy"],
  },
};

for (const [name, { forges = true, ...options }] of Object.entries(setups)) {
  test(`links and cookies are right behind a proxy ${name}`, { skip }, async (t) => {
    const { url, admin, server } = await startProxy(t, options);
    assert.deepEqual(await seen(admin, forges ? forged : {}), [`${url}/`, "127.0.0.1"]);
    assert.equal(await cookieOf(url), "Path=/perfboard/; Secure");
    assert.equal(await cookieOf(server.url), "Path=/");
    await admin.expect(403, "POST", "logout", undefined, { Origin: "https://other.test" });
    await admin.expect(403, "POST", "logout", undefined, { Origin: url.replace("https", "http") });
    assert.equal((await admin.get("/healthz")).status, "ok");
  });
}

test("forwarded headers count only with --behind-proxy, and then the last entry", async (t) => {
  const direct = await startWithAdmin(t);
  assert.deepEqual(await seen(direct.admin, forged), [`${direct.url}/`, "127.0.0.1"]);
  assert.equal(await cookieOf(direct.url, forged), "Path=/");

  const { admin } = await startWithAdmin(t, { flags: ["--behind-proxy"] });
  assert.deepEqual(await seen(admin, forged), ["https://forged.test/forged/", "203.0.113.9"]);
  const cases = [
    ["192.0.2.1, 192.0.2.2", "192.0.2.2"],
    [["192.0.2.1", "2001:DB8:0::1"], "2001:db8::1"],
    ["192.0.2.3:50123", "192.0.2.3"],
    ["[2001:db8::2]:50123", "2001:db8::2"],
    ["unknown", "127.0.0.1"],
  ];
  for (const [told, address] of cases) {
    assert.equal((await seen(admin, { "X-Forwarded-For": told }))[1], address);
  }
  for (const name of ["X-Forwarded-Host", "X-Forwarded-Prefix"]) {
    await admin.expect(403, "GET", "/", undefined, { [name]: '"><b>' });
  }
});

const AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt";
const canMount = existsSync(AUTHORITIES) && spawnSync("unshare", ["--mount", "true"]).status === 0;
const needsMounts = { skip: !canMount && `needs root, and ${AUTHORITIES}` };

test("a join command pins a certificate unless an authority vouches", needsMounts, async (t) => {
  const authority = issue("root");
  const { cert, key } = issue("own", { hosts: "DNS:localhost", issuer: authority });
  const flags = ["--tls-cert", saved(cert + key)];
  const unknown = await startWithAdmin(t, { flags });
  assert.equal((await unknown.admin.post("nodes")).pin, unknown.pin);

  const trust = `mount --bind "$0" ${AUTHORITIES} && exec "$@"`;
  const wrapper = ["unshare", "--mount", "sh", "-c", trust, authority.certPath];
  const trusted = await startWithAdmin(t, { flags, wrapper });
  assert.equal((await trusted.admin.post("nodes")).pin, null);
});
