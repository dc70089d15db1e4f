import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { hasAdvancedValues, initialValues, shellQuote, valuesFromSpec } = await load("task_form");
const { progressShare, runStatus } = await load("run_status");
const { counterLines, settingFacts } = await load("summary_facts");

const options = [
  { field: "command", initial: [] },
  { field: "arguments", initial: null },
  { field: "environment", advanced: true, initial: {} },
  { field: "frequency_hz", advanced: true, initial: 999 },
];

test("a shell reads quoted words back as they were", () => {
  const words = ["plain", "", "a b", "it's", '"$HOME"', "~", "*", "日本"];
  const script = `printf '%s\\n' ${words.map(shellQuote).join(" ")}`;
  assert.equal(execFileSync("sh", ["-c", script], { encoding: "utf8" }), `${words.join("\n")}\n`);
});

test("an earlier task's command is split into the path and the arguments", () => {
  const spec = {
    command: ["/opt/my app", "a b"],
    arguments: "-v",
    environment: { A: "1", B: " padded ", C: '"quoted"' },
    frequency_hz: 999,
  };
  assert.deepEqual(valuesFromSpec(options, spec), {
    command: "/opt/my app",
    arguments: "'a b' -v",
    environment: `A=1\nB=" padded "\nC='"quoted"'`,
    frequency_hz: "999",
  });
});

test("only a rare option that differs from its default opens the fold", () => {
  const values = initialValues(options);
  assert.equal(hasAdvancedValues(options, { ...values, command: "/bin/ls" }), false);
  assert.equal(hasAdvancedValues(options, { ...values, frequency_hz: "99" }), true);
});

test("a run whose program ended badly does not look like a success", () => {
  const status = (ending, code) => runStatus({ state: "done", ending, status: code });
  assert.deepEqual(status("exited", 0), { label: "Done", tone: "good" });
  assert.deepEqual(status("exited", 3), { label: "Exit code 3", tone: "warning" });
  assert.deepEqual(status("signalled", 11), { label: "Crashed", tone: "danger" });
  assert.deepEqual(status("signalled", 9), { label: "Killed", tone: "danger" });
});

test("progress is a share only while recording against a duration", () => {
  const run = { state: "running", phase: "recording", elapsed_s: 3, duration_s: 30 };
  assert.equal(progressShare(run), 0.1);
  assert.equal(progressShare({ ...run, elapsed_s: 31 }), 1);
  assert.equal(progressShare({ ...run, duration_s: null }), null);
  assert.equal(progressShare({ ...run, phase: "delay" }), null);
});

test("IPC is as trustworthy as the counters that it comes from", () => {
  const counters = (source, value, note) => [
    { name: "cycles", value, unit: null, source, note },
    { name: "instructions", value, unit: null, source, note },
    { name: "page-faults", value: 5, unit: null, source: "measured", note: null },
  ];
  const ipcLine = (list, ipc) => counterLines({ counters: list, ipc })[2];
  assert.deepEqual(ipcLine(counters("measured", 8, null), 1), {
    name: "IPC",
    value: "1.00",
    caveat: null,
    note: null,
  });
  assert.equal(ipcLine(counters("estimated", 8, "Multiplexed"), 1).caveat, "estimated");
  assert.deepEqual(ipcLine(counters("unavailable", null, "No PMU"), null), {
    name: "IPC",
    value: null,
    caveat: null,
    note: "No PMU",
  });
});

test("a setting that could not be honoured shows what was done and what was asked", () => {
  const choices = [
    { value: "all", label: "Both" },
    { value: "user", label: "User" },
  ];
  const summary = { task: { range: "all" }, recording: { range: "user" }, quality: {} };
  const facts = new Map(
    settingFacts(summary, [
      { field: "range", label: "Range", targets: ["launch"], analyses: ["hotspot"], choices },
    ]),
  );
  assert.equal(facts.get("Range"), "User (asked for: Both)");
});
