import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { TaskOption } from "../api/types";
import { Button } from "../components/button";
import { Icon } from "../components/icon";
import { Menu } from "../components/menu";
import { ProblemNotice } from "../components/notice";
import { Loaded } from "../components/states";
import { OptionsContext, useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { useResource } from "../hooks/use_resource";
import { navigate } from "../hooks/use_route";
import { ThemeContext } from "../hooks/use_theme";
import { runsAsText } from "../logic/accounts";
import { analysisChoices, watchesMachine } from "../logic/analyses";
import { capitalize, joinFacts } from "../logic/format";
import { compareHref, href, type Route, runHref } from "../logic/route";
import { UploadButton } from "../pages/upload/upload_button";
import { Brand } from "./brand";
import { Page } from "./page";
import { PageTools } from "./page_tools";

function NewTaskMenu({ options }: { options: TaskOption[] }): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const analyses = analysisChoices(options).filter(
    ({ value }) => isAdmin || !watchesMachine(value),
  );
  const items = analyses.map(({ value, label, help }) => ({
    label,
    help,
    choose: () => navigate(href("tasks/new", { analysis: value })),
  }));
  const label = (
    <>
      <Icon name="plus" />
      New task
    </>
  );
  return <Menu look="primary" label={label} items={items} />;
}

const SECTIONS = ["tasks", "schedules", "templates", "projects", "nodes", "admin"];

function Sections({ route }: { route: Route }): VNode {
  const { user, viewedRuns } = useLogin();
  const sections = SECTIONS.filter((name) => name !== "admin" || user.role === "admin");
  const current = route.path[0] ?? "tasks";
  return (
    <nav aria-label="Main">
      {viewedRuns === 0 &&
        sections.map((name) => (
          <a key={name} href={href(name)} aria-current={name === current ? "true" : undefined}>
            {capitalize(name)}
          </a>
        ))}
      {viewedRuns > 1 && (
        <>
          <a href={compareHref(1, 2)}>Comparison</a>
          <a href={runHref(1)}>First file</a>
          <a href={runHref(2)}>Second file</a>
        </>
      )}
    </nav>
  );
}

interface Props {
  route: Route;
  onToggleTheme: () => void;
  onLogout: () => void;
}

/** The top bar, and the page that the URL names. */
export function Shell({ route, onToggleTheme, onLogout }: Props): VNode {
  const { api, user, isExpired, viewedRuns } = useLogin();
  const isDark = useContext(ThemeContext) === "dark";
  const form = useResource<{ options: TaskOption[] }>("task-options");
  const { problem, perform } = useAction();

  const logOut = async (): Promise<void> => {
    await api("logout", { method: "POST" });
    onLogout();
  };

  return (
    <div class="shell" hidden={isExpired}>
      <header class="top-bar">
        <a href={href("tasks")} aria-label="Perfboard">
          <Brand />
        </a>
        <Sections route={route} />
        {["runs", "compare"].includes(route.path[0] ?? "") && <PageTools />}
        {user.role !== "viewer" && <UploadButton />}
        {user.role !== "viewer" && form.data && <NewTaskMenu options={form.data.options} />}
        <Button
          look="icon"
          icon={isDark ? "sun" : "moon"}
          label={isDark ? "Use the light theme" : "Use the dark theme"}
          onClick={onToggleTheme}
        />
        {!viewedRuns && (
          <Menu
            look="quiet"
            label={<span class="user-name">{user.name}</span>}
            heading={joinFacts(capitalize(user.role), runsAsText(user.accounts))}
            items={[
              { label: "Your account", choose: () => navigate(href("account")) },
              { label: "Log out", choose: () => perform(logOut) },
            ]}
          />
        )}
      </header>
      {/* A new page starts afresh, scrolled to its top. A tab is not a new page. */}
      <main key={route.path.slice(0, route.path[0] === "compare" ? 1 : 2).join("/")} class="page">
        {problem && !isExpired && <ProblemNotice tone="danger" problem={problem} />}
        <Loaded resource={form}>
          {({ options }) => (
            <OptionsContext.Provider value={options}>
              <Page route={route} />
            </OptionsContext.Provider>
          )}
        </Loaded>
      </main>
    </div>
  );
}
