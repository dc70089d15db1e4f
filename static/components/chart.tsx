import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import type { VNode } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import { ThemeContext } from "../hooks/use_theme";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Filler, Tooltip);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

/** Gives a colour of the theme by its name in theme.css. */
export type Palette = (name: string) => string;

interface Props {
  label: string;
  /** The chart is drawn again when this changes. */
  data: unknown;
  configure: (color: Palette) => ChartConfiguration<"bar"> | ChartConfiguration<"line">;
}

/** A Chart.js chart that fills its parent and follows the theme. */
export function ChartCanvas({ label, data, configure }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useContext(ThemeContext);

  const chart = useRef<Chart>();

  useEffect(() => {
    if (!canvas.current) return;
    const style = getComputedStyle(canvas.current);
    Chart.defaults.font.family = style.fontFamily;
    const palette: Palette = (name) => style.getPropertyValue(`--${name}`).trim();
    const configuration = configure(palette) as ChartConfiguration;
    if (!chart.current) {
      chart.current = new Chart(canvas.current, configuration);
      return;
    }
    // A new chart would blink on each refresh of a live result.
    chart.current.data = configuration.data;
    chart.current.options = configuration.options ?? {};
    chart.current.update();
  }, [data, theme]);
  useEffect(() => () => chart.current?.destroy(), []);

  return (
    <div class="chart">
      <canvas ref={canvas} role="img" aria-label={label} />
    </div>
  );
}

export function Legend({ entries }: { entries: [color: string, label: string][] }): VNode {
  return (
    <span class="legend">
      {entries.map(([color, label]) => (
        <span key={label}>
          <i style={{ background: `var(--${color})` }} />
          {label}
        </span>
      ))}
    </span>
  );
}
