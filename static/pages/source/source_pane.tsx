import type { VNode } from "preact";
import type { Source, SourceFile } from "../../api/types";
import { Button } from "../../components/button";
import { Tag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { Select } from "../../components/select";
import { Empty } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { formatValue } from "../../logic/format";
import type { SourcePlace } from "../../logic/hot_lines";
import { listingTerms, WAIT_TIME } from "../../logic/metrics";
import { baseName } from "../../logic/names";
import { CodeListing } from "./code_listing";
import { FindingNotes } from "./finding_marks";
import { BesideDetails } from "./listing_columns";

const ABSENCES: Partial<Record<SourceFile["status"], string>> = {
  missing: "was not found",
  ambiguous: "matches several files",
  "too-large": "is too large to keep",
};

function placementText({ metric, exact, skid_corrected }: Source): string {
  if (metric.name === WAIT_TIME) return "A wait counts for the line whose call left the CPU.";
  if (exact) return "No skid: each event is on the line that caused it.";
  return skid_corrected
    ? "Corrected for skid: a sample lands just after the slow instruction, so its cost goes to the one before."
    : "Not corrected for skid: a line's cost may belong to the code that ran just before it.";
}

function Footnote({ source }: { source: Source }): VNode {
  const unplaced = formatValue(source.self_without_line, source.metric.unit);
  return (
    <p class="footnote">
      {placementText(source)}
      {source.self_without_line > 0 && ` ${unplaced} of this function has no line.`}
    </p>
  );
}

interface Props {
  source: Source;
  place: SourcePlace;
  placeHref: (place: SourcePlace) => string;
  /** The line of the instruction under the pointer. */
  linked: number | null;
  /** Whether the files are chosen here, and not in a list at the side. */
  offersFiles: boolean;
  onStep: (direction: 1 | -1) => void;
  onPoint: (line: number | null) => void;
}

/** One of a function's files. */
export function SourcePane(props: Props): VNode {
  const { source, place, placeHref, onStep } = props;
  const file = source.files[place.file] as SourceFile;
  const terms = listingTerms(source.metric);
  const isMoved = file.found_path !== null && !file.found_path.endsWith(file.path);
  const choices = source.files.map(({ path, total }, index) => ({
    value: String(index),
    label: `${formatValue(total, source.metric.unit)} · ${baseName(path)}`,
  }));
  return (
    <section class="card source-code" aria-label="Code">
      <div class="toolbar">
        {props.offersFiles && choices.length > 1 && (
          <Select
            aria-label="File"
            choices={choices}
            value={String(place.file)}
            onChoose={(index) => navigate(placeHref({ file: Number(index), line: null }))}
          />
        )}
        <LongName name={file.path} title={file.found_path} />
        {isMoved && <Tag text="moved" title={`Read from ${file.found_path}`} />}
        {file.status === "newer" && <Tag text="changed since the build" />}
        <span class="muted from-medium key-hint">
          {terms.Hot} <kbd>n</kbd> <kbd>p</kbd>
        </span>
        <Button
          look="icon"
          icon="down"
          label={`Next ${terms.hot} line`}
          onClick={() => onStep(1)}
        />
        <Button
          look="icon"
          icon="up"
          label={`Previous ${terms.hot} line`}
          onClick={() => onStep(-1)}
        />
      </div>
      {file.text === null ? (
        <Empty title={`${baseName(file.path)} ${ABSENCES[file.status] ?? "was not kept"}`}>
          The cost of its lines is known all the same: see {terms.Hot} lines, or the assembly.
        </Empty>
      ) : (
        <CodeListing
          key={place.file}
          source={source}
          file={file}
          current={place.line}
          linked={props.linked}
          lineHref={(line) => placeHref({ file: place.file, line })}
          onPoint={props.onPoint}
        />
      )}
      <BesideDetails result={source} holder={file.lines.find(({ line }) => line === place.line)} />
      <FindingNotes path={file.path} line={place.line} />
      <Footnote source={source} />
    </section>
  );
}
