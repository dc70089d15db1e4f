import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { SourceTag } from "../../components/labels";
import { type NoticeTone, ProblemNotice } from "../../components/notice";
import { Facts, Panel, Stat } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useTaskOptions } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { formatCount, formatTime, formatValue, metricLabel } from "../../logic/format";
import { endingLabel } from "../../logic/run_status";
import {
  eventText,
  machineFacts,
  sampledText,
  settingFacts,
  threadsText,
} from "../../logic/summary_facts";
import { resultPath, type ViewProps } from "../run/view";
import { Counters } from "./counters";
import { CpuChart } from "./cpu_chart";
import { ProgramOutput } from "./program_output";
import { QualityReport } from "./quality_report";
import { TopFunctions } from "./top_functions";

// How the program ended colours everything else, so these problems come first on the page.
const ENDING_TONES: Record<string, NoticeTone> = { crashed: "danger", "exit-status": "warning" };

function Headline({ summary }: { summary: Summary }): VNode {
  const { execution, metric } = summary;
  return (
    <dl class="card stats">
      <Stat label="Elapsed" value={formatTime(execution?.elapsed_ns)}>
        {threadsText(summary)}
      </Stat>
      <Stat label={metricLabel(metric.name)} value={formatValue(summary.total, metric.unit)}>
        {sampledText(summary.recording)} <SourceTag metric={metric} />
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
        <span title={execution?.text}>{execution?.text.replace(/^The program /, "")}</span>
      </Stat>
    </dl>
  );
}

function SummaryView({ summary, view }: { summary: Summary; view: ViewProps }): VNode {
  const options = useTaskOptions();
  const { run } = view;
  const ending = summary.quality.problems.find(({ kind }) => kind in ENDING_TONES);
  return (
    <div class="stack">
      {run.error && <ProblemNotice tone="danger" problem={run.error} />}
      {ending && <ProblemNotice tone={ENDING_TONES[ending.kind] ?? "warning"} problem={ending} />}
      <Headline summary={summary} />
      <div class="summary-columns">
        <TopFunctions summary={summary} view={view} />
        <CpuChart summary={summary} />
      </div>
      <QualityReport summary={summary} except={ending} />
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
