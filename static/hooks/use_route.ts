import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { parseRoute, type Route } from "../logic/route";

/** Opens a link. With `replace`, Back skips the present view. */
export function navigate(link: string, options: { replace?: boolean } = {}): void {
  if (options.replace) location.replace(link);
  else location.assign(link);
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return useMemo(() => parseRoute(hash), [hash]);
}

export function useTitle(title: string | undefined): void {
  useLayoutEffect(() => {
    const before = document.title;
    document.title = title ? `${title} · Perfboard` : "Perfboard";
    return () => {
      document.title = before;
    };
  }, [title]);
}
