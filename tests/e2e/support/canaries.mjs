// Files with a word of their own, programs that name them, and a search of runs for those words.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  lchownSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { compile, root, scratch } from "./perfboard.mjs";

/** An account's ids, as spawn() takes them. */
export function idsOf(name) {
  const id = (flag) => Number(execFileSync("id", [flag, name]));
  return { uid: id("-u"), gid: id("-g") };
}

export function setRights(path, { uid = 0, gid = 0 }, mode) {
  chownSync(path, uid, gid);
  chmodSync(path, mode);
  return path;
}

export function makeFolder(path, owner = {}, mode = 0o755) {
  mkdirSync(path, { recursive: true });
  return setRights(path, owner, mode);
}

export function makeLink(path, target, { uid, gid }) {
  symlinkSync(target, path);
  lchownSync(path, uid, gid);
  return path;
}

/** Words that are found nowhere else, each under a name that says where it was put. */
export class Canaries {
  words = new Map();

  word(name) {
    this.words.set(name, `canary_${randomBytes(8).toString("hex")}`);
    return this.words.get(name);
  }

  file(name, path, owner = {}, mode = 0o644) {
    writeFileSync(path, `${this.word(name)}\n`.repeat(40));
    return setRights(path, owner, mode);
  }

  /** The sorted names of those that `text` has. */
  foundIn(text) {
    return [...this.words.keys()].filter((name) => text.includes(this.words.get(name))).sort();
  }
}

/**
 * Builds a program that works for a while in a function of each of `paths`, and then in `extra`, a
 * statement. With an argument, it first says that it is ready and waits for its input to end.
 */
export function programNaming(paths, options = {}) {
  const { flags = [], prelude = "", extra = "", output = join(scratch(), "namer") } = options;
  const source = join(scratch(), "namer.c");
  const lines = [
    "#define _GNU_SOURCE",
    ...["stdio", "stdlib", "unistd", "sys/mman"].map((name) => `#include <${name}.h>`),
    `#include "${join(root, "tests/programs/burn.h")}"`,
    prelude,
    ...paths.flatMap((path, index) => [
      `#line 1 "${path}"`,
      `NOINLINE void named_${index}(void) { BURN_MS(20); }`,
    ]),
    `#line 1 "main.c"`,
    "int main(int count, char **words) {",
    'if (count > 1) { puts("ready"); fflush(stdout); getchar(); }',
    ...paths.map((_, index) => `named_${index}();`),
    `${extra}; return 0; }`,
  ];
  writeFileSync(source, lines.join("\n"));
  return compile(source, ["-O1", "-g", ...flags], { output, cwd: dirname(output) });
}

/** Starts a program of programNaming(). Its finish() lets it work, and waits for its end. */
export async function startWaiting(t, [program, ...words], options = {}) {
  const stdio = ["pipe", "pipe", "inherit"];
  const child = spawn(program, [...words, "wait"], { stdio, cwd: "/", ...options });
  const exited = once(child, "exit");
  t.after(() => child.kill("SIGKILL"));
  await Promise.race([once(child.stdout, "data"), exited.then(() => assert.fail("it ended"))]);
  return {
    child,
    pid: child.pid,
    async finish() {
      child.stdin.end();
      assert.deepEqual(await exited, [0, null]);
    },
  };
}

let inflater;

/** All that a run file holds, as it is stored and decompressed. */
export function wholeRun(file) {
  inflater ??= compile("inflate_run.c", ["-lsqlite3", "-lzstd"]);
  const options = { encoding: "latin1", maxBuffer: 1 << 30 };
  return readFileSync(file, "latin1") + execFileSync(inflater, [file], options);
}
