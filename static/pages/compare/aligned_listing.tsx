import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { ComparedFile, ComparedLine } from "../../api/compared_source";
import type { Side } from "../../api/comparison";
import { SpacerRow } from "../../components/spacer_row";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { type AlignedRow, isLineNoise, shownRows, textOf } from "../../logic/aligned_source";
import {
  type Cost,
  changeOf,
  changeTone,
  costOf,
  SIDES,
  type Wording,
} from "../../logic/differences";
import { capitalize } from "../../logic/format";
import { heat } from "../../logic/hot_lines";
import { SourceText, type Span, TAB_SIZE } from "../../logic/source_text";
import { changedWords, markSpans, type Range } from "../../logic/word_diff";

const LINE_HEIGHT = 20;

interface Props {
  file: ComparedFile;
  cost: Cost;
  wording: Wording;
  /** The cost of the hottest line of either side. */
  hottest: number;
  /** The verdict's. Without it, no change is better or worse. */
  runNoise: number | null;
  /** The row to mark and scroll to. */
  current: number;
  rowHref: (row: number) => string;
}

interface RowProps extends Props {
  aligned: AlignedRow;
  index: number;
  line: ComparedLine | undefined;
  texts: (SourceText | null)[];
}

function Code({ spans, changed }: { spans: Span[]; changed: Range[] }): VNode {
  return (
    <span>
      {markSpans(spans, changed).map(({ text, kind, isChanged }, index) => {
        const Element = isChanged ? "mark" : "span";
        return (
          <Element key={index} class={kind ? `token-${kind}` : undefined}>
            {text}
          </Element>
        );
      })}
    </span>
  );
}

function Change({ line, cost, wording, runNoise }: RowProps): VNode {
  const change = line ? changeOf(line, cost) : 0;
  if (!line || change === 0) return <td class="line-change" />;
  const isNoise = runNoise !== null && isLineNoise(line, cost, runNoise);
  return (
    <td
      class={`line-change tone-${changeTone(change, runNoise !== null && !isNoise)}`}
      title={isNoise ? "Within noise" : undefined}
    >
      {wording.difference(change)}
    </td>
  );
}

function Row(props: RowProps): VNode {
  const { aligned, line, texts, cost, wording } = props;
  const [before = [], after = []] = SIDES.map((side, index) => {
    const number = aligned[side];
    return (number !== null && texts[index]?.spans(number)) || [];
  });
  const plain = (spans: Span[]): string => spans.map(({ text }) => text).join("");
  const [removed, added] = useMemo(
    () => (aligned.kind === "edited" ? changedWords(plain(before), plain(after)) : [[], []]),
    [texts, aligned.row],
  );

  const half = (side: Side, spans: Span[], changed: Range[]): VNode => {
    const value = line ? costOf(line, side, cost) : 0;
    const look = aligned[side] === null ? `is-${side} is-blank` : `is-${side}`;
    return (
      <>
        <td class={`line-cost ${look}`} style={{ "--level": heat(value, props.hottest) }}>
          {value > 0 && wording.value(value)}
        </td>
        <td class={`line-number ${look}`}>
          {aligned[side] !== null && (
            <a href={props.rowHref(aligned.row)} tabIndex={-1}>
              {aligned[side]}
            </a>
          )}
        </td>
        <td class={`line-code ${look}`}>
          <Code spans={spans} changed={changed} />
        </td>
      </>
    );
  };
  const isDiffed = texts.every(Boolean);
  return (
    <tr
      data-kind={isDiffed ? aligned.kind : "unknown"}
      aria-rowindex={props.index + 2}
      aria-current={aligned.row === props.current}
    >
      {half("baseline", before, removed)}
      <Change {...props} />
      {half("candidate", after, added)}
    </tr>
  );
}

function Headings({ side, cost }: { side: Side; cost: Cost }): VNode {
  return (
    <>
      <th class="line-cost">{capitalize(cost)}</th>
      <th class="line-number">Line</th>
      <th class="line-code">{capitalize(side)}</th>
    </>
  );
}

function readTexts(file: ComparedFile): (SourceText | null)[] {
  return SIDES.map((side) => {
    const text = textOf(file, side);
    return text === null ? null : new SourceText(file[side]?.path ?? "", text);
  });
}

/**
 * Two versions of a file in one table, so that they cannot drift apart. The table itself stays
 * put when scrolled sideways, and the code of both sides shifts within it.
 */
export function AlignedListing(props: Props): VNode {
  const { file, cost, current } = props;
  const texts = useMemo(() => readTexts(file), [file]);
  const rows = useMemo(() => shownRows(file), [file]);
  const lines = useMemo(() => new Map(file.lines.map((line) => [line.row, line])), [file]);
  const { scroller, reveal, start, end } = useVisibleRows(rows.count, LINE_HEIGHT);
  const [selecting, setSelecting] = useState<Side>("candidate");

  useLayoutEffect(() => reveal(rows.indexOf(current), "middle"), [file, current]);

  const onScroll = ({ currentTarget }: { currentTarget: HTMLElement }): void =>
    currentTarget.style.setProperty("--shift", `${currentTarget.scrollLeft}px`);
  const onPointerDown = (event: PointerEvent): void =>
    setSelecting((event.target as Element).closest(".is-baseline") ? "baseline" : "candidate");

  const last = file.blocks.at(-1);
  const sizes = {
    "--columns": Math.max(...texts.map((text) => text?.columns ?? 0)),
    "--digits": Math.max(4, String(last ? last.row + last.count : 0).length),
    tabSize: String(TAB_SIZE),
  };
  const shown = Array.from({ length: end - start }, (_, offset) => rows.at(start + offset));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div ref={scroller} class="scroller aligned-scroller" tabIndex={0} onScroll={onScroll}>
      <div class="aligned" style={sizes}>
        <table
          aria-rowcount={rows.count + 1}
          data-selecting={selecting}
          onPointerDown={onPointerDown}
        >
          <thead>
            <tr>
              <Headings side="baseline" cost={cost} />
              <th class="line-change" title="The candidate minus the baseline">
                Change
              </th>
              <Headings side="candidate" cost={cost} />
            </tr>
          </thead>
          <tbody>
            <SpacerRow height={start * LINE_HEIGHT} />
            {shown.map((aligned, offset) => (
              <Row
                {...props}
                key={aligned.row}
                aligned={aligned}
                index={start + offset}
                line={lines.get(aligned.row)}
                texts={texts}
              />
            ))}
            <SpacerRow height={(rows.count - end) * LINE_HEIGHT} />
          </tbody>
        </table>
      </div>
    </div>
  );
}
