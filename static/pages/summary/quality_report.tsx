import type { VNode } from "preact";
import type { Problem, Summary, Task } from "../../api/types";
import { Button } from "../../components/button";
import { Icon } from "../../components/icon";
import { ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { joinFacts } from "../../logic/format";
import { qualityFigures, qualityLine } from "../../logic/quality";
import { href } from "../../logic/route";
import { targetOf } from "../../logic/targets";
import { launchObstacle } from "../../logic/task_form";

// What every run has to say at its start, and what the mark on partial results says already.
const PASSING_KINDS = ["unfinished", "no-samples", "few-samples"];

/** Only a launch can turn the maps on. For a running process, the remedy names the flag. */
function PerfMapsOffer({ task }: { task: Task }): VNode | null {
  const canLaunch = launchObstacle(useLogin().user) === null;
  if (!canLaunch || task.spec.perf_maps || targetOf(task.spec).kind !== "launch") return null;
  const link = href("tasks/new", { from: task.id, enable: "perf_maps" });
  return (
    <div class="actions">
      <Button icon="again" label="Run again with perf maps…" href={link} />
    </div>
  );
}

function Figures({ summary }: { summary: Summary }): VNode {
  return (
    <dl class="card quality-figures">
      {qualityFigures(summary).map(({ label, value, meaning }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class={value === null ? "muted" : undefined}>{value ?? "not measured"}</dd>
          <dd class="footnote">{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

interface Props {
  summary: Summary;
  task: Task;
  isPartial: boolean;
  /** A problem that the page shows elsewhere. */
  except: Problem | undefined;
}

/** What limits the result, with remedies. A clean run gets one quiet line, which opens. */
export function QualityReport({ summary, task, isPartial, except }: Props): VNode {
  const { problems } = summary.quality;
  const isClean = problems.length === 0 && !isPartial;
  const title = isPartial ? "Quality so far" : "Quality";
  return (
    <section class="stack quality" aria-label="Quality">
      {problems
        .filter(
          (problem) => problem !== except && !(isPartial && PASSING_KINDS.includes(problem.kind)),
        )
        .map((problem) => (
          <ProblemNotice key={problem.message} problem={problem} tone="warning">
            {problem.kind.startsWith("perf-maps") && <PerfMapsOffer task={task} />}
          </ProblemNotice>
        ))}
      {summary.samples > 0 && (
        <details>
          <summary class={isClean ? "is-clean" : undefined}>
            {isClean && <Icon name="check" />}
            {joinFacts(isClean ? "Clean recording" : title, qualityLine(summary.quality))}
            <span class="quality-toggle">
              Details <Icon name="down" />
            </span>
          </summary>
          <Figures summary={summary} />
        </details>
      )}
    </section>
  );
}
