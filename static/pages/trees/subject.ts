// What a flame graph or a call tree shows: a run, or a comparison.
import { useRef } from "preact/hooks";
import type { TreeAnswer } from "../../api/tree_types";
import type { PopupItem } from "../../components/popup_menu";
import { type Resource, useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import type { TreeFunction } from "../../logic/call_tree";
import { type ParamChanges, type Route, withQuery } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { type CompareViewProps, compareTabHref } from "../compare/view";
import { copyAction, functionActions } from "../run/function_menu";
import { LIVE_POLL_MS, resultPath, tabHref, type ViewProps } from "../run/view";

/** The most nodes that the server gives at once. */
export const NODE_LIMIT = 20_000;

export interface Subject {
  route: Route;
  isLive: boolean;
  /** The API path of the tree. */
  treePath: (more?: ParamChanges) => string;
  sourceHref: (id: number) => string;
  actions: (id: number) => PopupItem[];
}

export function runSubject(view: ViewProps): Subject {
  return {
    route: view.route,
    isLive: isActive(view.run),
    treePath: (more) => resultPath(view, "tree", more),
    sourceHref: (id) => tabHref(view, "source", id),
    actions: (id) => functionActions(view, id),
  };
}

const COMPARE_PLACES = [
  { tab: "source", key: "s", label: "Show the source" },
  { tab: "flame", key: "g", label: "Show in the flame graphs" },
  { tab: "tree", key: "t", label: "Show in the call tree" },
];

export function compareSubject({ route, query }: CompareViewProps): Subject {
  return {
    route,
    isLive: false,
    treePath: (more) => withQuery("compare/tree", { ...query, ...more }),
    sourceHref: (id) => compareTabHref(route, "source", id),
    actions: (id) =>
      COMPARE_PLACES.filter(({ tab }) => tab !== route.path[1]).map(({ tab, ...item }) => ({
        ...item,
        choose: () => navigate(compareTabHref(route, tab, id)),
      })),
  };
}

type Named = Pick<TreeFunction, "id" | "function">;

/** `[hidden]` has an id for paths, but is no function. */
export function functionId(callee: Named | null | undefined): number | null {
  return callee && callee.function !== "[hidden]" ? callee.id : null;
}

export function menuItems(subject: Subject, callee: Named): PopupItem[] {
  const copy = copyAction(callee.function);
  return [...(functionId(callee) === null ? [] : subject.actions(callee.id)), copy];
}

export function isInverted({ route }: Subject): boolean {
  return route.params.inverted === "true";
}

export interface Shown {
  isInverted: boolean;
  search: string | undefined;
}

/** The direction and search of the answer in sight, which lag behind the URL's while one loads. */
export function useShown(subject: Subject, isStale: boolean): Shown {
  const wanted = { isInverted: isInverted(subject), search: subject.route.params.search };
  const shown = useRef(wanted);
  if (!isStale) shown.current = wanted;
  return shown.current;
}

/** The tree for the URL's direction and search. The last one stays in sight while the next loads. */
export function useTreeAnswer(subject: Subject, more: ParamChanges): Resource<TreeAnswer> {
  const path = subject.treePath({ ...treeParams(subject), ...more });
  return useResource<TreeAnswer>(path, {
    keepsPrevious: true,
    takesTurns: true,
    version: subject.isLive ? "partial" : "final",
    poll: () => (subject.isLive ? LIVE_POLL_MS : null),
  });
}

export function treeParams(subject: Subject): ParamChanges {
  return {
    inverted: isInverted(subject) ? "true" : null,
    search: subject.route.params.search?.trim(),
  };
}
