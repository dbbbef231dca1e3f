// The solver: linear facts that hold where the walk now is, and a bounded search for what follows from them.
// Facts are undone on the way back up the dominator tree, so no state is ever copied or joined.
import { PROVER_LIMITS } from "../../support/limits";
import type { Interval } from "./interval";
import { Atom, absolute, commonDivisor, constantForm, formOf, type Linear } from "./linear";

/** Divides `form >= 0` by its factors' common divisor; among integers that tightens it. */
function normalised(form: Linear): Linear {
  if (form.isConstant || form.factors[0] === 1n || form.factors[0] === -1n) return form;
  const divisor = form.factors.reduce(commonDivisor, 0n);
  return divisor <= 1n ? form : form.dividedBy(divisor);
}

export class Facts {
  /** Work done so far. */
  steps = 0;
  private atomCount = 0;
  private fuel = 0;
  private readonly trail: (() => void)[] = [];
  private readonly inUse: unknown[] = [];

  /** A blind solver learns nothing, so it needs no control flow. */
  constructor(readonly blind: boolean) {}

  newAtom(range: Interval): Atom {
    return new Atom(this.atomCount++, range);
  }

  unknown(range: Interval): Linear {
    return range.low === range.high ? constantForm(range.low) : formOf(this.newAtom(range));
  }

  mark(): number {
    return this.trail.length;
  }

  rewind(mark: number): void {
    while (this.trail.length > mark) (this.trail.pop() as () => void)();
  }

  /** Sets a property until the current scope ends. */
  set<Owner, Key extends keyof Owner>(owner: Owner, key: Key, value: Owner[Key]): void {
    if (this.blind) return;
    const old = owner[key];
    owner[key] = value;
    this.trail.push(() => {
      owner[key] = old;
    });
  }

  /** Sets an entry until the current scope ends. */
  remember<Key, Entry>(table: Map<Key, Entry | undefined>, key: Key, entry: Entry): void {
    if (this.blind) return;
    const old = table.get(key);
    table.set(key, entry);
    this.trail.push(() => table.set(key, old));
  }

  /** Learns `form >= 0`. Returns false if that cannot be. */
  assume(given: Linear): boolean {
    const form = normalised(given);
    const slack = form.highest;
    if (slack < 0n) return false;
    if (this.blind || form.lowest >= 0n) return true;
    const { atoms, factors } = form;
    for (let index = 0; index < atoms.length; index++) {
      const atom = atoms[index];
      const room = slack / absolute(factors[index]);
      if (room >= atom.high - atom.low) continue;
      if (factors[index] > 0n) this.set(atom, "low", atom.high - room);
      else this.set(atom, "high", atom.low + room);
    }
    if (atoms.length > 1 && atoms.length <= PROVER_LIMITS.formLength) {
      for (const atom of atoms) atom.facts.push(form);
      this.trail.push(() => {
        for (const atom of atoms) atom.facts.pop();
      });
    }
    return true;
  }

  assumeAtMost(small: Linear, large: Linear): boolean {
    return this.assume(large.minus(small));
  }

  /** Whether `form >= 0` follows. */
  proves(form: Linear): boolean {
    if (form.isConstant) return form.constant >= 0n;
    this.fuel = PROVER_LIMITS.queryFuel;
    const proven = this.search(form, PROVER_LIMITS.queryDepth);
    this.steps += PROVER_LIMITS.queryFuel - this.fuel;
    return proven;
  }

  provesAtMost(small: Linear, large: Linear): boolean {
    if (small.isConstant && large.isConstant) return small.constant <= large.constant;
    return this.proves(large.minus(small));
  }

  provesBelow(small: Linear, large: Linear): boolean {
    return this.proves(large.minus(small).plus(-1n));
  }

  provesWithin(form: Linear, range: Interval): boolean {
    return this.proves(form.plus(-range.low)) && this.proves(form.times(-1n).plus(range.high));
  }

  private search(given: Linear, depth: number): boolean {
    const form = normalised(given);
    if (form.lowest >= 0n) return true;
    if (depth === 0 || form.atoms.length > PROVER_LIMITS.formLength || form.highest < 0n) return false;
    const { atoms, factors } = form;
    for (let index = 0; index < atoms.length; index++)
      if (atoms[index].unwrapped && this.searchUnwrapped(form, index, depth)) return true;
    // Shallow proofs are the common ones, so one fact alone is tried before any chain.
    for (const remaining of depth > 1 ? [0, depth - 1] : [0])
      for (let index = 0; index < atoms.length; index++) {
        const { facts } = atoms[index];
        for (let age = 1; age <= facts.length && age <= PROVER_LIMITS.recentFacts; age++) {
          const fact = facts[facts.length - age];
          const factor = fact.factors[fact.atoms.indexOf(atoms[index])];
          if (factor > 0n !== factors[index] > 0n || this.inUse.includes(fact)) continue;
          if (this.fuel <= 0) return false;
          this.fuel--;
          this.inUse.push(fact);
          const proven = this.search(
            form.times(absolute(factor)).add(fact, -absolute(factors[index])),
            remaining,
          );
          this.inUse.pop();
          if (proven) return true;
        }
      }
    return false;
  }

  /** Facts learnt since an atom was computed may show that it did not wrap. */
  private searchUnwrapped(form: Linear, index: number, depth: number): boolean {
    const atom = form.atoms[index];
    const { form: exact, range } = atom.unwrapped as NonNullable<Atom["unwrapped"]>;
    if (this.fuel <= 0 || this.inUse.includes(atom)) return false;
    this.fuel--;
    this.inUse.push(atom);
    // Wrapping from above only makes a value smaller, and from below only larger.
    const oneSide = form.factors[index] > 0n ? exact.times(-1n).plus(range.high) : exact.plus(-range.low);
    const proven =
      this.search(oneSide, depth - 1) &&
      this.search(form.add(exact.minus(formOf(atom)), form.factors[index]), depth);
    this.inUse.pop();
    return proven;
  }
}
