// What an exported report holds, and one shape for a run's rows and a comparison's.
import type { Comparison } from "../api/comparison";
import type { ComparedTree, RunTree } from "../api/tree_types";
import type { Report, Source, Summary } from "../api/types";

/** The files of `functions` have no `text`: each is in `texts` once. */
export interface Sources {
  functions: Record<string, Source>;
  texts: Record<string, string>;
}

interface Common {
  title: string;
  has_source: boolean;
  /** The flags of the filters that narrowed it. */
  filters: string[];
}

export interface RunData extends Common {
  summary: Summary;
  report: Report;
  tree: RunTree;
  sources: Sources;
  output?: { head: string; tail: string; dropped_bytes: number };
}

export interface ComparisonData extends Common {
  comparison: Comparison;
  tree: ComparedTree;
  baseline: Sources;
  candidate: Sources;
}

export type ReportData = RunData | ComparisonData;

export interface Row {
  id: number;
  name: string;
  module: string | null;
  /** One for each heading. */
  values: number[];
  tone?: "better" | "worse";
  /** For each run: its label, its sources, and the function's id there. */
  places: [label: string, sources: Sources, id: number | null][];
}

export interface Table {
  headings: string[];
  unit: string | null;
  rows: Row[];
  rowCount: number;
}

function tableOfRun({ report, sources }: RunData): Table {
  const rows = report.rows.map(
    (row): Row => ({
      id: row.function_id,
      name: row.function,
      module: row.module,
      values: [row.self, row.total],
      places: [["", sources, row.function_id]],
    }),
  );
  return {
    headings: ["Self", "Total"],
    unit: report.metric.unit,
    rows,
    rowCount: report.row_count,
  };
}

function tableOfComparison({ comparison, baseline, candidate }: ComparisonData): Table {
  const rows = comparison.rows.map((row): Row => {
    const tone = row.candidate < row.baseline ? "better" : "worse";
    return {
      id: row.id,
      name: row.function,
      module: row.module,
      values: [row.baseline, row.candidate, row.candidate - row.baseline],
      tone: row.significant ? tone : undefined,
      places: [
        ["Baseline", baseline, row.baseline_id],
        ["Candidate", candidate, row.candidate_id],
      ],
    };
  });
  const unit = comparison.scale === "share" ? "share" : comparison.metric.unit;
  const headings = ["Baseline", "Candidate", "Difference"];
  return { headings, unit, rows, rowCount: comparison.row_count };
}

export function tableOf(data: ReportData): Table {
  return "comparison" in data ? tableOfComparison(data) : tableOfRun(data);
}

export function hasLines({ places }: Row): boolean {
  return places.some(([, sources, id]) => sources.functions[id ?? ""]);
}
