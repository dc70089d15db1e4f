import { useState } from "preact/hooks";
import type { Node } from "../api/nodes";
import { byUse, firstChoice, isJoined, nodeObstacle } from "../logic/nodes";
import { readPreference, writePreference } from "./preferences";

const PREFERENCE = "nodes";

export interface NodeChoice {
  /** The nodes to choose among. */
  offered: Node[];
  chosen: Node[];
  /** The chosen node whose processes and limits are in sight. */
  shown: Node | undefined;
  /** Whether there is anything to choose, or to explain. */
  isNeeded: boolean;
  choose: (ids: number[]) => void;
  show: (id: number) => void;
}

/** The nodes that a task is to run on: those `asked` for, or else as this browser last chose. */
export function useNodeChoice(nodes: Node[], asked: number[] = []): NodeChoice {
  const [ids, setIds] = useState(() => {
    const remembered = (readPreference(PREFERENCE) ?? "").split(",").map(Number);
    return firstChoice(nodes, asked, remembered);
  });
  const [shownId, show] = useState<number>();
  // The order stays as it was at first, so that no row moves under the pointer.
  const [places] = useState(() => new Map(byUse(nodes).map(({ id }, place) => [id, place])));
  const placeOf = ({ id }: Node): number => places.get(id) ?? places.size;
  const offered = nodes
    .filter((node) => isJoined(node) || ids.includes(node.id))
    .sort((a, b) => placeOf(a) - placeOf(b));
  const chosen = offered.filter(({ id }) => ids.includes(id));

  const choose = (next: number[]): void => {
    show(next.find((id) => !ids.includes(id)) ?? shownId);
    setIds(next);
    writePreference(PREFERENCE, next.join(","));
  };
  return {
    offered,
    chosen,
    shown: chosen.find(({ id }) => id === shownId) ?? chosen[0],
    isNeeded: offered.length > 1 || !chosen[0] || nodeObstacle(chosen[0]) !== null,
    choose,
    show,
  };
}
