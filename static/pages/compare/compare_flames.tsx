import type { VNode } from "preact";
import { Segments } from "../../components/segments";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import { amend } from "../../logic/route";
import { FlameView } from "../trees/flame_view";
import { NoStacks } from "../trees/no_stacks";
import { compareSubject, isInverted } from "../trees/subject";
import type { CompareViewProps } from "./view";

const GRAPHS = [
  { value: "", label: "Side by side" },
  { value: "difference", label: "Differential" },
];

const COLOURS = [
  { value: "", label: "Colour by total" },
  { value: "self", label: "Colour by self" },
];

export function CompareFlames(view: CompareViewProps): VNode {
  const { route } = view;
  const subject = compareSubject(view);
  const isSplit = route.params.graph !== "difference";
  // Bottom-up, the widths are self already.
  const hasColours = !isSplit && !isInverted(subject);
  const change = hasColours && route.params.colour === "self" ? "self" : "total";
  const tools = (
    <>
      <Segments
        label="Graph"
        segments={GRAPHS}
        value={isSplit ? "" : "difference"}
        onChoose={(graph) => navigate(amend(route, { graph }))}
      />
      {hasColours && (
        <Select
          aria-label="Colour"
          choices={COLOURS}
          value={change === "self" ? "self" : ""}
          onChoose={(colour) => navigate(amend(route, { colour }))}
        />
      )}
    </>
  );
  return (
    <FlameView
      subject={subject}
      isSplit={isSplit}
      change={isSplit ? undefined : change}
      tools={tools}
      empty={<NoStacks />}
    />
  );
}
