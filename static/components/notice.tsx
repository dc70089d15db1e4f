import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Problem } from "../api/types";
import { sentence } from "../logic/format";
import { Button } from "./button";
import { Icon } from "./icon";

export type NoticeTone = "info" | "warning" | "danger";

interface NoticeProps {
  tone: NoticeTone;
  title?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, title, children }: NoticeProps): VNode {
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "note"}>
      <Icon name={tone} />
      <div>
        {title && <strong>{title}</strong>} {children}
      </div>
    </div>
  );
}

/** A shell command to copy. Browsers give the clipboard only to HTTPS and localhost pages. */
export function Command({ text }: { text: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = (): void => {
    navigator.clipboard.writeText(text).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  };
  return (
    <div class="command">
      <code>{text}</code>
      {isSecureContext && (
        <Button look="icon" icon={isCopied ? "check" : "copy"} label="Copy" onClick={copy} />
      )}
    </div>
  );
}

/** A remedy, whose commands the server puts in backquotes. */
export function Remedy({ text }: { text: string | null }): VNode {
  const parts = (text ?? "").split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</>;
}

interface ProblemProps extends Pick<NoticeProps, "tone" | "children"> {
  problem: Problem;
}

/** What is wrong, and what to do about it. */
export function ProblemNotice({ problem, tone, children }: ProblemProps): VNode {
  return (
    <Notice tone={tone} title={sentence(problem.message)}>
      <Remedy text={problem.remedy} />
      {problem.command && <Command text={problem.command} />}
      {children}
    </Notice>
  );
}

export function Problems({ problems, tone }: { problems: Problem[]; tone: NoticeTone }): VNode {
  return (
    <>
      {problems.map((problem) => (
        <ProblemNotice key={problem.message} problem={problem} tone={tone} />
      ))}
    </>
  );
}
