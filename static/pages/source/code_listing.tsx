import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Cost } from "../../api/assembly";
import type { Finding } from "../../api/findings";
import type { Pattern } from "../../api/memory";
import type { LineCost, Metric, Source, SourceFile } from "../../api/types";
import { SpacerRow } from "../../components/spacer_row";
import { navigate } from "../../hooks/use_route";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { capitalize, formatShare, formatValue } from "../../logic/format";
import { heat, rankLines } from "../../logic/hot_lines";
import { listingTerms } from "../../logic/metrics";
import { SourceText, type Span, TAB_SIZE } from "../../logic/source_text";
import { FindingMark, useFindingsByLine } from "./finding_marks";
import { BesideCells, BesideHeading, besideSizes } from "./listing_columns";
import { PatternHeading, PatternMark, usePatternsByLine } from "./pattern_marks";

export const LINE_HEIGHT = 20;

/** A click that neither follows a link nor ends a selection of text. */
export function isPlainClick(event: MouseEvent): boolean {
  return !(event.target as Element).closest("a") && getSelection()?.isCollapsed !== false;
}

export function CostHeadings({ subject, metric }: { subject: string; metric: Metric }): VNode {
  const cost = capitalize(listingTerms(metric).cost);
  return (
    <>
      <span title={`With the functions that the ${subject} calls`}>Total</span>
      <span title={`In the ${subject} itself`}>Self</span>
      <span title={`${cost}, as a share of the selection`}>Share</span>
    </>
  );
}

interface CostProps {
  result: Pick<Source, "metric" | "total">;
  cost: Cost | undefined;
}

export function CostCells({ result, cost }: CostProps): VNode {
  const { self = 0, total = 0 } = cost ?? {};
  const { unit } = result.metric;
  const weight = cost?.[listingTerms(result.metric).cost] ?? 0;
  return (
    <>
      <span class="muted">{total > 0 && formatValue(total, unit)}</span>
      <span>{self > 0 && formatValue(self, unit)}</span>
      <span class="line-share">{weight > 0 && formatShare(weight / result.total)}</span>
    </>
  );
}

interface LineProps {
  source: Source;
  number: number;
  spans: Span[];
  cost: LineCost | undefined;
  findings: Finding[] | undefined;
  /** Undefined if the file has none, and so no margin for them. */
  patterns: Pattern[] | undefined;
  hottest: number;
  href: string;
  isCurrent: boolean;
  isLinked: boolean;
  onPoint: (line: number) => void;
}

function CodeLine(props: LineProps): VNode {
  const { source, number, spans, cost, hottest, href } = props;
  return (
    <tr
      class={props.isLinked ? "is-linked" : undefined}
      aria-rowindex={number + 1}
      aria-current={props.isCurrent}
      style={{ "--level": heat(cost?.[listingTerms(source.metric).cost] ?? 0, hottest) }}
      onClick={(event) => isPlainClick(event) && navigate(href, { replace: true })}
      onMouseEnter={() => props.onPoint(number)}
    >
      <td class="gutter">
        <CostCells result={source} cost={cost} />
        {props.patterns && <PatternMark patterns={props.patterns} />}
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
        {props.findings && <FindingMark findings={props.findings} />}
      </td>
      <BesideCells result={source} holder={cost} />
    </tr>
  );
}

interface Props {
  source: Source;
  file: SourceFile;
  /** The line to mark and scroll to. */
  current: number | null;
  linked: number | null;
  lineHref: (line: number) => string;
  onPoint: (line: number | null) => void;
}

/** One file with the cost of each line. Only the lines in sight are highlighted and drawn. */
export function CodeListing({ source, file, current, linked, lineHref, onPoint }: Props): VNode {
  const text = useMemo(() => new SourceText(file.path, file.text ?? ""), [file.path, file.text]);
  const costs = useMemo(() => new Map(file.lines.map((cost) => [cost.line, cost])), [file]);
  const findings = useFindingsByLine(file.path);
  const patterns = usePatternsByLine(file.path);
  const weighed = listingTerms(source.metric).cost;
  const hottest = useMemo(() => rankLines(source.files, weighed)[0]?.[weighed] ?? 0, [source]);
  // A file that was cut since the build still shows all its cost, on empty lines.
  const count = file.lines.reduce((last, { line }) => Math.max(last, line), text.lineCount);
  const { scroller, reveal, start, end } = useVisibleRows(count, LINE_HEIGHT);

  useLayoutEffect(() => reveal((current ?? 1) - 1, "unless-in-sight"), [file.path, current]);

  const numbers = Array.from({ length: end - start }, (_, offset) => start + offset + 1);
  const sizes = { "--columns": text.columns, "--digits": Math.max(4, String(count).length) };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div ref={scroller} class="scroller" tabIndex={0}>
      <table
        class={patterns.size > 0 ? "listing has-patterns" : "listing"}
        aria-rowcount={count + 1}
        style={{ ...sizes, ...besideSizes(source), tabSize: String(TAB_SIZE) }}
        onMouseLeave={() => onPoint(null)}
      >
        <thead>
          <tr>
            <th class="gutter">
              <CostHeadings metric={source.metric} subject="line" />
              {patterns.size > 0 && <PatternHeading />}
              <span>Line</span>
            </th>
            <th class="code">Code</th>
            <BesideHeading result={source} />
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
              findings={findings.get(number)}
              patterns={patterns.size > 0 ? (patterns.get(number) ?? []) : undefined}
              hottest={hottest}
              href={lineHref(number)}
              isCurrent={number === current}
              isLinked={number === linked}
              onPoint={onPoint}
            />
          ))}
          <SpacerRow height={(count - end) * LINE_HEIGHT} />
        </tbody>
      </table>
    </div>
  );
}
