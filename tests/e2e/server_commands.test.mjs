// `serve`, `user` and `token` on the command line, and the data folder.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, output, perfboard, scratch } from "./support/perfboard.mjs";
import { password, startServer } from "./support/server.mjs";

const newFolder = () => join(scratch(), "data");
const mode = (path) => statSync(path).mode & 0o777;
const addArguments = (name, role = "admin") => ["add", name, "--role", role, "--password-stdin"];

function assertRefused(args, status, pattern, input = password) {
  const result = perfboard(args, { input });
  assert.match(result.stderr, pattern);
  assert.equal(result.status, status, result.stderr);
  assert.equal(result.stdout, "");
}

test("an admin added before the first start can log in, and no link is printed", async (t) => {
  const data = join(scratch(), "my data/ü");
  output(["user", ...addArguments("Админ"), "--data", `${data}/`], {
    input: `\ufeff${password}\r\nsecond line\r\n`,
  });
  assert.match(output(["token", "create", "админ", "--data", data]), /^pbt_[0-9a-f]{64}\n$/);
  const server = await startServer({ data });
  t.after(() => server.stop());

  assert.equal(server.setupLink, undefined);
  const { user } = await (await server.login("АДМИН")).get("session");
  assert.equal(user.name, "Админ");
  assert.ok(user.os_account);
  const second = server.addUser("second", "admin");
  assert.equal((await second.get("session")).user.os_account, null);
  assert.match(
    server.command(["user", "list"]),
    /admin .*\(none\) +\(none\) +second\nadmin .* Админ\n$/,
  );
  await server.stop("SIGINT");
});

test("the data folder follows XDG, and is private", () => {
  const home = scratch();
  const add = (env) => output(["user", ...addArguments("a")], { input: password, env });
  add({ HOME: home });
  add({ HOME: home, XDG_DATA_HOME: join(home, "xdg") });
  for (const folder of [".local/share/perfboard", "xdg/perfboard"]) {
    assert.equal(mode(join(home, folder)), 0o700);
    assert.equal(mode(join(home, folder, "catalog.db")), 0o600);
  }

  // A folder that is used for other things too keeps its mode.
  output(["user", ...addArguments("a"), "--data", home], { input: password });
  assert.equal(mode(home), 0o755);
  assert.equal(mode(join(home, "catalog.db")), 0o600);
});

test("a data folder that anyone can write to gets a warning", async (t) => {
  const data = scratch();
  writeFileSync(join(data, "other"), "");
  chmodSync(data, 0o777);
  const server = await startServer({ data });
  t.after(() => server.stop());
  await eventually(() => server.printed.stderr.includes("anyone on this machine"), "the warning");
});

test("mistakes with users are explained, and change nothing", () => {
  const data = newFolder();
  const user = (...args) => ["user", ...args, "--data", data];
  assertRefused(["token", "create", "a", "--data", data], 1, /Cannot open.*\n.*--data/);
  assert.ok(!existsSync(data));
  output(user(...addArguments("a")), { input: password });
  const before = output(user("list"));

  assertRefused(user(...addArguments("A")), 1, /already a user/);
  assertRefused(user(...addArguments("b", "boss")), 2, /viewer, member, admin/);
  assertRefused(user(...addArguments("b\x1b[2J")), 2, /printable/);
  assertRefused(user(...addArguments("b")), 2, /password/, "\n");
  assertRefused(user(...addArguments("b")), 2, /longer than 1024/, "x".repeat(1025));
  assertRefused(user(...addArguments("b"), "--os-account", "no such"), 2, /no account/);
  assertRefused(user("add", "b", "--role", "viewer"), 2, /--password-stdin/);
  assertRefused(user("add", "b"), 2, /needs --role/);
  assertRefused(user("set", "a", "--role", "viewer"), 1, /only admin/);
  assertRefused(["token", "create", "b", "--data", data], 1, /no user "b"/);
  assert.equal(output(user("list")), before);
});

test("a second server can take neither the port nor the data folder", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const address = new URL(server.url).host;
  assertRefused(["serve", "--data", newFolder(), "--listen", address], 1, /in use.*\n.*--listen/);
  assertRefused(["serve", "--data", server.data, "--listen", "0"], 1, /Another server/);
  await server.anonymous.get("health");
});

test("a bad or exposed address is refused before anything is created", () => {
  const data = newFolder();
  const serve = (...flags) => ["serve", "--data", data, ...flags];
  assertRefused(serve("--listen", "0.0.0.0:0"), 2, /ssh -L 7373:127.0.0.1:7373/);
  assertRefused(serve("--listen", "[::]:0"), 2, /not a loopback address/);
  assertRefused(serve("--listen", "localhost"), 2, /HOST:PORT/);
  assertRefused(serve("--listen", "127.0.0.1:65536"), 2, /port from 0 to 65535/);
  assertRefused(serve("--max-running", "0"), 2, /whole number/);
  assert.ok(!existsSync(data));
});

test("over SSH it prints the tunnel to open", async (t) => {
  const env = { ...process.env, SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 2222", SUDO_USER: "me" };
  const server = await startServer({ env, flags: ["--listen", "http://127.0.0.2:0/"] });
  t.after(() => server.stop());
  const { port } = new URL(server.url);
  const line = `ssh -L ${port}:127.0.0.2:${port} -p 2222 me@192.0.2.2\n`;
  assert.ok(server.printed.stdout.includes(line), server.printed.stdout);
  await server.anonymous.get("health");
});

test("a catalog that is newer or damaged is refused and left alone", () => {
  const data = newFolder();
  const path = join(data, "catalog.db");
  output(["user", ...addArguments("a"), "--data", data], { input: password });
  const newer = readFileSync(path);
  const userVersionOffset = 60;
  newer.writeUInt32BE(1000, userVersionOffset);

  for (const [content, cause] of [
    [newer, /newer Perfboard.*\nUpgrade/],
    [Buffer.from("not a database ".repeat(100)), /damaged/],
  ]) {
    writeFileSync(path, content);
    assertRefused(["serve", "--data", data, "--listen", "0"], 1, cause);
    assert.deepEqual(readFileSync(path), content);
  }
});
