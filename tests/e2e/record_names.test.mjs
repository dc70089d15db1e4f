// The right function, line and source, however a program was built and wherever its files went.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { compile, perfboard, record, report, root, scratch } from "./support/perfboard.mjs";
import { assertCallers, lineOf, needsRoot, pretending, problem, row } from "./support/profiles.mjs";

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

/** What a recording of inlined.c shows when its debug info was found. */
function assertInlines(file) {
  assertCallers(file, "inlined_leaf", ["main", "outer", "inlined_middle"]);
  const lines = report(file, ["--by", "line"]);
  const place = (name) => `${row(lines, name).file.replace(/.*\//, "")}:${row(lines, name).line}`;
  assert.equal(place("inlined_leaf"), `inlined.h:${lineOf("inlined.h", "the hot line")}`);
  assert.equal(place("inlined_middle"), `inlined.c:${lineOf("inlined.c", "calls the leaf")}`);
  assert.equal(place("outer"), `inlined.c:${lineOf("inlined.c", "calls the middle")}`);
}

/** Moves a program's debug info to `debugFile`, and strips it. */
function separate(program, debugFile) {
  mkdirSync(dirname(debugFile), { recursive: true });
  run("objcopy", "--only-keep-debug", program, debugFile);
  run("strip", program);
  return debugFile;
}

const builds = {
  "gcc, DWARF 5": ["gcc", "-gdwarf-5"],
  "gcc, DWARF 4": ["gcc", "-gdwarf-4"],
  "gcc, LTO": ["gcc", "-g", "-flto"],
  "gcc, split DWARF": ["gcc", "-g", "-gsplit-dwarf"],
  "gcc, split DWARF 4": ["gcc", "-gdwarf-4", "-gsplit-dwarf"],
  "gcc, compressed sections": ["gcc", "-g", "-gz"],
  "gcc, zstd sections": ["gcc", "-g", "-Wl,--compress-debug-sections=zstd"],
  clang: ["clang", "-g"],
  "clang, LTO": ["clang", "-g", "-flto", "-fuse-ld=lld"],
};

for (const [name, [compiler, ...flags]] of Object.entries(builds)) {
  test(`lines and inlined functions: ${name}`, () => {
    assertInlines(record([compile("inlined.c", ["-O2", ...flags], { compiler })]));
  });
}

for (const buildId of ["sha1", "none"]) {
  test(`a debug link, with build id ${buildId}`, () => {
    const program = compile("inlined.c", ["-O2", "-g", `-Wl,--build-id=${buildId}`]);
    const debugFile = separate(program, join(dirname(program), ".debug/anything"));
    run("objcopy", `--add-gnu-debuglink=${debugFile}`, program);
    assertInlines(record([program]));
  });
}

test("the symbol directory, by build id and by name", () => {
  const program = compile("inlined.c");
  const [, first, rest] = run("readelf", "-n", program).match(/Build ID: (..)(\w+)/);
  const [byId, byName] = [scratch(), scratch()];
  copyFileSync(program, join(byName, "inlined"));
  separate(program, join(byId, `.build-id/${first}/${rest}.debug`));
  assertInlines(record([program], ["--symbol-dir", byId]));
  assertInlines(record([program], ["--symbol-dir", `${byName}/`]));
});

test("a debug file of another build is refused, with a warning", () => {
  const program = compile("inlined.c");
  const folder = scratch();
  separate(compile("inlined.c", ["-O1", "-g"]), join(folder, "inlined.debug"));
  run("strip", program);
  const result = report(record([program], ["--symbol-dir", folder]));
  assert.match(result.rows[0].function, /^inlined\+0x/);
  assert.match(problem(result, "debug-file-mismatch").message, /inlined\.debug was not used/);
  assert.match(problem(result, "no-symbols").remedy, /-g/);
});

test("debug info that dwz has moved to a shared file", () => {
  const [program, twin] = [compile("inlined.c"), compile("inlined.c")];
  run("dwz", "-m", join(dirname(program), "shared.debug"), "-M", "shared.debug", program, twin);
  assertInlines(record([program]));
});

test("symbols in .gnu_debugdata", () => {
  const program = compile("inlined.c", ["-O2"]);
  const symbols = separate(program, `${program}.symbols`);
  run("xz", symbols);
  run("objcopy", "--add-section", `.gnu_debugdata=${symbols}.xz`, program);
  assertCallers(record([program]), "outer", ["main"]);
});

test("stripped code is named by its own start, never after the symbol before it", () => {
  const library = compile("plugin.c", ["-O0", "-shared", "-fPIC"]);
  const [, start] = run("nm", library).match(/^0*(\w+) t plugin_work$/m);
  run("strip", library);
  const file = record([compile("plugin_host.c"), library]);
  assert.equal(report(file).rows[0].function, `plugin+0x${start}`);
  assertCallers(file, `plugin+0x${start}`, ["main", "plugin_run"]);
});

const plugin = (name) => compile("plugin.c", ["-O2", "-g", "-shared", "-fPIC", `-DNAME=${name}`]);

test("after dlclose, another library at the same address has its own samples", () => {
  const file = join(scratch(), "run.perfboard");
  const command = [compile("plugin_host.c"), plugin("first"), plugin("other")];
  const [first, second] = perfboard(["record", "-o", file, ...command]).stdout.split("\n");
  assert.equal(first, second);
  for (const name of ["first", "other"]) assertCallers(file, name, ["main", "plugin_run"]);
  const shares = ["first", "other"].map(
    (name) => row(report(file), name).total / report(file).total,
  );
  assert.ok(Math.min(...shares) > 0.3, `${shares}`);
});

for (const kernel of ["this", "old-kernel"]) {
  test(`a program that is replaced at its path keeps its own names (${kernel})`, () => {
    const [program, successor] = [compile("two_burns.c"), compile("inlined.c")];
    const script = `${program} 30 & sleep 0.1; mv ${successor} ${program}; ${program}; wait`;
    const file = record(["sh", "-c", script], [], pretending(kernel));
    assertCallers(file, "burn_short", ["main", "middle"]);
    assertCallers(file, "inlined_leaf", ["main", "outer", "inlined_middle"]);
  });
}

test("a program that was deleted before it started", () => {
  const program = compile("inlined.c");
  assertInlines(record(["sh", "-c", `exec 3<${program}; rm ${program}; /proc/self/fd/3`]));
});

test("a library that is deleted as soon as it is loaded", { skip: needsRoot }, () => {
  const file = record([compile("plugin_host.c"), "--delete", plugin("deleted")]);
  assertCallers(file, "deleted", ["main", "plugin_run"]);
});

test("a program in another mount namespace, whose path is another file here", {
  skip: needsRoot,
}, () => {
  const [decoy, program] = [compile("two_burns.c"), compile("inlined.c")];
  const script = `mount --bind ${program} ${decoy} && ${decoy}`;
  assertInlines(record(["unshare", "--mount", "sh", "-c", script]));
});

for (const compiler of ["g++", "clang++"]) {
  for (const debug of ["-g", "-g0"]) {
    test(`C++ names from ${compiler} ${debug}`, () => {
      const { rows } = report(record([compile("names.cpp", ["-O1", debug], { compiler })]));
      const hot = rows.slice(0, 6).map((each) => each.function);
      const patterns = [
        /^shapes::Grid<int, std::map<std::__cxx11::basic_string<char, .* > >::operator\(\)$/,
        /^shapes::Grid<int, char>::operator<$/,
        /^shapes::\(anonymous namespace\)::hidden$/,
        /^main::.+::operator\(\)$/,
      ];
      for (const pattern of patterns)
        assert.ok(
          hot.some((name) => pattern.test(name)),
          `${pattern} in ${hot}`,
        );
      assert.deepEqual(
        rows
          .filter((each) => each.function === "shapes::overloaded")
          .map((each) => each.signature)
          .sort(),
        ["shapes::overloaded(double)", "shapes::overloaded(int)"],
      );
    });
  }
}

/** Builds inlined.c from a copy of its sources in FOLDER/src, by a relative path. */
function buildFromCopy() {
  const folder = join(scratch(), "проект 1");
  mkdirSync(join(folder, "src"), { recursive: true });
  for (const name of ["inlined.c", "inlined.h", "burn.h"]) {
    copyFileSync(join(root, "tests/programs", name), join(folder, "src", name));
  }
  return { folder, program: compile("src/inlined.c", undefined, { cwd: folder }) };
}

const sourceProblems = (file) =>
  report(file)
    .quality.problems.map(({ kind }) => kind)
    .filter((kind) => kind.startsWith("source-"));

test("source is found through the compile directory, and stays in the run", () => {
  const { folder, program } = buildFromCopy();
  const file = record([program]);
  rmSync(folder, { recursive: true });
  assert.equal(row(report(file), "inlined_leaf").file, join(folder, "src/inlined.h"));
  assert.deepEqual(sourceProblems(file), []);
});

test("moved source is found by the longest ending of its path, and never guessed", () => {
  const { folder, program } = buildFromCopy();
  const moved = scratch();
  const decoy = (name) => {
    mkdirSync(join(moved, name), { recursive: true });
    writeFileSync(join(moved, name, "inlined.h"), `/* ${name} */\n`);
  };
  renameSync(folder, join(moved, "deep"));
  assert.deepEqual(sourceProblems(record([program])), ["source-missing"]);
  decoy("a");
  decoy("z");
  assert.deepEqual(sourceProblems(record([program], ["--source-dir", moved])), []);
  decoy("other/src");
  assert.deepEqual(sourceProblems(record([program], ["--source-dir", moved])), [
    "source-ambiguous",
  ]);
});

test("source that changed after the build is marked", () => {
  const { folder, program } = buildFromCopy();
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(folder, "src/inlined.h"), later, later);
  assert.deepEqual(sourceProblems(record([program])), ["source-newer"]);
});
