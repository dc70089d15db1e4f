// What the threads waited for: by reason, lock, system call and thread.
import type { ComponentChildren, VNode } from "preact";
import type { ThreadTimes, Waits } from "../../api/waits";
import { Button } from "../../components/button";
import { SourceTag, Tag } from "../../components/labels";
import { PartsBar, ReasonName } from "../../components/reasons";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { formatCount, formatShare, formatTime, plural } from "../../logic/format";
import { amend, href, parseId } from "../../logic/route";
import { isNarrowed } from "../../logic/selection";
import { launchObstacle } from "../../logic/task_form";
import { type GroupKey, lifetimeParts, type Part } from "../../logic/wait_rows";
import { NoSamples } from "../run/no_samples";
import { tabHref, useResult, type ViewProps } from "../run/view";
import { GroupTable } from "./group_table";
import { ThreadTable } from "./thread_table";
import { WaitCaveats } from "./wait_caveats";

const USUAL_ROWS = 100;
const MOST_ROWS = 1000;

interface Props {
  view: ViewProps;
  waits: Waits;
}

interface SectionProps {
  title: string;
  aside: ComponentChildren;
  children: ComponentChildren;
}

function Section({ title, aside, children }: SectionProps): VNode {
  return (
    <section class="card data-table wait-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface CountProps {
  view: ViewProps;
  by: GroupKey | "thread";
  noun: string;
  listed: number;
  count: number;
}

/** How many rows there are. Past the most that are listed here, the table of functions has all. */
function RowCount({ view, by, noun, listed, count }: CountProps): VNode {
  if (listed >= count) return <span class="wait-count muted">{plural(count, noun)}</span>;
  return (
    <span class="wait-count muted">
      The {formatCount(listed)} with the most waiting, of {plural(count, noun)}
      {listed < MOST_ROWS && <a href={amend(view.route, { rows: MOST_ROWS })}>List more</a>}
      <a href={tabHref(view, "functions", undefined, { by })}>Search all</a>
    </span>
  );
}

function Reasons({ view, waits }: Props): VNode {
  const parts = waits.reasons.map(({ reason, total }): Part => [reason ?? "", total]);
  const aside = (
    <>
      <PartsBar parts={parts.filter(([, ns]) => ns > 0)} />
      <span class="wait-count muted">
        {formatTime(waits.total)} in {plural(waits.waits, "wait")}{" "}
        <SourceTag metric={waits.metric} />
      </span>
    </>
  );
  return (
    <Section title="Reasons" aside={aside}>
      <GroupTable
        view={view}
        label="Reasons"
        by="reason"
        groups={waits.reasons}
        whole={waits.total}
      />
    </Section>
  );
}

function Groups({ view, waits, by }: Props & { by: "lock" | "syscall" }): VNode {
  const [title, noun] = by === "lock" ? ["Locks", "lock"] : ["System calls", "system call"];
  const groups = waits[`${by}s`];
  const isUnnamed = by === "lock" && waits.reasons.some(({ reason }) => reason === "lock");
  const where = isNarrowed(view.route.params) ? " in the selection" : "";
  if (groups.length === 0) {
    const text = isUnnamed
      ? "It was not seen which locks these waits were for. Their call sites are under Reasons."
      : `No wait${where} is known to be ${by === "lock" ? "for" : "in"} a ${noun}.`;
    return <Section title={title} aside={<span class="muted">{text}</span>} children={null} />;
  }
  const count = waits[`${by}_count`];
  return (
    <Section
      title={title}
      aside={<RowCount {...{ view, by, noun, count }} listed={groups.length} />}
    >
      <GroupTable view={view} label={title} by={by} groups={groups} whole={waits.total} />
    </Section>
  );
}

function StateShares({ states }: { states: ThreadTimes }): VNode {
  return (
    <ul class="state-shares" aria-label="All threads' lifetimes">
      {lifetimeParts(states).map(([name, ns]) => (
        <li key={name}>
          <ReasonName name={name} />{" "}
          <span class="muted" title={formatTime(ns)}>
            {formatShare(ns / states.lifetime_ns)}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Threads({ view, waits, states }: Props & { states: ThreadTimes }): VNode {
  const counts = { listed: waits.threads.length, count: waits.thread_count };
  const aside = (
    <>
      {view.route.params.region && (
        <Tag text="whole run" title="Only Waited and Most for are of the region" />
      )}
      <StateShares states={states} />
      <RowCount view={view} by="thread" noun="thread" {...counts} />
    </>
  );
  return (
    <Section title="Threads and scheduling delay" aside={aside}>
      <ThreadTable view={view} waits={waits} />
    </Section>
  );
}

function OtherAnalysis({ task }: ViewProps): VNode {
  const { user, viewedRuns } = useLogin();
  const canStart = !launchObstacle(user) && !viewedRuns;
  const link = href("tasks/new", { from: task.id, analysis: "wait" });
  return (
    <Empty
      title="This run did not record waits"
      actions={canStart && <Button look="primary" label="Analyse its waits" href={link} />}
    >
      A wait analysis shows where threads wait, and for what.
    </Empty>
  );
}

function WaitTables({ view, waits, isStale }: Props & { isStale: boolean }): VNode {
  if (waits.idle === null) return <OtherAnalysis {...view} />;
  return (
    <div class="waits" aria-busy={isStale}>
      <WaitCaveats view={view} />
      {waits.reasons.length === 0 ? (
        <NoSamples {...view} />
      ) : (
        <>
          <Reasons view={view} waits={waits} />
          <Groups view={view} waits={waits} by="lock" />
          <Groups view={view} waits={waits} by="syscall" />
        </>
      )}
      {waits.states && waits.threads.length > 0 && (
        <Threads view={view} waits={waits} states={waits.states} />
      )}
    </div>
  );
}

export function WaitsTab(view: ViewProps): VNode {
  const limit = Math.min(parseId(view.route.params.rows) || USUAL_ROWS, MOST_ROWS);
  const waits = useResult<Waits>(view, "waits", { limit }, { keepsPrevious: true });
  return (
    <Loaded resource={waits}>
      {(data) => <WaitTables view={view} waits={data} isStale={waits.isStale} />}
    </Loaded>
  );
}
