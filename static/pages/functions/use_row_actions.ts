import type { GroupReport } from "../../api/explore";
import type { Problem } from "../../api/types";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import type { Grouping } from "../../logic/groupings";
import { type HotspotRow, parseOpen, toggleOpen } from "../../logic/hotspot_rows";
import { amend, parseRoute, withQuery } from "../../logic/route";
import { withLabel } from "../../logic/selection";
import { tabHref, type ViewProps } from "../run/view";

export interface RowActions {
  toggle: (row: HotspotRow) => void;
  sourceHref: (row: HotspotRow) => string | null;
  /** Keeps only the row's thread, process or label. Null for other rows. */
  isolator: (row: HotspotRow) => (() => void) | null;
  /** Why that last failed. */
  problem: Problem | undefined;
}

/** What a row of the hotspot table can do. */
export function useRowActions(view: ViewProps, grouping: Grouping): RowActions {
  const { route, run } = view;
  const { api } = useLogin();
  const { problem, perform } = useAction();

  const keepThreadsOf = async (row: HotspotRow): Promise<void> => {
    const query = { by: "thread", within: row.key, metric: route.params.metric, idle: "true" };
    const { rows } = await api<GroupReport>(withQuery(`runs/${run.id}/report`, query));
    navigate(
      amend(route, { function: null, threads: rows.map(({ thread_id }) => thread_id).join() }),
    );
  };

  return {
    toggle: (row) => {
      // The key before this one may have changed the URL, and not been drawn yet.
      const now = parseRoute(location.hash);
      navigate(amend(now, { open: toggleOpen(parseOpen(now.params.open), row.key) }), {
        replace: true,
      });
    },
    sourceHref: ({ functionId, kind, facts }) => {
      if (functionId === null) return null;
      const isLine = grouping.by === "line" && kind === "function";
      return tabHref(
        view,
        "source",
        functionId,
        isLine ? { file: facts.file, line: facts.line } : {},
      );
    },
    isolator: (row) => {
      const { reason, syscall, lock, pid } = row.facts;
      const value = reason ?? syscall ?? lock;
      if (!value) return pid == null ? null : () => perform(() => keepThreadsOf(row));
      const labels = withLabel(route.params.labels, { key: grouping.by, value });
      return () => navigate(amend(route, { function: null, labels }));
    },
    problem,
  };
}
