import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { SourceTag } from "../../components/labels";
import { type NoticeTone, ProblemNotice } from "../../components/notice";
import { Facts, Panel, Stat } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { formatCount, formatTime, formatValue, metricLabel } from "../../logic/format";
import { endingLabel, endingRemark } from "../../logic/run_status";
import { NO_FILTERS } from "../../logic/selection";
import {
  eventText,
  machineFacts,
  sampledText,
  settingFacts,
  threadsText,
} from "../../logic/summary_facts";
import { startsProgram, targetOf } from "../../logic/targets";
import { useResult, type ViewProps } from "../run/view";
import { Counters } from "./counters";
import { CpuChart } from "./cpu_chart";
import { ProgramOutput } from "./program_output";
import { QualityReport } from "./quality_report";
import { TopFunctions } from "./top_functions";

// How the program ended colours everything else, so these problems come first on the page.
const ENDING_TONES: Record<string, NoticeTone> = {
  crashed: "danger",
  "while-failed": "warning",
  "exit-status": "warning",
};

function Headline({ summary }: { summary: Summary }): VNode {
  const { execution, metric } = summary;
  const target = summary.recording?.target ?? "launch";
  return (
    <dl class="card stats">
      <Stat label="Elapsed" value={formatTime(execution?.elapsed_ns)}>
        {threadsText(summary)}
      </Stat>
      <Stat label={metricLabel(metric.name)} value={formatValue(summary.total, metric.unit)}>
        {sampledText(summary.recording)} <SourceTag metric={metric} />
      </Stat>
      <Stat label="User time" value={formatTime(execution?.user_ns)}>
        in user mode
      </Stat>
      <Stat label="System time" value={formatTime(execution?.system_ns)}>
        in the kernel
      </Stat>
      <Stat label="Samples" value={formatCount(summary.samples)}>
        {eventText(summary.recording)}
      </Stat>
      <Stat label={target === "launch" ? "Exit status" : "Ending"} value={endingLabel(execution)}>
        <span title={execution?.text}>{endingRemark(execution, target)}</span>
      </Stat>
    </dl>
  );
}

interface Props {
  summary: Summary;
  view: ViewProps;
  isPartial: boolean;
}

function Details({ summary, view: { run, task }, isPartial }: Props): VNode {
  const options = useTaskOptions();
  const isFile = useLogin().viewedRuns > 0;
  const hasOutput = !isPartial && !isFile && startsProgram(targetOf(task.spec).kind, task.spec);
  return (
    <>
      <div class="summary-details">
        {!isPartial && <Counters summary={summary} />}
        <Panel title="Settings">
          <Facts facts={settingFacts(summary, options)} />
        </Panel>
        <Panel title="Machine">
          <Facts facts={machineFacts(summary.machine)} />
        </Panel>
      </div>
      {hasOutput && run.can_manage && <ProgramOutput run={run} />}
      {hasOutput && !run.can_manage && (
        <p class="muted">Only the task's owner and admins see the program's output.</p>
      )}
    </>
  );
}

/** What is known only at the end, such as the times and the counters, waits for the end. */
function SummaryView({ summary, view, isPartial }: Props): VNode {
  const { run, task } = view;
  const ending = summary.quality.problems.find(({ kind }) => kind in ENDING_TONES);
  return (
    <div class="stack">
      {run.error && <ProblemNotice tone="danger" problem={run.error} />}
      {ending && <ProblemNotice tone={ENDING_TONES[ending.kind] ?? "warning"} problem={ending} />}
      {!isPartial && <Headline summary={summary} />}
      <div class="summary-columns">
        <TopFunctions summary={summary} view={view} />
        <CpuChart summary={summary} />
      </div>
      <QualityReport summary={summary} task={task} isPartial={isPartial} except={ending} />
      <Details summary={summary} view={view} isPartial={isPartial} />
    </div>
  );
}

export function SummaryTab(view: ViewProps): VNode {
  const summary = useResult<Summary>(view, "summary", NO_FILTERS);
  return (
    <Loaded resource={summary}>
      {(data) => <SummaryView summary={data} view={view} isPartial={summary.isPartial} />}
    </Loaded>
  );
}
