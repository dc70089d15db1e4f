import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { actionChoices, browserName, dayStart } = await load("accounts");

test("a browser is told from those that it claims to be", () => {
  const chrome = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36";
  assert.equal(browserName(`Mozilla/5.0 (Windows NT 10.0) ${chrome} Edg/120.0`), "Edge on Windows");
  assert.equal(browserName(`Mozilla/5.0 (Linux; Android 10) ${chrome}`), "Chrome on Android");
  assert.equal(browserName("curl/8.5.0"), "curl/8.5.0");
});

test("actions are offered with their groups", () => {
  const labels = actionChoices(["login", "user.change", "user.create"], "gone").map((c) => c.label);
  assert.deepEqual(labels, ["Any action", "gone", "login", "user.*", "user.change", "user.create"]);
});

test("a day is as long as the local clock makes it", () => {
  process.env.TZ = "Europe/Berlin";
  assert.equal(dayStart("2025-03-30", 1) - dayStart("2025-03-30"), 23 * 3_600_000);
  assert.equal(dayStart(undefined), undefined);
});
