// The run's findings, at their lines in the source.
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Finding } from "../../api/findings";
import type { Summary } from "../../api/types";
import { Icon } from "../../components/icon";
import { findingsByLine } from "../../logic/findings";
import { NO_FILTERS } from "../../logic/selection";
import { useResult, type ViewProps } from "../run/view";

const NONE: Finding[] = [];
const FindingsContext = createContext(NONE);

/** The source is shown first, and without marks if the findings cannot be had. */
export function WithFindings(props: { view: ViewProps; children: ComponentChildren }): VNode {
  const query = { ...NO_FILTERS, metric: null };
  const { data } = useResult<Summary>(props.view, "summary", query, { goesLast: true });
  return (
    <FindingsContext.Provider value={data?.findings ?? NONE}>
      {props.children}
    </FindingsContext.Provider>
  );
}

export function useFindingsByLine(path: string): Map<number, Finding[]> {
  const findings = useContext(FindingsContext);
  return useMemo(() => findingsByLine(findings, path), [findings, path]);
}

export function FindingMark({ findings }: { findings: Finding[] }): VNode {
  return (
    <span class="finding-mark" title={findings.map(({ text }) => text).join("\n")}>
      <Icon name="warning" />
      {findings.length === 1 ? findings[0]?.title : `${findings.length} findings`}
    </span>
  );
}

/** The findings of the chosen line, a line each until they are opened. */
export function FindingNotes({ path, line }: { path: string; line: number | null }): VNode {
  const findings = useFindingsByLine(path).get(line ?? 0) ?? NONE;
  return (
    <>
      {findings.map(({ kind, title, text, advice }) => (
        <details key={kind} class="finding-note">
          <summary>
            <strong>{title}.</strong> {text}
          </summary>
          {advice && <p class="muted">Try: {advice}</p>}
        </details>
      ))}
    </>
  );
}
