// Offsets and sizes as sums of scaled terms, in which `n` and `n + 1` can be compared. Wrapping is ignored.

import { Operator } from "../../clang/nodes";
import type { Instruction } from "../ir/code";
import { Sort, type Sum, type Trace } from "../ir/summary";
import { type Constraint, termRange } from "./conditions";
import { MAPPING, type Term } from "./terms";

export type TermSum = Sum<Term>;

/** Past this a constant is a mask or a negative number in an unsigned type, rather than a size. */
const LARGEST = 2 ** 40;

export function constantSum(constant: number): TermSum {
  return { constant, parts: [] };
}

/** `a + b * factor`. */
export function addSums(a: TermSum, b: TermSum, factor = 1): TermSum {
  const constant = a.constant + b.constant * factor;
  if (b.parts.length === 0) return { constant, parts: a.parts };
  if (a.parts.length === 0 && factor !== 0)
    return { constant, parts: b.parts.map(({ term, scale }) => ({ term, scale: scale * factor })) };
  const scales = new Map(a.parts.map(({ term, scale }) => [term, scale]));
  for (const { term, scale } of b.parts) scales.set(term, (scales.get(term) ?? 0) + scale * factor);
  return {
    constant,
    parts: [...scales].filter(([, scale]) => scale !== 0).map(([term, scale]) => ({ term, scale })),
  };
}

export const NOTHING = constantSum(0);

export function termSum(term: Term): TermSum {
  const { sort, n, size } = term;
  if (sort === Sort.Constant && Math.abs(n) < LARGEST) return constantSum(n);
  if (sort === Sort.Constant) return constantSum(Number.NaN);
  if (sort === Sort.Convert && Math.abs(size) >= 32) return termSum(term.a as Term);
  if (sort === Sort.Arithmetic) {
    const [a, b] = [termSum(term.a as Term), termSum(term.b as Term)];
    if (n === Operator.Add || n === Operator.Subtract) return addSums(a, b, n === Operator.Add ? 1 : -1);
    if (n === Operator.Multiply && a.parts.length === 0) return addSums(NOTHING, b, a.constant);
    if (n === Operator.Multiply && b.parts.length === 0) return addSums(NOTHING, a, b.constant);
    if (n === Operator.ShiftLeft && b.parts.length === 0) return addSums(NOTHING, a, 2 ** b.constant);
  }
  return { constant: 0, parts: [{ term, scale: 1 }] };
}

/** How far the pointer is from the start of its object. */
export function offsetSum(pointer: Term): TermSum {
  const { sort, a, b, n } = pointer;
  if (sort === Sort.Offset) return addSums(offsetSum(a as Term), constantSum(n));
  if (sort !== Sort.Index) return NOTHING;
  return addSums(offsetSum(a as Term), termSum(b as Term), n || 1);
}

/** The least value that the path allows it. */
export function leastOf({ constant, parts }: TermSum): number {
  return parts.reduce(
    (sum, { term, scale }) => sum + scale * termRange(term)[scale > 0 ? "low" : "high"],
    constant,
  );
}

/** The size of an object, if it is known. */
export function extentOf(root: Term): TermSum | undefined {
  // A mapping goes on to the end of its last page.
  if (root.name === MAPPING) return undefined;
  if (root.sort === Sort.Fresh || root.sort === Sort.Opaque)
    return root.facts.extent && termSum(root.facts.extent);
  const bytes = root.sort === Sort.Local || root.sort === Sort.Text ? root.size : root.bytes;
  return bytes > 0 ? constantSum(bytes) : undefined;
}

/** The bytes that an instruction touches, counted from the start of the object `root`. */
export interface Touch {
  readonly at: Instruction;
  readonly argument: number;
  readonly root: Term;
  readonly start: TermSum;
  readonly end: TermSum;
  /** What it depends on that the path leaves open. */
  readonly guards: readonly Constraint[];
  readonly inside?: Trace;
  readonly holder?: string;
}
