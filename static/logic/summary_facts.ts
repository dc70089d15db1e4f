// A run's facts in words, for its summary and for comparisons.
import type { Machine, Recording, Spec, Summary, TaskOption } from "../api/types";
import type { Idle } from "../api/waits";
import { onlyCounts } from "./analyses";
import { formatBytes, formatCount, formatTime, formatValue, joinFacts, plural } from "./format";
import { weighsWaits } from "./metrics";
import { optionsFor, targetOf } from "./targets";
import { fieldText, hiddenVariables } from "./task_form";

export type Fact = [label: string, value: string | null | undefined];

const TARGET_LABELS = { launch: "Command", attach: "Attached to", system: "Target" };

/** How the summary's metric was sampled. */
export function eventText({ recording, metric, quality }: Summary): string {
  const named = quality.events?.find(({ name }) => name === metric.name);
  if (named?.takes_each) return `${named.name}, each as it happens`;
  if (!recording?.event) return "";
  const names: Record<string, string> = { "cpu-clock": "CPU timer", cycles: "CPU cycles" };
  const rate = recording.frequency_hz ? ` at ${formatCount(recording.frequency_hz)} Hz` : "";
  return (named?.name ?? names[recording.event] ?? recording.event) + rate;
}

/** What a total of samples covers. */
export function sampledText(recording: Recording | null): string {
  const isPartial = recording?.range === "user" || recording?.range === "kernel";
  const mode = isPartial ? `in ${recording.range} mode` : "";
  return recording?.simulator || recording?.summed ? mode : `sampled ${mode}`.trim();
}

/** Whether its number of samples says anything. Those of a simulation are sums for instructions. */
export function isSampled({ recording, task, metric }: Summary): boolean {
  return (
    !recording?.simulator &&
    !recording?.summed &&
    !onlyCounts(task ?? {}) &&
    !weighsWaits(metric.name)
  );
}

/** What a total of waits covers. */
export function idleText(idle: Idle | null): string {
  if (!idle?.total) return "of all threads";
  return `${idle.included ? "with" : "without"} ${formatTime(idle.total)} idle`;
}

export function machineFacts(machine: Machine | null): Fact[] {
  const { hostname, os, kernel, arch, cpu_model, cpus, memory_bytes, virtual } = machine ?? {};
  return [
    ["Host", joinFacts(hostname, virtual && "virtual machine")],
    ["Processor", cpu_model],
    ["CPUs", joinFacts(cpus !== undefined && formatCount(cpus), arch)],
    ["Memory", memory_bytes ? formatBytes(memory_bytes) : null],
    ["System", os],
    ["Kernel", kernel],
  ];
}

function settingText(option: TaskOption, spec: Spec): string {
  if (option.kind === "environment") return hiddenVariables(spec).join(", ");
  const value = spec[option.field];
  if (value == null) return "";
  if (option.kind === "switch") return value ? "On" : "";
  if (option.kind === "megabytes") return `${value} MB`;
  if (option.kind === "seconds") return `${value} s`;
  return option.choices?.find((choice) => choice.value === value)?.label ?? fieldText(value);
}

/** What was really done; where that is not what the task asked for, both. */
export function settingFacts(summary: Summary, options: TaskOption[]): Fact[] {
  const asked = summary.task ?? {};
  const done: Spec = { ...asked, call_stack: summary.recording?.call_stack ?? asked.call_stack };
  done.range = summary.recording?.range ?? asked.range;

  const skipped = summary.recording?.skipped_records;
  const target = targetOf(asked);
  const inTargetText = ["command", "arguments", target.by, "cpus", "cgroup"];
  const shownElsewhere = [
    "analysis",
    "name",
    "frequency_hz",
    "repeat",
    "work_count",
    "work_unit",
    ...inTargetText,
  ];
  const settings = optionsFor(options, target, asked)
    .filter((option) => !shownElsewhere.includes(option.field))
    .map((option): Fact => {
      const wanted = settingText(option, asked);
      const actual = settingText(option, done);
      const differs = wanted && wanted !== actual;
      return [option.label, differs ? `${actual} (asked for: ${wanted})` : actual];
    });
  return [
    [TARGET_LABELS[target.kind], summary.run?.target],
    ["Sampled event", eventText(summary)],
    ["Simulator", summary.recording?.simulator],
    ["Imported from", summary.recording?.imported],
    ["Unused records", skipped ? `${formatCount(skipped)} skipped` : null],
    ...settings,
    ["OS account", summary.recording?.account],
  ];
}

export function threadsText({ processes, threads }: Summary): string {
  if (!processes || !threads) return "";
  return `${plural(threads, "thread")} in ${plural(processes, "process", "processes")}`;
}

export interface CounterLine {
  name: string;
  /** Null if it could not be measured. */
  value: string | null;
  /** "estimated" or "simulated"; null for a measured value. */
  caveat: string | null;
  note: string | null;
}

/** The counters, with IPC after the instructions that it comes from. */
export function counterLines({ counters, ipc }: Summary): CounterLine[] {
  const lines = counters.map(({ name, value, unit, source, note }): CounterLine => {
    const isKnown = source !== "unavailable" && value !== null;
    return {
      name,
      value: isKnown ? formatValue(value, unit) : null,
      caveat: isKnown && source !== "measured" ? source : null,
      note,
    };
  });
  const inputs = lines.filter((line) => line.name === "cycles" || line.name === "instructions");
  const place = lines.map((line) => inputs.includes(line)).lastIndexOf(true) + 1 || lines.length;
  lines.splice(place, 0, {
    name: "IPC",
    value: ipc === null ? null : ipc.toFixed(2),
    caveat: ipc === null ? null : (inputs.find((line) => line.caveat)?.caveat ?? null),
    note: ipc === null ? (inputs.find((line) => line.value === null)?.note ?? null) : null,
  });
  return lines;
}
