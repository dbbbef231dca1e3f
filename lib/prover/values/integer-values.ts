// What is known about each integer, with C's wrapping.

import { isInteger, type Type } from "../../clang/declarations";
import { Operator } from "../../clang/nodes";
import { Op, type Value } from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import {
  contains,
  type Interval,
  inType,
  meet,
  operate,
  rangeOfType,
  rangeOfWidth,
} from "../domains/interval";
import { constantForm, formOf, type Linear } from "../domains/linear";
import { decideComparison } from "./conditions";
import { libraryResult } from "./library-results";
import { promisedLength } from "./promised-strings";
import type { Values } from "./values";

/** The value that `exact` has once it is stored in `type`. */
function wrapped(values: Values, exact: Linear, type: Type): Linear {
  const { facts } = values;
  const range = rangeOfType(type);
  const span = exact.range;
  const result = inType(span, range);
  if (exact.atoms.length >= PROVER_LIMITS.formLength) return facts.unknown(result);
  if (contains(range, span)) return exact;
  // Every value wraps by the same amount.
  if (result !== range) return exact.plus(result.low - span.low);
  if (exact.atoms.length > 1 && facts.provesWithin(exact, range)) return exact;
  return values.numbered(`${exact.key}:${type.bits}:${type.signed}`, () => {
    const atom = facts.newAtom(range);
    atom.unwrapped = { form: exact, range };
    return formOf(atom);
  });
}

/** The result as a linear form of the operands, before it wraps. */
function exactResult(operator: Operator, a: Linear, b: Linear, bits: number): Linear | undefined {
  if (operator === Operator.Add) return a.add(b);
  if (operator === Operator.Subtract) return a.minus(b);
  if (operator === Operator.Multiply && a.isConstant) return b.times(a.constant);
  if (!b.isConstant) return undefined;
  if (operator === Operator.Multiply) return a.times(b.constant);
  return operator === Operator.ShiftLeft && b.constant >= 0n && b.constant < bits
    ? a.times(1n << b.constant)
    : undefined;
}

/** Relates the result of an operation that is not linear to its operands. */
function relate({ facts }: Values, { operator, type }: Value, a: Linear, b: Linear, result: Linear): void {
  const shifts = operator === Operator.ShiftRight && b.constant >= 0n && b.constant < type.bits;
  const divides = b.isConstant && (shifts || operator === Operator.Divide);
  const divisor = !divides ? 0n : shifts ? 1n << b.constant : b.constant;
  if (operator === Operator.BitAnd) {
    for (const operand of [a, b])
      if (facts.proves(operand)) facts.assumeAtMost(result, operand) && facts.assume(result);
  } else if (divisor > 0n && (shifts || facts.proves(a))) {
    facts.assumeAtMost(result.times(divisor), a);
    facts.assumeAtMost(a, result.times(divisor).plus(divisor - 1n));
  } else if (operator === Operator.Remainder && facts.proves(a) && facts.proves(b.plus(-1n))) {
    facts.assumeAtMost(result.plus(1n), b);
    facts.assume(result);
  }
}

function evaluateArithmetic(values: Values, value: Value): Linear {
  const { operator, type } = value;
  const a = values.integer(value.a as Value);
  const b = values.integer(value.b as Value);
  const exact = exactResult(operator, a, b, type.bits);
  if (exact) return wrapped(values, exact, type);
  const range = rangeOfType(type);
  return values.numbered(`${a.key} ${operator} ${b.key}:${type.bits}:${type.signed}`, () => {
    const result = values.facts.unknown(inType(operate(operator, a.range, b.range, type.bits), range));
    relate(values, value, a, b, result);
    return result;
  });
}

function evaluateDifference(values: Values, value: Value): Linear {
  const [a, b] = [values.pointer(value.a as Value), values.pointer(value.b as Value)];
  const bytes = a.offset.minus(b.offset);
  const whole = [bytes.constant, ...bytes.factors].every((part) => part % value.constant === 0n);
  const range = rangeOfType(value.type);
  const exact = a.base === b.base && whole && values.facts.provesWithin(bytes, range);
  return exact ? bytes.dividedBy(value.constant) : values.facts.unknown(range);
}

function rangeOfLoad({ declaration, type }: Value): Interval {
  const bits = declaration?.kind === "field" ? declaration.bitWidth : 0;
  return bits > 0 ? rangeOfWidth(bits, type.signed) : rangeOfType(type);
}

function evaluateLoad(values: Values, load: Value): Linear {
  const known = values.memory.integerAt(load);
  if (known) return known;
  const result = values.facts.unknown(rangeOfLoad(load));
  values.memory.note(load, load);
  const { base, offset } = values.pointer(load.a as Value);
  // A character of a string that is not zero is not its last.
  const length = load.type.size === 1 && promisedLength(values, base, load.memory as Value);
  if (length && values.facts.provesAtMost(offset, length) && offset.lowest >= 0n)
    result.atoms[0].ifNonzero = length.minus(offset).plus(-1n);
  return result;
}

/** Clang leaves out the conversion to `bool` of what was one before, so its byte may come through. */
function largestTruth(values: Values, { type, a }: Value): bigint {
  if (type.shape !== "bool" || !isInteger((a as Value).type)) return 1n;
  const isTruth = contains({ low: 0n, high: 1n }, values.integer(a as Value).range);
  return isTruth ? 1n : rangeOfType(type).high;
}

export function evaluateInteger(values: Values, value: Value): Linear {
  switch (value.op) {
    case Op.Constant:
      return constantForm(value.constant);
    case Op.Arithmetic:
      return evaluateArithmetic(values, value);
    case Op.Convert:
      return wrapped(values, values.integer(value.a as Value), value.type);
    case Op.Compare: {
      const known = decideComparison(values, value);
      return values.facts.unknown({
        low: known ? 1n : 0n,
        high: known === false ? 0n : largestTruth(values, value),
      });
    }
    case Op.Difference:
      return evaluateDifference(values, value);
    case Op.Load:
      return evaluateLoad(values, value);
    case Op.Parameter: {
      const range = rangeOfType(value.type);
      const given = values.givenFor(value)?.range;
      return values.facts.unknown((given && meet(given, range)) ?? range);
    }
    case Op.Call:
      return libraryResult(values, value);
    default:
      return values.facts.unknown(rangeOfType(value.type));
  }
}
