import type { FunctionComponent, VNode } from "preact";
import { NotFound } from "../../components/states";
import { CompareFlames } from "./compare_flames";
import { CompareSource } from "./compare_source";
import { CompareTree } from "./compare_tree";
import { DetailsTab } from "./details_tab";
import { FunctionsTab } from "./functions_tab";
import { compareQuery, compareTabHref, type TabProps } from "./view";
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

export function CompareTabs(props: Omit<TabProps, "route" | "query">): VNode {
  const { pair, comparison } = props;
  const { route } = pair;
  const current = TABS.find((tab) => tab.name === (route.path[1] ?? "functions"));
  const differences = comparison.differences.length;
  if (!current) return <NotFound />;
  return (
    <>
      <div class="compare-tabs">
        <nav class="tabs" aria-label="Views of the comparison">
          {TABS.map((tab) => (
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
      <current.View route={route} query={compareQuery(route)} {...props} />
    </>
  );
}
