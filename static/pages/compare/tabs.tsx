import type { FunctionComponent, VNode } from "preact";
import type { Comparison } from "../../api/types";
import { NotFound } from "../../components/states";
import { CompareFlames } from "./compare_flames";
import { CompareTree } from "./compare_tree";
import { DifferenceTable } from "./difference_table";
import { type CompareViewProps, compareQuery, compareTabHref, type Pair } from "./view";

export interface TabProps extends CompareViewProps {
  pair: Pair;
  comparison: Comparison;
}

interface Tab {
  /** Its part of the URL. */
  name: string;
  label: string;
  View: FunctionComponent<TabProps>;
}

const TABS: Tab[] = [
  { name: "functions", label: "Functions", View: DifferenceTable },
  { name: "flame", label: "Flame graphs", View: CompareFlames },
  { name: "tree", label: "Call tree", View: CompareTree },
];

export function CompareTabs({ pair, comparison }: { pair: Pair; comparison: Comparison }): VNode {
  const { route } = pair;
  const current = TABS.find((tab) => tab.name === (route.path[1] ?? "functions"));
  if (!current) return <NotFound />;
  return (
    <>
      <nav class="tabs" aria-label="Views of the comparison">
        {TABS.map((tab) => (
          <a
            key={tab.name}
            href={compareTabHref(route, tab.name)}
            aria-current={tab === current ? "page" : undefined}
          >
            {tab.label}
          </a>
        ))}
      </nav>
      <current.View route={route} query={compareQuery(route)} pair={pair} comparison={comparison} />
    </>
  );
}
