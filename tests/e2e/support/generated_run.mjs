// Writes run files as docs/run-file.md describes them, for code that this machine cannot run.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, root, scratch } from "./perfboard.mjs";
import { MS, needsProgram } from "./profiles.mjs";

const RAW_BLOCK_BYTES = 1 << 17;

function uleb(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) | 128);
  return Buffer.from([...bytes, value]);
}

const sized = (bytes) => Buffer.concat([uleb(bytes.length), bytes]);

function cell(value) {
  if (Buffer.isBuffer(value)) return sized(value);
  return typeof value === "object" ? Buffer.from(value.raw) : uleb(value < 0 ? 1 : 2 * value);
}

/** A zstd frame that compresses nothing. */
function frame(content) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0]);
  header.writeUInt32LE(content.length, 5);
  const pieces = [header];
  for (let at = 0; at < content.length; at += RAW_BLOCK_BYTES) {
    const block = content.subarray(at, at + RAW_BLOCK_BYTES);
    const start = Buffer.alloc(3);
    start.writeUIntLE(block.length * 8 + Number(at + block.length === content.length), 0, 3);
    pieces.push(start, block);
  }
  return Buffer.concat(pieces);
}

function chunk(rows) {
  const columns = Object.entries(rows[0]).flatMap(([name, first]) => [
    sized(Buffer.from(name)),
    uleb(Buffer.isBuffer(first) ? 2 : 0),
    sized(Buffer.concat(rows.map((row) => cell(row[name])))),
  ]);
  return frame(Buffer.concat(columns));
}

// The 64 bits of the double 1.0, as zigzag ULEB128.
const ONE = { raw: [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0xf0, 0x7f] };

/**
 * A run of one module. `functions` are { name, address, bytes, lines: [{ address, line }] }, in
 * `source`: { path, text }. `samples` are { address, count, lineAt }, whose skid is left to the reader.
 */
export function generateRun({ arch, functions, samples, source }) {
  const strings = [""];
  const intern = (text) => strings.push(text) - 1;
  const lines = functions.flatMap((each, index) =>
    each.lines.map((row) => ({ ...row, function: index })),
  );
  const tables = {
    metrics: [{ name: intern("cpu-time"), unit: intern("ns"), scale: ONE }],
    modules: [{ name: intern("app"), path: intern("/opt/app"), names: 3, arch: intern(arch) }],
    files: [{ path: intern(source.path) }],
    sources: [{ file: 0, text: Buffer.from(source.text) }],
    functions: functions.map((each) => ({ name: intern(each.name), file: 0, line: 1 })),
    frames: lines.map((row) => ({ function: row.function, file: 0, line: row.line })),
    locations: samples.map(({ address, lineAt = address }) => ({
      frame: lines.findLastIndex((row) => row.address <= lineAt),
      address,
      credited_address: address,
      flags: 1,
    })),
    stacks: samples.map((_, location) => ({ location })),
    code: functions.map(({ address, bytes }) => ({ address, bytes })),
    code_lines: lines.map(({ address }, index) => ({ frame: index, address })),
    code_labels: functions.map(({ name, address }) => ({ name: intern(name), address })),
    executions: [{ elapsed_ns: 1000 * MS, ending: 1 }],
    samples: samples.flatMap(({ count }, stack) => Array(count).fill({ weight: MS, stack })),
  };
  return writeRun(strings, tables, { recording: { skid_corrected: true } });
}

/** A run file with these tables of rows, none of them empty, and these facts. */
export function writeRun(strings, tables, facts) {
  const quoted = (value) => JSON.stringify(value).replaceAll("'", "''");
  const factRows = Object.entries(facts).map(([name, value]) => `('${name}', '${quoted(value)}')`);
  const all = { strings: strings.map((text) => ({ text: Buffer.from(text) })), ...tables };
  const inserts = Object.entries(all).map(
    ([name, rows]) =>
      `INSERT INTO chunks VALUES (NULL, 0, '${name}', 0, ${rows.length}, x'${chunk(rows).toString("hex")}');`,
  );
  const file = join(scratch(), "generated.perfboard");
  const input = `PRAGMA application_id = 0x50657266; PRAGMA user_version = 1;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, batch INTEGER, table_name TEXT,
                         first_row INTEGER, row_count INTEGER, data BLOB);
    BEGIN; INSERT INTO facts VALUES ${factRows.join()};
    ${inserts.join("\n")} COMMIT;`;
  execFileSync("sqlite3", [file], { input });
  return file;
}

export const needsCrossTools =
  needsProgram("clang") ||
  needsProgram("ld.lld") ||
  needsProgram("llvm-objdump") ||
  needsProgram("sqlite3");

/** loops.c for AArch64, as llvm-objdump lists it: functions with `instructions` and `lines`. */
function listAarch64() {
  const flags = ["--target=aarch64-linux-gnu", "-O2", "-g", "-fno-unroll-loops", "-nostdlib"];
  const link = ["-static", "-fuse-ld=lld", "-Wl,-e,main", "-Qunused-arguments"];
  const program = compile("loops.c", [...flags, ...link], { compiler: "clang" });
  const listing = execFileSync("llvm-objdump", ["-d", "-l", program], { encoding: "utf8" });
  const functions = [];
  let line = 0;
  for (const row of listing.split("\n")) {
    const [, start, name] = row.match(/^([0-9a-f]+) <(\w+)>:$/) ?? [];
    const [, at, hex, text] = row.match(/^ *([0-9a-f]+): ([0-9a-f ]+?) *\t(.*)$/) ?? [];
    line = Number(row.match(/^; .*loops\.c:(\d+)/)?.[1] ?? line);
    if (name) functions.push({ name, address: Number.parseInt(start, 16), lines: [] });
    if (!at) continue;
    // Newer releases print an instruction as one word, and older ones as its bytes.
    const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
    if (!hex.includes(" ")) bytes.reverse();
    functions.at(-1).lines.push({ address: Number.parseInt(at, 16), line, bytes, text });
  }
  return functions.map((each) => ({
    ...each,
    bytes: Buffer.concat(each.lines.map(({ bytes }) => bytes)),
  }));
}

/** A run with 90 samples just after the division in nested(), and one in each function. */
export function generateAarch64Run() {
  const functions = listAarch64();
  const nested = functions.find(({ name }) => name === "nested");
  const division = nested.lines.find(({ text }) => text.startsWith("udiv"));
  const path = join(root, "tests/programs/loops.c");
  const samples = [
    { address: division.address + 4, lineAt: division.address, count: 90 },
    ...functions.map(({ address }) => ({ address, count: 1 })),
  ];
  const source = { path, text: readFileSync(path) };
  return {
    file: generateRun({ arch: "aarch64", functions, samples, source }),
    functions,
    division,
  };
}

/** A function of 1 MB and 524,288 instructions, with samples in its middle and at its end. */
export function generateHugeRun() {
  const address = 0x100000;
  // inc eax; jnz to the inc
  const bytes = Buffer.alloc(1 << 20, Buffer.from([0xff, 0xc0, 0x75, 0xfc]));
  return generateRun({
    arch: "x86_64",
    functions: [{ name: "huge", address, bytes, lines: [{ address, line: 1 }] }],
    samples: [
      { address: 0x180002, count: 9 },
      { address: 0x1ffffe, count: 1 },
    ],
    source: { path: "huge.c", text: "void huge(void) {}\n" },
  });
}
