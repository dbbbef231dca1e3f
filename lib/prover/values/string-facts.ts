// What is known of where strings end. A string's length is the distance to the first zero character in memory as it
// is, whatever object that lies in: so a length that does not fit the object is an unterminated string.

import type { Type } from "../../clang/declarations";
import { Kind } from "../../clang/nodes";
import { isZero, Op, touchesBitField, type Value } from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import { type Amount, type Base, LARGEST_OBJECT, Nullness, type Pointer } from "../domains/pointers";
import type { CheckTerm } from "../domains/terms";
import type { Evaluator, Memory } from "./memory";

export interface StringFact {
  /** In characters. */
  readonly length: Linear;
  /** A state of memory in which it held. */
  readonly memory: Value;
  /** It holds only where this call is known to have succeeded. */
  readonly ifSucceeded?: Value;
  /** How a check gets the length without measuring again. */
  readonly term?: CheckTerm;
  /** A guard has passed the whole string. */
  readonly guarded?: boolean;
}

interface Terminator {
  readonly offset: Linear;
  readonly memory: Value;
}

const CHARACTER = { shape: "integer", signed: true, bits: 8, size: 1 } as Type;
/** Everything from an offset on. */
const REST = { shape: "array", size: Number.POSITIVE_INFINITY } as Type;

const keyOfString = ({ key }: Pointer, unit: number): string => `${key} ${unit}`;

/** The characters of the string literal that a pointer is in, from there on, without the terminator. */
export function literalAt({ ast }: Evaluator, { base, offset }: Pointer, unit: number): string | undefined {
  const { storage } = base.value;
  if (storage?.kind !== "text" || ast.kind(storage.node) !== Kind.Text || storage.type.inner.size !== unit)
    return undefined;
  const text = ast.literal(storage.node);
  const start = Number(offset.constant) / unit;
  return offset.isConstant && Number.isInteger(start) && start >= 0 && start <= text.length
    ? text.slice(start).split("\0", 1)[0]
    : undefined;
}

export class StringFacts {
  private readonly strings = new Map<string, StringFact | undefined>();
  /** The zero byte stored last in each object, which outlasts stores elsewhere in it. */
  private readonly terminators = new Map<Base, Terminator | undefined>();
  /** The lengths that each call's terms mean, by argument. */
  readonly atCalls = new Map<Value, Amount[]>();

  constructor(
    private readonly values: Evaluator,
    private readonly memory: Memory,
  ) {}

  note(pointer: Pointer, unit: number, fact: StringFact): void {
    this.values.facts.remember(this.strings, keyOfString(pointer, unit), fact);
  }

  /** A new length, of which only these bounds are known. The upper one must not be negative. */
  between(least: bigint, most?: Linear): Linear {
    const length = this.values.facts.unknown({ low: least, high: LARGEST_OBJECT });
    if (most) this.values.facts.assumeAtMost(length, most);
    return length;
  }

  private succeeded(call: Value): boolean {
    return call.type.shape === "pointer"
      ? this.values.pointer(call).base.nullness === Nullness.Nonnull
      : this.values.facts.proves(this.values.integer(call));
  }

  private noted(pointer: Pointer, unit: number, memory: Value): StringFact | undefined {
    const fact = this.strings.get(keyOfString(pointer, unit));
    if (!fact || (fact.ifSucceeded && !this.succeeded(fact.ifSucceeded))) return undefined;
    return this.memory.stillHolds({ at: pointer, type: REST }, memory, fact.memory) ? fact : undefined;
  }

  terminatorOf(base: Base, memory: Value): Linear | undefined {
    const known = this.terminators.get(base);
    return known &&
      this.memory.stillHolds({ at: base.start.movedTo(known.offset), type: CHARACTER }, memory, known.memory)
      ? known.offset
      : undefined;
  }

  noteTerminator(base: Base, offset: Linear, memory: Value): void {
    this.values.facts.remember(this.terminators, base, { offset, memory });
  }

  private narrowLength(pointer: Pointer, memory: Value): Linear {
    const { facts } = this.values;
    const { base, offset } = pointer;
    const whole =
      base.value.storage?.kind === "text"
        ? base.stringLength
        : offset.isZero
          ? undefined
          : this.noted(pointer.movedTo(ZERO), 1, memory)?.length;
    if (whole && facts.proves(offset) && facts.provesAtMost(offset, whole)) return whole.minus(offset);

    let least = 0n;
    for (; least < PROVER_LIMITS.stringCells; least++) {
      const character = this.memory.integerIn(
        { at: pointer.movedTo(offset.plus(least)), type: CHARACTER },
        memory,
      );
      if (character?.isZero) return constantForm(least);
      if (!character || (character.lowest <= 0n && character.highest >= 0n)) break;
    }
    return this.between(least);
  }

  /** The length of a narrow string, if anything has asked about it or stored it. */
  known(pointer: Pointer, memory: Value): Linear | undefined {
    const literal = literalAt(this.values, pointer, 1);
    return literal === undefined
      ? this.noted(pointer, 1, memory)?.length
      : constantForm(BigInt(literal.length));
  }

  /** The string at `pointer` in the given state of memory. Asking again gives the same length while it lasts. */
  at(pointer: Pointer, unit: number, memory: Value): StringFact {
    const literal = literalAt(this.values, pointer, unit);
    if (literal !== undefined) return { length: constantForm(BigInt(literal.length)), memory };
    if (this.values.facts.blind) return { length: this.between(0n), memory };
    let fact = this.noted(pointer, unit, memory);
    if (!fact) {
      fact = { length: unit === 1 ? this.narrowLength(pointer, memory) : this.between(0n), memory };
      this.note(pointer, unit, fact);
    }
    const { facts } = this.values;
    const terminator = unit === 1 && !fact.length.isConstant && this.terminatorOf(pointer.base, memory);
    if (terminator && facts.provesAtMost(pointer.offset, terminator))
      facts.assumeAtMost(fact.length, terminator.minus(pointer.offset));
    return fact;
  }

  /** `change` has copied `count` characters from a string of this length. */
  noteCopy(to: Pointer, unit: number, length: Linear, count: Linear, change: Value): void {
    const { facts } = this.values;
    if (facts.provesBelow(length, count)) this.note(to, unit, { length, memory: change });
    else if (facts.provesAtMost(count, length) && count.lowest > 0n && count.lowest < LARGEST_OBJECT)
      this.note(to, unit, { length: this.between(count.lowest), memory: change });
  }

  /** `change` has set `bytes` bytes to zero. */
  noteZeros(to: Pointer, bytes: Linear, change: Value): void {
    if (!this.values.facts.proves(bytes.plus(-1n))) return;
    this.note(to, 1, { length: ZERO, memory: change });
    this.noteTerminator(to.base, to.offset.add(bytes).plus(-1n), change);
  }

  /** Learns from a store, or from what initialises an array. */
  afterStore(store: Value): void {
    const { type, b: source } = store;
    if (type.volatile || type.atomic) return;
    if (store.op === Op.Store) {
      if (type.size !== 1 || touchesBitField(store) || !isZero(source)) return;
      const { base, offset } = this.values.pointer(store.a as Value);
      // A zero further on ends more of the object's strings.
      const further = this.terminatorOf(base, store);
      if (!further || !this.values.facts.provesAtMost(offset, further))
        this.noteTerminator(base, offset, store);
      return;
    }
    if (type.shape !== "array" || type.inner.shape !== "integer" || type.size <= 0) return;
    const to = this.values.pointer(store.a as Value);
    const unit = type.inner.size;
    if (store.op === Op.Clear) return void this.noteZeros(to, constantForm(BigInt(type.size)), store);
    const from = this.values.pointer(source as Value);
    const literal = literalAt(this.values, from, unit);
    if (literal === undefined) return;
    const count = constantForm(BigInt(type.count));
    this.noteCopy(to, unit, constantForm(BigInt(literal.length)), count, store);
    if (this.values.ast.literal(from.base.value.storage?.node as number).length < type.count)
      this.noteTerminator(to.base, to.offset.add(count.times(BigInt(unit))).plus(-1n), store);
  }
}
