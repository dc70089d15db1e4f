import type { VNode } from "preact";
import type { Run } from "../api/types";
import {
  isActive,
  isHeldUp,
  outcomeText,
  phaseText,
  progressShare,
  progressText,
} from "../logic/run_status";

/** How far a queued or running run has come. */
export function RunProgress({ run }: { run: Run }): VNode {
  const share = progressShare(run);
  return (
    <div class="run-progress">
      <div>
        <span class="run-phase">{phaseText(run)}</span>
        <span class="muted">{progressText(run)}</span>
      </div>
      {/* Only a new element forgets its value, and so shows that the share is not known. */}
      {!isHeldUp(run) && (
        <progress key={share === null} aria-label="Progress" value={share ?? undefined} />
      )}
    </div>
  );
}

/** A run in a list: its progress, and then what came of it. */
export function RunOutcome({ run }: { run: Run }): VNode {
  const text = outcomeText(run);
  return isActive(run) ? <RunProgress run={run} /> : <span title={text}>{text}</span>;
}
