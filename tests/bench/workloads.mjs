// The programs that the benchmark profiles. Each runs for a few seconds.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, root, scratch } from "../e2e/support/perfboard.mjs";

const programs = join(root, "tests/programs");

/** The distribution's own, rather than a wrapper script that may come first on PATH. */
const system = (name) => (existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : name);

/** Compiles parts of Perfboard's own core/ that need no generated file, every time. */
function build() {
  const folder = scratch();
  execFileSync("cp", ["-r", join(root, "core"), folder]);
  const makefile = [
    "CFLAGS = -O2 -g -D_GNU_SOURCE -I.",
    "all: $(patsubst %.c,%.o,$(wildcard core/base/*.c core/profile/*.c core/query/*.c))",
  ];
  writeFileSync(join(folder, "Makefile"), `${makefile.join("\n")}\n`);
  return ["make", "-j2", "-s", "-B", "-C", folder];
}

/** `prepare` builds what it needs, and returns the command. */
export const workloads = [
  { name: "deep stacks", hz: 10000, prepare: () => [compile("deep_stack.c")] },
  {
    name: "sqlite3",
    hz: 10000,
    prepare: () => [system("sqlite3"), ":memory:", `.read "${join(programs, "heavy_query.sql")}"`],
  },
  {
    name: "python3",
    hz: 10000,
    prepare: () => [system("python3"), join(programs, "shuffle_data.py")],
  },
  {
    name: "C++",
    hz: 10000,
    prepare: () => [compile("templates.cpp", ["-std=c++17", "-O2", "-g"])],
  },
  { name: "make -j2", hz: 999, prepare: build, isBuild: true },
];
