// Dialogs that send a request, and stay open to show why it failed.
import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../api/types";
import { useAction } from "../hooks/use_action";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { useFormFocus } from "./field";
import { ProblemNotice } from "./notice";

export type FormValues = Record<string, string | undefined>;

export function formValues(form: HTMLFormElement | null): FormValues {
  const entries = [...new FormData(form ?? undefined)];
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** Shows a problem unless one of the form's fields does. */
export function FormProblem(props: {
  form: HTMLFormElement | null;
  problem?: Problem;
}): VNode | null {
  const { form, problem } = props;
  if (!problem || form?.elements.namedItem(problem.field ?? "")) return null;
  return <ProblemNotice tone="danger" problem={problem} />;
}

interface Props {
  title: string;
  /** The label of the button that goes ahead. */
  action: string;
  look?: "primary" | "danger";
  onSubmit: (values: FormValues) => Promise<unknown>;
  onClose: () => void;
  /** Fields, or just what is about to happen. */
  children: ComponentChildren | ((problem: Problem | undefined) => ComponentChildren);
}

export function FormDialog(props: Props): VNode {
  const { title, action, look = "primary", onSubmit, onClose, children } = props;
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);

  const submit = (event: Event): void => {
    event.preventDefault();
    perform(async () => {
      await onSubmit(formValues(form.current));
    });
  };
  const ask = (): void => form.current?.requestSubmit();
  const confirm = <Button look={look} label={action} disabled={isBusy} onClick={ask} />;
  return (
    <Dialog title={title} confirm={confirm} onClose={onClose}>
      <form ref={form} class="stack" onSubmit={submit}>
        {typeof children === "function" ? children(problem) : <p>{children}</p>}
        <FormProblem form={form.current} problem={problem} />
        {/* Enter submits a form of several fields only if it has such a button. */}
        <button type="submit" hidden />
      </form>
    </Dialog>
  );
}
