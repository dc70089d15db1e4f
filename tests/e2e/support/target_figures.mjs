// What a run has recorded about its target.
import assert from "node:assert/strict";
import { enterView, startView } from "./view.mjs";

/** Its series by "name" or "name/subject", without the prefix; and its counters by name. */
export async function figuresFrom(client, run, query = "") {
  const answer = await client.get(`runs/${run}/series?names=target.${query}`);
  const { counters, execution } = await client.get(`runs/${run}/summary`);
  const key = ({ name, subject }) => name.slice("target.".length) + (subject ? `/${subject}` : "");
  const series = Object.fromEntries(answer.series.map((one) => [key(one), one]));
  const total = (name) => series[name]?.total ?? 0;
  return {
    series,
    execution,
    counters: Object.fromEntries(counters.map((counter) => [counter.name, counter])),
    duration: answer.duration_ns,
    total,
    cpu: total("user-time") + total("system-time"),
    overReasons: (name) =>
      answer.series
        .filter((one) => one.name === `target.${name}`)
        .reduce((sum, one) => sum + one.total, 0),
  };
}

export async function figuresOf(file, query) {
  const view = await startView([file]);
  try {
    return await figuresFrom(await enterView(view.link), 1, query);
  } finally {
    await view.stop();
  }
}

export function assertBetween(actual, least, most, what) {
  assert.ok(actual >= least && actual <= most, `${what} is ${actual}, not ${least} to ${most}`);
}
