// Programs for a server to run, and a look at what they leave behind.
import { readdirSync, readFileSync } from "node:fs";
import { startServer } from "./server.mjs";

/** Starts a server that stops with the test `t`, and gives it an `admin` client. */
export async function startWithAdmin(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return { ...server, admin: server.addUser("admin", "admin") };
}

/** The `skip` option of a test that has to record as this client. */
export async function skipUnlessSampling(client) {
  const doctor = await client.get("doctor");
  return !doctor.can_sample && `cannot sample here: ${doctor.problems[0].message}`;
}

export const shell = (script) => ["/bin/sh", "-c", script];

/** Runs until it is ended. It mostly sleeps, but keeps gathering samples. */
export const endless = shell(
  "echo started; while :; do i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done; sleep 0.1; done",
);

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function findProcesses(matches) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && matches(name))
    .map(Number);
}

export function childrenOf(parent) {
  return findProcesses((pid) => readProc(pid, "status").includes(`\nPPid:\t${parent}\n`));
}

let markCount = 0;

/** An `environment` for a task, and a way to list the live processes that inherited it. */
export function processMark() {
  const value = `${process.pid}-${++markCount}`;
  return {
    environment: { TEST_MARK: value },
    processes: () => findProcesses((pid) => readProc(pid, "environ").includes(`MARK=${value}\0`)),
  };
}
