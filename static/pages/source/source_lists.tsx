import type { VNode } from "preact";
import type { LineCost, Source } from "../../api/types";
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
  cost: Omit<LineCost, "line">;
  href: string;
  isCurrent: boolean;
}

/** Shows own cost; where there is none, that of the calls. */
function Entry({ source, label, title, cost, href, isCurrent }: EntryProps): VNode {
  const value = cost.self || cost.total;
  return (
    <li>
      <a href={href} title={title} aria-current={isCurrent}>
        <span>{label}</span>
        <span class={cost.self ? undefined : "muted"}>
          {formatValue(value, source.metric.unit)}
          {!cost.self && value > 0 && " in calls"}
        </span>
        <Bar share={value / source.function.total} look={cost.self ? "heat" : "soft"} />
      </a>
    </li>
  );
}

export function FileList({ source, place, placeHref }: ListProps): VNode {
  return (
    <Panel title="Files">
      <ul class="place-list">
        {source.files.map((file, index) => (
          <Entry
            key={file.path}
            source={source}
            label={baseName(file.path)}
            title={file.path}
            cost={file}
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
      aside={isCut && `${HOT_LINES_LISTED} of ${formatCount(ranked.length)}`}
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
            cost={line}
            href={placeHref(line)}
            isCurrent={isAt(line, place)}
          />
        ))}
      </ol>
    </Panel>
  );
}
