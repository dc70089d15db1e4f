import type { VNode } from "preact";
import { CHANGE_STEPS, type ModuleColours, modulesOf } from "../../logic/flame_colours";
import type { Frame, Layout } from "../../logic/flame_layout";
import { plural } from "../../logic/format";

function Swatch({ colour }: { colour: string }): VNode {
  return <i class={`is-${colour}`} style={{ backgroundColor: `var(--flame-${colour})` }} />;
}

function Entry({ colour, label, hint }: { colour: string; label: string; hint?: string }): VNode {
  return (
    <li title={hint ?? label}>
      <Swatch colour={colour} />
      {label}
    </li>
  );
}

function ModuleEntries({ layout, colours }: { layout: Layout; colours: ModuleColours }): VNode {
  const modules = modulesOf(layout);
  const others = modules.filter((module) => !colours.has(module));
  return (
    <li class="flame-modules">
      <ul>
        {modules.map((module) => {
          const colour = colours.get(module);
          return colour && <Entry key={module} colour={colour} label={module} />;
        })}
        {others.length > 0 && (
          <Entry colour="other" label={plural(others.length, "other")} hint={others.join("\n")} />
        )}
      </ul>
    </li>
  );
}

function ChangeEntry(): VNode {
  const shades = CHANGE_STEPS.map((_, index) => index + 1);
  return (
    <li
      class="flame-scale"
      title="The shades begin at changes of 2%, 20% and 50% of the costlier side"
    >
      baseline only
      {[...shades].reverse().map((shade) => (
        <Swatch key={shade} colour={`better-${shade}`} />
      ))}
      less <Swatch colour="other" /> more
      {shades.map((shade) => (
        <Swatch key={shade} colour={`worse-${shade}`} />
      ))}
      candidate only
    </li>
  );
}

interface Props {
  layout: Layout;
  /** Null if colours show the change. */
  colours: ModuleColours | null;
  isSearching: boolean;
}

/** Explains the colours and marks that the graph has. */
export function FlameLegend({ layout, colours, isSearching }: Props): VNode {
  const has = (test: (frame: Frame) => unknown): boolean => layout.some((row) => row.some(test));
  return (
    <ul class="flame-legend" aria-label="Legend">
      {!colours && <ChangeEntry />}
      {colours && isSearching && <Entry colour="match" label="matches the search" />}
      {colours && isSearching && <Entry colour="lead" label="leads to a match" />}
      {colours && !isSearching && <ModuleEntries layout={layout} colours={colours} />}
      {has(({ node }) => node.callee?.kernel) && (
        <Entry colour={colours && !isSearching ? "kernel" : "kernel-plain"} label="kernel" />
      )}
      {has(({ node }) => node.inlined) && (
        <li title="Inlined functions are paler and in italics">
          <em>inlined</em>
        </li>
      )}
      {has(({ kind }) => kind === "omitted") && (
        <Entry colour="omitted" label="left out" hint="Small calls. Zoom in to see them" />
      )}
    </ul>
  );
}
