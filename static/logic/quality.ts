// How far a run can be trusted, in words. A figure that is not known is left out or said to be so.
import type { SampledEvent } from "../api/columns";
import type { Quality, Summary } from "../api/types";
import { formatBytes, formatCount, formatShare, formatTime, joinFacts, plural } from "./format";

export interface Figure {
  label: string;
  /** Null if it was not measured. */
  value: string | null;
  meaning: string;
}

const MODULES_LISTED = 8;

function known(value: number | null | undefined, format: (value: number) => string): string | null {
  return value == null ? null : format(value);
}

export function qualityLine({ complete_stacks, named_samples, lost_samples }: Quality): string {
  return joinFacts(
    known(complete_stacks, (share) => `${formatShare(share)} whole stacks`),
    known(named_samples, (share) => `${formatShare(share)} named`),
    known(lost_samples, (count) => `${plural(count, "sample")} lost`),
  );
}

function coverage({ sampled_ns, accounted_ns }: Quality): string | null {
  if (sampled_ns == null || !accounted_ns) return null;
  const share = formatShare(sampled_ns / accounted_ns);
  return `${formatTime(sampled_ns)} of ${formatTime(accounted_ns)} (${share})`;
}

function bareModules({ modules_without_debug_info: modules }: Quality): string | null {
  if (!modules) return null;
  const listed = modules.slice(0, MODULES_LISTED);
  const texts = listed.map(({ module, share }) => `${module} (${formatShare(share)})`);
  if (listed.length < modules.length) texts.push(`and ${modules.length - listed.length} more`);
  return texts.join(", ") || "None";
}

function recorderCost({ recorder_cpu_ns, recorder_peak_bytes }: Quality): string | null {
  const cpu = known(recorder_cpu_ns, (ns) => `${formatTime(ns)} of CPU`);
  const memory = known(recorder_peak_bytes, (bytes) => `${formatBytes(bytes)} at most`);
  return joinFacts(cpu, memory) || null;
}

function eventFigure(event: SampledEvent): Figure {
  const { name, counted, sampled, estimated, coverage: share, lost_samples, throttles } = event;
  return {
    label: name,
    value: joinFacts(
      `${formatCount(sampled)} of ${formatCount(counted)}`,
      estimated > 0 && `${formatCount(estimated)} estimated in floods`,
      share < 1 && `counted ${formatShare(share)} of the time`,
      lost_samples > 0 && `${plural(lost_samples, "sample")} lost`,
      throttles > 0 && `throttled ${plural(throttles, "time")}`,
    ),
    meaning: `The sum of its samples, against its count. ${event.exact ? "No skid." : "Its samples skid."}`,
  };
}

export function qualityFigures({ quality }: Summary): Figure[] {
  return [
    {
      label: "Whole stacks",
      value: known(quality.complete_stacks, formatShare),
      meaning: "Stacks that reach their root. Cut ones lower the totals.",
    },
    {
      label: "Named samples",
      value: known(quality.named_samples, formatShare),
      meaning: "Samples in a function whose name is known.",
    },
    {
      label: "Lost samples",
      value: known(quality.lost_samples, formatCount),
      meaning: "Dropped because the recorder fell behind.",
    },
    {
      label: "Throttling",
      value: known(quality.throttles, (count) => (count ? plural(count, "time") : "None")),
      meaning: "The kernel pauses sampling that comes too fast.",
    },
    {
      label: "Sampled time",
      value: coverage(quality),
      meaning: "The sum of the samples, against the kernel's own accounting.",
    },
    ...(quality.events ?? []).map(eventFigure),
    {
      label: "Steal time",
      value: known(quality.steal_share, formatShare),
      meaning: "CPU time that a hypervisor gave to other machines.",
    },
    {
      label: "Without debug info",
      value: bareModules(quality),
      meaning: "Modules that have no source lines, with their shares of the run.",
    },
    {
      label: "Recorder's cost",
      value: recorderCost(quality),
      meaning: "Perfboard's own CPU time and memory, beside the target's.",
    },
  ];
}
