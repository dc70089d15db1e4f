// When the user last touched the page. Requests carry it, so polling keeps no session alive.

const SIGNS = ["pointerdown", "pointermove", "keydown", "wheel", "hashchange"];

// The wall clock, since `performance.now()` can stand still while a laptop sleeps.
let lastSign = Date.now();

export function watchPresence(signal: AbortSignal): void {
  const note = (): void => {
    lastSign = Date.now();
  };
  for (const type of SIGNS) addEventListener(type, note, { capture: true, passive: true, signal });
}

export function idleMs(): number {
  return Math.max(0, Date.now() - lastSign);
}
