// A function's source in both runs, side by side.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { ComparedFile, ComparedSource } from "../../api/compared_source";
import type { Comparison } from "../../api/comparison";
import { Button } from "../../components/button";
import { SourceTag } from "../../components/labels";
import { Problems } from "../../components/notice";
import { Select } from "../../components/select";
import { Empty, Loaded, Loading } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import {
  alignedRow,
  chooseRow,
  editStarts,
  type Place,
  rankChanges,
  sharedNoise,
  sourceProblems,
  sourceRemarks,
  stepChange,
  stepRow,
  tellingCost,
} from "../../logic/aligned_source";
import { type Cost, SIDES, type Wording, wordingOf } from "../../logic/differences";
import { plural } from "../../logic/format";
import { baseName } from "../../logic/names";
import { amend, parseId, withQuery } from "../../logic/route";
import { AlignedListing } from "./aligned_listing";
import { CostChoice, chosenCost } from "./cost_choice";
import { SourceHead } from "./source_heads";
import { compareTabHref, type TabProps } from "./view";

interface Props {
  view: TabProps;
  source: ComparedSource;
}

interface StepperProps {
  label: string;
  noun: string;
  keys: [next: string, previous: string];
  isEmpty: boolean;
  step: (direction: 1 | -1) => void;
}

function Stepper({ label, noun, keys, isEmpty, step }: StepperProps): VNode {
  useShortcut(keys[0], () => step(1));
  useShortcut(keys[1], () => step(-1));
  const shared = { look: "icon", disabled: isEmpty } as const;
  return (
    <span class="stepper">
      <span class="muted from-medium key-hint">
        {label} <kbd>{keys[0]}</kbd> <kbd>{keys[1]}</kbd>
      </span>
      <Button {...shared} icon="down" label={`Next ${noun}`} onClick={() => step(1)} />
      <Button {...shared} icon="up" label={`Previous ${noun}`} onClick={() => step(-1)} />
    </span>
  );
}

function fileLabel({ baseline, candidate }: ComparedFile, cost: Cost, wording: Wording): string {
  const names = new Set([baseline, candidate].flatMap((file) => (file ? baseName(file.path) : [])));
  const change = (candidate?.[cost] ?? 0) - (baseline?.[cost] ?? 0);
  return `${[...names].join(" → ")} (${wording.difference(change)})`;
}

function SourcePanes({ view, source }: Props): VNode {
  const { route } = view;
  const { files } = source;
  const cost = chosenCost(route) ?? tellingCost(source);
  const wording = wordingOf(source.metric.unit, source.scale);
  const ranked = useMemo(() => rankChanges(files, cost), [files, cost]);
  const wanted = { file: parseId(route.params.file), row: parseId(route.params.row) };
  const place = chooseRow(files, ranked, wanted);
  const file = files[place.file] as ComparedFile;
  const edits = useMemo(() => editStarts(file), [file]);
  const marked = file.blocks.length > 0 ? alignedRow(file.blocks, place.row) : null;

  const placeHref = (to: Place): string => amend(route, { file: to.file, row: to.row });
  const go = (to: Place | undefined): void => to && navigate(placeHref(to), { replace: true });
  const stepEdit = (direction: 1 | -1): void =>
    go({ file: place.file, row: stepRow(edits, place.row, direction) ?? place.row });

  return (
    <section class="card source-code compared-source" aria-label="Code">
      <div class="toolbar">
        <CostChoice route={route} cost={cost} />
        {files.length > 1 && (
          <Select
            aria-label="File"
            choices={files.map((each, index) => ({
              value: String(index),
              label: fileLabel(each, cost, wording),
            }))}
            value={String(place.file)}
            onChoose={(index) => navigate(amend(route, { file: index, row: null }))}
          />
        )}
        <SourceTag metric={source.metric} />
        <span class="toolbar-end">
          <Stepper
            label="Changes in cost"
            noun="change in cost"
            keys={["n", "p"]}
            isEmpty={ranked.length === 0}
            step={(direction) => go(stepChange(ranked, place, direction, wanted.row === null))}
          />
          <Stepper
            label={file.aligned_by?.endsWith("text") ? plural(edits.length, "edit") : "Edits"}
            noun="edit"
            keys={["j", "k"]}
            isEmpty={edits.length === 0}
            step={stepEdit}
          />
        </span>
      </div>
      <div class="source-heads">
        {SIDES.map((side) => (
          <SourceHead key={side} {...{ view, source, side, file }} line={marked?.[side] ?? null} />
        ))}
      </div>
      <AlignedListing
        key={place.file}
        file={file}
        cost={cost}
        wording={wording}
        hottest={ranked.reduce((most, { peak }) => Math.max(most, peak), 0)}
        runNoise={sharedNoise(view.comparison)}
        current={place.row}
        rowHref={(row) => placeHref({ file: place.file, row })}
      />
      <p class="footnote">
        {sourceRemarks(source, file, wording).join(" ")}{" "}
        {view.comparison.noise === null
          ? "The runs are not comparable, so no change is judged."
          : "A grey change is within noise."}
      </p>
    </section>
  );
}

function NoLines({ view, source }: Props): VNode {
  const choose = (
    <Button label="Choose another function" href={compareTabHref(view.route, "functions")} />
  );
  return (
    <section class="card" aria-label="Code">
      <div class="source-heads">
        {SIDES.map((side) => (
          <SourceHead key={side} {...{ view, source, side }} file={undefined} line={null} />
        ))}
      </div>
      <Empty title="This function has no source lines" actions={choose}>
        Each run may still show its assembly.
      </Empty>
    </section>
  );
}

function FunctionSource({ view }: { view: TabProps }): VNode {
  const { function: id, against } = view.route.params;
  const path = withQuery("compare/source", { ...view.query, function: id, against });
  const resource = useResource<ComparedSource>(path);
  return (
    <Loaded resource={resource}>
      {(source) => {
        const problems = sourceProblems(source);
        const View = source.files.length > 0 ? SourcePanes : NoLines;
        return (
          <>
            {problems.length > 0 && (
              <div class="stack source-problems">
                <Problems problems={problems} tone="warning" />
              </div>
            )}
            <View view={view} source={source} />
          </>
        );
      }}
    </Loaded>
  );
}

/** The function that the URL names, or else the one that changed most. */
export function CompareSource(view: TabProps): VNode {
  const { route, comparison } = view;
  const chosen = parseId(route.params.function);
  // Waits end in the C library, and the code that called it says more.
  const needsOwn = chosen === null && comparison.wait_reasons !== null;
  const ownPath = withQuery("compare", { ...view.query, fold_libraries: "true", limit: 1 });
  const own = useResource<Comparison>(needsOwn ? ownPath : null);
  if (needsOwn && !own.data && !own.error) return <Loading />;
  const id = chosen ?? (own.data ?? comparison).rows[0]?.id;
  if (id === undefined)
    return <Empty title="Neither run has samples">Open the runs to see why.</Empty>;
  // Links to a line must name the function, also where it was chosen by default.
  const named = { ...route, params: { ...route.params, function: String(id) } };
  return <FunctionSource view={{ ...view, route: named }} />;
}
