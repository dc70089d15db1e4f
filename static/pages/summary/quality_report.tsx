import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { Icon } from "../../components/icon";
import { Problems } from "../../components/notice";
import { formatShare, joinFacts, plural } from "../../logic/format";

/** What limits the result, with remedies. A clean run gets one quiet line. */
export function QualityReport({ summary }: { summary: Summary }): VNode {
  const { problems, complete_stacks, named_samples, lost_samples } = summary.quality;
  const figures = joinFacts(
    complete_stacks !== null && `${formatShare(complete_stacks)} whole stacks`,
    named_samples !== null && `${formatShare(named_samples)} named`,
    lost_samples !== null && `${plural(lost_samples, "sample")} lost`,
  );
  return (
    <section class="stack quality" aria-label="Quality">
      <Problems problems={problems} tone="warning" />
      {summary.samples > 0 && (
        <p class="muted">
          {problems.length === 0 && <Icon name="check" />}
          {joinFacts(problems.length === 0 && "Clean recording", figures)}
        </p>
      )}
    </section>
  );
}
