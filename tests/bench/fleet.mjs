// Simulated agents that answer every check, and replay a real recording for each run.
import { Agent } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { SimulatedAgent } from "../e2e/support/simulated_agent.mjs";

/** As often as a real agent delivers. */
const DELIVERY_MS = 250;

export class Fleet {
  /** What captureReports() gave. With `isPaced` it takes as long as it did then. */
  reports = [];
  isPaced = false;
  finishedRuns = 0;
  errors = [];
  #loops = [];
  #members = [];
  #isStopping = false;

  async join(admin, name) {
    const agent = await SimulatedAgent.join(admin, name);
    const held = new Map();
    agent.client.connections = new Agent({ keepAlive: true });
    this.#members.push({ agent, held });
    this.#loops.push(this.#noting(this.#serve(agent, held)));
  }

  async stop() {
    this.#isStopping = true;
    await Promise.all(this.#members.map(({ agent, held }) => agent.leave([...held.values()])));
    await Promise.all(this.#loops);
    for (const { agent } of this.#members) agent.client.connections.destroy();
  }

  #noting(work) {
    return work.catch((error) => {
      console.error(`An agent failed: ${error.message}`);
      this.errors.push(error.message);
    });
  }

  async #serve(agent, held) {
    const replays = [];
    while (!this.#isStopping) {
      for (const order of await agent.poll([...held.values()])) {
        if (order.type === "check") await agent.reply(order);
        if (order.type === "forget") held.delete(order.run);
        if (order.type !== "start") continue;
        held.set(order.run, order);
        replays.push(this.#noting(this.#replay(agent, order).then(() => held.delete(order.run))));
      }
    }
    await Promise.all(replays);
  }

  async #replay(agent, order) {
    const { reports, isPaced } = this;
    const started = performance.now();
    for (let sent = 0; sent < reports.length && !this.#isStopping; ) {
      if (isPaced) await sleep(DELIVERY_MS);
      const elapsedMs = isPaced ? performance.now() - started : Number.POSITIVE_INFINITY;
      const due = reports.slice(sent).filter(({ atMs }) => atMs <= elapsedMs);
      if (due.length) await agent.deliver(order, due);
      sent += due.length;
    }
    this.finishedRuns++;
  }
}
