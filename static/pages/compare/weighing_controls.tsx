// What a comparison measures, and what it divides that by.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Comparison, Scale } from "../../api/comparison";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field, useFormFocus } from "../../components/field";
import { FoldSwitches } from "../../components/fold_switches";
import { ProblemNotice } from "../../components/notice";
import { RegionChoice } from "../../components/region_choice";
import { Select } from "../../components/select";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { SIDES, scaleLabel } from "../../logic/differences";
import { capitalize, metricLabel } from "../../logic/format";
import { switchMetric } from "../../logic/metrics";
import { isInBoth } from "../../logic/regions";
import { amend, type Route, withQuery } from "../../logic/route";
import { regionHref } from "./regions_tab";
import { compareQuery } from "./view";

const SCALES: Scale[] = ["execution", "share", "second", "work"];

interface Props {
  comparison: Comparison;
  route: Route;
}

function WorkDialog({ comparison, route, onClose }: Props & { onClose: () => void }): VNode {
  const { api } = useLogin();
  const { problem, perform } = useAction();
  const form = useFormFocus(problem);

  // The server reads the counts, so that they mean the same here and on the command line.
  const apply = async (): Promise<void> => {
    const typed = [...new FormData(form.current ?? undefined)];
    const counts = Object.fromEntries(typed.map(([name, text]) => [name, String(text).trim()]));
    const changes = { ...counts, scale: "work" };
    await api(withQuery("compare", { ...compareQuery(route), ...changes, limit: 1 }));
    navigate(amend(route, changes));
    onClose();
  };
  const submit = (event?: Event): void => {
    event?.preventDefault();
    perform(apply);
  };
  return (
    <Dialog
      title="Cost per unit of work"
      confirm={<Button look="primary" label="Compare" onClick={() => submit()} />}
      onClose={onClose}
    >
      <form ref={form} class="stack" onSubmit={submit}>
        <p>
          How much did one execution of each run get done, in{" "}
          {comparison.work.unit ?? "requests served, rows read or the like"}? The counts stay in
          this comparison's link.
        </p>
        {SIDES.map((side) => (
          <Field key={side} name={`${side}_work`} label={capitalize(side)} problem={problem}>
            {(control) => (
              <input
                {...control}
                inputMode="decimal"
                defaultValue={`${comparison.work[side] ?? ""}`}
              />
            )}
          </Field>
        ))}
        {problem && !problem.field?.endsWith("_work") && (
          <ProblemNotice tone="danger" problem={{ ...problem, remedy: "Give both counts." }} />
        )}
        <button type="submit" hidden />
      </form>
    </Dialog>
  );
}

export function WeighingControls({ comparison, route }: Props): VNode {
  const { measures, counters, scales, work } = comparison;
  const [isAskingWork, setAskingWork] = useState(false);
  const labelOf = (name: string): string =>
    capitalize(counters.find((counter) => counter.name === name)?.label ?? metricLabel(name));
  const chooseScale = (scale: string): void => {
    if (scale === "work" && !scales.includes("work")) setAskingWork(true);
    else navigate(amend(route, { scale: scale === "execution" ? null : scale }));
  };
  return (
    <div class="actions weighing-controls">
      <FoldSwitches route={route} />
      <RegionChoice
        regions={comparison.regions.filter(isInBoth)}
        chosen={route.params.region}
        onChoose={(region) => navigate(regionHref(route, comparison, region))}
      />
      <Select
        aria-label="Metric"
        choices={measures.map((value) => ({ value, label: labelOf(value) }))}
        value={route.params.metric ?? comparison.measure.name}
        onChoose={(metric) => navigate(amend(route, switchMetric(route.params, metric)))}
      />
      <Select
        aria-label="Scale"
        choices={SCALES.filter((scale) => scale === "work" || scales.includes(scale)).map(
          (value) => ({ value, label: scaleLabel(value, work.unit) }),
        )}
        value={route.params.scale ?? comparison.scale}
        onChoose={chooseScale}
      />
      {comparison.scale === "work" && (
        <Button look="icon" icon="edit" label="Work counts" onClick={() => setAskingWork(true)} />
      )}
      {isAskingWork && (
        <WorkDialog comparison={comparison} route={route} onClose={() => setAskingWork(false)} />
      )}
    </div>
  );
}
