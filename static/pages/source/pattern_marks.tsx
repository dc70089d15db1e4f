// How each line walks through memory, in the margin of a memory run's source.
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Memory, Pattern } from "../../api/memory";
import { describePattern, patternLabel, patternsByLine } from "../../logic/memory";
import { useAnalysis } from "../run/use_analysis";
import { useResult, type ViewProps } from "../run/view";

const MemoryContext = createContext<Memory | undefined>(undefined);

export function WithPatterns(props: { view: ViewProps; children: ComponentChildren }): VNode {
  const options = { goesLast: true, skips: useAnalysis(props.view) !== "memory" };
  const { data } = useResult<Memory>(props.view, "memory", { metric: null, limit: 1 }, options);
  return <MemoryContext.Provider value={data}>{props.children}</MemoryContext.Provider>;
}

export function usePatternsByLine(path: string): Map<number, Pattern[]> {
  const memory = useContext(MemoryContext);
  return useMemo(() => patternsByLine(memory?.patterns ?? [], path), [memory, path]);
}

export function PatternHeading(): VNode {
  return (
    <span class="line-pattern" title="The stride in bytes, and the bytes used of each cache line">
      Stride, used
    </span>
  );
}

/** The line's most notable pattern. Its title has them all. */
export function PatternMark({ patterns }: { patterns: Pattern[] }): VNode {
  const lineBytes = useContext(MemoryContext)?.line_bytes ?? 0;
  const [first] = patterns;
  return (
    <span
      class={first?.wasteful ? "line-pattern is-wasteful" : "line-pattern"}
      title={patterns.map((pattern) => describePattern(pattern, lineBytes)).join("\n")}
    >
      {first && patternLabel(first, lineBytes)}
    </span>
  );
}
