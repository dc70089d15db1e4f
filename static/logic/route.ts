// All view state lives in the URL's hash: `#/runs/7/source?function=3`.

export type Params = Record<string, string | undefined>;
export type ParamChanges = Record<string, string | number | null | undefined>;

export interface Route {
  path: string[];
  params: Params;
}

export function parseRoute(hash: string): Route {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return {
    path: path.split("/").filter(Boolean),
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}

/** Appends the parameters that have a value. */
export function withQuery(path: string, params: ParamChanges = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value != null && value !== "") query.set(name, String(value));
  }
  const text = query.toString();
  return text ? `${path}?${text}` : path;
}

export function href(path: string, params?: ParamChanges): string {
  return withQuery(`#/${path}`, params);
}

/** A link to the same view with some parameters changed; null removes one. */
export function amend(route: Route, changes: ParamChanges): string {
  return href(route.path.join("/"), { ...route.params, ...changes });
}

export function runHref(run: number, tab?: string, params?: ParamChanges): string {
  return href(tab ? `runs/${run}/${tab}` : `runs/${run}`, params);
}

export function compareHref(baseline: number, candidate: number): string {
  return href("compare", { baseline, candidate });
}

/** A whole number from a URL, or null for anything else. */
export function parseId(text: string | undefined): number | null {
  return text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** A switch in a URL, read as the server reads it. */
export function isOn(text: string | undefined): boolean {
  return text === "true" || text === "1";
}

/** In a link, stands for the id of the server's own machine. */
export const LOCAL_NODE = "local";

export function nodeHref(node: number): string {
  return href(`nodes/${node}`);
}
