// Integers as they are written: a multiple of one value, plus a constant.

import type { Type } from "../clang/declarations";
import { Operator } from "../clang/nodes";
import { type Binary, Op, type Value } from "../ir/model";
import { INFERENCE_LIMITS } from "../support/limits";

export interface Affine {
  /** None for a constant. */
  readonly variable: Value | undefined;
  readonly scale: bigint;
  readonly constant: bigint;
  /** For a larger variable the arithmetic wraps, as `npos + 1` does, and may come to less than this says. */
  readonly most?: bigint;
}

export function scaled({ variable, scale, constant, most }: Affine, factor: bigint, extra = 0n): Affine {
  return { variable, scale: scale * factor, constant: constant * factor + extra, most };
}

const lesser = (a: bigint | undefined, b: bigint | undefined): bigint | undefined =>
  a === undefined || (b !== undefined && b < a) ? b : a;

const largestOf = ({ bits, signed }: Type): bigint => (1n << BigInt(bits - Number(signed))) - 1n;

export function sum(a: Affine, b: Affine): Affine | undefined {
  if (a.variable && b.variable && a.variable !== b.variable) return undefined;
  return {
    variable: a.variable ?? b.variable,
    scale: a.scale + b.scale,
    constant: a.constant + b.constant,
    most: lesser(a.most, b.most),
  };
}

export function constantAffine(constant: bigint): Affine {
  return { variable: undefined, scale: 0n, constant };
}

/** The term, for those values of its variable that keep it at or below `largest`. There may be none. */
export function upTo(term: Affine, largest: bigint | undefined): Affine | undefined {
  const { variable, scale, constant } = term;
  if (largest === undefined) return term;
  if (constant > largest) return undefined;
  if (!variable || scale <= 0n) return term;
  const most = (largest - constant) / scale;
  return most < largestOf(variable.type) ? { ...term, most: lesser(term.most, most) } : term;
}

/** It stops at the first value that `isVariable` accepts, or that it cannot take apart. */
export function affineOf(value: Value, isVariable?: (value: Value) => boolean, depth = 0): Affine {
  const whole = { variable: value, scale: 1n, constant: 0n };
  if (value.op === Op.Constant) return constantAffine(value.constant);
  if (depth === INFERENCE_LIMITS.chain || isVariable?.(value)) return whole;
  const { a, b } = value as Binary;
  const { bits } = value.type;
  const linear = (operand: Value, factor: bigint, extra: bigint): Affine =>
    upTo(scaled(affineOf(operand, isVariable, depth + 1), factor, extra), largestOf(value.type)) ?? whole;
  if (value.op === Op.Convert) return bits < a.type.bits ? whole : linear(a, 1n, 0n);
  if (value.op !== Op.Arithmetic || (a.op !== Op.Constant && b.op !== Op.Constant)) return whole;
  const [written, other] = b.op === Op.Constant ? [b.constant, a] : [a.constant, b];
  // In an unsigned type too, `n + -1` is one less than `n`.
  const known = BigInt.asIntN(bits, written);
  if (value.operator === Operator.Add) return linear(other, 1n, known);
  if (value.operator === Operator.Multiply && known > 0n) return linear(other, known, 0n);
  return value.operator === Operator.Subtract && other === a ? linear(other, 1n, -known) : whole;
}

/** A pointer as a root and a byte offset. */
export function offsetOf(pointer: Value): { root: Value; offset: Affine } | undefined {
  let offset: Affine | undefined = constantAffine(0n);
  let root = pointer;
  for (
    let left = INFERENCE_LIMITS.chain;
    offset && left-- > 0 && (root.op === Op.Field || root.op === Op.Element);
    root = root.a as Value
  )
    offset = sum(
      offset,
      root.op === Op.Field ? constantAffine(root.constant) : scaled(affineOf(root.b as Value), root.constant),
    );
  return offset && { root, offset: { ...offset, constant: BigInt.asIntN(64, offset.constant) } };
}
