import type { NodeList } from "../api/nodes";
import type { Health } from "../api/types";
import { type Resource, useResource } from "./use_resource";

const NODES_POLL_MS = 3000;

/** All nodes, followed as they come and go. */
export function useNodes(): Resource<NodeList> {
  return useResource<NodeList>("nodes", { poll: () => NODES_POLL_MS });
}

export function useServerVersion(): string | undefined {
  return useResource<Health>("health").data?.version;
}
