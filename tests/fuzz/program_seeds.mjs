// Seeds for the targets that read what a sampled program is made of, or writes.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../e2e/support/perfboard.mjs";

const SOURCE = `
#ifdef __cplusplus
namespace outer { namespace { struct Box { static int twice(int n) { return [n] { return n * n; }(); } }; } }
#define TWICE outer::Box::twice
#else
static inline int twice(int n) { return n * n; }
#define TWICE twice
#endif
typedef struct { volatile long counts[2][3]; struct { int lock; } inner; } shard;
shard shards[2];
void elsewhere(char *);
static inline int middle(int n) { return TWICE(n) + shards[n].inner.lock; }
int work(int n) { char room[n]; if (n == 9) __builtin_trap(); elsewhere(room); return middle(n); }
`;

const BUILDS = [
  ["gcc", "-xc", "-g"],
  ["gcc", "-xc", "-g", "-gz", "-fno-asynchronous-unwind-tables"],
  ["gcc", "-xc++", "-gdwarf-4"],
  ["gcc", "-xc++", "-g", "-gsplit-dwarf"],
  ["clang", "-xc++", "-g", "-fuse-ld=lld"],
  ["clang", "-xc", "-g", "-fuse-ld=lld", "--target=aarch64-linux-gnu"],
];

/** Packed tightly, since a mutation of padding is wasted. */
function library([compiler, ...flags]) {
  const cwd = scratch();
  const layout = "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16";
  const common = ["-O2", "-fPIC", "-shared", "-nostdlib", `-fdebug-prefix-map=${cwd}=.`, layout];
  execFileSync(compiler, [...flags, ...common, "-o", "a.so", "-"], { cwd, input: SOURCE });
  return join(cwd, "a.so");
}

function withSections(path, sections) {
  const additions = Object.entries(sections).flatMap(([name, bytes]) => {
    writeFileSync(path + name, bytes);
    return ["--add-section", `${name}=${path}${name}`];
  });
  execFileSync("llvm-objcopy", ["--strip-all", ...additions, path, `${path}.stripped`]);
  return readFileSync(`${path}.stripped`);
}

/** In the layout of Go 1.20, with one function over all the code. A real one is far too large. */
function goTable() {
  const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const parts = [
    Buffer.from("runtime.asyncPreempt\0"),
    words(0),
    Buffer.from("main.go\0"),
    Buffer.from([0, 2, 0x80, 4, 32, 0x80, 32, 0]),
    words(0, 12, 4096, 0, 0, 0, 0, 1, 1, 1, 0, 0),
  ];
  const starts = parts.map((_, index) => 72 + Buffer.concat(parts.slice(0, index)).length);
  const header = [1, 1, 1, ...starts].flatMap((number) => [number, 0]);
  return Buffer.concat([words(0xfffffff1, 0x08010000, ...header), ...parts]);
}

export function binarySeeds() {
  const paths = BUILDS.map(library);
  const go = { ".gopclntab": goTable(), ".go.buildinfo": "go" };
  return [
    ...paths.map((path) => readFileSync(path)),
    withSections(paths[0], { ".gnu_debugdata": execFileSync("xz", ["--stdout", paths[0]]) }),
    withSections(paths[1], go),
    withSections(paths.at(-1), go),
  ];
}

function perfMapLines() {
  const cwd = scratch();
  const flags = ["--perf-basic-prof", "--no-log", "-p", "process.pid"];
  const path = `/tmp/perf-${Number(execFileSync(process.execPath, flags, { cwd }))}.map`;
  const lines = readFileSync(path, "utf8").split("\n");
  rmSync(path);
  return [
    ...lines.slice(-8),
    "1000 40 py::Shape.area:/srv/shapes.py",
    "0x1020 0x400 long shapes.Grid.sum(int, int)",
    "1030 8 JS:*get area file:///srv/my%20shapes.js:12:9",
    "2000 10 _ZN6shapes4areaEv",
  ];
}

/** Each kind of line once, and a dump whose totals are those of its one row. */
function valgrindSeeds() {
  const cwd = scratch();
  const options = ["cache-sim", "branch-sim", "separate-threads", "dump-instr"];
  const flags = [...options.map((name) => `--${name}=yes`), "--dump-line=no", "--compress-pos=no"];
  execFileSync("valgrind", ["--tool=callgrind", "-v", "-v", "--log-file=log", ...flags, "true"], {
    cwd,
  });
  const linesOf = (name) => readFileSync(join(cwd, name), "utf8").split("\n");
  const dump = linesOf(readdirSync(cwd).find((name) => name.endsWith("-01")));
  const first = dump.findIndex((line) => line.startsWith("0x"));
  const totals = dump[first].replace(/^\w+/, "totals:");
  const log = new Map(linesOf("log").map((line) => [line.match(/[a-z]+/i)?.[0], line]));
  return [[...dump.slice(0, first + 1), totals, ""].join("\n"), [...log.values()].join("\n")];
}

export const runtimeTextSeeds = () => [perfMapLines().join("\n"), ...valgrindSeeds()];
