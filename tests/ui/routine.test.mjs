import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const schedules = await load("schedules");
const retention = await load("retention");

test("a schedule's form shows its time by its own zone's clocks", () => {
  const once = { kind: "once", at: Date.UTC(2031, 6, 9, 22, 30), time_zone: "Europe/Berlin" };
  assert.equal(schedules.timingText(once), "Once at 2031-07-10 00:30 Europe/Berlin");
  assert.deepEqual(schedules.scheduleRequest(schedules.scheduleValuesOf(once)), {
    ...once,
    at: "2031-07-10T00:30",
  });
  assert.equal(schedules.timingText({ ...once, time_zone: "Newer/Than_the_browser" }), "Once");
  assert.equal(schedules.scheduleRequest(schedules.newScheduleValues("now")), null);
});

test("an interval reads in its largest whole unit", () => {
  const text = (every_minutes) => schedules.timingText({ kind: "interval", every_minutes });
  assert.deepEqual([1, 90, 60, 1440, 2880].map(text), [
    "Every minute",
    "Every 90 minutes",
    "Every hour",
    "Every 24 hours",
    "Every 2 days",
  ]);
});

test("a turn looks like a success only if all of it was one", () => {
  const run = { state: "done", ending: "exited", status: 0 };
  const label = (outcome, runs) => schedules.turnStatus({ outcome, runs }).label;
  assert.equal(label("started", [run]), "Done");
  assert.equal(label("started", [run, { ...run, status: 3 }]), "Exit code 3");
  assert.equal(label("started", []), "Run deleted");
  assert.equal(label("partly-skipped", [run]), "Partly skipped");
  assert.equal(label("skipped", []), "Skipped");
});

test("the form for retention does not round a limit", () => {
  const text = (max_size_mb) => retention.retentionValues({ max_size_mb }).max_size_mb;
  assert.deepEqual([null, 0.5, 1025, 1536].map(text), ["", "0.5 MiB", "1025 MiB", "1.5 GiB"]);
});
