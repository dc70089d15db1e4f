// Why threads are blocked, and what their locks are called: by sampled switches and by polling.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { compile, output, record, report, root, scratch } from "./support/perfboard.mjs";
import {
  asOrdinaryUser,
  MS,
  needsKernel,
  needsOrdinaryUser,
  needsProgram,
  paranoid,
  problem,
} from "./support/profiles.mjs";

const needsPolling = needsOrdinaryUser || (paranoid < 2 && "every account may sample switches");
const methods = [
  { name: "sampled", skip: needsKernel, options: () => ({}) },
  { name: "polled", skip: needsPolling, options: asOrdinaryUser },
];

/** For each function of waiters.c: its reason, system call and lock. */
const WAITERS = {
  read_pipe: ["pipe", "read"],
  write_pipe: ["pipe", "write"],
  read_terminal: ["pipe", "read"],
  read_unix: ["network", "read"],
  write_unix: ["network", "write"],
  receive_datagram: ["network", "recvfrom"],
  read_tcp: ["network", "read"],
  accept_tcp: ["network", "accept"],
  read_eventfd: ["condition", "read"],
  read_timerfd: ["sleep", "read"],
  read_by_number: ["pipe", "read"],
  poll_pipe: ["pipe", "poll"],
  poll_socket: ["network", "poll"],
  poll_nothing: ["sleep", "poll"],
  select_socket: ["network", /select/],
  select_nothing: ["sleep", /select/],
  epoll_pipe: ["pipe", "epoll_wait"],
  epoll_socket: ["network", "epoll_wait"],
  epoll_eventfd: ["condition", "epoll_wait"],
  sleep_long: ["sleep", /nanosleep/],
  wait_for_signal: ["sleep", "rt_sigtimedwait"],
  wait_for_child: ["child", "wait4"],
  join_thread: ["child", "futex"],
  lock_static: ["lock", "futex", "queue_lock"],
  lock_member: ["lock", "futex", "pool.mutex"],
  lock_element: ["lock", "futex", "shards[1][3].lock"],
  lock_heap: ["lock", "futex", /^heap 0x\w+$/],
  lock_stack: ["lock", "futex", /^stack 0x\w+$/],
  lock_inheriting: ["lock", "futex", "inheriting_lock"],
  lock_to_read: ["lock", "futex", "table_lock"],
  lock_to_write: ["lock", "futex", "table_lock"],
  lock_after_readers: ["lock", "futex", "index_lock"],
  lock_with_deadline: ["lock", "futex", "queue_lock"],
  lock_whole_file: ["lock", "flock", /perfboard-waiters-/],
  lock_file_range: ["lock", "fcntl", /perfboard-waiters-/],
  wait_on_condition: ["condition", "futex"],
  wait_on_semaphore: ["condition", "futex"],
  wait_at_barrier: ["condition", "futex"],
  wait_on_bare_futex: ["condition", "futex"],
};

function recordWaits(command, options, flags = []) {
  return record(command, ["--analysis", "wait", ...flags], options);
}

/** The values of a label, by falling blocked time. */
function ranking(file, key, flags = []) {
  return report(file, ["--idle", "--by", key, ...flags]).rows.filter(
    (row) => row[key] !== null && row[key] !== "cpu",
  );
}

/** For each function, the value of the label under which it waited longest. */
function labelsByFunction(file, key) {
  const best = new Map();
  for (const { [key]: value } of ranking(file, key)) {
    const flags = ["--idle", "--limit", "1000", "--where", `${key}=${value}`];
    for (const row of report(file, flags).rows) {
      if (row.total > (best.get(row.function)?.total ?? 20 * MS))
        best.set(row.function, { value, total: row.total });
    }
  }
  return (name) => best.get(name)?.value;
}

function assertWaiters(file, waiters) {
  ["reason", "syscall", "lock"].forEach((key, column) => {
    const labelOf = labelsByFunction(file, key);
    for (const [name, { [column]: expected }] of Object.entries(waiters)) {
      if (expected instanceof RegExp) assert.match(labelOf(name) ?? "", expected, name);
      else assert.equal(labelOf(name), expected, `${name}: ${labelOf(name)} for ${expected}`);
    }
  });
}

function waitStacks(file) {
  return output(["export", "--format", "folded", "--idle", file]).split("\n");
}

const optimised = compile("waiters.c", ["-O2", "-g", "-lutil"]);

for (const { name, skip, options } of methods) {
  test(`${name}: each way to block has its reason, call and lock`, { skip }, () => {
    assertWaiters(recordWaits([optimised], options()), WAITERS);
  });

  test(`${name}: without stacks, locks are still told from conditions`, { skip }, () => {
    const file = recordWaits([optimised], options(), ["--call-stack", "none"]);
    const threadsAt = (lock) => {
      const flags = ["--by", "thread", "--where", `lock=${lock}`];
      return report(file, flags).rows.length;
    };
    assert.deepEqual(["index_lock", "queue_lock", "table_lock"].map(threadsAt), [1, 2, 2]);
  });

  test(`${name}: the C++ library`, { skip: skip || needsProgram("g++") }, () => {
    assertWaiters(recordWaits([cpp()], options()), {
      lock_stripe: ["lock", "futex", "store::cache.stripes[2]"],
      lock_shared: ["lock", "futex", "store::cache.guard"],
      wait_on_condition: ["condition", "futex"],
      wait_for_future: ["condition", "futex"],
      sleep_long: ["sleep", /nanosleep/],
      join_thread: ["child", "futex"],
    });
  });

  test(`${name}: a stop is not the call that it interrupts, which goes on`, { skip }, () => {
    const script = `sleep 0.9 | cat & reader=$!
      sleeper=$(sleep 0.1; pgrep -P $$ -x sleep)
      kill -STOP $reader $sleeper; sleep 0.3; kill -CONT $reader $sleeper; wait`;
    const file = recordWaits(["sh", "-c", script], options());
    const waited = Object.fromEntries(
      ranking(file, "reason").map((row) => [row.reason, row.total]),
    );
    assert.ok(waited.other > 500 * MS, JSON.stringify(waited));
    assert.ok(waited.sleep > 450 * MS && waited.pipe > 200 * MS, JSON.stringify(waited));
    assert.ok(!ranking(file, "syscall").some((row) => row.syscall === "restart_syscall"));
  });

  test(`${name}: a shell pipeline`, { skip }, () => {
    const file = recordWaits(["sh", "-c", "sleep 0.3 | cat"], options());
    const long = ranking(file, "reason").filter((row) => row.total > 100 * MS);
    const reasons = long.map((row) => row.reason);
    for (const reason of ["child", "pipe", "sleep"]) assert.ok(reasons.includes(reason), reason);
  });
}

let builtCpp;
function cpp() {
  builtCpp ??= compile("waiters.cpp", ["-std=c++17", "-O1", "-g"]);
  return builtCpp;
}

test("polled stacks of unoptimised code are whole, or say so", { skip: needsPolling }, () => {
  const stacks = waitStacks(
    recordWaits([compile("waiters.c", ["-g", "-lutil"])], asOrdinaryUser()),
  );
  for (const name of Object.keys(WAITERS)) {
    const through = stacks.filter((line) => line.includes(`;${name};`));
    assert.ok(through.length, name);
    for (const line of through) assert.match(line, new RegExp(`^[^[].*;run_waiter;${name};`));
  }
  for (const line of stacks.filter((each) => each.includes("sleep_under_alloca")))
    assert.match(line, /^(\[truncated\]|.*;run_waiter);sleep_under_alloca;/);
});

test("threads that blocked before an attach", { skip: needsKernel }, async (t) => {
  const program = spawn(optimised, ["stay"]);
  t.after(() => program.stdin.end());
  await once(program.stdout, "data");
  const file = join(scratch(), "run.perfboard");
  output([
    "record",
    "-o",
    file,
    "--analysis",
    "wait",
    "--pid",
    `${program.pid}`,
    "--duration",
    "0.3",
  ]);
  assertWaiters(file, WAITERS);
});

test("locks of two processes differ, and those of two executions do not", {
  skip: needsKernel,
}, () => {
  const command = ["sh", "-c", `${optimised} & ${optimised}; wait`];
  const names = (file) =>
    ranking(file, "lock")
      .map((row) => row.lock.replace(/\d+/, "N"))
      .filter((lock) => lock.startsWith("queue_lock"))
      .sort();
  assert.deepEqual(names(recordWaits(command, {})), ["queue_lock", "queue_lock (pid N)"]);
  assert.deepEqual(names(recordWaits([optimised], {}, ["--repeat", "2"])), ["queue_lock"]);
});

test("writes that wait for the disk", { skip: needsKernel }, (t) => {
  const target = `of=${join(scratch(), "data")}`;
  const file = recordWaits(
    ["dd", "if=/dev/zero", target, "count=20", "oflag=sync", "status=none"],
    {},
  );
  const reasons = ranking(file, "reason", ["--where", "syscall=write"]);
  if (!reasons.length) return t.skip("this file system never makes a write wait");
  assert.equal(reasons[0].reason, "disk");
});

const PYTHON = "/usr/bin/python3";

test("Python", { skip: needsKernel || needsProgram(PYTHON) }, () => {
  const script = join(root, "tests/programs/waiters.py");
  const run = (way) => recordWaits([PYTHON, script, way], {});
  const reasons = (way) =>
    ranking(run(way), "reason")
      .filter((row) => row.total > 100 * MS)
      .map((row) => row.reason);
  const ofLoop = reasons("asyncio");
  assert.ok(ofLoop.includes("sleep"), `${ofLoop}`);
  assert.ok(reasons("lock").includes("lock"));
  assert.ok(!reasons("queue").includes("lock"));
  assert.ok(ranking(run("gil"), "lock").some((row) => row.lock === "GIL"));
});

test("a process that may not be looked into is timed, with a warning", {
  skip: needsPolling,
}, () => {
  const file = recordWaits([optimised, "closed"], asOrdinaryUser());
  const { message, remedy } = problem(report(file), "wait-stacks-closed");
  assert.match(message, /not dumpable/);
  assert.match(remedy, /root/);
  assert.ok(ranking(file, "reason")[0].total > 1000 * MS);
});
