// Starts real agents, and joins them to a test's server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { binary, eventually, scratch } from "./perfboard.mjs";

/** The account that runs the tests, which is the one that an agent allows by default. */
export const ownAccount = userInfo().username;

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** A new state folder, for the account `uid` if that is given. */
export function stateFolder({ uid, gid = uid } = {}) {
  const state = join(scratch(), "state");
  mkdirSync(state);
  if (uid !== undefined) chownSync(state, uid, gid);
  return state;
}

/** Gives a user an OS account on every joined node. Even the first admin needs that. */
export function allowOnNodes(server, user, account = ownAccount) {
  server.command(["user", "set", user, "--os-account", account, "--joined-nodes"]);
}

/** The flags with which a machine joins `server`, from the answer to `POST nodes`. */
export function joinFlags(server, { token }) {
  return ["--server", server.url, "--token", token, ...(server.pin ? ["--pin", server.pin] : [])];
}

/**
 * Runs `perfboard agent` with `flags`, and does not wait for it. `state` is its state folder, a new
 * one by default; `wrapper` is a command to run it under; the rest, such as `uid`, is for spawn().
 */
export function spawnAgent(flags, options = {}) {
  const { state = stateFolder(options), wrapper = [], ...rest } = options;
  const [program, ...args] = [...wrapper, rest.binary ?? binary, "agent", "--state", state];
  const child = spawn(program, [...args, ...flags], {
    stdio: ["ignore", "ignore", "pipe"],
    ...rest,
  });
  let log = "";
  children.add(child);
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log += text;
  });
  const exited = once(child, "close").then(([status]) => {
    children.delete(child);
    assert.doesNotMatch(log, /Sanitizer|runtime error/);
    return status;
  });

  return {
    state,
    pid: child.pid,
    /** Its exit status, once it and its node have gone; null if it was killed. */
    exited,
    log: () => log,

    /** The files of the runs that it holds. */
    spool: () => (existsSync(join(state, "spool")) ? readdirSync(join(state, "spool")) : []),

    /** Waits until its log matches, and returns the match. */
    waitForLog: (pattern) =>
      eventually(() => {
        const match = log.match(pattern);
        assert.ok(match || children.has(child), `the agent exited: ${log}`);
        return match;
      }, `the agent to log ${pattern}`),

    /** Ends it, and expects a clean exit unless it is killed or has gone already. */
    async stop(signal = "SIGTERM") {
      const wasRunning = children.has(child) && child.kill(signal);
      const status = await exited;
      if (wasRunning && signal !== "SIGKILL") assert.equal(status, 0, log);
    },
  };
}

/**
 * Adds a node as the client `admin`, starts its agent, and waits until it is online. `name` names
 * the node, and `flags` are its limits; the rest is as for spawnAgent(). The result is that of
 * spawnAgent() with the node's `id` and `name`, and restart(), which gives another such result.
 * Users need an OS account there: see allowOnNodes().
 */
export async function startAgent(server, admin, options = {}) {
  const { name, flags = ["--accounts", ownAccount, "--allow-system"], ...rest } = options;
  const added = await admin.post("nodes", name ? { name } : {});

  async function start(moreFlags, state) {
    const agent = spawnAgent([...flags, ...moreFlags], state ? { ...rest, state } : rest);
    const [, joinedName] = await agent.waitForLog(/^Connected to \S+ as (.*)\.$/m);
    return { ...agent, id: added.node.id, name: joinedName, restart: () => start([], agent.state) };
  }
  return start(joinFlags(server, added));
}
