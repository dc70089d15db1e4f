// One region: where its time went, its functions, counters, threads and executions.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { DetailedRegion, Regions } from "../../api/regions";
import type { Report } from "../../api/types";
import { Grid } from "../../components/grid";
import { Panel } from "../../components/panel";
import { Loaded } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { formatCount, plural } from "../../logic/format";
import { runHref } from "../../logic/route";
import { describeThread, threadName } from "../../logic/tracks";
import { useAnalysis } from "../run/use_analysis";
import { useResult, type ViewProps } from "../run/view";
import { TopFunctions } from "../summary/top_functions";
import { plainHeadings, type WaitColumn } from "../waits/wait_columns";
import { timeColumns } from "./region_columns";
import { RegionCounts, RegionRepeats, RegionSplit } from "./region_panels";

const FUNCTIONS_LISTED = 10;

type Thread = DetailedRegion["threads"][number];

function HotFunctions({ view }: { view: ViewProps }): VNode {
  const query = { brief: "true", limit: FUNCTIONS_LISTED };
  const report = useResult<Report>(view, "report", query, { keepsPrevious: true });
  return (
    <Loaded resource={report}>
      {({ rows, metric, total, samples }) =>
        samples > 0 ? (
          <TopFunctions
            title="Its hot functions"
            summary={{ top_functions: rows, metric, total, repeats: null }}
            view={view}
          />
        ) : (
          <Panel title="Its hot functions">
            <p class="muted">
              {metric.source === "unavailable"
                ? "This run counted events and took no samples. A hotspot run shows the functions."
                : "No sample was taken in this region. It waited, or ran too briefly."}
            </p>
          </Panel>
        )
      }
    </Loaded>
  );
}

function Threads({ view, region }: { view: ViewProps; region: DetailedRegion }): VNode {
  const { threads, thread_rows } = region;
  const table = useRef<HTMLTableElement>(null);
  const isRepeated = view.run.repeat > 1;
  const nameCell = (thread: Thread): VNode => (
    <span title={describeThread(thread, isRepeated)}>
      {thread.tid === null ? "[other threads]" : threadName(thread)}{" "}
      <span class="muted">
        {isRepeated && `#${thread.execution} `}
        {thread.tid}
      </span>
    </span>
  );
  const columns: WaitColumn<Thread>[] = [
    { key: "name", label: "Thread", class: "", cell: nameCell },
    ...timeColumns<Thread>(),
  ];
  const open = ({ thread_id }: Thread): void =>
    navigate(runHref(view.run.id, "functions", { ...view.route.params, threads: thread_id }));
  return (
    <section class="card data-table wait-section" aria-label="Its threads">
      <header>
        <h2>Its threads</h2>
        <span class="wait-count muted">
          {threads.length < thread_rows && `The longest ${formatCount(threads.length)} of `}
          {plural(thread_rows, "thread")}
        </span>
      </header>
      <Grid
        label="Its threads"
        table={table}
        rows={threads}
        columns={columns}
        headings={plainHeadings(columns)}
        identify={({ thread_id, execution }) => `${execution} ${thread_id}`}
        order={region.name}
        isPicked={() => false}
        onAct={open}
      />
    </section>
  );
}

export function RegionDetails({ view: given, name }: { view: ViewProps; name: string }): VNode {
  // The table above is of the whole run, so no other filter applies here.
  const metric = useAnalysis(given) === "wait" ? "cpu-time" : undefined;
  const view = { ...given, route: { ...given.route, params: { region: name, metric } } };
  const options = { keepsPrevious: true };
  const answer = useResult<Regions<DetailedRegion>>(view, "regions", { metric: null }, options);
  return (
    <Loaded resource={answer}>
      {({ regions: [region] }) =>
        region && (
          <div class="stack region-details" aria-busy={answer.isStale}>
            <div class="region-columns">
              <RegionSplit region={region} />
              <HotFunctions view={view} />
            </div>
            <div class="summary-details">
              <RegionCounts title="Its counters" figures={region.counters} />
              <RegionCounts title="Its metrics" figures={region.metrics} />
              {region.repeats && <RegionRepeats figure={region.repeats} view={view} />}
            </div>
            {region.thread_count > 1 && <Threads view={view} region={region} />}
          </div>
        )
      }
    </Loaded>
  );
}
