// An assembly result as rows, and the ways between its instructions and source lines.
import type {
  Assembly,
  Block,
  CodePlace,
  FunctionReference,
  Instruction,
  Loop,
  Part,
} from "../api/assembly";
import type { Jump } from "./jump_arrows";

export interface SourceLine {
  path: string;
  line: number;
}

export interface InlineStep {
  function: FunctionReference;
  path: string | null;
  line: number | null;
}

export interface InstructionRow {
  instruction: Instruction;
  block: Block;
}

export type AssemblyRow = InstructionRow | { part: Part };

export interface AssemblyRows {
  rows: AssemblyRow[];
  rowOfIndex: Map<number, number>;
  jumps: Jump[];
}

/** A function of several parts has a heading above each. */
export function assemblyRows({ instructions, blocks, parts }: Assembly): AssemblyRows {
  const headings = new Map(parts.length > 1 ? parts.map((part) => [part.first, part]) : []);
  const rows: AssemblyRow[] = [];
  const rowOfIndex = new Map<number, number>();
  let block = 0;
  for (const instruction of instructions) {
    const part = headings.get(instruction.index);
    if (part) rows.push({ part });
    if (blocks[block + 1]?.first === instruction.index) block++;
    rowOfIndex.set(instruction.index, rows.length);
    rows.push({ instruction, block: blocks[block] as Block });
  }
  const jumps = instructions.flatMap(({ index, target }) => {
    if (target?.index == null) return [];
    const outside = target.index < index ? -1 : rows.length;
    return { from: rowOfIndex.get(index) as number, to: rowOfIndex.get(target.index) ?? outside };
  });
  return { rows, rowOfIndex, jumps };
}

/** From the innermost function to the one whose code this is. */
export function inlineChain(assembly: Assembly, frame: number | null): InlineStep[] {
  const chain: InlineStep[] = [];
  for (let step = assembly.frames[frame ?? -1]; step; step = assembly.frames[step.caller ?? -1]) {
    chain.push({
      function: assembly.functions[step.function] as FunctionReference,
      path: assembly.files[step.file ?? -1] ?? null,
      line: step.line,
    });
  }
  return chain;
}

/** The frames that are at a line, or were inlined there. A caller precedes what it inlines. */
export function framesAt(assembly: Assembly, at: SourceLine | null): Set<number | null> {
  const found = new Set<number | null>();
  const file = at ? assembly.files.indexOf(at.path) : -1;
  assembly.frames.forEach((frame, index) => {
    if ((frame.file === file && frame.line === at?.line) || found.has(frame.caller)) {
      found.add(index);
    }
  });
  return found;
}

/** The costliest instruction of a line, or else its first. */
export function instructionOfLine(assembly: Assembly, at: SourceLine): CodePlace | undefined {
  const frames = framesAt(assembly, at);
  const isThere = ({ frame }: CodePlace): boolean => frames.has(frame);
  const [costliest] = assembly.hot.filter(isThere).sort((a, b) => b.total - a.total);
  return costliest ?? assembly.instructions.find(isThere);
}

/** A frame's innermost line in one of `paths`, in the first of them if it has one there. */
export function lineOfFrame(
  assembly: Assembly,
  frame: number | null,
  paths: string[],
): SourceLine | null {
  const chain = inlineChain(assembly, frame).filter(({ line }) => line !== null);
  const step =
    chain.find(({ path }) => path === paths[0]) ??
    chain.find(({ path }) => path !== null && paths.includes(path));
  return step ? { path: step.path as string, line: step.line as number } : null;
}

/** The loops around a block, outermost first. */
export function loopsAround({ loops }: Assembly, block: Block): Loop[] {
  const chain: Loop[] = [];
  for (let loop = loops[block.loop ?? -1]; loop; loop = loops[loop.parent ?? -1]) chain.push(loop);
  return chain.reverse();
}

/** The loops with cost, each followed by those inside it, hottest first. */
export function hotLoops({ loops }: Assembly): Loop[] {
  const ranked = loops.filter(({ total }) => total > 0).sort((a, b) => b.total - a.total);
  const inside = (parent: Loop | undefined): Loop[] =>
    ranked
      .filter((loop) => loops[loop.parent ?? -1] === parent)
      .flatMap((loop) => [loop, ...inside(loop)]);
  return inside(undefined);
}

/** The next cooler (+1) or hotter (-1) one, round and round. From a cold one, the hottest. */
export function stepHot(
  hot: CodePlace[],
  address: string | undefined,
  step: 1 | -1,
): CodePlace | undefined {
  const index = hot.findIndex((place) => place.address === address);
  return index < 0 ? hot[0] : hot.at((index + step) % hot.length);
}

export interface Destination {
  name: string;
  /** Null where the run has no samples of it. */
  functionId: number | null;
}

/** What samples found a call to call, hottest first. An interrupt that struck there is not that. */
export function calledFunctions(assembly: Assembly, call: Instruction): FunctionReference[] {
  const found = call.callees.flatMap((callee) => assembly.functions[callee.function] ?? []);
  return call.flow === "call" ? found.filter(({ kernel }) => !kernel) : [];
}

/** The function that a call or a jump leads to, by its target or else by what samples found. */
export function destinationOf(assembly: Assembly, instruction: Instruction): Destination | null {
  const { target } = instruction;
  const known = assembly.functions[target?.function ?? -1];
  const [found] = calledFunctions(assembly, instruction);
  // What runs below a call of a stub is more use than the stub.
  const linked = target?.name?.endsWith("@plt") ? (found ?? known) : (known ?? found);
  const name = target?.name ?? linked?.function;
  return name ? { name, functionId: linked?.function_id ?? null } : null;
}

const PREFIXED_MNEMONIC = /^((?:(?:lock|rep\w*|notrack|bnd) )*\S+) ?(.*)$/;

export function splitInstruction(text: string): [mnemonic: string, operands: string] {
  const [, mnemonic = text, operands = ""] = PREFIXED_MNEMONIC.exec(text) ?? [];
  return [mnemonic, operands];
}
