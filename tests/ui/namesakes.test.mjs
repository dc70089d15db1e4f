import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { namesakeHints } = await load("namesakes");

function hintsOf(...functions) {
  const rows = functions.map((row) => ({ signature: null, file: null, line: null, ...row }));
  const hints = namesakeHints(rows);
  return rows.map((row) => hints.get(row) ?? "");
}

test("static namesakes show their place, and overloads their parameters", () => {
  const step = (file) => ({ function: "step", file, line: 3 });
  assert.deepEqual(hintsOf(step("/a.c"), step("/b.c"), { function: "main" }), [
    "a.c:3",
    "b.c:3",
    "",
  ]);
  const put = (type) => ({ function: "put", signature: `put(${type})` });
  assert.deepEqual(hintsOf(put("int"), put("double")), ["(int)", "(double)"]);
});

test("instances of a template show where they differ, unless that is in sight", () => {
  const padding = "std::string, ".repeat(6);
  const merge = (shard) => ({ function: `merge<Index<${padding}${shard}> >` });
  assert.deepEqual(hintsOf(merge(12), merge(13)), ["…12> >", "…13> >"]);
  assert.deepEqual(hintsOf({ function: "sum<int>" }, { function: "sum<long>" }), ["", ""]);
});
