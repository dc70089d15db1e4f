// What the rules conclude besides the verdict: each with its evidence, its place and what to try.
import type { VNode } from "preact";
import type { Finding } from "../../api/findings";
import type { Summary } from "../../api/types";
import { Button } from "../../components/button";
import { Panel } from "../../components/panel";
import { useLogin } from "../../hooks/contexts";
import { findingHref, findingLinkLabel, listedFindings } from "../../logic/findings";
import { href } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";
import type { ViewProps } from "../run/view";
import { Grounds } from "./grounds";

function NextAnalysis({ analysis, view }: { analysis: string; view: ViewProps }): VNode | null {
  const { user, viewedRuns } = useLogin();
  const { task, node } = view.run;
  if (viewedRuns > 0 || node === null || launchObstacle(user) !== null) return null;
  const link = href("tasks/new", { from: task, node: node.id, analysis });
  return <Button icon="again" label={`Run a ${analysis} analysis…`} href={link} />;
}

interface ItemProps {
  finding: Finding;
  view: ViewProps;
  /** The analysis that the verdict offers already. */
  offered: string | undefined;
}

function FindingItem({ finding, view, offered }: ItemProps): VNode {
  const { title, text, next_analysis: next } = finding;
  const link = findingHref(view.run.id, finding);
  return (
    <li aria-label={title}>
      <div class="finding-head">
        <p>
          <strong>{title}.</strong> {text}
        </p>
        {link && <Button label={findingLinkLabel(finding)} href={link} />}
        {next && next !== offered && <NextAnalysis analysis={next} view={view} />}
      </div>
      <Grounds evidence={finding.evidence} advice={finding.advice} />
    </li>
  );
}

interface Props {
  summary: Summary;
  view: ViewProps;
  isPartial: boolean;
}

export function FindingList({ summary, view, isPartial }: Props): VNode | null {
  const findings = listedFindings(summary.findings);
  const offered = summary.triage?.next?.analysis;
  if (findings.length === 0) return null;
  return (
    <Panel title="Findings" aside={isPartial && <span class="muted">so far</span>}>
      <ol class="findings">
        {findings.map((finding, index) => (
          <FindingItem key={index} finding={finding} view={view} offered={offered} />
        ))}
      </ol>
    </Panel>
  );
}
