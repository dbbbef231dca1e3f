// Tells the guard passes which steps may move a pointer into another object, so that each result is a root of its own.

import type { Ast } from "../clang/ast";
import { Flag } from "../clang/nodes";
import { build } from "../clang/rewrites";
import { type IrFunction, Op, resultOrigin, type Value } from "../ir/model";
import type { FunctionPlan } from "./function-plan";

/** As in native/addon/guards/roots/derivation.cpp: a step's index, and whether it may lead to a new block. */
export const REBASE_MARKER = "void __weavec_rebase(u64, int) __attribute__((__nothrow__));";

/** Once a wrapper is inlined, LLVM may find that its result is an allocation too. */
function mayBeNew(block: Value | undefined): boolean {
  return block?.contract ? resultOrigin(block.contract)?.kind === "fresh" : block?.op === Op.Call;
}

export function markRebasingSteps(ast: Ast, { rebases }: IrFunction, plan: FunctionPlan): void {
  for (const { distance, node } of rebases) {
    // A narrower number cannot hold the distance to every other object.
    if (!distance || distance.bits < ast.pointerBits || ast.childCount(node) < 2) continue;
    const at = ast.child(node, ast.type(ast.child(node, 0)).shape === "pointer" ? 1 : 0);
    if (ast.has(at, Flag.Pinned)) continue;
    const position = { at, beforeCall: false, site: [] };
    const index = plan.term({ kind: "value", node: at }, position);
    plan.add(position, build.call("__weavec_rebase", index, build.integer(Number(mayBeNew(distance.to)))));
  }
}
