import type { ComponentChildren, VNode } from "preact";
import type { GroupReport } from "../../api/explore";
import { ColumnChoice } from "../../components/column_parts";
import { SearchBox } from "../../components/search_box";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import { formatCount, plural } from "../../logic/format";
import { type Grouping, groupingsFor } from "../../logic/groupings";
import { amend, type Route } from "../../logic/route";
import { type Groups, MOST_ROWS, rowLimitOf } from "./use_hotspots";

const MORE_ROWS_FACTOR = 5;

function GroupingChoice({ route, grouping, report }: Props): VNode {
  const choices = groupingsFor(report.metric.name, grouping).map(({ by, noun }) => ({
    value: by,
    label: `By ${noun}`,
  }));
  const afresh = { open: null, search: null, sort: null, rows: null };
  return (
    <Select
      aria-label="Group by"
      choices={choices}
      value={grouping.by}
      onChoose={(by) => navigate(amend(route, { ...afresh, by }))}
    />
  );
}

interface Props {
  route: Route;
  grouping: Grouping;
  /** Without the search. */
  report: GroupReport;
  groups: Groups;
  onLeave: () => void;
  /** Stands at the end. */
  children: ComponentChildren;
}

function RowCount({ route, grouping, groups: { rows, count }, report }: Props): VNode {
  const whole = report.row_count;
  const all = plural(whole, grouping.noun, grouping.nouns);
  const found = count < whole ? `${formatCount(count)} of ${all}` : all;
  if (rows.length >= count) return <span class="muted">{found}</span>;

  const limit = rowLimitOf(route.params);
  const more = amend(route, { rows: Math.min(limit * MORE_ROWS_FACTOR, MOST_ROWS) });
  return (
    <>
      <span class="muted" title="The search and the order take in all rows, also those left out">
        {found}, {formatCount(rows.length)} listed
      </span>
      {limit < MOST_ROWS && <a href={more}>List more</a>}
    </>
  );
}

export function TableToolbar(props: Props): VNode {
  const { route, grouping, onLeave, children } = props;
  return (
    <div class="toolbar">
      <GroupingChoice {...props} />
      <SearchBox label={`Search ${grouping.nouns}`} route={route} onLeave={onLeave} />
      <ColumnChoice result={props.report} route={route} />
      <div class="toolbar-end">
        <RowCount {...props} />
        {children}
      </div>
    </div>
  );
}
