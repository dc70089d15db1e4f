// The unwinder against libdw's, on the same samples of real programs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { againstLibdw } from "../bench/unwinding.mjs";
import { workloads } from "../bench/workloads.mjs";

for (const { name, prepare } of workloads.filter(({ isBuild }) => !isBuild)) {
  test(`the same frames as libdw: ${name}`, () => {
    const result = againstLibdw(prepare(), 3000);
    assert.equal(result.different, 0);
    assert.ok(result.same > 0.97 * result.samples, JSON.stringify(result));
    assert.ok(result.frames > 4 * result.samples);
  });
}
