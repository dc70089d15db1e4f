// What the rules conclude from a run; see docs/findings.md.

export interface FindingLink {
  view: string;
  parameters: Record<string, string>;
}

export interface Finding {
  kind: string;
  verdict: boolean;
  title: string;
  text: string;
  share: number | null;
  function: string | null;
  function_id: number | null;
  module: string | null;
  file: string | null;
  line: number | null;
  evidence: string[];
  advice: string | null;
  link: FindingLink | null;
  next_analysis: string | null;
}
