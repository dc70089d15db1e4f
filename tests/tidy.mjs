// Runs clang-tidy on every CPU: tidy.mjs BUILD_FOLDER FILE...
// A file that has passed is not checked again until it, a header of it, or a setting changes.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** These can find nothing in C, yet would search each of its headers. */
const CPP_CHECKS = [
  "*-cpp",
  "bugprone-*forward*",
  "bugprone-dangling-handle",
  "bugprone-fold-init-type",
  "bugprone-inaccurate-erase",
  "bugprone-lambda-function-name",
  "bugprone-parent-virtual-call",
  "bugprone-sizeof-container",
  "clang-analyzer-cplusplus.*",
  "misc-unused-alias-decls",
  "misc-unused-using-decls",
];

const run = (program, args, cwd) => promisify(execFile)(program, args, { cwd, maxBuffer: 1 << 26 });
const digest = (content) => createHash("sha256").update(content).digest("hex");

const [build, ...files] = process.argv.slice(2);
const entries = JSON.parse(readFileSync(join(build, "compile_commands.json"), "utf8"));
const passes = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "perfboard-tidy");
const settings = [
  (await run("clang-tidy", ["--version"])).stdout,
  readFileSync(new URL(import.meta.url), "utf8"),
];

const contentDigests = new Map();

function digestOfFile(path) {
  const version = `${path} ${statSync(path).ctimeMs}`;
  if (!contentDigests.has(version)) contentDigests.set(version, digest(readFileSync(path)));
  return contentDigests.get(version);
}

/** The .clang-tidy files from a folder up to the checkout's root. */
function configurations(folder) {
  const path = join(folder, ".clang-tidy");
  const own = existsSync(path) ? [path, digestOfFile(path)] : [];
  const isTop = folder === process.cwd() || folder === dirname(folder);
  return isTop ? own : [...own, ...configurations(dirname(folder))];
}

/** Examples and the tests' programs are built on their own, so CMake has no flags for them. */
function describe(file) {
  const path = resolve(file);
  const entry = entries.find((candidate) => candidate.file === path);
  const isCpp = file.endsWith(".cpp");
  const checks = isCpp ? [] : [`--checks=${CPP_CHECKS.map((name) => `-${name}`).join(",")}`];
  if (entry) {
    const compiler = entry.command.replace(/ -o \S+ -c .*/, "");
    return { path, compiler, folder: entry.directory, flags: [...checks, "-p", build] };
  }
  const language = ["-Iinclude", ...(isCpp ? ["-std=c++17"] : [])];
  return { path, compiler: `cc ${language.join(" ")}`, flags: [...checks, "--", ...language] };
}

/** The file and all of its headers. */
async function sourcesOf({ path, compiler, folder = "." }) {
  const script = `${compiler} -D__clang_analyzer__ -M "$0"`;
  const { stdout } = await run("sh", ["-c", script, path], folder);
  const [, ...read] = stdout.match(/(?:\\ |[^\s\\])+/g);
  return read.map((name) => resolve(folder, name.replaceAll("\\ ", " ")));
}

/** The same in every checkout that has the same code. */
function keyOf({ path, compiler }, sources) {
  const contents = sources.map(digestOfFile);
  const inputs = JSON.stringify([
    settings,
    configurations(dirname(path)),
    path,
    compiler,
    contents,
  ]);
  return digest(inputs.replaceAll(process.cwd(), "."));
}

let checkedCount = 0;

async function check(file) {
  const unit = describe(file);
  // What the compiler cannot read, clang-tidy will explain.
  const sources = await sourcesOf(unit).catch(() => undefined);
  const key = sources && keyOf(unit, sources);
  if (!passed.has(key)) {
    checkedCount++;
    await run("clang-tidy", ["--quiet", unit.path, ...unit.flags]);
    // What passed may have been an edit made meanwhile.
    if (sources && key !== keyOf(unit, sources)) return;
  }
  if (key) writeFileSync(join(passes, key), "");
}

async function work(queue) {
  while (queue.length) {
    await check(queue.pop()).catch((error) => {
      console.error(error.stdout || error.message);
      process.exitCode = 1;
    });
  }
}

mkdirSync(passes, { recursive: true });
const passed = new Set(readdirSync(passes));
// The largest go first, so that the CPUs finish together.
const queue = [...files].sort((left, right) => statSync(left).size - statSync(right).size);
await Promise.all(Array.from({ length: availableParallelism() }, () => work(queue)));
console.log(`clang-tidy checked ${checkedCount} of ${files.length} files; the rest had passed.`);

for (const path of [...passed].map((key) => join(passes, key))) {
  if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path);
}
