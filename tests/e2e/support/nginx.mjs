// Runs a server behind real nginx, set up by deploy/nginx.conf.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { issue } from "./certificates.mjs";
import { eventually, root, scratch } from "./perfboard.mjs";
import { Client, startServer } from "./server.mjs";

const nginx = ["nginx", "/usr/sbin/nginx"].find((name) => !spawnSync(name, ["-v"]).error);
export const skipWithoutNginx = !nginx && "nginx is not installed";

let certificate;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

function writeConfiguration(folder, edits) {
  let example = readFileSync(join(root, "deploy/nginx.conf"), "utf8");
  for (const [from, to] of edits) {
    assert.notEqual(example.replace(from, ""), example, `the example has no ${from}`);
    example = example.replace(from, () => to);
  }
  const spools = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http { access_log off; ${spools.map((name) => `${name}_temp_path ${name};`).join(" ")}
    ${example} }`,
  );
}

/**
 * `edits` are [text, replacement] pairs for the example. `flags` makes the server's flags from the
 * proxy's URL. Returns { url, certificate, server, through(client), stop() }.
 */
export async function startBehindNginx({ edits = [], flags } = {}) {
  certificate ??= issue("proxy", { hosts: "DNS:localhost" });
  const port = await freePort();
  const url = `https://localhost:${port}/perfboard`;
  const server = await startServer({
    flags: flags?.(url) ?? ["--behind-proxy", "--public-url", url],
  });
  const folder = scratch();
  writeConfiguration(folder, [
    ["server 127.0.0.1:7373", `server ${new URL(server.url).host}`],
    ["listen 443", `listen 127.0.0.1:${port}`],
    ["/etc/ssl/certs/tools.example.com.pem", certificate.certPath],
    ["/etc/ssl/private/tools.example.com.key", certificate.keyPath],
    ...edits,
  ]);

  const child = spawn(nginx, ["-p", folder, "-c", "nginx.conf"], { stdio: "pipe" });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  process.on("exit", kill);
  // It listens before it writes this file.
  await eventually(() => {
    assert.equal(child.exitCode, null, `nginx exited: ${log}`);
    return existsSync(join(folder, "nginx.pid"));
  }, "nginx to start");

  return {
    url,
    certificate,
    server,
    /** The same caller, by way of the proxy. */
    through: (client) => new Client(url, client.headers),
    async stop() {
      process.off("exit", kill);
      kill();
      await Promise.all([exited, server.stop()]);
    },
  };
}
