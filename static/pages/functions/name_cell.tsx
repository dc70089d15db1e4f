import type { VNode } from "preact";
import { FunctionName } from "../../components/function_name";
import { Icon } from "../../components/icon";
import { InlinedTag } from "../../components/labels";
import { LongName, nameWidth } from "../../components/long_name";
import { ReasonSwatch } from "../../components/reasons";
import type { Grouping } from "../../logic/groupings";
import type { HotspotRow } from "../../logic/hotspot_rows";
import { placeName } from "../../logic/names";
import { FunctionMenu } from "../run/function_menu";
import type { ViewProps } from "../run/view";
import type { RowActions } from "./use_row_actions";

const INDENT_PIXELS = 16;
/** Deeper rows are indented no further, so that their names keep some room. */
const DEEPEST_INDENT = 12;

export interface NameProps {
  row: HotspotRow;
  view: ViewProps;
  grouping: Grouping;
  actions: RowActions;
}

function Twisty({ row, actions }: NameProps): VNode {
  if (row.isOpen === undefined) return <span class="hotspot-twisty" />;
  return (
    <button
      type="button"
      class="hotspot-twisty"
      tabIndex={-1}
      aria-label={row.isOpen ? "Collapse" : "Expand"}
      aria-expanded={row.isOpen}
      onClick={() => actions.toggle(row)}
      onDblClick={(event) => event.stopPropagation()}
    >
      <Icon name="down" />
    </button>
  );
}

function RowName({ row, actions }: NameProps): VNode {
  const source = actions.sourceHref(row);
  if (row.kind === "note") return <span class="muted">{row.name}</span>;
  if (source === null) {
    return (
      <span class="hotspot-group" style={nameWidth(row.name)}>
        <LongName name={row.name} />
      </span>
    );
  }
  return (
    <FunctionName name={row.name} signature={row.facts.signature} href={source} tabIndex={-1}>
      {row.facts.inlined && <InlinedTag />}
    </FunctionName>
  );
}

export function NameCell(props: NameProps): VNode {
  const { row, view, grouping, actions } = props;
  const { file = null, line = null } = row.facts;
  const isolate = actions.isolator(row);
  return (
    <span
      class="hotspot-name"
      style={{ paddingLeft: Math.min(row.depth, DEEPEST_INDENT) * INDENT_PIXELS }}
    >
      <Twisty {...props} />
      {row.kind === "caller" && (
        <span class="muted" title="Called from">
          ←
        </span>
      )}
      {grouping.by === "line" && row.kind === "function" && (
        <span class="hotspot-line">
          <LongName name={placeName(file, line) || "[no line]"} title={file} />
        </span>
      )}
      {row.facts.reason && <ReasonSwatch name={row.facts.reason} />}
      <RowName {...props} />
      {row.detail && (
        <span class="hotspot-detail muted" title={row.detail}>
          {row.detail}
        </span>
      )}
      <span class="hotspot-actions">
        {row.functionId !== null && (
          <FunctionMenu view={view} functionId={row.functionId} name={row.name} tabIndex={-1} />
        )}
        {isolate && (
          <button type="button" class="button" tabIndex={-1} onClick={isolate}>
            Only this {grouping.noun}
          </button>
        )}
      </span>
    </span>
  );
}
