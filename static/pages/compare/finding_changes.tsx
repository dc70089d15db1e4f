// Which findings the change has cured, brought or left.
import type { VNode } from "preact";
import type { ComparedFinding } from "../../api/comparison";

const TONES: Record<ComparedFinding["state"], string> = {
  gone: "better",
  new: "worse",
  remains: "neutral",
};

export function FindingChanges({ findings }: { findings: ComparedFinding[] }): VNode | null {
  if (findings.length === 0) return null;
  return (
    <ul class="finding-changes" aria-label="Findings">
      {findings.map(({ kind, title, state, text }) => (
        <li key={kind} class={`tone-${TONES[state]}`} title={text}>
          {title}: <strong>{state}</strong>
        </li>
      ))}
    </ul>
  );
}
