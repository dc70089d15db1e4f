import { useState } from "preact/hooks";
import { readPreference, writePreference } from "./preferences";

/** State that this browser remembers. It is null until it is set. */
export function usePreference(name: string): [string | null, (value: string | null) => void] {
  const [value, setValue] = useState(() => readPreference(name));
  const change = (next: string | null): void => {
    writePreference(name, next);
    setValue(next);
  };
  return [value, change];
}
