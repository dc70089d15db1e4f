import type { VNode } from "preact";
import type { Node } from "../../api/nodes";
import type { TargetKind } from "../../api/types";
import { Notice } from "../../components/notice";
import { type Segment, Segments } from "../../components/segments";
import { useLogin } from "../../hooks/contexts";
import { nodeNames } from "../../logic/nodes";
import { nodeHref } from "../../logic/route";
import type { AttachField, Target } from "../../logic/targets";

const ADMINS_ONLY = "Only admins can sample the whole system, CPUs or a cgroup.";

const ONE_NODE_ONLY = "A process id means something on one node only.";

const WAYS: Segment<AttachField>[] = [
  { value: "pids", label: "Process id" },
  { value: "process_name", label: "Name" },
  { value: "container", label: "Container" },
  { value: "unit", label: "Systemd unit" },
];

function SystemNotice({ isAdmin, unable }: { isAdmin: boolean; unable: Node[] }): VNode | null {
  if (!isAdmin)
    return (
      <Notice tone="warning" title={ADMINS_ONLY}>
        Choose another target.
      </Notice>
    );
  if (!unable[0]) return null;
  return (
    <Notice tone="warning" title={`${nodeNames(unable)} cannot sample the whole system.`}>
      <a href={nodeHref(unable[0].id)}>See what {unable[0].name} needs</a>
    </Notice>
  );
}

/** What stands in the way of an analysis of the whole machine, which has no target to choose. */
export function MachineNotice({ nodes }: { nodes: Node[] }): VNode | null {
  const unable = nodes.filter((node) => node.limits?.allows_system === false);
  if (useLogin().user.role !== "admin")
    return (
      <Notice tone="warning" title="Only admins can analyse a whole machine.">
        Choose another analysis, or ask an admin.
      </Notice>
    );
  if (!unable[0]) return null;
  return (
    <Notice tone="warning" title={`System-wide tasks are not allowed on ${nodeNames(unable)}.`}>
      <a href={nodeHref(unable[0].id)}>See the limits of {unable[0].name}</a>
    </Notice>
  );
}

interface Props {
  target: Target;
  nodeCount: number;
  /** The chosen nodes that cannot sample the whole system. */
  unable: Node[];
  onChoose: (target: Target) => void;
}

export function TargetChoice({ target, nodeCount, unable, onChoose }: Props): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const kinds: Segment<TargetKind>[] = [
    { value: "launch", label: "Launch a program" },
    { value: "attach", label: "Attach to running processes" },
    {
      value: "system",
      label: "Whole system, CPUs or cgroup",
      obstacle: isAdmin ? undefined : ADMINS_ONLY,
    },
  ];
  const hasSeveral = nodeCount > 1;
  const ways = WAYS.map((way) =>
    way.value === "pids" && hasSeveral ? { ...way, obstacle: ONE_NODE_ONLY } : way,
  );
  return (
    <>
      <Segments
        label="Target"
        segments={kinds}
        value={target.kind}
        onChoose={(kind) => onChoose({ ...target, kind })}
      />
      {target.kind === "attach" && (
        <Segments
          label="Attach by"
          segments={ways}
          value={target.by}
          onChoose={(by) => onChoose({ ...target, by })}
        />
      )}
      {target.kind === "system" && <SystemNotice isAdmin={isAdmin} unable={unable} />}
    </>
  );
}
