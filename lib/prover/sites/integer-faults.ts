// Integer operations that are undefined whenever they run.

import { Flag, Operator } from "../../clang/nodes";
import type { Doubt } from "../../findings/doubts";
import type { FaultLog } from "../../findings/faults";
import { type IntegerFault, invalidInteger } from "../../findings/messages";
import { mayOverflow } from "../../ir/integers";
import { Op, type Value } from "../../ir/model";
import { type Interval, meet, operate, rangeOfType } from "../domains/interval";
import type { Values } from "../values/values";

function arithmeticFault(
  values: Values,
  { operator, type, a: left }: Value,
  b: Interval,
): IntegerFault | false {
  if ((operator === Operator.Divide || operator === Operator.Remainder) && b.low === 0n && b.high === 0n)
    return "division";
  if (operator === Operator.ShiftLeft || operator === Operator.ShiftRight)
    return (b.high < 0n || b.low >= type.bits) && "shift";
  if (!type.signed || values.subject.options.wraps || !mayOverflow(operator)) return false;
  const a = values.integer(left as Value).range;
  const range = rangeOfType(type);
  const overflows =
    operator === Operator.Divide
      ? a.high === range.low && b.low === -1n && b.high === -1n
      : !meet(operate(operator, a, b, type.bits) ?? range, range);
  return overflows && "overflow";
}

export function findIntegerFault(values: Values, faults: FaultLog, value: Value): void {
  const { ast } = values;
  // Generic macros compute with the extremes of a type, in arms that only some uses take.
  if (value.node < 0 || ast.has(value.node, Flag.InMacro)) return;
  const operand = values.integer((value.b ?? value.a) as Value).range;
  const fault =
    value.op === Op.Arithmetic ? arithmeticFault(values, value, operand) : operand.high <= 0n && "length";
  if (!fault) return;
  // GNU C allows an array of no elements.
  const doubts: Doubt[] = fault === "length" && operand.high === 0n ? ["may-be-intended"] : [];
  faults.add(value, undefined, invalidInteger(ast, value, fault, operand), ...doubts);
}
