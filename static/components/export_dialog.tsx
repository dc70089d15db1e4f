// Saves a run, with its current filters, or a comparison, in a format for other tools and people.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLogin } from "../hooks/contexts";
import { type ParamChanges, withQuery } from "../logic/route";
import { Button } from "./button";
import { FormDialog, type FormValues } from "./form_dialog";

const FORMATS = [
  { name: "html", label: "HTML report", help: "One file that opens offline, for anyone" },
  { name: "svg", label: "Flame graph", help: "An SVG picture" },
  { name: "csv", label: "CSV", help: "Functions, for a spreadsheet" },
  { name: "pprof", label: "pprof", help: "Every metric, for go tool pprof" },
  { name: "speedscope", label: "speedscope", help: "Stacks, and threads over time" },
  { name: "folded", label: "Folded stacks", help: "For flamegraph.pl and scripts" },
  { name: "sqlite", label: "SQLite tables", help: "Every sample, for your own SQL" },
  { name: "perfboard", label: "Run file", help: "The whole run, for another Perfboard" },
];

const WITH_SOURCE = ["html", "sqlite", "perfboard"];
const SAVING_MS = 60_000;

interface Props {
  /** `runs/ID` or `compare`. */
  path: string;
  query: ParamChanges;
  isFiltered?: boolean;
  offersOutput?: boolean;
}

function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

function ExportDialog({ path, query, onClose, ...props }: Props & { onClose: () => void }): VNode {
  const { api, viewedRuns } = useLogin();
  const [format, setFormat] = useState("html");
  const formats = FORMATS.filter(({ name }) =>
    path === "compare" ? name === "html" : name !== "perfboard" || !viewedRuns,
  );
  const submit = async (values: FormValues): Promise<void> => {
    const source = values.source ? null : "false";
    const output = values.output ? "true" : null;
    const url =
      format === "perfboard"
        ? withQuery(`${path}/file`, { source })
        : withQuery(`${path}/export`, { ...query, format, source, output });
    save(await api<File>(url, { isFile: true }));
    onClose();
  };
  return (
    <FormDialog title="Export" action="Save" onSubmit={submit} onClose={onClose}>
      {() => (
        <>
          <div class="export-formats" role="radiogroup" aria-label="Format">
            {formats.map(({ name, label, help }) => (
              <label key={name}>
                <input
                  type="radio"
                  name="kind"
                  checked={name === format}
                  onChange={() => setFormat(name)}
                />
                <strong>{label}</strong> <span class="muted">{help}</span>
              </label>
            ))}
          </div>
          <div class="export-switches">
            <label>
              <input
                type="checkbox"
                name="source"
                defaultChecked
                disabled={!WITH_SOURCE.includes(format)}
              />
              With the text of source files
            </label>
            {props.offersOutput && (
              <label>
                <input type="checkbox" name="output" disabled={format !== "html"} />
                With the program's output
              </label>
            )}
          </div>
          {props.isFiltered && format !== "perfboard" && (
            <p class="muted">It holds only what the current filters select.</p>
          )}
        </>
      )}
    </FormDialog>
  );
}

export function ExportButton(props: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon="share" label="Export…" onClick={() => setOpen(true)} />
      {isOpen && <ExportDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
