// An installed Perfboard needs neither its checkout nor Node.js.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, root, scratch } from "./support/perfboard.mjs";
import { startServer } from "./support/server.mjs";

const build = dirname(binary);

// Runs a command in a mount namespace where the build and the checkout are empty.
const hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"';
const withoutCheckout = [
  "unshare",
  "--map-root-user",
  "--mount",
  "sh",
  "-c",
  hide,
  "sh",
  build,
  root,
];
const canHide = spawnSync(withoutCheckout[0], [...withoutCheckout.slice(1), "true"]).status === 0;

async function assertServesItsUi(t, options) {
  const prefix = join(scratch(), "my prefix");
  execFileSync("cmake", ["--install", build, "--prefix", prefix]);
  const server = await startServer({ binary: join(prefix, "bin/perfboard"), cwd: "/", ...options });
  t.after(() => server.stop());

  const page = await server.anonymous.request("GET", "/");
  const assets = [...page.text.matchAll(/(?:src|href)="(?:\.?\/)?([^"]+)"/g)].map(
    ([, name]) => name,
  );
  assert.equal(page.status, 200);
  assert.ok(
    assets.some((name) => name.includes("app.js")),
    page.text,
  );
  for (const name of assets) {
    const { status, text } = await server.anonymous.request("GET", `/${name}`);
    assert.equal(status, 200, name);
    assert.ok(text.length > 0 && text !== page.text, name);
  }
}

test("the installed binary serves its UI from another folder, with nothing on PATH", (t) =>
  assertServesItsUi(t, { env: { ...process.env, PATH: scratch() } }));

test(
  "it does so when the checkout is gone",
  { skip: !canHide && "no mount namespaces here" },
  (t) => assertServesItsUi(t, { wrapper: withoutCheckout }),
);
