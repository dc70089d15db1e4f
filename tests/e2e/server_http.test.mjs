// The HTTP layer: the UI's files, limits, and requests that are malformed or stall.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { startServer } from "./support/server.mjs";

const server = await startServer();
const { anonymous } = server;
const admin = server.addUser("admin", "admin");
after(() => server.stop());

/** Opens a connection, and sends the start of a request that announces a body. */
async function startPost(length) {
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  await once(socket, "connect");
  socket.write(
    `POST /api/v1/login HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n`,
  );
  return socket;
}

test("the UI is served under a strict policy, and revalidated by ETag", async () => {
  const types = { "/": "text/html", "/app.js": "text/javascript", "/app.css": "text/css" };
  for (const [path, type] of Object.entries(types)) {
    const { status, headers, text } = await anonymous.request("GET", path);
    assert.equal(status, 200);
    assert.ok(text.length > 0);
    assert.equal(headers["content-type"], `${type}; charset=utf-8`);
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.match(headers["content-security-policy"], /script-src 'self'; style-src 'self';/);

    const ask = (etag) => anonymous.request("GET", path, undefined, { "If-None-Match": etag });
    assert.equal((await ask(headers.etag)).status, 304);
    assert.equal((await ask('"older"')).text, text);
    assert.equal((await anonymous.request("HEAD", path)).headers.etag, headers.etag);
  }
});

test("the page links to files that a browser can keep for good", async () => {
  const [script] = (await anonymous.request("GET", "/")).text.match(/app\.js\?v=\w+/);
  const caching = async (path) => (await anonymous.request("GET", path)).headers["cache-control"];
  assert.match(await caching(`/${script}`), /immutable/);
  for (const path of ["/", "/app.js", "/app.js?v=older"]) {
    assert.equal(await caching(path), "no-cache");
  }

  const packed = await fetch(`${server.url}/${script}`);
  assert.equal(packed.headers.get("content-encoding"), "gzip");
  assert.equal(await packed.text(), (await anonymous.request("GET", "/app.js")).text);
});

test("a path that names nothing is 404", async () => {
  for (const path of ["/catalog.db", "/../catalog.db", "/app.js%00.html", "/%ff"]) {
    await anonymous.expect(404, "GET", path);
  }
  const huge = "9".repeat(30);
  for (const path of ["tasks/7", "tasks/-1", `tasks/${huge}`, "runs/7/report", "tasks%00/x"]) {
    await admin.expect(404, "GET", path);
  }
  await admin.expect(404, "PUT", "tasks");
});

test("a bad parameter is named, and a blank or unknown one is ignored", async () => {
  const bad = { limit: ["x", "-1", "1001", "1%00"], offset: ["1.5"], state: ["paused"] };
  for (const [name, values] of Object.entries(bad)) {
    for (const value of values) {
      assert.equal((await admin.expect(400, "GET", `tasks?${name}=${value}`)).field, name);
    }
  }
  assert.equal((await admin.expect(400, "GET", "compare?candidate=1")).field, "baseline");
  assert.deepEqual(await admin.get("tasks/?search=&state=&limit=&x=1&y"), { tasks: [], total: 0 });
});

test("a body that is no JSON object is refused with the cause", async () => {
  const causes = [
    ["", /no body/],
    ['{"command": ', /not JSON/],
    ["[]", /not a JSON object/],
    ["[".repeat(100_000), /not JSON/],
    ['{"command": "a\\u0000b"}', /NUL/],
    [Buffer.from('{"name": "\xff"}', "latin1"), /not JSON/],
  ];
  for (const [body, cause] of causes) {
    assert.match((await admin.expect(400, "POST", "tasks", body)).message, cause);
  }
});

test("JSON is read as curl and editors send it", async () => {
  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const error = await admin.expect(400, "POST", "tasks", '\ufeff{"range": "a&b"}\r\n', headers);
  assert.equal(error.field, "range");
  assert.match(error.message, /"a&b"/);
});

test("a body past 1 MiB is refused, however it is sent", async () => {
  const padded = (size) => "{}".padEnd(size);
  assert.equal((await admin.expect(400, "POST", "tasks", padded(1 << 20))).field, "command");
  const body = padded((1 << 20) + 1);
  await admin.expect(413, "POST", "tasks", body);
  await admin.expect(413, "POST", "tasks", body, { "Transfer-Encoding": "chunked" });
  await anonymous.expect(401, "POST", "tasks", body);

  const socket = await startPost(10 ** 12);
  assert.match(Buffer.concat(await socket.toArray()).toString(), /^HTTP\/1.1 413/);
});

test("a client that sends all of a refused body before it reads still gets the answer", async () => {
  const body = Buffer.alloc(40 << 20);
  const socket = await startPost(body.length);
  await promisify(socket.write).call(socket, body);
  assert.match(Buffer.concat(await socket.toArray()).toString(), /^HTTP\/1.1 413/);
});

test("stalled requests hold up neither other requests nor the shutdown", async () => {
  const stalled = await Promise.all(Array.from({ length: 50 }, () => startPost(100)));
  const closed = stalled.map((socket) => socket.toArray().catch(() => []));
  assert.equal((await admin.get("session")).user.name, "admin");
  assert.ok(stalled.every((socket) => !socket.destroyed));
  await server.stop();
  await Promise.all(closed);
});
