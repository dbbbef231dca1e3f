// Calls, atomic operations and assembly.
import type { Ast } from "../../clang/ast";
import { type FunctionDeclaration, hasAnnotation, type Type } from "../../clang/declarations";
import { Flag, Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import type { SiteKind } from "../../ledger/model/vocabulary";
import { type Contract, isRelease, type Parameter } from "../../library/contract";
import type { Builder } from "../builder";
import { BYTE, VOID } from "../integers";
import { expandsToAccesses, touchesWholeObjects } from "../intrinsics";
import { Block, Exit, Op, type Value } from "../model";
import { valueTypeOf } from "../signatures";
import { lowerCondition, lowerOperand, lowerValue } from "./expressions";
import {
  accessPlace,
  type Lvalue,
  lowerPlace,
  lowerUsedPointer,
  placeAt,
  pointerBehind,
  touch,
  Use,
} from "./places";

/** The argument whose value a hint such as `__builtin_expect` has, if the others do nothing. */
export function identityOperand(builder: Builder, call: NodeId): NodeId | undefined {
  const { ast } = builder;
  const callee = ast.namedCallee(call);
  if (!callee?.builtin || builder.contractOf(callee)?.intrinsic !== "identity") return undefined;
  for (let extra = ast.child(call, 2); extra <= ast.lastChild(call); extra++) {
    const inner = ast.kind(extra) === Kind.Cast ? ast.lastChild(extra) : extra;
    if (ast.childCount(inner) > 0) return undefined;
  }
  return ast.child(call, 1);
}

/** A place that is used only once all the operands beside it have been evaluated. */
interface PendingAccess {
  readonly place: Lvalue;
  readonly anchor: NodeId;
  readonly type: Type;
  readonly use: Use;
}

/** Evaluates a node's children from `first` on, and then records their accesses: a later one may release an earlier. */
function lowerThenTouch(
  builder: Builder,
  node: NodeId,
  first: NodeId,
  lower: (operand: NodeId) => PendingAccess | undefined,
): void {
  const pending: [NodeId, PendingAccess][] = [];
  let lastEffect = NO_NODE;
  for (let operand = first, last = builder.ast.lastChild(node); operand <= last; operand++) {
    const before = pending.length > 0 && !builder.survey.foreign && builder.read(builder.memory);
    const access = lower(operand);
    if (access) pending.push([operand, access]);
    if (before && builder.read(builder.memory) !== before) lastEffect = operand;
  }
  for (const [operand, { place, anchor, type, use }] of pending) {
    const site = touch(builder, place, anchor, type, use);
    if (site && lastEffect > operand) site.guardedAfter = lastEffect;
  }
}

/** The operands run from `pointer` to the node's last child. */
export function lowerAtomic(builder: Builder, node: NodeId, pointer: NodeId, writes: boolean): Value {
  const { ast } = builder;
  const pointee = ast.type(pointer).inner;
  const values: Value[] = [];
  lowerThenTouch(builder, node, pointer, (operand) => {
    const { shape, inner } = ast.type(operand);
    // The generic forms pass their other values by address too.
    if (shape !== "pointer" || inner.name !== pointee.name) {
      // Sema leaves a scope as an lvalue, which CodeGen loads.
      values.push(lowerOperand(builder, operand));
      return undefined;
    }
    const use = writes ? Use.Update : operand === pointer ? Use.Read : Use.Write;
    const value = lowerUsedPointer(builder, operand, use);
    values.push(value);
    // A flag is passed as a `void *`, and an atomic struct may be larger than the plain one beside it.
    const type = inner.shape === "void" ? BYTE : inner;
    return { place: placeAt(builder, node, operand, value), anchor: operand, type, use };
  });
  const result = builder.effect(Op.Atomic, ast.type(node), node, values[0]);
  result.args = values.slice(1);
  return result;
}

/** The address of a `va_list` that the compiler itself is about to use. */
export function lowerArgumentList(builder: Builder, list: NodeId): Value {
  const { ast } = builder;
  if (ast.has(list, Flag.Lvalue)) return accessPlace(builder, list, Use.Write).address;
  if (ast.kind(list) === Kind.Decay) return accessPlace(builder, ast.child(list, 0), Use.Write).address;
  const pointer = lowerValue(builder, list);
  touch(builder, placeAt(builder, list, list, pointer), list, ast.type(list).inner, Use.Write);
  return pointer;
}

function lowerAssumption(builder: Builder, node: NodeId): Value {
  const [holds, fails] = [new Block(), new Block()];
  lowerCondition(builder, builder.ast.child(node, 1), holds, fails);
  builder.block = fails;
  builder.addSite("assume", node, builder.emit(Op.Refuted, VOID, node)).holds = holds;
  builder.finish(Exit.Stop);
  builder.block = holds;
  return builder.nowhere;
}

/** A call through a cast, or without a prototype, may pass other things than the library expects. */
export function fitsContract(ast: Ast, node: NodeId, contract: Contract): boolean {
  if (contract.header === "" || !ast.isExpression(node)) return true;
  const count = ast.childCount(node) - 1;
  return (
    (contract.variadic ? count >= contract.parameters.length : count === contract.parameters.length) &&
    contract.parameters.every(({ type }, index) => valueTypeOf(ast.type(ast.child(node, index + 1))) === type)
  );
}

/** Some checks follow the call and need its result, which a wrong declaration may lose. */
function losesResult(ast: Ast, node: NodeId, { result, header }: Contract): boolean {
  // A result that is always an argument, as `memcpy`'s is, tells no check anything.
  const tells =
    result.kind === "int" ||
    (result.kind === "pointer" && (result.origin.kind !== "argument" || result.null !== "never"));
  return header !== "" && tells && ast.isExpression(node) && valueTypeOf(ast.type(node)) === "other";
}

function siteKindOf(contract: Contract | undefined): SiteKind {
  if (!contract) return "call";
  const releases = contract.parameters.some(({ effect }) => isRelease(effect));
  return releases ? "release" : "lib-call";
}

export function emitCall(builder: Builder, node: NodeId, target: Value, args: Value[]): Value {
  const { ast } = builder;
  const written = ast.isExpression(node);
  const callee =
    target.storage?.kind === "function" ? (target.storage.declaration as FunctionDeclaration) : undefined;
  const listed = callee && builder.contractOf(callee);
  const contract =
    listed && fitsContract(ast, node, listed) && !losesResult(ast, node, listed) ? listed : undefined;
  const emit = contract?.pure ? builder.observe : builder.effect;
  const call = emit.call(builder, Op.Call, written ? ast.type(node) : VOID, node, target);
  call.args = args;
  call.declaration = callee;
  call.contract = contract;
  const site = builder.addSite(siteKindOf(contract), node, call);
  site.expands = !!callee && !contract && expandsToAccesses(callee);
  if (!callee) {
    site.pointerNode = pointerBehind(ast, ast.child(node, 0));
    site.pointer = builder.pointers.get(site.pointerNode);
  }
  const status = contract?.exitsIf === undefined ? undefined : args[contract.exitsIf];
  const exits = contract?.control === "exits" || (status?.op === Op.Constant && status.constant !== 0n);
  if (callee?.noreturn || contract?.control === "noreturn" || exits) builder.finish(Exit.Stop);
  return call;
}

function lowerArgument(
  builder: Builder,
  argument: NodeId,
  callee: FunctionDeclaration | undefined,
  parameter: Parameter | undefined,
): Value {
  if (parameter?.list && parameter.list !== "consume" && parameter.list !== "end")
    return lowerArgumentList(builder, argument);
  if (builder.ast.has(argument, Flag.Lvalue)) return lowerPlace(builder, argument, Use.Address).address;
  return callee && touchesWholeObjects(callee)
    ? lowerUsedPointer(builder, argument, callee.name.endsWith("_load") ? Use.Read : Use.Write)
    : lowerValue(builder, argument);
}

export function lowerCall(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  const type = ast.type(node);
  const first = ast.child(node, 1);
  const callee = ast.namedCallee(node);
  const contract = callee && builder.contractOf(callee);
  if (callee && hasAnnotation(callee, "assume") && ast.childCount(node) === 2)
    return lowerAssumption(builder, node);
  if (contract?.intrinsic === "unevaluated") return builder.unknown(type, node);
  if (contract?.intrinsic === "atomic") return lowerAtomic(builder, node, first, true);

  const target = lowerValue(builder, ast.child(node, 0));
  const args: Value[] = [];
  lowerThenTouch(builder, node, first, (argument) => {
    // CodeGen copies a struct argument only when it makes the call.
    if (ast.kind(argument) === Kind.Load && ast.type(argument).shape === "record" && !callee?.builtin) {
      const anchor = ast.child(argument, 0);
      const place = lowerPlace(builder, anchor, Use.Read);
      args.push(place.address);
      return { place, anchor, type: ast.type(anchor), use: Use.Read };
    }
    args.push(lowerArgument(builder, argument, callee, contract?.parameters.at(argument - first)));
    return undefined;
  });
  if (contract?.intrinsic === "identity") return args[0];
  const arithmetic =
    callee?.builtin &&
    callee.system &&
    !contract &&
    !callee.noreturn &&
    type.shape !== "void" &&
    type.shape !== "pointer" &&
    args.length > 0 &&
    args.every((argument) => argument.type.shape !== "pointer");
  return arithmetic ? builder.unknown(type, node) : emitCall(builder, node, target, args);
}

/** CodeGen stores an output that is in a register. What the assembly does with a memory operand is its own affair. */
export function lowerAsm(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const args: Value[] = [];
  const labels: Block[] = [];
  lowerThenTouch(builder, node, ast.child(node, 0), (operand) => {
    if (ast.kind(operand) === Kind.LabelAddress) labels.push(builder.labelBlock(ast.ref(operand)));
    else if (!ast.has(operand, Flag.Lvalue)) args.push(lowerValue(builder, operand));
    else {
      const use = ast.has(operand, Flag.Writes) ? Use.Write : Use.Address;
      const place = lowerPlace(builder, operand, use);
      args.push(place.address);
      if (use === Use.Write) return { place, anchor: operand, type: ast.type(operand), use };
    }
    return undefined;
  });
  const assembly = builder.effect(Op.Asm, VOID, node);
  assembly.args = args;
  builder.addSite("call", node, assembly);
  if (labels.length === 0) return;
  for (const label of new Set(labels)) builder.link(builder.block, label);
  builder.enter(new Block());
}

export function emitBarrier(builder: Builder): void {
  builder.effect(Op.Asm, VOID, NO_NODE);
}
