import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Grid } from "../../components/grid";
import { plainHeadings, type WaitColumn } from "../waits/wait_columns";

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: WaitColumn<Row>[];
  identify: (row: Row) => string;
  picked?: Row;
  onAct: (row: Row) => void;
}

export function MemoryTable<Row>({ picked, ...props }: Props<Row>): VNode {
  const table = useRef<HTMLTableElement>(null);
  const isPicked = (row: Row): boolean =>
    picked !== undefined && props.identify(row) === props.identify(picked);
  return (
    <Grid
      {...props}
      table={table}
      headings={plainHeadings(props.columns)}
      order=""
      isInitial={isPicked}
      isPicked={isPicked}
    />
  );
}

interface SectionProps {
  title: string;
  aside: ComponentChildren;
  children: ComponentChildren;
}

export function MemorySection({ title, aside, children }: SectionProps): VNode {
  return (
    <section class="card data-table wait-section memory-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="wait-count muted">{aside}</span>
      </header>
      {children}
    </section>
  );
}
