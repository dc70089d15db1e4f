import type { VNode } from "preact";

const CIRCLE = "M14.25 8a6.25 6.25 0 1 1-12.5 0 6.25 6.25 0 0 1 12.5 0";
const PIN = "M5 2h6M6 2v4L4 9.5h8L10 6V2M8 9.5V14";
const STRAIGHT_RAYS = "M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1";
const SLANTED_RAYS = "M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7";

const PATHS = {
  again: "M13.3 9.5A5.5 5.5 0 1 1 12.5 4.8M13 1.8v3.4H9.6",
  aside: "M2 3h12v10H2zM10 3v10",
  check: "M3 8.5l3.2 3.2L13 4.8",
  clock: `${CIRCLE}M8 4.5V8l2.4 1.5`,
  close: "M4 4l8 8M12 4l-8 8",
  compare: "M2.5 2.5h4v11h-4zM9.5 7.5h4v6h-4z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  danger: `${CIRCLE}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  down: "M4 6l4 4 4-4",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M2.5 11v2.5h11V11",
  edit: "M2.5 13.5l.6-3 8-8 2.4 2.4-8 8zM9.5 4l2.5 2.5",
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  keys: "M1.5 4h13v8h-13zM5 9.6h6M4.2 6.7h.1M6.7 6.7h.1M9.2 6.7h.1M11.7 6.7h.1",
  link: "M6.5 9.5l3-3M7.3 4.2l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M8.7 11.8l-1 1a3.2 3.2 0 0 1-4.5-4.5l1-1",
  minus: "M3 8h10",
  moon: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7",
  more: "M3 7.6v.8M8 7.6v.8M13 7.6v.8",
  note: "M3 2.5h10v8l-3 3H3zM10 13.5v-3h3M5.5 5.5h5M5.5 8h3",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  pin: PIN,
  play: "M4.5 2.8v10.4L13 8z",
  plus: "M8 3v10M3 8h10",
  rename: "M8 4.5H1.5v7H8M13 4.5h1.5v7H13M10.5 2.5v11M9 2.5h3M9 13.5h3",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3L14 14",
  stop: `${CIRCLE}M6.2 6.2h3.6v3.6H6.2zM7.4 7.4h1.2v1.2H7.4z`,
  sun: `M10.6 8a2.6 2.6 0 1 1-5.2 0 2.6 2.6 0 0 1 5.2 0${STRAIGHT_RAYS}${SLANTED_RAYS}`,
  swap: "M2.5 5h11M11 2.5L13.5 5 11 7.5M13.5 11h-11M5 8.5L2.5 11 5 13.5",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  unpin: `${PIN}M2.5 2.5l11 11`,
  up: "M4 10l4-4 4 4",
  share: "M6.5 3.5h-4v10h10v-4M9.5 2.5h4v4M13.5 2.5L7.5 8.5",
  upload: "M8 10.7v-8M4.8 5.7L8 2.5l3.2 3.2M2.5 11v2.5h11V11",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
