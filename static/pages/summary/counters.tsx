import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { capitalize, sentence } from "../../logic/format";
import { counterLines } from "../../logic/summary_facts";

export function Counters({ summary }: { summary: Summary }): VNode {
  const lines = counterLines(summary);
  const notes = [...new Set(lines.flatMap((line) => line.note || []))];
  const namesWith = (note: string): string[] =>
    lines.filter((line) => line.note === note).map((line) => line.name);

  return (
    <Panel title="Counters">
      <dl class="facts">
        {lines.map(({ name, value, caveat }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd class={value === null ? "muted" : undefined}>
              {value ?? "unavailable"} {caveat && <Tag text={caveat} />}
            </dd>
          </div>
        ))}
      </dl>
      {notes.map((note) => (
        <p key={note} class="footnote">
          {namesWith(note).join(", ")}: {sentence(capitalize(note))}
        </p>
      ))}
    </Panel>
  );
}
