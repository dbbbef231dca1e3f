// The atomic operations that reference counts and flags are made of: an integer's load, store, sum and difference.

import type { Ast } from "../../clang/ast";
import { type Declaration, isInteger, type Type } from "../../clang/declarations";
import { Flag, Kind, Operator } from "../../clang/nodes";
import { Op, type Value } from "../../ir/model";

export interface AtomicCounter {
  readonly type: Type;
  /** The field or the variable, if the operation names one. */
  readonly holder: Declaration | undefined;
  /** `Equal` stores the operand. A load has none. */
  readonly operator: Operator;
  readonly operand: Value | undefined;
  readonly yieldsOld: boolean;
}

export function atomicCounter(
  ast: Ast,
  { node, a: address, args, type: result }: Value,
): AtomicCounter | undefined {
  const builtin = ast.kind(node) === Kind.Call ? (ast.namedCallee(node)?.name ?? "") : undefined;
  const named = builtin?.includes("_add")
    ? Operator.Add
    : builtin?.includes("_sub")
      ? Operator.Subtract
      : Operator.None;
  const operator = builtin === undefined ? ast.operator(node) : named;
  const loads = builtin === undefined && !ast.has(node, Flag.Writes);
  const operand = loads ? undefined : builtin ? args[0] : args.at(-1);
  const type = operand?.type ?? result;
  if (!address || !isInteger(type) || type.bits > 64 || (!loads && operator === Operator.None))
    return undefined;
  const variable =
    address.op === Op.Address && address.storage?.kind === "static" ? address.storage.declaration : undefined;
  const holder = address.op === Op.Field ? address.declaration : variable;
  const yieldsOld = builtin ? builtin.includes("_fetch_and") : ast.has(node, Flag.Postfix);
  return { type, holder, operator, operand, yieldsOld };
}
