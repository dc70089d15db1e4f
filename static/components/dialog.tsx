import type { ComponentChildren, VNode } from "preact";
import { useContext, useId, useLayoutEffect, useRef } from "preact/hooks";
import { LoginContext } from "../hooks/contexts";
import { Button } from "./button";

interface Props {
  title: string;
  children: ComponentChildren;
  /** The button that goes ahead. Without one, the dialog only informs. */
  confirm?: VNode;
  /** The label of the harmless button, if not the usual one. */
  dismissal?: string;
  onClose: () => void;
}

/** A modal dialog, open for as long as it is rendered. Focus starts on the harmless button. */
export function Dialog({ title, children, confirm, dismissal, onClose }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  // It steps aside for the login, which it would otherwise make inert, and comes back after.
  const isExpired = useContext(LoginContext)?.isExpired;
  useLayoutEffect(() => {
    if (isExpired) dialog.current?.close();
    else dialog.current?.showModal();
  }, [isExpired]);
  return (
    <dialog
      ref={dialog}
      class="card"
      aria-labelledby={titleId}
      onClose={isExpired ? undefined : onClose}
    >
      <h2 id={titleId}>{title}</h2>
      {children}
      <div class="actions">
        <Button
          label={dismissal ?? (confirm ? "Cancel" : "Close")}
          onClick={() => dialog.current?.close()}
        />
        {confirm}
      </div>
    </dialog>
  );
}
