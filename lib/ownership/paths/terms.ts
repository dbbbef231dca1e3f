// Symbolic values. Equal terms are one object, and each carries what the current path knows of it.

import { Operator } from "../../clang/nodes";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Instruction } from "../ir/code";
import type { Doubts } from "../ir/doubts";
import { asStep, computed, converted } from "../ir/numbers";
import { hashText, type Place } from "../ir/places";
import { ANY, NOT_NEGATIVE, NOT_ZERO, singleton, TRUTH } from "../ir/ranges";
import { type End, isMade, type Link, Sort, type Trace } from "../ir/summary";

export const POINTER_BYTES = 8;
export const FORWARD = "forward";
export const DISTANCE = "distance";
/** Names the answer of a library call that depends on the world outside the program. */
export const OUTSIDE = "outside";
export const LOAN = "loan";
/** The family of `alloca`, and the name of a local that carries a struct result. */
export const STACK = "stack";
export const CARRIER = "result";
/** The family of `mmap`. */
export const MAPPING = "munmap";

/** The end of an object's life on one path. */
export interface LifeEnd {
  readonly end: End;
  readonly origin: Trace;
  readonly at: Instruction;
  readonly time: number;
  /** The value that was released, if that happens whenever `at` runs. */
  readonly operand?: Instruction;
  /** It happens whenever this path gets to `at`. */
  readonly settled: boolean;
  readonly doubts: Doubts;
  /** The callee's choice lies in conditions that a caller further up may settle. */
  readonly conditional?: boolean;
  /** How far from the root the released pointer was. */
  readonly offset?: number;
  /** All that these lead to was released with it. */
  readonly links?: readonly Link[];
}

/** Later than any time on a path, and still a small integer. */
export const NEVER = 2 ** 30 - 1;

const NO_FACTS = {
  range: ANY,
  lifeEnd: undefined as LifeEnd | undefined,
  /** Since when pointers that we do not follow may point to it. */
  exposedAt: NEVER,
  /** Code has seen its address whose stores we do not know. */
  passed: false,
  /** Something else may release it, or what it holds. */
  kept: false,
  contentsKept: false,
  /** The references that this function has added. */
  shares: 0,
  /** The path's signature when its use was last noted for the summary. */
  notedAt: -1,
  /** The bytes of an allocation. */
  extent: undefined as Term | undefined,
  /** The last call that a local was lent to. */
  lentAt: undefined as Instruction | undefined,
};

export type TermFacts = typeof NO_FACTS;

/** Spelled out, since a spread is several times slower here. */
export function copyOf(facts: TermFacts, range = facts.range): TermFacts {
  const { lifeEnd, exposedAt, passed, kept, contentsKept, shares, notedAt, extent, lentAt } = facts;
  return { range, lifeEnd, exposedAt, passed, kept, contentsKept, shares, notedAt, extent, lentAt };
}

export class Term {
  /** The object that it points into. */
  readonly root: Term;
  /** A caller can work it out. */
  readonly entry: boolean;
  readonly depth: number;
  /** An integer made from addresses: adding it to a pointer may lead into another object. */
  readonly distance: boolean;
  /** Never changed in place: the path replaces them, and puts them back when it backtracks. */
  facts: Readonly<TermFacts> = NO_FACTS;
  place: Place | undefined = undefined;
  born: Trace | undefined = undefined;
  /** The size of a global, once the function has named it. */
  bytes = 0;
  collision: Term | undefined = undefined;

  constructor(
    readonly id: number,
    readonly sort: Sort,
    readonly a: Term | undefined,
    readonly b: Term | undefined,
    readonly n: number,
    readonly size: number,
    readonly name: string,
  ) {
    this.root = sort === Sort.Offset || sort === Sort.Index ? (a as Term).root : this;
    this.entry =
      sort !== Sort.Opaque && sort !== Sort.Unset && !isMade(sort) && (!a || a.entry) && (!b || b.entry);
    this.distance =
      sort === Sort.Opaque
        ? name === DISTANCE
        : (sort === Sort.Arithmetic || sort === Sort.Convert) &&
          (a?.distance === true || b?.distance === true);
    this.depth = sort === Sort.Opaque ? 0 : Math.max(a ? a.depth + 1 : 0, b ? b.depth + 1 : 0);
  }

  /** It is the sum of these two. */
  get base(): Term {
    return this.sort === Sort.Offset ? (this.a as Term) : this;
  }
  get offset(): number {
    return this.sort === Sort.Offset ? this.n : 0;
  }
  get identified(): boolean {
    return isMade(this.sort) || this.sort === Sort.Global || this.sort === Sort.Function;
  }
  /** A local or an allocation of this call's, which others reach only once it is exposed. */
  get private(): boolean {
    return this.sort === Sort.Local || this.sort === Sort.Fresh;
  }
  get onStack(): boolean {
    return this.sort === Sort.Local ? this.name !== CARRIER : this.sort === Sort.Fresh && this.name === STACK;
  }
  /** A pointer that the caller supplied. */
  get inherited(): boolean {
    return this.sort === Sort.Parameter || this.sort === Sort.Entry;
  }
}

export class Terms {
  private readonly table = new Map<number, Term>();
  private count = 0;
  readonly zero = this.constant(0);

  make(sort: Sort, a: Term | undefined, b: Term | undefined, n: number, size = 0, name = ""): Term {
    const operands = Math.imul(a ? a.id + 1 : 0, 40503) + Math.imul(b ? b.id + 1 : 0, 9176299);
    const hash = (sort + operands + Math.imul(n * 8, 7919) + size * 131 + hashText(name)) & 0x3fffffff;
    const first = this.table.get(hash);
    for (let term = first; term; term = term.collision)
      if (term.sort === sort && term.a === a && term.b === b && term.n === n)
        if (term.size === size && term.name === name) return term;
    const term = new Term(this.count++, sort, a, b, n, size, name);
    term.collision = first;
    this.table.set(hash, term);
    if (sort === Sort.Length) term.facts = copyOf(NO_FACTS, NOT_NEGATIVE);
    const always = sort === Sort.Constant ? singleton(n) : sort === Sort.Compare ? TRUTH : undefined;
    // A weak function or variable may be null.
    const range = always ?? (sort === Sort.Local || sort === Sort.Text ? NOT_ZERO : undefined);
    if (range) term.facts = copyOf(NO_FACTS, range);
    return term;
  }

  opaque(name = ""): Term {
    return new Term(this.count++, Sort.Opaque, undefined, undefined, 0, 0, name);
  }

  constant(value: number | undefined): Term {
    return value === undefined ? this.opaque() : this.make(Sort.Constant, undefined, undefined, value + 0);
  }

  named(sort: Sort, name: string): Term {
    return this.make(sort, undefined, undefined, 0, 0, name);
  }

  offset(pointer: Term, bytes: number): Term {
    if (bytes === 0) return pointer;
    if (pointer.sort === Sort.Constant) return this.opaque();
    const total = pointer.offset + bytes;
    return total === 0 ? pointer.base : this.make(Sort.Offset, pointer.base, undefined, total);
  }

  index(pointer: Term, index: Term, scale: number, name = ""): Term {
    if (index.sort === Sort.Constant && Math.abs(index.n * scale) < 2 ** 40)
      return this.offset(pointer, index.n * scale);
    if (pointer.sort === Sort.Constant) return this.opaque();
    if (scale === 0) return this.maybeInside(pointer, name);
    const step = stepOf(index);
    const [base, steps] =
      pointer.depth + index.depth < LIMITS.termDepth
        ? [pointer.base, step === 0 ? index : index.a]
        : [pointer.root, this.opaque()];
    return this.offset(this.make(Sort.Index, base, steps, scale, 0, name), pointer.offset + step * scale);
  }

  /** Somewhere in the pointer's object. */
  inside(pointer: Term, name = ""): Term {
    return this.index(pointer, this.opaque(), 1, name);
  }

  /** The same, or null: what a search returns. */
  maybeInside(pointer: Term, name: string): Term {
    return pointer.sort === Sort.Constant
      ? this.opaque()
      : this.make(Sort.Index, pointer.root, this.opaque(), 0, 0, name);
  }

  arithmetic(operator: Operator, a: Term, b: Term, type: number): Term {
    if (a.sort === Sort.Constant && b.sort === Sort.Constant)
      return this.constant(computed(operator, a.n, b.n, type));
    if (a.depth >= LIMITS.termDepth || b.depth >= LIMITS.termDepth) return this.opaque();
    // Only a `_BitInt` computes in fewer bits than an `int`, and is meant to wrap.
    if (Math.abs(type) < 32) return this.opaque();
    if (operator === Operator.Add && a.sort === Sort.Constant) return this.arithmetic(operator, b, a, type);
    const adds = operator === Operator.Add || operator === Operator.Subtract;
    const amount = adds && b.sort === Sort.Constant ? asStep(b.n, type) : Number.NaN;
    if (!(Math.abs(amount) < 2 ** 30)) return this.make(Sort.Arithmetic, a, b, operator, type);
    const earlier = a.size === type ? stepOf(a) : 0;
    const base = earlier === 0 ? a : (a.a as Term);
    const total = earlier + (operator === Operator.Add ? amount : -amount);
    return total === 0 ? base : this.make(Sort.Arithmetic, base, this.constant(total), Operator.Add, type);
  }

  convert(value: Term, from: number, type: number): Term {
    if (value.sort === Sort.Constant) return this.constant(converted(value.n, type));
    if (value.sort === Sort.Compare && type !== -1) return value;
    return value.depth >= LIMITS.termDepth
      ? this.opaque()
      : this.make(Sort.Convert, value, undefined, from, type);
  }

  compare(operator: Operator, a: Term, b: Term, type: number): Term {
    switch (operator) {
      case Operator.NotEqual:
        return this.not(this.compare(Operator.Equal, a, b, type));
      case Operator.Greater:
        return this.compare(Operator.Less, b, a, type);
      case Operator.GreaterEqual:
        return this.not(this.compare(Operator.Less, a, b, type));
      case Operator.LessEqual:
        return this.not(this.compare(Operator.Less, b, a, type));
    }
    const equality = operator === Operator.Equal;
    const constants = a.sort === Sort.Constant && b.sort === Sort.Constant;
    if (constants || a.base === b.base) {
      const difference = constants ? a.n - b.n : a.offset - b.offset;
      return this.constant(Number(equality ? difference === 0 : difference < 0));
    }
    if (equality && areDistinct(a.root, b.root)) return this.zero;
    if (a.depth >= LIMITS.termDepth || b.depth >= LIMITS.termDepth) return this.opaque();
    const swapped = equality && (a.sort === Sort.Constant || (b.sort !== Sort.Constant && a.id > b.id));
    return this.make(Sort.Compare, swapped ? b : a, swapped ? a : b, operator, equality ? 0 : type);
  }

  private not(truth: Term): Term {
    const negation = truth.sort === Sort.Compare && truth.n === Operator.Equal && truth.b === this.zero;
    return negation && truth.a?.sort === Sort.Compare
      ? truth.a
      : this.compare(Operator.Equal, truth, this.zero, 0);
  }
}

/** A field may point to a shared empty value for as long as another field says so, which a guess can contradict. */
export function isSentinel({ root }: Term): boolean {
  return root.sort === Sort.Global || root.sort === Sort.Text;
}

/** The constant that the term adds to its first operand, or 0. */
export function stepOf({ sort, n, b }: Term): number {
  const adds = sort === Sort.Arithmetic && n === Operator.Add && b?.sort === Sort.Constant;
  return adds && Math.abs(b.n) < 2 ** 40 ? b.n : 0;
}

/** Two allocations may get one address in turn, and both may be null. */
function areDistinct(a: Term, b: Term): boolean {
  if (a === b || (a.sort === Sort.Fresh && b.sort === Sort.Fresh)) return false;
  if (a.identified && b.identified)
    return a.sort !== b.sort || a.sort === Sort.Local || a.sort === Sort.Function;
  return (a.sort === Sort.Local && b.inherited) || (b.sort === Sort.Local && a.inherited);
}
