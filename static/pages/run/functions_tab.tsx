import type { VNode } from "preact";
import type { FunctionRow, Report } from "../../api/types";
import { type Column, DataTable, moduleColumn } from "../../components/data_table";
import { FunctionName } from "../../components/function_name";
import { Bar, InlinedTag, SourceTag } from "../../components/labels";
import { Select } from "../../components/select";
import { Loaded } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { formatCount, formatShare, formatValue, metricLabel } from "../../logic/format";
import { placeName } from "../../logic/names";
import { amend, parseId } from "../../logic/route";
import { NoSamples } from "./no_samples";
import { tabHref, useResult, type ViewProps } from "./view";

function costColumn(report: Report, key: "self" | "total"): Column<FunctionRow> {
  const isSelf = key === "self";
  return {
    key,
    label: isSelf ? "Self" : "Total",
    hint: isSelf ? "In the function's own code" : "In the function and all that it calls",
    class: isSelf ? "col-cost numeric" : "col-cost numeric from-small",
    isNumeric: true,
    sortValue: (row) => row[key],
    cell: (row) => (
      <span class={row[key] ? "cost" : "cost muted"}>
        <span>{formatValue(row[key], report.metric.unit)}</span>
        <span class="cost-share">
          <Bar share={row[key] / report.total} look={isSelf ? "heat" : "soft"} />
          {formatShare(row[key] / report.total)}
        </span>
      </span>
    ),
  };
}

const PLACE_COLUMN: Column<FunctionRow> = {
  key: "file",
  label: "Source",
  class: "col-place from-wide muted",
  sortValue: (row) => placeName(row.file, row.line),
  cell: (row) => <span title={row.file ?? undefined}>{placeName(row.file, row.line)}</span>,
};

const SAMPLES_COLUMN: Column<FunctionRow> = {
  key: "samples",
  label: "Samples",
  hint: "Taken in the function's own code",
  class: "col-samples numeric from-wide muted",
  isNumeric: true,
  sortValue: (row) => row.samples,
  cell: (row) => formatCount(row.samples),
};

function MetricChoice({ report, view }: { report: Report; view: ViewProps }): VNode {
  const choices = report.metrics.map(({ name }) => ({ value: name, label: metricLabel(name) }));
  return (
    <>
      {choices.length > 1 ? (
        <Select
          aria-label="Metric"
          choices={choices}
          value={report.metric.name}
          onChoose={(metric) => navigate(amend(view.route, { metric }))}
        />
      ) : (
        <span class="muted">{metricLabel(report.metric.name)}</span>
      )}
      <span>{formatValue(report.total, report.metric.unit)}</span>
      <SourceTag metric={report.metric} />
    </>
  );
}

function FunctionTable({ report, view }: { report: Report; view: ViewProps }): VNode {
  const { route } = view;
  const selected = parseId(route.params.function);
  const sourceHref = (row: FunctionRow): string => tabHref(view, "source", row.function_id);

  // Back from the source then returns to this row.
  const remember = (row: FunctionRow): void =>
    history.replaceState(null, "", amend(route, { function: row.function_id }));
  const open = (row: FunctionRow): void => {
    remember(row);
    navigate(sourceHref(row));
  };

  const nameColumn: Column<FunctionRow> = {
    key: "function",
    label: "Function",
    class: "col-function",
    sortValue: (row) => row.function,
    cell: (row) => (
      <FunctionName
        name={row.function}
        signature={row.signature}
        href={sourceHref(row)}
        tabIndex={-1}
        onClick={() => remember(row)}
      >
        {row.inlined && <InlinedTag />}
      </FunctionName>
    ),
  };

  return (
    <DataTable
      label="Functions"
      route={route}
      rows={report.rows}
      columns={[
        nameColumn,
        costColumn(report, "self"),
        costColumn(report, "total"),
        SAMPLES_COLUMN,
        moduleColumn(),
        PLACE_COLUMN,
      ]}
      defaultSort="-self"
      tools={<MetricChoice report={report} view={view} />}
      identify={(row) => row.function_id}
      isSelected={(row) => row.function_id === selected}
      onOpen={open}
    />
  );
}

export function FunctionsTab(view: ViewProps): VNode {
  const report = useResult<Report>(view, "report");
  return (
    <Loaded resource={report}>
      {(data) =>
        data.rows.length ? (
          <FunctionTable report={data} view={view} />
        ) : (
          <NoSamples run={view.run} />
        )
      }
    </Loaded>
  );
}
