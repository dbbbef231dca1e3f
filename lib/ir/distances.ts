// Rebased pointers. `cursor + (fresh - old)` may lie in another object than `cursor`: the standard forbids it, but
// programs move pointers so. Both analyses and the guards take the answer from here.

import type { Variable } from "../clang/declarations";
import { Operator } from "../clang/nodes";
import { append } from "../support/collections";
import { LOWERING_LIMITS } from "../support/limits";
import { type Binary, type Distance, Op, resultOrigin, rootOf, type Value } from "./model";
import type { Survey } from "./survey";

/** What is stored in each local of a function whose variables are not in SSA form. */
type Stored = ReadonlyMap<Value, readonly Value[]>;

const NOTHING_STORED: Stored = new Map();

function unconverted(value: Value): Value {
  return value.op === Op.Convert ? unconverted(value.a as Value) : value;
}

function addressIn(number: Value): Value | undefined {
  const { op, a } = unconverted(number);
  return op === Op.ToInteger ? a : undefined;
}

/** The values of which this is a copy, if it is not computed. */
function alternatives({ op, a, args }: Value, stored: Stored): readonly Value[] | undefined {
  return op === Op.Phi ? args : op === Op.Load ? stored.get(a as Value) : undefined;
}

/** The first subtraction of addresses that `number` is computed from, and that `accepts` takes. */
export function findDistance(
  number: Value,
  accepts: (distance: Distance) => boolean,
  stored = NOTHING_STORED,
): Distance | undefined {
  const search = (
    value: Value,
    steps: number,
    outerBits: number,
    merged: boolean,
    negated: boolean,
  ): Distance | undefined => {
    const { op, operator, a, b } = value as Binary;
    const bits = Math.min(outerBits, value.type.bits);
    if (op === Op.Convert) return search(a, steps, bits, merged, negated);
    const subtracts = op === Op.Arithmetic && operator === Operator.Subtract;
    if (op === Op.Difference || subtracts) {
      const [left, right] = subtracts ? [addressIn(a), addressIn(b)] : [a, b];
      const distance = { to: negated ? right : left, from: negated ? left : right, bits, merged };
      if ((left || right) && accepts(distance)) return distance;
    }
    if (steps === 0) return undefined;
    const copies = alternatives(value, stored);
    for (const copy of copies?.slice(0, LOWERING_LIMITS.distanceAlternatives) ?? []) {
      const found = search(copy, steps - 1, bits, true, negated);
      if (found) return found;
    }
    if (op !== Op.Arithmetic) return undefined;
    const either = subtracts || operator === Operator.Add || operator === Operator.Multiply;
    const scales = [Operator.Divide, Operator.ShiftLeft, Operator.ShiftRight].includes(operator);
    const found = either || scales ? search(a, steps - 1, bits, merged, negated) : undefined;
    return found ?? (either ? search(b, steps - 1, bits, merged, negated !== subtracts) : undefined);
  };
  return search(number, LOWERING_LIMITS.distanceSteps, number.type.bits, false, false);
}

/** The pointer that this one is a constant step from, or was found in by a search. */
function precursor({ op, a, b, args, contract }: Value): Value | undefined {
  if (op === Op.Field || (op === Op.Element && b?.op === Op.Constant)) return a;
  const origin = contract?.pure ? resultOrigin(contract) : undefined;
  return origin?.kind === "interior" ? args[origin.index] : undefined;
}

/** Whether both pointers come from one, by cursors and searches. Their difference is then a mere length. */
function shareSource(first: Value, second: Value, stored: Stored): boolean {
  const seen = new Set([first, second]);
  let sources = 0;
  for (const pointer of seen) {
    const earlier = precursor(pointer);
    const all = earlier ? [earlier] : alternatives(pointer, stored);
    if (!all) sources++;
    for (const each of all ?? []) seen.add(each);
    if (sources > 1 || seen.size > LOWERING_LIMITS.distanceSources) return false;
  }
  return true;
}

/** A variable whose address is taken may hold what a callee put there. */
function storedInLocals(values: readonly Value[], { addressTaken }: Survey): Stored {
  const stored = new Map<Value, Value[]>();
  for (const { op, a, b } of values) {
    if (op !== Op.Store || a?.storage?.kind !== "local") continue;
    if (!addressTaken.has(a.storage.declaration as Variable)) append(stored, a, b as Value);
  }
  return stored;
}

/** Gives each step that may lead into another object its `distance`, and returns those. */
export function markRebases(values: readonly Value[], survey: Survey, pointerBits: number): Value[] {
  if (!values.some(({ op }) => op === Op.Difference || op === Op.ToInteger)) return [];
  const steps = values.filter(({ op, b }) => op === Op.Element && b?.op !== Op.Constant);
  const stored = survey.irregular ? storedInLocals(values, survey) : NOTHING_STORED;
  const spans = ({ to, from }: Distance): boolean => !(to && from && shareSource(to, from, stored));
  // One that has been cut to an `int` is nearly always an index, so it counts only where it is plain to see.
  const isWhole = (distance: Distance): boolean => distance.bits >= pointerBits && spans(distance);
  const isPlain = (distance: Distance): boolean =>
    !distance.merged && !!distance.to && !!distance.from && spans(distance);
  for (const step of steps) {
    const found = findDistance(step.b as Value, isWhole, stored) ?? findDistance(step.b as Value, isPlain);
    step.distance = found && step.constant < 0n ? { ...found, to: found.from, from: found.to } : found;
  }
  return steps.filter(({ distance }) => distance);
}

/** Whether the pointer is into what the library allocated, or what a function returned for the `old` block. */
function isNewBlock(pointer: Value, old: Value): boolean {
  const { op, contract, args } = rootOf(pointer);
  return contract ? resultOrigin(contract)?.kind === "fresh" : op === Op.Call && args.includes(old);
}

/** Whether a step from `pointer` to `address` leads into a block that was just allocated, as in `cursor[fresh - old]`. */
export function leadsToNewBlock(pointer: Value, address: Value | undefined): boolean {
  for (
    let step = address;
    step !== pointer && (step?.op === Op.Field || step?.op === Op.Element);
    step = step.a
  ) {
    const { to, from } = step.distance ?? {};
    if (to && from && rootOf(from) !== rootOf(step) && isNewBlock(to, from)) return true;
  }
  return false;
}
