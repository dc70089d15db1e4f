import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { targetOf, taskRequest } = await load("targets");
const { pickedBy, searchProcesses, togglePick } = await load("processes");
const { qualityFigures } = await load("quality");
const { valuesFromSpec } = await load("task_form");

const optionsOf = (targets, ...fields) =>
  fields.map((field) => ({ field, targets, analyses: ["hotspot"] }));
const options = [
  ...optionsOf(["launch"], "command"),
  ...optionsOf(["attach"], "pids", "unit"),
  ...optionsOf(["system"], "system", "cpus"),
  ...optionsOf(["attach", "system"], "while_command"),
  ...optionsOf(["launch", "attach", "system"], "working_dir"),
];

test("a request has only the fields of its target", () => {
  const typed = { command: "a", pids: "7", unit: "u", cpus: "0", working_dir: "/" };
  const request = (kind, by, more) =>
    JSON.parse(JSON.stringify(taskRequest(options, { kind, by }, { ...typed, ...more })));
  assert.deepEqual(request("launch", "pids"), { command: "a", working_dir: "/" });
  assert.deepEqual(request("attach", "unit"), { unit: "u" });
  assert.deepEqual(request("attach", "pids", { while_command: "load" }), {
    pids: "7",
    while_command: "load",
    working_dir: "/",
  });
  assert.deepEqual(request("system", "pids"), { cpus: "0" });
  assert.deepEqual(request("system", "pids", { cpus: " " }), { cpus: " ", system: true });
});

test("an earlier task gives the form its target", () => {
  const blank = { command: [], pids: [], unit: null, system: false, cpus: [] };
  assert.equal(targetOf(blank).kind, "launch");
  assert.deepEqual(targetOf({ ...blank, unit: "u" }), { kind: "attach", by: "unit" });
  assert.equal(targetOf({ ...blank, cpus: [0] }).kind, "system");
  assert.equal(valuesFromSpec(options, { ...blank, pids: [7, 9] }).pids, "7, 9");
});

test("picks add to typed ids and ranges, and a name replaces the last", () => {
  assert.equal(togglePick("pids", "3 5", { pid: 7 }), "3, 5, 7");
  assert.equal(togglePick("pids", "3,5-9", { pid: 6 }), "3, 5, 7-9");
  assert.equal(pickedBy("pids", "17, x")({ pid: 7 }), false);
  assert.equal(togglePick("unit", "a.service", { unit: "b.service" }), "b.service");
  assert.equal(togglePick("container", "", { container_id: "0123456789abcdef" }), "0123456789ab");
});

test("the list offers only processes that have what is asked for", () => {
  const processes = [
    { pid: 1, name: "nginx", container: "Web" },
    { pid: 2, name: "nginx", container: null },
  ];
  const found = (by, search) => searchProcesses(processes, by, search).map(({ pid }) => pid);
  assert.deepEqual(found("pids", "NGI"), [1, 2]);
  assert.deepEqual(found("pids", "web nginx"), [1]);
  assert.deepEqual(found("container", ""), [1]);
});

test("a quality figure that is absent or null is not shown as zero", () => {
  const values = (quality) => qualityFigures({ quality }).flatMap(({ value }) => value ?? []);
  assert.deepEqual(values({ lost_samples: null, sampled_ns: 5 }), []);
  assert.deepEqual(values({ lost_samples: 0, sampled_ns: 1e9, accounted_ns: 4e9 }), [
    "0",
    "1.00 s of 4.00 s (25.0%)",
  ]);
});
