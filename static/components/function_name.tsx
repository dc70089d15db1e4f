import type { ComponentChildren, VNode } from "preact";
import { LongName, nameWidth } from "./long_name";

interface Props {
  name: string;
  signature?: string | null;
  href: string;
  /** -1 in a table that has a cursor of its own. */
  tabIndex?: number;
  onClick?: (event: MouseEvent) => void;
  /** Tags that follow the name. */
  children?: ComponentChildren;
}

/** A function's name as a link to its source. */
export function FunctionName({ name, signature, href, children, ...link }: Props): VNode {
  return (
    <span class="function-name">
      <a {...link} href={href} aria-label={name} style={nameWidth(name)}>
        <LongName name={name} title={signature} />
      </a>
      {children}
    </span>
  );
}
