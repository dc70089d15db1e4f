// Folded stacks as people save them, `perf script` text, and files that are refused.
import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertRefused, exported, foldedLines, imported, saved } from "./support/imports.mjs";
import { binary, output, perfboard, report, scratch } from "./support/perfboard.mjs";
import { problem, row } from "./support/profiles.mjs";

const LINES = ["[unknown];größe 2", "main;operator new(unsigned long, 2) 0.25", "main;速度 😀 7"];
const TEXT = `${LINES.join("\n")}\n`;
const utf16 = (text) => Buffer.from(text, "utf16le");
const readBack = (content, flags) => foldedLines(imported(saved(content), flags));

const WAYS = {
  "as it is": TEXT,
  "without a last newline": TEXT.trim(),
  CRLF: TEXT.replaceAll("\n", "\r\n"),
  "CR alone": TEXT.replaceAll("\n", "\r"),
  "a byte order mark": `\ufeff${TEXT}`,
  "two such files, joined": `\ufeff${LINES[0]}\n\ufeff${LINES.slice(1).join("\n")}`,
  "UTF-16": utf16(`\ufeff${TEXT.replaceAll("\n", "\r\n")}`),
  "UTF-16 without a mark": utf16(TEXT),
  "UTF-16, big-endian": utf16(`\ufeff${TEXT}`).swap16(),
  tabs: TEXT.replaceAll(/ (\S+\n)/g, "\t$1"),
  "blanks all around": TEXT.replaceAll(/(.*) (\S+)\n/g, "  $1   $2 \t\n\n"),
  "from a spreadsheet": TEXT.replaceAll(/(.*) (\S+)\n/g, '"$1"\t$2\n'),
  comments: `# made on 12 May 2024\n// main;old 5\n${TEXT}`,
  "repeated stacks and exponents": `${TEXT.replace(" 7", " 4e0")}main;速度 😀 +3\n`,
  gzip: gzipSync(TEXT),
  "two gzip members": Buffer.concat([gzipSync(TEXT.slice(0, 9)), gzipSync(TEXT.slice(9))]),
};

for (const [way, content] of Object.entries(WAYS)) {
  test(`folded stacks: ${way}`, () => {
    const file = imported(saved(content));
    assert.deepEqual(foldedLines(file), LINES);
    assert.deepEqual(report(file).quality.warnings, []);
  });
}

test("Latin-1 and a pipe work too", () => {
  assert.deepEqual(readBack(Buffer.from("a;größe 2\n", "latin1")), ["a;größe 2"]);
  assert.deepEqual(foldedLines(imported("-", [], { input: gzipSync(TEXT) })), LINES);
});

test("fractions, huge and negative weights survive both round trips", () => {
  const lines = ["a;b 0.000001", "a;c -3.5", "a;d 123456789.125"];
  const file = imported(saved(lines.join("\n")));
  assert.deepEqual(foldedLines(file), lines);
  assert.deepEqual(foldedLines(imported(exported("pprof", file))), lines);
  assert.deepEqual(readBack("a;b 9007199254740991\n"), ["a;b 9007199254740991"]);
});

test("bad lines are skipped, by their numbers", () => {
  const result = report(imported(saved("a;b 1\nno weight\n\na;c 2\na;d 1,5\na;e nan\na 4\n")));
  assert.equal(result.total, 7);
  assert.equal(problem(result, "bad-lines").message, "3 lines were skipped: lines 2, 5, 6");
});

test("two weights on each line are a differential file, unless the user says otherwise", () => {
  const text = "main;worker 1 30\nmain;worker 2 0\n";
  const result = report(imported(saved(text)));
  const totals = result.metrics.map(({ name, total }) => `${name} ${total}`);
  assert.deepEqual([result.metric.name, ...totals], ["after", "before 3", "after 30"]);
  assert.ok(problem(result, "differential"));
  assert.deepEqual(readBack(text, ["--one-column"]), ["main;worker 1 30", "main;worker 2 0"]);
  assert.deepEqual(readBack("a;thread 1 30\na;b 5\n"), ["a;b 5", "a;thread 1 30"]);
});

test("counts of samples give a comparison its noise", () => {
  const verdict = (before, after) => {
    const files = [before, after].map((count) => imported(saved(`a;b ${count}\na;c 100\n`)));
    return JSON.parse(output(["compare", "--json", ...files])).verdict;
  };
  assert.deepEqual([verdict(4000, 2000), verdict(400, 390)], ["faster", "within-noise"]);
});

test("perf script: names with spaces, inlined frames, lines and several events", () => {
  const text = [
    "# captured on: today",
    "Web Content 2  10/11 [001] 5.000100:   250 cycles:u: ",
    "\t  4011a0 f(int (*)(int))+0x10 (inlined)",
    "\t  4011a0 operator new+0x20 (/opt/my app (1)/app)",
    "  new.cpp:12",
    "\t  7f0010 [unknown] (/lib/libc.so.6)",
    "",
    "      cc1  12 5.5:  1000 cpu-clock:  ffffffff81000010 do_idle+0x1 ([kernel.kallsyms])",
    "       dd  13 5.6: sched:sched_switch: prev_comm=dd",
    "\tnonsense",
  ].join("\r\n");
  const file = imported(saved(text));
  const result = report(file);
  const metrics = result.metrics.map(({ name, unit, total }) => `${name} ${total} ${unit}`);
  assert.deepEqual(metrics, [
    "cycles:u 250 count",
    "cpu-clock 1000 ns",
    "sched:sched_switch 1 count",
  ]);
  assert.deepEqual(foldedLines(file), ["libc.so.6+0x7f0010;operator new;f(int (*)(int)) 250"]);
  assert.equal(row(result, "f(int (*)(int))").module, "app");
  assert.equal(row(report(file, ["--by", "line"]), "operator new").line, 12);
  const [thread] = report(file, ["--by", "thread"]).rows;
  assert.deepEqual([thread.thread, thread.pid, thread.tid], ["Web Content 2", 10, 11]);
  assert.match(problem(result, "bad-lines").message, /line 10$/);
});

test("what is no profile is refused by its cause, and leaves nothing", () => {
  const pprof = readFileSync(exported("pprof", imported(saved(TEXT))));
  for (const [content, cause] of [
    ["", /is empty/],
    [gzipSync(""), /is empty/],
    ["# nothing\n\n", /empty but for/],
    ["Dear all,\nplease come at 5\nand bring cake.\n", /neither folded stacks nor/],
    ['{"nodes": []}', /JSON/],
    [readFileSync(binary).subarray(0, 9000), /a program or a debug file/],
    [Buffer.from("89504e470d0a1a0a0000000d49484452000001", "hex"), /not a profile/],
    [gzipSync(gzipSync(gzipSync(TEXT))), /more than twice/],
    [pprof.subarray(0, pprof.length - 30), /truncated or damaged/],
    ["PERFILE2h", /before it lists its events/],
    ["2ELIFREP\0\0\0\0\0\0\0h", /big-endian/],
  ])
    assertRefused(saved(content), cause);
  assertRefused(scratch(), /is a folder/);
  assertRefused(imported(saved(TEXT)), /is a run already/);
  assertRefused("/dev/zero", /not a profile/);
});

test("so are a bomb and a file past its limit", () => {
  const member = gzipSync(Buffer.alloc(16 << 20, "a 1\n"));
  assertRefused(saved(Buffer.concat(Array(500).fill(member))), /decompression bomb/);
  const huge = saved(TEXT.repeat(200));
  truncateSync(huge, 9 * 2 ** 30);
  assertRefused(huge, /larger than the limit of 8192 MiB/);
});

test("a refused import spares the run that it would have replaced", () => {
  const file = imported(saved(TEXT));
  assert.equal(perfboard(["import", saved("hello"), "-o", file]).status, 1);
  assert.deepEqual(foldedLines(file), LINES);
});
