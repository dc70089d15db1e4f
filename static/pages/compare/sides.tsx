// The two cards of a comparison, one for each run.

import type { ComponentChildren, VNode } from "preact";
import type { Comparison, Side as SideName } from "../../api/comparison";
import type { Run, Summary } from "../../api/types";
import { RunBadge, Tag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { NodeTag } from "../../components/node_runs";
import { ProblemNotice } from "../../components/notice";
import { Stat } from "../../components/panel";
import { UploadTag } from "../../components/run_labels";
import { RunOutcome } from "../../components/run_progress";
import { RemarksLine } from "../../components/run_remarks";
import { SIDES, wordingOf } from "../../logic/differences";
import {
  capitalize,
  formatCount,
  formatDate,
  joinFacts,
  plural,
  UNKNOWN,
} from "../../logic/format";
import { runHref } from "../../logic/route";
import { runTitle } from "../../logic/run_status";
import { isSampled, sampledText } from "../../logic/summary_facts";
import type { TabProps } from "./view";

interface SideProps {
  side: SideName;
  run: Run;
}

/** Among the counters, the times come first. */
const TIME_COUNT = 3;

function Side({
  side,
  run,
  target,
  children,
}: SideProps & { target?: string; children: ComponentChildren }): VNode {
  return (
    <section class="card side" aria-label={capitalize(side)}>
      <header>
        <span class="side-role">{capitalize(side)}</span>
        <h2>
          <a href={runHref(run.id)} title={run.name}>
            {runTitle(run)}
          </a>
        </h2>
        <NodeTag run={run} />
        <UploadTag run={run} />
        <span class="muted side-target">
          {target && target !== run.name && <LongName name={target} />}
        </span>
        <span class="muted from-wide">{formatDate(run.started_at ?? run.created_at)}</span>
        <RunBadge run={run} />
      </header>
      <RemarksLine run={run} />
      {children}
    </section>
  );
}

export function PendingSide({ side, run }: SideProps): VNode {
  return (
    <Side side={side} run={run}>
      {run.error ? <ProblemNotice tone="danger" problem={run.error} /> : <RunOutcome run={run} />}
    </Side>
  );
}

function conditions(summary: Summary, isOfRegion: boolean): string {
  return joinFacts(
    summary.execution?.text && capitalize(summary.execution.text),
    ["user", "kernel"].includes(summary.recording?.range ?? "") && sampledText(summary.recording),
    !isOfRegion && summary.ipc !== null && `IPC ${summary.ipc.toFixed(2)}`,
  );
}

function SummarySide({ side, run, comparison }: SideProps & { comparison: Comparison }): VNode {
  const { measure, counters, counter_scale, work } = comparison;
  const summary = comparison[side];
  const { quality } = summary;
  const executions = comparison.executions[side];
  const hasTimes = !summary.recording?.simulator;
  const times = counters
    .slice(0, TIME_COUNT)
    .filter(({ name }) => hasTimes && name !== measure.name);
  const divisor = { execution: "", share: "", second: " /s", work: " /unit" }[counter_scale];

  return (
    <Side side={side} run={run} target={summary.run?.target}>
      <dl class="stats">
        {[measure, ...times].map(({ name, label, unit, source, baseline, candidate }) => {
          const wording = wordingOf(unit, counter_scale);
          const value = side === "baseline" ? baseline : candidate;
          return (
            <Stat
              key={name}
              label={capitalize(label) + divisor}
              value={value === null ? UNKNOWN : wording.value(value)}
            >
              {side === "candidate" &&
                baseline !== null &&
                candidate !== null &&
                wording.difference(candidate - baseline)}{" "}
              {["estimated", "simulated"].includes(source) && <Tag text={source} />}
            </Stat>
          );
        })}
      </dl>
      <p class="footnote">
        {joinFacts(
          executions > 1 && `Mean of ${executions} executions`,
          work[side] !== null && `${formatCount(work[side])} ${work.unit ?? "units of work"}`,
          isSampled(summary) && plural(summary.samples, "sample"),
          conditions(summary, comparison.region !== null),
        )}
        {quality.problems.length > 0 && (
          <>
            {" · "}
            <a
              href={runHref(run.id, "summary")}
              title={quality.problems.map(({ message }) => message).join("\n")}
            >
              {plural(quality.problems.length, "warning")}
            </a>
          </>
        )}
      </p>
    </Side>
  );
}

export function SummarySides({ pair, comparison }: TabProps): VNode {
  return (
    <div class="pair">
      {SIDES.map((side) => (
        <SummarySide key={side} side={side} run={pair[side]} comparison={comparison} />
      ))}
    </div>
  );
}
