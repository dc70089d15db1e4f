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

export function FindingMark({ finding }: { finding: Finding }): VNode {
  return (
    <span class="finding-mark" title={finding.text}>
      <Icon name="warning" />
      {finding.title}
    </span>
  );
}

/** The findings of the chosen line, in full. */
export function FindingNotes({ path, line }: { path: string; line: number | null }): VNode {
  const findings = useFindingsByLine(path).get(line ?? 0) ?? NONE;
  return (
    <>
      {findings.map(({ kind, title, text, advice }) => (
        <p key={kind} class="finding-note" role="note">
          <strong>{title}.</strong> {text} {advice && <span class="muted">Try: {advice}</span>}
        </p>
      ))}
    </>
  );
}
