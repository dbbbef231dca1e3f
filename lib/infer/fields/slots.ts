// What fields, variables and results hold, judged over every store in the unit. Other units may store
// anything, so this explains rows, but never removes a guard.

import { type Declaration, type Field, fieldsOf, type Type } from "../../clang/declarations";
import { Kind, Operator } from "../../clang/nodes";
import {
  argumentNode,
  type IrFunction,
  type IrUnit,
  isStore,
  isUnlistedBuiltin,
  Op,
  rootOf,
  type Value,
} from "../../ir/model";
import type { LibraryTerm } from "../../library";
import { append } from "../../support/collections";
import { INFERENCE_LIMITS } from "../../support/limits";
import type { Allocators } from "../allocators";

/** The bytes that a pointer to one object of the type promises. A struct may stop short of its last array. */
export function objectWidth(type: Type): number {
  const last = type.shape === "record" && !type.union ? fieldsOf(type).at(-1) : undefined;
  if (last?.type.shape === "array" && last.type.count <= 1) return Math.max(last.bitOffset / 8, 1);
  return Math.max(type.size, 1);
}

/** The least that a size such as `sizeof *p + n` can be, if no part of it is negative. */
function constantPart(size: Value): number {
  if (size.op === Op.Constant) return size.constant < 2n ** 31n ? Math.max(Number(size.constant), 0) : 0;
  if (size.op === Op.Convert) return constantPart(size.a as Value);
  return size.operator === Operator.Add ? constantPart(size.a as Value) + constantPart(size.b as Value) : 0;
}

function leastBytes(size: LibraryTerm, call: Value): number {
  if (size.kind === "constant") return size.value;
  if (size.kind === "argument") return constantPart(call.args[size.index]);
  return size.kind === "multiply" ? leastBytes(size.left, call) * leastBytes(size.right, call) : 0;
}

/** A field, a variable, a function's result, a parameter, a phi, or every unnamed place of one pointer type. */
type Slot = Declaration | Value | string;

interface Flow {
  readonly slot: Slot;
  readonly width: number;
  readonly value: Value;
}

/** The record that a call's argument points to, under its casts. */
export function pointedRecord(unit: IrUnit, call: Value, index: number): Type | undefined {
  const { ast } = unit;
  let node = argumentNode(ast, call, index);
  if (node < 0) return undefined;
  while (ast.kind(node) === Kind.Cast && ast.type(node).inner.shape !== "record") node = ast.lastChild(node);
  const { shape, inner } = ast.type(node);
  return shape === "pointer" ? recordsIn(inner)[0] : undefined;
}

/** The record that a type is, or is an array of, and then those inside it. */
function recordsIn(type: Type): Type[] {
  if (type.shape === "array") return recordsIn(type.inner);
  return type.shape === "record" ? [type, ...fieldsOf(type).flatMap((field) => recordsIn(field.type))] : [];
}

/** The records that the library fills with bytes that may be anything. */
export function overwrittenRecords(unit: IrUnit, call: Value): Type[] {
  const { contract } = call;
  if (!contract || contract.fills) return [];
  return contract.parameters.flatMap(({ access, effect }, index) => {
    const record =
      (access === "write" || access === "update") && !effect ? pointedRecord(unit, call, index) : undefined;
    const copied = contract.copies && pointedRecord(unit, call, contract.copies.from);
    return record && record.members[0] !== copied?.members[0] ? recordsIn(record) : [];
  });
}

/** The pointers that a store to this address may set too, as members of the same union. */
function overlaidPointers(address: Value | undefined): Field[] {
  if (address?.op !== Op.Field && address?.op !== Op.Element) return [];
  const { record } = address.op === Op.Field ? (address.declaration as Field) : {};
  return [...(record?.union ? pointersIn(record) : []), ...overlaidPointers(address.a)];
}

/** The pointers that `*(T **)record = …` may set. */
function pointersBehindCast({ type, storage }: Value): Field[] {
  return pointersIn(storage?.type ?? type.inner);
}

function pointersIn(type: Type): Field[] {
  if (type.shape === "array") return pointersIn(type.inner);
  if (type.shape !== "record") return [];
  return fieldsOf(type).flatMap((field) => (field.type.shape === "pointer" ? field : pointersIn(field.type)));
}

/** Whether the instruction uses the address in `a` only to reach a slot by its name. */
function keepsAddress(value: Value): boolean {
  if (value.op === Op.Load || isStore(value)) return value.declaration !== undefined;
  return value.op === Op.Field || value.op === Op.Element || value.op === Op.Enter || value.op === Op.Leave;
}

export class Slots {
  /** These may hold a pointer to less than one object. */
  private readonly demoted = new Set<Slot>();
  /** A slot whose address is handed out shares what it holds with the unnamed places of its type, named here. */
  private readonly addressTaken = new Map<Slot, string>();
  private readonly passed = new Map<Value, Value[]>();

  constructor(
    private readonly unit: IrUnit,
    private readonly allocators: Allocators,
  ) {
    const flows: Flow[] = [];
    for (const value of unit.initialisers) this.collect(value, undefined, flows);
    for (const body of unit.functions) for (const value of body.values) this.collect(value, body, flows);
    for (const { slot, width, value } of flows.filter(
      (flow) => typeof flow.slot === "string" || !("op" in flow.slot),
    ))
      for (const argument of this.argumentsFor(value)) flows.push({ slot, width, value: argument });
    for (let changed = true; changed; flows.reverse()) {
      const before = this.demoted.size;
      for (const { slot, width, value } of flows)
        if (!this.demoted.has(slot) && this.assuredBytes(value) < width) this.demoted.add(slot);
      for (const [slot, type] of this.addressTaken) if (this.demoted.has(slot)) this.demoted.add(type);
      changed = this.demoted.size > before;
    }
  }

  /** A parameter keeps its default width whatever is passed, but where it is stored, so is what was passed. */
  private argumentsFor(parameter: Value): Set<Value> {
    const found = new Set(this.passed.get(parameter));
    for (const argument of found) for (const each of this.passed.get(argument) ?? []) found.add(each);
    return found;
  }

  private collect(value: Value, body: IrFunction | undefined, flows: Flow[]): void {
    if (value.op === Op.Phi && value.type.shape === "pointer") {
      const width = objectWidth(value.type.inner);
      for (const arg of value.args) flows.push({ slot: value, width, value: arg });
    } else if (value.op === Op.Store && value.type.shape === "pointer") {
      const slot = value.declaration ?? value.type.name;
      flows.push({ slot, width: objectWidth(value.type.inner), value: value.b as Value });
      for (const sibling of [...overlaidPointers(value.a), ...pointersBehindCast(value.a as Value)])
        flows.push({ slot: sibling, width: objectWidth(sibling.type.inner), value: value.b as Value });
    } else if (value.op === Op.Atomic) {
      const { declaration, storage, type } = value.a as Value;
      const slot = storage?.declaration ?? declaration ?? type.inner.name;
      for (const arg of value.args)
        if (arg.type.shape === "pointer")
          flows.push({ slot, width: objectWidth(arg.type.inner), value: arg });
    } else if (value.op === Op.Return && value.a && body?.declaration.type.inner.shape === "pointer") {
      flows.push({
        slot: body.declaration,
        width: objectWidth(body.declaration.type.inner.inner),
        value: value.a,
      });
    } else if (value.op === Op.Call) {
      for (const record of overwrittenRecords(this.unit, value))
        for (const field of fieldsOf(record)) this.demoted.add(field);
      value.calledBody?.parameters.forEach((parameter, index) => {
        if (value.args[index]?.type.shape === "pointer") append(this.passed, parameter, value.args[index]);
      });
    }
    if (value.a && !keepsAddress(value)) this.noteAddressTaken(value.a);
    if (value.b) this.noteAddressTaken(value.b);
    for (const arg of value.args) this.noteAddressTaken(arg);
  }

  private noteAddressTaken(pointer: Value): void {
    let address = pointer;
    while (address.op === Op.Element) address = address.a as Value;
    const slot = address.op === Op.Field ? address.declaration : address.storage?.declaration;
    if (!slot) return;
    let { type } = slot;
    while (type.shape === "array") type = type.inner;
    if (type.shape === "pointer") this.addressTaken.set(slot, type.name);
  }

  private slotOf(value: Value): Slot | undefined {
    if (value.op === Op.Load) return value.declaration ?? value.type.name;
    if (value.op === Op.Call) return value.calledBody?.declaration;
    return value.op === Op.Phi || value.op === Op.Parameter ? value : undefined;
  }

  /** Whether the unit stores a pointer to less than one object where this value comes from. */
  private isDemoted(value: Value): boolean {
    const slot = this.slotOf(value);
    return (
      slot !== undefined &&
      (this.demoted.has(slot) || (this.addressTaken.has(slot) && this.demoted.has(value.type.name)))
    );
  }

  /** How many bytes follow the pointer unless it is null, if callers and other units keep to the defaults. */
  assuredBytes(pointer: Value, depth = 0): number {
    if (depth === INFERENCE_LIMITS.chain) return 0;
    switch (pointer.op) {
      case Op.Constant:
        return pointer.constant === 0n ? Number.POSITIVE_INFINITY : 0;
      case Op.Unset:
        return Number.POSITIVE_INFINITY;
      case Op.Address: {
        const { size, type } = pointer.storage as NonNullable<Value["storage"]>;
        return size >= 0 ? size : objectWidth(type.shape === "array" && type.size < 0 ? type.inner : type);
      }
      case Op.Field:
        return Math.max(this.assuredBytes(pointer.a as Value, depth + 1) - Number(pointer.constant), 0);
      case Op.Element: {
        const index = pointer.b as Value;
        const offset = index.op === Op.Constant ? Number(index.constant * pointer.constant) : -1;
        return offset < 0 || rootOf(pointer).op === Op.Constant
          ? 0
          : Math.max(this.assuredBytes(pointer.a as Value, depth + 1) - offset, 0);
      }
      case Op.Call:
        return this.bytesReturned(pointer);
      case Op.Parameter:
      case Op.Load:
      case Op.Phi:
        return this.isDemoted(pointer) ? 0 : objectWidth(pointer.type.inner);
      default:
        return 0;
    }
  }

  private bytesReturned(call: Value): number {
    if (isUnlistedBuiltin(call)) return 0;
    const bytes = this.allocators.allocationOf(call)?.bytes;
    if (bytes) return leastBytes(bytes, call);
    const passedBack = this.allocators.argumentReturned(call);
    if (passedBack) return this.assuredBytes(passedBack);
    // An unseen function that returns `void *` and is given a size, such as an allocator hook, is taken to honour it.
    const sizes =
      call.type.inner.shape === "void" && !call.contract && !call.calledBody
        ? call.args.filter(({ type }) => type.shape === "integer")
        : [];
    return Math.max(this.isDemoted(call) ? 0 : objectWidth(call.type.inner), ...sizes.map(constantPart));
  }
}
