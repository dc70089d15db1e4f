// Arrows from jumps to their targets, in lanes that lie further out the longer they are.

export interface Jump {
  from: number;
  /** A row; it lies outside the listing if the answer has only a part of the function. */
  to: number;
}

/** The short jumps to one row share an arrow, and so do the longer ones from each side. */
export interface Arrow {
  sources: number[];
  to: number;
  top: number;
  bottom: number;
  /** From 0, next to the code. Null for a jump that is shown only at its ends. */
  lane: number | null;
}

export const LANES = 6;
const SHORT_ARROW = 24;
const LONGEST_ARROW = 400;
const LANE_WIDTH = 6;
const HEAD_ROOM = 9;
export const ARROWS_WIDTH = (LANES + 1) * LANE_WIDTH + HEAD_ROOM;

export function arrowOf({ from, to }: Jump, lane: number | null): Arrow {
  return { sources: [from], to, top: Math.min(from, to), bottom: Math.max(from, to), lane };
}

export function layOutArrows(jumps: Jump[], rowCount: number): Arrow[] {
  const far: Arrow[] = [];
  const near = new Map<string, Arrow>();
  for (const jump of jumps) {
    const length = jump.to - jump.from;
    const key = `${jump.to} ${Math.abs(length) > SHORT_ARROW ? Math.sign(length) : 0}`;
    const shared = near.get(key);
    if (Math.abs(length) > LONGEST_ARROW) {
      far.push(arrowOf(jump, null));
    } else if (shared) {
      shared.sources.push(jump.from);
      shared.top = Math.min(shared.top, jump.from);
      shared.bottom = Math.max(shared.bottom, jump.from);
    } else {
      near.set(key, arrowOf(jump, null));
    }
  }

  const arrows = [...near.values()].sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  const takenLanes = new Uint8Array(rowCount);
  for (const arrow of arrows) {
    const rows = takenLanes.subarray(Math.max(0, arrow.top), arrow.bottom + 1);
    const taken = rows.reduce((all, lanes) => all | lanes, 0);
    const lowestFree = ~taken & (taken + 1);
    if (lowestFree >= 1 << LANES) continue;
    arrow.lane = Math.log2(lowestFree);
    rows.set(rows.map((lanes) => lanes | lowestFree));
  }
  return [...arrows, ...far];
}

/** The SVG path of an arrow's piece in one row; empty if it has none there. */
export function arrowPath(arrow: Arrow, row: number, height: number): string {
  if (row < arrow.top || row > arrow.bottom) return "";
  const middle = height / 2 + 0.5;
  const x = ARROWS_WIDTH - HEAD_ROOM - (arrow.lane ?? -0.5) * LANE_WIDTH - 0.5;
  const isSource = arrow.sources.includes(row);
  const isTarget = row === arrow.to;
  const end = isSource || isTarget ? `M${x} ${middle}H${ARROWS_WIDTH - 1}` : "";
  const head = isTarget ? "m-3 -3l3 3l-3 3" : "";
  if (arrow.lane === null) {
    return isSource ? `${end}M${x} ${middle}v${arrow.to < row ? -6 : 6}` : end + head;
  }
  const from = row === arrow.top ? middle : 0;
  return `${end}${head}M${x} ${from}V${row === arrow.bottom ? middle : height}`;
}
