// The interval domain, over mathematical integers. `inType` is where machine integers come in.

import type { Type } from "../../clang/declarations";
import { Operator } from "../../clang/nodes";
import { entryOf } from "../../support/collections";

/** Never empty: `low <= high`. */
export interface Interval {
  readonly low: bigint;
  readonly high: bigint;
}

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greatest = (a: bigint, b: bigint): bigint => (a > b ? a : b);

export function exactly(value: bigint): Interval {
  return { low: value, high: value };
}

const widths = new Map<number, Interval>();

/** A negative width is that of a signed type. */
function newRange(width: number): Interval {
  const span = 1n << BigInt(width < 0 ? -width - 1 : width);
  return { low: width < 0 ? -span : 0n, high: span - 1n };
}

export function rangeOfWidth(bits: number, signed: boolean): Interval {
  return entryOf(widths, signed ? -bits : bits, newRange);
}

export function rangeOfType(type: Type): Interval {
  // A bool that was filled by a copy of bytes can hold any of them, and so can each copy of it.
  return rangeOfWidth(type.shape === "bool" ? 8 : type.bits, type.signed);
}

export function contains(outer: Interval, inner: Interval): boolean {
  return outer.low <= inner.low && inner.high <= outer.high;
}

export function join(a: Interval | undefined, b: Interval): Interval {
  return a ? { low: least(a.low, b.low), high: greatest(a.high, b.high) } : b;
}

export function meet(a: Interval, b: Interval): Interval | undefined {
  const [low, high] = [greatest(a.low, b.low), least(a.high, b.high)];
  return low <= high ? { low, high } : undefined;
}

/** What the values become once they wrap into the type. */
export function inType(values: Interval | undefined, type: Interval): Interval {
  if (!values) return type;
  if (contains(type, values)) return values;
  const span = type.high - type.low + 1n;
  const shift = floorDivide(values.low - type.low, span) * span;
  return values.high - shift <= type.high ? { low: values.low - shift, high: values.high - shift } : type;
}

export function floorDivide(value: bigint, positive: bigint): bigint {
  return value >= 0n ? value / positive : -((positive - 1n - value) / positive);
}

function corners(a: Interval, b: Interval, operation: (x: bigint, y: bigint) => bigint): Interval {
  const results = [
    operation(a.low, b.low),
    operation(a.low, b.high),
    operation(a.high, b.low),
    operation(a.high, b.high),
  ];
  return { low: results.reduce(least), high: results.reduce(greatest) };
}

/** The smallest number of all ones that is at least `value`. */
function smeared(value: bigint): bigint {
  return value === 0n ? 0n : (1n << BigInt(value.toString(2).length)) - 1n;
}

/** The exact results of the operation, or nothing if they may be anything. `bits` bounds a valid shift. */
export function operate(operator: Operator, a: Interval, b: Interval, bits: number): Interval | undefined {
  const natural = a.low >= 0n && b.low >= 0n;
  switch (operator) {
    case Operator.Add:
      return { low: a.low + b.low, high: a.high + b.high };
    case Operator.Subtract:
      return { low: a.low - b.high, high: a.high - b.low };
    case Operator.Multiply:
      return corners(a, b, (x, y) => x * y);
    // Division by zero need not trap on every target, so a divisor that may be zero tells nothing.
    case Operator.Divide:
      return b.low > 0n ? corners(a, b, (x, y) => x / y) : undefined;
    case Operator.Remainder:
      if (b.low <= 0n) return undefined;
      return { low: greatest(least(a.low, 0n), 1n - b.high), high: least(greatest(a.high, 0n), b.high - 1n) };
    case Operator.ShiftLeft:
    case Operator.ShiftRight:
      if (b.low < 0n || b.high >= bits) return undefined;
      return corners(a, b, operator === Operator.ShiftLeft ? (x, y) => x << y : (x, y) => x >> y);
    case Operator.BitAnd:
      if (a.low < 0n && b.low < 0n) return undefined;
      return { low: 0n, high: natural ? least(a.high, b.high) : a.low >= 0n ? a.high : b.high };
    default:
      if (!natural) return undefined;
      return {
        low: operator === Operator.BitOr ? greatest(a.low, b.low) : 0n,
        high: smeared(greatest(a.high, b.high)),
      };
  }
}
