import type { VNode } from "preact";
import type { Memory } from "../../api/memory";
import { Loaded } from "../../components/states";
import { evidenceText } from "../../logic/memory";
import { useResult, type ViewProps } from "../run/view";
import { MeasuredTable, PatternTable } from "./instruction_tables";
import { SharedLines } from "./shared_lines";

export function MemoryTab(view: ViewProps): VNode {
  const answer = useResult<Memory>(view, "memory", { metric: null }, { keepsPrevious: true });
  return (
    <Loaded resource={answer}>
      {(memory) => (
        <div class="waits" aria-busy={answer.isStale}>
          <p class="memory-evidence muted">{evidenceText(memory)}</p>
          <SharedLines view={view} memory={memory} />
          {memory.samples > 0 && <PatternTable view={view} memory={memory} />}
          {memory.instructions.length > 0 && <MeasuredTable view={view} memory={memory} />}
        </div>
      )}
    </Loaded>
  );
}
