import type { VNode } from "preact";
import type { Comparison, Verdict } from "../../api/comparison";
import { intervalPlaces, isFair } from "../../logic/differences";
import { capitalize, formatChange, sentence } from "../../logic/format";
import { FindingChanges } from "./finding_changes";
import { MachineRemark } from "./machine_remark";
import { RepeatOffer } from "./repeat_offer";
import type { TabProps } from "./view";

const LOOKS: Record<Verdict, [label: string, tone: string]> = {
  faster: ["Faster", "better"],
  slower: ["Slower", "worse"],
  "within-noise": ["Within noise", "neutral"],
  different: ["Different", "info"],
  "not-comparable": ["Not comparable", "warning"],
};

/** The change and its interval, against a mark for no change. */
function Interval({ comparison }: { comparison: Comparison }): VNode | null {
  const { change, noise, confidence } = comparison;
  if (change === null || noise === null) return null;
  const [low, middle, high] = intervalPlaces(change, noise).map((place) => `${place * 100}%`);
  // Nothing can fall by more than all of it.
  const range = `${formatChange(Math.max(-1, change - noise))} to ${formatChange(change + noise)}`;
  return (
    <figure class="interval">
      <svg aria-hidden="true">
        <line class="interval-axis" x1="0" x2="100%" y1="50%" y2="50%" />
        <line class="interval-range" x1={low} x2={high} y1="50%" y2="50%" />
        <line class="interval-zero" x1="50%" x2="50%" y1="0" y2="100%" />
        <circle cx={middle} cy="50%" r="4" />
      </svg>
      <figcaption>
        <strong>{formatChange(change)}</strong> {Math.round(confidence * 100)}% interval {range}
      </figcaption>
    </figure>
  );
}

export function VerdictBanner({
  comparison,
  pair,
  isStale,
}: Omit<TabProps, "route" | "query">): VNode {
  const [label, tone] = LOOKS[comparison.verdict];
  const remarks = [...comparison.reasons, ...comparison.notes];
  return (
    <section class={`verdict tone-${tone}`} aria-label="Verdict" aria-busy={isStale}>
      <h2>{label}</h2>
      <div>
        <p>
          {sentence(comparison.text)}{" "}
          {isFair(comparison) && !comparison.system && comparison.noise_source !== "repeats" && (
            <RepeatOffer pair={pair} comparison={comparison} />
          )}
        </p>
        {!comparison.system && <MachineRemark pair={pair} comparison={comparison} />}
        {remarks.length > 0 && (
          <ul>
            {remarks.map((remark) => (
              <li key={remark}>{sentence(capitalize(remark))}</li>
            ))}
          </ul>
        )}
        <FindingChanges findings={comparison.findings} />
      </div>
      <Interval comparison={comparison} />
    </section>
  );
}
