// The doubts that the way to a fault raises. The prover has shown that the fault happens whenever its instruction
// runs, so all that is left to doubt is whether that ever does.
import type { Ast } from "../clang/ast";
import type { Declaration } from "../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../clang/nodes";
import { Effect } from "../infer/effects";
import type { Inference } from "../infer/infer";
import { type Block, dominates, type IrFunction, isMacroArm, Op, type Value } from "../ir/model";
import { PROVER_LIMITS } from "../support/limits";
import type { Doubt } from "./doubts";
import type { Cause, Remark } from "./finding";
import { assumedReturn, takenEdge } from "./messages";

/** A function's control flow, as far as the prover followed it. */
export interface WalkedFlow {
  readonly inference: Inference;
  readonly body: IrFunction;
  /** The prover learnt nothing from any test. */
  readonly blind: boolean;
  mayTake(from: Block, edge: number): boolean;
}

function variablesIn(ast: Ast, root: NodeId): Declaration[] {
  const variables: Declaration[] = [];
  const pending = root === NO_NODE ? [] : [root];
  for (const node of pending) {
    if (ast.kind(node) === Kind.Name && ast.declaration(node).kind === "variable")
      variables.push(ast.declaration(node));
    for (let child = ast.child(node, 0); child <= ast.lastChild(node); child++) pending.push(child);
  }
  return variables;
}

/** The block and those that dominate it, each with its predecessors other than the back edges of loops. */
function* waysTo(block: Block): Generator<[below: Block, entries: Block[]]> {
  for (let below = block; below.dominator; below = below.dominator)
    yield [below, below.predecessors.filter((from) => !dominates(below, from))];
}

/** Whether some path through the blocks does not get to `end`. Any call outside the library may not return. */
function mayLeave(between: readonly Block[], end: Block): boolean {
  const isOutside = ({ index }: Block): boolean => index > end.index || index < between[0].index;
  return between.some(
    ({ successors, instructions }, position) =>
      successors.length === 0 ||
      successors.some(isOutside) ||
      (position > 0 && instructions.some(({ op, contract }) => op === Op.Call && !contract)),
  );
}

/** As the second `case A` after `switch (kind) { case A: return; … }`, whose arms have met again. */
function repeatsTest({ inference, body }: WalkedFlow, { block }: Value): boolean {
  const tested = new Set<Declaration>();
  for (const [below, entries] of waysTo(block)) {
    const { index } = below.dominator as Block;
    // Reverse post-order puts everything on the way from a block's dominator to it between the two.
    const between = body.blocks.slice(index, entries.length > 1 ? below.index : index + 1);
    const variables = between.flatMap(({ exitNode }) => variablesIn(inference.unit.ast, exitNode));
    if (entries.length <= 1) for (const variable of variables) tested.add(variable);
    else if (variables.some((variable) => tested.has(variable)) && mayLeave(between, below)) return true;
  }
  return false;
}

function isBehindSwitch({ inference }: WalkedFlow, { block }: Value): boolean {
  const decides = ({ successors, exitNode }: Block): boolean =>
    successors.length > 1 &&
    variablesIn(inference.unit.ast, exitNode).some((each) => inference.statics.isSwitch(each));
  return [...waysTo(block)].some(([, entries]) => entries.length > 0 && entries.every(decides));
}

/** Each of these says why the conditions on the way to an instruction may not hold together. */
const CONTRADICTIONS: readonly (readonly [Doubt, (flow: WalkedFlow, at: Value) => boolean])[] = [
  [
    "macro-arm",
    ({ inference }, { site, node, block }) => isMacroArm(inference.unit.ast, site?.node ?? node, block),
  ],
  ["repeated-test", repeatsTest],
  ["unset-switch", isBehindSwitch],
  [
    "no-consistent-path",
    ({ blind }, { block }) =>
      blind && (block.index < 0 || [...waysTo(block)].some(([below]) => below.dominator?.condition)),
  ],
];

/** The last point before `at` where its cause comes about: a block, and the first instruction after that. */
function findCause({ body }: WalkedFlow, at: Value, cause: Cause | undefined): [Block, number] {
  const makes = (value: Value): boolean => {
    if (typeof cause === "number")
      return (value.op === Op.Define ? value.a : value.op === Op.Store ? value.b : undefined)?.node === cause;
    const made = value.op === Op.Enter ? (value.a as Value) : value;
    return made === cause || made.storage?.declaration === cause;
  };
  for (
    let block: Block | undefined = at.block;
    block && cause !== undefined && cause !== NO_NODE;
    block = block.dominator
  ) {
    const position = block.instructions.findLastIndex(
      (value) => (block !== at.block || value.id < at.id) && makes(value),
    );
    if (position >= 0) return [block, position + 1];
    if (block.predecessors.length === 1 && block.predecessors[0].exitNode === cause) return [block, 0];
  }
  return [body.blocks[0], 0];
}

/** The blocks on the paths from `start` that first arrive at `end`, which it dominates. */
function blocksBetween(flow: WalkedFlow, start: Block, end: Block, inLoops = true): Set<Block> {
  const between = new Set([end]);
  for (const block of between)
    for (const from of block === start ? [] : block.predecessors) {
      const isBack = from.index >= block.index;
      if (
        (isBack && !inLoops) ||
        !from.successors.some((to, edge) => to === block && flow.mayTake(from, edge))
      )
        continue;
      // `end` is in a loop, whose later rounds are not on the way to it.
      if (from === end) return blocksBetween(flow, start, end, false);
      between.add(from);
    }
  return between;
}

/** An object has its size only if it was allocated, so the test of that is part of the cause. */
function testsForNull(test: Value | undefined, pointer: Cause | undefined): boolean {
  if (!test || test === pointer) return test?.type.shape === "pointer";
  const isTest = test.op === Op.Convert || (test.op === Op.Compare && test.b?.op === Op.Constant);
  return isTest && testsForNull(test.a, pointer);
}

/** The doubts about the instruction `at`, and notes that show the path from `cause` that they leave open. */
export function doubtsOnPath(
  flow: WalkedFlow,
  at: Value,
  cause: Cause | undefined,
): { doubts: Doubt[]; notes: Remark[] } {
  const { unit, effects } = flow.inference;
  // An assumption is a macro with a test of its own, and the user vouches for it on every path.
  const doubts = CONTRADICTIONS.flatMap(([doubt, applies]) =>
    at.op !== Op.Refuted && applies(flow, at) ? doubt : [],
  );
  if (doubts.length > 0) return { doubts, notes: [] };

  const [start, first] = findCause(flow, at, cause);
  const between = blocksBetween(flow, start, at.block);
  const notes: Remark[] = [];
  const doubt = (name: Doubt, note: Remark): void => {
    doubts.push(name);
    if (note.node !== NO_NODE) notes.push(note);
  };
  // An earlier test of what the fault is computed from is a cause too, and may never go this way.
  const operands = variablesIn(unit.ast, at.site?.node ?? at.node);
  for (const [below, [from, other]] of [...waysTo(start)].reverse()) {
    const edge = other ? -1 : from.successors.indexOf(below);
    const decided =
      edge < 0 || from.successors.every((_, each) => each === edge || !flow.mayTake(from, each));
    if (decided || typeof cause !== "object") continue;
    if (variablesIn(unit.ast, from.exitNode).some((each) => operands.includes(each)))
      doubt("undecided-test", takenEdge(unit.ast, from, edge));
  }
  for (const block of [...between].sort((a, b) => a.index - b.index)) {
    const last = block === at.block ? block.instructions.indexOf(at) : undefined;
    for (const value of block.instructions.slice(block === start ? first : 0, last))
      if (effects.of(value) & Effect.Diverges) doubt("may-not-return", assumedReturn(value));
    const leaves = block.successors.some((to, edge) => !between.has(to) && flow.mayTake(block, edge));
    if (block !== at.block && leaves && !testsForNull(block.condition, cause))
      doubt(
        "undecided-test",
        takenEdge(
          unit.ast,
          block,
          block.successors.findIndex((to) => between.has(to)),
        ),
      );
  }
  return { doubts, notes: notes.slice(-PROVER_LIMITS.pathNotes) };
}
