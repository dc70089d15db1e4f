// Numbers and dates as people read them. A value that is not known is a dash, never zero.

export const UNKNOWN = "–";
export const NS_PER_S = 1e9;

export type Maybe = number | null | undefined;
type Scale = readonly (readonly [factor: number, suffix: string])[];

const TIME: Scale = [
  [1, " ns"],
  [1e3, " µs"],
  [1e6, " ms"],
  [1e9, " s"],
];
const BYTES: Scale = [
  [1, " B"],
  [2 ** 10, " KiB"],
  [2 ** 20, " MiB"],
  [2 ** 30, " GiB"],
  [2 ** 40, " TiB"],
];
const MAGNITUDES: Scale = [
  [1, ""],
  [1e3, " k"],
  [1e6, " M"],
  [1e9, " G"],
  [1e12, " T"],
];

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

export function formatCount(value: Maybe): string {
  return value == null ? UNKNOWN : grouped.format(value);
}

function threeDigits(value: number): string {
  return Math.abs(value) < 999.5 ? value.toPrecision(3) : formatCount(Math.round(value));
}

/** Uses the first unit in which the value rounds to under 1000. */
function scaled(value: number, scale: Scale): string {
  const fitting = scale.find(([factor]) => Math.abs(value) / factor < 999.5);
  const [factor, suffix] = fitting ?? scale.at(-1) ?? [1, ""];
  return (factor === 1 ? formatCount(value) : threeDigits(value / factor)) + suffix;
}

export function formatTime(ns: Maybe): string {
  if (ns == null) return UNKNOWN;
  return ns === 0 ? "0 s" : scaled(ns, TIME);
}

export function formatBytes(bytes: Maybe): string {
  return bytes == null ? UNKNOWN : scaled(bytes, BYTES);
}

function formatRate(value: number, unit: string): string {
  const digits = Math.abs(value) < 1 ? 2 : 3;
  return `${formatValue(Math.abs(value) < 1000 ? Number(value.toPrecision(digits)) : value, unit)}/s`;
}

/** A value of a metric, a counter or a figure. */
export function formatValue(value: Maybe, unit: string | null): string {
  if (unit === "ns") return formatTime(value);
  if (unit === "bytes") return formatBytes(value);
  if (unit === "share") return formatShare(value);
  if (unit?.endsWith("/s") && value != null) return formatRate(value, unit.slice(0, -2));
  return value == null ? UNKNOWN : scaled(value, MAGNITUDES);
}

function signOf(value: number): string {
  return ["−", "", "+"][Math.sign(value) + 1] ?? "";
}

export function formatDifference(difference: number, unit: string | null): string {
  return signOf(difference) + formatValue(Math.abs(difference), unit);
}

/** Never rounds a part to nothing or to the whole. */
export function formatShare(share: Maybe): string {
  if (share == null || !Number.isFinite(share)) return UNKNOWN;
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return share === 0 || share === 1 ? `${share * 100}%` : `${(share * 100).toFixed(1)}%`;
}

export function formatChange(share: number): string {
  if (!Number.isFinite(share)) return UNKNOWN;
  const size = Math.abs(share);
  return signOf(share) + (size < 1 ? formatShare(size) : `${formatCount(Math.round(size * 100))}%`);
}

/** A stopwatch's reading: 0:07, 12:30, 1:02:03. */
export function formatClock(seconds: number): string {
  const whole = Math.floor(seconds);
  const two = (value: number): string => String(value).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${lead}:${two(whole % 60)}`;
}

export function formatDate(ms: number, now: number = Date.now()): string {
  const isThisYear = new Date(ms).getFullYear() === new Date(now).getFullYear();
  return new Date(ms).toLocaleString(undefined, {
    year: isThisYear ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** The server's messages come without their full stop. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function metricLabel(name: string): string {
  if (name === "cpu-time") return "CPU time";
  // An event's name is shown as it is typed.
  const isEvent = /[A-Z._:/]|-(faults|misses|switches|migrations)$/.test(name);
  return isEvent ? name : capitalize(name.replace(/^(wait|wall|idle)-time$/, "$1 time"));
}

/** Joins the parts that are known. */
export function joinFacts(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
