// A browser that has logged in before shows this at the next login. Its tries are then counted
// apart from strangers', who could otherwise keep the user throttled.
import type { Session } from "../api/types";
import { readPreference, writePreference } from "./preferences";

function preferenceFor(name: string): string {
  return `perfboard.device-key.${name.trim().toLowerCase()}`;
}

export function rememberDevice({ user, device_key }: Session): void {
  if (device_key) writePreference(preferenceFor(user.name), device_key);
}

export function deviceKey(name: string): string | null {
  return readPreference(preferenceFor(name));
}
