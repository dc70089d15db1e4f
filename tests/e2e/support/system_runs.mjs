// System runs of machines that are not at hand.
import { writeRun } from "./generated_run.mjs";

const S = 1e9;
const GIB = 2 ** 30;
const LEVEL = 1;

/**
 * `busy(cpu, second)` is a share. The last disk is half busy, and process 1000 + n uses more
 * CPU time the higher n is. Each has `threads` threads.
 */
export function machineRun(options = {}) {
  const { cpus = 4, disks = 2, seconds = 8, processes = 3, threads = 2 } = options;
  const { busy = () => 0.25, governor = "performance", name = "worker" } = options;
  const strings = new Map([["", 0]]);
  const intern = (text) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const count = (length) => Array.from({ length }, (_, index) => index);
  const tables = { executions: [{ elapsed_ns: seconds * S, ending: 3 }], series: [], readings: [] };

  function add(series, subject, value, kind = 0) {
    const row = tables.series.push({ name: intern(series), subject: intern(subject), kind }) - 1;
    for (const second of count(seconds)) {
      const reading = { series: row, execution: 0, time_ns: (second + 1) * S, interval_ns: S };
      tables.readings.push({ ...reading, value: Math.round(value(second)) });
    }
  }
  for (const cpu of count(cpus)) {
    add("cpu.user-time", `${cpu}`, (second) => busy(cpu, second) * S);
    add("cpu.idle-time", `${cpu}`, (second) => (1 - busy(cpu, second)) * S);
    for (const part of ["system", "interrupt", "iowait", "steal"]) {
      add(`cpu.${part}-time`, `${cpu}`, () => 0);
    }
  }
  for (const disk of count(disks)) {
    const share = (disk + 1) / disks / 2;
    add("disk.busy-time", `nvme${disk}n1`, () => share * S);
    add("disk.writes", `nvme${disk}n1`, () => 100);
    add("disk.write-bytes", `nvme${disk}n1`, () => 409600);
    add("disk.write-time", `nvme${disk}n1`, () => share * S);
  }
  add("memory.total-bytes", "", () => 64 * GIB, LEVEL);
  add("machine.available-bytes", "", () => 48 * GIB, LEVEL);

  const rowOf = (pid, tid, title, share) => ({
    execution: 0,
    pid,
    tid,
    name: intern(title),
    account: intern("svc"),
    threads: tid ? 1 : threads,
    seen_ns: seconds * S,
    user_ns: Math.round(share * seconds * S),
    read_bytes: -1,
  });
  tables.processes = count(processes).flatMap((index) => {
    const [pid, share] = [1000 + index, (index + 1) / processes];
    const own = count(threads).map((n) => rowOf(pid, pid * 1000 + n, `pool-${n}`, share / threads));
    return [rowOf(pid, 0, `${name}${index}`, share), ...own];
  });
  return writeRun([...strings.keys()], tables, {
    run: { name: "machine", target: "the whole system" },
    task: { analysis: "system", system: true },
    recording: { target: "system" },
    machine: { hostname: "large" },
    configuration: {
      cpu: { online: cpus, governor },
      disks: count(disks).map((disk) => ({ name: `nvme${disk}n1`, size_bytes: 1024 * GIB })),
    },
  });
}
