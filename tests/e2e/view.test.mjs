// `perfboard view`: who gets in, and what it leaves alone.
import assert from "node:assert/strict";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  compile,
  eventually,
  output,
  perfboard,
  record,
  report,
  scratch,
} from "./support/perfboard.mjs";
import { asOrdinaryUser } from "./support/profiles.mjs";
import { Client } from "./support/server.mjs";
import { enterView, startView } from "./support/view.mjs";

const burner = compile("two_burns.c");
const [first, second] = ["5", "10"].map((percent) => record([burner, percent]));
const secretOf = (link) => link.split("token=")[1];
const bearing = (view, secret) => new Client(view.url, { Authorization: `Bearer ${secret}` });

async function start(t, files, options) {
  const view = await startView(files, options);
  t.after(() => view.stop());
  return view;
}

test("a view answers as the command line does, and names runs by their files", async (t) => {
  const api = await enterView((await start(t, [first, second])).link);
  assert.deepEqual((await api.get("runs/2/report")).rows, report(second).rows);
  const compared = JSON.parse(output(["compare", "--json", first, second]));
  assert.deepEqual((await api.get("compare?baseline=1&candidate=2")).rows, compared.rows);
  assert.equal((await api.get("runs/1")).name, first);
  await api.expect(404, "GET", "runs/3/report");
});

test("a link works once, for its own view, and is no token", async (t) => {
  const [view, other] = await Promise.all([start(t, [first]), start(t, [first])]);
  const holder = bearing(view, secretOf(view.link));
  await new Client(view.url).expect(401, "GET", "runs/1/report");
  await holder.expect(401, "GET", "runs/1/report");
  await bearing(view, secretOf(other.link)).expect(401, "POST", "view");

  const answers = await Promise.all([1, 2, 3].map(() => holder.request("POST", "view")));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 401, 401]);
  assert.ok(answers.every(({ headers }) => !headers["set-cookie"]));
  const { token } = answers.find(({ status }) => status === 200).body;
  await bearing(other, token).expect(401, "GET", "runs/1");
  await (await enterView(await view.freshLink())).get("runs/1");
  await bearing(view, token).get("runs/1");
});

test("a view offers only reading, and every such route answers", async (t) => {
  const api = await enterView((await start(t, [first])).link);
  const { routes } = await api.get("routes");
  assert.deepEqual(
    routes.filter(({ method }) => method !== "GET").map(({ path }) => path),
    ["/api/v1/view"],
  );
  for (const { path } of routes.filter(({ method }) => method === "GET")) {
    const { status } = await api.request("GET", path.replace(/\{\w+\}/, "1"));
    assert.ok([200, 400].includes(status), `${path}: ${status}`);
  }
  for (const path of ["tasks", "tasks/1/run", "examples", "login", "setup"]) {
    await api.expect(404, "POST", path, { command: ["true"] });
  }
});

test("a read-only file in a read-only folder opens, and nothing is written", async () => {
  const { binary, uid, gid } = asOrdinaryUser();
  const [folder, home] = [scratch(), scratch()];
  const file = join(folder, "a b ü.perfboard");
  copyFileSync(first, file);
  chmodSync(file, 0o444);
  chmodSync(folder, 0o555);
  chmodSync(home, 0o777);
  const view = await startView([file], {
    binary,
    uid,
    gid,
    cwd: home,
    env: { HOME: home, TMPDIR: home },
  });
  const api = await enterView(view.link);
  assert.equal((await api.get("runs/1/summary")).samples, report(first).samples);
  assert.equal((await api.get("runs/1")).name, "a b ü.perfboard");
  await view.stop("SIGINT");
  chmodSync(folder, 0o755);
  assert.deepEqual([readdirSync(folder).length, readdirSync(home)], [1, []]);
});

test("the browser gets a private file in place of the link, which goes when the view does", async () => {
  const folder = scratch();
  const [browser, log] = [join(folder, "browser"), join(folder, "log")];
  writeFileSync(browser, `#!/bin/sh\necho "$@" > ${log}.new; mv ${log}.new ${log}\n`, {
    mode: 0o755,
  });
  const env = { PATH: process.env.PATH, DISPLAY: ":99", BROWSER: browser, TMPDIR: folder };
  const view = await startView([first], { flags: [], env });
  await eventually(() => existsSync(log), "the browser");
  const page = readFileSync(log, "utf8").trim();
  assert.equal(statSync(dirname(page)).mode & 0o077, 0);
  await enterView(readFileSync(page, "utf8").match(/url=([^"]+)/)[1]);
  await enterView(view.link);
  await view.stop();
  assert.deepEqual(readdirSync(folder).sort(), ["browser", "log"]);
});

test("over SSH it prints the command that forwards its port", async (t) => {
  const env = { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 22" };
  const { url, printed } = await start(t, [first], { env });
  const { port } = new URL(url);
  await eventually(() => printed.stderr.includes(`ssh -L ${port}:127.0.0.1:${port} `), "the hint");
});

test("a bad file is refused before any link is printed", () => {
  const cases = [
    [[], 2, /one run file/],
    [[first, first, first], 2, /one run file/],
    [[first, join(scratch(), "missing")], 1, /Cannot open .*missing/],
    [[burner], 1, /not a Perfboard run/],
    [[scratch()], 1, /not a Perfboard run/],
  ];
  for (const [files, status, message] of cases) {
    const result = perfboard(["view", ...files]);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
    assert.match(result.stderr, message);
  }
});
