import type { FunctionComponent, VNode } from "preact";
import type { Comparison } from "../../api/comparison";
import { NotFound } from "../../components/states";
import { analysisOf, hasCounters, onlyCounts, watchesMachine } from "../../logic/analyses";
import { SIDES } from "../../logic/differences";
import { hasWaits } from "../../logic/metrics";
import { SystemComparison } from "../system/system_comparison";
import { CompareFlames } from "./compare_flames";
import { CompareSource } from "./compare_source";
import { CompareTree } from "./compare_tree";
import { CompareCounters } from "./counters_tab";
import { DetailsTab } from "./details_tab";
import { FunctionsTab } from "./functions_tab";
import { CompareRegions } from "./regions_tab";
import { compareQuery, compareTabHref, type TabProps } from "./view";
import { WaitFilters } from "./wait_filters";
import { CompareWaits } from "./waits_tab";
import { WeighingControls } from "./weighing_controls";

interface Tab {
  /** Its part of the URL. */
  name: string;
  label: string;
  View: FunctionComponent<TabProps>;
}

const TABS: Tab[] = [
  { name: "functions", label: "Functions", View: FunctionsTab },
  { name: "flame", label: "Flame graphs", View: CompareFlames },
  { name: "tree", label: "Call tree", View: CompareTree },
  { name: "source", label: "Source", View: CompareSource },
  { name: "details", label: "Counters and setup", View: DetailsTab },
];

const WAITS_TAB: Tab = { name: "waits", label: "Waits", View: CompareWaits };
const REGIONS_TAB: Tab = { name: "regions", label: "Regions", View: CompareRegions };

const COUNTERS_TAB: Tab = { name: "counters", label: "Metrics", View: CompareCounters };

function tabsFor({ baseline, candidate, regions }: Comparison): Tab[] {
  const specs = [baseline.task ?? {}, candidate.task ?? {}];
  return [
    ...(hasWaits(baseline.metrics) && hasWaits(candidate.metrics) ? [WAITS_TAB] : []),
    ...(specs.every(hasCounters) ? [COUNTERS_TAB] : []),
    ...(regions.length > 0 ? [REGIONS_TAB] : []),
    ...(specs.some(onlyCounts) ? TABS.filter(({ name }) => name === "details") : TABS),
  ];
}

function firstTab(comparison: Comparison, tabs: Tab[]): string | undefined {
  if (comparison.wait_reasons) return "waits";
  const isOfCounters = SIDES.every(
    (side) => analysisOf(comparison[side].task ?? {}) === "counters",
  );
  return (isOfCounters ? tabs[0] : tabs.find((tab) => TABS.includes(tab)))?.name;
}

export function CompareTabs(props: Omit<TabProps, "route" | "query">): VNode {
  const { pair, comparison } = props;
  const { route } = pair;
  const tabs = tabsFor(comparison);
  // Another run may have taken the place of one that had the view.
  const isLost = [WAITS_TAB, COUNTERS_TAB, REGIONS_TAB, ...TABS].some(
    (tab) => tab.name === route.path[1] && !tabs.includes(tab),
  );
  const name = (isLost ? undefined : route.path[1]) ?? firstTab(comparison, tabs);
  const current = tabs.find((tab) => tab.name === name);
  const differences = comparison.differences.length;
  if (SIDES.some((side) => watchesMachine(analysisOf(comparison[side].task ?? {}))))
    return <SystemComparison comparison={comparison} pair={pair} />;
  if (!current) return <NotFound />;
  return (
    <>
      <div class="compare-tabs">
        <nav class="tabs" aria-label="Views of the comparison">
          {tabs.map((tab) => (
            <a
              key={tab.name}
              href={compareTabHref(route, tab.name)}
              aria-current={tab === current ? "page" : undefined}
            >
              {tab.label}
              {tab.name === "details" && differences > 0 && (
                <span class="tag" title="Differences in settings, machine and binaries">
                  {differences}
                </span>
              )}
            </a>
          ))}
        </nav>
        <WeighingControls comparison={comparison} route={route} />
      </div>
      <WaitFilters comparison={comparison} route={route} />
      <current.View route={route} query={compareQuery(route)} {...props} />
    </>
  );
}
