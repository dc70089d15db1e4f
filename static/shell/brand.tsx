import type { VNode } from "preact";

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="favicon.svg" alt="" width={22} height={22} />
      <span>Perfboard</span>
    </span>
  );
}
