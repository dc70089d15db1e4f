// Users, what stands for them, and the audit log; see docs/accounts.md.
import type { NodeName } from "./nodes";
import type { User } from "./types";

export type Role = User["role"];

export interface NodeAccount {
  /** Null for the default on all joined nodes. */
  node: NodeName | null;
  os_account: string | null;
  service_accounts: string[];
}

export interface ManagedUser {
  id: number;
  name: string;
  role: Role;
  is_disabled: boolean;
  has_password: boolean;
  created_at: number;
  last_login_at: number | null;
  accounts: NodeAccount[];
}

interface Issued {
  id: number;
  /** A token's, a session's browser, or the user name that an invitation offers. */
  name: string | null;
  user: string | null;
  created_at: number;
  expires_at: number;
}

/** A session or an API token. */
export interface Credential extends Issued {
  has_expired: boolean;
  is_current: boolean;
  last_used_at: number | null;
  last_address: string | null;
}

export interface Link extends Issued {
  kind: "invitation" | "reset";
  /** Null for one that was made in the shell. */
  created_by: string | null;
  role?: Role;
  accounts?: NodeAccount[];
}

export interface NewLink extends Link {
  url: string;
}

export interface AuditEntry {
  id: number;
  at: number;
  user: string | null;
  via: string | null;
  address: string | null;
  action: string;
  subject: string | null;
  refusal: string | null;
}

export interface AuditPage {
  entries: AuditEntry[];
  has_more: boolean;
  actions: string[];
}
