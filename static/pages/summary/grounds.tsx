import type { VNode } from "preact";

interface Props {
  evidence: string[];
  advice: string | null;
}

/** The evidence of a verdict or a finding, beside what to try. */
export function Grounds({ evidence, advice }: Props): VNode | null {
  if (evidence.length === 0 && !advice) return null;
  return (
    <div class="triage-reasons">
      <ul aria-label="Evidence">
        {evidence.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {advice && (
        <p>
          <b>Try:</b> {advice}
        </p>
      )}
    </div>
  );
}
