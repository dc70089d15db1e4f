import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { LineCost, Source, SourceFile } from "../../api/types";
import { SpacerRow } from "../../components/spacer_row";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { formatShare, formatValue } from "../../logic/format";
import { heat, rankLines } from "../../logic/hot_lines";
import { SourceText, type Span, TAB_SIZE } from "../../logic/source_text";

const LINE_HEIGHT = 20;

interface LineProps {
  source: Source;
  number: number;
  spans: Span[];
  cost: LineCost | undefined;
  hottest: number;
  href: string;
  isCurrent: boolean;
}

function CodeLine({ source, number, spans, cost, hottest, href, isCurrent }: LineProps): VNode {
  const { self = 0, total = 0 } = cost ?? {};
  const { unit } = source.metric;
  return (
    <tr
      aria-rowindex={number + 1}
      aria-current={isCurrent}
      style={{ "--level": heat(self, hottest) }}
    >
      <td class="gutter">
        <span class="muted">{total > 0 && formatValue(total, unit)}</span>
        <span>{self > 0 && formatValue(self, unit)}</span>
        <span class="line-share">{self > 0 && formatShare(self / source.total)}</span>
        <a href={href} tabIndex={-1}>
          {number}
        </a>
      </td>
      <td class="code">
        {spans.map(({ text, kind }, index) =>
          kind ? (
            <span key={index} class={`token-${kind}`}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </td>
    </tr>
  );
}

interface Props {
  source: Source;
  file: SourceFile;
  /** The line to mark and scroll to. */
  current: number | null;
  lineHref: (line: number) => string;
}

/** One file with the cost of each line. Only the lines in sight are highlighted and drawn. */
export function CodeListing({ source, file, current, lineHref }: Props): VNode {
  const text = useMemo(() => new SourceText(file.path, file.text ?? ""), [file.path, file.text]);
  const costs = useMemo(() => new Map(file.lines.map((cost) => [cost.line, cost])), [file]);
  const hottest = useMemo(() => rankLines(source.files)[0]?.self ?? 0, [source]);
  // A file that was cut since the build still shows all its cost, on empty lines.
  const count = file.lines.reduce((last, { line }) => Math.max(last, line), text.lineCount);
  const { scroller, reveal, start, end } = useVisibleRows(count, LINE_HEIGHT);

  useLayoutEffect(() => reveal((current ?? 1) - 1, "middle"), [file.path, current]);

  const numbers = Array.from({ length: end - start }, (_, offset) => start + offset + 1);
  const sizes = { "--columns": text.columns, "--digits": Math.max(4, String(count).length) };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div ref={scroller} class="scroller" tabIndex={0}>
      <table
        class="listing"
        aria-rowcount={count + 1}
        style={{ ...sizes, tabSize: String(TAB_SIZE) }}
      >
        <thead>
          <tr>
            <th class="gutter">
              <span title="With the functions that the line calls">Total</span>
              <span title="In the line's own code">Self</span>
              <span title="Self, as a share of the whole run">Share</span>
              <span>Line</span>
            </th>
            <th class="code">Code</th>
          </tr>
        </thead>
        <tbody>
          <SpacerRow height={start * LINE_HEIGHT} />
          {numbers.map((number) => (
            <CodeLine
              key={number}
              source={source}
              number={number}
              spans={text.spans(number)}
              cost={costs.get(number)}
              hottest={hottest}
              href={lineHref(number)}
              isCurrent={number === current}
            />
          ))}
          <SpacerRow height={(count - end) * LINE_HEIGHT} />
        </tbody>
      </table>
    </div>
  );
}
