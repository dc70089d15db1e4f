import type { VNode } from "preact";
import { useTaskOptions } from "../hooks/contexts";
import { analysisChoices } from "../logic/analyses";
import { Tag } from "./labels";

export function AnalysisTag({ analysis }: { analysis: string }): VNode {
  const choice = analysisChoices(useTaskOptions()).find(({ value }) => value === analysis);
  return <Tag text={analysis} title={choice && `Analysis: ${choice.label}`} />;
}
