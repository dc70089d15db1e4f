import { useEffect, useMemo, useState } from "preact/hooks";
import { asApiError, bearer, request, sessionApi } from "../api/client";
import { idleMs, watchPresence } from "../api/presence";
import type { Problem, Session } from "../api/types";
import type { Login } from "./contexts";
import { rememberDevice } from "./device_key";
import { readPreference, writePreference } from "./preferences";

// The cookie cannot be read, and browsers log a refused request as an error. So the session is
// asked for only if this hint says that there was one. Its changes also reach the other tabs.
const HINT = "perfboard.logged-in";
// A view's session is a token. Unlike a cookie, storage belongs to one port alone.
const VIEW_TOKEN = "perfboard.view-token";
const REFRESH_MS = 60_000;

export interface SessionState {
  isChecking: boolean;
  /** Why it is not known whether there is a session. */
  problem: Problem | undefined;
  /** An expired login is kept, so that the page and what was typed survive the next one. */
  login: Login | null;
  isExpired: boolean;
  start: (session: Session) => void;
  end: () => void;
  check: () => void;
}

interface Known {
  session?: Session;
  isChecking?: boolean;
  isExpired?: boolean;
  problem?: Problem;
}

export function useSession(): SessionState {
  const [known, setKnown] = useState<Known>({ isChecking: true });
  const { session, isChecking = false, isExpired = false, problem } = known;

  const expire = (): void => setKnown((old) => ({ session: old.session, isExpired: true }));

  const check = async (): Promise<void> => {
    if (readPreference(HINT) === null) return setKnown({});
    try {
      const token = readPreference(VIEW_TOKEN) ?? undefined;
      const found = await request<Session>("session", { headers: bearer(token) });
      setKnown({ session: { ...found, token } });
    } catch (thrown) {
      const error = asApiError(thrown);
      if (error.status !== 401) return setKnown({ problem: error.problem });
      writePreference(HINT, null);
      expire();
    }
  };

  useEffect(() => {
    const onStorage = (event: StorageEvent): void => {
      if (event.key === HINT) check();
    };
    const controller = new AbortController();
    check();
    addEventListener("storage", onStorage, { signal: controller.signal });
    watchPresence(controller.signal);
    return () => controller.abort();
  }, []);

  const refresh = async (): Promise<void> => {
    if (!session?.csrf_token || isExpired) return;
    const found = await sessionApi(session, expire)<Session>("session").catch(() => session);
    if (JSON.stringify(found) === JSON.stringify(session)) return;
    setKnown((old) => (old.session === session ? { session: found } : old));
  };

  // Reading a page asks the server nothing, yet it must not count as being away.
  useEffect(() => {
    const timer = setInterval(() => idleMs() < REFRESH_MS && refresh(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [session, isExpired]);

  const login = useMemo(
    () =>
      session && {
        user: session.user,
        api: sessionApi(session, expire),
        isExpired,
        viewedRuns: session.viewed_runs ?? 0,
        refresh,
      },
    [session, isExpired],
  );

  const start = (started: Session): void => {
    rememberDevice(started);
    writePreference(VIEW_TOKEN, started.token ?? null);
    writePreference(HINT, String(Date.now()));
    setKnown({ session: started });
  };
  const end = (): void => {
    writePreference(HINT, null);
    setKnown({});
  };
  return { isChecking, problem, login: login ?? null, isExpired, start, end, check };
}
