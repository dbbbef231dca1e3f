// Lvalues: their addresses, and the sites at which they touch memory.
import type { Ast } from "../../clang/ast";
import {
  type Field,
  type FunctionDeclaration,
  isAggregate,
  isInteger,
  type Type,
  type Variable,
} from "../../clang/declarations";
import { Flag, Kind, NO_NODE, type NodeId, Operator } from "../../clang/nodes";
import type { Builder } from "../builder";
import { POINTER, SIZE, VOID } from "../integers";
import { fixedLength, mayBeShorter } from "../lengths";
import { Op, type Site, type Value } from "../model";
import type { Register } from "../ssa";
import { isRegister } from "../survey";
import { lowerOpaque, lowerValue } from "./expressions";
import { lowerCompoundLiteral } from "./initialisers";

export const enum Use {
  /** Only its address is wanted, which is never checked. */
  Address = 0,
  Read = 1,
  Write = 2,
  Update = 3,
}

export class Lvalue {
  register: Register | undefined = undefined;
  /** The field or variable that holds it, or the array that it is an element of. */
  slot: Field | Variable | undefined = undefined;
  /** It is a lane of a vector, and stands for the whole. */
  whole: Type | undefined = undefined;
  /** The index of such a lane, if it can change memory. It runs once the whole has been found. */
  guardedAfter: NodeId = NO_NODE;
  /** The last step that no declaration keeps in bounds, if there is one. */
  unbounded: NodeId = NO_NODE;
  indexed = false;
  pointerNode: NodeId = NO_NODE;
  element: Value | undefined = undefined;
  indexNode: NodeId = NO_NODE;
  alignment = 1;
  residue = 0;

  constructor(public address: Value) {}
}

/**
 * The pointer value that an address is computed from, looking through casts, arithmetic and `&p->f`. There is
 * none if it comes from a variable's own storage or a literal.
 */
export function pointerBehind(ast: Ast, start: NodeId): NodeId {
  for (let node = start; ; ) {
    const first = ast.child(node, 0);
    switch (ast.kind(node)) {
      case Kind.Cast:
        if (ast.type(ast.lastChild(node)).shape !== "pointer") return node;
        node = ast.lastChild(node);
        break;
      case Kind.Binary:
      case Kind.Subscript:
        node = ast.type(first).shape === "pointer" ? first : first + 1;
        // Adding to a literal null is a way to make a pointer from an integer.
        if (ast.kind(node) === Kind.Cast && isInteger(ast.type(ast.lastChild(node)))) return ast.parent(node);
        break;
      case Kind.Member:
        if (!ast.has(node, Flag.Lvalue)) return ast.type(node).shape === "pointer" ? node : NO_NODE;
        node = first;
        break;
      case Kind.AddressOf:
      case Kind.Decay:
      case Kind.Deref:
        node = first;
        break;
      default:
        return ast.has(node, Flag.Lvalue) || ast.type(node).shape !== "pointer" ? NO_NODE : node;
    }
  }
}

function step(place: Lvalue, element: Value): void {
  const index = element.b as Value;
  const known = index.op === Op.Constant;
  const bytes = Number(BigInt.asUintN(3, known ? index.constant * element.constant : element.constant));
  if (!known && bytes !== 0) place.alignment = Math.min(place.alignment, bytes & -bytes);
  place.residue = (place.residue + (known ? bytes : 0)) % place.alignment;
  place.address = element;
}

/** The place that the pointer expression `operand` points at, on behalf of the lvalue `node`. */
export function placeAt(builder: Builder, node: NodeId, operand: NodeId, pointer: Value): Lvalue {
  const { ast } = builder;
  const place = new Lvalue(pointer);
  const pointee = ast.type(operand).inner;
  place.unbounded = node;
  place.pointerNode = pointerBehind(ast, operand);
  // Bytes cast to a wider type are often not aligned for it.
  const source = ast.has(operand, Flag.Explicit) ? ast.type(ast.lastChild(operand)) : undefined;
  const fromBytes = source && source.inner.align === 1 && (source.inner.size === 1 || !isAggregate(pointee));
  if (!fromBytes && !ast.has(operand, Flag.Underaligned)) place.alignment = Math.min(pointee.align, 8);
  if (ast.kind(operand) === Kind.Binary && pointer.op === Op.Element && ast.kind(node) === Kind.Deref) {
    place.indexed = true;
    const plain = ast.operator(operand) === Operator.Add && pointee.size > 0;
    if (plain && ast.type(ast.child(operand, 0)).shape === "pointer") {
      place.element = pointer;
      place.indexNode = ast.child(operand, 1);
    }
  }
  return place;
}

function lowerMember(builder: Builder, node: NodeId, use: Use): Lvalue {
  const { ast } = builder;
  const base = ast.child(node, 0);
  const field = ast.declaration<Field>(node);
  const place = ast.has(node, Flag.Arrow)
    ? placeAt(builder, node, base, lowerValue(builder, base))
    : lowerPlace(builder, base, use);
  const offset = Math.floor(field.bitOffset / 8);
  place.address = fieldAddress(builder, place.address, field, node);
  place.residue = (place.residue + offset) % place.alignment;
  place.slot = field;
  return place;
}

export function fieldAddress(builder: Builder, record: Value, field: Field, node: NodeId): Value {
  // A counted array's length is whatever its count holds at this moment.
  const counted = field.type.shape === "array" && field.attributes.length > 0;
  const address = (counted ? builder.observe : builder.emit).call(builder, Op.Field, POINTER, node, record);
  address.declaration = field;
  address.constant = BigInt(Math.floor(field.bitOffset / 8));
  return address;
}

function emitBound(
  builder: Builder,
  node: NodeId,
  array: NodeId,
  indexNode: NodeId,
  index: Value,
  count: Value,
  use: Use,
): void {
  const site = builder.addSite("index", node, builder.emit(Op.Bound, VOID, node));
  site.arrayNode = array;
  site.indexNode = indexNode;
  site.index = index;
  site.count = count;
  site.writes = (use & Use.Write) !== 0;
}

function lowerSubscript(builder: Builder, node: NodeId, use: Use): Lvalue {
  const { ast } = builder;
  const swapped = ast.has(node, Flag.Swapped);
  const base = ast.child(node, swapped ? 1 : 0);
  const indexNode = ast.child(node, swapped ? 0 : 1);
  const array = ast.kind(base) === Kind.Decay ? ast.child(base, 0) : NO_NODE;
  const early = swapped ? lowerValue(builder, indexNode) : undefined;
  const place =
    array === NO_NODE
      ? placeAt(builder, node, base, lowerValue(builder, base))
      : lowerPlace(builder, array, use);
  const index = early ?? lowerValue(builder, indexNode);
  const fixed = array === NO_NODE ? undefined : fixedLength(ast, array);
  const bounded = fixed !== undefined || (array !== NO_NODE && ast.type(array).dimension >= 0);
  if (bounded && use !== Use.Address) {
    const count = fixed ? builder.constant(BigInt(fixed), SIZE) : builder.lengthOf(ast.type(array));
    emitBound(builder, node, array, indexNode, index, count, use);
  }
  const element = builder.element(place.address, index, ast.type(node), 1, node);
  step(place, element);
  if (!bounded) {
    place.unbounded = node;
    place.indexed = array !== NO_NODE || index.op !== Op.Constant || index.constant !== 0n;
    place.element = swapped || ast.type(node).size <= 0 ? undefined : element;
    place.indexNode = indexNode;
  }
  return place;
}

function lowerPart(builder: Builder, node: NodeId, use: Use): Lvalue {
  const { ast } = builder;
  const base = ast.child(node, 0);
  const arrow = ast.type(base).shape === "pointer";
  const place = arrow
    ? placeAt(builder, node, base, lowerValue(builder, base))
    : lowerPlace(builder, base, use);
  if (ast.operator(node) !== Operator.None && ast.type(base).size === 2 * ast.type(node).size) {
    const half = builder.constant(ast.operator(node) === Operator.Imaginary ? 1n : 0n, SIZE);
    step(place, builder.element(place.address, half, ast.type(node), 1, node));
    place.slot = undefined;
    return place;
  }
  const before = builder.read(builder.memory);
  place.whole ??= arrow ? ast.type(base).inner : ast.type(base);
  if (ast.childCount(node) === 2) {
    const lanes = BigInt(Math.ceil(ast.type(base).size / ast.type(node).size));
    const index = lowerValue(builder, base + 1);
    if (ast.type(node).shape !== "bool")
      emitBound(builder, node, base, base + 1, index, builder.constant(lanes, SIZE), use);
  } else for (let child = base + 1; child <= ast.lastChild(node); child++) lowerValue(builder, child);
  if (builder.read(builder.memory) !== before && !builder.survey.foreign)
    place.guardedAfter = ast.lastChild(node);
  // The part's own address is not the whole's.
  return use === Use.Address ? new Lvalue(builder.unknownFrom(POINTER, node, [place.address])) : place;
}

export function placeOfVariable(
  builder: Builder,
  named: Variable | FunctionDeclaration,
  node: NodeId,
): Lvalue {
  if (named.kind === "variable" && isRegister(named, builder.survey)) {
    const place = new Lvalue(builder.nowhere);
    place.register = builder.registerOf(named);
    return place;
  }
  const place = new Lvalue(builder.addressOf(named, node));
  if (named.kind === "variable") place.slot = named;
  if (named.kind === "variable" && mayBeShorter(named)) place.unbounded = node;
  place.alignment = Math.min(named.type.align, 8);
  return place;
}

/** Evaluates an lvalue, or a struct value, as far as its address. */
export function lowerPlace(builder: Builder, node: NodeId, use: Use): Lvalue {
  const { ast } = builder;
  switch (ast.kind(node)) {
    case Kind.Name:
      return placeOfVariable(builder, ast.declaration<Variable | FunctionDeclaration>(node), node);
    case Kind.Member:
      return lowerMember(builder, node, use);
    case Kind.Subscript:
      return lowerSubscript(builder, node, use);
    case Kind.Deref:
      return placeAt(builder, node, ast.child(node, 0), lowerValue(builder, ast.child(node, 0)));
    case Kind.Part:
      return lowerPart(builder, node, use);
    case Kind.Text: {
      const kind = ast.writableStrings ? "static" : "text";
      return new Lvalue(builder.addressOfStorage(builder.newStorage(kind, ast.type(node), node)));
    }
    case Kind.Literal:
      return new Lvalue(lowerCompoundLiteral(builder, node));
    default:
      if (!ast.has(node, Flag.Lvalue) && isAggregate(ast.type(node)))
        return new Lvalue(lowerValue(builder, node));
      if (ast.has(node, Flag.Lvalue)) return new Lvalue(lowerOpaque(builder, node, POINTER));
      lowerValue(builder, node);
      return new Lvalue(builder.unknown(POINTER, node));
  }
}

function bitFieldOf(place: Lvalue): Field | undefined {
  return place.slot?.kind === "field" && place.slot.bitWidth > 0 ? place.slot : undefined;
}

/** Records the access that the lvalue or pointer `anchor` is about to make to `place`. */
export function touch(
  builder: Builder,
  place: Lvalue,
  anchor: NodeId,
  type: Type,
  use: Use,
): Site | undefined {
  const { ast } = builder;
  const bits = bitFieldOf(place);
  const size = bits ? Math.ceil(((bits.bitOffset % 8) + bits.bitWidth) / 8) : (place.whole ?? type).size;
  if (place.unbounded === NO_NODE || size <= 0) return undefined;
  const access = builder.observe(Op.Access, type, anchor);
  const site = builder.addSite(place.indexed ? "index" : "deref", place.unbounded, access);
  access.declaration = place.slot;
  site.pointerNode = place.pointerNode;
  // Zero is an offset into a segment like any other.
  site.pointer = type.addressSpace ? undefined : builder.pointers.get(place.pointerNode);
  site.address = place.address;
  site.size = size;
  site.reads = (use & Use.Read) !== 0;
  site.writes = (use & Use.Write) !== 0;
  site.alignment = place.alignment;
  site.residue = place.residue;
  site.guardedAfter = place.guardedAfter;
  site.element = place.element;
  site.index = place.element?.b;
  site.indexNode = place.element ? place.indexNode : NO_NODE;
  // Bit-fields and lanes have no address of their own.
  site.anchor = bits ? ast.child(anchor, 0) : anchor;
  site.anchorOffset = bits ? Math.floor(bits.bitOffset / 8) : 0;
  while (place.whole && ast.kind(site.anchor) === Kind.Part) site.anchor = ast.child(site.anchor, 0);
  return site;
}

/** Evaluates a pointer whose whole pointee is certain to be used, so that `&array[index]` keeps its bound. */
export function lowerUsedPointer(builder: Builder, node: NodeId, use: Use): Value {
  const { ast } = builder;
  let address = node;
  while (ast.kind(address) === Kind.Cast && ast.childCount(address) === 1 && pointsToSameSize(ast, address))
    address = ast.child(address, 0);
  if (ast.kind(address) !== Kind.AddressOf) return lowerValue(builder, node);
  return lowerPlace(builder, ast.child(address, 0), use).address;
}

function pointsToSameSize(ast: Ast, cast: NodeId): boolean {
  const [to, from] = [ast.type(cast), ast.type(ast.child(cast, 0))];
  return to.shape === "pointer" && from.shape === "pointer" && to.inner.size === from.inner.size;
}

/** Evaluates an lvalue that is about to be read or written. */
export function accessPlace(builder: Builder, node: NodeId, use: Use): Lvalue {
  const place = lowerPlace(builder, node, use);
  if (!place.register) touch(builder, place, node, builder.ast.type(node), use);
  return place;
}

export function load(builder: Builder, place: Lvalue, type: Type, node: NodeId): Value {
  if (place.register) return builder.read(place.register);
  if (isAggregate(type)) return place.address;
  if (place.whole) return builder.unknown(type, node);
  const value = (type.atomic ? builder.effect : builder.observe).call(
    builder,
    Op.Load,
    type,
    node,
    place.address,
  );
  value.declaration = place.slot;
  return value;
}

/** Returns the value that the place has afterwards. */
export function store(builder: Builder, place: Lvalue, value: Value, type: Type, node: NodeId): Value {
  if (place.register) {
    place.register.write(builder.block, value);
    if (type.shape === "pointer")
      builder.emit(Op.Define, type, node, value).declaration = place.register.variable;
    return value;
  }
  const stored = place.whole ? builder.unknown(place.whole, node) : value;
  const op = isAggregate(type) ? Op.Copy : Op.Store;
  builder.effect(op, place.whole ?? type, node, place.address, stored).declaration = place.slot;
  if (op === Op.Copy) return place.address;
  return bitFieldOf(place) ? builder.unknown(type, node) : value;
}
