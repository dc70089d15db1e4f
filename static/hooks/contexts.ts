import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Api } from "../api/client";
import type { TaskOption, User } from "../api/types";

export interface Login {
  user: User;
  api: Api;
  isExpired: boolean;
  /** How many files `perfboard view` shows, as runs 1 and 2. Zero on a server, which has tasks. */
  viewedRuns: number;
  /** Reads the user again, whose role may have changed. */
  refresh: () => void;
}

export const LoginContext = createContext<Login | null>(null);
export const OptionsContext = createContext<TaskOption[] | null>(null);

function useRequired<T>(context: Context<T | null>): T {
  const value = useContext(context);
  if (value === null) throw new Error("A page was rendered outside the shell");
  return value;
}

export function useLogin(): Login {
  return useRequired(LoginContext);
}

export function useTaskOptions(): TaskOption[] {
  return useRequired(OptionsContext);
}

/** Where to go from a dead end. It also works outside the shell. */
export function useHome(): { label: string; href: string } {
  const isView = Boolean(useContext(LoginContext)?.viewedRuns);
  return { label: isView ? "Go to the start" : "Go to the tasks", href: "#/" };
}
