// The IR's invariants. A failure here is our fault, never the user's.

import { nameOf } from "./dump";
import {
  type Block,
  dominates,
  Exit,
  endsFunction,
  type IrFunction,
  Op,
  operandsOf,
  type Value,
} from "./model";

export function assertWellFormed(body: IrFunction): void {
  const defined = new Set<Value>();
  const check = (holds: boolean, problem: string): void => {
    if (!holds) throw new Error(`malformed IR: ${problem}`);
  };
  const checkUse = (operand: Value | undefined, block: Block, user: string): void => {
    if (!operand || operand.op === Op.Constant || operand.op === Op.Unknown) return;
    check(operand.op !== Op.Read, `${user} uses a variable that is not in SSA form`);
    const available = defined.has(operand) && dominates(operand.block, block);
    // A jump may enter the middle of an expression only through a statement expression, which Clang rejects.
    check(available || operand.op === Op.Allocate, `${user} uses ${nameOf(operand)} before its definition`);
  };
  for (const block of body.blocks) {
    for (const phi of block.phis) defined.add(phi);
    for (const value of block.instructions) {
      const { site } = value;
      for (const operand of [
        ...operandsOf(value),
        value.memory,
        site?.pointer,
        site?.address,
        site?.index,
        site?.count,
      ])
        checkUse(operand, block, nameOf(value));
      check(value.block === block && value.id < body.valueCount, `${nameOf(value)} is misplaced`);
      defined.add(value);
    }
    checkUse(block.condition, block, `b${block.index}`);
    check(
      block.exit !== Exit.Branch || block.successors.length === 2,
      `b${block.index} does not branch two ways`,
    );
    check(!endsFunction(block) || block.successors.length === 0, `b${block.index} goes on after its end`);
  }
  for (const block of body.blocks)
    for (const phi of block.phis) {
      check(phi.args.length === block.predecessors.length, `${nameOf(phi)} does not match its predecessors`);
      phi.args.forEach((operand, index) => {
        checkUse(operand, block.predecessors[index], nameOf(phi));
      });
    }
}
