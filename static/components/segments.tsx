import type { VNode } from "preact";
import { useId } from "preact/hooks";

export interface Segment<Value> {
  value: Value;
  label: string;
  hint?: string;
  /** Why it cannot be chosen. */
  obstacle?: string;
}

interface Props<Value> {
  label: string;
  segments: Segment<Value>[];
  value: Value;
  onChoose: (value: Value) => void;
}

/** A form's row of a few choices, all in sight. */
export function Segments<Value extends string>(props: Props<Value>): VNode {
  const id = useId();
  return (
    <div class="field" role="radiogroup" aria-labelledby={id}>
      <span id={id}>{props.label}</span>
      <div class="segments">
        {props.segments.map(({ value, label, hint, obstacle }) => (
          <label key={value} title={obstacle ?? hint}>
            <input
              type="radio"
              name={id}
              checked={value === props.value}
              disabled={Boolean(obstacle)}
              onChange={() => props.onChoose(value)}
            />
            {label}
          </label>
        ))}
      </div>
    </div>
  );
}
