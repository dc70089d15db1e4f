// How cache lines, accesses and their patterns are put in words.
import type {
  Access,
  LineOffset,
  Memory,
  Pattern,
  SharedLine,
  SharingKind,
  Site,
  ThreadGroup,
} from "../api/memory";
import { formatCount, formatShare, joinFacts, plural } from "./format";
import type { Params } from "./route";

interface SharingLook {
  label: string;
  tone: string;
  help: string;
}

export const SHARING_LOOKS: Record<SharingKind, SharingLook> = {
  "false-sharing": {
    label: "False sharing",
    tone: "worse",
    help: "The threads use different bytes, yet each write takes the whole line from the others. Padding cures it.",
  },
  "true-sharing": {
    label: "True sharing",
    tone: "info",
    help: "The threads use the same bytes. Padding will not help: share less, or less often.",
  },
  mixed: {
    label: "Mixed",
    tone: "warning",
    help: "Some bytes are truly shared, and others only lie beside them. Padding cures the second part.",
  },
  unclear: {
    label: "Unclear",
    tone: "neutral",
    help: "Too few accesses were seen to tell false sharing from true. Record for longer.",
  },
};

export function accessLabel({ reads, writes, atomic }: Access): string {
  if (!writes) return "read";
  if (atomic) return "atomic write";
  return reads ? "read, write" : "write";
}

export function accessLetters({ reads, writes }: Access): string {
  return `${reads ? "R" : ""}${writes ? "W" : ""}`;
}

export function groupLabel({ entry, threads, tid }: ThreadGroup): [name: string, detail: string] {
  return [entry, threads === 1 ? `thread ${tid}` : plural(threads, "thread")];
}

export function offsetLabel({ offset, size, name }: LineOffset): string {
  const bytes = size && size > 1 ? `bytes ${offset} to ${offset + size - 1}` : `byte ${offset}`;
  return name ? `${name}, ${bytes}` : bytes;
}

/** Addresses repeat between processes and executions. */
export function lineKey({ address, pid, execution }: SharedLine): string {
  return `${address} ${pid} ${execution}`;
}

export function lineParams({ address, pid, execution }: SharedLine): Params {
  return { cache_line: address, owner: `${pid}.${execution}` };
}

/** The line that a link names, or else the costliest. */
export function chosenLine(lines: SharedLine[], params: Params): SharedLine | undefined {
  const there = lines.filter(({ address }) => address === params.cache_line);
  return there.find((line) => lineParams(line).owner === params.owner) ?? there[0] ?? lines[0];
}

export interface SiteRow {
  key: string;
  field: LineOffset;
  site: Site;
  isFirst: boolean;
}

export function siteRows(line: SharedLine): SiteRow[] {
  return line.offsets.flatMap((field) =>
    field.sites.map((site, index) => ({
      key: `${field.offset}.${field.size}.${index}`,
      field,
      site,
      isFirst: index === 0,
    })),
  );
}

export function strideLabel({ stride_bytes }: Pattern): string {
  return stride_bytes === null ? "" : `${stride_bytes.toLocaleString("en-US")} B`;
}

export function usedLabel({ used_bytes }: Pattern, lineBytes: number): string {
  return used_bytes === null ? "" : `${used_bytes} of ${lineBytes} B`;
}

/** In a few letters, for the margin of the source. */
export function patternLabel(pattern: Pattern, lineBytes: number): string {
  if (pattern.kind === "sequential") return pattern.kind;
  return `${strideLabel(pattern) || pattern.kind}, ${pattern.used_bytes}/${lineBytes}`;
}

export function describePattern(pattern: Pattern, lineBytes: number): string {
  const { code_address, data, kind, stride_bytes } = pattern;
  return joinFacts(
    `${accessLabel(pattern)} at ${code_address}`,
    data,
    kind,
    stride_bytes !== null && `moves ${strideLabel(pattern)} each iteration`,
    `uses ${usedLabel(pattern, lineBytes)} fetched`,
  );
}

function notability({ wasteful, kind }: Pattern): number {
  return 2 * Number(wasteful) + Number(kind !== "sequential");
}

/** The patterns of a file's lines, the most notable first. */
export function patternsByLine(patterns: Pattern[], path: string): Map<number, Pattern[]> {
  const byLine = new Map<number, Pattern[]>();
  for (const pattern of [...patterns].sort((one, other) => notability(other) - notability(one))) {
    if (pattern.file !== path || pattern.line === null) continue;
    byLine.set(pattern.line, [...(byLine.get(pattern.line) ?? []), pattern]);
  }
  return byLine;
}

/** Where the results come from, and how much of the run they cover. */
export function evidenceText({ samples, address_share, hardware_samples }: Memory): string {
  return joinFacts(
    samples > 0 &&
      `Inferred from samples: ${formatShare(address_share)} of ${formatCount(samples)} gave an address`,
    hardware_samples > 0
      ? `Measured by hardware: ${plural(hardware_samples, "access", "accesses")}`
      : "None measured by hardware",
  );
}
