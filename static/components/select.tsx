import type { VNode } from "preact";
import type { Choice } from "../api/types";
import type { ControlProps } from "./field";

interface Props extends Partial<ControlProps> {
  "aria-label"?: string;
  choices: Choice[];
  value: string;
  onChoose: (value: string) => void;
}

export function Select({ choices, value, onChoose, ...attributes }: Props): VNode {
  return (
    <select {...attributes} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
      {choices.map((choice) => (
        <option key={choice.value} value={choice.value}>
          {choice.label}
        </option>
      ))}
    </select>
  );
}
