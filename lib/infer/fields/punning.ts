// The fields that the unit may reach under another type, where a store to them does not name them.

import { type Field, fieldsOf, type Type } from "../../clang/declarations";
import { Kind, type NodeId } from "../../clang/nodes";
import { type IrUnit, Op, type Value } from "../../ir/model";
import { affineOf } from "../affine";
import type { Allocators } from "../allocators";
import { pointedRecord } from "./slots";

const pointee = (type: Type): Type | undefined => (type.shape === "pointer" ? type.inner : undefined);

/** The record that a library call copies or fills, unless it is certain to do so as a whole. */
function partlyWritten(unit: IrUnit, call: Value): Type | undefined {
  const write = call.contract?.copies ?? call.contract?.fills;
  const record = write && pointedRecord(unit, call, write.to);
  if (!record || write.bytes.kind !== "argument") return record;
  const { scale, constant } = affineOf(call.args[write.bytes.index]);
  const size = BigInt(Math.max(record.size, 1));
  return scale % size === 0n && constant % size === 0n ? undefined : record;
}

/** The argument whose bytes a library call's result may point to. */
function returnedArgument({ contract, args }: Value): number | undefined {
  if (contract?.result.kind !== "pointer") return undefined;
  const { origin } = contract.result;
  if (origin.kind === "argument" || origin.kind === "interior") return origin.index;
  return contract.mayRelease && args[0]?.type.shape === "pointer" ? 0 : undefined;
}

export function punnedFields(unit: IrUnit, allocators: Allocators): Set<Field> {
  const { ast, functions } = unit;
  const punned = new Set<Field>();
  const addAll = (type: Type | undefined): void => {
    if (type?.shape === "array") addAll(type.inner);
    if (type?.shape !== "record") return;
    for (const field of fieldsOf(type)) {
      if (punned.has(field)) continue;
      punned.add(field);
      addAll(field.type);
    }
  };
  for (const type of ast.types) if (type.union) addAll(type);

  // A new block has had no other type, and contracts say what the library writes.
  const calls = functions.flatMap(({ values }) => values.filter(({ op }) => op === Op.Call));
  const allocations = new Set(calls.filter((call) => allocators.allocationOf(call)).map(({ node }) => node));
  const libraryCalls = new Set(calls.filter(({ contract }) => contract).map(({ node }) => node));
  const userOf = (node: NodeId): NodeId => (ast.kind(node) === Kind.Cast ? userOf(ast.parent(node)) : node);

  const used = new Set(
    functions.flatMap(({ values }) => values.flatMap(({ a, b, args }) => [a, b, ...args])),
  );
  const converted = (node: NodeId): Type =>
    ast.kind(ast.parent(node)) === Kind.Cast ? converted(ast.parent(node)) : ast.type(node);
  for (const call of calls) {
    addAll(partlyWritten(unit, call));
    // `va_arg` may take these for any type.
    const named = call.calledBody?.parameters.length ?? call.args.length;
    for (let index = named; index < call.args.length; index++) addAll(pointedRecord(unit, call, index));
    const index = returnedArgument(call);
    if (index === undefined || !used.has(call)) continue;
    const [from, to] = [pointedRecord(unit, call, index), pointee(converted(call.node))];
    if (from?.members[0] !== to?.members[0]) for (const type of [from, to]) addAll(type);
  }

  for (let node = 0; node < ast.nodeCount; node++) {
    // `__builtin_bit_cast` makes a struct of any bytes, and any pointer of another.
    if (ast.kind(node) === Kind.Opaque && ast.childCount(node) === 1) {
      addAll(ast.type(node));
      for (const side of [node, ast.lastChild(node)]) addAll(pointee(ast.type(side)));
    }
    if (ast.kind(node) !== Kind.Cast || ast.type(node).shape === "bool" || ast.type(node).shape === "void")
      continue;
    const [from, to] = [pointee(ast.type(ast.lastChild(node))), pointee(ast.type(node))];
    if (from?.members[0] === to?.members[0]) continue;
    const operand = ast.withoutCasts(node);
    if (ast.kind(operand) !== Kind.Integer && !allocations.has(operand)) addAll(to);
    if (!libraryCalls.has(userOf(node))) addAll(from);
  }
  return punned;
}
