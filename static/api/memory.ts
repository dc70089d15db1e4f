// The JSON of `memory`, as docs/memory.md describes it.

export type SharingKind = "false-sharing" | "true-sharing" | "mixed" | "unclear";

export interface CodePlace {
  function: string;
  function_id: number;
  file: string | null;
  line: number | null;
}

/** The place is the user's own line. `inner` is the function inlined or called there. */
export interface Instruction extends CodePlace {
  inner: string | null;
  module: string | null;
  code_address: string;
}

export interface Access {
  reads: boolean;
  writes: boolean;
  atomic?: boolean;
}

export interface Use extends Access {
  time_ns: number;
  hitm: number;
}

export interface Site extends Use, Instruction {
  stack: CodePlace[];
}

export interface LineOffset extends Use {
  offset: number;
  size: number | null;
  name: string | null;
  threads: number;
  users: (Use & { group: number })[];
  sites: Site[];
}

export interface ThreadGroup {
  entry: string;
  threads: number;
  thread: string | null;
  tid: number | null;
}

export interface SharedLine extends Instruction {
  address: string;
  pid: number;
  execution: number;
  kind: SharingKind;
  evidence: "hardware" | "inferred";
  data: string | null;
  time_ns: number | null;
  share: number | null;
  samples: number;
  hitm: number;
  hitm_cycles: number | null;
  threads: number;
  groups: ThreadGroup[];
  offsets: LineOffset[];
}

export interface Pattern extends Access, Instruction {
  kind: "sequential" | "strided" | "irregular";
  wasteful: boolean;
  data: string | null;
  stride_bytes: number | null;
  used_bytes: number | null;
  bursts: number;
  agreeing: number;
  time_ns: number;
  share: number;
}

export interface MeasuredInstruction extends Access, Instruction {
  samples: number;
  hitm: number;
  latency_cycles: number | null;
  sources: Record<string, number>;
}

export interface Memory {
  line_bytes: number;
  samples: number;
  address_share: number | null;
  hardware_samples: number;
  line_count: number;
  lines: SharedLine[];
  patterns: Pattern[];
  instructions: MeasuredInstruction[];
}
