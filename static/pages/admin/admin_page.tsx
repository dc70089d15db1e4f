import type { FunctionComponent, VNode } from "preact";
import { Button } from "../../components/button";
import { Empty, NotFound } from "../../components/states";
import { useHome, useLogin } from "../../hooks/contexts";
import { useTitle } from "../../hooks/use_route";
import { href, type Route } from "../../logic/route";
import { StorageTab } from "../routine/storage_tab";
import { AuditTab } from "./audit_tab";
import { UsersTab } from "./users_tab";

interface Tab {
  name: string;
  label: string;
  View: FunctionComponent<{ route: Route }>;
}

const TABS: Tab[] = [
  { name: "users", label: "Users", View: UsersTab },
  { name: "storage", label: "Storage", View: StorageTab },
  { name: "audit", label: "Audit log", View: AuditTab },
];

/** The admin's area, `#/admin/TAB`. */
export function AdminPage({ route }: { route: Route }): VNode {
  const { user } = useLogin();
  const home = useHome();
  const tab = route.path[1] ? TABS.find(({ name }) => name === route.path[1]) : TABS[0];
  useTitle(tab?.label);

  if (user.role !== "admin") {
    return (
      <Empty title="This page is for admins" actions={<Button {...home} />}>
        You are logged in as {user.name}, a {user.role}.
      </Empty>
    );
  }
  if (!tab) return <NotFound />;
  return (
    <div class="stack admin">
      <header class="page-header">
        <h1>Administration</h1>
      </header>
      <nav class="tabs" aria-label="Administration">
        {TABS.map(({ name, label }) => (
          <a
            key={name}
            href={href(`admin/${name}`)}
            aria-current={name === tab.name ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <tab.View route={route} />
    </div>
  );
}
