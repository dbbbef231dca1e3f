// Calls: choosing the target, and what a callee does that has only declarations or effects to speak for it.

import { Operator } from "../../clang/nodes";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { bit, type Instruction, maskOf } from "../ir/code";
import { doubtIf } from "../ir/doubts";
import { hashText, placeText } from "../ir/places";
import { NOT_ZERO } from "../ir/ranges";
import { Demand, End, Sort } from "../ir/summary";
import { type Annotated, CONSUMING } from "../ir/unit";
import { isPossible, reduce } from "../paths/conditions";
import { Guessed } from "../paths/path";
import { LOAN, type Term } from "../paths/terms";
import { effectsAt } from "../resolve/effects";
import { contractAt, type Routine } from "../resolve/program";
import { ALL_ARGUMENTS } from "../resolve/side-effects";
import { applySummary } from "./apply-summary";
import { applyEffects, type CallSite, endOfArgument, returnUnknown, useArgument } from "./call-site";
import { callLibrary } from "./library-calls";
import { guessExtent } from "./library-sizes";
import type { Machine } from "./machine";
import { callEndsLives } from "./relevance";
import { checkThread, runningThread } from "./threads";

function callUnknown(machine: Machine, call: CallSite, callee: Routine | undefined): void {
  const { at, args } = call;
  for (const argument of args.keys())
    if (at.passesTyped(argument) && !callee?.promises[argument])
      useArgument(machine, call, argument, Demand.Pass, { lossy: true, guards: undefined });
  returnUnknown(machine, call, callee?.alone ?? effectsAt(at, machine.program), !callee?.declared.platform);
}

function promiseOf({ program }: Machine, { callee }: CallSite, argument: number): Annotated | undefined {
  const promised = callee.promises[argument];
  const releases =
    program.releasers.has(callee.name) &&
    callee.declared.parameters.findIndex(({ type }) => type) === argument;
  return releases && promised?.mode !== "releases"
    ? { mode: "takes", family: placeText(callee.name) }
    : promised;
}

function checkPromises(machine: Machine, call: CallSite, promises: readonly (Annotated | undefined)[]): void {
  promises.forEach((promised, argument) => {
    if (!promised || promised.mode === "raw") return;
    const { mode, family } = promised;
    const demand =
      mode === "owned" || mode === "takes" ? Demand.Release : mode === "mut" ? Demand.Write : Demand.Read;
    const again = mode === "releases" && call.args[argument].root.facts.lifeEnd !== undefined;
    useArgument(machine, call, argument, again ? Demand.Release : demand, { family });
  });
}

function keepPromises(
  machine: Machine,
  call: CallSite,
  promises: readonly (Annotated | undefined)[],
  kept: readonly boolean[],
): void {
  const { path, terms } = machine;
  const { at, args, callee } = call;
  promises.forEach((promised, argument) => {
    const { root } = args[argument];
    const mode = promised?.mode;
    if (mode === "owned" || mode === "takes")
      path.end(root, endOfArgument(machine, call, argument, mode === "owned" ? End.Moved : End.Freed));
    else if (mode === "retains" || (mode === "releases" && root.facts.shares > 0)) {
      const facts = path.edit(root);
      facts.shares += mode === "retains" ? 1 : -1;
      facts.kept = kept[argument];
    } else if (mode === "releases") {
      // Whoever else was given the object may hold a reference.
      const lifeEnd = endOfArgument(machine, call, argument, End.Dropped);
      const alone = root.sort === Sort.Fresh && !kept[argument];
      const doubts = doubtIf(!alone, "lossy-summary", lifeEnd.doubts);
      path.end(root, { ...lifeEnd, doubts: doubtIf(kept[argument], "unsettled-release", doubts) });
    }
  });
  const { mode, family } = callee.result ?? {};
  const result = machine.values.of(at);
  const pointers = args.filter((_, index) => callee.declared.parameters[index]?.type);
  const unknown =
    result.root.sort === Sort.Opaque || (result.root.sort === Sort.Fresh && family !== undefined);
  if ((mode === "owned" || mode === "fresh") && unknown) {
    const fresh = path.define(at, machine.values.newObject(Sort.Fresh, { at: at.index }, family));
    path.narrow(fresh, result.facts.range);
    path.keep(result);
    path.expose(fresh);
    if (mode === "fresh") path.keep(fresh);
  } else if ((mode === "borrowed" || mode === "mut") && !callee.known && pointers.length === 1)
    path.define(at, terms.inside(pointers[0], LOAN));
}

function callTarget(machine: Machine, call: CallSite): boolean {
  const { at, callee, args } = call;
  const { path } = machine;
  const contract = contractAt(at, callee);
  if (contract) return callLibrary(machine, call, contract);
  args.forEach(({ root }, argument) => {
    if (root.sort === Sort.Local) path.edit(root).lentAt = at;
    if (at.formats(argument))
      useArgument(machine, call, argument, Demand.Read, { doubts: ["lossy-summary"] });
  });
  const annotated = callee.annotated || machine.program.releasers.has(callee.name);
  const promises = annotated ? args.map((_, argument) => promiseOf(machine, call, argument)) : [];
  const kept = promises.map((_, argument) => args[argument].root.facts.kept);
  checkPromises(machine, call, promises);
  const finish = (): boolean => {
    if (annotated) keepPromises(machine, call, promises, kept);
    guessExtent(machine, at);
    checkThread(machine, at, runningThread(machine));
    return true;
  };
  // The declaration, not the body, says what becomes of these arguments.
  const governed = maskOf(promises, (promised) => promised && CONSUMING.includes(promised.mode));
  if (callee.known && callee.summary) return applySummary(machine, call, callee.summary, governed, finish);
  if (!callee.known) callUnknown(machine, call, callee);
  else returnUnknown(machine, call, callee.alone, true);
  return finish();
}

/** Whichever of the targets runs, it releases these arguments. */
function callReleasers(machine: Machine, call: CallSite, released: number): boolean {
  const { path, terms, program } = machine;
  const positions = [...call.args.keys()].filter((argument) => released & bit(argument));
  for (const each of positions)
    useArgument(machine, call, each, Demand.Release, { pointer: terms.inside(call.args[each]) });
  for (const each of positions) path.end(call.args[each], endOfArgument(machine, call, each, End.Freed));
  for (const { effects, takesAnyType } of program.callees(call.at).targets)
    applyEffects(machine, call, effects, takesAnyType);
  path.define(call.at, terms.opaque());
  return true;
}

/** Carries the path through a call, forking where it may end in several ways. */
export function callOutcomes(machine: Machine, at: Instruction, pointer: Term): boolean {
  const { program, terms, path } = machine;
  const args = at.args.map((argument) => machine.values.of(argument));
  const { targets, exact, closed } = program.callees(at);
  const seen = pointer.sort === Sort.Function ? targets.find(({ name }) => name === pointer.name) : undefined;
  const doubts = doubtIf(!seen && !exact, targets.length > 1 ? "merged-targets" : "open-slot");
  const call = { at, callee: seen ?? targets[0], args, doubts, exact };
  if (seen || targets.length === 1) return callTarget(machine, call);
  const agreed = targets.reduce((mask, target) => mask & target.alwaysReleased, ALL_ARGUMENTS);
  if (targets.length > 0 && agreed !== 0) return callReleasers(machine, call, agreed);
  if (targets.length === 0 || targets.length > LIMITS.followedTargets || !callEndsLives(at, program)) {
    for (const argument of args) path.lose(argument);
    callUnknown(machine, call, undefined);
    guessExtent(machine, at);
    return true;
  }
  if (!closed) machine.coverage.truncated.add(at.block);
  return machine.forks.choose(
    targets.map((callee) => () => {
      const isCallee = terms.compare(Operator.Equal, pointer, terms.named(Sort.Function, callee.name), 0);
      const chosen = reduce(isCallee, NOT_ZERO);
      if (!isPossible(chosen) || !machine.coverage.admit(at, hashText(callee.name))) return false;
      path.guess(Guessed.Stores, at, 0, [chosen.subject], chosen.subject.entry);
      return path.assume(chosen) && callTarget(machine, { ...call, callee, chosen });
    }),
  );
}
