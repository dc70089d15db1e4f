// A program, and a task for it, with odd text in everything that Perfboard shows.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, root, scratch } from "./perfboard.mjs";

export const MARKUP = "<img src=x onerror=alert(1)>";

/** A formula, markup, quotes, and commands for a terminal in 7 and in 8 bits. */
export const ODD = `=${MARKUP}'"\x1b[31m\x07\x9b`;

export function buildOddProgram() {
  const folder = join(scratch(), ODD);
  const source = readFileSync(join(root, "tests/programs/odd_names.c"), "latin1");
  mkdirSync(folder);
  writeFileSync(join(folder, `${ODD}.c`), source.replace("ODD BYTES", "\x1b[31m\xff"), "latin1");

  const plain = compile(`./${ODD}.c`, ["-O1", "-g", `-I${root}/include`], {
    cwd: folder,
    compiler: "gcc",
    output: join(scratch(), "plain"),
  });
  // The new name is as long as the old one, in the symbols and the debug info alike.
  const bytes = readFileSync(plain, "latin1").replaceAll("odd_function", "=<img src>\x1b\xff");
  const program = join(folder, ODD);
  writeFileSync(program, bytes, { encoding: "latin1", mode: 0o755 });
  return program;
}

export const oddTask = (program, analysis) => ({
  command: [program, ODD],
  analysis,
  name: `=${MARKUP}'"`,
  environment: { ODD },
});
