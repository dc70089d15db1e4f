import type { VNode } from "preact";
import type { Action } from "../hooks/use_action";
import { Dialog } from "./dialog";
import { ProblemNotice } from "./notice";

/** Says why an action was refused, for a button that has no room for that beside it. */
export function FailureDialog({ action: { problem, dismiss } }: { action: Action }): VNode | null {
  if (!problem) return null;
  return (
    <Dialog title="That did not work" onClose={dismiss}>
      <ProblemNotice tone="danger" problem={problem} />
    </Dialog>
  );
}
