// Picks out the subscripts of arrays that are worth following along paths.

import { Operator } from "../../clang/nodes";
import { type IrFunction, Op, type Value } from "../../ir/model";

/** Whether the index is a loop's counter, whose constant bound is not plainly within the array. */
export function mayCountPast(index: Value, count: Value): boolean {
  let counter = index;
  while (counter.op === Op.Convert || (counter.op === Op.Arithmetic && counter.b?.op === Op.Constant))
    counter = counter.a as Value;
  const test = counter.op === Op.Phi && count.op === Op.Constant ? counter.block.condition : undefined;
  if (test?.op !== Op.Compare || test.b?.op !== Op.Constant) return false;
  const plain = index === counter || (index.a === counter && index.op === Op.Convert);
  return test.b.constant >= count.constant + BigInt(plain && test.operator === Operator.Less);
}

/** The largest numbers that the function's tests let through, and that it passes to the library as sizes. */
export function limitsIn({ blocks }: IrFunction): Set<bigint> {
  const limits = new Set<bigint>();
  for (const { condition: test, instructions } of blocks) {
    for (const { contract, args } of instructions)
      if (contract?.result.kind === "int" && contract.result.max)
        for (const { op, constant } of args) if (op === Op.Constant) limits.add(constant);
    if (test?.op !== Op.Compare || test.b?.op !== Op.Constant) continue;
    const { operator, b } = test;
    if (operator === Operator.Greater || operator === Operator.LessEqual) limits.add(b.constant);
    else if (operator === Operator.Less || operator === Operator.GreaterEqual) limits.add(b.constant - 1n);
  }
  return limits;
}
