import type { Regions } from "../../api/regions";
import { NO_FILTERS } from "../../logic/selection";
import { type Result, useResult, type ViewProps } from "../run/view";

export const WHOLE_RUN = { ...NO_FILTERS, metric: null, idle: null };

/** All of the run's regions in brief, whatever is selected. */
export function useRegions(view: ViewProps, skips = false): Result<Regions> {
  return useResult<Regions>(view, "regions", { ...WHOLE_RUN, brief: "true" }, { skips });
}
