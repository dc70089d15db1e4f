// Programs whose use of memory is known, and what a memory analysis must say of each.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { compile, record, report, root } from "./perfboard.mjs";
import { lineOf } from "./profiles.mjs";

const MEMORY_KINDS = ["false-sharing", "true-sharing", "strided-access"];

export const needsTwoCpus = availableParallelism() < 2 && "threads share nothing on one CPU";

export const MEMORY = ["--analysis", "memory"];

export const memoryFindings = ({ findings }) =>
  findings.filter(({ kind }) => MEMORY_KINDS.includes(kind));

const programs = new Map();

/** `build` is a compiler and its flags, such as ["clang", "-O2", "-g"]. */
export function built(source, [family, ...flags]) {
  const key = [source, family, ...flags].join(" ");
  const compiler = source.endsWith(".cpp") ? { gcc: "g++", clang: "clang++" }[family] : family;
  if (!programs.has(key)) programs.set(key, compile(source, [...flags, "-pthread"], { compiler }));
  return programs.get(key);
}

const example = (name) => join(root, "examples", name);

/** `names` are of the offsets, or the one of what holds them. */
function shares(kind, source, marks, offsets, names) {
  return (result, hasLines) => {
    const [finding] = memoryFindings(result);
    const [line] = result.memory.lines;
    assert.equal(finding?.kind, kind);
    assert.deepEqual([line.kind, line.evidence, finding.offsets], [kind, "inferred", offsets]);
    assert.deepEqual(
      Array.isArray(names) ? line.offsets.map(({ name }) => name) : line.data,
      names,
    );
    if (hasLines)
      assert.ok(marks.map((mark) => lineOf(source, mark)).includes(finding.line), finding.text);
    else assert.ok(finding.text.includes(`+${finding.code_address}`), finding.text);
  };
}

/** `otherMark` is for a load that a compiler's own line table gives to another line. */
function strides(source, mark, stride, used, otherMark = mark) {
  return (result) => {
    const findings = memoryFindings(result);
    const found = findings.map((each) => [each.kind, each.stride_bytes, each.used_bytes]);
    assert.deepEqual(found, [["strided-access", stride, used]]);
    const lines = [mark, otherMark].map((each) => lineOf(source, each));
    assert.ok(lines.includes(findings[0].line), findings[0].text);
  };
}

/** Silence counts only if the run did look. */
function isSilent(patternKind) {
  return (result) => {
    assert.deepEqual(
      memoryFindings(result).map(({ text }) => text),
      [],
    );
    assert.ok(result.memory.samples > 100);
    if (patternKind)
      assert.ok(
        result.memory.patterns.some(({ kind }) => kind === patternKind),
        patternKind,
      );
  };
}

const sharing = (name, check) => ({ source: "sharing.cpp", args: [name, "300"], check });
const walk = (name, check) => ({ source: "walks.c", args: [name, "300"], check });
const falsely = (...rest) => shares("false-sharing", "sharing.cpp", ...rest);
const WORDS = [0, 4, 8, 12];
const COUNTS = WORDS.map((_, index) => `counts[${index}]`);
const ADJACENT = example("counters_adjacent.cpp");

export const SHARING_CASES = {
  "four atomics in one line": {
    source: ADJACENT,
    args: ["5"],
    check: shares("false-sharing", ADJACENT, ["counts[thread]++"], WORDS, COUNTS),
  },
  "volatile counters on the heap": sharing(
    "heap",
    falsely(["the plain increment"], [0, 8], "heap"),
  ),
  "a writer beside readers": sharing(
    "readers",
    falsely(["the store", "the load"], [0, 8], ["stats.hits", "stats.misses"]),
  ),
  "one shared atomic": sharing(
    "one-atomic",
    shares("true-sharing", "sharing.cpp", ["the shared addition"], [0], ["total"]),
  ),
  "atomics on the stack, threads made anew": sharing("anew", (result, hasLines) => {
    falsely(["the atomic increment"], WORDS, "stack of the main thread")(result, hasLines);
    assert.ok(result.memory.lines[0].threads > 8 && result.memory.lines[0].groups.length <= 2);
  }),
};

export const STRIDE_CASES = {
  "the column-wise example": {
    source: example("column_sum.c"),
    args: ["4"],
    check: strides(example("column_sum.c"), "+= matrix[row][column]", 16384, 4),
  },
  "a walk down columns": walk("columns", strides("walks.c", "down a column", 8192, 4)),
  "the naive transpose": {
    source: example("transpose_naive.c"),
    args: ["30"],
    check: strides(
      example("transpose_naive.c"),
      "= input[column][row]",
      12032,
      4,
      "for (int column",
    ),
  },
  "a transpose whose stores stride": walk(
    "transpose",
    strides("walks.c", "the naive copy", 8192, 4),
  ),
  "one field of large structs": walk("structs", strides("walks.c", "one field", 128, 8)),
};

export const HARMLESS_CASES = {
  "padded atomics": sharing("padded", isSilent()),
  "read-only sharing": sharing("read-only", isSilent()),
  "threads that take turns and block": sharing("blocking-turns", isSilent()),
  "threads that take turns and spin": sharing("spinning-turns", isSilent()),
  "a walk along rows": walk("rows", isSilent("sequential")),
  "a tiled transpose": walk("tiles", isSilent("strided")),
  "a loop that fits L1": walk("l1", isSilent("strided")),
  "random loads": walk("random", isSilent("irregular")),
};

export function runCase({ source, args, check }, build, options = {}) {
  const file = record([built(source, build), ...args], MEMORY, options);
  check(report(file), build.includes("-g"));
}
