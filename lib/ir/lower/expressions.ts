// Expressions, in the order in which Clang's CodeGen evaluates them: a proof may rest on an earlier check.

import { isAggregate, isInteger, type Type } from "../../clang/declarations";
import { Flag, Kind, type NodeId, Operator } from "../../clang/nodes";
import type { Builder } from "../builder";
import { BOOL, INT, isComparison, isEquality, wrap } from "../integers";
import { Block, Op, type Value } from "../model";
import { identityOperand, lowerArgumentList, lowerAtomic, lowerCall } from "./calls";
import { initialise } from "./initialisers";
import { accessPlace, Lvalue, load, lowerPlace, store, touch, Use } from "./places";
import { lowerStatement, lowerStatementValue } from "./statements";

/** Evaluates operands whose results we do not follow. */
export function lowerChildren(builder: Builder, node: NodeId, end = builder.ast.childCount(node)): void {
  for (let index = 0; index < end; index++) lowerStatement(builder, builder.ast.child(node, index));
}

/** Some builtins, such as `__builtin_bit_cast`, read an lvalue with no load written around it. */
export function lowerOperand(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  if (!ast.has(node, Flag.Lvalue)) return lowerValue(builder, node);
  return load(builder, accessPlace(builder, node, Use.Read), ast.type(node), node);
}

/** Evaluates an expression that the IR does not model. */
export function lowerOpaque(builder: Builder, node: NodeId, type: Type): Value {
  const { ast } = builder;
  const operands: Value[] = [];
  for (let child = ast.child(node, 0); child <= ast.lastChild(node); child++)
    if (ast.isExpression(child)) operands.push(lowerOperand(builder, child));
    else lowerStatement(builder, child);
  return builder.unknownFrom(type, node, operands);
}

function lowerCast(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  lowerChildren(builder, node, ast.childCount(node) - 1);
  const operand = ast.lastChild(node);
  const type = ast.type(node);
  const from = ast.type(operand);
  if (type.shape === "void") {
    // `(void)x` only silences a warning, and uses nothing.
    const inner = ast.kind(operand) === Kind.Load ? ast.child(operand, 0) : operand;
    // CodeGen reads no struct that is thrown away.
    const unread = isAggregate(from) && !ast.type(inner).volatile;
    if (ast.kind(inner) !== Kind.Name) lowerStatement(builder, unread ? inner : operand);
    return builder.nowhere;
  }
  const value = lowerValue(builder, operand);
  if (type.shape === "pointer" && type.inner.addressSpace !== from.inner.addressSpace)
    return builder.unknownFrom(type, node, [value]);
  if (type.shape === from.shape && !isInteger(type) && type.size === from.size) return value;
  if (type.shape === "pointer" && isInteger(from)) {
    if (value.op === Op.Constant) return builder.constant(wrap(value.constant, type), type, node);
    const pointer = builder.emit(Op.ToPointer, type, node, value);
    builder.addSite("int-to-ptr", node, pointer);
    return pointer;
  }
  if (type.shape === "integer" && from.shape === "pointer")
    return builder.emit(Op.ToInteger, type, node, value);
  if (type.shape !== "record") return builder.convert(value, type, node);
  const union = builder.addressOfStorage(builder.newStorage("temporary", type, node));
  store(builder, new Lvalue(union), value, from, node);
  return union;
}

function combine(
  builder: Builder,
  node: NodeId,
  a: Value,
  b: Value,
  left: Type,
  right: Type,
  type: Type,
): Value {
  const operator = builder.ast.operator(node);
  if (isComparison(operator)) return builder.compare(operator, a, b, node, type);
  const sign = operator === Operator.Add ? 1 : -1;
  if (left.shape !== "pointer")
    return right.shape === "pointer"
      ? builder.element(b, a, right.inner, sign, node)
      : builder.arithmetic(operator, a, b, type, node);
  if (right.shape !== "pointer") return builder.element(a, b, left.inner, sign, node);
  if (left.inner.size === 0 || (left.inner.size < 0 && left.inner.shape === "array"))
    return builder.unknownFrom(type, node, [a, b]);
  const difference = builder.emit(Op.Difference, type, node, a, b);
  difference.constant = BigInt(Math.max(left.inner.size, 1));
  return difference;
}

function lowerUnary(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  const type = ast.type(node);
  const operand = lowerValue(builder, ast.child(node, 0));
  switch (ast.operator(node)) {
    case Operator.Not:
      return builder.compare(Operator.Equal, operand, builder.constant(0n, operand.type), node, type);
    case Operator.Negate:
      return builder.arithmetic(Operator.Subtract, builder.constant(0n, type), operand, type, node);
    default:
      return builder.arithmetic(
        Operator.BitXor,
        operand,
        builder.constant(wrap(-1n, type), type),
        type,
        node,
      );
  }
}

/** For an atomic integer, CodeGen does not convert to another type and back as C does. */
function convertUpdated(builder: Builder, node: NodeId, result: Value, type: Type, computation: Type): Value {
  const isSameType = type.bits === computation.bits && type.signed === computation.signed;
  return type.atomic && !isSameType ? builder.unknown(type, node) : builder.convert(result, type, node);
}

/** `x op= operand`, and `x++` as `x += 1`. */
function lowerUpdate(builder: Builder, node: NodeId, operand: Value, computation: Type): Value {
  const target = builder.ast.child(node, 0);
  const type = builder.ast.type(target);
  const place = accessPlace(builder, target, Use.Update);
  const old = load(builder, place, type, target);
  const pointer = type.shape === "pointer";
  const widened = pointer ? old : builder.convert(old, computation, node);
  const result = combine(builder, node, widened, operand, type, operand.type, computation);
  const converted = pointer ? result : convertUpdated(builder, node, result, type, computation);
  const stored = store(builder, place, converted, type, node);
  return builder.ast.has(node, Flag.Postfix) ? old : stored;
}

function lowerAssignment(builder: Builder, node: NodeId): Value {
  const target = builder.ast.child(node, 0);
  const type = builder.ast.type(target);
  if (!isAggregate(type)) {
    const value = lowerValue(builder, target + 1);
    return store(builder, accessPlace(builder, target, Use.Write), value, type, node);
  }
  // For a struct CodeGen finds the place first, and computing the value may then release it.
  const place = lowerPlace(builder, target, Use.Write);
  const before = builder.read(builder.memory);
  const value = lowerValue(builder, target + 1);
  const site = touch(builder, place, target, type, Use.Write);
  if (site && site.instruction.memory !== before) site.guardedAfter = target + 1;
  return store(builder, place, value, type, node);
}

/** Branches with `test`, and merges the values of the two arms. */
function choose(
  builder: Builder,
  type: Type,
  test: (yes: Block, no: Block) => void,
  arms: readonly [() => Value, () => Value],
): Value {
  const blocks = [new Block(), new Block()];
  const join = new Block();
  const result = builder.newRegister(type, undefined);
  // This first write tells SSA construction where the register's life begins.
  result.write(builder.block, builder.nowhere);
  test(blocks[0], blocks[1]);
  arms.forEach((arm, index) => {
    builder.block = blocks[index];
    const value = arm();
    result.write(builder.block, value);
    builder.jump(join, join);
  });
  return type.shape === "void" ? builder.nowhere : builder.read(result);
}

function lowerLogical(builder: Builder, node: NodeId, type: Type): Value {
  const { ast } = builder;
  if (!ast.has(node, Flag.RightDecides))
    return choose(builder, type, (yes, no) => lowerCondition(builder, node, yes, no), [
      () => builder.constant(1n, type),
      () => builder.constant(0n, type),
    ]);
  // CodeGen only converts the operand, which lets the byte of a `bool` through.
  lowerStatement(builder, ast.child(node, 0));
  const right = lowerValue(builder, ast.child(node, 1));
  const truth = builder.compare(Operator.NotEqual, right, builder.constant(0n, right.type), node, BOOL);
  return builder.convert(truth, type, node);
}

function lowerElvis(builder: Builder, node: NodeId): Value {
  const type = builder.ast.type(node);
  const first = builder.ast.child(node, 0);
  const common = lowerValue(builder, first);
  const kept = (): Value => (common.type.shape === "pointer" ? common : builder.convert(common, type, node));
  return choose(builder, type, (yes, no) => builder.branch(common, yes, no, first), [
    kept,
    () => lowerValue(builder, first + 1),
  ]);
}

/** Whether a cast is zero exactly when its operand is. */
function keepsTruth(builder: Builder, cast: NodeId): boolean {
  const { ast } = builder;
  const [to, from] = [ast.type(cast), ast.type(ast.lastChild(cast))];
  return (
    ast.childCount(cast) === 1 &&
    ((to.shape === "bool" && !to.enumeration) || (isInteger(to) && isInteger(from) && to.bits >= from.bits))
  );
}

/** Ends the current block with a test of `node`, through `&&`, `||`, `!` and branch hints. */
export function lowerCondition(builder: Builder, node: NodeId, yes: Block, no: Block): void {
  const { ast } = builder;
  const first = ast.child(node, 0);
  const kind = ast.kind(node);
  const operator = ast.operator(node);
  const hinted = kind === Kind.Call ? identityOperand(builder, node) : undefined;
  if (kind === Kind.And || kind === Kind.Or) {
    const second = new Block();
    lowerCondition(builder, first, kind === Kind.And ? second : yes, kind === Kind.And ? no : second);
    builder.block = second;
    lowerCondition(builder, first + 1, yes, no);
  } else if (kind === Kind.Conditional) {
    const arms = [new Block(), new Block()];
    lowerCondition(builder, first, arms[0], arms[1]);
    arms.forEach((arm, index) => {
      builder.block = arm;
      lowerCondition(builder, first + 1 + index, yes, no);
    });
  } else if (kind === Kind.Comma) {
    lowerStatement(builder, first);
    lowerCondition(builder, first + 1, yes, no);
  } else if (operator === Operator.Not) lowerCondition(builder, first, no, yes);
  else if (kind === Kind.Cast && keepsTruth(builder, node)) lowerCondition(builder, first, yes, no);
  else if (hinted !== undefined) lowerCondition(builder, hinted, yes, no);
  else if (
    kind === Kind.Binary &&
    isEquality(operator) &&
    ast.kind(first + 1) === Kind.Integer &&
    ast.integer(first + 1) === 0n
  )
    lowerCondition(
      builder,
      first,
      operator === Operator.Equal ? no : yes,
      operator === Operator.Equal ? yes : no,
    );
  else builder.branch(lowerValue(builder, node), yes, no, node);
}

function lowerVaArg(builder: Builder, node: NodeId): Value {
  lowerChildren(builder, node, builder.ast.childCount(node) - 1);
  const address = lowerArgumentList(builder, builder.ast.lastChild(node));
  const value = builder.effect(Op.VaArg, builder.ast.type(node), node, address);
  if (value.type.shape === "pointer") builder.addSite("int-to-ptr", node, value);
  return value;
}

function evaluateNode(builder: Builder, node: NodeId, type: Type): Value {
  const { ast } = builder;
  const first = ast.child(node, 0);
  switch (ast.kind(node)) {
    case Kind.Integer:
      return builder.constant(wrap(ast.integer(node), type), type, node);
    case Kind.Load:
      return load(builder, accessPlace(builder, first, Use.Read), ast.type(first), first);
    case Kind.Decay:
    case Kind.AddressOf:
      return lowerPlace(builder, first, Use.Address).address;
    case Kind.Cast:
      return lowerCast(builder, node);
    case Kind.Unary:
      return lowerUnary(builder, node);
    case Kind.Binary: {
      const left = lowerValue(builder, first);
      return combine(
        builder,
        node,
        left,
        lowerValue(builder, first + 1),
        ast.type(first),
        ast.type(first + 1),
        type,
      );
    }
    case Kind.Assign:
      return lowerAssignment(builder, node);
    case Kind.Update:
      return lowerUpdate(builder, node, lowerValue(builder, first + 1), ast.types[ast.ref(node)]);
    case Kind.Step: {
      const computation = isInteger(type) && type.bits >= INT.bits ? type : INT;
      return lowerUpdate(builder, node, builder.constant(1n, computation), computation);
    }
    case Kind.And:
    case Kind.Or:
      return lowerLogical(builder, node, type);
    case Kind.Conditional:
      return choose(builder, type, (yes, no) => lowerCondition(builder, first, yes, no), [
        () => lowerValue(builder, first + 1),
        () => lowerValue(builder, first + 2),
      ]);
    case Kind.Elvis:
      return lowerElvis(builder, node);
    case Kind.Comma:
      lowerStatement(builder, first);
      return lowerValue(builder, first + 1);
    case Kind.Call:
      return lowerCall(builder, node);
    case Kind.Atomic:
      return lowerAtomic(builder, node, first, ast.has(node, Flag.Writes));
    case Kind.VaArg:
      return lowerVaArg(builder, node);
    case Kind.StatementValue:
      return lowerStatementValue(builder, node);
    case Kind.SizeOf:
      lowerChildren(builder, node);
      return builder.convert(builder.sizeOf(ast.types[ast.ref(node)]), type, node);
    case Kind.Member:
    case Kind.Part:
    case Kind.Name:
    case Kind.Deref:
    case Kind.Subscript:
    case Kind.Text:
    case Kind.Literal: {
      // Without a load, this is a member of a struct value, or an lvalue whose value is not wanted.
      const place = lowerPlace(builder, node, Use.Address);
      return ast.has(node, Flag.Lvalue) || type.size < 0 ? place.address : load(builder, place, type, node);
    }
    case Kind.List:
    case Kind.Zero:
      return lowerInitialValue(builder, node, type);
    case Kind.Foreign:
      lowerStatement(builder, node);
      return builder.unknown(type, node);
    default:
      return lowerOpaque(builder, node, type);
  }
}

function lowerInitialValue(builder: Builder, node: NodeId, type: Type): Value {
  const { ast } = builder;
  if (isAggregate(type)) {
    const address = builder.addressOfStorage(builder.newStorage("temporary", type, node));
    initialise(builder, new Lvalue(address), type, node);
    return address;
  }
  if (isInteger(type) || type.shape === "pointer")
    return ast.childCount(node) > 0
      ? lowerValue(builder, ast.child(node, 0))
      : builder.constant(0n, type, node);
  lowerChildren(builder, node);
  return builder.unknown(type, node);
}

export function lowerValue(builder: Builder, node: NodeId): Value {
  const type = builder.ast.type(node);
  const value = evaluateNode(builder, node, type);
  if (type.shape === "pointer") builder.pointers.set(node, value);
  return value;
}
