// The prover decides which checks may be left out. It is small and sound: when unsure it keeps the check.

import { certaintyOf } from "../findings/doubts";
import { ArgumentLists } from "../infer/argument-lists";
import type { Inference } from "../infer/infer";
import type { Block, IrFunction } from "../ir/model";
import type { UnresolvedReason } from "../ledger/model/vocabulary";
import { inFunction } from "../support/internal-error";
import { PROVER_LIMITS } from "../support/limits";
import { Facts } from "./domains/facts";
import { LoopShapes } from "./flow/loop-guesses";
import { SiteJudge } from "./flow/site-judge";
import { Walk, walkBlind } from "./flow/walk";
import type { ProvedFunction } from "./judgements";
import { addStoreSites } from "./sites/declared";
import { type ProverOptions, type Subject, subjectOf } from "./subject";
import { type ArgumentFacts, joinArguments } from "./values/arguments";
import { evaluateInteger } from "./values/integer-values";
import { evaluatePointer } from "./values/pointer-values";
import { type Semantics, Values } from "./values/values";

const SEMANTICS: Semantics = { integer: evaluateInteger, pointer: evaluatePointer };

export type Proof = { readonly proved: ProvedFunction; readonly passed: SiteJudge["passed"] };

/** `how` is the walk that was made, or why none could be. */
function conclude(values: Values, judge: SiteJudge, how: Walk | UnresolvedReason, steps: number): Proof {
  const { inference, body, guards } = values.subject;
  const [walk, blindness] = how instanceof Walk ? [how, undefined] : [undefined, how];
  const reachable = walk?.reachable ?? new Uint8Array(body.blocks.length).fill(1);
  const runs = (block: Block): boolean =>
    walk ? reachable[block.index] === 1 : block.index >= 0 || body.foreign;
  if (!walk) walkBlind(body, judge, runs);
  const judgements = judge.finish(runs);
  const mayTake = (from: Block, edge: number): boolean => !walk || walk.mayTake(from, edge);
  const faults = judge.faults.close({ inference, body, blind: !walk, mayTake });
  const overBudget = blindness === "budget";
  const proved = { body, judgements, faults, reachable, blindness, guards, overBudget, steps };
  return { proved, passed: judge.passed };
}

function proveBlind(subject: Subject, blindness: UnresolvedReason, steps: number): Proof {
  const values = new Values(subject, new Facts(true), SEMANTICS, undefined);
  return conclude(values, new SiteJudge(values), blindness, steps);
}

function prove(subject: Subject, given: readonly ArgumentFacts[] | undefined): Proof {
  const { body, options } = subject;
  const budget = options.budget > 0 ? options.budget : Number.POSITIVE_INFINITY;
  if (body.irregular)
    return proveBlind(subject, body.returnsTwice ? "setjmp" : body.oversized ? "budget" : "unanalysed", 0);
  if (body.valueCount * PROVER_LIMITS.stepsPerValue > budget) return proveBlind(subject, "budget", 0);
  const shapes = new LoopShapes(body);
  const refuted = new Set<string>();
  for (let walks = 1, steps = 0; ; walks++) {
    const values = new Values(subject, new Facts(false), SEMANTICS, given);
    const judge = new SiteJudge(values);
    const before = refuted.size;
    const guessing = walks <= PROVER_LIMITS.walks;
    const walk = new Walk(values, judge, shapes, guessing ? refuted : undefined, budget - steps);
    walk.run();
    steps += values.facts.steps;
    if (walk.overBudget || walk.incomplete)
      return proveBlind(subject, walk.overBudget ? "budget" : "unanalysed", steps);
    if (refuted.size > before) continue;
    const proof = conclude(values, judge, walk, steps);
    // What is wrong only for today's callers may lie in a branch that they never take, and is theirs to answer for.
    if (given && proof.proved.faults.some(({ doubts }) => certaintyOf(doubts)))
      return prove(subject, undefined);
    return proof;
  }
}

/** A function whose callers have been settled. */
export interface ProofTask {
  readonly body: IrFunction;
  /** What every call passes. */
  readonly given: readonly ArgumentFacts[] | undefined;
  readonly lists: ArgumentLists;
  prove(): Proof;
}

/**
 * Callers come before their callees, which may then rely on what every call passes. `settle` proves a function, unless
 * it knows the result.
 */
export function proveUnit<Result extends Pick<Proof, "passed">>(
  inference: Inference,
  options: ProverOptions,
  settle: (task: ProofTask) => Result,
): Result[] {
  const lists = new ArgumentLists(inference.graph);
  const unit = { inference, options, lists };
  const passedTo = new Map<IrFunction, ArgumentFacts[]>();
  const results = new Map<IrFunction, Result>();
  for (const body of inference.graph.bottomUp.flat().reverse())
    inFunction(body.declaration.name, () => {
      addStoreSites(inference.unit.ast, body, inference.kinds);
      const given = passedTo.get(body);
      const result = settle({ body, given, lists, prove: () => prove(subjectOf(unit, body), given) });
      for (const { callee, facts } of result.passed) {
        const earlier = passedTo.get(callee);
        passedTo.set(callee, earlier?.map((each, index) => joinArguments(each, facts[index])) ?? facts);
      }
      results.set(body, result);
    });
  return inference.unit.functions.map((body) => results.get(body) as Result);
}
