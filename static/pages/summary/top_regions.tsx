import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { Panel } from "../../components/panel";
import { PartsBar } from "../../components/reasons";
import { formatTime, plural } from "../../logic/format";
import { barParts } from "../../logic/regions";
import { runHref } from "../../logic/route";
import { RegionName } from "../regions/region_columns";

/** The longest of the regions that the program marked, if it marked any. */
export function TopRegions({ summary, run }: { summary: Summary; run: number }): VNode | null {
  const { regions = [], region_count = 0 } = summary;
  if (regions.length === 0) return null;
  return (
    <Panel
      title={summary.repeats ? "Marked regions, all executions together" : "Marked regions"}
      aside={<a href={runHref(run, "regions")}>See {plural(region_count, "region")}</a>}
    >
      <ol class="top-regions">
        {regions.map(({ name, depth, thread_count, cut_calls, source, calls, wall_ns, parts }) => (
          <li key={name}>
            <RegionName
              {...{ name, depth }}
              threads={thread_count}
              cutCalls={cut_calls}
              isEstimated={source === "estimated"}
              href={runHref(run, "regions", { region: name })}
            />
            <span class="numeric muted">{plural(calls, "call")}</span>
            <span class="numeric">{formatTime(wall_ns)}</span>
            <PartsBar parts={barParts(parts)} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}
