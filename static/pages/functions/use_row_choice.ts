import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { navigate } from "../../hooks/use_route";
import { amend, parseId, parseRoute, type Route } from "../../logic/route";

/** Browsers ignore a page that changes its URL as fast as a held key repeats. */
const PAUSE_MS = 150;

interface ChoosableRow {
  key: string;
  kind: string;
  functionId: number | null;
}

export interface RowChoice {
  cursor: number;
  /** Moves the cursor, and selects the row's function for the other views. */
  choose: (row: ChoosableRow, isByKey?: boolean) => void;
}

/**
 * The table's cursor. It goes to the selected function when something else selects one, and to the
 * top when the search or the order changes.
 */
export function useRowChoice(
  route: Route,
  rows: ChoosableRow[],
  { order, isStale }: { order: string; isStale: boolean },
): RowChoice {
  const selected = parseId(route.params.function);
  const [chosen, setChosen] = useState({ key: "", order });
  const sent = useRef(selected);
  const timer = useRef<number>();
  const lastMove = useRef(Number.NEGATIVE_INFINITY);

  const cursor = useMemo(() => {
    if (chosen.order !== order) return 0;
    const byKey = rows.findIndex(({ key }) => key === chosen.key);
    if (byKey >= 0 || selected === null) return Math.max(0, byKey);
    const isSelected = ({ functionId }: ChoosableRow): boolean => functionId === selected;
    const own = rows.findIndex((row) => row.kind === "function" && isSelected(row));
    return own >= 0 ? own : Math.max(0, rows.findIndex(isSelected));
  }, [rows, chosen, order, selected]);

  const choose: RowChoice["choose"] = (row, isByKey) => {
    const before = location.hash;
    const send = (): void => {
      const now = parseRoute(location.hash);
      if (location.hash !== before || row.functionId === parseId(now.params.function)) return;
      sent.current = row.functionId;
      navigate(amend(now, { function: row.functionId }), { replace: true });
    };
    setChosen({ key: row.key, order });
    clearTimeout(timer.current);
    if (isByKey && performance.now() - lastMove.current < PAUSE_MS) {
      timer.current = setTimeout(send, PAUSE_MS);
    } else send();
    lastMove.current = performance.now();
  };
  useEffect(() => () => clearTimeout(timer.current), []);

  useLayoutEffect(() => {
    if (selected !== sent.current) setChosen({ key: "", order });
    else if (chosen.order !== order && !isStale && selected !== null && rows[0]) choose(rows[0]);
    sent.current = parseId(parseRoute(location.hash).params.function);
  }, [selected, order, isStale]);

  return { cursor, choose };
}
