import { useRef, useState } from "preact/hooks";
import { asApiError } from "../api/client";
import type { Problem } from "../api/types";

export interface Action {
  isBusy: boolean;
  problem: Problem | undefined;
  /** Does the work, unless earlier work is still going on: a double click acts once. */
  perform: (work: () => Promise<void>) => Promise<void>;
  dismiss: () => void;
}

/** The state of a request that changes something. */
export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const isRunning = useRef(false);

  const perform = async (work: () => Promise<void>): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    setProblem(undefined);
    try {
      await work();
    } catch (error) {
      setProblem(asApiError(error).problem);
    }
    isRunning.current = false;
    setBusy(false);
  };
  return { isBusy, problem, perform, dismiss: () => setProblem(undefined) };
}
