import type { VNode } from "preact";
import type { Assembly, Block, Instruction, Loop } from "../../api/assembly";
import { LongName } from "../../components/long_name";
import {
  calledFunctions,
  destinationOf,
  type InlineStep,
  type InstructionRow,
  inlineChain,
  loopsAround,
  splitInstruction,
} from "../../logic/assembly";
import { formatShare, formatValue } from "../../logic/format";
import { heat } from "../../logic/hot_lines";
import { ARROWS_WIDTH } from "../../logic/jump_arrows";
import { listingTerms, weighsWaits } from "../../logic/metrics";
import { baseName } from "../../logic/names";
import { CostCells, isPlainClick, LINE_HEIGHT } from "./code_listing";
import { BesideCells } from "./listing_columns";

export const LOOP_BARS = 5;

/** Where the parts of an instruction lead. */
export interface AssemblyLinks {
  instruction: (address: string) => string;
  function: (functionId: number) => string;
}

/** The costs that have the full colour. */
export interface Peaks {
  instruction: number;
  block: number;
  loop: number;
}

export function describeCost(assembly: Assembly, total: number): string {
  if (total === 0) return weighsWaits(assembly.metric.name) ? "no time" : "no samples";
  return `${formatValue(total, assembly.metric.unit)} (${formatShare(total / assembly.total)})`;
}

function describeLoop(assembly: Assembly, loop: Loop): string {
  return `Loop at ${loop.address}, depth ${loop.depth}: ${describeCost(assembly, loop.total)}`;
}

function LoopBars(props: { assembly: Assembly; block: Block; peak: number }): VNode {
  const loops = loopsAround(props.assembly, props.block).slice(-LOOP_BARS);
  return (
    <td class="loop-bars">
      {loops.map((loop) => (
        <span
          key={loop.index}
          title={describeLoop(props.assembly, loop)}
          style={{ "--level": heat(loop.total, props.peak) }}
        />
      ))}
    </td>
  );
}

interface TextProps {
  assembly: Assembly;
  instruction: Instruction;
  links: AssemblyLinks;
}

function InstructionText({ assembly, instruction, links }: TextProps): VNode {
  const { text, target, flow } = instruction;
  const [mnemonic, operands] = splitInstruction(text);
  const destination = destinationOf(assembly, instruction);
  const others = target ? 0 : calledFunctions(assembly, instruction).length - 1;
  const isInside = target !== null && target.index !== null;
  const name = destination && <LongName name={destination.name} />;
  const calleeId = destination?.functionId ?? null;
  return (
    <td class="instruction" title={text}>
      <div>
        <span class={flow === "next" ? "mnemonic" : "mnemonic token-keyword"}>{mnemonic}</span>
        {isInside ? (
          <a href={links.instruction(target.address)} tabIndex={-1}>
            {operands}
          </a>
        ) : (
          !(destination && target && !operands.includes(",")) && <span>{operands}</span>
        )}
        {calleeId === null ? (
          name
        ) : (
          <a class="callee" href={links.function(calleeId)} tabIndex={-1}>
            {name}
          </a>
        )}
        {others > 0 && <span class="muted other-callees">+{others}</span>}
      </div>
    </td>
  );
}

/** The file is named only where it is not the function's own. */
function Origin({ assembly, step }: { assembly: Assembly; step: InlineStep | undefined }): VNode {
  if (!step?.path || step.line === null) return <td class="origin" />;
  return (
    <td class="origin" title={`${step.path}:${step.line} in ${step.function.function}`}>
      <div>
        {step.path !== assembly.function.file && <span>{baseName(step.path)}</span>}
        {step.path === assembly.function.file ? step.line : `:${step.line}`}
      </div>
    </td>
  );
}

interface Props extends InstructionRow {
  assembly: Assembly;
  row: number;
  links: AssemblyLinks;
  peaks: Peaks;
  /** SVG paths: of all arrows in this row, and of those of the current instruction. */
  arrows: [all: string, current: string];
  isCurrent: boolean;
  /** Whether it belongs to the source line that is current, or under the pointer. */
  isLinked: boolean;
  onChoose: () => void;
  onPoint: () => void;
}

export function AssemblyLine(props: Props): VNode {
  const { assembly, instruction, block, peaks, arrows } = props;
  const chain = inlineChain(assembly, instruction.frame);
  const classes = [
    instruction.index === block.first && "starts-block",
    props.isLinked && "is-linked",
    !instruction.own && "is-foreign",
  ];
  return (
    <tr
      class={classes.filter(Boolean).join(" ")}
      aria-rowindex={props.row + 2}
      aria-current={props.isCurrent}
      style={{
        "--level": heat(instruction[listingTerms(assembly.metric).cost], peaks.instruction),
        "--block": heat(block.total, peaks.block),
      }}
      onClick={(event) => isPlainClick(event) && props.onChoose()}
      onMouseEnter={props.onPoint}
    >
      <td class="gutter" title={`Block: ${describeCost(assembly, block.total)}`}>
        <CostCells result={assembly} cost={instruction} />
        <span>{instruction.address.slice(2)}</span>
      </td>
      <LoopBars assembly={assembly} block={block} peak={peaks.loop} />
      <td class="arrows">
        <svg width={ARROWS_WIDTH} height={LINE_HEIGHT} aria-hidden="true">
          <path d={arrows[0]} />
          <path class="is-current" d={arrows[1]} />
        </svg>
      </td>
      <InstructionText assembly={assembly} instruction={instruction} links={props.links} />
      <Origin assembly={assembly} step={chain[0]} />
      <BesideCells result={assembly} holder={instruction} />
    </tr>
  );
}
