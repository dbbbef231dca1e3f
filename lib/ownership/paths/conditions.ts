// What a path's facts say of a term, and what a test of a term says of its operands.

import { Operator } from "../../clang/nodes";
import { computed, converted, fitsPlainly } from "../ir/numbers";
import {
  ANY,
  allBut,
  between,
  includes,
  intersect,
  isOnlyZero,
  NOT_ZERO,
  ONE,
  ONLY_ZERO,
  shifted,
  single,
  singleton,
  TRUTH,
  type ValueRange,
} from "../ir/ranges";
import { Sort } from "../ir/summary";
import { OUTSIDE, stepOf, type Term } from "./terms";

export interface Constraint {
  readonly subject: Term;
  readonly range: ValueRange;
}

function point(value: number | undefined): ValueRange {
  return value === undefined ? ANY : singleton(value);
}

function comparisonRange({ n, size }: Term, a: ValueRange, b: ValueRange): ValueRange {
  if (n === Operator.Equal)
    return !intersect(a, b) ? ONLY_ZERO : single(a) !== undefined && single(b) !== undefined ? ONE : TRUTH;
  if (a.high < b.low) return ONE;
  return (size > 0 ? Math.max(a.low, 0) : a.low) >= b.high ? ONLY_ZERO : TRUTH;
}

/** An allocation that succeeded is no other live object. */
function isNewerThan(made: Term, { root }: Term): boolean {
  const other = root !== made.root && (root.inherited || root.sort === Sort.Fresh) && !root.facts.lifeEnd;
  return other && made.root.sort === Sort.Fresh && !made.root.facts.lifeEnd && !includes(termRange(made), 0);
}

function survivesConversion({ low, high }: ValueRange, type: number): boolean {
  return [low, high].every((value) => fitsPlainly(type < 0 ? Math.abs(value) : value, type));
}

function derivedRange(term: Term): ValueRange {
  const { sort, n, size } = term;
  if (sort === Sort.Offset || sort === Sort.Index)
    return n !== 0 && (term.a?.sort === Sort.Global || !includes(termRange(term.a as Term), 0))
      ? NOT_ZERO
      : ANY;
  const a = termRange(term.a as Term);
  const known = single(a);
  if (sort === Sort.Convert) {
    if (known !== undefined) return point(converted(known, size));
    if (survivesConversion(a, size)) return a;
    return Math.abs(n) <= Math.abs(size) && !includes(a, 0) ? NOT_ZERO : ANY;
  }
  const b = termRange(term.b as Term);
  if (sort === Sort.Compare) {
    const [left, right] = [term.a as Term, term.b as Term];
    const differ = n === Operator.Equal && (isNewerThan(left, right) || isNewerThan(right, left));
    return differ ? ONLY_ZERO : comparisonRange(term, a, b);
  }
  const step = stepOf(term);
  if (step !== 0 && known !== undefined) return point(converted(known + step, size));
  if (step !== 0 && (size < 0 || (a.low >= 0 && a.low + step >= 0))) return shifted(a, step);
  if (known !== undefined && b.low === b.high) return point(computed(n, known, b.low, size));
  if (n !== Operator.BitAnd || b.low < 0) return ANY;
  const [least, most] = [bitsOf(term, false), bitsOf(term, true)];
  return b.high < 2 ** 31 && most >= 0 ? between(least, Math.min(most, b.high)) : between(0, b.high);
}

/** Of the low 32 bits, those that may be set, or those that must be: what masking has done to a word of flags. */
function bitsOf({ sort, a, b, n, size }: Term, may: boolean): number {
  if (sort === Sort.Constant) return n | 0;
  const unknown = may ? -1 : 0;
  if (sort === Sort.Convert) {
    const width = Math.min(Math.abs(n), Math.abs(size));
    const kept = width < 32 ? 2 ** width - 1 : -1;
    return (bitsOf(a as Term, may) & kept) | (unknown & ~kept);
  }
  if (sort !== Sort.Arithmetic || (n !== Operator.BitAnd && n !== Operator.BitOr)) return unknown;
  const [left, right] = [bitsOf(a as Term, may), bitsOf(b as Term, may)];
  return n === Operator.BitAnd ? left & right : left | right;
}

export function termRange(term: Term): ValueRange {
  const own = term.facts.range;
  if (!term.a || term.identified || own.low === own.high) return own;
  const { sort } = term;
  if (sort === Sort.Entry || sort === Sort.Opaque || sort === Sort.Unset || sort === Sort.Length) return own;
  return intersect(derivedRange(term), own) ?? own;
}

function comparedWithNumber(term: Term, holds: boolean): Constraint | undefined {
  const [a, b] = [term.a as Term, term.b as Term];
  const right = single(termRange(b));
  const bound = right ?? single(termRange(a));
  if (bound === undefined) return undefined;
  const subject = right === undefined ? b : a;
  if (term.n === Operator.Equal)
    return { subject, range: holds ? singleton(bound) : bound === 0 ? NOT_ZERO : allBut(bound) };
  const lowest = term.size > 0 ? 0 : ANY.low;
  if (subject === a) return { subject, range: holds ? between(lowest, bound - 1) : between(bound, ANY.high) };
  return { subject, range: holds ? between(bound + 1, ANY.high) : between(lowest, bound) };
}

/** The same demand on the operand of a sum or a conversion, where wrapping cannot spoil it. */
function onOperand(term: Term, range: ValueRange): ValueRange | undefined {
  const { low, high, except } = range;
  const onlyExcludes = low === ANY.low && high === ANY.high;
  if (term.sort === Sort.Convert) {
    const plain = (value: number): boolean => fitsPlainly(value, term.n);
    if (survivesConversion(termRange(term.a as Term), term.size)) return range;
    if (Math.abs(term.n) > Math.abs(term.size)) return undefined;
    if (onlyExcludes ? except.every(plain) : plain(low) && plain(high)) return range;
    return undefined;
  }
  const step = stepOf(term);
  if (step === 0) return undefined;
  const plain = (value: number): boolean =>
    fitsPlainly(value, term.size) && fitsPlainly(value - step, term.size);
  return term.size < 0 || (onlyExcludes ? except.every(plain) : plain(low) && plain(high))
    ? shifted(range, -step)
    : undefined;
}

/** The innermost term that `term` lying in `range` constrains. */
export function reduce(term: Term, range: ValueRange): Constraint {
  if (term.sort === Sort.Compare) {
    const holds = includes(range, 1);
    const inner = holds !== includes(range, 0) ? comparedWithNumber(term, holds) : undefined;
    return inner ? reduce(inner.subject, inner.range) : { subject: term, range };
  }
  const moved =
    term.sort === Sort.Arithmetic || term.sort === Sort.Convert ? onOperand(term, range) : undefined;
  return moved ? reduce(term.a as Term, moved) : { subject: term, range };
}

export function isPossible({ subject, range }: Constraint): boolean {
  // Widening leaves no term, so a narrow number from memory may be compared with a wide one.
  if (subject.place && subject.size <= 4 && range.low >= 2 ** 32) return false;
  return range.low <= range.high && intersect(termRange(subject), range) !== undefined;
}

/** Inputs that nothing else in the function is tied to, so that either answer to a test of them is a real path. */
export function isFreeInput(subject: Term): boolean {
  const { sort, name, place } = subject;
  return sort === Sort.Parameter || sort === Sort.Fresh || name === OUTSIDE || place?.counts === true;
}

/** The path shows it to be null, or zero. */
export function isNullTerm(term: Term): boolean {
  return isOnlyZero(termRange(term));
}
