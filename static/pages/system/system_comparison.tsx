// The tabs of a comparison of two system runs.
import type { VNode } from "preact";
import type { Comparison } from "../../api/comparison";
import type { ComparedProcess, ComparedSystems } from "../../api/system";
import { Button } from "../../components/button";
import { Tag } from "../../components/labels";
import { SearchBox } from "../../components/search_box";
import { Empty } from "../../components/states";
import { SIDES } from "../../logic/differences";
import { capitalize, formatValue, plural } from "../../logic/format";
import { type Route, runHref } from "../../logic/route";
import { searchBy } from "../../logic/rows";
import { differenceText } from "../../logic/system_charts";
import { DifferencePanels } from "../compare/details_tab";
import { compareTabHref, type Pair } from "../compare/view";
import { ComparedFigures } from "./compared_figures";

const TABS = [
  ["figures", "Figures"],
  ["processes", "Processes"],
  ["details", "Configuration"],
] as const;

const FIGURES = [
  ["cpu_share", "CPU", "share"],
  ["resident_bytes", "Memory", "bytes"],
  ["read_bytes_per_s", "Read", "bytes/s"],
  ["write_bytes_per_s", "Written", "bytes/s"],
] as const;

function ProcessRow({ row }: { row: ComparedProcess }): VNode {
  const change = (row.candidate?.cpu_share ?? 0) - (row.baseline?.cpu_share ?? 0);
  const counts = SIDES.map((side) => row[side]?.count ?? 0);
  return (
    <tr>
      <th scope="row" title={row.name}>
        <bdi>{row.name}</bdi> {!row.baseline && <Tag text="new" />}
        {!row.candidate && <Tag text="vanished" />}{" "}
        {Math.max(...counts) > 1 && (
          <span class="muted">{[...new Set(counts)].join(" → ")} processes</span>
        )}
      </th>
      <td class="numeric">{differenceText(change, "share")}</td>
      {FIGURES.flatMap(([key, , unit], index) =>
        SIDES.map((side) => (
          <td
            key={key + side}
            class={`numeric ${index > 1 ? "from-large" : ""} ${row[side]?.[key] ? "" : "muted"}`}
          >
            {formatValue(row[side]?.[key], unit)}
          </td>
        )),
      )}
    </tr>
  );
}

function ComparedProcesses({ system, route }: { system: ComparedSystems; route: Route }): VNode {
  const { row_count, rows: all } = system.processes;
  const rows = searchBy(all, route.params.search ?? "", ({ name }) => [name]);
  return (
    <>
      <section class="card data-table process-uses" aria-label="Processes by name">
        <div class="toolbar">
          <SearchBox label="Search names" route={route} />
          <span class="toolbar-end muted">
            {plural(rows.length, "name")}
            {all.length < row_count && ` of ${row_count}`}, by change in CPU use. Noise is not
            known.
          </span>
        </div>
        <div class="scroller">
          <table>
            <thead>
              <tr>
                <th>Name</th>
                <th class="col-use-side numeric">
                  CPU <br /> change
                </th>
                {FIGURES.flatMap(([key, label], index) =>
                  SIDES.map((side) => (
                    <th
                      key={key + side}
                      class={`col-use-side numeric ${index > 1 ? "from-large" : ""}`}
                    >
                      {label} <br /> {side}
                    </th>
                  )),
                )}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <ProcessRow key={row.name} row={row} />
              ))}
            </tbody>
          </table>
          {rows.length === 0 && <Empty title="No process fits">Try fewer words.</Empty>}
        </div>
      </section>
      <p class="footnote">
        Figures are means over each run. Memory that processes share counts once for each of them.
      </p>
    </>
  );
}

export function SystemComparison({
  comparison,
  pair,
}: {
  comparison: Comparison;
  pair: Pair;
}): VNode {
  const { system, differences } = comparison;
  const { route } = pair;
  const current = TABS.find(([name]) => name === route.path[1])?.[0] ?? "figures";
  if (!system) {
    const links = SIDES.map((side) => (
      <Button key={side} label={`${capitalize(side)} alone`} href={runHref(pair[side].id)} />
    ));
    return (
      <Empty title="These runs have nothing in common" actions={links}>
        Choose two system runs above, or two profiles.
      </Empty>
    );
  }
  return (
    <>
      <nav class="tabs" aria-label="Views of the comparison">
        {TABS.map(([name, label]) => (
          <a
            key={name}
            href={compareTabHref(route, name)}
            aria-current={name === current ? "page" : undefined}
          >
            {label}
            {name === "details" && differences.length > 0 && (
              <span class="tag">{differences.length}</span>
            )}
          </a>
        ))}
      </nav>
      {current === "figures" && <ComparedFigures system={system} />}
      {current === "processes" && <ComparedProcesses system={system} route={route} />}
      {current === "details" && <DifferencePanels differences={differences} except="binary" />}
    </>
  );
}
