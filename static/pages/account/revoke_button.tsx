import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { asApiError } from "../../api/client";
import { Button } from "../../components/button";
import { FormDialog } from "../../components/form_dialog";
import { useLogin } from "../../hooks/contexts";

interface Props {
  verb: string;
  /** Such as "the token “ci”". */
  what: string;
  path: string;
  onDone: () => void;
  /** The consequence. */
  children: ComponentChildren;
}

/** Ends a session, a token or a link, after asking. */
export function RevokeButton({ verb, what, path, onDone, children }: Props): VNode {
  const { api } = useLogin();
  const [isAsking, setAsking] = useState(false);

  const revoke = async (): Promise<void> => {
    await api(path, { method: "DELETE" }).catch((error) => {
      if (asApiError(error).status !== 404) throw error;
    });
    setAsking(false);
    onDone();
  };
  return (
    <>
      <Button look="quiet" label={verb} title={`${verb} ${what}`} onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          title={`${verb} ${what}?`}
          action={verb}
          look="danger"
          onSubmit={revoke}
          onClose={() => setAsking(false)}
        >
          {children}
        </FormDialog>
      )}
    </>
  );
}
