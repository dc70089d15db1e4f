// One flame graph, or two that share their scrolling, pointer and cursor.
import type { RefObject, VNode } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef, useState } from "preact/hooks";
import { isMenuKey, type Point, PopupMenu } from "../../components/popup_menu";
import { useIdleFocus } from "../../hooks/use_idle_focus";
import { navigate } from "../../hooks/use_route";
import { takeKey } from "../../hooks/use_shortcut";
import { pathOf, type Tree, type TreeNode } from "../../logic/call_tree";
import {
  type Frame,
  findFrame,
  forkRow,
  framesWhere,
  type Layout,
  moveFrame,
  type Spot,
  spotOf,
} from "../../logic/flame_layout";
import { amend, parseId } from "../../logic/route";
import { FlameMarks } from "./flame_marks";
import { type Look, ROW_HEIGHT } from "./flame_paint";
import { FlameTooltip } from "./flame_tooltip";
import { functionId, menuItems, NODE_LIMIT, type Shown, type Subject } from "./subject";
import { useFlameCanvas } from "./use_flame_canvas";

/** How many callers stay above a zoom or a fork. The half row tells that there are more. */
const CALLERS_IN_SIGHT = 3.5;
/** Around a narrower match there is nothing to read, so only a key scrolls to it. */
const LEAST_MATCH_WIDTH = 0.01;

export interface FlameHandle {
  focus: () => void;
}

interface Props {
  subject: Subject;
  tree: Tree;
  root: TreeNode;
  /** Has the frames of all panes, so that the keys reach every one. */
  layout: Layout;
  panes: Layout[];
  look: Look;
  shown: Shown;
  handle: RefObject<FlameHandle>;
}

/** The link that zooms into a frame. For what was left out, that is its caller, in more detail. */
function zoomHref({ route }: Subject, root: TreeNode, { node, kind }: Frame): string {
  if (kind === "omitted") {
    return amend(route, node === root ? { limit: NODE_LIMIT } : { path: pathOf(node) });
  }
  return amend(route, { path: pathOf(node), function: functionId(node.callee) });
}

export function FlameGraph(props: Props): VNode {
  const { subject, tree, root, layout, panes, look, shown, handle } = props;
  const { route } = subject;
  const selected = parseId(route.params.function);
  const [pointer, setPointer] = useState<{ spot: Spot; at: Point } | null>(null);
  const [cursor, setCursor] = useState<Spot | null>(null);
  const [usesKeys, setUsesKeys] = useState(false);
  const [menu, setMenu] = useState<{ node: TreeNode; at: Point } | null>(null);
  const clicked = useRef<{ frame: Frame; hasZoomed: boolean } | null>(null);

  const current = findFrame(layout, cursor) ?? layout[root.depth]?.[0];
  const { scroller, canvas, frameUnder, pointOf, rowsInSight, reveal } = useFlameCanvas(
    panes,
    look,
    selected,
  );

  const moveTo = (frame: Frame | undefined): void => {
    if (!frame) return;
    reveal(frame.row, 1, 2);
    setCursor(spotOf(frame));
  };
  const isSelected = (node: TreeNode): boolean => node.callee?.id === selected;
  const isSought = (node: TreeNode): boolean =>
    tree.matched ? Boolean(node.callee?.matches) : isSelected(node);

  useLayoutEffect(() => {
    const fork = root.parent ? root.depth : forkRow(layout);
    const isFar = root.parent || fork > rowsInSight() * 0.6;
    reveal(isFar ? fork : 0, CALLERS_IN_SIGHT, rowsInSight());
    const trunk = isFar && !root.parent ? layout[fork - 1] : undefined;
    const start = trunk?.find((frame) => frame.width > 0.5);
    setCursor(start ? spotOf(start) : null);
    setPointer(null);
  }, [root.key, shown.isInverted]);
  useLayoutEffect(() => {
    const [widest] = framesWhere(layout, isSought);
    if (widest && (!tree.matched || widest.width >= LEAST_MATCH_WIDTH)) moveTo(widest);
  }, [shown.search, shown.isInverted]);
  useIdleFocus(() => {
    scroller.current?.focus({ preventScroll: true });
    setUsesKeys(false);
  });
  useImperativeHandle(handle, () => ({
    focus: () => {
      moveTo(framesWhere(layout, isSought)[0]);
      scroller.current?.focus({ preventScroll: true });
    },
  }));

  const select = ({ node }: Frame): void =>
    navigate(amend(route, { function: functionId(node.callee) }), { replace: true });
  const zoom = (frame: Frame): boolean => {
    const isStep = frame.node !== root || frame.kind === "omitted";
    navigate(zoomHref(subject, root, frame), { replace: !isStep });
    return isStep;
  };
  const zoomOut = (node: TreeNode | null): void => {
    if (node && node !== root) navigate(amend(route, { path: pathOf(node) }));
  };
  const seek = (step: number): void => {
    const frames = framesWhere(layout, isSought);
    const index = current ? frames.indexOf(current) : -1;
    moveTo(frames.at(index < 0 ? 0 : (index + step) % frames.length));
  };

  const actionFor = (event: KeyboardEvent, frame: Frame): (() => void) | undefined => {
    const next = moveFrame(layout, frame, event.key, Math.max(1, rowsInSight() - 2));
    if (next) return () => moveTo(next);
    const callee = frame.kind === "omitted" ? null : frame.node.callee;
    if (callee && isMenuKey(event)) return () => setMenu({ node: frame.node, at: pointOf(frame) });
    const actions: Record<string, () => void> = {
      Enter: () => zoom(frame),
      " ": () => select(frame),
      Backspace: () => zoomOut(root.parent),
      Escape: () => zoomOut(tree.top),
      n: () => seek(1),
      p: () => seek(-1),
    };
    const items = callee ? menuItems(subject, callee) : [];
    return actions[event.key] ?? items.find(({ key }) => key === event.key)?.choose;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!takeKey(event, current && actionFor(event, current))) return;
    setUsesKeys(true);
    setPointer(null);
  };

  const onPointerMove = (event: PointerEvent): void => {
    const frame = frameUnder(event);
    const at = { clientX: event.clientX + 12, clientY: event.clientY + 12 };
    setPointer(frame ? { spot: spotOf(frame), at } : null);
    if (event.movementX || event.movementY) setUsesKeys(false);
  };
  const onClick = (event: MouseEvent): void => {
    if (event.detail > 1) return;
    const frame = frameUnder(event);
    clicked.current = null;
    setUsesKeys(false);
    if (!frame) return;
    setCursor(spotOf(frame));
    if (event.shiftKey) select(frame);
    else clicked.current = { frame, hasZoomed: zoom(frame) };
  };
  // The first click has zoomed, so another frame may be under the pointer, and Back must skip that.
  const onDblClick = (): void => {
    const { frame, hasZoomed } = clicked.current ?? {};
    const id = frame?.kind === "omitted" ? null : functionId(frame?.node.callee);
    if (id !== null) navigate(subject.sourceHref(id), { replace: hasZoomed });
  };
  const onContextMenu = (event: MouseEvent): void => {
    const frame = frameUnder(event);
    if (!frame?.node.callee || frame.kind === "omitted") return;
    event.preventDefault();
    setCursor(spotOf(frame));
    setMenu({ node: frame.node, at: { clientX: event.clientX, clientY: event.clientY } });
  };

  const described = pointer ? findFrame(layout, pointer.spot) : usesKeys && current;
  // The room below a shallow branch lets its far callers scroll away.
  const spare = Math.max(0, root.depth - CALLERS_IN_SIGHT) * ROW_HEIGHT;
  return (
    <>
      <div
        ref={scroller}
        class="flame-scroller"
        role="application"
        aria-label="Flame graph"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keys
        tabIndex={0}
        onKeyDown={onKeyDown}
        onFocus={(event) => setUsesKeys(event.currentTarget.matches(":focus-visible"))}
        onBlur={() => setUsesKeys(false)}
        onScroll={() => setPointer(null)}
        onWheel={() => setUsesKeys(false)}
      >
        <div style={{ height: `max(${(layout.length + 1) * ROW_HEIGHT}px, 100% + ${spare}px)` }}>
          <canvas
            ref={canvas}
            class={pointer ? "is-on-frame" : undefined}
            onPointerMove={onPointerMove}
            onPointerLeave={() => setPointer(null)}
            onClick={onClick}
            onDblClick={onDblClick}
            onContextMenu={onContextMenu}
          />
          {described && <FlameMarks panes={panes} spot={spotOf(described)} isCursor={!pointer} />}
        </div>
      </div>
      <div aria-live="polite">
        {described && !menu && (
          <FlameTooltip
            tree={tree}
            root={root}
            frame={described}
            isInverted={shown.isInverted}
            prefersAbove={!pointer}
            at={pointer?.at ?? pointOf(described)}
          />
        )}
      </div>
      {menu?.node.callee && (
        <PopupMenu
          subject={menu.node.callee.function}
          items={menuItems(subject, menu.node.callee)}
          at={menu.at}
          onClose={() => setMenu(null)}
        />
      )}
    </>
  );
}
