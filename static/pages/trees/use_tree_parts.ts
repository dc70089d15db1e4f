// A call tree that grows as its branches are opened.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../../api/client";
import type { TreeAnswer } from "../../api/tree_types";
import { useLogin } from "../../hooks/contexts";
import { buildTree, type Tree, type Weigh } from "../../logic/call_tree";
import type { ParamChanges } from "../../logic/route";
import { type Subject, treeParams } from "./subject";

export interface TreeParts {
  tree: Tree;
  /** Asks for a part of the tree, and tells whether it has been added yet. */
  want: (part: ParamChanges) => boolean;
  isLoading: boolean;
  error: ApiError | null;
}

/** Adds parts to `answer`, and fetches them again with each fresh answer of a live run. */
export function useTreeParts(subject: Subject, answer: TreeAnswer, weigh: Weigh): TreeParts {
  const { api } = useLogin();
  const [parts, setParts] = useState<ReadonlyMap<string, TreeAnswer>>(new Map());
  const [error, setError] = useState<ApiError | null>(null);
  const [loading, setLoading] = useState(0);
  const wanted = useRef(new Set<string>());
  const controller = useRef(new AbortController());

  const load = async (path: string): Promise<void> => {
    const { signal } = controller.current;
    setLoading((count) => count + 1);
    try {
      const part = await api<TreeAnswer>(path, { signal });
      setParts((old) => new Map(old).set(path, part));
      setError(null);
    } catch (thrown) {
      if (signal.aborted) return;
      wanted.current.delete(path);
      setError(asApiError(thrown));
    } finally {
      setLoading((count) => count - 1);
    }
  };

  const fetchedFor = useRef(answer);
  useEffect(() => {
    if (fetchedFor.current === answer) return;
    fetchedFor.current = answer;
    controller.current.abort();
    controller.current = new AbortController();
    for (const path of wanted.current) load(path);
  }, [answer]);
  useEffect(() => () => controller.current.abort(), []);

  const want = (part: ParamChanges): boolean => {
    const path = subject.treePath({ ...treeParams(subject), ...part });
    if (!wanted.current.has(path)) load(path);
    wanted.current.add(path);
    return parts.has(path);
  };
  const tree = useMemo(() => buildTree(answer, [...parts.values()], weigh), [answer, parts]);
  return { tree, want, isLoading: loading > 0, error };
}
