// C's integer types and their arithmetic on known values.
import type { Type } from "../clang/declarations";
import { Operator } from "../clang/nodes";

function syntheticType(shape: Type["shape"], name: string, bits: number, signed: boolean): Type {
  const size = bits === 0 ? -1 : bits / 8;
  // The keys are in the order of the addon's rows, so that all types share one hidden class.
  const type = {
    id: -1,
    shape,
    name,
    size,
    align: Math.max(size, 1),
    bits,
    signed,
    enumeration: false,
    constant: false,
    volatile: false,
    atomic: false,
    addressSpace: false,
    holdsPointers: shape === "pointer",
    inner: undefined as unknown as Type,
    count: -1,
    dimension: -1,
    union: false,
    variadic: false,
    prototyped: false,
    members: [],
  };
  type.inner = shape === "void" ? type : VOID;
  return type;
}

export const VOID: Type = syntheticType("void", "void", 0, false);
export const BOOL: Type = syntheticType("bool", "_Bool", 8, false);
export const BYTE: Type = syntheticType("integer", "unsigned char", 8, false);
export const INT: Type = syntheticType("integer", "int", 32, true);
/** Wide enough for any size on any target. */
export const SIZE: Type = syntheticType("integer", "size_t", 64, false);
/** The type of computed addresses. */
export const POINTER: Type = syntheticType("pointer", "void *", 64, false);

export function wrap(value: bigint, type: Type): bigint {
  return type.signed ? BigInt.asIntN(type.bits, value) : BigInt.asUintN(type.bits, value);
}

export function isEquality(operator: Operator): boolean {
  return operator === Operator.Equal || operator === Operator.NotEqual;
}

export function isLess(operator: Operator): boolean {
  return operator === Operator.Less || operator === Operator.LessEqual;
}

export function isComparison(operator: Operator): boolean {
  return isEquality(operator) || isLess(operator) || isLess(mirrored(operator));
}

/** Whether it is one of the four that can overflow a signed type. */
export function mayOverflow(operator: Operator): boolean {
  return (
    operator === Operator.Add ||
    operator === Operator.Subtract ||
    operator === Operator.Multiply ||
    operator === Operator.Divide
  );
}

/** The comparison that holds exactly when this one does not. */
export function negated(operator: Operator): Operator {
  switch (operator) {
    case Operator.Less:
      return Operator.GreaterEqual;
    case Operator.LessEqual:
      return Operator.Greater;
    case Operator.Greater:
      return Operator.LessEqual;
    case Operator.GreaterEqual:
      return Operator.Less;
    case Operator.Equal:
      return Operator.NotEqual;
    default:
      return Operator.Equal;
  }
}

const MIRRORS: Partial<Record<Operator, Operator>> = {
  [Operator.Less]: Operator.Greater,
  [Operator.LessEqual]: Operator.GreaterEqual,
  [Operator.Greater]: Operator.Less,
  [Operator.GreaterEqual]: Operator.LessEqual,
};

/** The same comparison with its operands exchanged. */
export function mirrored(operator: Operator): Operator {
  return MIRRORS[operator] ?? operator;
}

export function compare(operator: Operator, a: bigint, b: bigint): boolean {
  switch (operator) {
    case Operator.Less:
      return a < b;
    case Operator.LessEqual:
      return a <= b;
    case Operator.Greater:
      return a > b;
    case Operator.GreaterEqual:
      return a >= b;
    case Operator.Equal:
      return a === b;
    default:
      return a !== b;
  }
}

/** The result in `type`, or nothing where C leaves it undefined. */
export function evaluate(operator: Operator, a: bigint, b: bigint, type: Type): bigint | undefined {
  let exact: bigint;
  switch (operator) {
    case Operator.Add:
      exact = a + b;
      break;
    case Operator.Subtract:
      exact = a - b;
      break;
    case Operator.Multiply:
      exact = a * b;
      break;
    case Operator.Divide:
    case Operator.Remainder:
      if (b === 0n) return undefined;
      exact = operator === Operator.Divide ? a / b : a % b;
      break;
    case Operator.ShiftLeft:
    case Operator.ShiftRight:
      if (b < 0n || b >= type.bits) return undefined;
      return wrap(operator === Operator.ShiftLeft ? a << b : a >> b, type);
    case Operator.BitAnd:
      return a & b;
    case Operator.BitOr:
      return a | b;
    default:
      return a ^ b;
  }
  const wrapped = wrap(exact, type);
  return type.signed && wrapped !== exact ? undefined : wrapped;
}
