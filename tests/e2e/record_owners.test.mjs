// Whose process it was, when a root recorder samples the whole system and users make that hard.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  Canaries,
  idsOf,
  makeFolder,
  makeLink,
  programNaming,
  setRights,
  startWaiting,
  wholeRun,
} from "./support/canaries.mjs";
import { binary, report, scratch } from "./support/perfboard.mjs";
import { needsRoot } from "./support/profiles.mjs";
import { childrenOf } from "./support/tasks.mjs";

const member = idsOf("nobody");

/** Records the system while `work` runs. `work` gets the recorder's id. Returns the run file. */
async function recordSystem(t, work, flags = []) {
  const file = join(scratch(), "run.perfboard");
  const words = ["record", "-o", file, "--system", "--range", "user", ...flags];
  const child = spawn(binary, [...words, "--while", "sh -c 'echo ready; cat'"], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  t.after(() => child.kill());
  await once(child.stdout, "data");
  const isRecorder = (pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "perfboard-rec\n";
  await work(childrenOf(child.pid).flatMap(childrenOf).find(isRecorder));
  child.stdin.end();
  assert.deepEqual(await exited, [0, null]);
  return file;
}

/** A test that gets canaries, and the paths of two: "open", and "secret", which is root's. */
function ownerTest(name, body, skip = false) {
  test(name, { skip: needsRoot || skip }, (t) => {
    const canaries = new Canaries();
    const folder = scratch();
    const open = canaries.file("open", join(folder, "open.c"));
    const secret = canaries.file("secret", join(folder, "secret.c"), {}, 0o600);
    const found = (file) => canaries.foundIn(wholeRun(file));
    return body(t, { canaries, folder, open, secret, found });
  });
}

/** Has the recorder read what `work` does only afterwards, as on a busy machine. */
async function whileBehind(recorder, work) {
  process.kill(recorder, "SIGSTOP");
  try {
    await work();
  } finally {
    process.kill(recorder, "SIGCONT");
  }
}

const runAs = (ids, program) => execFileSync(program, { ...ids, cwd: "/" });

/** A setuid program that becomes root altogether, as sudo does, says so, and waits. */
function buildSudo(paths = []) {
  const extra = 'if (setuid(0)) return 1; puts("root"); fflush(stdout); getchar()';
  return setRights(programNaming(paths, { extra, output: join(scratch(), "sudo") }), {}, 0o4755);
}
const sudo = needsRoot ? "" : buildSudo();
const needsSetuid = sudo && spawnSync(sudo, member).status !== 0 && "setuid has no effect here";

ownerTest(
  "a program that goes on to run a setuid one is still its user's",
  async (t, { open, secret, found }) => {
    const extra = `execl("${sudo}", "sudo", NULL)`;
    const program = setRights(programNaming([open, secret], { extra }), member, 0o755);
    const file = await recordSystem(t, (recorder) =>
      whileBehind(recorder, () => {
        const child = spawn(program, { ...member, cwd: "/" });
        t.after(() => child.kill());
        return once(child.stdout, "data");
      }),
    );
    assert.deepEqual(found(file), ["open"]);
  },
  needsSetuid,
);

ownerTest(
  "a setuid program is that of whoever started it",
  async (t, { open, secret, found }) => {
    const program = setRights(programNaming([open, secret]), {}, 0o4755);
    const { finish } = await startWaiting(t, [program], member);
    assert.deepEqual(found(await recordSystem(t, finish)), ["open"]);
  },
  needsSetuid,
);

ownerTest("a process that is gone is not taken for its file's owner's", async (t, given) => {
  const program = programNaming([given.open, given.secret]);
  const work = (recorder) => whileBehind(recorder, () => runAs(member, program));
  assert.deepEqual(given.found(await recordSystem(t, work)), ["open"]);
});

ownerTest("a program that its user may only run stays unread", async (t, { canaries, found }) => {
  const start = (name, mode) => {
    const word = canaries.word(name);
    const prelude = `NOINLINE void ${word}(void) { BURN_MS(30); }`;
    const program = setRights(programNaming([], { prelude, extra: `${word}()` }), {}, mode);
    return startWaiting(t, [program], member);
  };
  const programs = [await start("readable", 0o755), await start("closed", 0o711)];
  const file = await recordSystem(t, () => Promise.all(programs.map(({ finish }) => finish())));
  assert.deepEqual(found(file), ["readable"]);
});

ownerTest("two owners of one binary share its rows, but not their rights", async (t, given) => {
  const program = programNaming([given.open, given.secret]);
  const [members, roots] = [
    await startWaiting(t, [program], member),
    await startWaiting(t, [program]),
  ];
  const file = await recordSystem(t, () => members.finish().then(roots.finish));
  assert.deepEqual(given.found(file), ["open", "secret"]);
  const rows = report(file).rows.filter((row) => row.file === given.secret);
  assert.deepEqual(
    rows.map((row) => row.function),
    ["named_1"],
  );
});

ownerTest("a user's link leads root's process only where the user gets", async (t, given) => {
  const left = makeFolder(join(given.folder, "left-by-a-build"), member);
  const links = ["open", "secret"].map((name) => makeLink(join(left, name), given[name], member));
  const { finish } = await startWaiting(t, [programNaming(links)]);
  assert.deepEqual(given.found(await recordSystem(t, finish)), ["open"]);
});

ownerTest("so does a user's debug file", async (t, { open, secret, found, folder }) => {
  const program = programNaming([open, secret]);
  const symbols = makeFolder(join(folder, "symbols"), member);
  execFileSync("objcopy", ["--only-keep-debug", program, join(symbols, "namer.debug")]);
  execFileSync("objcopy", ["--strip-debug", program]);
  for (const [author, expected] of [
    [member, ["open"]],
    [{}, ["open", "secret"]],
  ]) {
    setRights(join(symbols, "namer.debug"), author, 0o644);
    const { finish } = await startWaiting(t, [program]);
    assert.deepEqual(found(await recordSystem(t, finish, ["--symbol-dir", symbols])), expected);
  }
});

ownerTest(
  "root of a user namespace has its user's rights, and its own files",
  async (t, { canaries, folder, secret, found }) => {
    const [shown, hidden] = ["shown", "hidden"].map((name) => makeFolder(join(folder, name)));
    canaries.file("inside", join(hidden, "inside.c"));
    // Only inside does this absolute link lead anywhere.
    makeLink(join(hidden, "link.c"), join(shown, "inside.c"), member);
    const script = `mount --bind ${hidden} ${shown} && exec "$0" "$1"`;
    // It stays, so that its mounts do.
    const extra = 'puts("done"); fflush(stdout); pause()';
    const program = programNaming([join(shown, "link.c"), secret], { extra });
    const { child } = await startWaiting(
      t,
      ["unshare", "-Urm", "sh", "-c", script, program],
      member,
    );
    const file = await recordSystem(t, () => child.stdin.end() && once(child.stdout, "data"));
    assert.deepEqual(found(file), ["inside"]);
  },
  !needsRoot &&
    spawnSync("unshare", ["-Urm", "true"], member).status !== 0 &&
    "users get no namespaces here",
);

ownerTest(
  "a perf map names sources with its writer's rights",
  async (t, { open, secret, found }) => {
    const prelude = `static void run_generated(const char *source, int offset) {
      static const char countdown[] = "\\x55\\x48\\x89\\xe5\\x48\\xff\\xcf\\x75\\xfb\\x5d\\xc3";
      char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      char *path = NULL;
      __builtin_memcpy(code, countdown, sizeof(countdown));
      FILE *map = asprintf(&path, "/tmp/perf-%d.map", getpid()) < 0 ? NULL : fopen(path, "a");
      fprintf(map, "%lx 10 JS:*work%d %s:1:1\\n", (unsigned long)code, offset, source);
      fclose(map);
      ((void (*)(long))code)(100000000);
    }`;
    const extra = `run_generated("${open}", 0); run_generated("${secret}", 1); getchar()`;
    const program = programNaming([], { prelude, extra, output: join(scratch(), "node") });
    const { pid, finish } = await startWaiting(t, [program], member);
    t.after(() => rmSync(`/tmp/perf-${pid}.map`, { force: true }));
    assert.deepEqual(found(await recordSystem(t, finish)), ["open"]);
  },
  process.arch !== "x64" && "its generated code is for x86-64",
);

ownerTest("a pipe in place of a debug file holds nothing up", async (t, { open, found }) => {
  const program = programNaming([open], { flags: ["-gsplit-dwarf"] });
  const [folder, shared] = [dirname(program), programNaming([open])];
  copyFileSync(shared, `${shared}.twin`);
  execFileSync("dwz", ["-m", join(folder, "shared.debug"), shared, `${shared}.twin`]);
  const pipes = String(execFileSync("find", [folder, "-name", "*.d[we]*"]))
    .trim()
    .split("\n");
  assert.equal(pipes.length, 2);
  for (const pipe of pipes) rmSync(pipe);
  execFileSync("mkfifo", pipes);
  const started = [
    await startWaiting(t, [program], member),
    await startWaiting(t, [shared], member),
  ];
  const file = await recordSystem(t, () => Promise.all(started.map(({ finish }) => finish())));
  assert.deepEqual(found(file), ["open"]);
});
