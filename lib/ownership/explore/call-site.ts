// What every kind of call does: using and releasing arguments, and the callee's side effects.
import { baseOf, bit, type Instruction, Is } from "../ir/code";
import { type Doubts, unsettledIf } from "../ir/doubts";
import { ANY_NUMBERS, ANYWHERE } from "../ir/places";
import { type Demand, type End, Sort } from "../ir/summary";
import type { Constraint } from "../paths/conditions";
import { releasedLinks } from "../paths/links";
import { Guessed } from "../paths/path";
import type { PathState } from "../paths/state";
import type { LifeEnd, Term } from "../paths/terms";
import type { PointerUse } from "../paths/use";
import type { Routine } from "../resolve/program";
import type { SideEffects } from "../resolve/side-effects";
import type { Machine } from "./machine";

/** A call of one target. */
export interface CallSite {
  readonly at: Instruction;
  readonly callee: Routine;
  readonly args: readonly Term[];
  /** Whether this is the target at all. */
  readonly doubts: Doubts;
  /** It is the target on every path. */
  readonly exact?: boolean;
  /** It is one of several, under this condition. */
  readonly chosen?: Constraint;
}

export function useArgument(
  machine: Machine,
  call: CallSite,
  argument: number,
  demand: Demand,
  more?: Partial<PointerUse>,
): void {
  const pointer = call.args[argument];
  if (!pointer || pointer.sort === Sort.Constant) return;
  const { at, doubts, chosen } = call;
  const [operand, guards] = [at.args[argument], chosen && [chosen]];
  machine.judge.check({ at, argument, operand, pointer, demand, doubts, guards, ...more });
}

/** The end of an argument that the call releases whenever it has this target. */
export function endOfArgument(
  state: PathState,
  { at, chosen, doubts, exact }: CallSite,
  argument: number,
  end: End,
): Omit<LifeEnd, "time"> {
  const operand = exact ? baseOf(at.args[argument]) : undefined;
  const [origin, settled, conditional] = [{ at: at.index }, !chosen, chosen?.subject.entry];
  const links = operand && releasedLinks(state, operand, at);
  return { end, origin, at, operand, settled, conditional, links, doubts: unsettledIf(!settled, doubts) };
}

/** All that is known is what the callee may do. */
export function applyEffects(
  { path, memory }: PathState,
  { at, args }: Pick<CallSite, "at" | "args">,
  effects: SideEffects,
  mild = false,
): void {
  args.forEach((argument, index) => {
    if (argument.root.sort === Sort.Local) path.edit(argument.root).passed = true;
    if (!at.args[index]?.mayPoint) return;
    if ((effects.keeps | effects.returns) & bit(index)) path.lose(argument);
    else if (effects.releases & bit(index)) path.keep(argument);
    // Wiping what it releases changes no other object.
    if (effects.fills & bit(index))
      memory.havoc(argument, argument.root.facts.lifeEnd ? ANY_NUMBERS : ANYWHERE, at);
    path.keepContents(argument);
  });
  const passed = args.map(({ root }) => root);
  memory.clobber(effects.writes, passed, at, mild);
}

/** Code that we cannot see may be how this program reports a fatal error. */
export function guessReturn({ path }: PathState, at: Instruction): void {
  if (!at.is(Is.Ignored)) return;
  path.guess(Guessed.Return, at, 0, [], true);
  path.history.mayHaveStopped = true;
}

/** The call returns, with these effects and a result of which nothing is known. */
export function returnUnknown(
  state: PathState,
  call: Pick<CallSite, "at" | "args">,
  all: readonly SideEffects[],
  mayStop: boolean,
): void {
  for (const effects of all) applyEffects(state, call, effects);
  if (mayStop) guessReturn(state, call.at);
  state.path.define(call.at, state.terms.opaque());
}
