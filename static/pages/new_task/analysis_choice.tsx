import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { analysisChoices, watchesMachine } from "../../logic/analyses";

interface Props {
  value: string;
  onChoose: (analysis: string) => void;
}

/** The form's first question, with what each analysis answers. */
export function AnalysisChoice({ value, onChoose }: Props): VNode {
  const id = useId();
  const isAdmin = useLogin().user.role === "admin";
  // One that a link or a copy asks for stays in sight, so that the form can say why it will not do.
  const choices = analysisChoices(useTaskOptions()).filter(
    (choice) => isAdmin || !watchesMachine(choice.value) || choice.value === value,
  );
  return (
    <div class="field" role="radiogroup" aria-labelledby={id}>
      <span id={id}>Analysis</span>
      <div class="analysis-choices">
        {choices.map((choice) => (
          <label key={choice.value}>
            <input
              type="radio"
              name={id}
              checked={choice.value === value}
              aria-label={choice.label}
              aria-describedby={`${id}-${choice.value}`}
              onChange={() => onChoose(choice.value)}
            />
            <strong>{choice.label}</strong>
            <span id={`${id}-${choice.value}`}>{choice.help}</span>
          </label>
        ))}
      </div>
    </div>
  );
}
