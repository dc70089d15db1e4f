import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Assembly } from "../../api/assembly";
import type { Problem, Report, Source } from "../../api/types";
import type { Waits } from "../../api/waits";
import { Button } from "../../components/button";
import { ColumnChoice } from "../../components/column_parts";
import { InlinedTag, SourceTag } from "../../components/labels";
import { LongName, nameWidth } from "../../components/long_name";
import { Problems } from "../../components/notice";
import { type Segment, Segments } from "../../components/segments";
import { Empty, Loaded, Loading } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { navigate } from "../../hooks/use_route";
import { USUAL_COLUMNS } from "../../logic/columns";
import { formatShare, formatValue } from "../../logic/format";
import { WAIT_TIME, weighsWaits } from "../../logic/metrics";
import { amend, href, parseId, parseRoute } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";
import { FunctionMenu } from "../run/function_menu";
import { NoSamples } from "../run/no_samples";
import { tabHref, useResult, type ViewProps } from "../run/view";
import { WithFindings } from "./finding_marks";
import { WithPatterns } from "./pattern_marks";
import { type Panes, SourceBrowser } from "./source_browser";

interface CodeProps {
  source: Source;
  view: ViewProps;
}

/** What the URL asks for, as far as there is source for it. */
function choosePanes({ source, view }: CodeProps): Panes {
  const { panes } = view.route.params;
  if (source.files.length === 0) return "assembly";
  if (panes === "source" || panes === "both" || panes === "assembly") return panes;
  return source.files.some(({ text }) => text !== null) ? "both" : "assembly";
}

function PaneChoice(props: CodeProps): VNode {
  const obstacle = props.source.files.length > 0 ? undefined : "This function has no source lines";
  const segments: Segment<Panes>[] = [
    { value: "source", label: "Source", obstacle },
    { value: "both", label: "Both", obstacle },
    { value: "assembly", label: "Assembly" },
  ];
  const choose = (panes: Panes): void => navigate(amend(props.view.route, { panes }));
  return <Segments label="Show" segments={segments} value={choosePanes(props)} onChoose={choose} />;
}

function FunctionHeader({ source, view }: CodeProps): VNode {
  const row = source.function;
  const cost = (label: string, value: number): VNode => (
    <span>
      <span class="muted">{label}</span> <strong>{formatValue(value, source.metric.unit)}</strong>{" "}
      <span class="muted">{formatShare(value / source.total)}</span>
    </span>
  );
  return (
    <header class="function-header">
      <h2 style={nameWidth(row.function)}>
        <LongName name={row.function} title={row.signature} />
      </h2>
      <FunctionMenu view={view} functionId={row.function_id} name={row.function} />
      {row.inlined && <InlinedTag />}
      <span class="muted">{row.module}</span>
      <div class="toolbar-end">
        {cost("Self", row.self)}
        {cost("Total", row.total)}
        <SourceTag metric={source.metric} />
        <ColumnChoice result={source} route={view.route} />
        <PaneChoice source={source} view={view} />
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
  return (
    <Empty title="This function has neither source lines nor machine code" actions={actions} />
  );
}

function FunctionCode({ source, view }: CodeProps): VNode {
  const { route } = view;
  const { host, syntax, columns, panes: wantedPanes } = route.params;
  const panes = choosePanes({ source, view });
  // A long function comes in parts. The part changes only when the cursor leaves it.
  const [address, setAddress] = useState(route.params.address?.match(/^0x[\da-f]{1,16}$/i)?.[0]);
  const query = {
    function: source.function.function_id,
    host,
    syntax,
    address,
    columns: columns ?? USUAL_COLUMNS,
  };
  const resource = useResult<Assembly>(view, "assembly", query, { keepsPrevious: true });
  const functionHref = (id: number): string =>
    amend(parseRoute(tabHref(view, "source", id)), { panes: wantedPanes, syntax, columns });
  const shared = { source, panes, route, functionHref, onNeed: setAddress };
  const content = (assembly: Assembly | undefined): VNode => {
    const isBare = source.files.length === 0 && assembly?.instructions.length === 0;
    const isNew = ({ kind }: Problem): boolean => source.problems.every((old) => old.kind !== kind);
    const problems = [...source.problems, ...(isBare ? assembly.problems.filter(isNew) : [])];
    return (
      <>
        {problems.length > 0 && (
          <div class="stack source-problems">
            <Problems problems={problems} tone="warning" />
          </div>
        )}
        {isBare ? <NoLines view={view} /> : <SourceBrowser {...shared} assembly={assembly} />}
      </>
    );
  };
  return panes === "source" ? content(undefined) : <Loaded resource={resource}>{content}</Loaded>;
}

function FunctionSource({ id, ...props }: { id: number; view: ViewProps }): VNode {
  // Links to a line must name the function, also where it was chosen by default.
  const route = useMemo(
    () => ({ ...props.view.route, params: { ...props.view.route.params, function: String(id) } }),
    [props.view.route, id],
  );
  const view = { ...props.view, route };
  const columns = props.view.route.params.columns ?? USUAL_COLUMNS;
  const resource = useResult<Source>(view, "source", { function: id, columns });
  return (
    <Loaded resource={resource}>
      {(source) => (
        <>
          <FunctionHeader source={source} view={view} />
          <FunctionCode key={id} source={source} view={view} />
        </>
      )}
    </Loaded>
  );
}

/** Stays with the function that was the hottest at first, even if another overtakes it. */
function HottestSource(view: ViewProps): VNode {
  const report = useResult<Pick<Report, "rows" | "metric">>(view, "report", {
    brief: "true",
    limit: 1,
  });
  // A wait ends in the C library or the kernel, and its call site says more.
  const isOfWaits = weighsWaits(report.data?.metric.name);
  const waits = useResult<Waits>(view, "waits", { metric: null, limit: 1 }, { skips: !isOfWaits });
  const top = report.data?.rows[0];
  const site = waits.data?.sites[0];
  const isSiteFirst =
    site && (report.data?.metric.name === WAIT_TIME || 2 * site.total >= (top?.self ?? 0));
  const isKnown = !isOfWaits || waits.data || waits.error;
  const hottest = useRef<number>();
  if (isKnown) hottest.current ??= (isSiteFirst ? site : top)?.function_id;
  if (hottest.current !== undefined) return <FunctionSource id={hottest.current} view={view} />;
  if (!isKnown) return <Loading />;
  return <Loaded resource={report}>{() => <NoSamples {...view} />}</Loaded>;
}

/** Follows the hottest line while the run goes on, until the user chooses a place. */
function HottestLine(view: ViewProps): VNode {
  const query = { by: "line", brief: "true", limit: 1 };
  const report = useResult<Pick<Report, "rows">>(view, "report", query);
  const top = report.data?.rows[0];
  const route = useMemo(() => {
    const place = { file: top?.file ?? undefined, line: top?.line ? String(top.line) : undefined };
    return { ...view.route, params: { ...view.route.params, ...place, hottest: undefined } };
  }, [view.route, top?.file, top?.line]);
  if (!top) return <Loaded resource={report}>{() => <NoSamples {...view} />}</Loaded>;
  return <FunctionSource id={top.function_id} view={{ ...view, route }} />;
}

/** The source of the function that the URL names, or else of the hottest. */
export function SourceTab(view: ViewProps): VNode {
  const id = parseId(view.route.params.function);
  const Hottest = view.route.params.hottest === "line" ? HottestLine : HottestSource;
  return (
    <WithFindings view={view}>
      <WithPatterns view={view}>
        {id === null ? <Hottest {...view} /> : <FunctionSource id={id} view={view} />}
      </WithPatterns>
    </WithFindings>
  );
}
