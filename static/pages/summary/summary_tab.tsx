import type { ComponentChildren, VNode } from "preact";
import type { SeriesSet } from "../../api/series";
import type { Summary } from "../../api/types";
import { SourceTag, Tag } from "../../components/labels";
import { type NoticeTone, ProblemNotice } from "../../components/notice";
import { Facts, Panel, Stat } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { onlyCounts } from "../../logic/analyses";
import { formatCount, formatValue, joinFacts, type Maybe } from "../../logic/format";
import { weighsWaits } from "../../logic/metrics";
import { endingLabel, endingRemark } from "../../logic/run_status";
import { NO_FILTERS } from "../../logic/selection";
import {
  eventText,
  idleText,
  isSampled,
  machineFacts,
  sampledText,
  settingFacts,
  threadsText,
} from "../../logic/summary_facts";
import { startsProgram, targetOf } from "../../logic/targets";
import { figureLabel } from "../../logic/trend";
import { TRIAGE_SERIES } from "../../logic/triage";
import { useResult, type ViewProps } from "../run/view";
import { Counters } from "./counters";
import { Executions } from "./executions";
import { FindingList } from "./finding_list";
import { LabelTotals } from "./label_totals";
import { ProgramOutput } from "./program_output";
import { QualityReport } from "./quality_report";
import { Remarks } from "./remarks";
import { MainCharts, MoreCharts } from "./time_charts";
import { TopFunctions } from "./top_functions";
import { TopRegions } from "./top_regions";
import { TopWaits } from "./top_waits";
import { TriagePanel } from "./triage_panel";

// How the program ended colours everything else, so these problems come first on the page.
export const ENDING_TONES: Record<string, NoticeTone> = {
  crashed: "danger",
  "while-failed": "warning",
  "exit-status": "warning",
};

interface TimeProps {
  summary: Summary;
  name: string;
  total: number | null | undefined;
  unit?: string;
  children: ComponentChildren;
}

/** A figure of the run; of a repeated one, its mean and spread over the executions. */
function FigureStat({ summary, name, total, unit = "ns", children }: TimeProps): VNode {
  const figure = summary.repeats?.figures.find((each) => each.name === name);
  if (!figure || figure.deviation === null) {
    return (
      <Stat label={figureLabel(name)} value={formatValue(total, unit)}>
        {children}
      </Stat>
    );
  }
  return (
    <Stat
      label={`${figureLabel(name)}, mean of ${figure.count}`}
      value={formatValue(figure.mean, unit)}
    >
      {joinFacts(`SD ${formatValue(figure.deviation, unit)}`, `${formatValue(total, unit)} in all`)}{" "}
      {figure.source !== "measured" && <Tag text={figure.source} />}
    </Stat>
  );
}

function Headline({ summary }: { summary: Summary }): VNode {
  const { execution, metric } = summary;
  const isOfWaits = weighsWaits(metric.name);
  const target = summary.recording?.target ?? "launch";
  const format = summary.recording?.imported;
  const timeStat = (name: string, total: Maybe, remark: string): VNode | false =>
    !summary.recording?.simulator &&
    !(format && total == null) && (
      <FigureStat summary={summary} name={name} total={total}>
        {remark}
      </FigureStat>
    );
  return (
    <dl class="card stats">
      {timeStat("elapsed", execution?.elapsed_ns, threadsText(summary))}
      {!onlyCounts(summary.task ?? {}) && (
        <FigureStat summary={summary} name={metric.name} total={summary.total} unit={metric.unit}>
          {isOfWaits ? idleText(summary.idle) : sampledText(summary.recording)}{" "}
          <SourceTag metric={metric} />
        </FigureStat>
      )}
      {timeStat("user-time", execution?.user_ns, "in user mode")}
      {timeStat("system-time", execution?.system_ns, "in the kernel")}
      {isSampled(summary) && (
        <Stat
          label={summary.repeats ? "Samples in all" : "Samples"}
          value={formatCount(summary.samples)}
        >
          {eventText(summary)}
        </Stat>
      )}
      {format ? (
        <Stat label="Imported from" value={format} />
      ) : (
        <Stat label={target === "launch" ? "Exit status" : "Ending"} value={endingLabel(execution)}>
          <span title={execution?.text}>{endingRemark(execution, target)}</span>
        </Stat>
      )}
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
  const machine = machineFacts(summary.machine);
  const isFile = useLogin().viewedRuns > 0;
  const hasOutput = !isPartial && !isFile && startsProgram(targetOf(task.spec).kind, task.spec);
  return (
    <>
      <div class="summary-details">
        {!isPartial && !summary.recording?.imported && <Counters summary={summary} />}
        <Panel title="Settings">
          <Facts facts={settingFacts(summary, options)} />
        </Panel>
        {machine.some(([, value]) => value) && (
          <Panel title="Machine">
            <Facts facts={machine} />
          </Panel>
        )}
      </div>
      {hasOutput && run.can_manage && <ProgramOutput run={run} />}
      {hasOutput && !run.can_manage && (
        <p class="muted">Only the task's owner and admins see the program's output.</p>
      )}
    </>
  );
}

function TopRows({ summary, view }: Omit<Props, "isPartial">): VNode | null {
  if (onlyCounts(summary.task ?? {})) return null;
  if (weighsWaits(summary.metric.name)) return <TopWaits view={view} />;
  return <TopFunctions summary={summary} view={view} />;
}

/** What is known only at the end, such as the times and the counters, waits for the end. */
function SummaryView({ summary, view, isPartial }: Props): VNode {
  const { run, task } = view;
  const series = useResult<SeriesSet>(view, "series", { ...NO_FILTERS, names: TRIAGE_SERIES });
  const ending = summary.quality.problems.find(({ kind }) => kind in ENDING_TONES);
  return (
    <div class="stack">
      {run.error && <ProblemNotice tone="danger" problem={run.error} />}
      {ending && <ProblemNotice tone={ENDING_TONES[ending.kind] ?? "warning"} problem={ending} />}
      {summary.triage && <TriagePanel triage={summary.triage} view={view} isPartial={isPartial} />}
      <FindingList summary={summary} view={view} isPartial={isPartial} />
      <Remarks run={run} summary={summary} />
      <TopRegions summary={summary} run={run.id} />
      <div class="summary-columns">
        <TopRows summary={summary} view={view} />
        <MainCharts summary={summary} series={series} view={view} />
      </div>
      {!isPartial && <Headline summary={summary} />}
      <QualityReport summary={summary} task={task} isPartial={isPartial} except={ending} />
      <LabelTotals summary={summary} run={run.id} />
      <MoreCharts series={series} />
      {summary.repeats && <Executions repeats={summary.repeats} view={view} />}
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
