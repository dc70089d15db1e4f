// A look behind the API, for tests that cannot wait for time to pass.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

export const quick = { command: ["/bin/true"] };

/** Runs SQL on a server's catalog, and returns the rows. */
export function query({ data }, sql) {
  const args = ["-json", "-cmd", ".timeout 30000", join(data, "catalog.db"), sql];
  return JSON.parse(execFileSync("sqlite3", args, { encoding: "utf8" }) || "[]");
}

/** Makes a run look as if it had ended `days` ago. */
export function age(server, run, days) {
  const at = Date.now() - days * DAY_MS;
  query(server, `UPDATE runs SET created_at = ${at}, finished_at = ${at} WHERE id = ${run}`);
}

export function runFiles({ data }) {
  return readdirSync(join(data, "runs")).sort();
}

/** The audit log's entries of one action, oldest first. */
export function audited(server, action) {
  const columns = "user_name, via, subject, refusal";
  return query(server, `SELECT ${columns} FROM audit_log WHERE action = '${action}' ORDER BY id`);
}

/** Makes every session look as if `minutes` more had passed since its last use. */
export function ageSessions(server, minutes) {
  const ms = minutes * 60_000;
  const change = `last_used_at = last_used_at - ${ms}, expires_at = expires_at - ${ms}`;
  query(server, `UPDATE credentials SET ${change} WHERE kind = 'session'`);
}
