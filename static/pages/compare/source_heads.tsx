// What stands above each pane of source side by side: the function and its file in that run.
import type { VNode } from "preact";
import type { ComparedFile, ComparedSource } from "../../api/compared_source";
import type { Comparison, Side } from "../../api/comparison";
import { Tag } from "../../components/labels";
import { LongName, nameWidth } from "../../components/long_name";
import { Select } from "../../components/select";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { textOf } from "../../logic/aligned_source";
import { otherSide, wordingOf } from "../../logic/differences";
import { shorten } from "../../logic/names";
import { amend, parseId, withQuery } from "../../logic/route";
import { ownSourceHref, type TabProps } from "./view";

const RIVALS_LISTED = 30;
const OPTION_LENGTH = 70;

interface Props {
  view: TabProps;
  source: ComparedSource;
  side: Side;
  file: ComparedFile | undefined;
  /** The marked line of this side. */
  line: number | null;
}

/** For a function of one run: which of the other run's own functions stands beside it. */
function RivalChoice({ view: { route, query }, source, side }: Props): VNode | null {
  const only = side === "baseline" ? "vanished" : "new";
  const path = withQuery("compare", {
    ...query,
    only,
    sort: "-total_change",
    limit: RIVALS_LISTED,
  });
  const rows = useResource<Comparison>(path).data?.rows ?? [];
  const choices = rows
    .filter(({ id }) => id !== source[side]?.id)
    .map((row) => ({ value: String(row.id), label: shorten(row.function, OPTION_LENGTH) }));
  if (choices.length === 0) return null;
  return (
    <Select
      aria-label="Compare with"
      choices={[{ value: "", label: "Compare with…" }, ...choices]}
      value=""
      onChoose={(against) => navigate(amend(route, { against, file: null, row: null }))}
    />
  );
}

function FileLine({ file, side }: Props): VNode {
  const version = file?.[side];
  if (!file || !version) return <span class="muted">{file && "This run has no such file"}</span>;
  return (
    <>
      <LongName name={version.path} />
      {version.status === "newer" && <Tag text="changed since the build" />}
      {textOf(file, side) === null && <Tag text="no text" />}
    </>
  );
}

export function SourceHead(props: Props): VNode {
  const { view, source, side, file, line } = props;
  const half = source[side];
  const wording = wordingOf(source.metric.unit, source.scale);
  const isStandIn = half?.id !== parseId(view.route.params.function);
  const index = file?.[side]?.index ?? null;
  const place = index === null ? {} : { file: index, line };
  return (
    <section class="source-head" aria-label={`In the ${side}`}>
      <div>
        {half ? (
          <h2 style={nameWidth(half.function)}>
            <LongName name={half.function} title={half.signature} />
          </h2>
        ) : (
          <span class="muted">Not sampled in the {side}</span>
        )}
        {half && isStandIn && (
          <Tag text="in its place" title={`The ${otherSide(side)} has no function of this name`} />
        )}
        {isStandIn && <RivalChoice {...props} />}
        {half && (
          <span class="toolbar-end">
            <span class="muted">Self</span> <strong>{wording.value(half.self)}</strong>
            <span class="muted">Total</span> <strong>{wording.value(half.total)}</strong>
          </span>
        )}
      </div>
      <div class="muted">
        <FileLine {...props} />
        {half && (
          <a class="toolbar-end" href={ownSourceHref(view.pair, side, half.function_id, place)}>
            Source and assembly
          </a>
        )}
      </div>
    </section>
  );
}
