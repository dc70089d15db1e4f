import type { VNode } from "preact";
import { Icon } from "../../components/icon";
import { LongName, nameWidth } from "../../components/long_name";
import type { Indents, TreeRow } from "../../logic/tree_rows";
import { NodeTags, nodeName, omittedName } from "./node_labels";

interface Props {
  row: TreeRow;
  indents: Indents;
  isOpen: boolean;
  isInverted: boolean;
  onToggle: () => void;
}

export function NameCell({ row, indents, isOpen, isInverted, onToggle }: Props): VNode {
  const { node, isOmitted } = row;
  return (
    <td>
      <span class="tree-name">
        {indents.isSqueezed && (
          <span class="tree-level" title="Depth">
            {row.depth}
          </span>
        )}
        <span class="tree-twist" style={{ marginLeft: `${indents.pixels(row.depth)}px` }}>
          {!isOmitted && node.childCount > 0 && (
            <button
              type="button"
              tabIndex={-1}
              aria-label={isOpen ? "Collapse" : "Expand"}
              onClick={onToggle}
              onDblClick={(event) => event.stopPropagation()}
            >
              <Icon name="down" />
            </button>
          )}
        </span>
        {isOmitted ? (
          <button type="button" class="tree-more" tabIndex={-1} onClick={onToggle}>
            {omittedName(node, isInverted)}
          </button>
        ) : (
          <>
            <span class="tree-function" style={nameWidth(nodeName(node))}>
              <LongName name={nodeName(node)} title={node.callee?.signature} />
            </span>
            <NodeTags node={node} />
          </>
        )}
      </span>
    </td>
  );
}
