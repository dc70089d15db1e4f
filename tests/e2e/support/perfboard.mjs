// Runs the binary under test, and builds the programs that it profiles.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(dirname(fileURLToPath(import.meta.url)), "../../..");
export const binary = resolve(process.env.PERFBOARD ?? join(root, "build/perfboard"));

export const isSanitized = () => /__[at]san_init/.test(readFileSync(binary, "latin1"));

const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), "perfboard-test-")));
chmodSync(scratchRoot, 0o755);
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that every account can read. It is removed when the test file ends. */
export function scratch() {
  const folder = mkdtempSync(join(scratchRoot, "d"));
  chmodSync(folder, 0o755);
  return folder;
}

/** Runs perfboard to its end, and returns { status, stdout, stderr }. */
export function perfboard(args, options = {}) {
  const defaults = { encoding: "utf8", maxBuffer: 1 << 28, timeout: 120_000 };
  const result = spawnSync(options.binary ?? binary, args, { ...defaults, ...options });
  // A command may well exit without reading its input.
  if (result.error?.code !== "EPIPE") assert.ifError(result.error);
  return result;
}

/** Runs perfboard, expects success, and returns its standard output. */
export function output(args, options) {
  const result = perfboard(args, options);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

/** Compiles a file of tests/programs, or one given by its full path, and returns the result. */
export function compile(source, flags = ["-O2", "-g"], options = {}) {
  const { compiler = source.endsWith(".cpp") ? "g++" : "gcc", cwd } = options;
  const name = source.replace(/^.*\/|\.\w+$/g, "");
  const target = options.output ?? join(scratch(), name);
  const path = cwd ? source : resolve(root, "tests/programs", source);
  execFileSync(compiler, [path, "-o", target, "-pthread", ...flags], { cwd });
  return target;
}

/** Records a command that succeeds, and returns the run file. */
export function record(command, flags = [], options = {}) {
  const file = options.file ?? join(scratch(), "run.perfboard");
  output(["record", "-o", file, ...flags, "--", ...command], options);
  return file;
}

/** For a brief program with much memory, whose first touch can cost a VM's kernel more than the work. */
export const recordUserMode = (command, flags = []) =>
  record(command, ["--range", "user", ...flags]);

export function report(file, flags = []) {
  return JSON.parse(output(["report", "--json", ...flags, file]));
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(probe, what, timeoutMs = 60_000) {
  const started = Date.now();
  for (;;) {
    const value = await probe();
    if (value) return value;
    const waitedMs = Date.now() - started;
    assert.ok(waitedMs < timeoutMs, `timed out waiting for ${what}`);
    // A long wait polls less often, and leaves the CPU to the other tests.
    await new Promise((wake) => setTimeout(wake, Math.min(25 + waitedMs / 5, 150)));
  }
}
