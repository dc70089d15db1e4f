import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../api/types";
import { useAction } from "../hooks/use_action";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { useFormFocus } from "./field";
import { ProblemNotice } from "./notice";

interface Props {
  title: string;
  /** The label of the button that goes ahead. */
  action: string;
  isDangerous?: boolean;
  /** The fields that show their own problems. */
  fields?: string[];
  /** The dialog closes once this succeeds. */
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: (problem: Problem | undefined) => ComponentChildren;
}

/** A dialog that makes one request, and stays open to say why that was refused. */
export function ActionDialog(props: Props): VNode {
  const { title, action, isDangerous, fields = [], onSubmit, onClose, children } = props;
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);
  const submit = (event?: Event): void => {
    event?.preventDefault();
    perform(() => onSubmit().then(onClose));
  };
  const look = isDangerous ? "danger" : "primary";
  const confirm = <Button look={look} label={action} disabled={isBusy} onClick={submit} />;
  return (
    <Dialog title={title} confirm={confirm} onClose={onClose}>
      <form ref={form} class="stack" noValidate onSubmit={submit}>
        {children(problem)}
        {problem && !fields.includes(problem.field ?? "") && (
          <ProblemNotice tone="danger" problem={problem} />
        )}
        {/* Without a submit button of its own, Enter would not send a form of several fields. */}
        <button type="submit" hidden />
      </form>
    </Dialog>
  );
}
