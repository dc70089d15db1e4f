import type { FunctionComponent, VNode } from "preact";
import type { Run, Spec, Task } from "../../api/types";
import { Button } from "../../components/button";
import { ScheduleBar } from "../../components/schedule_facts";
import { Empty, Loaded, Loading, NotFound } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { pollDelay, useResource, useRun } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { analysisOf, hasCounters, onlyCounts, watchesMachine } from "../../logic/analyses";
import type { Route } from "../../logic/route";
import { isActive, isUnreachable, runTitle } from "../../logic/run_status";
import { turnDelay } from "../../logic/schedules";
import { CountersTab } from "../counters/counters_tab";
import { OnlyCounts } from "../counters/only_counts";
import { FunctionsTab } from "../functions/functions_tab";
import { MemoryTab } from "../memory/memory_tab";
import { RegionsTab } from "../regions/regions_tab";
import { useRegions } from "../regions/use_regions";
import { SourceTab } from "../source/source_tab";
import { SummaryTab } from "../summary/summary_tab";
import { ConfigurationTab } from "../system/configuration_tab";
import { OverviewTab } from "../system/overview_tab";
import { ProcessesTab } from "../system/processes_tab";
import { FlameTab, TreeTab } from "../trees/run_tabs";
import { WaitsTab } from "../waits/waits_tab";
import { HistoryTab } from "./history_tab";
import { LiveBar } from "./live_bar";
import { NoResult } from "./no_result";
import { RoundBar } from "./round_bar";
import { RunHeader } from "./run_header";
import { SelectionPanel } from "./selection_panel";
import { UnreachableNotice } from "./unreachable_notice";
import { useSpec } from "./use_analysis";
import { tabHref, type ViewProps } from "./view";

interface Tab {
  /** Its part of the URL. */
  name: string;
  label: string;
  View: FunctionComponent<ViewProps>;
  needsResult: boolean;
  /** Whether it shows the selection, and not the whole run. */
  isFiltered?: boolean;
  /** The only analysis that has it. Such a view has a metric of its own. */
  analysis?: string;
}

const HISTORY_TAB: Tab = { name: "history", label: "Runs", View: HistoryTab, needsResult: false };

const TABS: Tab[] = [
  { name: "summary", label: "Summary", View: SummaryTab, needsResult: true },
  { name: "regions", label: "Regions", View: RegionsTab, needsResult: true },
  {
    name: "waits",
    label: "Waits",
    View: WaitsTab,
    needsResult: true,
    isFiltered: true,
    analysis: "wait",
  },
  {
    name: "memory",
    label: "Memory",
    View: MemoryTab,
    needsResult: true,
    isFiltered: true,
    analysis: "memory",
  },
  {
    name: "functions",
    label: "Functions",
    View: FunctionsTab,
    needsResult: true,
    isFiltered: true,
  },
  { name: "flame", label: "Flame graph", View: FlameTab, needsResult: true, isFiltered: true },
  { name: "tree", label: "Call tree", View: TreeTab, needsResult: true, isFiltered: true },
  { name: "source", label: "Source", View: SourceTab, needsResult: true, isFiltered: true },
  HISTORY_TAB,
];

const COUNTERS_TAB: Tab = {
  name: "counters",
  label: "Counters",
  View: CountersTab,
  needsResult: true,
};

const SYSTEM_TABS: Tab[] = [
  { name: "summary", label: "Overview", View: OverviewTab, needsResult: true },
  { name: "processes", label: "Processes", View: ProcessesTab, needsResult: true },
  { name: "configuration", label: "Configuration", View: ConfigurationTab, needsResult: true },
  HISTORY_TAB,
];

const SCHEDULE_POLL_MS = 30_000;

/** The views that such a run answers to. It opens on the first. */
function tabsFor(spec: Spec): Tab[] {
  const analysis = analysisOf(spec);
  if (watchesMachine(analysis)) return SYSTEM_TABS;
  if (!hasCounters(spec)) return TABS;
  const others = TABS.map((tab) =>
    tab.isFiltered && onlyCounts(spec) ? { ...tab, View: OnlyCounts, isFiltered: false } : tab,
  );
  others.splice(analysis === "counters" ? 0 : 1, 0, COUNTERS_TAB);
  return others;
}

function absenceOf(tab: Tab): string {
  if (tab === COUNTERS_TAB) return "Only a counters run or a simulated run has one.";
  return TABS.includes(tab)
    ? "It is a system run, with figures of a machine and no functions."
    : "Only a system run has one.";
}

/** A link may name a view that only runs of another analysis have. */
function MissingTab({ name, view }: { name: string; view: ViewProps }): VNode {
  const tab = [...TABS, COUNTERS_TAB, ...SYSTEM_TABS].find((each) => each.name === name);
  if (!tab) return <NotFound />;
  const back = <Button label="See this run" href={tabHref(view, "summary")} />;
  return (
    <Empty title={`This run has no ${tab.label} view`} actions={back}>
      {absenceOf(tab)}
    </Empty>
  );
}

function RunTabs(view: ViewProps): VNode {
  const { run, task, route } = view;
  const isFile = useLogin().viewedRuns > 0;
  const spec = useSpec(view);
  const analysis = spec && analysisOf(spec);
  const own = tabsFor(spec ?? {});
  const first = own[0]?.name ?? "summary";
  const name = route.path[2] ?? first;
  const current = own.find((tab) => tab.name === name);
  const hasResult = run.has_data;
  const regions = useRegions(view, !hasResult || own === SYSTEM_TABS).data?.regions ?? [];
  const tabs = own
    .filter((tab) => tab.name !== "regions" || regions.length > 0 || tab === current)
    .filter((tab) => hasResult || !tab.needsResult || tab.name === first)
    .filter((tab) => !isFile || tab.needsResult)
    .filter((tab) => !tab.analysis || tab.analysis === analysis);

  if (!analysis && hasResult) return <Loading />;
  if (!current) return <MissingTab name={name} view={view} />;
  return (
    <>
      <nav class="tabs" aria-label="Views of the run">
        {tabs.map((tab) => (
          <a
            key={tab.name}
            href={tabHref(view, tab.name)}
            aria-current={tab === current ? "page" : undefined}
          >
            {tab.label}
            {tab.name === "history" && <span class="tag">{task.run_count}</span>}
          </a>
        ))}
      </nav>
      {task.schedule && [first, "summary", "history"].includes(name) && (
        <ScheduleBar schedule={task.schedule} onChanged={view.onChanged} />
      )}
      {isUnreachable(run) ? (
        <UnreachableNotice {...view} />
      ) : (
        current.needsResult && hasResult && isActive(run) && <LiveBar {...view} />
      )}
      {current.isFiltered && hasResult && (
        <SelectionPanel {...view} regions={regions} hasFixedMetric={Boolean(current.analysis)} />
      )}
      {current.needsResult && !hasResult ? <NoResult {...view} /> : <current.View {...view} />}
    </>
  );
}

function RunView({
  run,
  route,
  onChanged,
}: {
  run: Run;
  route: Route;
  onChanged: () => void;
}): VNode {
  const task = useResource<Task>(`tasks/${run.task}?run=${run.id}`, {
    version: run.state,
    poll: (data) => {
      const delay = pollDelay(data.latest_runs);
      if (delay) return 2 * delay;
      return data.schedule?.next_at ? turnDelay(data.schedule, SCHEDULE_POLL_MS) : null;
    },
  });
  const reload = (): void => {
    task.reload();
    onChanged();
  };
  return (
    <Loaded resource={task}>
      {(data) => (
        <>
          <RunHeader run={run} task={data} route={route} onChanged={reload} />
          <RoundBar run={run} task={data} tab={route.path[2]} />
          <RunTabs run={run} task={data} route={route} onChanged={reload} />
        </>
      )}
    </Loaded>
  );
}

export function RunPage({ id, route }: { id: number; route: Route }): VNode {
  const run = useRun(id);
  useTitle(run.data && runTitle(run.data));
  return (
    <Loaded resource={run}>
      {(data) => <RunView run={data} route={route} onChanged={run.reload} />}
    </Loaded>
  );
}
