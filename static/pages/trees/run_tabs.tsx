import type { VNode } from "preact";
import { byTotal } from "../../logic/call_tree";
import { NoSamples } from "../run/no_samples";
import type { ViewProps } from "../run/view";
import { CallsPanel } from "./calls_panel";
import { FlameView } from "./flame_view";
import { runSubject } from "./subject";
import { TreeView } from "./tree_view";

export function FlameTab(view: ViewProps): VNode {
  return <FlameView subject={runSubject(view)} empty={<NoSamples run={view.run} />} />;
}

export function TreeTab(view: ViewProps): VNode {
  return (
    <TreeView
      subject={runSubject(view)}
      weigh={byTotal}
      aside={(functionId) => <CallsPanel view={view} functionId={functionId} />}
      empty={<NoSamples run={view.run} />}
    />
  );
}
