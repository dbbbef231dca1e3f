// What is known about each pointer: its base, and the extents that come with that.

import { type Field, isTableEntry, type Type } from "../../clang/declarations";
import { Kind, type NodeId } from "../../clang/nodes";
import type { PointerKind } from "../../infer/declared-kinds";
import { pointerBehind } from "../../ir/lower/places";
import { calleeOf, type IrFunction, isUnlistedBuiltin, Op, type Storage, type Value } from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import { rangeOfType } from "../domains/interval";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import { type Amount, Base, Grade, LARGEST_OBJECT, Life, Nullness, Pointer } from "../domains/pointers";
import { type CheckTerm, integerTerm, sizeTerm, valueTerm } from "../domains/terms";
import { amountOf } from "./amounts";
import { addDefaultExtent, addStringExtent, atLeast, endedExtent, sizedExtent } from "./extents";
import { inheritExtents, resultFromArgument } from "./library-results";
import { parameterPointer } from "./parameters";
import type { Values } from "./values";

function storageTerm(values: Values, { kind, declaration, node }: Storage): CheckTerm | undefined {
  if (declaration?.kind === "variable")
    return values.subject.body.foreign && kind === "local"
      ? undefined
      : { kind: "storage", variable: declaration };
  return (kind === "text" || kind === "literal") && values.canSave(node)
    ? { kind: "address", node }
    : undefined;
}

function storagePointer(values: Values, value: Value): Pointer {
  const storage = value.storage as Storage;
  const base = new Base(value, storageTerm(values, storage));
  const variable = value.op === Op.Allocate;
  // A weak or absolute symbol can be null, and only a definition here rules that out.
  const external = storage.kind === "static" || storage.kind === "function";
  const weak = storage.declaration?.attributes.some(
    ({ name }) => name.startsWith("weak") || name === "availability",
  );
  if (!weak) base.nullness = Nullness.Nonnull;
  base.life = storage.kind === "local" || storage.kind === "literal" ? Life.Scope : Life.Throughout;
  if (storage.kind === "text" && storage.type.inner.size === 1) {
    const length = `${values.ast.literal(storage.node)}\0`.indexOf("\0");
    if (length < storage.size) base.stringLength = constantForm(BigInt(length));
  }
  if (variable || storage.size >= 0) {
    const bytes: CheckTerm = variable ? { kind: "size", node: storage.node } : integerTerm(storage.size);
    const bounds = base.term && { start: base.term, bytes };
    const end = variable ? values.integer(value.a as Value) : constantForm(BigInt(storage.size));
    if (isTableEntry(storage.declaration)) base.extents.push(atLeast(end, undefined));
    // An empty object is a marker whose address is all that matters.
    else if (variable || storage.size > 0)
      base.extents.push({ grade: Grade.Exact, start: ZERO, end, bounds });
  } else if (external) addDefaultExtent(values, base, "declared-kind");
  return base.start;
}

function siblingTerm(values: Values, field: Field, node: NodeId): CheckTerm | undefined {
  const readable = values.canSave(node) && values.ast.kind(node) === Kind.Member && field.type.size <= 8;
  return readable ? { kind: "sibling", node, field } : undefined;
}

/** The value of the field `sibling` when `use`, a member's address or a load from it, is evaluated. */
function siblingAmount(values: Values, use: Value, sibling: Field): Amount {
  const { node, memory } = use;
  const record = values.pointer((use.op === Op.Load ? use.a?.a : use.a) as Value);
  const cell = { at: record.movedTo(record.offset.plus(BigInt(sibling.bitOffset / 8))), type: sibling.type };
  let form = memory && !sibling.type.volatile ? values.memory.integerIn(cell, memory) : undefined;
  if (!form) {
    form = values.facts.unknown(rangeOfType(sibling.type));
    if (memory) values.memory.noteCell(cell, memory, form);
  }
  const term = siblingTerm(values, sibling, node);
  return { form, term: term && sizeTerm(term, sibling.type.signed) };
}

function addSlotExtents(values: Values, base: Base, load: Value, kind: PointerKind<Field> | undefined): void {
  const { invariants } = values.subject.inference;
  const address = load.a as Value;
  if (address.op !== Op.Field || address.declaration !== load.declaration) return;
  const inferred =
    kind?.size || invariants.unsettled.has(load)
      ? undefined
      : invariants.sizes.get(address.declaration as Field);
  const size = kind?.size ?? inferred;
  if (size?.count && size.count.bitWidth === 0) {
    // Other units can break an invariant of a struct in a header, and with a runtime a guard does the job.
    const enforced = !inferred || (!values.subject.options.runtime && size.count.inMainFile);
    const bound =
      inferred && invariants.wrapping.has(address.declaration as Field) ? Grade.Outer : Grade.Declared;
    const [grade, count] = [enforced ? bound : Grade.Lower, siblingAmount(values, load, size.count)];
    const assumes = inferred ? "field-invariant" : "declared-kind";
    base.extents.push(sizedExtent(grade, ZERO, base.term, size, count, assumes));
  } else if (kind?.end && base.term) {
    const end = values.facts.unknown({ low: 0n, high: LARGEST_OBJECT });
    base.extents.push(endedExtent(base, end, siblingTerm(values, kind.end, load.node)));
  }
}

/** The elements of `main`'s `argv` are strings. */
function isProgramArgument(values: Values, load: Value): boolean {
  const { body, origins } = values.subject;
  return body.declaration.name === "main" && origins.of(load.a as Value) === body.parameters[1];
}

function loadedPointer(values: Values, load: Value): Pointer {
  const known = values.memory.pointerAt(load);
  if (known) return known;
  const { ast } = values;
  const { kinds } = values.subject.inference;
  const read = load.node >= 0 ? ast.parent(load.node) : -1;
  const base = new Base(
    load,
    values.canSave(read) && ast.kind(read) === Kind.Load ? valueTerm(read) : undefined,
  );
  const kind = kinds.ofSlot(load.declaration);
  if (kind?.nonnull) base.assumedNonnull = "declared-kind";
  if (kind?.string) addStringExtent(values, base, { assumes: "declared-kind" });
  else if (isProgramArgument(values, load)) addStringExtent(values, base, { trust: "system-api" });
  addSlotExtents(values, base, load, kind);
  if (!base.extentOf(Grade.Declared)) addDefaultExtent(values, base, "slot");
  values.memory.note(load, load);
  return base.start;
}

/** The end of a variable-length array's scope also ends the blocks that `alloca` made in it. */
function allocaLife({ locals }: IrFunction): Life {
  return locals.some(({ op, block }) => op === Op.Allocate && block.index >= 0)
    ? Life.Unknown
    : Life.Throughout;
}

function resultPointer(values: Values, call: Value): Pointer {
  const { allocators, kinds } = values.subject.inference;
  const result = call.contract?.result.kind === "pointer" ? call.contract.result : undefined;
  const argument = result && resultFromArgument(values, call, result);
  if (argument) return argument;
  const base = new Base(call, values.canSave(call.node) ? valueTerm(call.node) : undefined);
  if (result) inheritExtents(values, call, result, base);
  const declared = kinds.ofFunction(calleeOf(call))?.result;
  if (allocators.returnsNonnull(call)) base.nullness = Nullness.Nonnull;
  else if (declared?.nonnull) base.assumedNonnull = "declared-kind";
  if (declared?.string) addStringExtent(values, base, { assumes: "declared-kind" });
  else if (result?.string && call.type.inner.size === 1)
    addStringExtent(values, base, { trust: "library-spec" });

  const allocation = allocators.allocationOf(call);
  const bytes = allocation?.bytes && amountOf(values, call, allocation.bytes, "have");
  base.fromAllocator = allocation !== undefined || result?.null === "on-failure";
  if (allocation?.fresh) base.life = allocation.onStack ? allocaLife(values.subject.body) : Life.Fresh;
  if (isUnlistedBuiltin(call)) return base.start;
  if (!allocation || !bytes) addDefaultExtent(values, base, result ? "summary" : "single-default");
  else {
    const { origins } = values.subject;
    // After `if (realloc(p, n) == p)` the old pointer is used with the new size.
    const mayGrow =
      origins.compared.has(call) &&
      (origins.releases.has(call) || origins.escaped.has(call)) &&
      values.subject.body.sites.some(
        ({ instruction }) =>
          instruction.op === Op.Call && instruction !== call && origins.compared.has(instruction),
      );
    // An allocator may round up what it is asked for, and with a runtime the guard knows the true size.
    const onlyLeast =
      allocation.basis === "system" || (allocation.basis === "declared" && values.subject.options.runtime);
    const grade =
      onlyLeast || mayGrow ? Grade.Lower : allocation.basis === "exact" ? Grade.Exact : Grade.Declared;
    const bounds = base.term && bytes.term && { start: base.term, bytes: bytes.term };
    const assumes = grade === Grade.Exact ? undefined : "declared-kind";
    base.extents.unshift({ grade, start: ZERO, end: bytes.form, bounds, assumes });
  }
  return base.start;
}

function fieldPointer(values: Values, address: Value): Pointer {
  const record = values.pointer(address.a as Value);
  const offset = record.offset.plus(address.constant);
  const field = address.declaration as Field;
  const size = field.type.shape === "array" ? values.subject.inference.kinds.ofSlot(field)?.size : undefined;
  if (!size?.count || size.count.bitWidth > 0) return record.movedTo(offset);
  const count = siblingAmount(values, address, size.count);
  const start: CheckTerm | undefined = count.term && { kind: "address", node: address.node };
  return new Pointer(
    record.base,
    offset,
    sizedExtent(Grade.Declared, offset, start, size, count, "declared-kind"),
  );
}

function rawPointer(value: Value): Pointer {
  const base = new Base(value, undefined);
  base.raw = true;
  return base.start;
}

/** An index as wide as a pointer is added modulo the address space, so a huge one steps backwards. */
function indexForm(values: Values, index: Value): Linear {
  const form = values.integer(index);
  const { pointerBits } = values.ast;
  const span = 1n << BigInt(pointerBits);
  if (form.isConstant) return constantForm(BigInt.asIntN(pointerBits, form.constant));
  return form.lowest >= span / 2n ? form.plus(-span) : form;
}

/** A step that may be a rebase keeps its object's bounds, unless its ends suggest that it is one. */
function leavesObject(values: Values, { base }: Pointer, { distance }: Value): boolean {
  if (!distance) return false;
  const { to, from, merged, bits } = distance;
  // The callers may pass the old block beside the cursor, as a pointer or as a number.
  const given = values.givenFor(base.value);
  if (given?.outer && (given.aliased || !from) && bits >= values.ast.pointerBits) return true;
  if (!to || !from) return false;
  // The walk may not have come to these ends.
  if (merged) return values.subject.origins.of(from) === base.value;
  const [target, source] = [values.pointer(to), values.pointer(from)];
  if (target.base === source.base) return false;
  // After a join or a search, the cursor and the old block may have different bases.
  return source.base === base || (target.base.fromAllocator && target.offset.isZero);
}

function elementPointer(values: Values, element: Value): Pointer {
  const start = element.a as Value;
  const fromNothing = start.op === Op.Constant && values.ast.kind(element.node) === Kind.Binary;
  if (fromNothing && pointerBehind(values.ast, element.node) === element.node) return rawPointer(element);
  const pointer = values.pointer(start);
  if (leavesObject(values, pointer, element)) return new Base(element, undefined).start;
  const offset = pointer.offset.add(indexForm(values, element.b as Value).times(element.constant));
  return pointer.movedTo(
    offset.atoms.length < PROVER_LIMITS.formLength ? offset : values.facts.unknown(offset.range),
  );
}

export function evaluatePointer(values: Values, value: Value): Pointer {
  switch (value.op) {
    case Op.Address:
    case Op.Allocate:
      return storagePointer(values, value);
    case Op.Field:
      return fieldPointer(values, value);
    case Op.Element:
      return elementPointer(values, value);
    case Op.Parameter:
      return parameterPointer(values, value);
    case Op.Load:
      return loadedPointer(values, value);
    case Op.ToPointer:
    case Op.VaArg:
      return rawPointer(value);
    case Op.Constant: {
      const pointer = rawPointer(value);
      pointer.base.raw = value.constant !== 0n;
      pointer.base.nullness = value.constant === 0n ? Nullness.Null : Nullness.Nonnull;
      pointer.base.nullAt = value.node;
      return pointer;
    }
    default:
      return value.op === Op.Call && value.type.shape === "pointer"
        ? resultPointer(values, value)
        : otherPointer(values, value);
  }
}

function otherPointer(values: Values, value: Value): Pointer {
  const base = new Base(value, undefined);
  const { shape, size }: Type = value.type;
  if (value.op === Op.Unset) base.maybeUnset = !values.subject.options.zeroInit;
  if (shape === "record" && size > 0) {
    // The bytes of a struct value.
    base.nullness = Nullness.Nonnull;
    base.life = Life.Throughout;
    base.extents.push(atLeast(BigInt(size), undefined));
  } else addDefaultExtent(values, base, "single-default");
  return base.start;
}
