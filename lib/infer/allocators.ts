// What is known about the pointer that a call returns, through the program's own allocation wrappers too.

import { type FunctionDeclaration, hasAttribute, parameterTypesOf } from "../clang/declarations";
import { Operator } from "../clang/nodes";
import {
  type Block,
  calleeOf,
  Exit,
  type IrFunction,
  type IrUnit,
  isZero,
  Op,
  type Value,
} from "../ir/model";
import type { LibraryTerm } from "../library";
import { constantSize } from "../library/constant-size";
import type { CallGraph } from "./call-graph";
import type { DeclaredKinds } from "./declared-kinds";
import { type Effects, isDeclaredPure } from "./effects";
import type { Origins } from "./origins";

export interface Allocation {
  /** Its size in bytes, over the call's arguments. */
  readonly bytes: LibraryTerm | undefined;
  /**
   * An attribute of the program promises a "declared" size, and also a "carved" one, of a block that the unit cuts
   * from a larger object. A "system" size is only the least there is.
   */
  readonly basis: "exact" | "declared" | "carved" | "system";
  /** The block is live, and nothing else holds it. */
  readonly fresh: boolean;
  readonly onStack: boolean;
}

function substitute(
  term: LibraryTerm,
  argument: (index: number) => LibraryTerm | undefined,
): LibraryTerm | undefined {
  if (term.kind === "constant") return term;
  if (term.kind === "argument") return argument(term.index);
  if (!("left" in term)) return undefined;
  const [left, right] = [substitute(term.left, argument), substitute(term.right, argument)];
  return left && right && { kind: term.kind, left, right };
}

/** Arithmetic could wrap, so only a constant or a parameter itself will do. */
function overParameters(value: Value): LibraryTerm | undefined {
  if (value.op === Op.Constant)
    return value.constant < 2n ** 53n ? { kind: "constant", value: Number(value.constant) } : undefined;
  // A call passes 0 or 1 for a `bool`, whatever byte its argument holds.
  if (value.op === Op.Parameter && value.type.shape !== "bool")
    return { kind: "argument", index: Number(value.constant) };
  if (value.op !== Op.Convert) return undefined;
  const [to, from] = [value.type, (value.a as Value).type];
  // A negative number becomes a size that no allocation can have only if it is made that wide.
  const mayBecomeSize = from.signed && !to.signed && to.bits < 64;
  return to.bits >= from.bits && !mayBecomeSize ? overParameters(value.a as Value) : undefined;
}

/** It is `malloc_usable_size`, or has the type of a wrapper of it: from a block, to a number. */
function asksSize({ op, args, type, contract, declaration }: Value): boolean {
  if (op !== Op.Call || args.length !== 1 || args[0].type.shape !== "pointer" || type.shape !== "integer")
    return false;
  const effect = contract?.parameters[0]?.effect;
  if (contract) return effect?.kind === "use" && effect.family === "free";
  const [block] = declaration?.kind === "function" ? parameterTypesOf(declaration.type) : [];
  return type.bits === 64 || (block ?? args[0].type).inner.shape === "void";
}

/** Another definition is only expected to do the same, and Clang merges equal calls of a pure function. */
function asSeenByCallers(allocation: Allocation, wrapper: FunctionDeclaration): Allocation {
  if (!wrapper.interposable && !isDeclaredPure(wrapper)) return allocation;
  return { ...allocation, basis: allocation.basis === "system" ? "system" : "declared", fresh: false };
}

export class Allocators {
  /** Blocks whose function asks how large they really are, and so may use more than it asked for. */
  private readonly measured = new Set<Value | undefined>();
  private readonly wrappers = new Map<IrFunction, Allocation>();
  /** The position of the parameter that a function always returns. */
  private readonly identities = new Map<IrFunction, number>();
  private readonly neverNull = new Set<IrFunction>();

  constructor(
    unit: IrUnit,
    graph: CallGraph,
    private readonly kinds: DeclaredKinds,
    private readonly effects: Effects,
    origins: ReadonlyMap<IrFunction, Origins>,
  ) {
    for (const body of unit.functions)
      for (const { instruction } of body.sites)
        if (asksSize(instruction)) this.measured.add(origins.get(body)?.of(instruction.args[0]));
    for (const body of graph.bottomUp.flat()) {
      if (body.declaration.type.inner.shape !== "pointer" || body.irregular) continue;
      const returns = body.blocks
        .filter((block) => block.exit === Exit.Return)
        .map((block) => block.instructions.at(-1) as Value);
      if (returns.length === 0 || returns.some(({ a }) => !a)) continue;
      const allocation = this.summarise(returns, origins.get(body) as Origins);
      if (allocation) this.wrappers.set(body, asSeenByCallers(allocation, body.declaration));
      if (body.declaration.interposable) continue;
      if (returns.every(({ a, block }) => this.isNonnull(a as Value, block))) this.neverNull.add(body);
      const [{ a: first }] = returns;
      if (first?.op === Op.Parameter && returns.every(({ a }) => a === first))
        this.identities.set(body, Number(first.constant));
    }
  }

  allocationOf(call: Value): Allocation | undefined {
    const allocation = this.requestedBy(call);
    return allocation && this.measured.has(call) ? { ...allocation, basis: "system" } : allocation;
  }

  private requestedBy(call: Value): Allocation | undefined {
    if (call.op !== Op.Call) return undefined;
    const result = call.contract?.result;
    if (result) {
      if (result.kind !== "pointer" || result.origin.kind !== "fresh") return undefined;
      // If the block stays in place, the old pointer holds it too.
      const resizes = call.contract?.parameters.some(({ effect }) => effect?.kind === "realloc");
      return {
        bytes: result.extent,
        basis: "exact",
        fresh: !resizes,
        onStack: result.origin.family === "stack",
      };
    }
    const body = call.calledBody;
    const inferred = body && this.wrappers.get(body);
    const declared = this.kinds.ofFunction(calleeOf(call))?.allocationSize;
    if (
      inferred?.bytes ||
      !declared ||
      declared.arguments.some((index) => Number(index) >= call.args.length)
    ) {
      const promised = call.declaration && hasAttribute(call.declaration, "malloc");
      return (
        inferred ??
        (promised ? { bytes: undefined, basis: "declared", fresh: false, onStack: false } : undefined)
      );
    }
    const factors = declared.arguments.map(
      (index): LibraryTerm => ({ kind: "argument", index: Number(index) }),
    );
    const bytes = factors.reduce((left, right) => ({ kind: "multiply", left, right }));
    const basis = declared.system ? "system" : body && !inferred ? "carved" : "declared";
    return { bytes, basis, fresh: false, onStack: false };
  }

  /** The argument that a call gives back, as a function that only casts does. */
  argumentReturned(call: Value): Value | undefined {
    const index = this.identities.get(call.calledBody as IrFunction);
    return index === undefined ? undefined : call.args[index];
  }

  returnsNonnull(call: Value): boolean {
    const result = call.contract?.result;
    if (result)
      return result.kind === "pointer" && result.null === "never" && result.origin.kind !== "argument";
    return this.neverNull.has(call.calledBody as IrFunction);
  }

  /** Whether every way into `block` has passed a test of `pointer`. */
  private isNonnull(pointer: Value, block: Block): boolean {
    if (pointer.storage) return pointer.storage.size >= 0;
    if (pointer.op === Op.Call && this.returnsNonnull(pointer)) return true;
    for (let inner = block; inner !== pointer.block && inner.dominator; inner = inner.dominator) {
      const entries = inner.predecessors.filter((predecessor) => !this.effects.stopsIn(predecessor));
      if (entries.length !== 1) continue;
      // After `if (!p) die();` the only way in is the empty arm of that test.
      const arm = entries[0].exit === Exit.Branch ? inner : entries[0];
      const from = arm === inner ? entries[0] : arm.predecessors[0];
      if (from?.exit !== Exit.Branch || (arm !== inner && arm.predecessors.length > 1)) continue;
      const test = from.condition as Value;
      const withNull = test.op === Op.Compare && test.a === pointer && isZero(test.b);
      const passes =
        test === pointer || (withNull && test.operator === Operator.NotEqual)
          ? 0
          : withNull && test.operator === Operator.Equal
            ? 1
            : -1;
      if (from.successors[passes] === arm) return true;
    }
    return false;
  }

  private summarise(returns: readonly Value[], origins: Origins): Allocation | undefined {
    const results = new Set(returns.map(({ a }) => a as Value));
    const found: Allocation[] = [];
    for (const result of results) {
      if (result.op === Op.Phi) for (const arg of result.args) results.add(arg);
      if (result.op === Op.Phi || isZero(result)) continue;
      const inner = this.allocationOf(result);
      if (!inner || inner.onStack) return undefined;
      const bytes = inner.bytes && substitute(inner.bytes, (index) => overParameters(result.args[index]));
      const fresh = inner.fresh && !origins.escaped.has(result) && !origins.releases.has(result);
      found.push({ bytes, basis: inner.basis, fresh, onStack: false });
    }
    if (found.length === 0) return undefined;
    const agree = found.every(
      ({ bytes, basis }) =>
        basis === found[0].basis && JSON.stringify(bytes) === JSON.stringify(found[0].bytes),
    );
    return {
      ...found[0],
      bytes: agree ? found[0].bytes : undefined,
      fresh: found.every(({ fresh }) => fresh),
    };
  }
}

/** The size of an allocation, if its arguments are constants. */
export function constantBytes(term: LibraryTerm | undefined, call: Value): number | undefined {
  const { args } = call;
  return constantSize(term, (index) =>
    args[index].op === Op.Constant ? Number(args[index].constant) : undefined,
  );
}
