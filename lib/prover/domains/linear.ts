// Linear forms over mathematical integers. Nothing here wraps: a result that might is an atom of its own.
import { floorDivide, type Interval } from "./interval";

/** An integer that we know only by its range and by facts about it. Both narrow as the walk goes deeper. */
export class Atom {
  low: bigint;
  high: bigint;
  /** Forms that mention it and are not negative, oldest first. */
  readonly facts: Linear[] = [];
  /** It equals `form` wherever that is within `range`: that is, where its arithmetic did not wrap. */
  unwrapped: { readonly form: Linear; readonly range: Interval } | undefined = undefined;
  /** A form that is not negative wherever this atom is not zero. */
  ifNonzero: Linear | undefined = undefined;

  constructor(
    readonly id: number,
    range: Interval,
  ) {
    this.low = range.low;
    this.high = range.high;
  }
}

/** Each operation on a bigint allocates, and nearly every factor is 1 or -1. */
function addProduct(sum: bigint, factor: bigint, value: bigint): bigint {
  if (value === 0n) return sum;
  if (factor === 1n) return sum === 0n ? value : sum + value;
  return factor === -1n ? sum - value : sum + factor * value;
}

/** `constant + Σ factors[i] * atoms[i]`, newest atom first, with no zero factor. */
export class Linear {
  readonly isConstant: boolean;
  private text: string | undefined = undefined;

  constructor(
    readonly constant: bigint,
    readonly atoms: readonly Atom[],
    readonly factors: readonly bigint[],
  ) {
    this.isConstant = atoms.length === 0;
  }

  get isZero(): boolean {
    return this.isConstant && this.constant === 0n;
  }

  plus(amount: bigint): Linear {
    return amount === 0n ? this : new Linear(this.constant + amount, this.atoms, this.factors);
  }

  times(factor: bigint): Linear {
    return factor === 1n ? this : ZERO.add(this, factor);
  }

  /** `this + factor * b`. */
  add(b: Linear, factor = 1n): Linear {
    const constant = addProduct(this.constant, factor, b.constant);
    if (b.isConstant || factor === 0n)
      return constant === this.constant ? this : new Linear(constant, this.atoms, this.factors);
    if (this.isConstant) {
      const scaled = factor === 1n ? b.factors : b.factors.map((each) => each * factor);
      return new Linear(constant, b.atoms, scaled);
    }
    const atoms: Atom[] = [];
    const factors: bigint[] = [];
    for (let i = 0, j = 0; i < this.atoms.length || j < b.atoms.length; ) {
      const order =
        (i < this.atoms.length ? this.atoms[i].id : -1) - (j < b.atoms.length ? b.atoms[j].id : -1);
      const atom = order >= 0 ? this.atoms[i] : b.atoms[j];
      const sum = addProduct(order >= 0 ? this.factors[i++] : 0n, factor, order <= 0 ? b.factors[j++] : 0n);
      if (sum === 0n) continue;
      atoms.push(atom);
      factors.push(sum);
    }
    return new Linear(constant, atoms, factors);
  }

  /** Each factor must be a multiple of the divisor. The constant is rounded down. */
  dividedBy(divisor: bigint): Linear {
    const factors = this.factors.map((factor) => factor / divisor);
    return new Linear(floorDivide(this.constant, divisor), this.atoms, factors);
  }

  minus(other: Linear): Linear {
    return this.add(other, -1n);
  }

  private extreme(upwards: boolean): bigint {
    const { atoms, factors } = this;
    let sum = this.constant;
    for (let index = 0; index < atoms.length; index++)
      sum = addProduct(
        sum,
        factors[index],
        factors[index] > 0n === upwards ? atoms[index].high : atoms[index].low,
      );
    return sum;
  }

  get lowest(): bigint {
    return this.isConstant ? this.constant : this.extreme(false);
  }

  get highest(): bigint {
    return this.isConstant ? this.constant : this.extreme(true);
  }

  get range(): Interval {
    return { low: this.lowest, high: this.highest };
  }

  /** The one value that the form can have here. */
  get knownValue(): bigint | undefined {
    const { lowest } = this;
    return this.isConstant || lowest === this.highest ? lowest : undefined;
  }

  /** Whether the facts may say more of it than the ranges of its atoms do. */
  get isRelational(): boolean {
    return this.atoms.length > 1 || this.atoms[0]?.unwrapped !== undefined;
  }

  /** Equal forms have equal keys. */
  get key(): string {
    this.text ??= this.atoms.reduce(
      (key, { id }, index) => `${key}+${this.factors[index]}*${id}`,
      `${this.constant}`,
    );
    return this.text;
  }
}

const NONE: readonly never[] = [];

export function constantForm(constant: bigint): Linear {
  return new Linear(constant, NONE, NONE);
}

export const ZERO: Linear = constantForm(0n);

export function formOf(atom: Atom, factor = 1n, constant = 0n): Linear {
  return new Linear(constant, [atom], [factor]);
}

export function absolute(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function commonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? absolute(a) : commonDivisor(b, a % b);
}
