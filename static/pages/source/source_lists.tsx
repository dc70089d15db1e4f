import type { VNode } from "preact";
import type { Source } from "../../api/types";
import { Bar } from "../../components/labels";
import { Panel } from "../../components/panel";
import { formatCount, formatValue } from "../../logic/format";
import { type HotLine, isAt, type SourcePlace } from "../../logic/hot_lines";
import { baseName, placeName } from "../../logic/names";

const HOT_LINES_LISTED = 50;

interface ListProps {
  source: Source;
  place: SourcePlace;
  placeHref: (place: SourcePlace) => string;
}

interface EntryProps {
  source: Source;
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
  const isCut = ranked.length > HOT_LINES_LISTED;
  return (
    <Panel
      title="Hot lines"
      aside={isCut ? `Self, ${HOT_LINES_LISTED} of ${formatCount(ranked.length)}` : "Self"}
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
            value={line.self || line.total}
            isCalls={line.self === 0}
            href={placeHref(line)}
            isCurrent={isAt(line, place)}
          />
        ))}
      </ol>
    </Panel>
  );
}
