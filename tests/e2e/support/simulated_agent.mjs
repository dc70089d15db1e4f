// Speaks docs/agent-protocol.md without profiling anything, so that it can say what a real agent
// would not, and so that many fit on one machine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { userInfo } from "node:os";
import { binary } from "./perfboard.mjs";
import { Client } from "./server.mjs";

const SIZES_BYTES = 8;

/** A message as it is on the wire. */
export function encode({ header, payload = Buffer.alloc(0) }) {
  const text = Buffer.from(JSON.stringify(header));
  const sizes = Buffer.alloc(SIZES_BYTES);
  sizes.writeUInt32LE(text.length, 0);
  sizes.writeUInt32LE(payload.length, 4);
  return Buffer.concat([sizes, text, payload]);
}

export async function* decode(stream) {
  let bytes = Buffer.alloc(0);
  for await (const piece of stream) {
    bytes = Buffer.concat([bytes, piece]);
    while (bytes.length >= SIZES_BYTES) {
      const headerEnd = SIZES_BYTES + bytes.readUInt32LE(0);
      const end = headerEnd + bytes.readUInt32LE(4);
      if (bytes.length < end) break;
      const header = JSON.parse(bytes.subarray(SIZES_BYTES, headerEnd));
      yield { header, payload: bytes.subarray(headerEnd, end) };
      bytes = bytes.subarray(end);
    }
  }
}

/** What a real node reports of a task: [{ header, payload, atMs }], with `finished` last. */
export async function captureReports(task) {
  const node = spawn(binary, ["local-node"], { stdio: ["ignore", "ignore", "inherit", "pipe"] });
  const exited = once(node, "exit");
  const started = performance.now();
  const reports = [];
  node.stdio[3].write(
    encode({ header: { type: "start", run: 1, account: userInfo().username, task } }),
  );
  for await (const report of decode(node.stdio[3])) {
    reports.push({ ...report, atMs: performance.now() - started });
    if (report.header.type === "finished") break;
  }
  await exited;
  assert.ok(!reports.at(-1).header.error, JSON.stringify(reports.at(-1).header));
  return reports;
}

export class SimulatedAgent {
  /** Adds a node as `admin`, joins it, and introduces it. `about` overrides what it says. */
  static async join(admin, name, about = {}) {
    const { token } = await admin.post("nodes", { name });
    const secret = randomBytes(32).toString("hex");
    const joiner = new Client(admin.url, { Authorization: `Bearer ${token}` });
    const { id } = await joiner.post("agent/join", { secret });
    const agent = new SimulatedAgent(admin.url, { id, name, secret });
    const machine = { hostname: name, cpus: 8 };
    const usual = { version: "0.0.0", account: "root", machine, can_sample: true };
    await agent.poll([], { about: { ...usual, ...about } });
    return agent;
  }

  constructor(url, identity) {
    Object.assign(this, identity);
    this.identity = identity;
    this.client = new Client(url, { Authorization: `Bearer ${identity.secret}` });
    this.session = randomBytes(8).toString("hex");
    this.number = 0;
  }

  /** The body of its next poll. `held` are start orders. */
  pollBody(held = [], changes = {}) {
    return {
      protocol: 1,
      session: this.session,
      number: ++this.number,
      runs: held.map(({ run, stamp, is_stopping }) => ({ run, stamp, is_stopping })),
      ...changes,
    };
  }

  /** Returns the orders, which takes 10 s if there are none. */
  async poll(held, changes) {
    return (await this.client.post("agent/poll", this.pollBody(held, changes))).orders;
  }

  reply({ id }, answer = { result: {} }) {
    return this.client.post("agent/replies", { type: "reply", id, ...answer });
  }

  /** Returns whether the run is still wanted. */
  async deliver({ run, stamp }, reports) {
    const body = Buffer.concat(reports.map(encode));
    return (await this.client.post(`agent/runs/${run}?stamp=${stamp}`, body)).is_wanted;
  }

  leave(held) {
    return this.poll(held, { is_leaving: true });
  }
}
