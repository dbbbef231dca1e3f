// What holds of an argument at every call of a function that has no callers but those that we see.

import { isInteger } from "../../clang/declarations";
import type { Value } from "../../ir/model";
import { contains, exactly, greatest, type Interval, join, least } from "../domains/interval";
import { Grade, LARGEST_OBJECT, Life, Nullness, type Pointer } from "../domains/pointers";
import type { Evaluator } from "./memory";

export interface ArgumentFacts {
  /** Of an integer. */
  readonly range: Interval | undefined;
  readonly nonnull: boolean;
  /** Its object outlasts the call. */
  readonly live: boolean;
  /** It points into a string literal. */
  readonly literal: boolean;
  /** The bytes that follow it: for certain, and unless it is null or the defaults do not hold. */
  readonly sure: bigint;
  readonly assumed: bigint;
  /** Offsets from it between which its whole object lies. */
  readonly outer?: Interval;
  /** The most room that it has, if some call names a member array for it. */
  readonly member?: bigint;
  /** Some call passes another pointer into the same object. */
  readonly aliased?: boolean;
}

function numberFacts(range: Interval | undefined): ArgumentFacts {
  return { range, nonnull: false, live: false, literal: false, sure: 0n, assumed: 0n };
}

const NEAR: Interval = { low: 0n, high: 2n ** 31n - 1n };
const NULL = { ...numberFacts(undefined), live: true, assumed: LARGEST_OBJECT, outer: exactly(0n) };

/** `at` is the instruction whose scopes count; without one, no local does. */
export function pointerFacts(pointer: Pointer, at: Value | undefined, member?: bigint): ArgumentFacts {
  const { base, offset } = pointer;
  const atStart = offset.knownValue === 0n;
  if (base.nullness === Nullness.Null && atStart) return member === undefined ? NULL : { ...NULL, member };
  let sure = 0n;
  let assumed = 0n;
  let outer: Interval | undefined;
  for (const { grade, start, end, assumes, trust } of pointer.extents) {
    const before = offset.minus(start).range;
    const after = end.minus(offset).range;
    if ((grade === Grade.Exact || grade === Grade.Outer) && contains(NEAR, before) && contains(NEAR, after))
      outer = { low: -before.high, high: after.high };
    if (before.low < 0n || grade === Grade.Outer) continue;
    assumed = greatest(assumed, least(after.low, LARGEST_OBJECT - 1n));
    if (!assumes && !trust) sure = greatest(sure, least(after.low, LARGEST_OBJECT - 1n));
  }
  const nonnull = base.nullness === Nullness.Nonnull && (atStart || sure > 0n);
  // Null plus an offset would pass a null check, so only a guard will do.
  if (!nonnull) sure = 0n;
  const live = base.life === Life.Throughout || (at !== undefined && base.isInScope(at));
  return { range: undefined, nonnull, live, literal: base.isLiteral, sure, assumed, outer, member };
}

export function argumentFacts(
  values: Evaluator & { givenFor(value: Value): ArgumentFacts | undefined },
  call: Value,
  index: number,
  member?: bigint,
): ArgumentFacts {
  const argument = call.args[index];
  if (argument.type.shape === "bool") {
    // Whatever byte it holds, a call passes 0 or 1.
    const { low, high } = values.integer(argument).range;
    return numberFacts({ low: least(low, 1n), high: least(high, 1n) });
  }
  if (argument.type.shape !== "pointer")
    return numberFacts(isInteger(argument.type) ? values.integer(argument).range : undefined);
  const pointer = values.pointer(argument);
  const facts = pointerFacts(pointer, call, member);
  if (!facts.outer) return facts;

  const isAlias = (other: Value, at: number): boolean =>
    at !== index && other.type.shape === "pointer" && values.pointer(other).base === pointer.base;

  return { ...facts, aliased: values.givenFor(pointer.base.value)?.aliased || call.args.some(isAlias) };
}

export function joinArguments(a: ArgumentFacts | undefined, b: ArgumentFacts): ArgumentFacts {
  if (!a) return b;
  const first = a.member ?? a.outer?.high;
  const second = b.member ?? b.outer?.high;
  const bounded = (a.member ?? b.member) !== undefined && first !== undefined && second !== undefined;
  return {
    range: a.range && b.range && join(a.range, b.range),
    nonnull: a.nonnull && b.nonnull,
    live: a.live && b.live,
    literal: a.literal && b.literal,
    sure: least(a.sure, b.sure),
    assumed: least(a.assumed, b.assumed),
    outer: a.outer && b.outer && join(a.outer, b.outer),
    member: bounded ? greatest(first, second) : undefined,
    aliased: a.aliased || b.aliased,
  };
}
