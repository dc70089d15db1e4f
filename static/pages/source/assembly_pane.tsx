import type { VNode } from "preact";
import type { Assembly, Instruction } from "../../api/assembly";
import { Button } from "../../components/button";
import { Remedy } from "../../components/notice";
import { Select } from "../../components/select";
import { Empty } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { inlineChain, loopsAround } from "../../logic/assembly";
import { formatCount, formatValue, sentence } from "../../logic/format";
import { listingTerms } from "../../logic/metrics";
import { placeName, shorten } from "../../logic/names";
import { amend, type Route } from "../../logic/route";
import { AssemblyListing, type ListingProps } from "./assembly_listing";
import { type AssemblyLinks, describeCost } from "./assembly_row";
import { BesideDetails } from "./listing_columns";

const NAME_LENGTH = 48;
const SYNTAXES = [
  { value: "intel", label: "Intel" },
  { value: "att", label: "AT&T" },
];

interface HostProps {
  assembly: Assembly;
  route: Route;
}

/** Whose machine code is shown, and for an inlined function the choice among its copies. */
function HostChoice({ assembly, route }: HostProps): VNode {
  const ownId = assembly.function.function_id;
  const choices = assembly.hosts.map((host) => {
    const place =
      host.function_id === ownId ? "Its own copy" : `In ${shorten(host.function, NAME_LENGTH)}`;
    return {
      value: String(host.function_id),
      label: `${formatValue(host.total, assembly.metric.unit)} · ${place}`,
    };
  });
  if (choices.length === 1 && assembly.host === ownId) {
    const count = formatCount(assembly.instruction_count);
    return <span class="pane-title">{`${count} instructions, ${assembly.arch}`}</span>;
  }
  return (
    <Select
      aria-label="Copy of the inlined function"
      choices={choices}
      value={String(assembly.host)}
      onChoose={(host) => navigate(amend(route, { host, address: null }))}
    />
  );
}

interface DetailProps {
  assembly: Assembly;
  instruction: Instruction;
  links: AssemblyLinks;
}

/** The current instruction's block, loop and bytes; then what it calls, or where it comes from. */
function Details({ assembly, instruction, links }: DetailProps): VNode {
  const block = assembly.blocks.find(({ first, count }) => instruction.index < first + count);
  const loop = block && loopsAround(assembly, block).at(-1);
  const chain = inlineChain(assembly, instruction.frame);
  const callees = instruction.callees.flatMap(({ function: position, total }) => {
    const callee = assembly.functions[position];
    return callee ? { ...callee, total } : [];
  });
  return (
    <section class="footnote instruction-details" aria-label="Current instruction">
      <p>
        <span>Block: {describeCost(assembly, block?.total ?? 0)}</span>
        {loop && (
          <a href={links.instruction(loop.address)}>
            Loop, depth {loop.depth}: {describeCost(assembly, loop.total)}
          </a>
        )}
        <code>{instruction.bytes.replace(/..(?=.)/g, "$& ")}</code>
      </p>
      <p title={chain.map((step) => step.function.function).join("\ninlined into ")}>
        {callees.map((callee) => (
          <a key={callee.function_id} href={links.function(callee.function_id)}>
            {shorten(callee.function, NAME_LENGTH)}{" "}
            {formatValue(callee.total, assembly.metric.unit)}
          </a>
        ))}
        <span>
          {chain
            .filter(({ path }) => path !== null)
            .map(
              (step) =>
                `${placeName(step.path, step.line)} ${shorten(step.function.function, NAME_LENGTH)}`,
            )
            .join(" ← ")}
        </span>
      </p>
    </section>
  );
}

interface WindowProps {
  assembly: Assembly;
  onMove: (address: string) => void;
}

/** Leads to the rest of a function that is too long to come at once. */
function WindowBar({ assembly, onMove }: WindowProps): VNode | null {
  const { instructions, instruction_count: count } = assembly;
  const [first, last] = [instructions[0], instructions.at(-1)];
  if (!first || !last || instructions.length === count) return null;
  return (
    <div class="toolbar">
      <span class="pane-title">
        Instructions {formatCount(first.index + 1)} to {formatCount(last.index + 1)}
      </span>
      <Button label="Earlier" disabled={first.index === 0} onClick={() => onMove(first.address)} />
      <Button
        label="Later"
        disabled={last.index === count - 1}
        onClick={() => onMove(last.address)}
      />
    </div>
  );
}

function Remarks({ assembly }: { assembly: Assembly }): VNode | null {
  const unplaced = formatValue(assembly.self_without_code, assembly.metric.unit);
  const remarks = [
    ...assembly.problems.map(({ message, remedy }) => `${sentence(message)} ${remedy ?? ""}`),
    assembly.self_without_code > 0 && `${unplaced} is in parts whose code was not kept.`,
    assembly.exact
      ? "No skid: each event is on the instruction that caused it."
      : assembly.skid_corrected &&
        assembly.columns.length > 0 &&
        "Corrected for skid: a sample counts for the instruction before it.",
    !assembly.skid_corrected &&
      "Not corrected for skid: the slow instruction may be an earlier one.",
  ].filter(Boolean);
  return remarks.length > 0 ? <p class="footnote">{remarks.join(" ")}</p> : null;
}

interface Props extends ListingProps {
  route: Route;
  /** The keys that step through the hot instructions. */
  keys: [next: string, previous: string];
  onStep: (direction: 1 | -1) => void;
  onMove: (address: string) => void;
}

export function AssemblyPane({ route, keys, onStep, onMove, ...listing }: Props): VNode {
  const { assembly, current, links } = listing;
  const [problem] = assembly.problems;
  const hasCode = assembly.instructions.length > 0;
  const terms = listingTerms(assembly.metric);
  return (
    <section class="card source-code" aria-label="Assembly">
      {(hasCode || assembly.hosts.length > 1) && (
        <div class="toolbar">
          <HostChoice assembly={assembly} route={route} />
          {assembly.syntax && (
            <Select
              aria-label="Syntax"
              choices={SYNTAXES}
              value={assembly.syntax}
              onChoose={(syntax) => navigate(amend(route, { syntax }), { replace: true })}
            />
          )}
          <span class="muted from-medium key-hint">
            {terms.Hot} <kbd>{keys[0]}</kbd> <kbd>{keys[1]}</kbd>
          </span>
          <Button
            look="icon"
            icon="down"
            label={`Next ${terms.hot} instruction`}
            onClick={() => onStep(1)}
          />
          <Button
            look="icon"
            icon="up"
            label={`Previous ${terms.hot} instruction`}
            onClick={() => onStep(-1)}
          />
        </div>
      )}
      <WindowBar assembly={assembly} onMove={onMove} />
      {hasCode ? (
        <>
          <AssemblyListing key={assembly.host} {...listing} />
          <BesideDetails result={assembly} holder={current} />
          <Remarks assembly={assembly} />
        </>
      ) : (
        <Empty title="No machine code">
          {problem && `${sentence(problem.message)} `}
          <Remedy text={problem?.remedy ?? null} />
        </Empty>
      )}
      {current && <Details assembly={assembly} instruction={current} links={links} />}
    </section>
  );
}
