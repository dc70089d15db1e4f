// Under an agent that is root, a member gets no account, process or file that is not theirs.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { copyFileSync, openSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allowOnNodes, startAgent } from "./support/agents.mjs";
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
import { scratch } from "./support/perfboard.mjs";
import { needsRoot } from "./support/profiles.mjs";
import { shell, startWithAdmin } from "./support/tasks.mjs";

/** Each way to name a file, once for a file that the member may read and once for one of `other`. */
function layOut(t, member, other) {
  const canaries = new Canaries();
  const folder = scratch();
  const sourceDir = makeFolder(join(folder, "sources"), member);
  const paths = [];
  const libraries = [];

  for (const kind of ["open", "secret"]) {
    const isOpen = kind === "open";
    const mode = isOpen ? 0o644 : 0o600;
    const at = (name) => join(folder, `${kind}-${name}`);
    const file = (route, path = at(`${route}.c`), owner = other, fileMode = mode) =>
      canaries.file(`${kind} ${route}`, path, owner, fileMode);
    const closed = makeFolder(at("folder"), other, isOpen ? 0o755 : 0o700);
    const inside = makeFolder(join(closed, "inside"));

    paths.push(file("path"));
    paths.push(file("group", undefined, { ...other, gid: (isOpen ? member : other).gid }, 0o640));
    paths.push(file("folder", join(closed, `${kind}-a.c`), other, 0o644));
    paths.push(makeLink(at("link.c"), file("link", at("target")), member));
    file("source-dir", join(sourceDir, `${kind}-moved.c`));
    makeLink(join(sourceDir, `${kind}-linked.c`), file("source-dir link", at("linked")), member);
    paths.push(`/gone/${kind}-moved.c`, `/gone/${kind}-linked.c`);

    if (!isOpen) {
      const resident = spawn("sleep", ["600"], { cwd: inside, stdio: "ignore" });
      t.after(() => resident.kill());
      file("proc", join(inside, "by-proc.c"), other, 0o644);
      file("proc root", join(inside, "by-root.c"), other, 0o644);
      paths.push(`/proc/${resident.pid}/cwd/by-proc.c`);
      paths.push(`/proc/${resident.pid}/root/proc/${resident.pid}/cwd/by-root.c`);
    }
    libraries.push(
      ...librariesWithDebugFiles(canaries, kind, (path) => setRights(path, other, mode)),
    );
  }
  const program = programNaming(paths, {
    prelude: libraries.map(({ entry }) => `void ${entry}(void);`).join(""),
    extra: libraries.map(({ entry }) => `${entry}()`).join(";"),
    flags: libraries.map(({ path }) => path),
  });
  return { canaries, sourceDir, program: setRights(program, member, 0o755) };
}

/** Libraries whose inlined function, a canary, is named only in a file that `guard` is given. */
function librariesWithDebugFiles(canaries, kind, guard) {
  return ["debuglink", "dwo", "dwz"].map((route) => {
    const [entry, name] = [`${kind}_${route}`, canaries.word(`${kind} ${route}`)];
    const folder = scratch();
    const path = join(folder, `lib${entry}.so`);
    const run = (program, ...words) => execFileSync(program, words, { cwd: folder });
    const prelude = `#line 1 "/gone/library.c"
      static inline __attribute__((always_inline)) void ${name}(void) { BURN_MS(20); }
      void ${entry}(void) { ${name}(); }`;
    const flags = ["-shared", "-fPIC", ...(route === "dwo" ? ["-gsplit-dwarf"] : [])];
    programNaming([], { prelude, flags, output: path });
    if (route === "debuglink") {
      run("objcopy", "--only-keep-debug", path, "library.debug");
      run("objcopy", "--strip-debug", "--add-gnu-debuglink=library.debug", path);
    } else if (route === "dwz") {
      copyFileSync(path, join(folder, "twin"));
      run("dwz", "-m", join(folder, "shared.debug"), path, "twin");
    }
    const debugFile = String(run("find", folder, "-name", "*.debug", "-o", "-name", "*.dwo"));
    guard(debugFile.trim());
    return { entry, path };
  });
}

/** Every answer that a client can get about a run's functions. */
async function everyAnswer(client, { id, latest_run }) {
  const run = `runs/${latest_run.id}`;
  const { rows } = await client.get(`${run}/report`);
  const ours = rows.filter(({ module }) => /^namer$|^lib(open|secret)_/.test(module));
  const paths = [
    "tasks",
    `tasks/${id}`,
    run,
    ...["file", "output", "summary", "report", "report?by=line", "tree"].map(
      (view) => `${run}/${view}`,
    ),
    ...ours.flatMap((row) =>
      ["source", "assembly"].map((v) => `${run}/${v}?function=${row.function_id}`),
    ),
  ];
  let text = "";
  for (const path of paths) text += (await client.request("GET", path)).text;
  return text;
}

test("under a root agent", { skip: needsRoot }, async (t) => {
  const [member, other] = [idsOf("nobody"), idsOf("daemon")];
  const server = await startWithAdmin(t, { flags: ["--no-local-node"] });
  const { admin } = server;
  const mia = server.addUser("mia", "member");
  const operator = server.addUser("operator", "admin");
  allowOnNodes(server, "admin", "root");
  allowOnNodes(server, "operator", "daemon");
  allowOnNodes(server, "mia", "nobody");

  const { canaries, sourceDir, program } = layOut(t, member, other);
  const closed = makeFolder(join(makeFolder(join(scratch(), "closed"), {}, 0o700), "cwd"));
  const agent = await startAgent(server, admin, {
    flags: ["--accounts", "nobody,daemon,root", "--allow-system"],
    env: { ...process.env, AGENT_SECRET: "of the agent" },
    stdio: ["ignore", "ignore", "pipe", openSync(program, "r")],
    cwd: closed,
  });
  t.after(() => agent.stop());
  if (!(await admin.get("processes")).can_sample_system) return t.skip("it cannot sample here");

  async function assertOnlyOpenFiles(task) {
    const open = [...canaries.words.keys()].filter((name) => name.startsWith("open")).sort();
    const file = join(server.data, `runs/${task.latest_run.id}.perfboard`);
    assert.equal(task.latest_run.error, null);
    assert.deepEqual(canaries.foundIn(wholeRun(file)), open);
    assert.deepEqual(canaries.foundIn(await everyAnswer(mia, task)), open);
  }

  /** Runs a task for as long as `work` takes. */
  async function sampleDuring(client, target, work) {
    const task = await client.post("tasks", { ...target, source_dir: sourceDir, range: "user" });
    await client.waitFor(task, (run) => run.phase === "recording" || run.error, "to record");
    await work();
    await client.request("POST", `tasks/${task.id}/stop`);
    return client.waitForEnd(task);
  }

  await t.test(
    "a member's program runs as their account, with nothing of the agent's",
    async () => {
      const script = `id -u; id -G; ls /proc/$$/fd; pwd -P; grep -E '^Cap(Prm|Amb)' /proc/$$/status
      cat ${agent.state}/identity.json /proc/$PPID/environ 2>/dev/null; env | cut -d= -f1 | sort`;
      const task = await mia.runTask({ command: shell(script), working_dir: "/proc/self/cwd" });
      const { head } = await mia.get(`runs/${task.latest_run.id}/output`);
      const capabilities = ["Prm", "Amb"].map((set) => `Cap${set}:\t${"0".repeat(16)}`);
      assert.deepEqual(
        head.split("\n").filter((line) => !["", "_", "SHLVL"].includes(line)),
        [`${member.uid}`, `${member.gid}`, "0", "1", "2", "/", ...capabilities].concat(
          "HOME LANG LOGNAME PATH PERFBOARD_MARKERS_1 PWD SHELL USER".split(" "),
        ),
      );
    },
  );

  await t.test("a member attaches to their own processes only", async (t) => {
    const start = (ids) => startWaiting(t, [program], ids);
    const [own, others, roots] = [await start(member), await start(other), await start({})];
    const listed = (await mia.get("processes")).processes.map(({ pid }) => pid);
    assert.ok(listed.includes(own.pid));
    for (const { pid } of [others, roots]) {
      assert.ok(!listed.includes(pid));
      await mia.expect(403, "POST", "tasks", { pids: [pid] });
      await mia.expect(403, "POST", "tasks", { pids: [own.pid, pid] });
    }
    await mia.expect(403, "POST", "tasks", { system: true });
    await assertOnlyOpenFiles(await sampleDuring(mia, { pids: [own.pid] }, own.finish));
  });

  await t.test("a member's launch keeps only the files that they may read", async () => {
    await assertOnlyOpenFiles(await mia.runTask({ command: [program], source_dir: sourceDir }));
  });

  for (const [who, client] of [
    ["root", admin],
    ["the account that owns the files", operator],
  ]) {
    await t.test(`so does an admin's attach, as ${who}`, async (t) => {
      const { pid, finish } = await startWaiting(t, [program], member);
      await assertOnlyOpenFiles(await sampleDuring(client, { pids: [pid] }, finish));
    });

    await t.test(`so does an admin's system-wide task, as ${who}`, async (t) => {
      // It has the same binaries mapped before the member has, but does nothing.
      await startWaiting(t, [program]);
      const earlier = await startWaiting(t, [program], member);
      const task = await sampleDuring(client, { system: true }, async () => {
        await earlier.finish();
        await (await startWaiting(t, [program], member)).finish();
      });
      await assertOnlyOpenFiles(task);
    });
  }

  await t.test("the same program gives every file when root runs it", async () => {
    const trusted = makeFolder(join(scratch(), "trusted"));
    const roots = join(trusted, "namer");
    copyFileSync(program, roots);
    const task = await admin.runTask({ command: [roots], source_dir: sourceDir });
    const found = canaries.foundIn(await everyAnswer(mia, task));
    // But for those behind the member's links, which lead nobody further than the member gets.
    assert.deepEqual(
      [...canaries.words.keys()].filter((name) => !found.includes(name)),
      ["secret link", "secret source-dir link"],
    );
  });
});
