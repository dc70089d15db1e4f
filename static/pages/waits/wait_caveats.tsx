import type { VNode } from "preact";
import type { Report } from "../../api/types";
import { Icon } from "../../components/icon";
import { Problems } from "../../components/notice";
import { useResource } from "../../hooks/use_resource";
import { plural, sentence } from "../../logic/format";
import type { ViewProps } from "../run/view";

/** What the recording could not see of the waits, in one line that opens into the remedies. */
export function WaitCaveats({ view }: { view: ViewProps }): VNode | null {
  const { run } = view;
  const report = useResource<Report>(`runs/${run.id}/report?limit=1`, {
    version: run.state,
    goesLast: true,
  });
  const problems = report.data?.quality.problems.filter(({ kind }) =>
    /wait|lost|switch/.test(kind),
  );
  if (!problems?.[0]) return null;
  return (
    <details class="wait-caveats">
      <summary>
        <Icon name="warning" />
        <span class="while-closed">{sentence(problems[0].message)}</span>
        <span class="while-open">What the recording could not see</span>
        <span class="quality-toggle">
          {problems.length > 1 ? plural(problems.length - 1, "more warning") : "What to do"}
          <Icon name="down" />
        </span>
      </summary>
      <div class="stack">
        <Problems problems={problems} tone="warning" />
      </div>
    </details>
  );
}
