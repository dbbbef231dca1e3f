// The fields that the unit may reach under another type, where a store to them does not name them.

import { type Field, fieldsOf, type Type } from "../../clang/declarations";
import { Kind, type NodeId } from "../../clang/nodes";
import { type IrUnit, Op } from "../../ir/model";
import type { Allocators } from "../allocators";

const pointee = (type: Type): Type | undefined => (type.shape === "pointer" ? type.inner : undefined);

export function punnedFields({ ast, functions }: IrUnit, allocators: Allocators): Set<Field> {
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

  for (let node = 0; node < ast.nodeCount; node++) {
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
