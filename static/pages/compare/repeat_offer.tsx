// From single runs to repeated ones, whose noise is known.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Comparison } from "../../api/comparison";
import type { Run, Task } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Notice, ProblemNotice } from "../../components/notice";
import { Facts } from "../../components/panel";
import { Loading } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { href } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";
import type { Pair } from "./view";

const REPEATS = 5;
const TITLE = "Run again with repeats";

interface Props {
  pair: Pair;
  comparison: Comparison;
}

function programOf({ spec, target }: Task): unknown {
  return Array.isArray(spec.command) ? spec.command[0] : target;
}

function RepeatDialog({ pair, comparison, onClose }: Props & { onClose: () => void }): VNode {
  const { api, user } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const first = useResource<Task>(`tasks/${pair.baseline.task}`);
  const second = useResource<Task>(`tasks/${pair.candidate.task}`);
  const [baseline, candidate] = [first.data, second.data];
  const failure = problem ?? (first.error ?? second.error)?.problem;
  const notice = failure && <ProblemNotice tone="danger" problem={failure} />;
  if (!baseline || !candidate) {
    return (
      <Dialog title={TITLE} onClose={onClose}>
        {notice ?? <Loading />}
      </Dialog>
    );
  }

  const repeat = async ({ spec }: Task, { node }: Run): Promise<number> => {
    const body = { ...spec, node: node?.id, repeat: Math.max(REPEATS, Number(spec.repeat ?? 1)) };
    return (await api<Task>("tasks", { method: "POST", body })).latest_run.id;
  };
  const start = async (): Promise<void> =>
    navigate(
      href("compare", {
        baseline: await repeat(baseline, pair.baseline),
        candidate: await repeat(candidate, pair.candidate),
        region: comparison.region,
      }),
    );
  const form = ({ task, node }: Run): string =>
    href("tasks/new", { from: task, node: node?.id, repeat: REPEATS });

  // Another user's task would act with this user's rights, so it goes through the form.
  const isOwn = [baseline, candidate].every(({ owner }) => owner === user.name);
  const isRebuilt =
    pair.baseline.node?.id === pair.candidate.node?.id &&
    programOf(baseline) === programOf(candidate) &&
    comparison.differences.some(({ kind }) => kind === "binary");
  const confirm = (
    <Button look="primary" label="Run both" disabled={isBusy} onClick={() => perform(start)} />
  );
  return (
    <Dialog title={TITLE} confirm={isOwn && !isRebuilt ? confirm : undefined} onClose={onClose}>
      <p>
        {REPEATS} executions of each show how much a run varies by itself. The programs run as they
        are now. To change the settings first, open the form of{" "}
        <a href={form(pair.baseline)}>the baseline</a> or{" "}
        <a href={form(pair.candidate)}>the candidate</a>.
      </p>
      <Facts
        facts={[
          ["Baseline", `${baseline.target} on ${pair.baseline.node?.name}`],
          ["Candidate", `${candidate.target} on ${pair.candidate.node?.name}`],
        ]}
      />
      {isRebuilt && (
        <Notice tone="warning" title="The program was rebuilt between these runs.">
          Both would now run the same build. Put each build in place before you start its form.
        </Notice>
      )}
      {notice}
    </Dialog>
  );
}

export function RepeatOffer(props: Props): VNode | null {
  const { user, viewedRuns } = useLogin();
  const [isOpen, setOpen] = useState(false);
  const hasUpload = [props.pair.baseline, props.pair.candidate].some(({ node }) => node === null);
  if (viewedRuns > 0 || hasUpload)
    return (
      <>
        To measure the noise, record with <code>--repeat {REPEATS}</code>.
      </>
    );
  if (launchObstacle(user) !== null) return null;
  return (
    <>
      <button type="button" class="link-button" onClick={() => setOpen(true)}>
        {TITLE}…
      </button>
      {isOpen && <RepeatDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
