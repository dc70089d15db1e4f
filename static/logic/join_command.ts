// The command that joins a machine, with the limits that an admin chose for it.
import type { JoinOffer, NodeLimits } from "../api/nodes";
import type { Problem } from "../api/types";
import { shellQuote } from "./task_form";

/** How the agent is to run: as the packaged service, or in a terminal with or without root. */
export type AgentMode = "service" | "root" | "user";

/** The entries of a typed list. The agent itself splits at spaces where that makes sense. */
export function accountList(text: string): string[] {
  const entries = text.split(/[,;，；、\r\n]/).map((entry) => entry.trim().replace(/\s+/g, " "));
  return [...new Set(entries.filter(Boolean))];
}

/** The agent would refuse these, but only once the admin has gone to the machine. */
export function accountsProblem(accounts: string[]): Problem | undefined {
  const bad = accounts.find((entry) => entry === "@" || /[*%:/#\p{C}]/u.test(entry));
  if (bad === undefined) return undefined;
  return {
    kind: "invalid",
    message: `“${bad}” is neither a name nor a @group`,
    remedy: "Give names and groups, as in `alice, bob, @developers`.",
    field: "accounts",
  };
}

function limitFlags({ accounts, allows_system, program_dirs }: NodeLimits): string[] {
  const list = (flag: string, entries: string[] | null): string[] =>
    entries?.length ? [`--${flag}=${shellQuote(entries.join(","))}`] : [];
  return [
    ...list("accounts", accounts),
    ...(allows_system ? ["--allow-system"] : []),
    ...list("program-dirs", program_dirs),
  ];
}

export function joinCommand(offer: JoinOffer, mode: AgentMode, limits: NodeLimits): string {
  const join = offer.command.replace(/^sudo /, "");
  if (mode === "user") return [join, ...limitFlags({ ...limits, accounts: null })].join(" ");
  const asRoot = ["sudo", join, ...limitFlags(limits)].join(" ");
  if (mode === "root") return asRoot;
  return `${asRoot} --join-only && sudo systemctl restart perfboard-agent`;
}

/** Whether only the server's own machine can reach this address. */
export function isLoopback(url: string): boolean {
  try {
    return /^(127(\.\d+){3}|(.*\.)?localhost\.?|\[::1?\]|0\.0\.0\.0)$/.test(new URL(url).hostname);
  } catch {
    return false;
  }
}
