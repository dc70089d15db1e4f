import type { VNode } from "preact";
import type { Comparison } from "../api/comparison";
import type { Summary } from "../api/types";
import { Notice, Problems } from "../components/notice";
import { Facts, Panel } from "../components/panel";
import {
  capitalize,
  formatDate,
  formatTime,
  formatValue,
  joinFacts,
  sentence,
} from "../logic/format";
import type { Fact } from "../logic/summary_facts";

function factsOf({ run, machine, recording, execution, metric, total }: Summary): Fact[] {
  const elapsed = recording?.simulator ? null : execution?.elapsed_ns;
  return [
    ["Total", `${formatValue(total, metric.unit)} of ${metric.name} (${metric.source})`],
    ["Target", run?.target],
    ["Imported from", recording?.imported],
    ["Started", run?.started_at ? formatDate(run.started_at, 0) : null],
    ["Elapsed", elapsed ? formatTime(elapsed) : null],
    ["Ending", recording?.imported ? null : execution?.text],
    ["Machine", joinFacts(machine?.hostname, machine?.cpu_model, machine?.kernel)],
  ];
}

export function RunOverview({ summary }: { summary: Summary }): VNode {
  return (
    <Panel title="Summary">
      {summary.findings.map(({ title, text, advice, verdict }, index) => (
        <p key={index}>
          <strong>{verdict ? text : `${title}.`}</strong> {!verdict && text}{" "}
          {advice && <span class="muted">Try: {advice}</span>}
        </p>
      ))}
      <Facts facts={factsOf(summary)} />
      <Problems problems={summary.quality.problems} tone="warning" />
    </Panel>
  );
}

export function ComparisonOverview({ comparison }: { comparison: Comparison }): VNode {
  const { verdict, text, reasons, notes, findings } = comparison;
  return (
    <>
      <Panel title="Summary">
        <p>
          <strong>{capitalize(verdict.replace("-", " "))}.</strong> {sentence(text)}
        </p>
        {[...reasons, ...notes].map((remark) => (
          <Notice key={remark} tone="info">
            {sentence(capitalize(remark))}
          </Notice>
        ))}
        {findings.map(({ kind, title, state }) => (
          <p key={kind}>
            {title}: <strong>{state}</strong>
          </p>
        ))}
      </Panel>
      <div class="report-pair">
        {(["baseline", "candidate"] as const).map((side) => (
          <Panel key={side} title={capitalize(side)}>
            <Facts facts={factsOf(comparison[side])} />
            <Problems problems={comparison[side].quality.problems} tone="warning" />
          </Panel>
        ))}
      </div>
    </>
  );
}
