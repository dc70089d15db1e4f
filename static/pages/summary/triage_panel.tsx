// Where the time went, what kind of problem that is, and what to run next.
import type { VNode } from "preact";
import type { FindingLink } from "../../api/findings";
import type { NextAnalysis, TimePart, Triage } from "../../api/triage";
import type { Task } from "../../api/types";
import { Button } from "../../components/button";
import { FailureDialog } from "../../components/failure_dialog";
import { Tag } from "../../components/labels";
import { Command } from "../../components/notice";
import { Panel } from "../../components/panel";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { formatShare, formatTime, joinFacts } from "../../logic/format";
import { runHref } from "../../logic/route";
import { nextFormHref, nextStep, partColor } from "../../logic/triage";
import type { ViewProps } from "../run/view";
import { Grounds } from "./grounds";

const SMALLEST_LISTED_SHARE = 0.005;

const LINK_LABELS: Record<string, string> = {
  functions: "See the hot functions",
  flame: "See what calls the kernel",
  waits: "See the waits",
};

function describe({ label, ns, share, source }: TimePart): string {
  const figures = `${label}: ${formatTime(ns)}, ${formatShare(share)}`;
  return source === "estimated" ? `${figures} (estimated)` : figures;
}

function TimeBar({ parts }: { parts: TimePart[] }): VNode {
  const listed = parts.filter(({ share }) => share >= SMALLEST_LISTED_SHARE);
  const paint = ({ name }: TimePart): string => `var(--${partColor(name)})`;
  return (
    <>
      <span class="parts-bar" role="img" aria-label={listed.map(describe).join("; ")}>
        {listed.map((part) => (
          <span
            key={part.name}
            title={describe(part)}
            style={{ flexGrow: 100 * part.share, background: paint(part) }}
          />
        ))}
      </span>
      <ul class="legend">
        {listed.map((part) => (
          <li key={part.name} title={describe(part)}>
            <i style={{ background: paint(part) }} />
            {part.label} <b>{formatShare(part.share)}</b>{" "}
            {part.source === "estimated" && <Tag text="estimated" />}
          </li>
        ))}
      </ul>
    </>
  );
}

function StartButton({
  next,
  view: { run, task },
}: {
  next: NextAnalysis;
  view: ViewProps;
}): VNode {
  const { api } = useLogin();
  const action = useAction();
  const start = async (): Promise<void> => {
    const body = { ...task.spec, ...next.changes, node: run.node?.id, project: task.project };
    navigate(runHref((await api<Task>("tasks", { method: "POST", body })).latest_run.id));
  };
  return (
    <>
      <Button
        look="primary"
        icon="play"
        label={next.label}
        title={`Starts a new task on ${run.node?.name}, with this one's settings.`}
        disabled={action.isBusy}
        onClick={() => action.perform(start)}
      />
      <Button look="icon" icon="edit" label="Edit it first" href={nextFormHref(next, run)} />
      <FailureDialog action={action} />
    </>
  );
}

function ViewLink({ link, view }: { link: FindingLink; view: ViewProps }): VNode {
  const href = runHref(view.run.id, link.view, link.parameters);
  return <Button label={LINK_LABELS[link.view] ?? "See it"} href={href} />;
}

interface Props {
  triage: Triage;
  view: ViewProps;
  isPartial: boolean;
}

export function TriagePanel({ triage, view, isPartial }: Props): VNode {
  const { title, text, parts, evidence, advice, link, next } = triage;
  const login = useLogin();
  const step = next && !isPartial ? nextStep(next, view, login) : "none";
  const whole = triage.basis === "cpus" ? "of the CPUs' time" : "elapsed";
  const aside = joinFacts(
    parts.length > 0 && `${formatTime(triage.total_ns)} ${whole}`,
    view.run.repeat > 1 && "all executions together",
    isPartial && "so far",
  );
  return (
    <Panel title="Where the time went" aside={<span class="muted">{aside}</span>}>
      <div class="triage">
        <div class="triage-head">
          <p class="triage-verdict">
            <strong>{title}</strong>
            {text.slice(title.length)}
          </p>
          {link && <ViewLink link={link} view={view} />}
          {next && step === "start" && <StartButton next={next} view={view} />}
          {next && step === "form" && (
            <Button look="primary" label={`${next.label}…`} href={nextFormHref(next, view.run)} />
          )}
          {step === "ask-admin" && <span class="muted">An admin can analyse the system.</span>}
        </div>
        {parts.length > 0 && <TimeBar parts={parts} />}
        <Grounds evidence={evidence} advice={advice} />
        {next?.command && step === "command" && (
          <div class="triage-command">
            <span>{next.label}:</span>
            <Command text={next.command} />
          </div>
        )}
      </div>
    </Panel>
  );
}
