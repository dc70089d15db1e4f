// The answer of `runs/ID/assembly`; see docs/results.md.
import type { HasValues } from "./columns";
import type { Problem, Source } from "./types";

export interface Cost {
  self: number;
  total: number;
}

export interface FunctionReference {
  function_id: number;
  function: string;
  signature: string | null;
  kernel: boolean;
}

/** Its members are positions in `functions`, `files` and `frames`. */
export interface CodeFrame {
  function: number;
  file: number | null;
  line: number | null;
  caller: number | null;
}

export interface CodePlace extends Cost {
  /** Counts from the function's first instruction, also if the answer starts later. */
  index: number;
  address: string;
  frame: number | null;
}

export interface Target {
  address: string;
  index: number | null;
  name: string | null;
  function: number | null;
}

export interface Instruction extends CodePlace, HasValues {
  bytes: string;
  text: string;
  flow: "next" | "branch" | "jump" | "call" | "return" | "trap" | "data";
  own: boolean;
  target: Target | null;
  callees: { function: number; total: number }[];
}

export interface Block extends Cost {
  first: number;
  count: number;
  loop: number | null;
}

export interface Loop extends CodePlace {
  depth: number;
  instructions: number;
  parent: number | null;
}

export interface Part {
  name: string | null;
  address: string;
  size: number;
  first: number;
  count: number;
}

export interface Assembly
  extends Pick<Source, "function" | "metric" | "total" | "exact" | "skid_corrected" | "columns"> {
  arch: string | null;
  syntax: "intel" | "att" | null;
  host: number;
  hosts: (FunctionReference & Cost)[];
  self_without_code: number;
  parts: Part[];
  instruction_count: number;
  instructions: Instruction[];
  blocks: Block[];
  hot: CodePlace[];
  loops: Loop[];
  frames: CodeFrame[];
  functions: FunctionReference[];
  files: string[];
  problems: Problem[];
}
