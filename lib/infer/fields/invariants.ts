// Counted fields: a pointer field whose allocation always has as many elements as a sibling field says.

import { type Declaration, type Field, fieldsOf, isInteger } from "../../clang/declarations";
import { type IrUnit, isStore, isZero, Op, type Value } from "../../ir/model";
import type { LibraryTerm } from "../../library";
import { append } from "../../support/collections";
import { INFERENCE_LIMITS } from "../../support/limits";
import { type Affine, affineOf, constantAffine, scaled } from "../affine";
import type { Allocators } from "../allocators";
import { elementSize, type Size } from "../declared-kinds";
import { Effect, effectOfContract } from "../effects";
import { punnedFields } from "./punning";
import { overwrittenRecords } from "./slots";

const COMPUTED = new Set([Op.Arithmetic, Op.Compare, Op.Convert, Op.Field, Op.Element, Op.Load]);

/** A pointer field and its count, in either order. */
type Pair = readonly [Field, Field];

/** Whether the instruction may write more than the place that it names, or not come back. */
function isOpaque(value: Value): boolean {
  const { op, contract, args } = value;
  if (op !== Op.Call) return op === Op.Asm || op === Op.Atomic || (isStore(value) && op !== Op.Store);
  if (!contract || contract.synchronises || effectOfContract(contract) & Effect.Diverges) return true;
  return !contract.pure && !contract.mayRelease && args.some(({ type }) => type.shape === "pointer");
}

/** Whether a later instruction of its block would read what the load did, if no pointer leads to the pair's fields. */
function holdsUntil(load: Value, later: Value, pair: Pair): boolean {
  if (load.block !== later.block) return false;
  const isNamed = load.a?.op === Op.Field || load.a?.op === Op.Address;
  const mayChange = (value: Value): boolean => {
    if (value.op !== Op.Store) return isOpaque(value);
    const field = fieldAt(value.a);
    return (
      field?.record !== pair[0].record || field === fieldAt(load.a) || !(isNamed || pair.includes(field))
    );
  };
  return !between(load, later).some(mayChange);
}

function between(a: Value, b: Value): Value[] {
  return a.block.instructions.filter(({ id }) => (id - a.id) * (id - b.id) < 0);
}

/** Whether two values are the same, or are read from the same place by the same path. */
function sameValue(a: Value | undefined, b: Value | undefined, pair: Pair): boolean {
  if (a === b) return true;
  if (
    !a ||
    !b ||
    a.op !== b.op ||
    a.declaration !== b.declaration ||
    a.constant !== b.constant ||
    a.operator !== b.operator ||
    a.type.bits !== b.type.bits ||
    a.type.signed !== b.type.signed
  )
    return false;
  if (a.op === Op.Constant) return true;
  if (a.op === Op.Load && (a.type.volatile || (a.memory !== b.memory && !holdsUntil(a, b, pair))))
    return false;
  return COMPUTED.has(a.op) && sameValue(a.a, b.a, pair) && sameValue(a.b, b.b, pair);
}

/** A conversion that leaves as it is any count that an allocation can have. */
function keepsCount({ op, type, a }: Value): boolean {
  if (op !== Op.Convert) return false;
  const from = (a as Value).type;
  return type.bits >= 64 || type.bits > from.bits || (type.bits === from.bits && from.signed);
}

/** A conversion that turns a negative number into a size that an allocation can have. */
function dropsSign({ op, type, a }: Value): boolean {
  return op === Op.Convert && (a as Value).type.signed && !type.signed && type.bits < 64;
}

function fieldAt(address: Value | undefined): Field | undefined {
  return address?.op === Op.Field ? (address.declaration as Field) : undefined;
}

function recordOf(access: Value): Value | undefined {
  return access.a?.a;
}

/** The nearest store to `field` of the same object, in the same block, with no call of the program between. */
function neighbour(store: Value, field: Field, direction: 1 | -1): Value | undefined {
  const { instructions } = store.block;
  const position = instructions.indexOf(store);
  const pair: Pair = [field, fieldAt(store.a) as Field];
  for (let distance = 1; distance < INFERENCE_LIMITS.storeDistance; distance++) {
    const other = instructions[position + direction * distance] as Value | undefined;
    if (
      !other ||
      other.op === Op.Asm ||
      (other.op === Op.Call && !other.contract && !other.type.holdsPointers)
    )
      break;
    if (
      other.op === Op.Store &&
      fieldAt(other.a) === field &&
      sameValue(recordOf(other), recordOf(store), pair)
    )
      return other;
  }
  return undefined;
}

/** How many stores lead away from this one, to `field` and to its own field by turns. */
function alternations(store: Value, field: Field, direction: 1 | -1): number {
  const fields = [field, fieldAt(store.a) as Field];
  let count = 0;
  for (let at = neighbour(store, field, direction); at && count < INFERENCE_LIMITS.storeRun; count++)
    at = neighbour(at, fields[(count + 1) % 2], direction);
  return count;
}

/** The store to `field` that goes with this one. Where pairs follow each other, it may be the earlier neighbour. */
export function groupedStore(store: Value, field: Field): Value | undefined {
  const [before, after] = [alternations(store, field, -1), alternations(store, field, 1)];
  if (before === INFERENCE_LIMITS.storeRun || after === INFERENCE_LIMITS.storeRun) return undefined;
  return neighbour(store, field, after === 0 || (before % 2 === 1 && after % 2 === 0) ? -1 : 1);
}

/** Whether an instruction between a pair's stores may see one without the other, or leave the struct so. */
function showsHalfPair(value: Value, pair: Pair): boolean {
  if (value.op === Op.Store) return pair.some((field) => field === fieldAt(value.a));
  return value.op === Op.Load ? value.type.shape === "record" : isOpaque(value);
}

/** Whether the instruction takes the address in `a` no further than the member that it is in. */
function staysInMember(value: Value): boolean {
  const { op, a, type } = value;
  const member = fieldAt(a)?.type;
  if (op === Op.Load || op === Op.Field) return true;
  if (op === Op.Element) return !member || member.shape === "array";
  return isStore(value) && (!member || member.shape === "array" || type.size === member.size);
}

export class Invariants {
  readonly sizes = new Map<Declaration, Size<Field>>();
  /** Loads between two stores of a group, when the invariant does not hold. */
  readonly unsettled = new Set<Value>();
  /** Pointers whose allocation's size may have wrapped, so that the count is only the most that they hold. */
  readonly wrapping = new Set<Declaration>();
  private readonly stores = new Map<Field, Value[]>();
  /** Fields that something changes out of our sight. */
  private readonly exposed = new Set<Field>();
  private readonly exposedRecords = new Set<Field["record"]>();

  constructor(
    private readonly unit: IrUnit,
    private readonly allocators: Allocators,
  ) {
    for (const value of unit.initialisers) this.scan(value);
    for (const body of unit.functions) for (const value of body.values) this.scan(value);
    for (const [pointer, stores] of this.stores) {
      if (
        pointer.type.shape !== "pointer" ||
        pointer.system ||
        pointer.record.union ||
        pointer.record.members.length > INFERENCE_LIMITS.fields ||
        this.exposedRecords.has(pointer.record) ||
        this.exposed.has(pointer)
      )
        continue;
      const allocations = stores.filter((store) => !isZero(store.b));
      if (
        allocations.length === 0 ||
        !allocations.every((store) => allocators.allocationOf(store.b as Value)?.bytes)
      )
        continue;
      for (const count of fieldsOf(pointer.record)) {
        const size =
          isInteger(count.type) &&
          count.bitWidth === 0 &&
          !this.exposed.has(count) &&
          this.infer(pointer, count, allocations);
        if (size) this.sizes.set(pointer, size);
      }
    }
    if (this.sizes.size > 0) for (const field of punnedFields(unit, allocators)) this.sizes.delete(field);
  }

  private scan(value: Value): void {
    const field = fieldAt(value.a);
    if (value.a && !staysInMember(value)) this.expose(value.a);
    if (field && value.op === Op.Store) append(this.stores, field, value);
    else if (field && value.op !== Op.Load) this.exposed.add(field);
    if (value.b) this.expose(value.b);
    if (value.args.length === 0) return;
    for (const arg of value.args) this.expose(arg);
    for (const record of overwrittenRecords(this.unit, value))
      for (const each of fieldsOf(record)) this.exposed.add(each);
  }

  /** A pointer to a member may roam over the structs around it. */
  private expose(pointer: Value): void {
    for (let step = pointer; step.op === Op.Field || step.op === Op.Element; step = step.a as Value) {
      const record = fieldAt(step)?.record;
      if (record) this.exposedRecords.add(record);
    }
  }

  /** The allocation's size in terms of the count: `isCount` tells the values that equal it. */
  private sizeOf(term: LibraryTerm, call: Value, isCount: (value: Value) => boolean): Affine | undefined {
    if (term.kind === "constant") return constantAffine(BigInt(term.value));
    if (term.kind === "argument")
      return affineOf(
        call.args[term.index],
        (value) => value.op !== Op.Constant && (dropsSign(value) || isCount(value)),
      );
    if (term.kind !== "multiply") return undefined;
    const [left, right] = [this.sizeOf(term.left, call, isCount), this.sizeOf(term.right, call, isCount)];
    if (!left || !right || (left.variable && right.variable)) return undefined;
    return left.variable ? scaled(left, right.constant) : scaled(right, left.constant);
  }

  private establishes(store: Value, count: Field, size: Size<Field>): boolean {
    const call = store.b as Value;
    const pair: Pair = [fieldAt(store.a) as Field, count];
    const partner = groupedStore(store, count);
    const stored = partner?.b && keepsCount(partner.b) ? partner.b.a : partner?.b;
    const readsCount = (value: Value): boolean =>
      value.op === Op.Load &&
      fieldAt(value.a) === count &&
      sameValue(recordOf(value), recordOf(store), pair) &&
      (partner ? partner.id < value.id && partner.block === value.block : holdsUntil(value, store, pair));
    const isCount = (value: Value): boolean =>
      value === stored ||
      readsCount(value) ||
      (dropsSign(value) && sameValue(value, partner?.b, pair)) ||
      (value.op !== Op.Load && value.op !== Op.Arithmetic && sameValue(value, stored, pair));
    const bytes = this.sizeOf(this.allocators.allocationOf(call)?.bytes as LibraryTerm, call, isCount);
    if (!bytes?.variable)
      return stored?.op === Op.Constant && bytes?.constant === stored.constant * size.unit + size.extra;
    // A signed sum that wraps is negative, and no allocation is that large.
    const failsIfWrapped = bytes.scale === 1n && bytes.variable.type.signed;
    // With -1 for `n`, a block of `n + 1` elements is empty, and an unsigned count is huge.
    const mayBeNegative = bytes.variable.type.signed && !count.type.signed && bytes.constant > 0n;
    if ((bytes.most !== undefined && !failsIfWrapped) || mayBeNegative) this.wrapping.add(pair[0]);
    return isCount(bytes.variable) && bytes.scale === size.unit && bytes.constant === size.extra;
  }

  private infer(pointer: Field, count: Field, allocations: readonly Value[]): Size<Field> | undefined {
    const groups = (this.stores.get(count) ?? []).map(
      (store) => [store, groupedStore(store, pointer)] as const,
    );
    // A count that changes alone, such as a length, is not the allocation's size.
    if (
      groups.length === 0 ||
      groups.some(
        ([store, partner]) => !partner || (!isZero(partner.b) && groupedStore(partner, count) !== store),
      )
    )
      return undefined;
    // So must each allocation be the one that its count goes with.
    const partners = new Set(groups.map(([, partner]) => partner));
    if (allocations.some((store) => groupedStore(store, count) && !partners.has(store))) return undefined;
    const element = elementSize(pointer.type);
    const candidates = [element, 1n].flatMap((unit) => [0n, unit].map((extra) => ({ count, unit, extra })));
    const size = candidates.find((candidate) =>
      allocations.every((store) => this.establishes(store, count, candidate)),
    );
    if (!size) return undefined;
    const torn = (groups as [Value, Value][]).flatMap(([store, partner]) => between(store, partner));
    if (torn.some((value) => showsHalfPair(value, [pointer, count]))) return undefined;
    for (const value of torn) if (value.op === Op.Load) this.unsettled.add(value);
    return size;
  }
}
