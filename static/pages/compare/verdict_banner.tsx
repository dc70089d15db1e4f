import type { VNode } from "preact";
import type { Comparison, Verdict } from "../../api/types";
import { capitalize, sentence } from "../../logic/format";

const LOOKS: Record<Verdict, [label: string, tone: string]> = {
  faster: ["Faster", "better"],
  slower: ["Slower", "worse"],
  "within-noise": ["Within noise", "neutral"],
  "not-comparable": ["Not comparable", "warning"],
};

export function VerdictBanner({ comparison }: { comparison: Comparison }): VNode {
  const [label, tone] = LOOKS[comparison.verdict];
  return (
    <section class={`verdict tone-${tone}`} aria-label="Verdict">
      <h2>{label}</h2>
      <div>
        <p>{sentence(comparison.text)}</p>
        {comparison.reasons.length > 0 && (
          <ul>
            {comparison.reasons.map((reason) => (
              <li key={reason}>{sentence(capitalize(reason))}</li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
