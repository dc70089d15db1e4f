import type { VNode } from "preact";
import type { Task } from "../../api/types";
import { Button } from "../../components/button";
import { DoctorNotices } from "../../components/doctor_notices";
import { Notice, ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { compareHref, href } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";

/** The dashboard before its first task. */
export function FirstSteps(): VNode {
  const { api, user } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const obstacle = launchObstacle(user);

  // The comparison follows both runs until they end.
  const runExamples = async (): Promise<void> => {
    const { tasks } = await api<{ tasks: [Task, Task] }>("examples", { method: "POST" });
    navigate(compareHref(tasks[0].latest_run.id, tasks[1].latest_run.id));
  };

  return (
    <div class="first-steps">
      <h1>No tasks yet</h1>
      <p class="muted">A task runs a program and shows where its time goes, down to the line.</p>
      {obstacle ? (
        <Notice tone="info">{obstacle}</Notice>
      ) : (
        <>
          <div class="pair">
            <section class="card">
              <h2>See it work</h2>
              <p>
                Two small programs add up the same large matrix, one by columns and one by rows.
                Profile both and see what the order costs.
              </p>
              <Button
                look="primary"
                icon="play"
                label="Run the two examples"
                disabled={isBusy}
                onClick={() => perform(runExamples)}
              />
            </section>
            <section class="card">
              <h2>Profile your own program</h2>
              <p>
                All it takes is the program's path on this server. Build it with <code>-g</code> to
                see the cost of each source line.
              </p>
              <Button icon="plus" label="Choose a program" href={href("tasks/new")} />
            </section>
          </div>
          {problem && <ProblemNotice tone="danger" problem={problem} />}
          <DoctorNotices onlyIfBlocked />
        </>
      )}
    </div>
  );
}
