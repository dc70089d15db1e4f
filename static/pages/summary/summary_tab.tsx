import type { VNode } from "preact";
import type { Execution, Summary } from "../../api/types";
import { SourceTag } from "../../components/labels";
import { Notice, ProblemNotice } from "../../components/notice";
import { Facts, Panel, Stat } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useTaskOptions } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import {
  capitalize,
  formatCount,
  formatTime,
  formatValue,
  metricLabel,
  sentence,
} from "../../logic/format";
import { badEnding, endingLabel } from "../../logic/run_status";
import { eventText, machineFacts, settingFacts, threadsText } from "../../logic/summary_facts";
import { resultPath, type ViewProps } from "../run/view";
import { Counters } from "./counters";
import { CpuChart } from "./cpu_chart";
import { ProgramOutput } from "./program_output";
import { QualityReport } from "./quality_report";
import { TopFunctions } from "./top_functions";

function EndingNotice({ execution }: { execution: Execution }): VNode | null {
  const bad = badEnding(execution);
  if (!bad) return null;
  return (
    <Notice
      tone={bad.tone === "danger" ? "danger" : "warning"}
      title={sentence(capitalize(execution.text))}
    >
      The profile covers the time until then, so it may not show the program's real work.
    </Notice>
  );
}

function Headline({ summary }: { summary: Summary }): VNode {
  const { execution, metric } = summary;
  return (
    <dl class="card stats">
      <Stat label="Elapsed" value={formatTime(execution?.elapsed_ns)}>
        {threadsText(summary)}
      </Stat>
      <Stat label={metricLabel(metric.name)} value={formatValue(summary.total, metric.unit)}>
        from the samples <SourceTag metric={metric} />
      </Stat>
      <Stat label="User time" value={formatTime(execution?.user_ns)}>
        in the program's code
      </Stat>
      <Stat label="System time" value={formatTime(execution?.system_ns)}>
        in the kernel
      </Stat>
      <Stat label="Samples" value={formatCount(summary.samples)}>
        {eventText(summary.recording)}
      </Stat>
      <Stat label="Exit status" value={endingLabel(execution)}>
        <span title={execution?.text}>{execution?.text}</span>
      </Stat>
    </dl>
  );
}

function SummaryView({ summary, view }: { summary: Summary; view: ViewProps }): VNode {
  const options = useTaskOptions();
  const { run } = view;
  return (
    <div class="stack">
      {run.error && <ProblemNotice tone="danger" problem={run.error} />}
      {summary.execution && <EndingNotice execution={summary.execution} />}
      <Headline summary={summary} />
      <div class="summary-columns">
        <TopFunctions summary={summary} view={view} />
        <div class="stack">
          <QualityReport summary={summary} />
          <CpuChart timeline={summary.timeline} />
        </div>
      </div>
      <div class="summary-details">
        <Counters summary={summary} />
        <Panel title="Settings">
          <Facts facts={settingFacts(summary, options)} />
        </Panel>
        <Panel title="Machine">
          <Facts facts={machineFacts(summary.machine)} />
        </Panel>
      </div>
      {run.can_manage ? (
        <ProgramOutput run={run} />
      ) : (
        <p class="muted">Only the task's owner and admins see the program's output.</p>
      )}
    </div>
  );
}

export function SummaryTab(view: ViewProps): VNode {
  const summary = useResource<Summary>(resultPath(view, "summary"));
  return <Loaded resource={summary}>{(data) => <SummaryView summary={data} view={view} />}</Loaded>;
}
