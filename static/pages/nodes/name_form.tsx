import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field, useFormFocus } from "../../components/field";
import { ProblemNotice } from "../../components/notice";
import { useAction } from "../../hooks/use_action";

interface Props {
  title: string;
  /** The label of the button that goes ahead. */
  action: string;
  help: string;
  initial?: string;
  onSubmit: (name: string) => Promise<void>;
  onClose: () => void;
}

/** A dialog that asks for a node's name. */
export function NameForm({ title, action, help, initial = "", onSubmit, onClose }: Props): VNode {
  const [name, setName] = useState(initial);
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);
  const submit = (event?: Event): void => {
    event?.preventDefault();
    perform(() => onSubmit(name));
  };
  const confirm = <Button look="primary" label={action} disabled={isBusy} onClick={submit} />;
  return (
    <Dialog title={title} confirm={confirm} onClose={onClose}>
      <form ref={form} class="stack" onSubmit={submit}>
        <Field name="name" label="Name" help={help} problem={problem}>
          {(control) => (
            <input
              {...control}
              value={name}
              spellcheck={false}
              autocomplete="off"
              onInput={(event) => setName(event.currentTarget.value)}
            />
          )}
        </Field>
        {problem && problem.field !== "name" && <ProblemNotice tone="danger" problem={problem} />}
      </form>
    </Dialog>
  );
}
