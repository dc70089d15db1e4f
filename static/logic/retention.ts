// The rules of retention in words, and in a form.
import type { Retention } from "../api/routine";
import { formatBytes, plural } from "./format";

export const BYTES_PER_MB = 2 ** 20;

export type RetentionValues = Record<keyof Retention, string>;

/** Exact, so that saving a form again does not move the limit. */
function sizeText(megabytes: number): string {
  return megabytes % 256 === 0 && megabytes >= 1024
    ? `${megabytes / 1024} GiB`
    : `${megabytes} MiB`;
}

export function retentionValues({ max_age_days, max_size_mb }: Retention): RetentionValues {
  return {
    max_age_days: String(max_age_days ?? ""),
    max_size_mb: max_size_mb === null ? "" : sizeText(max_size_mb),
  };
}

export function retentionText({ max_age_days, max_size_mb }: Retention): string {
  const rules = [
    max_age_days && `after ${plural(max_age_days, "day")}`,
    max_size_mb &&
      `oldest first while together they exceed ${formatBytes(max_size_mb * BYTES_PER_MB)}`,
  ].filter(Boolean);
  if (rules.length === 0) return "Runs are kept until someone deletes them.";
  return `Runs are removed ${rules.join(", and ")}, unless they are pinned.`;
}
