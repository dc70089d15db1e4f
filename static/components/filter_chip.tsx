import type { VNode } from "preact";
import type { Chip } from "../logic/chips";
import { amend, type Route } from "../logic/route";
import { Icon } from "./icon";
import { LongName, nameWidth } from "./long_name";

export function FilterChip({ chip, route }: { chip: Chip; route: Route }): VNode {
  return (
    <li class="chip" title={chip.title}>
      <span class="chip-kind">{chip.kind}</span>{" "}
      {chip.isFunction ? (
        <span class="chip-name" style={nameWidth(chip.text)}>
          <LongName name={chip.text} />
        </span>
      ) : (
        <span class="chip-text">{chip.text}</span>
      )}
      <a
        href={amend(route, chip.removal)}
        title="Remove this filter"
        aria-label={`Remove: ${chip.kind} ${chip.text}`}
      >
        <Icon name="close" />
      </a>
    </li>
  );
}
