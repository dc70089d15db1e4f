import type { VNode } from "preact";
import type { CodePlace, Instruction } from "../../api/memory";
import { FunctionName } from "../../components/function_name";
import { placeName } from "../../logic/names";
import { tabHref, type ViewProps } from "../run/view";
import type { WaitColumn } from "../waits/wait_columns";

export function placeHref(view: ViewProps, { function_id, file, line }: CodePlace): string {
  return tabHref(view, "source", function_id, { file, line });
}

interface Props {
  view: ViewProps;
  place: CodePlace;
  tabIndex?: number;
}

export function CodeLink({ view, place, tabIndex }: Props): VNode {
  return (
    <FunctionName
      name={place.function}
      href={placeHref(view, place)}
      tabIndex={tabIndex}
      // The row must not take the click for its own.
      onClick={(event) => event.stopPropagation()}
    >
      <span class="site-place muted" title={place.file ?? undefined}>
        {placeName(place.file, place.line)}
      </span>
    </FunctionName>
  );
}

/** The user's line behind a row's instruction, and the instruction's address. */
export function codeColumns<Row>(
  view: ViewProps,
  instructionOf: (row: Row) => Instruction,
): WaitColumn<Row>[] {
  const address = ({ module, code_address, inner }: Instruction): VNode => (
    <code title={`${module}+${code_address}${inner ? `, in ${inner}` : ""}`}>{code_address}</code>
  );
  return [
    {
      key: "place",
      label: "Code",
      hint: "The line of the program's own code, even if the access is in an inlined header",
      class: "",
      cell: (row) => <CodeLink view={view} place={instructionOf(row)} tabIndex={-1} />,
    },
    {
      key: "code",
      label: "Address",
      hint: "Of the instruction in its file, as objdump shows it",
      class: "col-memory-figure numeric muted from-small",
      cell: (row) => address(instructionOf(row)),
    },
  ];
}
