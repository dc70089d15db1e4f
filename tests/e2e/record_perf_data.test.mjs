// Files that perf records here, against what perf reads in them.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import {
  foldedLines,
  imported,
  perf,
  perfRecord,
  perfWeights,
  saved,
  selves,
  strippedProgram,
} from "./support/imports.mjs";
import { compile, output, report } from "./support/perfboard.mjs";
import { assertCallers, lineOf, needsProgram, problem, row } from "./support/profiles.mjs";

const skip = needsProgram("perf");
// Newer kernels refuse an ordinary user the kernel's call chains, which perf asks for by default.
const CLOCK = ["-e", "cpu-clock:u", "-F", "1000", "--user-callchains"];
const DWARF = [...CLOCK, "--call-graph", "dwarf"];
const program = compile("hard_stacks.c", ["-O2", "-g", "-fno-ipa-cp"]);
const command = [program, "recursion", "10"];
const CALLERS = ["main", ...Array(10).fill("recurse")];
const whole = skip || perfRecord(DWARF, command);

function assertAsPerf(data, file) {
  for (const [event, weights] of Object.entries(perfWeights(data, "dso")))
    assert.deepEqual(selves(file, "module", ["--metric", event]), weights);
}

test("DWARF stacks give perf's functions, with their callers and source", { skip }, () => {
  const file = imported(whole);
  const [{ leaf }] = Object.values(perfWeights(whole, "sym"));
  assertAsPerf(whole, file);
  assert.equal(selves(file, "function", ["--fold-inlined"]).leaf, leaf);
  assertCallers(file, "leaf", CALLERS);
  assert.ok(report(file).quality.complete_stacks > 0.95);
  assert.match(output(["annotate", "-f", "recurse", file]), /recurse\(depth - 1\)/);
});

test("so does the text of perf script", { skip }, () => {
  const file = imported(saved(perf(["script", "-i", whole, "--no-inline"])));
  assertAsPerf(whole, file);
  assertCallers(file, "leaf", CALLERS);
});

test("compressed records, frame pointers, and a group read by its leader", { skip }, () => {
  const framed = compile("hard_stacks.c", ["-O2", "-g", "-fno-ipa-cp", "-fno-omit-frame-pointer"]);
  const packed = perfRecord([...CLOCK, "-g", "-z", "--buildid-mmap"], [framed, "recursion", "10"]);
  assertAsPerf(packed, imported(packed));
  assert.ok(foldedLines(imported(packed)).some((line) => /main;recurse;recurse;.*leaf/.test(line)));
  const grouped = perfRecord(["-e", "{cpu-clock,task-clock}:Su", "-F", "500"], command);
  assertAsPerf(grouped, imported(grouped));
});

test("a pipe has no build ids, so its names come only from what the user points to", {
  skip,
}, () => {
  const input = perf(["record", "-o", "-", ...CLOCK, "--", ...command]);
  assert.match(report(imported("-", [], { input })).rows[0].function, /^hard_stacks\+0x/);
  const result = report(imported("-", ["--symbol-dir", dirname(program)], { input }));
  assert.ok(row(result, "leaf").total > 0 && problem(result, "no-build-id"));
});

test("a truncated file gives what it holds, and says so", { skip }, () => {
  const bytes = readFileSync(whole);
  const cut = imported(saved(bytes.subarray(0, bytes.length >> 1)));
  const share = report(cut).samples / report(imported(whole)).samples;
  assert.ok(share > 0.3 && share < 0.7 && problem(report(cut), "truncated"));
  assert.match(output(["compare", cut, cut]), /truncated/);
});

test("a binary that was replaced gives no names, until its own debug file comes", { skip }, () => {
  for (const linking of [["-no-pie"], ["-fuse-ld=lld"]].slice(0, needsProgram("ld.lld") ? 1 : 2)) {
    const built = strippedProgram("hard_stacks.c", ["-fno-ipa-cp", ...linking]);
    const data = perfRecord(CLOCK, [built.program, "recursion", "10"]);
    copyFileSync(compile("hard_stacks.c", ["-O1", "-g"]), built.program);
    const file = imported(data);
    assert.match(report(file).rows[0].function, /^app\+0x/);

    output(["resolve", file, "--symbol-dir", built.symbols]);
    const named = imported(data, ["--symbol-dir", dirname(built.whole)]);
    const functions = (run) => selves(run, "function", ["--fold-inlined"]);
    assert.deepEqual(functions(file), functions(named));
    assert.equal(row(report(file), "leaf").line, lineOf("hard_stacks.c", "void leaf("));
  }
});
