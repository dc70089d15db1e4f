import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Report, Source } from "../../api/types";
import { Button } from "../../components/button";
import { InlinedTag, SourceTag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { Problems } from "../../components/notice";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { formatShare, formatValue } from "../../logic/format";
import { href, parseId } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";
import { NoSamples } from "../run/no_samples";
import { tabHref, useResult, type ViewProps } from "../run/view";
import { SourceBrowser } from "./source_browser";

function FunctionHeader({ source }: { source: Source }): VNode {
  const row = source.function;
  const cost = (label: string, value: number): VNode => (
    <span>
      <span class="muted">{label}</span> <strong>{formatValue(value, source.metric.unit)}</strong>{" "}
      <span class="muted">{formatShare(value / source.total)}</span>
    </span>
  );
  return (
    <header class="function-header">
      <h2 style={{ width: `${row.function.length}ch` }}>
        <LongName name={row.function} title={row.signature} />
      </h2>
      {row.inlined && <InlinedTag />}
      <span class="muted">{row.module}</span>
      <div class="toolbar-end">
        {cost("Self", row.self)}
        {cost("Total", row.total)}
        <SourceTag metric={source.metric} />
      </div>
    </header>
  );
}

function NoLines({ view }: { view: ViewProps }): VNode {
  const canLaunch = launchObstacle(useLogin().user) === null;
  const actions = (
    <>
      <Button label="Choose another function" href={tabHref(view, "functions")} />
      {canLaunch && (
        <Button label="Change the settings" href={href("tasks/new", { from: view.task.id })} />
      )}
    </>
  );
  return <Empty title="This function has no source lines" actions={actions} />;
}

function FunctionSource({ id, view }: { id: number; view: ViewProps }): VNode {
  const resource = useResult<Source>(view, "source", { function: id });
  // Links to a line must name the function, also where it was chosen by default.
  const route = useMemo(
    () => ({ ...view.route, params: { ...view.route.params, function: String(id) } }),
    [view.route, id],
  );
  return (
    <Loaded resource={resource}>
      {(source) => (
        <>
          <FunctionHeader source={source} />
          {source.problems.length > 0 && (
            <div class="stack source-problems">
              <Problems problems={source.problems} tone="warning" />
            </div>
          )}
          {source.files.length > 0 ? (
            <SourceBrowser key={id} source={source} route={route} />
          ) : (
            <NoLines view={view} />
          )}
        </>
      )}
    </Loaded>
  );
}

/** Stays with the function that was the hottest at first, even if another overtakes it. */
function HottestSource(view: ViewProps): VNode {
  const report = useResult<Report>(view, "report", { limit: 1 });
  const hottest = useRef<number>();
  hottest.current ??= report.data?.rows[0]?.function_id;
  if (hottest.current !== undefined) return <FunctionSource id={hottest.current} view={view} />;
  return <Loaded resource={report}>{() => <NoSamples run={view.run} />}</Loaded>;
}

/** The source of the function that the URL names, or else of the hottest. */
export function SourceTab(view: ViewProps): VNode {
  const id = parseId(view.route.params.function);
  return id === null ? <HottestSource {...view} /> : <FunctionSource id={id} view={view} />;
}
