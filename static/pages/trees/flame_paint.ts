// Draws the rows of a flame graph that are in sight.
import type { TreeNode } from "../../logic/call_tree";
import type { Frame, Layout } from "../../logic/flame_layout";
import { shorten } from "../../logic/names";

export const ROW_HEIGHT = 18;
/** Between graphs side by side; also in flames.css. */
const PANE_GAP = 16;
const TEXT_MARGIN = 4;
const FONT_SIZE = 11;

export interface Look {
  /** The name of a colour in flames.css. */
  colourOf: (node: TreeNode) => string;
  nameOf: (frame: Frame) => string;
  /** A figure for the frame's right end, where there is room. */
  figureOf: (frame: Frame, pane: number) => string;
}

export interface Scene extends Look {
  panes: Layout[];
  scrollTop: number;
  selected: number | null;
}

export function paneBounds(pane: number, count: number, whole: number): [x: number, width: number] {
  const width = (whole - PANE_GAP * (count - 1)) / count;
  return [pane * (width + PANE_GAP), width];
}

/** In device pixels, which keeps edges sharp at any scale. */
type Box = [x: number, y: number, width: number, height: number];

interface Brush {
  context: CanvasRenderingContext2D;
  /** Device pixels to a CSS pixel. */
  ratio: number;
  colour: (name: string) => string;
  font: string;
  charWidth: number;
  hatch: CanvasPattern | string;
}

function hatchPattern(
  context: CanvasRenderingContext2D,
  colour: string,
  ratio: number,
): Brush["hatch"] {
  const tile = document.createElement("canvas");
  const size = Math.round(6 * ratio);
  tile.width = size;
  tile.height = size;
  const pen = tile.getContext("2d");
  if (!pen) return colour;
  pen.fillStyle = colour;
  for (let x = 0; x < size; x++) pen.fillRect(x, size - 1 - x, Math.round(ratio), 1);
  return context.createPattern(tile, "repeat") ?? colour;
}

function makeBrush(context: CanvasRenderingContext2D, ratio: number): Brush {
  const style = getComputedStyle(context.canvas);
  const known = new Map<string, string>();
  const colour = (name: string): string => {
    const value = known.get(name) ?? style.getPropertyValue(`--flame-${name}`);
    known.set(name, value);
    return value;
  };
  const font = `${FONT_SIZE * ratio}px ${style.getPropertyValue("--mono")}`;
  context.font = font;
  context.textBaseline = "middle";
  const hatch = hatchPattern(context, colour("hatch"), ratio);
  return { context, ratio, colour, font, hatch, charWidth: context.measureText("m").width };
}

function fillFrame(brush: Brush, scene: Scene, { node, kind }: Frame, box: Box): void {
  const { context, ratio, colour } = brush;
  const [x, y, width, height] = box;
  context.fillStyle = kind === "omitted" ? brush.hatch : colour(scene.colourOf(node));
  if (kind === "caller") context.globalAlpha = 0.3;
  else if (kind === "call" && node.inlined) context.globalAlpha = 0.6;
  context.fillRect(...box);
  context.globalAlpha = 1;

  if (kind === "omitted" || !node.callee?.kernel) return;
  const stripe = Math.round(2 * ratio);
  context.fillStyle = colour("kernel-mark");
  context.fillRect(x, y + height - stripe, width, stripe);
}

function labelFrame(brush: Brush, scene: Scene, frame: Frame, pane: number, box: Box): void {
  const { context, ratio, charWidth } = brush;
  const [x, y, width, height] = box;
  const margin = TEXT_MARGIN * ratio;
  const room = Math.floor((width - 2 * margin) / charWidth);
  if (room < 3) return;

  const name = scene.nameOf(frame);
  const figure = scene.figureOf(frame, pane);
  const hasFigure = room - figure.length - 2 >= Math.min(name.length, 40);
  const nameRoom = hasFigure ? room - figure.length - 2 : room;
  const middle = Math.round(y + height / 2 + ratio / 2);
  const font = frame.kind !== "omitted" && frame.node.inlined ? `italic ${brush.font}` : brush.font;
  context.font = font;
  context.fillStyle = brush.colour(frame.kind === "call" ? "text" : "muted");
  // Other scripts are wider than the font's cell, and are squeezed to fit.
  context.fillText(shorten(name, nameRoom), x + margin, middle, nameRoom * charWidth + 1);
  if (!hasFigure) return;
  context.font = brush.font;
  context.globalAlpha = 0.8;
  context.fillText(figure, x + width - margin - figure.length * charWidth, middle);
  context.globalAlpha = 1;
}

function outline(brush: Brush, [x, y, width, height]: Box): void {
  const line = Math.min(Math.round(2 * brush.ratio), width);
  brush.context.strokeStyle = brush.colour("selected");
  brush.context.lineWidth = line;
  brush.context.strokeRect(x + line / 2, y + line / 2, width - line, height - line);
}

function paintRow(brush: Brush, scene: Scene, pane: number, row: number): void {
  const { context, ratio } = brush;
  const [start, span] = paneBounds(pane, scene.panes.length, context.canvas.width / ratio);
  const gap = Math.max(1, Math.floor(ratio));
  const y = Math.round((row * ROW_HEIGHT - scene.scrollTop) * ratio);
  const height = Math.round(ROW_HEIGHT * ratio) - gap;

  let painted = -1;
  for (const frame of scene.panes[pane]?.[row] ?? []) {
    const left = Math.round((start + frame.left * span) * ratio);
    const right = Math.round((start + (frame.left + frame.width) * span) * ratio);
    const callee = frame.kind === "call" ? frame.node.callee : null;
    const isSelected = callee?.id === scene.selected;
    // Of the frames within one pixel, only the first is drawn, and any that is looked for.
    if (right <= painted && !isSelected && !callee?.matches) continue;

    const width = Math.max(1, right - left > 2 * gap ? right - left - gap : right - left);
    const box: Box = [Math.min(left, context.canvas.width - 1), y, width, height];
    painted = Math.max(right, left + 1);
    fillFrame(brush, scene, frame, box);
    labelFrame(brush, scene, frame, pane, box);
    if (isSelected) outline(brush, box);
  }
}

/** Paints a canvas that covers `width` by `height` CSS pixels. */
export function paint(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  scene: Scene,
): void {
  const ratio = devicePixelRatio;
  // Setting the size also clears it.
  canvas.width = Math.floor(width * ratio);
  canvas.height = Math.floor(height * ratio);
  canvas.style.width = `${canvas.width / ratio}px`;
  canvas.style.height = `${canvas.height / ratio}px`;
  const context = canvas.getContext("2d");
  if (!context) return;

  const brush = makeBrush(context, ratio);
  const first = Math.max(0, Math.floor(scene.scrollTop / ROW_HEIGHT));
  for (let row = first; row * ROW_HEIGHT < scene.scrollTop + height; row++) {
    for (const pane of scene.panes.keys()) paintRow(brush, scene, pane, row);
  }
}
