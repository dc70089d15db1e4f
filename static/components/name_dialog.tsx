import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Field } from "./field";
import { FormDialog } from "./form_dialog";

interface Props {
  title: string;
  action: string;
  initial?: string;
  help?: string;
  children?: ComponentChildren;
  onSubmit: (name: string) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for the name of something. */
export function NameDialog({ initial = "", help, children, onSubmit, ...props }: Props): VNode {
  const [name, setName] = useState(initial);
  return (
    <FormDialog {...props} onSubmit={() => onSubmit(name)}>
      {(problem) => (
        <>
          <Field name="name" label="Name" help={help} problem={problem}>
            {(control) => (
              <input
                {...control}
                dir="auto"
                autocomplete="off"
                spellcheck={false}
                value={name}
                onInput={(event) => setName(event.currentTarget.value)}
              />
            )}
          </Field>
          {children}
        </>
      )}
    </FormDialog>
  );
}
