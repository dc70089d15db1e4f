import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../../api/client";
import type { Problem } from "../../api/types";
import { Field } from "../../components/field";
import type { FormValues } from "../../components/form_dialog";
import { Select } from "../../components/select";
import { plural } from "../../logic/format";

export interface FieldProps {
  problem: Problem | undefined;
}

interface TextProps extends FieldProps {
  name: string;
  label: string;
  help?: string;
  initial?: string;
  isRequired?: boolean;
}

/** For a name, which no browser should complete or correct. */
export function NameField({ initial, isRequired, ...field }: TextProps): VNode {
  return (
    <Field {...field}>
      {(control) => (
        <input
          {...control}
          defaultValue={initial}
          required={isRequired}
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
        />
      )}
    </Field>
  );
}

export function NewPasswordFields({ label, problem }: FieldProps & { label: string }): VNode {
  const shared = { required: true, type: "password", autocomplete: "new-password" } as const;
  return (
    <>
      <Field name="password" label={label} help="At least 8 characters." problem={problem}>
        {(control) => <input {...control} {...shared} />}
      </Field>
      <Field name="repeat" label="Repeat the password" problem={problem}>
        {(control) => <input {...control} {...shared} />}
      </Field>
    </>
  );
}

/** What was typed into NewPasswordFields. Throws if it was not the same twice. */
export function newPassword({ password, repeat }: FormValues): string | undefined {
  if (password === repeat) return password;
  throw new ApiError(400, {
    kind: "invalid",
    field: "repeat",
    message: "The two passwords differ",
    remedy: "Type them again.",
  });
}

interface ExpiryProps extends FieldProps {
  days: number[];
  initial: number;
}

export function ExpiryField({ days, initial, problem }: ExpiryProps): VNode {
  const [value, setValue] = useState(`${initial}d`);
  const choices = days.map((count) => ({
    value: `${count}d`,
    label: count % 365 ? plural(count, "day") : plural(count / 365, "year"),
  }));
  return (
    <Field name="expires_in_s" label="Expires in" problem={problem}>
      {(control) => <Select {...control} choices={choices} value={value} onChoose={setValue} />}
    </Field>
  );
}
