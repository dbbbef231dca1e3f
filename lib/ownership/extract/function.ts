// From one function's IR to its ownership IR: its blocks and their edges, or an outline if it is over budget.

import type { Ast } from "../../clang/ast";
import { certaintyOf } from "../../findings/doubts";
import { type Block, Exit, Op, rootOf, type Value } from "../../ir/model";
import type { ProvedFlow } from "../../prover/judgements";
import { Opcode } from "../ir/code";
import { fromExact } from "../ir/numbers";
import { type ExtractedFunction, pointerFlags } from "./emitter";
import { type Names, spell } from "./spelling";
import { Translator } from "./translator";

const SEEN_BY_CALLERS = new Set([Op.Copy, Op.Clear, Op.Call, Op.Atomic, Op.Asm, Op.ToInteger, Op.Return]);

/** Whether it makes or moves a pointer, or callers can tell that it ran. */
function isInOutline({ op, type, a, b }: Value): boolean {
  if (op === Op.Store) return b?.type.shape === "pointer" || rootOf(a as Value).storage?.kind !== "local";
  return SEEN_BY_CALLERS.has(op) || (type.shape === "pointer" && op !== Op.Access);
}

class FunctionExtraction extends Translator {
  private finishBlock({ exit, condition, exitNode, successors, cases }: Block): void {
    if (exit === Exit.Return) return;
    this.useUnset(condition, exitNode);
    const ranges = (cases ?? []).flatMap((list, edge) =>
      list.flatMap(([low, high]) => [edge, fromExact(low), fromExact(high)]),
    );
    const follows = condition && !ranges.includes(undefined);
    const test = exit === Exit.Branch ? Opcode.Branch : Opcode.Switch;
    const op = exit === Exit.Stop ? Opcode.Stop : follows ? test : Opcode.Jump;
    const end = this.emit(op, follows ? this.operand(condition) : undefined);
    if (op === Opcode.Switch) end.n = successors.length;
    end.targets = successors
      .map(({ index }) => index)
      .concat(op === Opcode.Switch ? (ranges as number[]) : []);
    if (follows) this.at(end, exitNode, undefined, spell(this.ast, exitNode));
  }

  private translateBlock(block: Block, reachable: Uint8Array): void {
    for (const phi of block.phis)
      if (phi.type.shape !== "void") this.translated[phi.id] = this.emit(Opcode.Phi);
    if (!reachable[block.index]) this.emit(Opcode.Unreachable);
    for (const value of block.instructions) this.translated[value.id] = this.translate(value);
    this.finishBlock(block);
  }

  private outlineBlock({ phis, instructions, exit }: Block): void {
    for (const phi of phis) if (phi.type.shape === "pointer") this.translated[phi.id] = this.emit(Opcode.Phi);
    for (const value of instructions)
      if (isInOutline(value)) this.translated[value.id] = this.translate(value);
    if (exit === Exit.Stop) this.emit(Opcode.Stop);
  }

  run(reachable: Uint8Array): ExtractedFunction {
    const { body, outline } = this;
    for (const block of body.blocks) {
      this.block = block;
      if (outline) this.outlineBlock(block);
      else this.translateBlock(block, reachable);
    }
    if (outline) this.emit(Opcode.Jump);
    for (const block of body.blocks)
      for (const phi of block.phis) {
        const merged = this.translated[phi.id];
        if (merged?.op !== Opcode.Phi) continue;
        merged.flags = pointerFlags(phi.type);
        merged.args = phi.args.map((argument, edge) => {
          this.block = block.predecessors[edge];
          return this.kept(argument, true);
        });
      }
    return this.finish(body, outline);
  }
}

export function extractFunction(
  ast: Ast,
  names: Names,
  { body, reachable, overBudget, faults }: ProvedFlow,
  exact: boolean,
): ExtractedFunction {
  const reported = new Set(
    faults.filter(({ doubts }) => certaintyOf(doubts)).map(({ instruction }) => instruction),
  );
  return new FunctionExtraction(ast, names, body, overBudget, reported, exact).run(reachable);
}
