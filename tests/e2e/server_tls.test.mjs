// HTTPS, with a generated certificate or the admin's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "node:tls";
import { issue, openssl, pinOf, saved } from "./support/certificates.mjs";
import { perfboard, scratch } from "./support/perfboard.mjs";
import { Client, password, startServer } from "./support/server.mjs";

const authority = issue("root");
const intermediate = issue("intermediate", { issuer: authority });
const own = issue("own", { hosts: "DNS:perf.test,DNS:alias.test", issuer: intermediate });
const ownFlags = ["--tls-cert", own.certPath, "--tls-key", own.keyPath];

async function withServer(options, body) {
  const server = await startServer(options);
  try {
    return await body(server);
  } finally {
    await server.stop();
  }
}

/** Verifies the server as a browser would, and returns its certificate. */
async function handshake(server, options) {
  const socket = connect({ host: "127.0.0.1", port: new URL(server.url).port, ...options });
  await once(socket, "secureConnect");
  const certificate = socket.getPeerX509Certificate();
  socket.destroy();
  return certificate;
}

function refusal(...flags) {
  const data = join(scratch(), "data");
  const result = perfboard(["serve", "--data", data, "--listen", "127.0.0.1:0", ...flags]);
  assert.notEqual(result.status, 0);
  return result.stderr;
}

test("a generated certificate is printed, kept, and issued anew with the same key", async () => {
  const data = join(scratch(), "data");
  const [certPath, keyPath] = ["certificate", "key"].map((name) => join(data, `tls/${name}.pem`));
  const start = (flags, servername) =>
    withServer({ data, flags: ["--tls", ...flags] }, async (server) => {
      const shown = await handshake(server, { ca: readFileSync(certPath), servername });
      assert.ok(server.printed.stdout.includes(`fingerprint: ${shown.fingerprint256}\n`));
      assert.equal(server.pin, pinOf(shown.raw));
      assert.equal(server.printed.stderr, "");
      return { fingerprint: shown.fingerprint256, pin: server.pin };
    });

  const first = await start([]);
  assert.equal(statSync(keyPath).mode & 0o777, 0o600);
  assert.deepEqual(await start([], "localhost"), first);

  const renamed = await start(["--public-url", "https://perf.test"], "perf.test");
  assert.notEqual(renamed.fingerprint, first.fingerprint);
  assert.equal(renamed.pin, first.pin);

  const hosts = new X509Certificate(readFileSync(certPath)).subjectAltName.replace(/ Address/g, "");
  const expired = issue("old", { hosts, key: readFileSync(keyPath), days: [-9, -2] });
  for (const content of [expired.cert, "damaged"]) {
    writeFileSync(certPath, content);
    assert.equal((await start([])).pin, first.pin);
  }

  writeFileSync(keyPath, "damaged");
  assert.match(refusal("--tls", "--data", data), /key\.pem holds no private key[^$]*backup/);
  assert.equal(readFileSync(keyPath, "utf8"), "damaged");
});

test("the admin's chain and key are read in the forms that they come in", async () => {
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const rsa = issue("rsa", {
    hosts: "DNS:perf.test",
    issuer: authority,
    key: openssl(["genrsa", "-traditional", "2048"]),
  });
  const der = saved(new X509Certificate(rsa.cert).raw);
  const forms = [
    [own, saved(windows(own.cert + intermediate.cert)), saved(windows(own.key))],
    [own, saved(`Bag Attributes\n${own.key}${authority.cert}${intermediate.cert}${own.cert}`)],
    [own, saved(own.cert + intermediate.cert + openssl(["ec"], own.key))],
    [rsa, der, rsa.keyPath],
  ];
  for (const [{ cert }, certPath, keyPath] of forms) {
    const flags = ["--tls-cert", certPath, ...(keyPath ? ["--tls-key", keyPath] : [])];
    await withServer({ flags }, async (server) => {
      await handshake(server, { ca: authority.cert, servername: "perf.test" });
      assert.equal(server.pin, pinOf(cert));
    });
  }
});

test("a certificate that cannot work is refused with the cause", () => {
  const locked = (...form) =>
    saved(openssl([...form, "-aes128", "-passout", "pass:1234"], own.key));
  const cases = [
    [[own.certPath, authority.keyPath], /does not belong to the certificate/],
    [[own.certPath, locked("pkey")], /encrypted with a passphrase[^$]*openssl pkey/],
    [[own.certPath, locked("ec")], /encrypted with a passphrase/],
    [[own.keyPath, own.certPath], /holds no certificate/],
    [[saved(""), own.keyPath], /holds no certificate/],
    [[saved(own.cert.slice(0, 200)), own.keyPath], /holds no certificate/],
    [[own.certPath, own.certPath], /holds no private key[^$]*--tls-key/],
    [[own.certPath, join(scratch(), "missing")], /missing: No such file/],
  ];
  for (const [[cert, key], cause] of cases) {
    assert.match(refusal("--tls-cert", cert, "--tls-key", key), cause);
  }
  assert.match(refusal("--tls-key", own.keyPath), /--tls-key needs --tls-cert/);
  assert.match(refusal("--tls", "--public-url", "http://perf.test"), /speaks HTTPS/);
});

test("one that browsers will refuse gets a warning", async () => {
  const cases = [
    ["DNS:perf.test", [-9, -2], /expired on \d{4}-/],
    ["DNS:perf.test", [-9, 3], /expires on \d{4}-/],
    ["DNS:perf.test", [2, 90], /not valid before/],
    ["DNS:other.test", [-9, 90], /not for perf\.test/],
  ];
  for (const [hosts, days, warning] of cases) {
    const { cert, key } = issue("odd", { hosts, days });
    const flags = ["--tls-cert", saved(cert + key), "--public-url", "perf.test"];
    const { printed } = await withServer({ flags }, (server) => server);
    assert.match(printed.stderr, warning);
  }
});

test("only TLS 1.2 and later is spoken, and plain HTTP is told so", async () => {
  await withServer({ flags: ["--tls"] }, async (server) => {
    const offer = (version, ciphers = "DEFAULT@SECLEVEL=0") =>
      handshake(server, {
        minVersion: version,
        maxVersion: version,
        ciphers,
        rejectUnauthorized: false,
      });
    await offer("TLSv1.3");
    await offer("TLSv1.2");
    await assert.rejects(offer("TLSv1.1"));
    await assert.rejects(offer("TLSv1.2", "ECDHE-ECDSA-AES128-SHA"));

    const plain = new Client(server.url.replace("https", "http"));
    const error = await plain.expect(400, "POST", "login", { name: "a", password });
    assert.match(error.message, /speaks HTTPS/);
    assert.equal(error.remedy, `Use ${server.url}/`);
    const { status, headers } = await plain.request("GET", "/", "", { Accept: "text/html" });
    assert.deepEqual([status, headers.location], [307, `${server.url}/`]);
  });
});

test("without a public URL any name reaches it; with one, only its own", async () => {
  const login = (server, Host, Origin = `https://${Host}`) =>
    server.anonymous.request("POST", "login", { name: "admin", password }, { Host, Origin });

  await withServer({ flags: ownFlags }, async (server) => {
    server.addUser("admin", "admin");
    const { headers } = await login(server, "any.test:8443");
    assert.match(headers["set-cookie"][0], /; Path=\/;.*; Secure$/);
    assert.equal((await login(server, "any.test", "http://any.test")).status, 403);
    assert.equal((await login(server, "any.test", "https://perf.test")).status, 403);
  });
  await withServer({ flags: [...ownFlags, "--public-url", "perf.test:8443"] }, async (server) => {
    assert.match(server.setupLink, /^https:\/\/perf\.test:8443\/#\/setup/);
    server.addUser("admin", "admin");
    for (const host of ["perf.test:8443", "alias.test", "192.0.2.1:8443"]) {
      assert.equal((await login(server, host)).status, 200, host);
    }
    const { status, body } = await login(server, "any.test");
    assert.equal(status, 403);
    assert.match(body.remedy, /https:\/\/perf\.test:8443\//);
  });
});

const wrapper = ["unshare", "--net"];
const hasNamespaces = spawnSync(wrapper[0], [wrapper[1], "true"]).status === 0;

test("every address needs TLS or a proxy", { skip: !hasNamespaces && "needs root" }, async () => {
  assert.match(refusal("--listen", "0.0.0.0:0"), /unencrypted[^$]*--tls[^$]*--behind-proxy/);
  const start = (flags) =>
    withServer({ wrapper, flags: ["--listen", "0.0.0.0:7373", ...flags] }, (server) => server);
  assert.match((await start(ownFlags)).setupLink, /^https:\/\/perf\.test:7373\//);
  assert.match((await start(["--behind-proxy"])).printed.stderr, /let only the proxy reach/);
});
