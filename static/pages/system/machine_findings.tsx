import type { VNode } from "preact";
import type { Finding } from "../../api/findings";
import type { Run } from "../../api/types";
import { Icon } from "../../components/icon";
import { Notice, Remedy } from "../../components/notice";
import { runHref } from "../../logic/route";

/** What held the machine up, or else one quiet line. */
export function MachineFindings({ findings, run }: { findings: Finding[]; run: Run }): VNode {
  return (
    <>
      {findings.map(({ kind, text, evidence, advice, link }) =>
        advice ? (
          <Notice key={kind} tone="warning" title={text}>
            {evidence.join(" ")}
            <p>
              <Remedy text={advice} />{" "}
              {link && (
                <a href={runHref(run.id, link.view, link.parameters)}>
                  {link.view === "processes" ? "See the processes" : "See the charts"}
                </a>
              )}
            </p>
          </Notice>
        ) : (
          <p key={kind} class="machine-calm">
            <Icon name="check" /> {text}
          </p>
        ),
      )}
    </>
  );
}
