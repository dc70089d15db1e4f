// One resource of a system run: its charts, its devices and all of its figures.
import type { VNode } from "preact";
import type { ResourceName, System, SystemFigure } from "../../api/system";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { Select } from "../../components/select";
import { SeriesChart } from "../../components/series_chart";
import { navigate } from "../../hooks/use_route";
import { formatValue } from "../../logic/format";
import { amend, type Route } from "../../logic/route";
import { type ChartPlan, PLANS } from "../../logic/system_charts";
import { Devices } from "./devices";

interface Props {
  name: ResourceName;
  system: System;
  route: Route;
}

/** Whose figures these are, where that is not what the panel's heading suggests. */
function scopeOf({ name, system }: Props, figure: SystemFigure): string {
  const { device, devices } = system[name];
  if (device) return figure.device ? `${name === "cpu" ? "CPU " : ""}${device}` : "whole machine";
  return figure.device && devices.length > 1 ? `${figure.device}, the busiest` : "";
}

function PlannedChart({ plan, ...props }: Props & { plan: ChartPlan }): VNode | null {
  const { figures } = props.system[props.name];
  const lines = plan.lines.flatMap(([name, label, color]) => {
    const figure = figures[name];
    return figure && figure.source !== "unavailable" ? [{ ...figure, label, color }] : [];
  });
  const first = lines[0] ?? figures[plan.lines[0]?.[0] ?? ""];
  if (!first) return null;
  return (
    <SeriesChart
      {...plan}
      axis={props.system}
      lines={lines}
      unit={first.unit}
      aside={lines.length > 0 && scopeOf(props, first)}
      emptyText={first.note ?? (lines.length ? "There was none." : undefined)}
    />
  );
}

function FigureTable(props: Props): VNode {
  return (
    <table class="system-table figure-table">
      <thead>
        <tr>
          <th>Figure</th>
          <th class="numeric">Mean</th>
          <th class="numeric">Peak</th>
          <th class="numeric from-small">In all</th>
          <th class="from-medium">As in</th>
        </tr>
      </thead>
      <tbody>
        {Object.values(props.system[props.name].figures).map((figure) => (
          <tr key={figure.name}>
            <td>
              {figure.label} <span class="muted">{scopeOf(props, figure)}</span>{" "}
              {figure.source !== "measured" && (
                <Tag text={figure.source} title={figure.note ?? ""} />
              )}
            </td>
            <td class="numeric">{formatValue(figure.mean, figure.unit)}</td>
            <td class="numeric">{formatValue(figure.peak, figure.unit)}</td>
            <td class="numeric from-small">
              {figure.total !== null && formatValue(figure.total, figure.unit.replace("/s", ""))}
            </td>
            <td class="muted from-medium" title={figure.note ?? undefined}>
              {figure.note ?? figure.like}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function DeviceChoice({ name, system, route }: Props): VNode | null {
  const { devices, label } = system[name];
  if (devices.length < 2)
    return devices[0] && name !== "cpu" ? <span>{devices[0].name}</span> : null;
  const prefix = name === "cpu" ? "CPU " : "";
  return (
    <Select
      aria-label={`${label} to chart`}
      value={route.params[name] ?? ""}
      choices={[
        { value: "", label: PLANS[name].whole },
        ...devices.map((device) => ({ value: device.name, label: prefix + device.name })),
      ]}
      onChoose={(device) => navigate(amend(route, { [name]: device, show: null }))}
    />
  );
}

export function ResourcePanel(props: Props): VNode {
  const { name, system, route } = props;
  return (
    <div id={`resource-${name}`} class="resource">
      <Panel title={system[name].label} aside={<DeviceChoice {...props} />}>
        <div class="series-grid">
          {PLANS[name].charts.map((plan) => (
            <PlannedChart key={plan.title} plan={plan} {...props} />
          ))}
        </div>
        <Devices name={name} resource={system[name]} route={route} />
        <details>
          <summary>All figures</summary>
          <FigureTable {...props} />
        </details>
      </Panel>
    </div>
  );
}
