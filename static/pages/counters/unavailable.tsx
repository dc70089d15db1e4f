import type { VNode } from "preact";
import { Tag } from "../../components/labels";
import { Remedy } from "../../components/notice";
import { groupBy } from "../../logic/counters";
import { capitalize, sentence } from "../../logic/format";

interface Missing {
  label: string;
  note: string | null;
  formula: string;
}

/** The metrics that have no figure, with each reason once. */
export function Unavailable({ metrics }: { metrics: Missing[] }): VNode | null {
  if (metrics.length === 0) return null;
  return (
    <ul class="unavailable" aria-label="Unavailable">
      {groupBy(metrics, ({ note }) => note ?? "It was not counted").map(([reason, alike]) => (
        <li key={reason}>
          <Tag text="unavailable" />
          <div>
            {alike.map(({ label, formula }, index) => (
              <span key={index} title={formula}>
                {index > 0 && " · "}
                {label}
              </span>
            ))}
            <p class="footnote">
              <Remedy text={sentence(reason.replace(/^[a-z]+ /, capitalize))} />
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}
