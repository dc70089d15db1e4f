import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Assembly, Instruction } from "../../api/assembly";
import type { Source } from "../../api/types";
import { navigate } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import { framesAt, lineOfFrame, stepHot } from "../../logic/assembly";
import { isAt, rankLines, stepLine } from "../../logic/hot_lines";
import { listingTerms } from "../../logic/metrics";
import type { Route } from "../../logic/route";
import { AssemblyPane } from "./assembly_pane";
import { FileList, HotInstructionList, HotLineList, LoopList } from "./source_lists";
import { SourcePane } from "./source_pane";
import { lineAt, useCursor } from "./use_cursor";

export type Panes = "source" | "both" | "assembly";

/** While a run grows, its files keep the places in which they were first shown. */
function useSteadyFiles(source: Source): Source {
  const paths = useRef(new Set<string>());
  return useMemo(() => {
    for (const { path } of source.files) paths.current.add(path);
    const byPath = new Map(source.files.map((file) => [file.path, file]));
    return { ...source, files: [...paths.current].flatMap((path) => byPath.get(path) ?? []) };
  }, [source]);
}

interface Props {
  source: Source;
  /** Undefined if only the source is shown. */
  assembly: Assembly | undefined;
  panes: Panes;
  route: Route;
  functionHref: (functionId: number) => string;
  /** Asks for the instructions around an address. */
  onNeed: (address: string) => void;
}

/** A function's source and assembly, which follow each other, and lists of their hot places. */
export function SourceBrowser(props: Props): VNode {
  const { assembly, panes, route, onNeed } = props;
  const source = useSteadyFiles(props.source);
  const showsSource = panes !== "assembly";
  const ranked = useMemo(() => rankLines(source.files, listingTerms(source.metric).cost), [source]);
  const cursor = useCursor(source, assembly, route, showsSource);
  const { place, address, placeHref, addressHref } = cursor;
  const [pointedLine, pointAtLine] = useState<number | null>(null);
  const [pointed, pointAt] = useState<Instruction | null>(null);

  const current = assembly?.instructions.find((item) => item.address === address);
  const isPartial = assembly && assembly.instructions.length < assembly.instruction_count;
  useEffect(() => {
    if (isPartial && address && !current) onNeed(address);
  }, [isPartial, address, current]);

  const stepSource = (direction: 1 | -1): void => {
    // The view opens in the function's own file, and a hotter line may be in another.
    const skipsHottest = !cursor.isChosen && ranked[0] && !isAt(ranked[0], place);
    const next = skipsHottest ? ranked[0] : stepLine(ranked, place, direction);
    if (next) navigate(placeHref(next), { replace: true });
  };
  const stepAssembly = (direction: 1 | -1): void => {
    const next = stepHot(assembly?.hot ?? [], address, direction);
    if (next) navigate(addressHref(next.address), { replace: true });
  };
  const step = showsSource ? stepSource : stepAssembly;
  useShortcut("n", () => step(1));
  useShortcut("p", () => step(-1));
  useShortcut("N", () => stepAssembly(1));
  useShortcut("P", () => stepAssembly(-1));

  const linkedLine = showsSource
    ? lineAt(source, { ...place, line: pointedLine ?? place.line })
    : null;
  const linkedFrames = useMemo(
    () => (assembly ? framesAt(assembly, linkedLine) : new Set<null>()),
    [assembly, linkedLine?.path, linkedLine?.line],
  );
  const shownPath = source.files[place.file]?.path ?? "";
  const linked = assembly && pointed && lineOfFrame(assembly, pointed.frame, [shownPath]);
  const lists = { source, place, placeHref };
  const codeLists = assembly && { assembly, address, addressHref };
  return (
    <div class={`source-browser shows-${panes}`}>
      {showsSource && (
        <SourcePane
          {...lists}
          linked={linked?.line ?? null}
          offersFiles={panes === "both"}
          onStep={stepSource}
          onPoint={pointAtLine}
        />
      )}
      {assembly && (
        <AssemblyPane
          {...{ assembly, route, current, linkedFrames }}
          links={{ instruction: addressHref, function: props.functionHref }}
          keys={showsSource ? ["N", "P"] : ["n", "p"]}
          onStep={stepAssembly}
          onPoint={pointAt}
          onMove={(to) => {
            onNeed(to);
            navigate(addressHref(to));
          }}
        />
      )}
      <aside class="source-lists">
        {panes === "source" && source.files.length > 1 && <FileList {...lists} />}
        {codeLists && <LoopList {...codeLists} />}
        {showsSource && <HotLineList {...lists} ranked={ranked} />}
        {!showsSource && codeLists && <HotInstructionList {...codeLists} />}
      </aside>
    </div>
  );
}
