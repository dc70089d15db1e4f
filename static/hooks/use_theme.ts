import { createContext } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { readPreference, writePreference } from "./preferences";

export type Theme = "light" | "dark";

const PREFERENCE = "perfboard.theme";
const DARK_QUERY = "(prefers-color-scheme: dark)";

/** Canvases read this to know when to draw again. */
export const ThemeContext = createContext<Theme>("light");

function systemTheme(): Theme {
  return matchMedia(DARK_QUERY).matches ? "dark" : "light";
}

function currentTheme(): Theme {
  const chosen = readPreference(PREFERENCE);
  return chosen === "light" || chosen === "dark" ? chosen : systemTheme();
}

/** The system's theme, unless the user has switched away from it. */
export function useTheme(): [theme: Theme, toggle: () => void] {
  const [theme, setTheme] = useState(currentTheme);

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  useLayoutEffect(() => {
    const query = matchMedia(DARK_QUERY);
    const update = (): void => setTheme(currentTheme());
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, []);

  const toggle = (): void => {
    const next = theme === "dark" ? "light" : "dark";
    writePreference(PREFERENCE, next === systemTheme() ? null : next);
    setTheme(next);
  };
  return [theme, toggle];
}
