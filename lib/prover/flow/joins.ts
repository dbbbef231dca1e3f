// Phis. At a join a phi gets what holds on every edge. At a loop's head it gets guesses that hold on entry;
// each edge back must prove them again, or the walk is repeated without them.

import { isInteger } from "../../clang/declarations";
import { elementSize } from "../../infer/declared-kinds";
import { type Block, dominates, isLoopHead, Op, type Value } from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import { type Interval, inType, join, rangeOfType } from "../domains/interval";
import { constantForm, formOf, type Linear, ZERO } from "../domains/linear";
import { Base, type Extent, Life, Nullness, Pointer } from "../domains/pointers";
import { type ArgumentFacts, joinArguments, pointerFacts } from "../values/arguments";
import { addDefaultExtent, atLeast } from "../values/extents";
import type { Values } from "../values/values";
import { guessesFor, guessKey, Invariant, type LoopGuess, type LoopShapes } from "./loop-guesses";

/** Offsets are mathematical integers, and no run of a loop takes one this far. */
const ANY_OFFSET: Interval = { low: -(2n ** 200n), high: 2n ** 200n };

/** What the edges so far say about one phi. For a pointer, its number is its offset. */
interface Merge {
  readonly phi: Value;
  /** It has a base of its own, because the edges bring different ones. */
  readonly rooted: boolean;
  range: Interval | undefined;
  /** How far it is from each of some numbers that are known before the join. */
  readonly distances: { readonly anchor: Linear; range: Interval | undefined }[];
  /** Its number is `residue` modulo `stride`. */
  stride: bigint;
  residue: bigint | undefined;
  pointer: Pointer | undefined;
  facts: ArgumentFacts | undefined;
  maybeUnset: boolean;
  entry: Linear;
  guesses: readonly LoopGuess[];
}

function modulo(value: bigint, divisor: bigint): bigint {
  return ((value % divisor) + divisor) % divisor;
}

export class Joins {
  /** This walk has refuted a guess. */
  hasRefuted = false;
  private readonly merges = new Map<Block, Merge[]>();

  constructor(
    private readonly values: Values,
    private readonly shapes: LoopShapes,
    /** The guesses that an earlier walk refuted; none are made without it. */
    private readonly refuted: Set<string> | undefined,
  ) {}

  private numberOf(value: Value): Linear {
    return isInteger(value.type) ? this.values.integer(value) : this.values.pointer(value).offset;
  }

  /** The operands of the test that the join closes, and the phi's own operands from before it. */
  private anchorsFor(phi: Value): Linear[] {
    const { block } = phi;
    const above = block.dominator as Block;
    if (block.predecessors.length > PROVER_LIMITS.relationalJoinEdges) return [];
    const test =
      above.condition?.op === Op.Compare ? [above.condition.a as Value, above.condition.b as Value] : [];
    const { origins } = this.values.subject;
    const comparable = (value: Value): boolean =>
      isInteger(phi.type)
        ? isInteger(value.type)
        : value.type.shape === "pointer" && origins.of(value) === origins.of(phi);
    return [...new Set([...phi.args, ...test])]
      .filter(
        (value) =>
          value.op !== Op.Constant &&
          value.block !== block &&
          dominates(value.block, above) &&
          comparable(value),
      )
      .map((value) => this.numberOf(value))
      .filter((form) => !form.isConstant);
  }

  private begin(block: Block): Merge[] {
    const loop = isLoopHead(block);
    const merges = block.phis
      .filter(({ type }) => isInteger(type) || type.shape === "pointer")
      .map((phi): Merge => {
        const pointer = phi.type.shape === "pointer";
        const rooted = pointer && this.values.subject.origins.of(phi) === phi;
        return {
          phi,
          rooted,
          range: undefined,
          distances:
            rooted || loop ? [] : this.anchorsFor(phi).map((anchor) => ({ anchor, range: undefined })),
          stride: pointer && (!loop || this.allows(phi, Invariant.Aligned)) ? elementSize(phi.type) : 1n,
          residue: undefined,
          pointer: undefined,
          facts: undefined,
          maybeUnset: false,
          entry: ZERO,
          guesses: [],
        };
      });
    this.merges.set(block, merges);
    return merges;
  }

  private allows(phi: Value, guess: Invariant): boolean {
    return this.refuted?.has(guessKey(phi, guess)) === false;
  }

  private refute(key: string): void {
    if (this.refuted?.has(key) !== false) return;
    this.refuted.add(key);
    this.hasRefuted = true;
  }

  private isAligned({ stride, residue }: Merge, form: Linear): boolean {
    return (
      stride === 1n ||
      (form.factors.every((factor) => factor % stride === 0n) && modulo(form.constant, stride) === residue)
    );
  }

  /** The range of a form, with its sign settled by the facts where the atoms' ranges leave that open. */
  private refinedRange(form: Linear): Interval {
    const { low, high } = form.range;
    const { facts } = this.values;
    if (!form.isRelational || low >= 0n || high <= 0n) return { low, high };
    const opposite = form.times(-1n);
    if (facts.proves(form)) return { low: facts.proves(form.plus(-1n)) ? 1n : 0n, high };
    return { low, high: !facts.proves(opposite) ? high : facts.proves(opposite.plus(-1n)) ? -1n : 0n };
  }

  /** Takes in an edge into a block that the walk has not come to yet. */
  arrive(block: Block, position: number): void {
    for (const merge of this.merges.get(block) ?? this.begin(block)) {
      const arg = merge.phi.args[position];
      if (merge.phi.type.shape === "pointer") {
        const pointer = this.values.pointer(arg);
        merge.maybeUnset ||= pointer.base.maybeUnset;
        merge.pointer =
          merge.pointer && merge.pointer.within !== pointer.within ? pointer.base.start : pointer;
        if (merge.rooted) {
          merge.facts = joinArguments(merge.facts, pointerFacts(pointer, undefined));
          continue;
        }
      }
      const form = this.numberOf(arg);
      merge.entry = form;
      merge.range = join(merge.range, this.refinedRange(form));
      merge.residue ??= modulo(form.constant, merge.stride);
      if (!this.isAligned(merge, form)) [merge.stride, merge.residue] = [1n, 0n];
      for (const distance of merge.distances)
        distance.range = join(distance.range, this.refinedRange(form.minus(distance.anchor)));
    }
  }

  private defineRooted({ phi, facts: given, maybeUnset }: Merge, loop: boolean): void {
    const base = new Base(phi, undefined);
    const facts = given as ArgumentFacts;
    base.maybeUnset = maybeUnset;
    if (facts.nonnull && (!loop || (this.shapes.mayStayNonnull(phi) && this.allows(phi, Invariant.Nonnull))))
      base.nullness = Nullness.Nonnull;
    if (!loop && facts.live) base.life = Life.Throughout;
    if (!loop && facts.sure > 0n) base.extents.push(atLeast(facts.sure, undefined));
    if (!loop && facts.assumed > facts.sure) base.extents.push(atLeast(facts.assumed, "single-default"));
    else addDefaultExtent(this.values, base, "single-default");
    this.values.define(phi, base.start);
  }

  private define(merge: Merge, loop: boolean): Linear {
    const { phi, stride, pointer } = merge;
    const { values } = this;
    const widest = pointer ? ANY_OFFSET : rangeOfType(phi.type);
    const range = loop ? widest : pointer ? (merge.range as Interval) : inType(merge.range, widest);
    const form =
      range.low === range.high
        ? constantForm(range.low)
        : formOf(values.facts.newAtom(pointer ? ANY_OFFSET : range), stride, merge.residue);
    if (!pointer) values.define(phi, form);
    else {
      const within: Extent | undefined =
        !loop || this.allows(phi, Invariant.InArray) ? pointer.within : undefined;
      values.define(phi, new Pointer(pointer.base, form, within));
      if (!loop) this.assumeWithin(form, range);
    }
    for (const { anchor, range: distance } of merge.distances)
      this.assumeWithin(form.minus(anchor), distance as Interval);
    return form;
  }

  private assumeWithin(form: Linear, { low, high }: Interval): void {
    const worthKeeping = (bound: bigint): boolean =>
      form.atoms.length === 1 || (bound > -4096n && bound < 4096n);
    if (worthKeeping(low)) this.values.facts.assume(form.plus(-low));
    if (worthKeeping(high)) this.values.facts.assume(form.times(-1n).plus(high));
  }

  /** Gives the block's phis their values. `entries` edges have arrived. */
  enter(block: Block, entries: number): void {
    const merges = this.merges.get(block) ?? [];
    const loop = isLoopHead(block);
    const counters = merges.filter(({ rooted }) => !rooted);
    for (const merge of merges) if (merge.rooted) this.defineRooted(merge, loop);
    for (const merge of counters) this.define(merge, loop);
    if (!loop) return;
    // Only the dominator's values are sure to mean the same on the edges back.
    const fromAbove =
      entries === 1 &&
      block.predecessors[0] === block.dominator &&
      block.predecessors.every((from, index) => index === 0 || from.index >= block.index);
    const starts = new Map(counters.map((merge) => [merge.phi, fromAbove ? merge.entry : undefined]));
    for (const merge of counters)
      merge.guesses = guessesFor(this.values, this.shapes, merge.phi, merge.range as Interval, starts).filter(
        ({ key }) => this.refuted?.has(key) === false,
      );
    for (const merge of counters)
      for (const guess of merge.guesses)
        this.values.facts.assume(this.formOfGuess(merge.phi, guess, (phi) => phi));
  }

  private formOfGuess(
    phi: Value,
    { sign, rest, sibling }: LoopGuess,
    operand: (phi: Value) => Value,
  ): Linear {
    const own = rest.add(this.numberOf(operand(phi)), sign);
    return sibling ? own.add(this.numberOf(operand(sibling.phi)), sibling.factor) : own;
  }

  /** Tests the guesses on an edge into a block that the walk has already entered. */
  return(block: Block, position: number): void {
    const { values } = this;
    for (const merge of this.merges.get(block) ?? []) {
      const { phi } = merge;
      const [mine, next] = merge.pointer ? [values.pointer(phi), values.pointer(phi.args[position])] : [];
      if (mine && next && merge.rooted) {
        const claimed =
          (merge.facts as ArgumentFacts).nonnull &&
          this.shapes.mayStayNonnull(phi) &&
          this.allows(phi, Invariant.Nonnull);
        if (claimed && !pointerFacts(next, undefined).nonnull) this.refute(guessKey(phi, Invariant.Nonnull));
        continue;
      }
      if (mine?.within && mine.within !== next?.within) this.refute(guessKey(phi, Invariant.InArray));
      if (!this.isAligned(merge, this.numberOf(phi.args[position])))
        this.refute(guessKey(phi, Invariant.Aligned));
      for (const guess of merge.guesses)
        if (!values.facts.proves(this.formOfGuess(phi, guess, ({ args }) => args[position])))
          this.refute(guess.key);
    }
  }
}
