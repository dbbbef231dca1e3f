// C's integers as doubles. A 64-bit value is exact if it is near zero modulo 2^64; the top of the unsigned range
// is moved down to end at 2^53, which keeps its order. A type is its bits, negative if it is signed.
import type { Type } from "../../clang/declarations";
import { Operator } from "../../clang/nodes";
import { evaluate, wrap } from "../../ir/integers";

const NEAR = 2 ** 50;
const TOP = 2 ** 53;
const SHIFT = 2n ** 64n - 2n ** 53n;

export function typeCode({ bits, signed }: Type): number {
  return signed ? -bits : bits;
}

export function fromExact(value: bigint): number | undefined {
  if (value > -NEAR && value < NEAR) return Number(value);
  const moved = Number(value - SHIFT);
  return moved > TOP - NEAR && moved < TOP ? moved : undefined;
}

export function toExact(value: number): bigint {
  return value > NEAR ? BigInt(value) + SHIFT : BigInt(value);
}

function typeOf(code: number): Type {
  return { bits: Math.abs(code), signed: code < 0 } as Type;
}

/** Whether the type holds the value, and so does every wider one of either sign. */
export function fitsPlainly(value: number, type: number): boolean {
  return value >= 0 && value < 2 ** Math.min(Math.abs(type) - 1, 49);
}

export function converted(value: number, type: number): number | undefined {
  return fitsPlainly(value, type) ? value : fromExact(wrap(toExact(value), typeOf(type)));
}

export function computed(operator: Operator, a: number, b: number, type: number): number | undefined {
  if (operator === Operator.Add && Math.abs(a) < NEAR && fitsPlainly(a + b, type)) return a + b;
  const result = evaluate(operator, toExact(a), toExact(b), typeOf(type));
  return result === undefined ? undefined : fromExact(result);
}

/** The small step that adding `value` makes in a type that wraps. */
export function asStep(value: number, type: number): number {
  const modulus = type >= 53 ? TOP : 2 ** type;
  return type > 0 && value > modulus / 2 ? value - modulus : value;
}

/** By `Operator`. */
export const SIGNS = " + - * / % << >> & | ^ < <= > >= == != - ~ !".split(" ");
