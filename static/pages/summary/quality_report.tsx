import type { VNode } from "preact";
import type { Problem, Summary } from "../../api/types";
import { Icon } from "../../components/icon";
import { Problems } from "../../components/notice";
import { formatShare, joinFacts, plural } from "../../logic/format";

interface Props {
  summary: Summary;
  /** A problem that the page shows elsewhere. */
  except: Problem | undefined;
}

/** What limits the result, with remedies. A clean run gets one quiet line. */
export function QualityReport({ summary, except }: Props): VNode {
  const { problems, complete_stacks, named_samples, lost_samples } = summary.quality;
  const figures = joinFacts(
    complete_stacks !== null && `${formatShare(complete_stacks)} whole stacks`,
    named_samples !== null && `${formatShare(named_samples)} named`,
    lost_samples !== null && `${plural(lost_samples, "sample")} lost`,
  );
  return (
    <section class="stack quality" aria-label="Quality">
      <Problems problems={problems.filter((problem) => problem !== except)} tone="warning" />
      {summary.samples > 0 && (
        <p class="muted">
          {problems.length === 0 && <Icon name="check" />}
          {joinFacts(problems.length === 0 && "Clean recording", figures)}
        </p>
      )}
    </section>
  );
}
