// Guesses at loop invariants, from how a counter steps and what it is compared with. A wrong one costs only time.

import { isInteger } from "../../clang/declarations";
import { Operator } from "../../clang/nodes";
import { elementSize } from "../../infer/declared-kinds";
import { type Block, dominates, type IrFunction, isLoopHead, Op, rootOf, type Value } from "../../ir/model";
import { entryOf } from "../../support/collections";
import { PROVER_LIMITS } from "../../support/limits";
import { greatest, type Interval } from "../domains/interval";
import { absolute, constantForm, type Linear } from "../domains/linear";
import type { Values } from "../values/values";

/** What is guessed of a phi. A guess that one walk refutes is not made in the next. */
export const enum Invariant {
  Nonnull,
  Aligned,
  InArray,
  AboveStart,
  NotNegative,
  BelowStart,
  BelowMask,
  InString,
  InParameter,
  UpToLimit,
  ShortOfLimit,
  NearLimit,
  NearHighest,
  BehindSibling,
}

/** The same in every walk. `which` tells apart the limits, parameters or siblings that it is about. */
export function guessKey(phi: Value, guessed: Invariant, which = 0): string {
  return `${phi.id} ${guessed} ${which}`;
}

/** `sign * phi + rest`, and perhaps a multiple of another phi, is not negative. */
export interface LoopGuess {
  readonly key: string;
  readonly sign: bigint;
  readonly rest: Linear;
  readonly sibling?: { readonly phi: Value; readonly factor: bigint };
}

const enum Step {
  Up = 1,
  Down = 2,
  /** By more than one element, or by an amount that is not constant. */
  Far = 4,
  /** It is set to something else. */
  Reset = 8,
  /** Some iterations leave it alone. */
  Stay = 16,
}

interface Limit {
  readonly value: Value;
  /** The test is of the counter after its step. */
  readonly stepped: boolean;
}

function isStep(value: Value): boolean {
  return value.op === Op.Element || value.operator === Operator.Add || value.operator === Operator.Subtract;
}

function unitOf({ type }: Value): bigint {
  return type.shape === "pointer" ? elementSize(type) : 1n;
}

/** Follows each edge back to the phi, through what is added to it on the way. */
function traceSteps(phi: Value): Step {
  const inner = new Set<Value>();
  let left = PROVER_LIMITS.loopStepValues;
  const trace = (value: Value, moved: boolean): Step => {
    if (value === phi) return moved ? (0 as Step) : Step.Stay;
    if (left-- <= 0) return Step.Reset | Step.Far | Step.Up | Step.Down;
    if (inner.has(value)) return moved ? Step.Far : (0 as Step);
    if (value.op === Op.Convert) return trace(value.a as Value, moved);
    if (value.op === Op.Phi && value.block.index > phi.block.index) {
      inner.add(value);
      const step = value.args.reduce((all, arg) => all | trace(arg, moved), 0);
      inner.delete(value);
      return step;
    }
    if (!isStep(value)) return Step.Reset;
    const amount = value.b as Value;
    const sign = value.op === Op.Element ? value.constant : value.operator === Operator.Add ? 1n : -1n;
    const distance = amount.op === Op.Constant ? amount.constant * sign : sign * 2n;
    const far = moved || absolute(distance) !== unitOf(phi) ? Step.Far : 0;
    return (distance > 0n ? Step.Up : Step.Down) | far | trace(value.a as Value, true);
  };
  const repeated = phi.args.filter((_, index) => phi.block.predecessors[index].index >= phi.block.index);
  return repeated.reduce<Step>((all, arg) => all | trace(arg, false), 0 as Step);
}

/** How the function's phis are written. */
export class LoopShapes {
  private readonly limits = new Map<Value, Limit[]>();
  private readonly steps = new Map<Value, Step>();

  /** The blocks from which control can get to a loop's head. */
  private readonly beforeLoops: Set<Block>;

  constructor(body: IrFunction) {
    this.beforeLoops = new Set(body.blocks.filter(isLoopHead));
    for (const block of this.beforeLoops) for (const from of block.predecessors) this.beforeLoops.add(from);
    for (const { condition } of this.beforeLoops.size > 0 ? body.blocks : []) {
      if (condition?.op !== Op.Compare) continue;
      this.noteLimit(condition.a as Value, condition.b as Value);
      this.noteLimit(condition.b as Value, condition.a as Value);
    }
  }

  private noteLimit(side: Value, limit: Value): void {
    let counter = side;
    let stepped = false;
    while (counter.op === Op.Convert || (isStep(counter) && counter.b?.op === Op.Constant)) {
      stepped ||= counter.op !== Op.Convert;
      counter = counter.a as Value;
    }
    if (counter.op !== Op.Phi) return;
    const known = this.limits.get(counter) ?? [];
    if (known.length < PROVER_LIMITS.loopBounds)
      this.limits.set(counter, [...known, { value: limit, stepped }]);
  }

  leadsToLoop(block: Block): boolean {
    return this.beforeLoops.has(block);
  }

  limitsOf(phi: Value): readonly Limit[] {
    return this.limits.get(phi) ?? [];
  }

  /** A cursor may; a pointer that is loaded afresh in each iteration will not. */
  mayStayNonnull(phi: Value): boolean {
    return phi.args.every(
      (arg, index) => phi.block.predecessors[index].index < phi.block.index || rootOf(arg).op === Op.Phi,
    );
  }

  stepOf(phi: Value): Step {
    return entryOf(this.steps, phi, traceSteps);
  }
}

/** Whether the value can be worked out at the loop's head, and is the same in every iteration. */
function isInvariant(value: Value, head: Block, depth: number): boolean {
  if (value.op === Op.Constant || (value.block !== head && dominates(value.block, head))) return true;
  const pure = value.op === Op.Arithmetic || value.op === Op.Convert || value.op === Op.Element;
  return (
    pure &&
    depth > 0 &&
    [value.a, value.b].every((operand) => !operand || isInvariant(operand, head, depth - 1))
  );
}

function limitForm(values: Values, phi: Value, limit: Value): Linear | undefined {
  if (!isInvariant(limit, phi.block, 3) || isInteger(phi.type) !== isInteger(limit.type)) return undefined;
  if (isInteger(phi.type)) return values.integer(limit);
  return values.pointer(limit).base === values.pointer(phi).base ? values.pointer(limit).offset : undefined;
}

/** `starts` has each counter of the loop, with its value on entry if there is just one. */
export function guessesFor(
  values: Values,
  shapes: LoopShapes,
  phi: Value,
  entry: Interval,
  starts: ReadonlyMap<Value, Linear | undefined>,
): LoopGuess[] {
  const guesses: LoopGuess[] = [];
  const start = starts.get(phi);
  const step = shapes.stepOf(phi);
  const pointer = phi.type.shape === "pointer";
  const unit = unitOf(phi);
  const guess = (guessed: Invariant, sign: bigint, bound: Linear, which?: number): void => {
    const rest = bound.times(-sign);
    const onEntry = start ?? constantForm(sign > 0n ? entry.low : entry.high);
    if (values.facts.proves(rest.add(onEntry, sign)))
      guesses.push({ key: guessKey(phi, guessed, which), sign, rest });
  };
  if (!(step & (Step.Down | Step.Reset))) guess(Invariant.AboveStart, 1n, start ?? constantForm(entry.low));
  else guess(Invariant.NotNegative, 1n, constantForm(0n));
  if (!(step & (Step.Up | Step.Reset))) guess(Invariant.BelowStart, -1n, start ?? constantForm(entry.high));

  shapes.limitsOf(phi).forEach(({ value, stepped }, index) => {
    const limit = limitForm(values, phi, value);
    if (!limit || (step & Step.Up && step & Step.Down)) return;
    const sign = step & Step.Down ? 1n : -1n;
    if (!(step & Step.Far) || stepped) guess(Invariant.UpToLimit, sign, limit, index);
    if (stepped) guess(Invariant.ShortOfLimit, sign, limit.plus(sign * unit), index);
    // A cursor that stays near its limit does not wrap, so that its tests mean something.
    if (pointer) guess(Invariant.NearLimit, sign, limit.plus(-sign * 64n), index);
    if (pointer && sign < 0n)
      guess(Invariant.NearHighest, sign, constantForm(greatest(limit.highest, entry.high) + 64n), index);
  });

  const masked = phi.args.at(-1) as Value;
  const mask =
    masked.operator === Operator.BitAnd || masked.operator === Operator.Remainder
      ? limitForm(values, phi, masked.b as Value)
      : undefined;
  if (mask) guess(Invariant.BelowMask, -1n, masked.operator === Operator.BitAnd ? mask : mask.plus(-1n));
  const length = pointer ? values.pointer(phi).base.stringLength : undefined;
  if (length && step & Step.Up) guess(Invariant.InString, -1n, length);
  if (!pointer && step === Step.Up)
    values.subject.body.parameters.slice(0, 3).forEach((parameter, index) => {
      const indexed = parameter.type.shape === "pointer" && values.pointer(parameter).base.stringLength;
      if (indexed) guess(Invariant.InParameter, -1n, indexed, index);
    });

  // A counter that steps in some iterations stays behind one that steps in all.
  if (!start || (step & ~Step.Stay) !== Step.Up || starts.size > PROVER_LIMITS.loopCounters) return guesses;
  if (shapes.limitsOf(phi).length > 0 && step === Step.Up) return guesses;
  [...starts].forEach(([other, otherStart], index) => {
    const otherStep = shapes.stepOf(other);
    if (other === phi || !otherStart || (otherStep !== Step.Up && otherStep !== Step.Down)) return;
    const otherUnit = unitOf(other);
    const factor = ((otherStep === Step.Up ? 1n : -1n) * unit) / otherUnit;
    if (unit % otherUnit === 0n)
      guesses.push({
        key: guessKey(phi, Invariant.BehindSibling, index),
        sign: -1n,
        rest: start.add(otherStart, -factor),
        sibling: { phi: other, factor },
      });
  });
  return guesses;
}
