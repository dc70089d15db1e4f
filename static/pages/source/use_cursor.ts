// The current line and the current instruction. Either one, in the URL, leads to the other.
import { useMemo } from "preact/hooks";
import type { Assembly, CodePlace } from "../../api/assembly";
import type { Source } from "../../api/types";
import { instructionOfLine, lineOfFrame, type SourceLine } from "../../logic/assembly";
import { choosePlace, type SourcePlace } from "../../logic/hot_lines";
import { amend, parseId, type Route } from "../../logic/route";

export interface Cursor {
  place: SourcePlace;
  /** Undefined if the line has no instruction. It may lie outside the part that has come. */
  address: string | undefined;
  /** Whether the URL names a line, and not the default. */
  isChosen: boolean;
  placeHref: (place: SourcePlace) => string;
  addressHref: (address: string) => string;
}

export function lineAt(source: Source, { file, line }: SourcePlace): SourceLine | null {
  const path = source.files[file]?.path;
  return path === undefined || line === null ? null : { path, line };
}

/** Without the source in sight, the default is the hottest instruction, whatever its line. */
export function useCursor(
  source: Source,
  assembly: Assembly | undefined,
  route: Route,
  showsSource: boolean,
): Cursor {
  const { params } = route;
  // Other views know a file by its path, and not by its place in the list.
  const byPath = source.files.findIndex(({ path }) => path === params.file);
  const wanted = { file: byPath >= 0 ? byPath : parseId(params.file), line: parseId(params.line) };
  const known = useMemo(() => {
    const places = assembly ? [...assembly.hot, ...assembly.loops, ...assembly.instructions] : [];
    return new Map<string | undefined, CodePlace>(places.map((item) => [item.address, item]));
  }, [assembly]);

  const placeOf = (address: string | undefined, shownFile: number): SourcePlace | null => {
    const readable = source.files.filter(({ text }) => text !== null).map(({ path }) => path);
    const paths = [source.files[shownFile]?.path ?? "", ...readable];
    const at = assembly && lineOfFrame(assembly, known.get(address)?.frame ?? null, paths);
    if (!at) return null;
    return { file: source.files.findIndex(({ path }) => path === at.path), line: at.line };
  };

  // Fresh costs must not move the view to another line or instruction.
  const { place, address } = useMemo(() => {
    const chosen = choosePlace(source.files, wanted);
    if (params.address) {
      const followed = wanted.line === null && placeOf(params.address, chosen.file);
      return { place: followed || chosen, address: params.address };
    }
    const line = (showsSource || wanted.line !== null) && lineAt(source, chosen);
    const ofLine = assembly && line ? instructionOfLine(assembly, line) : undefined;
    const hottest = wanted.line === null ? (assembly?.hot[0] ?? assembly?.instructions[0]) : null;
    return { place: chosen, address: (ofLine ?? hottest)?.address };
  }, [
    wanted.file,
    wanted.line,
    params.address,
    params.metric,
    showsSource,
    assembly?.host,
    assembly?.instruction_count,
    known.has(params.address),
  ]);

  return {
    place: place.file < source.files.length ? place : choosePlace(source.files, wanted),
    address,
    isChosen: wanted.line !== null,
    placeHref: ({ file, line }) => amend(route, { file, line, address: null }),
    addressHref: (to) => {
      const { file, line } = placeOf(to, place.file) ?? { file: wanted.file, line: null };
      return amend(route, { file, line, address: to });
    },
  };
}
