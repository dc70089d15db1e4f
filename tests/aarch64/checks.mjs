// Records in an emulated AArch64 machine with a PMU, and holds the runs against what is known.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HARMLESS_CASES, STRIDE_CASES } from "../e2e/support/memory_cases.mjs";
import { output, report, scratch } from "../e2e/support/perfboard.mjs";
import { assertCallers, assertNear, row, stacks } from "../e2e/support/profiles.mjs";
import { add, build, recordInGuest } from "./guest.mjs";

const MILLIONS = 400;
const INSTRUCTIONS = MILLIONS * 1e6;
const SIGNED = "-mbranch-protection=standard";

const loop = `${build("known_loop", "../aarch64/known_loop.c")} ${MILLIONS}`;
const hard = build("hard", "hard_stacks.c", ["-fno-ipa-cp", SIGNED]);
const framed = build("framed", "hard_stacks.c", ["-fno-ipa-cp", "-fno-omit-frame-pointer", SIGNED]);
const bare = build("bare", "bare_assembly.c", ["-fno-omit-frame-pointer"]);
// With vectors, GCC would add up two columns at a time.
const walks = build("walks", "walks.c", ["-fno-tree-vectorize"]);
const plainWalks = build("plain-walks", "walks.c", ["-O0"]);
const marked = build("marked", "marked.c", ["-pthread"]);

// Six counters cannot hold ten events. Leading zeros give "instructions" as many names.
const CROWD = Array.from({ length: 10 }, (_, index) => `r${"0".repeat(index)}8:u`);

function sqlScript() {
  const path = join(scratch(), "work.sql");
  writeFileSync(
    path,
    `create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit 60000)
       select i, hex(randomblob(8)) as word from n;
     create index by_word on t(word);
     select count(*) from t as a join t as b using (word);`,
  );
  return add(path);
}

const RUNS = {
  counted: { args: `--analysis counters --event cycles:u,instructions:u -- ${loop}` },
  usual: { args: `--analysis counters -- ${loop}`, user: "nobody" },
  crowded: { args: `--analysis counters --event ${CROWD} -- ${loop}` },
  cycles: { args: `--range user -- ${loop}` },
  both: {
    args: `--event cycles,instructions --frequency 200 --range user -- ${loop}`,
    user: "nobody",
  },
  recursion: { args: `-- ${hard} recursion 500` },
  frame: { args: `-- ${hard} frame 20000` },
  signal: { args: `-- ${hard} signal` },
  lastCall: { args: `-- ${hard} last-call` },
  vdso: { args: `--range user -- ${hard} vdso` },
  plt: { args: `-- ${hard} plt` },
  framePointers: { args: `--call-stack fp -- ${framed} recursion 20` },
  bare: { args: `-- ${bare}` },
  sqlite: { args: `-- sqlite3 :memory: <${sqlScript()}` },
  waits: { args: `--analysis wait -- ${marked} waits` },
  columns: { args: `--analysis memory -- ${walks} columns 300`, user: "nobody" },
  plainColumns: { args: `--analysis memory -- ${plainWalks} columns 300` },
  rows: { args: `--analysis memory -- ${walks} rows 300` },
  regions: { args: `--analysis counters --event instructions -- ${marked} story` },
};

const countOf = ({ counted }, event) => counted.events.find(({ name }) => name === event);

const CHECKS = {
  "counted instructions and cycles are the loop's"(fileOf, t) {
    const result = report(fileOf("counted"));
    for (const event of ["instructions:u", "cycles:u"]) {
      const { value, source } = countOf(result, event);
      t.diagnostic(`${event}: ${value} for ${INSTRUCTIONS}`);
      // The emulator takes one cycle for an instruction.
      assertNear(value, INSTRUCTIONS, 0.002, event);
      assert.equal(source, "measured");
    }
  },

  "an ordinary user gets IPC, and what this PMU lacks is unavailable"(fileOf) {
    const metrics = report(fileOf("usual")).counted.categories.flatMap((each) => each.metrics);
    const named = (wanted) => metrics.find(({ name }) => name === wanted);
    assertNear(named("instructions").value, INSTRUCTIONS, 0.002, "the instructions");
    assertNear(named("ipc").value, 1, 0.002, "IPC");
    for (const name of ["l1d-load-miss-ratio", "l2-load-miss-ratio", "branch-miss-ratio"])
      assert.deepEqual([named(name).value, named(name).source], [null, "unavailable"], name);
  },

  "events that take turns are scaled up, and say so"(fileOf, t) {
    const result = report(fileOf("crowded"));
    for (const event of CROWD) {
      const { value, source, coverage } = countOf(result, event);
      t.diagnostic(`${event}: ${value} from ${coverage.toFixed(2)} of the time`);
      assertNear(value, INSTRUCTIONS, 0.02, event);
      assert.ok(source === "estimated" && coverage > 0.3 && coverage < 0.9);
    }
  },

  "sampled cycles and instructions add up, and fall where they were spent"(fileOf, t) {
    for (const [run, metric] of [
      ["cycles", "cycles"],
      ["both", "cycles"],
      ["both", "instructions"],
    ]) {
      const result = report(fileOf(run), ["--metric", metric]);
      const share = row(result, "major").self / result.total;
      t.diagnostic(
        `${metric}: ${result.total} in ${result.samples} samples, ${share.toFixed(3)} in major`,
      );
      assertNear(result.total, INSTRUCTIONS, 0.05, metric);
      assertNear(share, 0.75, 0.05, "the share of major");
    }
    assertNear(row(report(fileOf("both")), "major").values.ipc.value, 1, 0.05, "its IPC");
  },

  "stacks are whole"(fileOf) {
    assertCallers(fileOf("cycles"), "major", ["main"]);
    assertCallers(fileOf("recursion"), "leaf", ["main", ...Array(500).fill("recurse")]);
    assertCallers(fileOf("frame"), "leaf", ["main", "large_frame"]);
    assertCallers(fileOf("lastCall"), "leaf", ["main", "ends_in_call", "never_returns"]);
    assertCallers(fileOf("plt"), "getppid@plt", ["main", "call_through_plt"]);
    assertCallers(fileOf("bare"), "bare_loop", ["main", "caller", "bare_outer"]);
    assertCallers(fileOf("framePointers"), "leaf", ["main", ...Array(20).fill("recurse")]);
  },

  "so are those through a signal and the vDSO"(fileOf) {
    const through = (run, name) =>
      stacks(fileOf(run)).filter(({ frames }) => frames.includes(name));
    const inVdso = report(fileOf("vdso")).rows.find(({ module }) => module === "[vdso]");
    assertCallers(fileOf("signal"), "leaf", ["on_signal"]);
    for (const { frames } of through("signal", "leaf"))
      assert.match(frames.join(";"), /main;interrupted;/);
    for (const { frames } of through("vdso", inVdso.function))
      assert.match(frames.join(";"), /main;read_clock;/);
  },

  "and those of Debian's sqlite3"(fileOf, t) {
    const { samples, quality } = report(fileOf("sqlite"));
    t.diagnostic(`${quality.complete_stacks} of ${samples} stacks`);
    assert.ok(samples > 200 && quality.complete_stacks >= 0.995);
  },

  "the loop is disassembled"(fileOf) {
    const { assembly } = JSON.parse(
      output(["annotate", "--json", "-f", "major", fileOf("cycles")]),
    );
    const hot = assembly.instructions.filter(({ self }) => self > 0.1 * INSTRUCTIONS);
    assert.ok(hot.length);
    for (const { text } of hot) assert.match(text, /^(subs|b\.ne) /);
  },

  "waits have their reasons, and regions their instructions"(fileOf) {
    for (const reason of ["sleep", "lock", "pipe"]) {
      const { rows } = report(fileOf("waits"), ["--region", reason, "--by", "reason"]);
      assert.equal(rows[0].reason, reason);
    }
    const work = report(fileOf("regions"), ["--region", "work"]);
    assertNear(countOf(work, "instructions").value, 300e6, 0.05, "those of 300 ms");
  },

  "a walk down columns has its stride, and one along rows no finding"(fileOf) {
    for (const run of ["columns", "plainColumns"])
      STRIDE_CASES["a walk down columns"].check(report(fileOf(run)));
    HARMLESS_CASES["a walk along rows"].check(report(fileOf("rows")));
  },
};

for (const machine of [
  { cpu: "cortex-a72", pages: 4 },
  { cpu: "max", pages: 64 },
]) {
  test(`${machine.cpu} with ${machine.pages} KB pages`, async (t) => {
    const runOf = recordInGuest(RUNS, machine);
    for (const [name, check] of Object.entries(CHECKS))
      await t.test(name, (step) => check((run) => runOf(run).file, step));
  });
}
