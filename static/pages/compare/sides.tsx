// The two cards of a comparison, one for each run.
import type { ComponentChildren, VNode } from "preact";
import type { Comparison, Run, Summary } from "../../api/types";
import { Bar, RunBadge, SourceTag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { ProblemNotice } from "../../components/notice";
import { Stat } from "../../components/panel";
import { RunOutcome } from "../../components/run_progress";
import {
  capitalize,
  formatCount,
  formatDate,
  formatDifference,
  formatTime,
  formatValue,
  joinFacts,
  type Maybe,
  metricLabel,
  plural,
} from "../../logic/format";
import { runHref } from "../../logic/route";
import { runTitle } from "../../logic/run_status";
import { eventText, sampledText } from "../../logic/summary_facts";

interface SideProps {
  side: "baseline" | "candidate";
  run: Run;
}

const TIMES = [
  ["Elapsed", "elapsed_ns"],
  ["User", "user_ns"],
  ["System", "system_ns"],
] as const;

function Side({ side, run, children }: SideProps & { children: ComponentChildren }): VNode {
  return (
    <section class="card side" aria-label={capitalize(side)}>
      <header>
        <span class="side-role">{capitalize(side)}</span>
        <h2>
          <a href={runHref(run.id)} title={run.name}>
            {runTitle(run)}
          </a>
        </h2>
        <span class="muted from-medium">{formatDate(run.started_at ?? run.created_at)}</span>
        <RunBadge run={run} />
      </header>
      {children}
    </section>
  );
}

export function PendingSide({ side, run }: SideProps): VNode {
  return (
    <Side side={side} run={run}>
      {run.error ? <ProblemNotice tone="danger" problem={run.error} /> : <RunOutcome run={run} />}
    </Side>
  );
}

function conditions(summary: Summary): string {
  return joinFacts(
    summary.execution?.text && capitalize(summary.execution.text),
    eventText(summary.recording),
    summary.recording?.range !== "all" && sampledText(summary.recording),
    summary.ipc !== null && `IPC ${summary.ipc.toFixed(2)}`,
    summary.machine?.hostname,
  );
}

export function SummarySide({
  side,
  run,
  comparison,
}: SideProps & { comparison: Comparison }): VNode {
  const { baseline, candidate } = comparison;
  const summary = comparison[side];
  const { metric, quality } = summary;
  const isSameMetric = baseline.metric.name === candidate.metric.name;

  const change = (after: Maybe, before: Maybe, unit: string): string | false =>
    side === "candidate" &&
    after != null &&
    before != null &&
    formatDifference(after - before, unit);

  return (
    <Side side={side} run={run}>
      <div class="muted">
        <LongName name={summary.run?.target ?? ""} />
      </div>
      <dl class="stats">
        <Stat label={metricLabel(metric.name)} value={formatValue(summary.total, metric.unit)}>
          {isSameMetric && change(summary.total, baseline.total, metric.unit)}{" "}
          <SourceTag metric={metric} />
        </Stat>
        {TIMES.map(([label, key]) => (
          <Stat key={key} label={label} value={formatTime(summary.execution?.[key])}>
            {change(summary.execution?.[key], baseline.execution?.[key], "ns")}
          </Stat>
        ))}
        <Stat label="Samples" value={formatCount(summary.samples)} />
      </dl>
      {isSameMetric && (
        <Bar share={summary.total / Math.max(baseline.total, candidate.total)} look="heat" />
      )}
      <p class="footnote">
        {conditions(summary)}
        {quality.problems.length > 0 && (
          <>
            {" · "}
            <a
              href={runHref(run.id)}
              title={quality.problems.map(({ message }) => message).join("\n")}
            >
              {plural(quality.problems.length, "warning")}
            </a>
          </>
        )}
      </p>
    </Side>
  );
}
