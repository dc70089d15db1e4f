// Where findings lead, and which of them belong to a line of source.
import type { Finding } from "../api/findings";
import { baseName } from "./names";
import { runHref } from "./route";

const VIEW_LABELS: Record<string, string> = {
  functions: "See the functions",
  flame: "See the flame graph",
  timeline: "See the threads",
  memory: "See the cache line",
  processes: "See the processes",
  summary: "See the charts",
  waits: "See the waits",
};

/** The verdict has a panel of its own. */
export function listedFindings(findings: Finding[]): Finding[] {
  return findings.filter(({ verdict }) => !verdict);
}

export function findingHref(run: number, { link }: Finding): string | null {
  return link && runHref(run, link.view, link.parameters);
}

export function findingLinkLabel({ link, file, line }: Finding): string {
  if (link?.view === "source" && file && line) return `Go to ${baseName(file)}:${line}`;
  return VIEW_LABELS[link?.view ?? ""] ?? "See it";
}

export function findingsByLine(findings: Finding[], path: string): Map<number, Finding[]> {
  const byLine = new Map<number, Finding[]>();
  for (const finding of listedFindings(findings)) {
    if (finding.file !== path || finding.line === null) continue;
    byLine.set(finding.line, [...(byLine.get(finding.line) ?? []), finding]);
  }
  return byLine;
}
