import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { amend, href, parseId, parseRoute } = await load("route");

test("any text survives a trip through a link", () => {
  for (const search of ["operator+=", "a&b=c#d?e", "100%", "日本語 x", "std::map<K, V>/"]) {
    assert.deepEqual(parseRoute(href("runs/7/functions", { search })), {
      path: ["runs", "7", "functions"],
      params: { search },
    });
  }
});

test("empty, sloppy and damaged links still parse", () => {
  assert.deepEqual(parseRoute(""), { path: [], params: {} });
  assert.deepEqual(parseRoute("#tasks//").path, ["tasks"]);
  assert.deepEqual(parseRoute("#/tasks?search=%").params, { search: "%" });
});

test("amending keeps other parameters, drops empty ones, and keeps zero", () => {
  const route = parseRoute("#/tasks?search=a&page=2&state=done");
  assert.equal(amend(route, { page: null, search: "", id: 0 }), "#/tasks?state=done&id=0");
});

test("only whole numbers are ids", () => {
  assert.deepEqual(["0", "42"].map(parseId), [0, 42]);
  for (const text of [undefined, "", "-1", "1e3", "1/../2", "9".repeat(20)]) {
    assert.equal(parseId(text), null);
  }
});
