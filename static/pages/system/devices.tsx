// Each CPU, disk or interface, with a strip that shows when it was busy. A click charts it.
import type { VNode } from "preact";
import type { Device, ResourceName, SystemResource } from "../../api/system";
import { Tag } from "../../components/labels";
import { formatValue } from "../../logic/format";
import { amend, type Route } from "../../logic/route";
import { sortRows } from "../../logic/rows";
import { heatGradient, PLANS } from "../../logic/system_charts";

/** A longer list scrolls, and so has the busiest first. */
const DEVICES_IN_SIGHT = 8;

interface Props {
  name: ResourceName;
  resource: SystemResource;
  route: Route;
}

function linkTo({ name, resource, route }: Props, device: Device): Record<string, unknown> {
  const isChosen = device.name === resource.device;
  return {
    href: amend(route, { [name]: isChosen ? null : device.name, show: null }),
    "aria-current": isChosen || undefined,
  };
}

function Strip({ device, full }: { device: Device; full: number }): VNode {
  return (
    <span class="heat-strip" style={{ backgroundImage: heatGradient(device.activity, full) }} />
  );
}

function CpuTiles(props: Props): VNode {
  return (
    <nav class="cpu-tiles" aria-label="Each CPU">
      {props.resource.devices.map((device) => {
        const { mean, peak } = device.figures.busy ?? {};
        const busy = formatValue(mean, "share");
        const title = `CPU ${device.name}: ${busy} busy, and up to ${formatValue(peak, "share")}`;
        return (
          <a key={device.name} title={title} {...linkTo(props, device)}>
            <span class="muted">CPU {device.name}</span>
            <Strip device={device} full={1} />
            <span class="numeric">{mean == null ? busy : `${Math.round(100 * mean)}%`}</span>
          </a>
        );
      })}
    </nav>
  );
}

function activityOf({ activity }: Device): number {
  return activity.reduce<number>((sum, value) => sum + (value ?? 0), 0);
}

function DeviceTable(props: Props): VNode {
  const { name, resource } = props;
  const { devices, figures } = resource;
  const columns = PLANS[name].deviceFigures.flatMap((figure) => figures[figure] ?? []);
  const rows = devices.length > DEVICES_IN_SIGHT ? sortRows(devices, activityOf, true) : devices;
  const highest = Math.max(...devices.map(({ activity }) => Math.max(...activity.map(Number))));
  return (
    <div class="scroller device-table">
      <table class="system-table" aria-label={`${resource.label}: each device`}>
        <thead>
          <tr>
            <th class="col-device">{name === "disk" ? "Disk" : "Interface"}</th>
            <th class="col-device from-medium">Over time</th>
            {columns.map(({ name: key, label, like }) => (
              <th key={key} class="numeric" title={`${label}, as in ${like}`}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((device) => (
            <tr key={device.name} class={device.name === resource.device ? "is-picked" : undefined}>
              <td title={device.name}>
                <a {...linkTo(props, device)}>{device.name}</a>{" "}
                {!device.in_total && (
                  <Tag
                    text="not in total"
                    title="Its traffic is local, or passes another device too"
                  />
                )}
              </td>
              <td class="from-medium">
                <Strip device={device} full={name === "disk" ? 1 : highest} />
              </td>
              {columns.map(({ name: key, unit }) => (
                <td key={key} class="numeric">
                  {formatValue(device.figures[key]?.mean, unit)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Devices(props: Props): VNode | null {
  if (props.resource.devices.length < 2) return null;
  return props.name === "cpu" ? <CpuTiles {...props} /> : <DeviceTable {...props} />;
}
