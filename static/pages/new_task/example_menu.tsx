import type { VNode } from "preact";
import { FailureDialog } from "../../components/failure_dialog";
import { Menu } from "../../components/menu";
import { useAction } from "../../hooks/use_action";
import { EXAMPLE_PAIRS, useExamples } from "../../hooks/use_examples";

/** The first steps are gone after the first task, so the form offers the examples too. */
export function ExampleMenu({ node }: { node: number | undefined }): VNode {
  const action = useAction();
  const runExamples = useExamples(node);
  const items = EXAMPLE_PAIRS.map(({ pair, label }) => ({
    label,
    choose: (): void => void action.perform(() => runExamples(pair)),
  }));
  return (
    <>
      <Menu label="Examples" look="quiet" heading="Record a before and an after" items={items} />
      <FailureDialog action={action} />
    </>
  );
}
