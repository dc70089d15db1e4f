import type { VNode } from "preact";
import { Notice } from "../../components/notice";
import { byTotal } from "../../logic/call_tree";
import { NoSamples } from "../run/no_samples";
import type { ViewProps } from "../run/view";
import { CallsPanel } from "./calls_panel";
import { FlameView } from "./flame_view";
import { runSubject } from "./subject";
import { TreeView } from "./tree_view";

function FlatNotice({ task }: ViewProps): VNode | null {
  if (task.spec.call_stack !== "none") return null;
  return (
    <Notice tone="info" title="This run has no call stacks.">
      To see who calls what, record it again with DWARF or frame-pointer stacks.
    </Notice>
  );
}

export function FlameTab(view: ViewProps): VNode {
  return (
    <>
      <FlatNotice {...view} />
      <FlameView subject={runSubject(view)} empty={<NoSamples {...view} />} />
    </>
  );
}

export function TreeTab(view: ViewProps): VNode {
  return (
    <>
      <FlatNotice {...view} />
      <TreeView
        subject={runSubject(view)}
        weigh={byTotal}
        aside={(id, isStale) => <CallsPanel view={view} functionId={id} waits={isStale} />}
        empty={<NoSamples {...view} />}
      />
    </>
  );
}
