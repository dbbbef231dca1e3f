// One walk down a function's dominator tree, judging each site with the facts that hold there.

import { isInteger } from "../../clang/declarations";
import { Effect } from "../../infer/effects";
import { edgePositions, walkDominatorTree } from "../../ir/dominators";
import {
  type Block,
  type IrFunction,
  isLoopHead,
  isStore,
  Op,
  type Value,
  yieldsValue,
} from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import { assumeEdge } from "../values/conditions";
import { learnFromLibraryCall } from "../values/library-results";
import type { Values } from "../values/values";
import { Joins } from "./joins";
import type { LoopShapes } from "./loop-guesses";
import type { SiteJudge } from "./site-judge";

/** Judges each site from what is written there alone. This is linear, and needs no control flow. */
export function walkBlind({ sites }: IrFunction, judge: SiteJudge, runs: (block: Block) => boolean): void {
  let current: Block | undefined;
  for (const { instruction } of sites) {
    if (instruction.block !== current && judge.covered.size > 0) judge.covered.clear();
    current = instruction.block;
    if (runs(current)) judge.visit(instruction);
  }
}

export class Walk {
  /** By block index. */
  readonly reachable: Uint8Array;
  overBudget = false;
  /** An edge into the middle of a loop reached a block that had been given up as dead. */
  incomplete = false;
  private readonly arrivals: Int32Array;
  private readonly lastArrival: (readonly [from: Block, edge: number])[];
  private readonly entered: Uint8Array;
  private readonly positions: number[][];
  /** For a block with one predecessor: which of that one's edges leads here. */
  private readonly edges: Int32Array;
  private readonly joins: Joins;
  /** The edges into joins that are never taken. */
  private readonly deadEdges = new Set<string>();

  constructor(
    private readonly values: Values,
    private readonly judge: SiteJudge,
    private readonly shapes: LoopShapes,
    refuted: Set<string> | undefined,
    private readonly budget: number,
  ) {
    const { blocks } = values.subject.body;
    this.reachable = new Uint8Array(blocks.length);
    this.arrivals = new Int32Array(blocks.length);
    this.lastArrival = new Array(blocks.length);
    this.entered = new Uint8Array(blocks.length);
    this.edges = new Int32Array(blocks.length);
    this.positions = edgePositions(blocks);
    this.joins = new Joins(values, shapes, refuted);
  }

  run(): void {
    const { values } = this;
    const marks: number[] = [];
    const enter = (block: Block): boolean => {
      marks.push(values.facts.mark());
      this.entered[block.index] = 1;
      this.overBudget ||= values.facts.steps > this.budget;
      // Once a guess has failed the walk will be repeated, and only the loops have more to tell.
      if (this.joins.hasRefuted && !this.shapes.leadsToLoop(block)) return false;
      return !this.overBudget && this.arrive(block) && this.visit(block);
    };
    walkDominatorTree(values.subject.body.blocks[0], enter, () => values.facts.rewind(marks.pop() as number));
  }

  mayTake({ index, successors }: Block, edge: number): boolean {
    const { reachable } = this;
    return (
      reachable[index] === 1 &&
      reachable[successors[edge].index] === 1 &&
      !this.deadEdges.has(`${index} ${edge}`)
    );
  }

  private arrive(block: Block): boolean {
    const { predecessors, index } = block;
    if (predecessors.length === 1) return assumeEdge(this.values, predecessors[0], this.edges[index]);
    if (this.arrivals[index] === 1 && !isLoopHead(block)) this.replayOnlyPath(block);
    if (this.arrivals[index] > 0) this.joins.enter(block, this.arrivals[index]);
    return index === 0 || this.arrivals[index] > 0;
  }

  /** With the other ways in dead, as after `if (!p) die();`, the tests on this one hold here too. */
  private replayOnlyPath(block: Block): void {
    const [from, edge] = this.lastArrival[block.index];
    assumeEdge(this.values, from, edge);
    for (let step = from, left = PROVER_LIMITS.replayedTests; step !== block.dominator && left > 0; left--) {
      if (step.predecessors.length === 1) this.arrive(step);
      step = step.dominator as Block;
    }
  }

  /** Returns false if control does not get past the instruction. */
  private execute(value: Value): boolean {
    const { values } = this;
    if (value.op === Op.Store) values.memory.note(value, value.b as Value);
    this.judge.visit(value);
    // Values are worked out where they are defined, so that all their uses may share the result.
    if (yieldsValue(value) && value.storage?.kind !== "function") {
      if (isInteger(value.type)) values.integer(value);
      else if (value.type.shape === "pointer") values.pointer(value);
    }
    if (isStore(value)) values.strings.afterStore(value);
    else if (value.contract) learnFromLibraryCall(values, value);
    return value.op !== Op.Call || !(values.subject.inference.effects.ofCall(value) & Effect.NeverReturns);
  }

  private visit(block: Block): boolean {
    const { facts } = this.values;
    this.reachable[block.index] = 1;
    facts.steps += block.instructions.length + block.phis.length + 1;
    if (!block.instructions.every((value) => this.execute(value))) return false;
    block.successors.forEach((target, edge) => {
      this.edges[target.index] = edge;
      if (target.predecessors.length === 1) return;
      const mark = facts.mark();
      if (assumeEdge(this.values, block, edge)) this.follow(block, edge);
      else this.deadEdges.add(`${block.index} ${edge}`);
      facts.rewind(mark);
    });
    return true;
  }

  private follow(from: Block, edge: number): void {
    const target = from.successors[edge];
    const position = this.positions[from.index][edge];
    this.values.facts.steps += target.phis.length;
    if (!this.entered[target.index]) {
      this.arrivals[target.index]++;
      this.lastArrival[target.index] = [from, edge];
      this.joins.arrive(target, position);
    } else if (this.reachable[target.index]) this.joins.return(target, position);
    else this.incomplete = true;
  }
}
