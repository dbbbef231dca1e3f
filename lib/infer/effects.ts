// What a call may do to memory and to control.

import type { Ast } from "../clang/ast";
import { type Declaration, hasAttribute } from "../clang/declarations";
import {
  type Block,
  calleeOf,
  Exit,
  type IrFunction,
  type IrUnit,
  Op,
  resultOrigin,
  type Value,
} from "../ir/model";
import { type Contract, isPlatformHeader } from "../library";
import { entryOf } from "../support/collections";
import { INFERENCE_LIMITS } from "../support/limits";
import type { CallGraph } from "./call-graph";
import { printedOperands } from "./origins";

export const enum Effect {
  None = 0,
  /** It may change memory that its caller can see. */
  Writes = 1,
  /** It may end some object's life, or synchronise with a thread that does. */
  Releases = 2,
  /** It may not come back. */
  Diverges = 4,
  NeverReturns = 8,
  Unknown = Writes | Releases | Diverges,
}

/** What the library manages itself, such as a message or a locale, may replace the one that it gave before. */
function mayReplaceResult(contract: Contract): boolean {
  const origin = resultOrigin(contract);
  if (!origin || contract.pure || "index" in origin) return false;
  return origin.kind !== "fresh" || (origin.family !== "free" && origin.family !== "stack");
}

export function effectOfContract(contract: Contract): Effect {
  // A program may register its own conversions, which a format then calls.
  const callsBack = contract.format?.kind === "printf";
  const frees = contract.mayRelease || mayReplaceResult(contract);
  const releases = frees || contract.synchronises || callsBack ? Effect.Releases : Effect.None;
  const returns =
    contract.control === "returns" &&
    contract.exitsIf === undefined &&
    !contract.mayNotReturn &&
    !contract.parameters.some(({ callback }) => callback);
  return (contract.pure ? Effect.None : Effect.Writes) | releases | (returns ? Effect.None : Effect.Diverges);
}

/** The arguments that a library call may write through, if that is all. It leaves out other threads and streams. */
export function writtenArguments(ast: Ast, call: Value, contract: Contract): Value[] | undefined {
  const { parameters, format, reads } = contract;
  const isPrintedOnly = (index: number): boolean =>
    printedOperands(ast, call, index)?.every((operand) => operand?.kind !== "store") ?? false;
  const followsPointers = parameters.some(({ callback, leadsTo }) => callback || leadsTo);
  if (followsPointers || format?.list || contract.request !== undefined || reads.length > 0) return undefined;
  return call.args.filter(({ type }, index) => {
    if (index >= parameters.length) return type.shape === "pointer" && !isPrintedOnly(index);
    const { access, stream } = parameters[index];
    return !stream && (access === "write" || access === "update");
  });
}

function isInFrame(address: Value): boolean {
  let step = address;
  for (
    let left = INFERENCE_LIMITS.chain;
    left > 0 && (step.op === Op.Field || step.op === Op.Element);
    left--
  ) {
    if (step.distance) return false;
    step = step.a as Value;
  }
  return !!step.storage && step.storage.kind !== "static";
}

/** Clang deletes a call of such a function if its result is not used, whatever its body does. */
export function isDeclaredPure(declaration: Declaration): boolean {
  return hasAttribute(declaration, "const") || hasAttribute(declaration, "pure");
}

/** The tests in loops that read what another thread or a device sets, and so may wait for ever. */
function waitingBlocks({ blocks }: IrFunction): Block[] {
  const polls = ({ op, type }: Value): boolean =>
    op === Op.Atomic || (op === Op.Load && (type.volatile || type.atomic));
  let earliestHead = blocks.length;
  return blocks.toReversed().filter(({ index, successors, instructions }) => {
    for (const next of successors) earliestHead = Math.min(earliestHead, next.index);
    return earliestHead <= index && successors.length > 1 && instructions.some(polls);
  });
}

export class Effects {
  readonly waiting: ReadonlySet<Block>;
  private readonly summaries = new Map<IrFunction, Effect>();
  private readonly ofContracts = new Map<Contract, Effect>();

  constructor(
    private readonly unit: IrUnit,
    graph: CallGraph,
  ) {
    this.waiting = new Set(unit.functions.flatMap(waitingBlocks));
    for (const group of graph.bottomUp) {
      // Each member of a cycle can do whatever any of them does.
      for (const body of group) this.summaries.set(body, Effect.None);
      const effects = group.reduce((all, body) => all | this.summarise(body), Effect.None);
      for (const body of group) this.summaries.set(body, effects);
      for (const body of group)
        if (!isDeclaredPure(body.declaration) && !this.canReturn(body))
          this.summaries.set(body, effects | Effect.Diverges | Effect.NeverReturns);
    }
  }

  /** Whether the callee is declared by the C library or the compiler. */
  isSystem(call: Value): boolean {
    const callee = calleeOf(call);
    return !!callee?.system && (callee.builtin || isPlatformHeader(this.unit.ast.files[callee.header] ?? ""));
  }

  ofCall(call: Value): Effect {
    const { contract, declaration, calledBody } = call;
    if (contract) return entryOf(this.ofContracts, contract, effectOfContract);
    if (call.site?.expands) return Effect.Writes;
    if (calledBody && !calledBody.declaration.interposable) return this.summaries.get(calledBody) as Effect;
    if (declaration && isDeclaredPure(declaration)) return Effect.None;
    // A function of the platform that has no row may send a signal, as `sigqueue` does.
    return calleeOf(call)?.builtin && this.isSystem(call) && !calleeOf(call)?.noreturn
      ? Effect.Writes | Effect.Releases
      : Effect.Unknown;
  }

  of(value: Value): Effect {
    switch (value.op) {
      case Op.Call:
        return this.ofCall(value);
      case Op.Asm:
        return Effect.Unknown;
      case Op.Atomic:
        return Effect.Writes | Effect.Releases;
      case Op.Load:
        return value.type.atomic ? Effect.Writes | Effect.Releases : Effect.None;
      case Op.Store:
      case Op.Copy:
      case Op.Clear:
      case Op.VaArg: {
        if (value.type.atomic) return Effect.Writes | Effect.Releases;
        return isInFrame(value.a as Value) ? Effect.None : Effect.Writes;
      }
      default:
        return Effect.None;
    }
  }

  /** Whether the block has a call that never returns. */
  stopsIn({ instructions }: Block): boolean {
    return instructions.some((value) => value.op === Op.Call && this.ofCall(value) & Effect.NeverReturns);
  }

  private summarise(body: IrFunction): Effect {
    let effects = body.irregular ? Effect.Unknown : Effect.None;
    if (body.blocks.some((block) => block.exit === Exit.Stop || this.waiting.has(block)))
      effects |= Effect.Diverges;
    for (const value of body.values) if (value.memory) effects |= this.of(value);
    return effects & ~Effect.NeverReturns;
  }

  private canReturn(body: IrFunction): boolean {
    const reached = new Set<Block>([body.blocks[0]]);
    for (const block of reached) {
      if (this.stopsIn(block)) continue;
      if (block.exit === Exit.Return) return true;
      for (const successor of block.successors) reached.add(successor);
    }
    return body.irregular;
  }
}
