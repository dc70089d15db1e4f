// The regions that the program marked. A row filters every view, and shows its details below.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Region, Regions } from "../../api/regions";
import { FilterChip } from "../../components/filter_chip";
import { Grid } from "../../components/grid";
import { Problems } from "../../components/notice";
import { ReasonName } from "../../components/reasons";
import { Empty, Loaded } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { regionChips } from "../../logic/chips";
import { formatCount, formatShare, joinFacts, plural } from "../../logic/format";
import { byStackingOrder } from "../../logic/reasons";
import { barParts } from "../../logic/regions";
import { amend } from "../../logic/route";
import type { ViewProps } from "../run/view";
import { plainHeadings, type WaitColumn } from "../waits/wait_columns";
import { RegionName, timeColumns } from "./region_columns";
import { RegionDetails } from "./region_details";
import { useRegions } from "./use_regions";

const COLUMNS: WaitColumn<Region>[] = [
  {
    key: "name",
    label: "Region",
    class: "",
    cell: ({ name, depth, thread_count, cut_calls, source }) => (
      <RegionName
        {...{ name, depth }}
        threads={thread_count}
        cutCalls={cut_calls}
        isEstimated={source === "estimated"}
      />
    ),
  },
  {
    key: "share",
    label: "Of the run",
    hint: "Its share of the elapsed time. A sum of threads has none",
    class: "col-region-figure numeric muted from-medium",
    cell: ({ share }) => formatShare(share),
  },
  ...timeColumns<Region>(),
];

function Legend({ regions }: { regions: Region[] }): VNode {
  const names = new Set(regions.flatMap(({ parts }) => barParts(parts).map(([name]) => name)));
  return (
    <ul class="state-shares" aria-label="Legend">
      {[...names].sort(byStackingOrder).map((name) => (
        <li key={name}>
          <ReasonName name={name} />
        </li>
      ))}
    </ul>
  );
}

function RegionTable({ view, answer }: { view: ViewProps; answer: Regions }): VNode {
  const { route } = view;
  const { regions, region_count, executions } = answer;
  const chosen = route.params.region;
  const table = useRef<HTMLTableElement>(null);
  return (
    <section class="card data-table wait-section region-table" aria-label="Regions">
      <header>
        <h2>Regions</h2>
        <Legend regions={regions} />
        <ul class="chips" aria-label="Filters">
          {regionChips(chosen).map((chip) => (
            <FilterChip key={chip.text} chip={chip} route={route} />
          ))}
        </ul>
        <span class="wait-count muted">
          {joinFacts(
            regions.length < region_count &&
              `The longest ${formatCount(regions.length)} of ${formatCount(region_count)}`,
            executions > 1 && `${plural(executions, "execution")} added up`,
            !chosen && "A click on a row filters the other views",
          )}
        </span>
      </header>
      <Grid
        label="Regions"
        table={table}
        rows={regions}
        columns={COLUMNS}
        headings={plainHeadings(COLUMNS)}
        identify={({ name }) => name}
        order=""
        isInitial={({ name }) => name === chosen}
        isPicked={({ name }) => name === chosen}
        onAct={({ name }) => navigate(amend(route, { region: name === chosen ? null : name }))}
      />
    </section>
  );
}

function RegionsView({ view, answer }: { view: ViewProps; answer: Regions }): VNode {
  const shown = view.route.params.region ?? answer.regions[0]?.name;
  return (
    <div class="stack">
      <Problems problems={answer.problems} tone="warning" />
      {answer.regions.length > 0 && shown ? (
        <>
          <RegionTable view={view} answer={answer} />
          <RegionDetails view={view} name={shown} />
        </>
      ) : (
        <Empty title="This run has no marked regions">
          Include <code>perfboard.h</code> in the program, mark what you want to measure, and let
          Perfboard launch it.
        </Empty>
      )}
    </div>
  );
}

export function RegionsTab(view: ViewProps): VNode {
  return (
    <Loaded resource={useRegions(view)}>
      {(answer) => <RegionsView view={view} answer={answer} />}
    </Loaded>
  );
}
