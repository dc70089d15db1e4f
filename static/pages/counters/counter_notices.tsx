// What to know before reading a run's counts.
import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { Button } from "../../components/button";
import { Notice, ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { isCounted } from "../../logic/counters";
import { plural } from "../../logic/format";
import { href } from "../../logic/route";
import { NO_FILTERS } from "../../logic/selection";
import { targetOf } from "../../logic/targets";
import { launchObstacle } from "../../logic/task_form";
import { tabHref, useResult } from "../run/view";
import { ENDING_TONES } from "../summary/summary_tab";
import type { CountersView } from "./event_link";

// Without these, the machine has no hardware counters to speak of, and a simulation would help.
const BASIC_EVENTS = ["instructions", "cycles", "branches", "L1-dcache-loads"];

function SimulationOffer({
  counters: { events },
  view: { run, task },
}: CountersView): VNode | null {
  const { user, viewedRuns } = useLogin();
  const basic = events.filter(({ name }) => BASIC_EVENTS.includes(name));
  if (basic.length === 0 || basic.some(isCounted) || targetOf(task.spec).kind !== "launch") {
    return null;
  }
  const form = href("tasks/new", { from: task.id, node: run.node?.id, enable: "simulate" });
  return (
    <Notice tone="info" title="Caches and branches could not be counted.">
      A simulation needs no hardware counters.{" "}
      {viewedRuns > 0 || !run.node || launchObstacle(user) ? (
        <>
          Record with <code>--simulate</code>.
        </>
      ) : (
        <div class="actions">
          <Button icon="again" label="Run again, simulated…" href={form} />
        </div>
      )}
    </Notice>
  );
}

export function CounterNotices(props: CountersView): VNode {
  const { counters, view } = props;
  const query = { ...NO_FILTERS, metric: null };
  const summary = useResult<Summary>(view, "summary", query, { goesLast: true });
  const problems = summary.isPartial ? [] : (summary.data?.quality.problems ?? []);
  const ending = problems.find(({ kind }) => kind in ENDING_TONES);
  const others = problems.filter((problem) => problem !== ending);
  return (
    <>
      {view.run.error && <ProblemNotice tone="danger" problem={view.run.error} />}
      {ending && <ProblemNotice tone={ENDING_TONES[ending.kind] ?? "warning"} problem={ending} />}
      {counters.simulated ? (
        <Notice tone="info" title="These figures are simulated.">
          Valgrind's model has no prefetcher and a simple branch predictor. It shows where misses
          come from, but a real CPU has other counts.
        </Notice>
      ) : (
        <SimulationOffer {...props} />
      )}
      {counters.events.some(({ source }) => source === "estimated") && (
        <Notice tone="info" title="Some counts are estimated.">
          There were more events than counters, so they took turns and were scaled up. For exact
          counts, choose fewer metrics.
        </Notice>
      )}
      {others.length > 0 && (
        <p class="footnote">
          <a href={tabHref(view, "summary")}>{plural(others.length, "warning")}</a>:{" "}
          {others.map(({ message }) => message).join(" · ")}
        </p>
      )}
    </>
  );
}
