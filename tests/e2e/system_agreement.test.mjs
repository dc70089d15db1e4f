// A system run against vmstat, iostat, pidstat and sar, which watch the same seconds of one load.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, compile, record, report, scratch } from "./support/perfboard.mjs";
import { needsProgram } from "./support/profiles.mjs";

const SECONDS = 3;
const KB = 1024;

// Beside the build, since a folder for temporary files is often in memory.
const loadedFile = join(dirname(binary), `steady-load-${process.pid}`);
const isOnDisk = !/^(tmpfs|overlay)/.test(
  spawnSync("stat", ["-fc", "%T", dirname(binary)], { encoding: "utf8" }).stdout,
);

/** Reads the last block of a tool's output as rows by its heading, the line that has `column`. */
function readTable(path, column) {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  const words = lines.map((line) => line.trim().split(/\s+/));
  const top = words.findLastIndex((line) => line.includes(column));
  const cell = (word) => (Number.isNaN(Number(word)) ? word : Number(word));
  return words
    .slice(top + 1)
    .map((line) => Object.fromEntries(line.map((word, i) => [words[top][i], cell(word)])));
}

function watch(pid) {
  const folder = scratch();
  const tools = {
    vmstat: `vmstat -S K ${SECONDS} 2`,
    iostat: `iostat -dxky ${SECONDS} 1`,
    process: `pidstat -hudr -p ${pid} ${SECONDS} 1`,
    threads: `pidstat -hutw -p ${pid} ${SECONDS} 1`,
    sar: `sar -n DEV ${SECONDS} 1`,
  };
  const script = Object.entries(tools).map(([name, command]) => `${command} > ${name} &`);
  const file = record(["sh", "-c", `${script.join(" ")} wait`], ["--analysis", "system"], {
    cwd: folder,
    env: { ...process.env, LC_ALL: "C" },
  });
  // pidstat starts its heading with a "#" that has no column.
  spawnSync("sed", ["-i", "s/^# //", "process", "threads"], { cwd: folder });
  return { file, table: (name, column) => readTable(join(folder, name), column) };
}

/** The tools start and end some milliseconds apart, and round what they print; `slack` is for that. */
function agree(t, what, ours, theirs, slack) {
  const message = `${what}: ours ${ours}, theirs ${theirs}`;
  t.diagnostic(message);
  assert.ok(Math.abs(ours - theirs) <= 0.05 * theirs + slack, message);
}

const skip =
  needsProgram("vmstat", "-V") ||
  needsProgram("iostat", "-V") ||
  (!isOnDisk && "the build folder is on no disk that the load could write to");

test("a system run agrees with the usual tools", { skip }, async (t) => {
  const load = spawn(compile("steady_load.c"), [loadedFile], { stdio: ["pipe", 1, 2] });
  t.after(() => {
    load.stdin.end();
    rmSync(loadedFile, { force: true });
  });
  const { file, table } = watch(load.pid);
  const { system } = report(file, ["--limit", "0"]);
  const mean = (resource, name) => system[resource].figures[name].mean;
  const ofDevice = (resource, name) => system[resource].devices.find((each) => each.name === name);

  await t.test("vmstat", (t) => {
    const theirs = table("vmstat", "swpd").at(-1);
    assert.ok(theirs.us > 0 && theirs.bo > 0, "the load ran");
    agree(t, "us", 100 * mean("cpu", "user"), theirs.us, 1.5);
    agree(t, "sy", 100 * (mean("cpu", "system") + mean("cpu", "interrupt")), theirs.sy, 1.5);
    agree(t, "id", 100 * mean("cpu", "idle"), theirs.id, 1.5);
    agree(t, "wa", 100 * mean("cpu", "iowait"), theirs.wa, 1.5);
    agree(t, "st", 100 * mean("cpu", "steal"), theirs.st, 1.5);
    agree(t, "cs", mean("cpu", "switches"), theirs.cs, 100);
    agree(t, "in", mean("cpu", "interrupts"), theirs.in, 100);
    agree(t, "bi", mean("memory", "paged-in") / KB, theirs.bi, 300);
    agree(t, "bo", mean("memory", "paged-out") / KB, theirs.bo, 300);
    agree(t, "free", mean("memory", "free") / KB, theirs.free, 64 * KB);
    agree(t, "buff", mean("memory", "buffers") / KB, theirs.buff, KB);
    agree(t, "cache", mean("memory", "cache") / KB, theirs.cache, KB);
  });

  await t.test("iostat", (t) => {
    const [theirs] = table("iostat", "r_await").sort((a, b) => b["wkB/s"] - a["wkB/s"]);
    const ours = (name) => ofDevice("disk", theirs.Device).figures[name].mean;
    agree(t, "r/s", ours("reads"), theirs["r/s"], 10);
    agree(t, "w/s", ours("writes"), theirs["w/s"], 10);
    agree(t, "rkB/s", ours("read-bytes") / KB, theirs["rkB/s"], 300);
    agree(t, "wkB/s", ours("write-bytes") / KB, theirs["wkB/s"], 300);
    agree(t, "r_await", ours("read-wait") / 1e6, theirs.r_await, 0.03);
    agree(t, "w_await", ours("write-wait") / 1e6, theirs.w_await, 0.03);
    agree(t, "aqu-sz", ours("queue"), theirs["aqu-sz"], 0.02);
    agree(t, "%util", 100 * ours("busy"), theirs["%util"], 1);
  });

  await t.test("pidstat", (t) => {
    const [theirs] = table("process", "%usr");
    const ours = system.processes.rows.find((row) => row.pid === load.pid);
    agree(t, "%usr", 100 * ours.user_share, theirs["%usr"], 1);
    agree(t, "%system", 100 * ours.system_share, theirs["%system"], 1);
    agree(t, "minflt/s", ours.minor_faults_per_s, theirs["minflt/s"], 0);
    agree(t, "kB_rd/s", ours.read_bytes_per_s / KB, theirs["kB_rd/s"], 100);
    agree(t, "kB_wr/s", ours.write_bytes_per_s / KB, theirs["kB_wr/s"], 100);
    // Ours is the peak, and the load maps and unmaps a megabyte.
    agree(t, "RSS", ours.resident_bytes / KB, theirs.RSS, 1.5 * KB);

    const threads = report(file, ["--by", "thread", "--limit", "0"]).system.processes.rows;
    for (const thread of table("threads", "%usr").slice(1)) {
      const row = threads.find(({ tid }) => tid === thread.TID);
      assert.equal(`|__${row.name}`, thread.Command);
      agree(t, `${row.name} %CPU`, 100 * row.cpu_share, thread["%CPU"], 1);
      agree(t, `${row.name} %wait`, 100 * row.runnable_share, thread["%wait"], 1);
      agree(t, `${row.name} cswch/s`, row.voluntary_switches_per_s, thread["cswch/s"], 2);
      agree(t, `${row.name} nvcswch/s`, row.involuntary_switches_per_s, thread["nvcswch/s"], 10);
    }
  });

  await t.test("sar", (t) => {
    const theirs = table("sar", "rxpck/s").find(({ IFACE }) => IFACE === "lo");
    const ours = (name) => ofDevice("network", "lo").figures[name].mean;
    agree(t, "rxpck/s", ours("received-packets"), theirs["rxpck/s"], 2);
    agree(t, "txkB/s", ours("sent-bytes") / KB, theirs["txkB/s"], 20);
  });
});
