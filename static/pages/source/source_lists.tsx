import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Assembly, CodePlace } from "../../api/assembly";
import type { Source } from "../../api/types";
import { Bar } from "../../components/labels";
import { Panel } from "../../components/panel";
import { hotLoops, inlineChain } from "../../logic/assembly";
import { capitalize, formatCount, formatValue } from "../../logic/format";
import { type HotLine, isAt, type SourcePlace } from "../../logic/hot_lines";
import { listingTerms } from "../../logic/metrics";
import { baseName, placeName } from "../../logic/names";

const HOT_LINES_LISTED = 50;

interface ListProps {
  source: Source;
  place: SourcePlace;
  placeHref: (place: SourcePlace) => string;
}

interface EntryProps {
  source: Pick<Source, "metric" | "function">;
  label: string;
  title: string;
  value: number;
  /** Whether the value is all in the functions that it calls. */
  isCalls?: boolean;
  href: string;
  isCurrent: boolean;
}

function Entry({ source, label, title, value, isCalls, href, isCurrent }: EntryProps): VNode {
  return (
    <li>
      <a href={href} title={title} aria-current={isCurrent}>
        <span>{label}</span>
        <span class={isCalls ? "muted" : undefined}>
          {formatValue(value, source.metric.unit)}
          {isCalls && " in calls"}
        </span>
        <Bar share={value / source.function.total} look={isCalls ? "soft" : "heat"} />
      </a>
    </li>
  );
}

export function FileList({ source, place, placeHref }: ListProps): VNode {
  return (
    <Panel title="Files" aside="Total">
      <ul class="place-list">
        {source.files.map((file, index) => (
          <Entry
            key={file.path}
            source={source}
            label={baseName(file.path)}
            title={file.path}
            value={file.total}
            href={placeHref({ file: index, line: null })}
            isCurrent={index === place.file}
          />
        ))}
      </ul>
    </Panel>
  );
}

export function HotLineList(props: ListProps & { ranked: HotLine[] }): VNode {
  const { source, place, placeHref, ranked } = props;
  const pathOf = (line: HotLine): string => source.files[line.file]?.path ?? "";
  const { cost, Hot } = listingTerms(source.metric);
  const costName = capitalize(cost);
  const isCut = ranked.length > HOT_LINES_LISTED;
  return (
    <Panel
      title={`${Hot} lines`}
      aside={isCut ? `${costName}, ${HOT_LINES_LISTED} of ${formatCount(ranked.length)}` : costName}
    >
      <ol class="place-list">
        {ranked.slice(0, HOT_LINES_LISTED).map((line) => (
          <Entry
            key={`${line.file}:${line.line}`}
            source={source}
            label={
              source.files.length > 1 ? placeName(pathOf(line), line.line) : `Line ${line.line}`
            }
            title={`${pathOf(line)}:${line.line}`}
            value={line[cost] || line.total}
            isCalls={line[cost] === 0}
            href={placeHref(line)}
            isCurrent={isAt(line, place)}
          />
        ))}
      </ol>
    </Panel>
  );
}

interface CodeListProps {
  assembly: Assembly;
  address: string | undefined;
  addressHref: (address: string) => string;
}

function placeLabel(assembly: Assembly, { address, frame }: CodePlace): string {
  const [step] = inlineChain(assembly, frame);
  return `${address.slice(2)} ${placeName(step?.path ?? null, step?.line ?? null)}`;
}

export function LoopList({ assembly, address, addressHref }: CodeListProps): VNode | null {
  const loops = useMemo(() => hotLoops(assembly).slice(0, HOT_LINES_LISTED), [assembly]);
  if (loops.length === 0) return null;
  return (
    <Panel title="Loops" aside="Total">
      <ol class="place-list">
        {loops.map((loop) => (
          <Entry
            key={loop.address}
            source={assembly}
            label={`${"· ".repeat(loop.depth - 1)}${placeLabel(assembly, loop)}`}
            title={`Depth ${loop.depth}, ${formatCount(loop.instructions)} instructions`}
            value={loop.total}
            href={addressHref(loop.address)}
            isCurrent={loop.address === address}
          />
        ))}
      </ol>
    </Panel>
  );
}

export function HotInstructionList(props: CodeListProps): VNode | null {
  const { assembly, address, addressHref } = props;
  const first = assembly.instructions[0]?.index ?? 0;
  if (assembly.hot.length === 0) return null;
  return (
    <Panel title={`${listingTerms(assembly.metric).Hot} instructions`} aside="Self">
      <ol class="place-list">
        {assembly.hot.slice(0, HOT_LINES_LISTED).map((place) => (
          <Entry
            key={place.address}
            source={assembly}
            label={`${place.address.slice(2)} ${assembly.instructions[place.index - first]?.text ?? ""}`}
            title={placeLabel(assembly, place)}
            value={place.self || place.total}
            isCalls={place.self === 0}
            href={addressHref(place.address)}
            isCurrent={place.address === address}
          />
        ))}
      </ol>
    </Panel>
  );
}
