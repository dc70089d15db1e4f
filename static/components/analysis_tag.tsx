import type { VNode } from "preact";
import type { Spec } from "../api/types";
import { useTaskOptions } from "../hooks/contexts";
import { analysisChoices, analysisOf, isSimulated } from "../logic/analyses";
import { Tag } from "./labels";

export function AnalysisTag({ spec }: { spec: Spec }): VNode {
  const analysis = analysisOf(spec);
  const choice = analysisChoices(useTaskOptions()).find(({ value }) => value === analysis);
  return (
    <>
      <Tag text={analysis} title={choice && `Analysis: ${choice.label}`} />
      {isSimulated(spec) && (
        <Tag text="simulated" title="Its figures come from Valgrind's model, and not from a CPU" />
      )}
    </>
  );
}
