import type { FunctionComponent, VNode } from "preact";
import type { Comparison } from "../../api/types";
import { NotFound } from "../../components/states";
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
  // The flame graphs are "flame" and the call tree is "tree".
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
