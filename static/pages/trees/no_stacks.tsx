import type { VNode } from "preact";
import { Empty } from "../../components/states";

export function NoStacks(): VNode {
  return (
    <Empty title="Neither run has samples">Give the program more work, and run it again.</Empty>
  );
}
