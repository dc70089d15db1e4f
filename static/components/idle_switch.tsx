import type { VNode } from "preact";
import { navigate } from "../hooks/use_route";
import { amend, isOn, type Route } from "../logic/route";

const HINT =
  "Threads that wait for work, or for other threads that do it, as those of a pool do. " +
  "Such waits seldom hold a program up.";

/** Says how much idle waiting a view leaves out, and takes it in. */
export function IdleSwitch({ route, amount }: { route: Route; amount: string }): VNode {
  const isIncluded = isOn(route.params.idle);
  return (
    <span class="idle-switch" title={HINT}>
      <span class="muted">{`${amount} of idle waits ${isIncluded ? "counted" : "left out"}`}</span>
      <label class={isIncluded ? "filter-control is-on" : "filter-control"}>
        <input
          type="checkbox"
          aria-label="Include idle waits"
          checked={isIncluded}
          onChange={() => navigate(amend(route, { idle: isIncluded ? null : "true" }))}
        />
        Include
      </label>
    </span>
  );
}
