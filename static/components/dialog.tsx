import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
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
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={titleId} onClose={onClose}>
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
