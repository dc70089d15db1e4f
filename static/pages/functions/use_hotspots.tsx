// Fetches what the hotspot table shows.

import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Column } from "../../api/columns";
import type { GroupReport, GroupRow } from "../../api/explore";
import type { Problem } from "../../api/types";
import { besideColumns, USUAL_COLUMNS } from "../../logic/columns";
import { type Grouping, SORT_KEYS, searchGroups, sortGroups } from "../../logic/groupings";
import {
  type Ask,
  type HotspotRow,
  hotspotRows,
  parseOpen,
  type Question,
} from "../../logic/hotspot_rows";
import { type Params, parseId, withQuery } from "../../logic/route";
import { parseSort, type Sort } from "../../logic/rows";
import { type Result, useResult, type ViewProps } from "../run/view";

/** Up to this many rows are fetched whole, and searched and sorted in the browser. */
const USUAL_ROWS = 2000;
export const MOST_ROWS = 50_000;
const USUAL_SORT = "-self";

export function sortOf(params: Params, columns: Column[]): Sort {
  const sort = parseSort(params.sort ?? USUAL_SORT);
  const isKnown = SORT_KEYS.includes(sort.key) || columns.some(({ name }) => name === sort.key);
  return isKnown ? sort : parseSort(USUAL_SORT);
}

export function rowLimitOf(params: Params): number {
  return Math.min(parseId(params.rows) || USUAL_ROWS, MOST_ROWS);
}

/** The heaviest rows, whatever the search and the order. */
export function useHeaviest(view: ViewProps, grouping: Grouping): Result<GroupReport> {
  const { params } = view.route;
  const columns = params.columns ?? USUAL_COLUMNS;
  const query = { by: grouping.by, brief: "true", limit: rowLimitOf(params), columns };
  return useResult(view, "report", query, { keepsPrevious: true });
}

export interface Groups {
  rows: GroupRow[];
  /** How many fit the search. More than `rows` has, if some are left out. */
  count: number;
  /** Names the search and the order. */
  order: string;
  isStale: boolean;
  problem: Problem | undefined;
}

/** The rows as searched and sorted. The server does that if `heaviest` is not all of them. */
export function useGroups(view: ViewProps, grouping: Grouping, heaviest: GroupReport): Groups {
  const { params } = view.route;
  const search = params.search?.trim() ?? "";
  const columns = besideColumns(heaviest);
  const sort = sortOf(params, columns);
  const sortText = `${sort.isDescending ? "-" : ""}${sort.key}`;
  const needsServer =
    heaviest.row_count > heaviest.rows.length && (search !== "" || sortText !== USUAL_SORT);
  const query = {
    by: grouping.by,
    brief: "true",
    limit: rowLimitOf(params),
    search,
    sort: sortText,
    columns: params.columns ?? USUAL_COLUMNS,
  };
  const found = useResult<GroupReport>(view, "report", query, {
    keepsPrevious: true,
    skips: !needsServer,
  });

  const local = useMemo(
    () => sortGroups(searchGroups(heaviest.rows, grouping, search), grouping, sort, columns),
    [heaviest, search, sortText],
  );
  const served = needsServer ? found.data : undefined;
  return {
    rows: served?.rows ?? local,
    count: served?.row_count ?? (search ? local.length : heaviest.row_count),
    order: `${sortText} ${search}`,
    isStale: needsServer && found.isStale,
    problem: found.error?.problem,
  };
}

interface FetchProps extends Question {
  view: ViewProps;
  /** Undefined withdraws the answer. */
  onAnswer: (answer: unknown) => void;
}

function Fetch({ view, result, query, onAnswer }: FetchProps): null {
  const { data, error } = useResult(view, result, query, { keepsPrevious: true });
  useEffect(() => onAnswer(data ?? error?.message), [data, error]);
  useEffect(() => () => onAnswer(undefined), []);
  return null;
}

/** The table's rows, and unseen elements to render, which fetch what is below the open ones. */
export function useHotspotRows(
  view: ViewProps,
  grouping: Grouping,
  groups: GroupRow[],
  columns: Column[],
): [HotspotRow[], VNode[]] {
  const { params } = view.route;
  const [answers, setAnswers] = useState<ReadonlyMap<string, unknown>>(new Map());

  const [rows, questions] = useMemo(() => {
    const asked = new Map<string, Question>();
    const ask: Ask = <T,>(question: Question) => {
      const key = withQuery(question.result, question.query);
      asked.set(key, question);
      return (answers.get(key) as T | undefined) ?? "Loading…";
    };
    const isRepeated = groups.some(({ execution }) => (execution ?? 1) > 1);
    const layout = {
      grouping,
      sort: sortOf(params, columns),
      columns,
      isRepeated,
      open: parseOpen(params.open),
      ask,
    };
    return [hotspotRows(groups, layout), asked] as const;
  }, [groups, answers, params.open]);

  const keep = (key: string, answer: unknown): void =>
    setAnswers((old) => (old.get(key) === answer ? old : new Map(old).set(key, answer)));
  const fetches = [...questions].map(([key, question]) => (
    <Fetch key={key} view={view} {...question} onAnswer={(answer) => keep(key, answer)} />
  ));
  return [rows, fetches];
}
