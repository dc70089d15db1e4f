import type { VNode } from "preact";
import { Failure, Loading } from "../components/states";
import { LoginContext } from "../hooks/contexts";
import { useRoute } from "../hooks/use_route";
import { useSession } from "../hooks/use_session";
import { ThemeContext, useTheme } from "../hooks/use_theme";
import { Entrance } from "./entrance";
import { isLinkRoute, LinkEntrance } from "./link_entrance";
import { Shell } from "./shell";

/** The login stands in front of whatever the URL names, so a deep link survives it. */
export function App(): VNode {
  const route = useRoute();
  const session = useSession();
  const [theme, toggleTheme] = useTheme();
  const { login, isExpired } = session;

  if (session.isChecking) return <Loading />;
  if (session.problem) return <Failure problem={session.problem} retry={session.check} />;
  if (isLinkRoute(route)) {
    const user = isExpired ? undefined : login?.user;
    return (
      <LinkEntrance key={route.params.token} route={route} user={user} onSession={session.start} />
    );
  }
  return (
    <ThemeContext.Provider value={theme}>
      {(!login || isExpired) && (
        <Entrance route={route} isExpired={isExpired} onSession={session.start} />
      )}
      {login && (
        <LoginContext.Provider key={login.user.id} value={login}>
          <Shell route={route} onToggleTheme={toggleTheme} onLogout={session.end} />
        </LoginContext.Provider>
      )}
    </ThemeContext.Provider>
  );
}
