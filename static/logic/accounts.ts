import type { NodeAccount, Role } from "../api/accounts";
import type { Choice } from "../api/types";
import { capitalize } from "./format";

export const ROLE_HELP: Record<Role, string> = {
  viewer: "Reads every task and run, source included.",
  member: "Reads every run, starts tasks under an OS account, and manages those.",
  admin: "Manages users, nodes and everyone's tasks.",
};

export const ROLE_CHOICES: Choice[] = Object.keys(ROLE_HELP).map((value) => ({
  value,
  label: capitalize(value),
}));

export function withArticle(role: Role): string {
  return role === "admin" ? "an admin" : `a ${role}`;
}

export function accountsText(accounts: NodeAccount[]): string {
  const hasException = accounts.some(({ node }) => node !== null && node.id !== 1);
  const others = hasException ? "other joined nodes" : "joined nodes";
  return [...accounts.filter(({ node }) => node), ...accounts.filter(({ node }) => !node)]
    .map(({ node, os_account }) => `${os_account ?? "none"} on ${node?.name ?? others}`)
    .join(", ");
}

/** "runs as ada or deploy, by node". Blank if there is no account. */
export function runsAsText(accounts: NodeAccount[]): string {
  const names = [...new Set(accounts.flatMap(({ os_account }) => os_account ?? []))];
  if (names.length === 0) return "";
  return `runs as ${names.join(" or ")}${names.length > 1 ? ", by node" : ""}`;
}

// Browsers name each other in their User-Agent, so the most particular comes first.
const BROWSERS = Object.entries({
  Edge: /Edg\w*\//,
  Opera: /OPR\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
});
const SYSTEMS = Object.entries({
  Android: /Android/,
  iOS: /iPhone|iPad/,
  Windows: /Windows/,
  macOS: /Mac OS X/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
});

export function browserName(userAgent: string | null): string {
  if (!userAgent) return "Unknown program";
  const find = (table: [string, RegExp][]): string | undefined =>
    table.find(([, pattern]) => pattern.test(userAgent))?.[0];
  const [browser, system] = [find(BROWSERS), find(SYSTEMS)];
  if (!browser) return userAgent;
  return system ? `${browser} on ${system}` : browser;
}

/** Each action, after its group where that has several: `user`, `user.create`, `user.delete`. */
export function actionChoices(actions: string[], chosen: string): Choice[] {
  const groupOf = (action: string): string => action.split(".")[0] ?? action;
  const groups = actions.map(groupOf).filter((group, index, all) => all.indexOf(group) !== index);
  const values = [...new Set([...groups, ...actions, chosen].filter(Boolean))].sort();
  return [
    { value: "", label: "Any action" },
    ...values.map((value) => ({ value, label: groups.includes(value) ? `${value}.*` : value })),
  ];
}

/** When a day such as "2025-03-30" starts here, or the one `daysLater`. */
export function dayStart(day: string | undefined, daysLater = 0): number | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return Number.isNaN(date.getTime()) ? undefined : Math.max(1, date.getTime());
}
