// The bytes of one cache line, with a row for each thread or group of threads that uses them.
import type { VNode } from "preact";
import type { LineOffset, SharedLine } from "../../api/memory";
import { formatTime, joinFacts } from "../../logic/format";
import { accessLabel, accessLetters, groupLabel, offsetLabel } from "../../logic/memory";

const RULER_STEP = 8;

interface Props {
  line: SharedLine;
  lineBytes: number;
  chosen: LineOffset | undefined;
  onChoose: (field: LineOffset) => void;
}

function placeOf({ offset, size }: Pick<LineOffset, "offset" | "size">): { gridColumn: string } {
  return { gridColumn: `${offset + 1} / span ${size ?? 1}` };
}

function Ruler({ lineBytes }: { lineBytes: number }): VNode {
  const marks = Array.from({ length: lineBytes / RULER_STEP }, (_, index) => index * RULER_STEP);
  return (
    <div class="line-bytes line-ruler" aria-hidden="true">
      {marks.map((offset) => (
        <span key={offset} style={placeOf({ offset, size: RULER_STEP })}>
          {offset}
        </span>
      ))}
    </div>
  );
}

function Names({ offsets }: { offsets: LineOffset[] }): VNode {
  return (
    <div class="line-bytes line-names">
      {offsets.map((field) => (
        <span key={offsetLabel(field)} style={placeOf(field)} title={offsetLabel(field)}>
          {field.name}
        </span>
      ))}
    </div>
  );
}

function Uses({ line, group, chosen, onChoose }: Props & { group: number }): VNode {
  const uses = line.offsets.flatMap((field) =>
    field.users.filter((user) => user.group === group).map((user) => ({ field, user })),
  );
  return (
    <div class="line-bytes line-uses">
      {uses.map(({ field, user }) => {
        const label = `${offsetLabel(field)}: ${accessLabel(user)}`;
        return (
          <button
            key={label}
            type="button"
            class={user.writes ? "is-written" : undefined}
            style={placeOf(field)}
            aria-label={label}
            aria-pressed={field === chosen}
            title={joinFacts(label, user.time_ns > 0 && formatTime(user.time_ns))}
            onClick={() => onChoose(field)}
          >
            {accessLetters(user)}
          </button>
        );
      })}
    </div>
  );
}

export function LinePicture(props: Props): VNode {
  const { line, lineBytes } = props;
  const unlisted = line.groups.reduce((rest, { threads }) => rest - threads, line.threads);
  return (
    <figure class="line-picture" aria-label="Who uses which bytes" style={{ "--bytes": lineBytes }}>
      <div>
        <span class="muted">Byte</span>
        <Ruler lineBytes={lineBytes} />
      </div>
      {line.offsets.some(({ name }) => name) && (
        <div>
          <span class="muted">Data</span>
          <Names offsets={line.offsets} />
        </div>
      )}
      {line.groups.map((group, index) => {
        const [name, detail] = groupLabel(group);
        return (
          // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be a grid everywhere
          <div key={index} role="group" aria-label={`${name}, ${detail}`}>
            <span class="line-user" title={joinFacts(`Started on ${name}`, group.thread)}>
              <span>{name}</span> <span class="muted">{detail}</span>
            </span>
            <Uses {...props} group={index} />
          </div>
        );
      })}
      <figcaption class="muted">
        <span class="line-key is-written">W</span> writes <span class="line-key">R</span> only reads
        {unlisted > 0 && ` · ${unlisted} more threads are not drawn`}
      </figcaption>
    </figure>
  );
}
