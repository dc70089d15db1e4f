const ESCAPE = "\u001b";
const TERMINAL_CODE = new RegExp(`${ESCAPE}\\[[0-9;?]*[A-Za-z]`, "g");

/** A program's output without colour codes, and with each redrawn line on a line of its own. */
export function plainOutput(text: string): string {
  return text.replace(TERMINAL_CODE, "").replace(/\r\n?/g, "\n");
}
