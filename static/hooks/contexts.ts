import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Api } from "../api/client";
import type { TaskOption, User } from "../api/types";

export interface Login {
  user: User;
  api: Api;
  isExpired: boolean;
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
