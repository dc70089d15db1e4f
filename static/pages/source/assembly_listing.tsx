import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Assembly, Instruction, Part } from "../../api/assembly";
import { LongName } from "../../components/long_name";
import { SpacerRow } from "../../components/spacer_row";
import { navigate } from "../../hooks/use_route";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { assemblyRows, destinationOf } from "../../logic/assembly";
import { formatCount } from "../../logic/format";
import { ARROWS_WIDTH, arrowOf, arrowPath, LANES, layOutArrows } from "../../logic/jump_arrows";
import { listingTerms } from "../../logic/metrics";
import { AssemblyLine, type AssemblyLinks, LOOP_BARS, type Peaks } from "./assembly_row";
import { CostHeadings, LINE_HEIGHT } from "./code_listing";
import { BesideCells, BesideHeading, besideSizes } from "./listing_columns";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function highest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

function findPeaks({ instructions, hot, blocks, loops, metric }: Assembly): Peaks {
  const { cost } = listingTerms(metric);
  const block = highest([...blocks, ...hot].map(({ total }) => total));
  return {
    instruction: highest([...instructions, ...hot].map((place) => place[cost])),
    block,
    loop: Math.max(block, highest(loops.map(({ total }) => total))),
  };
}

function PartHeading({ part, assembly }: { part: Part; assembly: Assembly }): VNode {
  return (
    <tr class="part-heading">
      <td colSpan={4}>
        <div>
          <LongName name={part.name ?? part.address} />
          <span class="muted">{formatCount(part.size)} bytes</span>
        </div>
      </td>
      <td class="origin" />
      <BesideCells result={assembly} holder={undefined} />
    </tr>
  );
}

/** Where Enter leads from an instruction. */
function followHref(assembly: Assembly, from: Instruction, links: AssemblyLinks): string | null {
  if (from.target && from.target.index !== null) return links.instruction(from.target.address);
  const callee = destinationOf(assembly, from)?.functionId ?? null;
  return callee === null ? null : links.function(callee);
}

export interface ListingProps {
  assembly: Assembly;
  current: Instruction | undefined;
  /** Instructions with these frames are highlighted. */
  linkedFrames: Set<number | null>;
  links: AssemblyLinks;
  onPoint: (instruction: Instruction | null) => void;
}

/** Instructions with their cost, blocks, loops and jumps. Only the rows in sight are drawn. */
export function AssemblyListing(props: ListingProps): VNode {
  const { assembly, current, links, onPoint } = props;
  const { rows, rowOfIndex, jumps } = useMemo(() => assemblyRows(assembly), [assembly]);
  const arrows = useMemo(() => layOutArrows(jumps, rows.length), [jumps]);
  const peaks = useMemo(() => findPeaks(assembly), [assembly]);
  const { scroller, reveal, start, end } = useVisibleRows(rows.length, LINE_HEIGHT);
  const currentRow = rowOfIndex.get(current?.index ?? -1) ?? -1;

  useLayoutEffect(() => {
    if (current) reveal(currentRow, "unless-in-sight");
  }, [current?.address, currentRow]);

  const inSight = arrows.filter(({ top, bottom }) => top < end && bottom >= start);
  // The current instruction's arrows are drawn whole, if need be in a lane that is kept for them.
  const currentArrows = arrows
    .filter(({ to, sources }) => to === currentRow || sources.includes(currentRow))
    .map((arrow) => {
      const lane = arrow.lane ?? LANES;
      const isInto = arrow.to === currentRow;
      return isInto ? { ...arrow, lane } : arrowOf({ from: currentRow, to: arrow.to }, lane);
    });
  const paths = (list: typeof arrows, row: number): string =>
    list.map((arrow) => arrowPath(arrow, row, LINE_HEIGHT)).join("");

  const choose = ({ address }: Instruction): void =>
    navigate(links.instruction(address), { replace: true });
  const onKeyDown = (event: KeyboardEvent): void => {
    const first = assembly.instructions[0]?.index ?? 0;
    const step = STEPS[event.key];
    const next = step && current && assembly.instructions[current.index - first + step];
    const followed = event.key === "Enter" && current && followHref(assembly, current, links);
    if (next) {
      reveal(rowOfIndex.get(next.index) ?? 0, "nearest");
      choose(next);
    }
    if (followed) navigate(followed);
    if (next || followed) event.preventDefault();
  };

  const sizes = {
    "--digits": highest(assembly.parts.map(({ address }) => address.length - 1)),
    "--bars": Math.min(LOOP_BARS, highest(assembly.loops.map(({ depth }) => depth))),
    "--arrows": `${ARROWS_WIDTH}px`,
    ...besideSizes(assembly),
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys move the table's cursor
    <div ref={scroller} class="scroller" tabIndex={0} onKeyDown={onKeyDown}>
      <table
        class="listing assembly"
        aria-rowcount={rows.length + 1}
        style={sizes}
        onMouseLeave={() => onPoint(null)}
      >
        <thead>
          <tr>
            <th class="gutter">
              <CostHeadings metric={assembly.metric} subject="instruction" />
              <span title="The address in its module, in hexadecimal">At</span>
            </th>
            <th class="loop-bars" aria-label="Loops" />
            <th class="arrows" aria-label="Jumps" />
            <th class="instruction">Instruction</th>
            <th class="origin">{assembly.files.length > 0 && "Line"}</th>
            <BesideHeading result={assembly} />
          </tr>
        </thead>
        <tbody>
          <SpacerRow height={start * LINE_HEIGHT} />
          {rows
            .slice(start, end)
            .map((item, offset) =>
              "part" in item ? (
                <PartHeading
                  key={`part ${item.part.address}`}
                  part={item.part}
                  assembly={assembly}
                />
              ) : (
                <AssemblyLine
                  key={item.instruction.address}
                  {...{ ...item, assembly, links, peaks }}
                  row={start + offset}
                  arrows={[paths(inSight, start + offset), paths(currentArrows, start + offset)]}
                  isCurrent={start + offset === currentRow}
                  isLinked={props.linkedFrames.has(item.instruction.frame)}
                  onChoose={() => choose(item.instruction)}
                  onPoint={() => onPoint(item.instruction)}
                />
              ),
            )}
          <SpacerRow height={(rows.length - end) * LINE_HEIGHT} />
        </tbody>
      </table>
    </div>
  );
}
