import { useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../api/client";
import type { Run, RunOutline } from "../api/types";
import { isActive, isHeldUp } from "../logic/run_status";
import { useLogin } from "./contexts";

const RETRY_MS = 3000;
const HIDDEN_POLL_MS = 10_000;
const HELD_UP_POLL_MS = 2000;
export const PROGRESS_POLL_MS = 400;

export interface Resource<T> {
  data: T | undefined;
  /** The last request's failure. `data` stays beside it only if a retry is on its way. */
  error: ApiError | undefined;
  /** Whether `data` still belongs to the previous path. */
  isStale: boolean;
  /** The version under which `data` was asked for. */
  version: string | undefined;
  reload: () => void;
}

interface Options<T> {
  /** How long to wait before asking again, or null to stop. */
  poll?: (data: T) => number | null;
  /** Asks again whenever this changes. */
  version?: string;
  /** Shows the last path's data until the new one's arrives. */
  keepsPrevious?: boolean;
  /**
   * Lets a request finish before the next is sent, and skips those between. The server completes a
   * query even if it is cancelled, so a held key would otherwise pile up work on a large run.
   */
  takesTurns?: boolean;
  /** Lets the other requests that one change causes go first. */
  goesLast?: boolean;
}

interface Answer<T> {
  path: string | null;
  version?: string;
  data?: T;
  error?: ApiError;
}

/** Resolves after `ms`. A hidden tab waits longer, and catches up when it is shown. */
function pause(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wake);
      resolve();
    };
    const timer = setTimeout(wake, document.hidden ? HIDDEN_POLL_MS : ms);
    document.addEventListener("visibilitychange", wake);
  });
}

/** GETs `path`, unless it is null. A request whose answer is no longer wanted is cancelled. */
export function useResource<T>(path: string | null, options: Options<T> = {}): Resource<T> {
  const { api, isExpired } = useLogin();
  const [answer, setAnswer] = useState<Answer<T>>({ path });
  const [reloads, setReloads] = useState(0);

  const underWay = useRef<Promise<unknown>>();

  useEffect(() => {
    if (path === null || isExpired) return undefined;
    const controller = new AbortController();
    const { signal } = controller;

    const askInTurn = async (): Promise<T> => {
      await underWay.current;
      signal.throwIfAborted();
      const asked = api<T>(path);
      underWay.current = asked.catch(() => null);
      return asked;
    };
    const load = async (): Promise<number | null> => {
      try {
        const data = await (options.takesTurns ? askInTurn() : api<T>(path, { signal }));
        if (!signal.aborted) setAnswer({ path, data, version: options.version });
        return options.poll?.(data) ?? null;
      } catch (thrown) {
        const error = asApiError(thrown);
        if (signal.aborted || error.status === 401) return null;
        const keeps = (old: Answer<T>): boolean => error.isTransient && old.path === path;
        setAnswer((old) => (keeps(old) ? { ...old, error } : { path, error }));
        return error.isTransient ? RETRY_MS : null;
      }
    };
    const follow = async (): Promise<void> => {
      if (options.goesLast) await new Promise((resolve) => setTimeout(resolve));
      while (!signal.aborted) {
        const wait = await load();
        if (wait === null) return;
        await pause(wait);
      }
    };
    follow();
    return () => controller.abort();
  }, [api, isExpired, path, options.version, reloads]);

  const isCurrent = answer.path === path;
  return {
    data: isCurrent || options.keepsPrevious ? answer.data : undefined,
    error: isCurrent ? answer.error : undefined,
    isStale: !isCurrent,
    version: answer.version,
    reload: () => setReloads((count) => count + 1),
  };
}

/** How soon to ask about these runs again, or null once all have ended. */
export function pollDelay(runs: RunOutline[]): number | null {
  const active = runs.filter(isActive);
  if (active.length === 0) return null;
  return active.every((run) => isHeldUp(run)) ? HELD_UP_POLL_MS : PROGRESS_POLL_MS;
}

/** A run, followed until it ends. */
export function useRun(id: number): Resource<Run> {
  return useResource<Run>(`runs/${id}`, {
    poll: (run) => pollDelay([run]),
  });
}
