import type { ComponentChildren, RefObject, VNode } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { Problem } from "../api/types";
import { sentence } from "../logic/format";
import { Remedy } from "./notice";

const FIRST_INPUT = "input:not([type=radio], [type=checkbox], [type=search], [readonly])";

/** The attributes that tie a control to its label and its remarks. */
export interface ControlProps {
  id: string;
  name: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

interface Props {
  name: string;
  label: string;
  help?: string;
  /** The form's problem. It is shown here if it names this field. */
  problem: Problem | undefined;
  children: (control: ControlProps) => ComponentChildren;
}

export function Field({ name, label, help, problem, children }: Props): VNode {
  const id = useId();
  const own = problem?.field === name ? problem : undefined;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div>
        {children({ id, name, "aria-invalid": Boolean(own), "aria-describedby": `${id}-remark` })}
        <p id={`${id}-remark`} class={own ? "field-error" : "field-help"}>
          {own ? `${sentence(own.message)} ` : help}
          {own && <Remedy text={own.remedy} />}
        </p>
      </div>
    </div>
  );
}

/** For a form: focuses its first text input when it appears, and the field at fault after a refusal. */
export function useFormFocus(problem: Problem | undefined): RefObject<HTMLFormElement> {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    // A menu that was opened meanwhile would close if it lost the focus.
    const focused = document.activeElement;
    if (!form.current?.contains(focused) && !focused?.closest("[role=menu]")) {
      form.current?.querySelector<HTMLElement>(FIRST_INPUT)?.focus();
    }
  }, []);
  useEffect(() => {
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [problem]);
  return form;
}
