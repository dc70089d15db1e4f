// One side's run in the page's header, and the choice of another.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Side } from "../../api/comparison";
import type { Run, Task, TaskPage } from "../../api/types";
import { AnalysisTag } from "../../components/analysis_tag";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Icon } from "../../components/icon";
import { RunBadge, Tag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { NodeTag } from "../../components/node_runs";
import { Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { replaceRunHref, SIDES } from "../../logic/differences";
import { formatCount, formatDate, plural } from "../../logic/format";
import { shortValue } from "../../logic/labels";
import { runHref, withQuery } from "../../logic/route";
import { canCompare, runTitle } from "../../logic/run_status";
import type { Pair } from "./view";

const TASKS_LISTED = 30;
const TAGS_LISTED = 2;
/** Of the task that is being compared, at first. */
const RUNS_LISTED = 5;

interface Props {
  side: Side;
  pair: Pair;
}

type ListProps = Props & { onClose: () => void };

function RunLink({ run, task, side, pair, onClose }: ListProps & { run: Run; task: Task }): VNode {
  const labels = Object.entries(run.labels).map(([key, value]) => `${key} ${shortValue(value)}`);
  const link = canCompare(run) ? replaceRunHref(pair.route, side, run.id) : undefined;
  return (
    <a href={link} onClick={link ? onClose : undefined}>
      <span title={run.name}>{runTitle(run)}</span>
      <AnalysisTag spec={task.spec} />
      <NodeTag run={run} />
      {[...labels, ...run.tags].slice(0, TAGS_LISTED).map((tag) => (
        <Tag key={tag} text={tag} />
      ))}
      {SIDES.map((each) => pair[each].id === run.id && <Tag key={each} text={each} />)}
      <span class="muted side-target">
        <LongName name={task.target} />
      </span>
      <span class="muted from-small">{formatDate(run.started_at ?? run.created_at)}</span>
      <RunBadge run={run} />
    </a>
  );
}

const HISTORY_LIMIT = 1000;

function TaskRuns({ task, ...list }: ListProps & { task: Task }): VNode {
  const [isOpen, setOpen] = useState(false);
  const history = useResource<Task>(isOpen ? `tasks/${task.id}?history=${HISTORY_LIMIT}` : null)
    .data?.history;
  const runs = [...(history ?? task.history ?? [task.latest_run])].sort((a, b) => b.id - a.id);
  const others = task.run_count - runs.length;
  return (
    <li>
      {runs.map((run) => (
        <RunLink key={run.id} run={run} task={task} {...list} />
      ))}
      {others > 0 &&
        (history ? (
          <p class="muted">Pick an older one in the task's Runs tab.</p>
        ) : (
          <Button label={plural(others, "other run")} onClick={() => setOpen(true)} />
        ))}
    </li>
  );
}

function RunList(list: ListProps): VNode {
  const [search, setSearch] = useState("");
  const path = withQuery("tasks", { search: search.trim(), limit: TASKS_LISTED });
  const page = useResource<TaskPage>(path, { keepsPrevious: true });
  const run = list.pair[list.side];
  const ownPath = withQuery(`tasks/${run.task}`, { history: RUNS_LISTED, run: run.id });
  const own = useResource<Task>(search.trim() ? null : ownPath).data;
  return (
    <div class="run-list">
      <input
        type="search"
        aria-label="Search tasks"
        placeholder="Search by name, command, tag or owner"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <Loaded resource={page}>
        {({ tasks, total }) => (
          <ul>
            {own && <TaskRuns task={own} {...list} />}
            {tasks
              .filter(({ id }) => id !== own?.id)
              .map((task) => (
                <TaskRuns key={task.id} task={task} {...list} />
              ))}
            {total === 0 && <li class="muted">No task matches.</li>}
            {total > tasks.length && (
              <li class="muted">Search to find the other {formatCount(total - tasks.length)}.</li>
            )}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

export function RunChoice({ side, pair }: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  const run = pair[side];
  const close = (): void => setOpen(false);
  const name = (
    <>
      <span class="side-role">{side}</span>
      <span class="run-choice-name">{runTitle(run)}</span>
    </>
  );
  if (useLogin().viewedRuns > 0) {
    return (
      <a class="button run-choice" href={runHref(run.id)} title={`Open ${run.name}`}>
        {name}
      </a>
    );
  }
  return (
    <>
      <button
        type="button"
        class="button run-choice"
        title={`Choose another ${side}`}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        {name}
        <NodeTag run={run} />
        <Icon name="down" />
      </button>
      {isOpen && (
        <Dialog title={`Choose the ${side}`} onClose={close}>
          <RunList side={side} pair={pair} onClose={close} />
        </Dialog>
      )}
    </>
  );
}
