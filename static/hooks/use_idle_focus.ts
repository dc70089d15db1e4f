import { useLayoutEffect } from "preact/hooks";

/** Lets a view that has just appeared take the keys, unless another control is in use. */
export function useIdleFocus(focus: () => void): void {
  useLayoutEffect(() => {
    if (document.activeElement?.matches("body, .tabs > a")) focus();
  }, []);
}
