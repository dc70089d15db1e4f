import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Source, SourceFile } from "../../api/types";
import { Button } from "../../components/button";
import { Tag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { Empty } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import { formatValue } from "../../logic/format";
import { choosePlace, isAt, rankLines, type SourcePlace, stepLine } from "../../logic/hot_lines";
import { baseName } from "../../logic/names";
import { amend, parseId, type Route } from "../../logic/route";
import { CodeListing } from "./code_listing";
import { FileList, HotLineList } from "./source_lists";

const ABSENCES: Partial<Record<SourceFile["status"], string>> = {
  missing: "was not found",
  ambiguous: "matches several files",
  "too-large": "is too large to keep",
};

function Footnote({ source }: { source: Source }): VNode {
  const unplaced = formatValue(source.self_without_line, source.metric.unit);
  return (
    <p class="footnote">
      {source.skid_corrected
        ? "Corrected for skid: a sample lands just after the slow instruction, so its cost goes to the one before."
        : "Not corrected for skid: a line's cost may belong to the code that ran just before it."}
      {source.self_without_line > 0 && ` ${unplaced} of this function has no line.`}
    </p>
  );
}

/** While a run grows, its files keep the places in which they were first shown. */
function useSteadyFiles(source: Source): Source {
  const paths = useRef(new Set<string>());
  return useMemo(() => {
    for (const { path } of source.files) paths.current.add(path);
    const byPath = new Map(source.files.map((file) => [file.path, file]));
    return { ...source, files: [...paths.current].flatMap((path) => byPath.get(path) ?? []) };
  }, [source]);
}

/** A function's files and hot lines, beside the code of one file. */
export function SourceBrowser(props: { source: Source; route: Route }): VNode {
  const { route } = props;
  const source = useSteadyFiles(props.source);
  const ranked = useMemo(() => rankLines(source.files), [source]);
  const wanted = { file: parseId(route.params.file), line: parseId(route.params.line) };
  // Fresh costs must not move the view to another line.
  const place = useMemo(
    () => choosePlace(source.files, wanted),
    [wanted.file, wanted.line, route.params.metric],
  );
  const file = source.files[place.file] as SourceFile;

  const placeHref = (to: SourcePlace): string => amend(route, { file: to.file, line: to.line });
  const step = (direction: 1 | -1): void => {
    // The view opens in the function's own file, and a hotter line may be in another.
    const skipsHottest = wanted.line === null && ranked[0] && !isAt(ranked[0], place);
    const next = skipsHottest ? ranked[0] : stepLine(ranked, place, direction);
    if (next) navigate(placeHref(next), { replace: true });
  };
  useShortcut("n", () => step(1));
  useShortcut("p", () => step(-1));

  const isMoved = file.found_path !== null && !file.found_path.endsWith(file.path);
  const lists = { source, place, placeHref };
  return (
    <div class="source-browser">
      <section class="card source-code" aria-label="Code">
        <div class="toolbar">
          <LongName name={file.path} title={file.found_path} />
          {isMoved && <Tag text="moved" title={`Read from ${file.found_path}`} />}
          {file.status === "newer" && <Tag text="changed since the build" />}
          <span class="muted from-medium key-hint">
            Hot lines <kbd>n</kbd> <kbd>p</kbd>
          </span>
          <Button look="icon" icon="down" label="Next hot line" onClick={() => step(1)} />
          <Button look="icon" icon="up" label="Previous hot line" onClick={() => step(-1)} />
        </div>
        {file.text === null ? (
          <Empty title={`${baseName(file.path)} ${ABSENCES[file.status] ?? "was not kept"}`}>
            The cost of its lines is known all the same, and is listed under Hot lines.
          </Empty>
        ) : (
          <CodeListing
            key={place.file}
            source={source}
            file={file}
            current={place.line}
            lineHref={(line) => placeHref({ file: place.file, line })}
          />
        )}
        <Footnote source={source} />
      </section>
      <aside class="source-lists">
        {source.files.length > 1 && <FileList {...lists} />}
        <HotLineList {...lists} ranked={ranked} />
      </aside>
    </div>
  );
}
