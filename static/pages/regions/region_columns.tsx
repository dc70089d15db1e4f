// The cells that the tables of regions and of their threads share.
import type { VNode } from "preact";
import type { RegionTimes } from "../../api/regions";
import { Tag } from "../../components/labels";
import { PartsBar } from "../../components/reasons";
import { formatCount, formatShare, formatTime, plural } from "../../logic/format";
import { barParts, runningShare } from "../../logic/regions";
import type { WaitColumn } from "../waits/wait_columns";

const DEEPEST_INDENT = 10;
const INDENT_PIXELS = 16;

interface NameProps {
  name: string;
  depth?: number;
  threads: number;
  cutCalls: number;
  isEstimated: boolean;
  href?: string;
}

/** A region's name at its depth, and what to keep in mind about its time. */
export function RegionName(props: NameProps): VNode {
  const { name, depth = 0, threads, cutCalls, isEstimated, href } = props;
  const Name = href ? "a" : "span";
  return (
    <span
      class="region-name"
      style={{ paddingLeft: `${INDENT_PIXELS * Math.min(depth, DEEPEST_INDENT)}px` }}
    >
      <Name title={name} href={href} dir="auto">
        {name}
      </Name>
      {threads > 1 && (
        <Tag
          text={`sum of ${plural(threads, "thread")}`}
          title="Its wall time is added up over the threads, and may exceed the elapsed time"
        />
      )}
      {cutCalls > 0 && (
        <Tag
          text={`${formatCount(cutCalls)} unfinished`}
          title="Calls whose beginning or end was not seen count as far as they were seen"
        />
      )}
      {isEstimated && <Tag text="estimated" />}
    </span>
  );
}

export function timeColumns<Row extends RegionTimes>(): WaitColumn<Row>[] {
  const figure = "col-region-figure numeric";
  return [
    {
      key: "wall",
      label: "Wall time",
      hint: "From each beginning to its end, with the regions inside it",
      class: figure,
      cell: ({ wall_ns }) => formatTime(wall_ns),
    },
    {
      key: "calls",
      label: "Calls",
      class: `${figure} from-small`,
      cell: ({ calls, recursive_calls }) => (
        <span title={recursive_calls ? `${formatCount(recursive_calls)} recursive` : undefined}>
          {formatCount(calls)}
        </span>
      ),
    },
    {
      key: "per-call",
      label: "Per call",
      hint: "The mean. A recursive call is a part of the one around it",
      class: `${figure} from-small`,
      cell: ({ per_call_ns }) => formatTime(per_call_ns),
    },
    {
      key: "running",
      label: "On a CPU",
      hint: "The share of the wall time in which it ran, stalls included",
      class: `${figure} from-medium`,
      cell: ({ parts }) => formatShare(runningShare(parts)),
    },
    {
      key: "parts",
      label: "Where it went",
      class: "col-region-parts",
      cell: ({ parts }) => <PartsBar parts={barParts(parts)} />,
    },
  ];
}
