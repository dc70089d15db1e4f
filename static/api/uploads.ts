// Uploads and labels; see docs/ci.md.

export type Labels = Record<string, string>;

export interface Upload {
  user: string | null;
  file: string | null;
  /** Where the file says that it was recorded. */
  host: string | null;
}

export interface UploadOptions {
  limit_bytes: number;
  /** Those that the user may add to. */
  series: string[];
}

/** The values that one key has among a task's runs, the latest first. */
export interface LabelChoice {
  key: string;
  values: { value: string; runs: number }[];
}
