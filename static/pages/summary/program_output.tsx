import type { VNode } from "preact";
import type { Output, Run } from "../../api/types";
import { Panel } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { formatBytes } from "../../logic/format";
import { plainOutput } from "../../logic/output";

/** A program's last words matter most. */
function scrollToEnd(element: HTMLElement | null): void {
  element?.scrollTo(0, element.scrollHeight);
}

function OutputText({ output }: { output: Output }): VNode {
  const { head, tail, total_bytes, dropped_bytes } = output;
  if (total_bytes === 0) return <p class="muted">The program printed nothing.</p>;
  if (dropped_bytes === 0)
    return (
      <pre ref={scrollToEnd} class="output">
        {plainOutput(head + tail)}
      </pre>
    );
  return (
    <>
      <pre class="output">{plainOutput(head)}</pre>
      <p class="output-gap">{formatBytes(dropped_bytes)} in the middle were dropped</p>
      <pre ref={scrollToEnd} class="output">
        {plainOutput(tail)}
      </pre>
    </>
  );
}

export function ProgramOutput({ run, onlyIfAny }: { run: Run; onlyIfAny?: boolean }): VNode | null {
  const output = useResource<Output>(`runs/${run.id}/output`);
  const size = output.data?.total_bytes;
  if (onlyIfAny && !size) return null;
  return (
    <Panel title="Program output" aside={size ? formatBytes(size) : undefined}>
      <Loaded resource={output}>{(data) => <OutputText output={data} />}</Loaded>
    </Panel>
  );
}
