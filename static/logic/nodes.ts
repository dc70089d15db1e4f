// Nodes in words, and the choice among them.
import type { Difference } from "../api/comparison";
import type { Node, NodeName } from "../api/nodes";
import type { Machine } from "../api/types";
import { formatBytes, formatCount, formatDate, joinFacts, plural } from "./format";
import { searchBy } from "./rows";
import type { Status } from "./run_status";
import type { Fact } from "./summary_facts";

const NAMES_LISTED = 3;

export const NODE_STATES: Record<Node["state"], Status> = {
  online: { label: "Online", tone: "good" },
  offline: { label: "Offline", tone: "warning" },
  waiting: { label: "Not joined", tone: "neutral" },
  revoked: { label: "Revoked", tone: "danger" },
};

/** Puts "web-2" before "web-10". */
export const compareNames = new Intl.Collator(undefined, { numeric: true }).compare;

/** "a", "a and b", "a, b and c", or "a, b and 5 more". */
export function listNames(names: string[]): string {
  const isCut = names.length > NAMES_LISTED;
  const first = names.slice(0, isCut ? NAMES_LISTED - 1 : -1);
  const last = isCut ? `${formatCount(names.length - first.length)} more` : (names.at(-1) ?? "");
  return first.length > 0 ? `${first.join(", ")} and ${last}` : last;
}

export function nodeNames(nodes: NodeName[]): string {
  return listNames(nodes.map(({ name }) => name));
}

/** Empty unless the node has been seen and is gone. */
export function lastSeenText({ state, last_seen_at }: Node): string {
  return state !== "online" && last_seen_at ? `Seen ${formatDate(last_seen_at)}` : "";
}

export function machineSize(machine: Machine | null): string {
  return joinFacts(
    machine?.cpus ? plural(machine.cpus, "CPU") : null,
    machine?.memory_bytes ? formatBytes(machine.memory_bytes) : null,
    machine?.arch,
  );
}

export function queueText({ running, queued }: Node): string {
  return joinFacts(
    running > 0 && `${formatCount(running)} running`,
    queued > 0 && `${formatCount(queued)} queued`,
  );
}

/** "47 online · 3 offline". */
export function statesText(nodes: Node[]): string {
  const parts = Object.entries(NODE_STATES).map(([state, { label }]) => {
    const count = nodes.filter((node) => node.state === state).length;
    return count > 0 && `${formatCount(count)} ${label.toLowerCase()}`;
  });
  return joinFacts(...parts);
}

/** What code a node can sample, and then how. Empty until its agent has said. */
export function abilitiesOf({ can_sample, can_sample_kernel, has_pmu, limits }: Node): string[] {
  if (can_sample === null) return [];
  if (!can_sample) return ["Nothing yet"];
  return [
    can_sample_kernel ? "User and kernel code" : "User code only",
    has_pmu ? "PMU" : "No PMU",
    ...(limits?.allows_system ? ["system-wide"] : []),
  ];
}

function allowedAccounts({ agent_account, limits }: Node): string {
  if (agent_account && agent_account !== "root")
    return `Only ${agent_account}, as the agent is not root`;
  return limits?.accounts ? limits.accounts.join(", ") || "None" : "Any";
}

/** What a node's own settings allow. */
export function limitFacts(node: Node): Fact[] {
  if (!node.limits) return [];
  return [
    ["Accounts", allowedAccounts(node)],
    ["System-wide", node.limits.allows_system ? "Allowed, for admins" : "Not allowed"],
    ["Programs", node.limits.program_dirs?.map((folder) => `under ${folder}`).join(", ") || "Any"],
  ];
}

/** How the machines of two compared runs differ, or "" if they are one and the same. */
export function machinesText(
  baseline: NodeName | null,
  candidate: NodeName | null,
  differences: Difference[],
): string {
  const machine = differences.filter(({ kind }) => kind === "machine");
  const traits = machine
    .filter(({ name }) => name !== "hostname")
    .map(({ label }) => label.replace(/^.(?=[a-z])/, (letter) => letter.toLowerCase()))
    .join(", ");
  const host = machine.find(({ name }) => name === "hostname");
  const hasTwoNodes = baseline && candidate && baseline.id !== candidate.id;
  const names = hasTwoNodes ? [baseline.name, candidate.name] : [host?.baseline, host?.candidate];
  if (!names[0] || !names[1]) return traits && `The runs' machines differ in ${traits}.`;
  const lead = `The runs are from different ${hasTwoNodes ? "nodes" : "machines"}, ${names.join(" and ")}`;
  return traits
    ? `${lead}, which differ in ${traits}.`
    : `${lead}. These look alike, but their load may differ.`;
}

/** Why the user cannot start a task on a node just now, or null if they can. */
export function nodeObstacle(node: Node): string | null {
  if (node.state === "online") return node.refusal?.message ?? null;
  return joinFacts(NODE_STATES[node.state].label, lastSeenText(node));
}

/**
 * Warns that a node's list lacks the user's account. Only the node knows its groups and other names
 * for an account, so this bars nothing.
 */
export function accountCaution({ account, limits }: Node): string | null {
  const allowed = limits?.accounts;
  if (!account || !allowed || allowed.includes(account)) return null;
  const mayCover = (entry: string): boolean =>
    /^\d+$/.test(entry) || (entry.startsWith("@") && account !== "root");
  return allowed.some(mayCover) ? null : `The node does not list ${account}`;
}

/** The different OS accounts that the user has on these nodes. */
export function accountsOn(nodes: Node[]): string[] {
  return [...new Set(nodes.flatMap(({ account }) => account ?? []))];
}

export function searchNodes(nodes: Node[], search: string): Node[] {
  return searchBy(nodes, search, ({ name, state, version, account, machine }) => [
    name,
    NODE_STATES[state].label,
    version,
    account,
    machine?.hostname ?? null,
    machine?.cpu_model ?? null,
    machine?.arch ?? null,
    machine?.os ?? null,
    machine?.kernel ?? null,
  ]);
}

/** The built-in node, then by name; revoked nodes last. */
export function sortNodes(nodes: Node[]): Node[] {
  const rank = (node: Node): number => (node.is_built_in ? 0 : node.state === "revoked" ? 2 : 1);
  return [...nodes].sort((a, b) => rank(a) - rank(b) || compareNames(a.name, b.name));
}

/** The nodes that the user can use come first, then those that warn or refuse, and offline ones last. */
export function byUse(nodes: Node[]): Node[] {
  const rank = (node: Node): number => {
    if (node.state !== "online") return 3;
    return node.refusal ? 2 : Number(accountCaution(node) !== null);
  };
  return sortNodes(nodes).sort((a, b) => rank(a) - rank(b));
}

/** Whether a node has joined, and so may take tasks now or later. */
export function isJoined({ state }: Node): boolean {
  return state === "online" || state === "offline";
}

/**
 * The nodes that a form starts with. Those that were `asked` for stay even if they cannot be used,
 * since a copied task must not move to another machine unnoticed.
 */
export function firstChoice(nodes: Node[], asked: number[], remembered: number[]): number[] {
  if (asked.length > 0) return asked.filter((id) => nodes.some((node) => node.id === id));
  const usable = byUse(nodes).filter((node) => nodeObstacle(node) === null);
  const kept = usable.filter(({ id }) => remembered.includes(id));
  const joined = nodes.filter(isJoined);
  const fallback = joined.length === 1 ? joined : usable.slice(0, 1);
  return (kept.length > 0 ? kept : fallback).map(({ id }) => id);
}
