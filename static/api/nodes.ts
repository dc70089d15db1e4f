// The machines that tasks run on; see docs/nodes.md.
import type { Machine, Problem } from "./types";

export interface NodeName {
  id: number;
  name: string;
}

/** What a node's own configuration allows. The server cannot widen it. */
export interface NodeLimits {
  /** Null for the built-in node, which has no list. */
  accounts: string[] | null;
  allows_system: boolean;
  program_dirs: string[] | null;
}

/** What an agent reports is null until it has. */
export interface Node extends NodeName {
  state: "online" | "offline" | "waiting" | "revoked";
  is_built_in: boolean;
  last_seen_at: number | null;
  /** Of a join token that has not been used. */
  token_expires_at: number | null;
  version: string | null;
  machine: Machine | null;
  agent_account: string | null;
  can_sample: boolean | null;
  can_sample_kernel: boolean | null;
  has_pmu: boolean | null;
  limits: NodeLimits | null;
  running: number;
  queued: number;
  /** The user's OS account there. */
  account: string | null;
  /** Why the user cannot launch there. */
  refusal: Problem | null;
}

export interface NodeList {
  nodes: Node[];
}

/** A one-time token, and what an agent needs to use it. */
export interface JoinOffer {
  node: Node;
  token: string;
  expires_at: number;
  server: string;
  pin: string | null;
  command: string;
}
