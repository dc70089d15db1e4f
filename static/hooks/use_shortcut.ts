import { useLayoutEffect } from "preact/hooks";

/** Calls `act` when `key` is pressed outside a text field or a dialog. */
export function useShortcut(key: string, act: () => void): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest(
        "input:not([type=checkbox], [type=radio]), textarea, select, dialog",
      );
      if (event.key !== key || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [key, act]);
}

/** Does a focused view's action for a key, unless a modifier is held, and tells whether it did. */
export function takeKey(
  event: KeyboardEvent,
  action: (() => void) | null | undefined | false,
): boolean {
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return false;
  event.preventDefault();
  event.stopPropagation();
  action();
  return true;
}
