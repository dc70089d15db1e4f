// The callers and callees of a function, over all the stacks that it is in.
import type { VNode } from "preact";
import type { Call, Calls } from "../../api/tree_types";
import { FunctionName } from "../../components/function_name";
import { InlinedTag, Tag } from "../../components/labels";
import { Loaded } from "../../components/states";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { formatCount, formatShare, formatValue, joinFacts } from "../../logic/format";
import { placeName } from "../../logic/names";
import { amend } from "../../logic/route";
import { FunctionMenu } from "../run/function_menu";
import { tabHref, useResult, type ViewProps } from "../run/view";
import { KernelTag } from "./node_labels";
import { CostCell } from "./tree_columns";

const LIMIT = 200;
/** Also in trees.css. */
const ROW_HEIGHT = 24;

interface ListProps {
  view: ViewProps;
  calls: Calls;
  label: string;
  entries: Call[];
  count: number;
  none: string;
  /** Marks an entry whose calls are all inlined. */
  inlinedTag: VNode;
}

function CallList({ view, calls, label, entries, count, none, inlinedTag }: ListProps): VNode {
  const { scroller, start, end } = useVisibleRows(entries.length, ROW_HEIGHT);
  const undrawn = {
    paddingTop: start * ROW_HEIGHT,
    paddingBottom: (entries.length - end) * ROW_HEIGHT,
  };
  const linkTo = ({ function_id }: Call): string =>
    amend(view.route, { function: function_id, path: null, search: null });
  return (
    <section aria-label={label}>
      <h3>
        {label} <span class="tag">{formatCount(count)}</span>
        {count > 0 && <span title="Shares are of the function's total">of its total</span>}
      </h3>
      <div ref={scroller} class="scroller">
        <ul style={undrawn}>
          {entries.slice(start, end).map((call) => (
            <li key={call.function_id}>
              <FunctionName name={call.function} signature={call.signature} href={linkTo(call)}>
                {call.inlined && inlinedTag}
                {call.kernel && <KernelTag />}
              </FunctionName>
              <CostCell
                cost={call.total}
                whole={calls.function.total}
                unit={calls.metric.unit}
                look="soft"
              />
            </li>
          ))}
        </ul>
        {count === 0 && <p class="footnote">{none}</p>}
        {count > entries.length && (
          <p class="footnote">and {formatCount(count - entries.length)} smaller</p>
        )}
      </div>
    </section>
  );
}

function Heading({ view, calls }: { view: ViewProps; calls: Calls }): VNode {
  const row = calls.function;
  const cost = (value: number): string =>
    `${formatValue(value, calls.metric.unit)} (${formatShare(value / calls.total)})`;
  return (
    <header>
      <div>
        <FunctionName
          name={row.function}
          signature={row.signature}
          href={tabHref(view, "source", row.function_id)}
        />
        <FunctionMenu view={view} functionId={row.function_id} name={row.function} />
      </div>
      <p class="footnote" title={row.file ?? undefined}>
        {joinFacts(row.module, placeName(row.file, row.line))}
      </p>
      <p title="Over all of its calls">
        {joinFacts(`Total ${cost(row.total)}`, `self ${cost(row.self)}`)}
      </p>
    </header>
  );
}

interface Props {
  view: ViewProps;
  functionId: number;
  /** The view beside it is loading, and may then put its cursor on another function. */
  waits: boolean;
}

/** A click on a caller or a callee selects that one in the URL. */
export function CallsPanel({ view, functionId, waits }: Props): VNode {
  const more = { function: functionId, limit: LIMIT };
  const resource = useResult<Calls>(view, "calls", more, { keepsPrevious: true, skips: waits });
  return (
    <section class="calls" aria-label="Callers and callees" aria-busy={resource.isStale}>
      <Loaded resource={resource}>
        {(calls) => (
          <>
            <Heading view={view} calls={calls} />
            <CallList
              view={view}
              calls={calls}
              label="Callers"
              entries={calls.callers}
              count={calls.caller_count}
              none="No stack shows a caller."
              inlinedTag={
                <Tag
                  text="inlines it"
                  title="The compiler copied the selected function into this one"
                />
              }
            />
            <CallList
              view={view}
              calls={calls}
              label="Callees"
              entries={calls.callees}
              count={calls.callee_count}
              none="No stack shows it calling anything."
              inlinedTag={<InlinedTag />}
            />
          </>
        )}
      </Loaded>
    </section>
  );
}
