import type { VNode } from "preact";
import type { TargetKind } from "../../api/types";
import { Notice } from "../../components/notice";
import { type Segment, Segments } from "../../components/segments";
import { useLogin } from "../../hooks/contexts";
import { LOCAL_NODE_HREF } from "../../logic/route";
import type { AttachField, Target } from "../../logic/targets";

const ADMINS_ONLY = "Only admins can sample the whole system, CPUs or a cgroup.";

const WAYS: Segment<AttachField>[] = [
  { value: "pids", label: "Process id" },
  { value: "process_name", label: "Name" },
  { value: "container", label: "Container" },
  { value: "unit", label: "Systemd unit" },
];

function SystemNotice({ isAdmin, isAble }: { isAdmin: boolean; isAble: boolean }): VNode | null {
  if (!isAdmin)
    return (
      <Notice tone="warning" title={ADMINS_ONLY}>
        Choose another target.
      </Notice>
    );
  if (isAble) return null;
  return (
    <Notice tone="warning" title="This node cannot sample the whole system.">
      <a href={LOCAL_NODE_HREF}>See what it needs</a>
    </Notice>
  );
}

interface Props {
  target: Target;
  canSampleSystem: boolean;
  onChoose: (target: Target) => void;
}

export function TargetChoice({ target, canSampleSystem, onChoose }: Props): VNode {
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
          segments={WAYS}
          value={target.by}
          onChoose={(by) => onChoose({ ...target, by })}
        />
      )}
      {target.kind === "system" && <SystemNotice isAdmin={isAdmin} isAble={canSampleSystem} />}
    </>
  );
}
