// A system run at a glance: use, saturation and errors for each resource, then their charts.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { System, SystemFigure } from "../../api/system";
import type { Summary } from "../../api/types";
import { Icon } from "../../components/icon";
import { ProblemNotice } from "../../components/notice";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { capitalize, formatCount, formatTime, formatValue } from "../../logic/format";
import { amend, type Route } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { NO_FILTERS } from "../../logic/selection";
import { ASPECTS, PLANS, RESOURCES } from "../../logic/system_charts";
import { startsProgram, targetOf } from "../../logic/targets";
import { useResult, type ViewProps } from "../run/view";
import { FindingList } from "../summary/finding_list";
import { ProgramOutput } from "../summary/program_output";
import { QualityReport } from "../summary/quality_report";
import { Remarks } from "../summary/remarks";
import { ResourcePanel } from "./resource_panel";

function Headline({ figure }: { figure: SystemFigure }): VNode {
  const { label, mean, peak, total, unit, aspect } = figure;
  const isError = aspect === "errors";
  const highest = formatValue(peak, unit);
  const remark = isError ? "in all" : highest !== formatValue(mean, unit) && `peak ${highest}`;
  return (
    <div title={figure.note ?? (figure.like ? `As in ${figure.like}` : undefined)}>
      <dt>
        {figure.name === "busy" && /\D/.test(figure.device ?? "")
          ? `${label}: ${figure.device}`
          : label}
      </dt>
      <dd class={isError && total ? "has-errors" : undefined}>
        <b>{isError ? formatCount(total) : formatValue(mean, unit)}</b>{" "}
        <span class="muted">{mean === null ? "unavailable" : remark}</span>
      </dd>
    </div>
  );
}

function Glance({ system, route }: { system: System; route: Route }): VNode {
  return (
    <section class="card glance" aria-label="At a glance">
      <table>
        <thead>
          <tr>
            <td class="muted">{formatTime(system.duration_ns)}</td>
            {ASPECTS.map((aspect) => (
              <th key={aspect}>{capitalize(aspect)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {RESOURCES.map((name) => (
            <tr key={name}>
              <th scope="row">
                <a href={amend(route, { show: name })} onClick={() => reveal(name)}>
                  {system[name].label}
                </a>{" "}
                {system[name].device}
              </th>
              {ASPECTS.map((aspect) => (
                <td key={aspect}>
                  <dl>
                    {PLANS[name].headline[aspect]
                      .flatMap((figure) => system[name].figures[figure] ?? [])
                      .map((figure) => (
                        <Headline key={figure.name} figure={figure} />
                      ))}
                  </dl>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function reveal(resource: string | undefined): void {
  document.getElementById(`resource-${resource}`)?.scrollIntoView();
}

function Resources({ system, view }: { system: System; view: ViewProps }): VNode {
  const { route, run } = view;
  useEffect(() => reveal(route.params.show), [route.params.show]);
  if (system.bucket_ns === null) {
    return isActive(run) ? (
      <Empty title="No readings yet">The first is taken after a second.</Empty>
    ) : (
      <Empty title="Nothing was read">The run was too short. Record for a few seconds.</Empty>
    );
  }
  return (
    <>
      <Glance system={system} route={route} />
      {RESOURCES.map((name) => (
        <ResourcePanel key={name} name={name} system={system} route={route} />
      ))}
      <p class="footnote">
        Figures are means over the run. Each step of a chart, and each peak, is a mean over{" "}
        {formatTime(Math.min(system.bucket_ns, system.duration_ns))}.
      </p>
    </>
  );
}

/** What held the machine up, or else one quiet line. */
function Findings(props: { summary: Summary; view: ViewProps; isPartial: boolean }): VNode {
  const calm = props.summary.findings.find(({ kind }) => kind === "machine-calm");
  if (!calm) return <FindingList {...props} />;
  return (
    <p class="machine-calm">
      <Icon name="check" /> {calm.text}
    </p>
  );
}

export function OverviewTab(view: ViewProps): VNode {
  const { run, task, route } = view;
  const { cpu, disk, network } = route.params;
  const chosen = { ...NO_FILTERS, cpu, disk, network };
  const system = useResult<System>(view, "system", chosen, { keepsPrevious: true });
  const summary = useResult<Summary>(view, "summary", NO_FILTERS);
  const isFile = useLogin().viewedRuns > 0;
  const hasOutput = !isFile && !run.upload && startsProgram(targetOf(task.spec).kind, task.spec);
  return (
    <Loaded resource={summary}>
      {(data) => (
        <div class="stack">
          {run.error && <ProblemNotice tone="danger" problem={run.error} />}
          <QualityReport
            summary={data}
            task={task}
            isPartial={summary.isPartial}
            except={undefined}
          />
          <Findings summary={data} view={view} isPartial={summary.isPartial} />
          <Remarks run={run} summary={data} />
          <Loaded resource={system}>{(each) => <Resources system={each} view={view} />}</Loaded>
          {hasOutput && run.can_manage && !isActive(run) && <ProgramOutput run={run} />}
        </div>
      )}
    </Loaded>
  );
}
