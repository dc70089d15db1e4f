// Run files to upload, made without recording.
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { generateRun } from "./generated_run.mjs";
import { needsProgram } from "./profiles.mjs";

export const needsSqlite = needsProgram("sqlite3");
export const RECORDED_AT = Date.UTC(2024, 4, 17, 12);

export function sql(file, statements) {
  return execFileSync("sqlite3", [file], { input: statements, encoding: "utf8" }).trim();
}

/** A run of `milliseconds` of CPU time in work(), with these `facts` besides the usual ones. */
export function madeRun(milliseconds, { name = "app.perfboard", ...facts } = {}) {
  const address = 0x1000;
  const generated = generateRun({
    arch: "x86_64",
    functions: [{ name: "work", address, bytes: Buffer.of(0xc3), lines: [{ address, line: 1 }] }],
    samples: [{ address, count: milliseconds }],
    source: { path: "work.c", text: "void work(void) {}\n" },
  });
  const all = {
    run: { name: "app", target: "/opt/app", started_at: RECORDED_AT },
    task: { command: ["/opt/app"] },
    machine: { hostname: "builder" },
    ...facts,
  };
  const inserts = Object.entries(all).map(
    ([key, value]) =>
      `INSERT INTO facts VALUES ('${key}', '${JSON.stringify(value).replaceAll("'", "''")}');`,
  );
  sql(generated, inserts.join("\n"));
  const file = join(dirname(generated), name);
  renameSync(generated, file);
  return file;
}

/** Uploads a file, expects `status`, and returns the answer. */
export function upload(client, file, query = "", status = 200) {
  return client.expect(status, "POST", `runs?${query}`, readFileSync(file));
}
