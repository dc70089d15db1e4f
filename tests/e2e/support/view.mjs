// Runs `perfboard view`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { binary, eventually } from "./perfboard.mjs";
import { Client } from "./server.mjs";

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** Uses up a link, and returns a client for the session that it starts. */
export async function enterView(link) {
  const [, url, secret] = link.match(/^(.*)\/#\/open\?token=(\w+)$/);
  const { token } = await new Client(url, { Authorization: `Bearer ${secret}` }).post("view");
  return new Client(url, { Authorization: `Bearer ${token}` });
}

/** Serves one or two files, as runs 1 and 2. `options` beyond `flags` are for spawn(). */
export async function startView(files, { flags = ["--no-browser"], ...options } = {}) {
  const stdio = ["ignore", "pipe", "pipe"];
  const child = spawn(options.binary ?? binary, ["view", ...flags, ...files], {
    stdio,
    ...options,
  });
  const exited = once(child, "exit").finally(() => children.delete(child));
  const printed = { stdout: "", stderr: "" };
  children.add(child);
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }

  let linkCount = 0;
  const nextLink = () => {
    const index = linkCount++;
    return eventually(() => {
      assert.ok(children.has(child), `the view exited: ${printed.stderr}`);
      return printed.stdout.split("\n").slice(0, -1)[index];
    }, "a link");
  };
  const link = await nextLink();
  return {
    link,
    url: new URL(link).origin,
    printed,
    freshLink() {
      child.kill("SIGUSR1");
      return nextLink();
    },
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      assert.equal((await exited)[0], 0, printed.stderr);
      assert.doesNotMatch(printed.stderr, /Sanitizer|runtime error/);
    },
  };
}
