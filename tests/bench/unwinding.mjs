// Runs the differential test of the unwinder; see unwind_compare.c.
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { binary } from "../e2e/support/perfboard.mjs";

export function againstLibdw(command, samples) {
  const tool = join(dirname(binary), "tests/unwind_compare");
  const printed = execFileSync(tool, [`${samples}`, ...command], { encoding: "utf8" });
  return JSON.parse(printed.slice(printed.lastIndexOf("{")));
}
