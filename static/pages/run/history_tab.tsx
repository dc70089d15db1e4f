import type { VNode } from "preact";
import type { Trend, TrendPoint } from "../../api/run_types";
import { Button } from "../../components/button";
import { Panel } from "../../components/panel";
import { Select } from "../../components/select";
import { Empty, Loaded } from "../../components/states";
import { PROGRESS_POLL_MS, useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { parsePicks, togglePick } from "../../logic/differences";
import { formatCount, joinFacts } from "../../logic/format";
import { nodesOfRuns } from "../../logic/rounds";
import { amend, href, parseId, type Route, runHref, withQuery } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { figureLabel, isOfMachine } from "../../logic/trend";
import { HistoryTable } from "./history_table";
import { LabelFilters, narrowedHref } from "./label_filters";
import { TrendChart } from "./trend_chart";
import type { ViewProps } from "./view";

const PAGE_SIZE = 200;
const ALL_NODES = "all";
/** With more nodes than this, the trend starts with the open run's alone. */
const LINES_AT_FIRST = 6;

/** The node whose runs are shown, as in the URL. */
function chosenNode({ run, task, route }: ViewProps): string {
  const isCrowded = nodesOfRuns(task).length > LINES_AT_FIRST;
  return route.params.node ?? String((isCrowded && run.node?.id) || ALL_NODES);
}

/** Unless the runs are narrowed, it starts on the page that has the open one. */
function chosenPage(view: ViewProps): number {
  const { run, task, route } = view;
  const isNarrowed = Boolean(route.params.label) || chosenNode(view) !== ALL_NODES;
  const newer = isNarrowed ? 0 : task.runs.filter((id) => id > run.id).length;
  return parseId(route.params.page) || Math.floor(newer / PAGE_SIZE) + 1;
}

function NodeFilter(view: ViewProps): VNode | null {
  const nodes = nodesOfRuns(view.task);
  if (nodes.length < 2) return null;
  return (
    <Select
      aria-label="Node"
      value={chosenNode(view)}
      choices={[
        { value: ALL_NODES, label: "All nodes" },
        ...nodes.map(({ id, name }) => ({ value: String(id), label: name })),
      ]}
      onChoose={(node) => navigate(amend(view.route, { node, page: null }))}
    />
  );
}

function TrendChoices({ trend, view }: { trend: Trend; view: ViewProps }): VNode {
  const { route } = view;
  const work = trend.points.some(({ run }) => run.work);
  const scales = [
    { value: "execution", label: "per execution" },
    { value: "second", label: "per second" },
    ...(work || trend.scale === "work" ? [{ value: "work", label: "per unit of work" }] : []),
  ];
  const names = new Set([...trend.metrics.map(({ name }) => name), trend.metric.name]);
  return (
    <div class="actions">
      <LabelFilters trend={trend} route={route} />
      <NodeFilter {...view} />
      <Select
        aria-label="Figure"
        value={trend.metric.name}
        choices={[...names].map((value) => ({ value, label: figureLabel(value) }))}
        onChoose={(figure) => navigate(amend(route, { figure }))}
      />
      {!isOfMachine(trend.metric.name) && (
        <Select
          aria-label="Scale"
          value={trend.scale}
          choices={scales}
          onChoose={(scale) => navigate(amend(route, { scale }))}
        />
      )}
    </div>
  );
}

function chartHelp({ points, confidence }: Trend): string {
  return joinFacts(
    "Click a run to open it, or Shift-click two to compare them",
    points.some(({ noise }) => noise) &&
      `Bars are ${Math.round(100 * confidence)}% confidence intervals of the mean`,
    points.some(({ run, value }) => value === null && !isActive(run)) &&
      "× marks a run without a fair figure, such as one that crashed or was cut short",
  );
}

function Pager({ trend, page, route }: { trend: Trend; page: number; route: Route }): VNode | null {
  if (trend.total <= PAGE_SIZE && page === 1) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">
        {formatCount(trend.points.length)} of {formatCount(trend.total)} runs
      </span>
      <Button label="Newer" href={amend(route, { page: page - 1 })} disabled={page === 1} />
      <Button
        label="Older"
        href={amend(route, { page: page + 1 })}
        disabled={page * PAGE_SIZE >= trend.total}
      />
    </nav>
  );
}

function History({ trend, page, view }: { trend: Trend; page: number; view: ViewProps }): VNode {
  const { run, route } = view;
  const picks = parsePicks(route.params.pick);
  const [first, second] = picks;
  const setPicks = (runs: number[]): void =>
    navigate(amend(route, { pick: runs.join(",") }), { replace: true });
  const onPick = (id: number): void => setPicks(togglePick(picks, id));
  const onChoose = (point: TrendPoint, isPick: boolean): void =>
    isPick ? onPick(point.run.id) : navigate(runHref(point.run.id));
  const compare = (one: number, other: number): string =>
    href("compare", {
      baseline: Math.min(one, other),
      candidate: Math.max(one, other),
      metric: isOfMachine(trend.metric.name) ? null : route.params.figure,
      scale: route.params.scale,
    });

  if (trend.total === 0 && route.params.label) {
    return (
      <Empty title="No run has these labels">
        <a href={amend(route, { label: null })}>Show all runs</a>
      </Empty>
    );
  }
  return (
    <div class="stack">
      {view.task.run_count > 1 && (
        <Panel title="Trend" aside={<TrendChoices trend={trend} view={view} />}>
          <TrendChart trend={trend} marked={picks.length ? picks : [run.id]} onChoose={onChoose} />
          <div class="trend-footer">
            <p class="footnote">{chartHelp(trend)}</p>
            <Pager trend={trend} page={page} route={route} />
            {picks.length > 0 && <Button label="Clear" onClick={() => setPicks([])} />}
            <Button
              look={second ? "primary" : "plain"}
              icon="compare"
              label={second ? "Compare the two" : `Pick ${first ? "one more run" : "two runs"}`}
              disabled={!second}
              href={compare(first ?? 0, second ?? 0)}
            />
          </div>
        </Panel>
      )}
      <div class="card">
        <HistoryTable
          trend={trend}
          task={view.task}
          shown={run}
          picks={picks}
          onPick={onPick}
          onChanged={view.onChanged}
          compare={compare}
          narrow={(key, value) => narrowedHref(route, key, value)}
        />
      </div>
      <Pager trend={trend} page={page} route={route} />
    </div>
  );
}

/** The task's runs, as a chart and a list. */
export function HistoryTab(view: ViewProps): VNode {
  const { task, route } = view;
  const page = chosenPage(view);
  const node = chosenNode(view);
  const query = {
    node: node === ALL_NODES ? null : node,
    label: route.params.label,
    metric: route.params.figure,
    scale: route.params.scale,
    offset: (page - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
  const trend = useResource<Trend>(withQuery(`tasks/${task.id}/trend`, query), {
    keepsPrevious: true,
    // The task is followed already, but has only its latest runs.
    version: JSON.stringify([task.history, task.run_count, task.pinned_runs]),
    poll: ({ pending }) => (pending ? PROGRESS_POLL_MS : null),
  });
  const onChanged = (): void => {
    trend.reload();
    view.onChanged();
  };
  return (
    <Loaded resource={trend}>
      {(data) => <History trend={data} page={page} view={{ ...view, onChanged }} />}
    </Loaded>
  );
}
