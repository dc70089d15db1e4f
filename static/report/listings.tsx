// The chosen function's lines with their costs, and a little of the text around each.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Source, SourceFile } from "../api/types";
import { Panel } from "../components/panel";
import { formatValue, joinFacts } from "../logic/format";
import { heat } from "../logic/hot_lines";
import { SourceText } from "../logic/source_text";
import { hasLines, type Row } from "./data";

const CONTEXT_LINES = 6;

function shownLines({ lines }: SourceFile, lineCount: number): number[] {
  const shown = new Set(lines.map(({ line }) => line));
  for (const { line } of lines) {
    const last = Math.min(line + CONTEXT_LINES, lineCount);
    for (let near = Math.max(1, line - CONTEXT_LINES); near <= last; near++) shown.add(near);
  }
  return [...shown].sort((one, other) => one - other);
}

interface FileProps {
  source: Source;
  file: SourceFile;
  text: string | undefined;
}

function FileListing({ source, file, text }: FileProps): VNode {
  const code = useMemo(() => new SourceText(file.path, text ?? ""), [file.path, text]);
  const costs = new Map(file.lines.map((cost) => [cost.line, cost]));
  const hottest = Math.max(...file.lines.map(({ total }) => total));
  const numbers = shownLines(file, text ? code.lineCount : 0);
  const value = (cost: number | undefined): string =>
    cost ? formatValue(cost, source.metric.unit) : "";
  return (
    <table class="report-listing">
      <caption>
        {joinFacts(
          file.path,
          file.status === "newer" && "changed after the build",
          !text && "no text",
        )}
      </caption>
      <tbody>
        <tr class="muted">
          <th>Total</th>
          <th>Self</th>
          <th>Line</th>
        </tr>
        {numbers.map((number, index) => (
          <tr
            key={number}
            class={index > 0 && numbers[index - 1] !== number - 1 ? "follows-gap" : undefined}
            style={{ "--level": heat(costs.get(number)?.total ?? 0, hottest) }}
          >
            <td class="muted">{value(costs.get(number)?.total)}</td>
            <td>{value(costs.get(number)?.self)}</td>
            <td class="muted">{number}</td>
            <td>
              {code.spans(number).map((span, place) => (
                <span key={place} class={span.kind ? `token-${span.kind}` : undefined}>
                  {span.text}
                </span>
              ))}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Listings({ row, hasSource }: { row: Row | undefined; hasSource: boolean }): VNode {
  const aside = hasSource ? row?.name : joinFacts(row?.name, "The source text was left out");
  if (!row || !hasLines(row)) {
    return (
      <Panel title="Source" aside={aside}>
        <p class="muted">
          The report has lines only for the functions that are links in the table.
        </p>
      </Panel>
    );
  }
  return (
    <Panel title="Source" aside={aside}>
      <div class="report-pair">
        {row.places.map(([label, { functions, texts }, id]) => {
          const source = functions[id ?? ""];
          const textOf = (path: string): string | undefined =>
            Object.hasOwn(texts, path) ? texts[path] : undefined;
          return (
            <div key={label} class="report-code">
              {label && <h3>{label}</h3>}
              {source?.files.map((file) => (
                <FileListing key={file.path} source={source} file={file} text={textOf(file.path)} />
              )) ?? <p class="muted">This run has no lines of it.</p>}
            </div>
          );
        })}
      </div>
    </Panel>
  );
}
