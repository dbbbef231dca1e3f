// A result that may be null, and that is used though nothing tests it. This needs no paths.
//
// Programs often know that a call will succeed. So a call counts only if its answer lies outside the program, if the
// program tests it nearly everywhere else, or if it searches for a key that the function was handed from outside.

import type { Contract } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { baseOf, type Instruction, Is, Opcode, sourcesOf } from "../ir/code";
import { Flow } from "../ir/flow";
import type { Place } from "../ir/places";
import { type PathFault, Problem } from "../ir/summary";
import { effectsAt } from "../resolve/effects";
import type { Body, Program, Routine } from "../resolve/program";

/** What a function does with a call's or a parameter's value. */
interface Fate {
  tested: boolean;
  /** Other code has seen it before any use, and may have tested it. */
  shown: boolean;
  use?: { readonly at: Instruction; readonly argument: number };
}

/** How many of a callee's results are tested, and how many are used without. */
interface Habit {
  tested: number;
  untested: number;
  /** For each unit, how many more it tests than it does not. */
  readonly margins: Map<number, number>;
}

/** It opens something, or looks it up by name. */
function asksOutside(contract: Contract | undefined): boolean {
  const result = contract?.result;
  if (result?.kind !== "pointer" || result.null !== "may" || !contract?.parameters[0]?.string) return false;
  return result.origin.kind === "static" || (result.origin.kind === "fresh" && !result.extent);
}

function searchesText({ result, parameters }: Contract): boolean {
  return (
    result.kind === "pointer" &&
    result.null === "may" &&
    result.origin.kind === "interior" &&
    !!parameters[0].string
  );
}

function returnedBy({ instructions }: Body): Instruction[] {
  return instructions.flatMap((each) => (each.op === Opcode.Return && each.a ? sourcesOf(each.a) : []));
}

const isConstant = ({ op }: Instruction): boolean => op === Opcode.Constant;

/** A variable that starts as null, and that the function tests, may never be returned so. */
function returnsNull({ instructions }: Body): boolean {
  const values = new Set(instructions.flatMap(({ op, a }) => (op === Opcode.Return && a ? a : [])));
  const isTested = (value: Instruction): boolean =>
    instructions.some(({ op, a }) => a === value && (op === Opcode.Branch || op === Opcode.Compare));
  for (const value of values)
    if (value.op === Opcode.Phi && !isTested(value)) for (const each of value.args) values.add(each);
  return [...values].some(isConstant);
}

/** It loops, and returns nothing that it has allocated. */
function isSearch(body: Body): boolean {
  const loops = body.blocks.some(({ index, successors }) => successors.some((next) => next <= index));
  return loops && !returnedBy(body).some(({ op }) => op === Opcode.Call);
}

function isSame(first: Instruction | undefined, second: Instruction | undefined): boolean {
  if (first === second || !first || !second) return first === second;
  const isAlike =
    first.op === second.op && first.n === second.n && (first.isStep || first.op === Opcode.Load);
  return isAlike && isSame(first.a, second.a) && isSame(first.b, second.b);
}

export class UncheckedResults {
  private readonly fates = new Map<Body, Map<Instruction, Fate>>();
  private readonly habits = new Map<Routine | Place | string | undefined, Habit>();
  private readonly failing = new Map<Routine, boolean>();

  constructor(private readonly program: Program) {
    for (const { body, unit } of program.defined.flat())
      for (const [call, { tested, use }] of this.resultsIn(body as Body)) {
        if (!tested && !use) continue;
        const habit = this.habitOf(call);
        habit[tested ? "tested" : "untested"]++;
        habit.margins.set(unit, (habit.margins.get(unit) ?? 0) + (tested ? 1 : -1));
      }
  }

  /** The library's allocators count as one, as do the targets of a function pointer. */
  private habitOf(call: Instruction): Habit {
    const { targets } = this.program.callees(call);
    const isDirect = call.a?.op === Opcode.Function;
    const callee = !isDirect ? call.a?.place : targets[0].contract && this.mayFail(call) ? "" : targets[0];
    const habit = this.habits.get(callee) ?? { tested: 0, untested: 0, margins: new Map() };
    this.habits.set(callee, habit);
    return habit;
  }

  /** Whether the call returns null when memory runs out. An allocator that is out of sight may exit instead. */
  private mayFail(call: Instruction): boolean {
    const { targets } = this.program.callees(call);
    const [callee] = targets;
    if (call.a?.op !== Opcode.Function || callee.contract || !callee.known)
      return targets.some(
        ({ contract: { result } = {} }) => result?.kind === "pointer" && result.null === "on-failure",
      );
    if (!this.failing.has(callee)) {
      this.failing.set(callee, false);
      const body = callee.body as Body;
      const returned = returnedBy(body);
      const passesOn = (inner: Instruction): boolean => {
        const { tested, use } = this.fatesIn(body).get(inner) ?? {};
        return inner.op === Opcode.Call && (tested ? returned.some(isConstant) : !use) && this.mayFail(inner);
      };
      this.failing.set(callee, returned.some(passesOn));
    }
    return this.failing.get(callee) as boolean;
  }

  private needsArgument(call: Instruction, index: number): boolean {
    const { targets, exact } = this.program.callees(call);
    if (!exact) return false;
    const [{ contract, known, body, declared }] = targets;
    const nullable = contract?.parameters[index]?.null;
    if (contract || !known) return nullable !== undefined && nullable !== "allowed";
    if (!declared.parameters[index]?.type) return false;
    for (const [{ op, n }, { tested, use }] of this.fatesIn(body as Body))
      if (op === Opcode.Parameter && n === index)
        return !tested && !!use && new Flow(body as Body, () => false).unavoidable(use.at.block, 0);
    return false;
  }

  private resultsIn(body: Body): [Instruction, Fate][] {
    const hasResults = body.calls.some((call) => call.is(Is.Pointer) && !call.is(Is.Ignored));
    return hasResults ? [...this.fatesIn(body)].filter(([{ op }]) => op === Opcode.Call) : [];
  }

  private fatesIn(body: Body): Map<Instruction, Fate> {
    const known = this.fates.get(body);
    if (known) return known;
    const fates = new Map<Instruction, Fate>();
    this.fates.set(body, fates);
    const stores = new Map<Place | undefined, Instruction>();
    const meet = (pointer: Instruction | undefined, at: Instruction, argument = -1): void => {
      if (!pointer?.mayPoint) return;
      const tests = at.op === Opcode.Compare || at.op === Opcode.Branch;
      for (const source of sourcesOf(pointer)) {
        const store = source.op === Opcode.Load ? stores.get(source.place) : undefined;
        const isStored = store && (tests || (store.n === source.n && isSame(store.a, source.a)));
        for (const value of sourcesOf(isStored ? (store.b as Instruction) : source)) {
          if (value.op !== Opcode.Call && value.op !== Opcode.Parameter) continue;
          const fate = fates.get(value) ?? { tested: false, shown: false, use: undefined };
          fates.set(value, fate);
          fate.tested ||= tests;
          if (fate.tested || fate.shown || fate.use) continue;
          if (at.op === Opcode.Use || this.needsArgument(at, argument)) fate.use = { at, argument };
          else fate.shown = !this.program.contractOf(at);
        }
      }
    };
    for (const at of body.outline || body.irregular ? [] : body.instructions) {
      const { op, a, b, args } = at;
      if (op === Opcode.Use || op === Opcode.Branch || op === Opcode.Compare) meet(a, at);
      if (op === Opcode.Compare) meet(b, at);
      else if (op === Opcode.Call)
        for (let index = 0; index < args.length; index++) meet(args[index], at, index);
      else if (op === Opcode.Store && b?.mayPoint) stores.set(at.place, at);
    }
    return fates;
  }

  /** A test on the way may be of a flag by which the callee reports its failure. */
  private mayBeTestedByProxy(flow: Flow, call: Instruction, use: Instruction): boolean {
    const effects = effectsAt(call, this.program);
    const readsFlag = (each: Instruction): boolean =>
      each.op === Opcode.Load
        ? !each.mayPoint && effects.some(({ writes }) => writes.mayChange(each.place as Place))
        : each.op === Opcode.Call && !each.is(Is.Ignored) && !each.mayPoint && !this.program.contractOf(each);
    // Once one of a program's own allocators has failed, the others may fail too.
    const isOwn = (each: Instruction): boolean => this.program.callees(each).targets[0]?.known === true;
    const failsToo = (each: Instruction): boolean =>
      isOwn(call) && isOwn(each) && each.a !== call.a && each.is(Is.Pointer) && !each.is(Is.Ignored);
    return flow.between(call, use).some((each) => readsFlag(each) || failsToo(each));
  }

  /** Tests and tools often do without the checks that their library makes, so the unit must make at least half of its own. */
  private isLapse(routine: Routine, call: Instruction): boolean {
    const { tested, untested, margins } = this.habitOf(call);
    const isCareful = (margins.get(routine.unit) ?? -1) >= 0;
    return tested >= LIMITS.testsPerOmission * untested && (isCareful || !this.mayFail(call));
  }

  private mayFindNothing(
    routine: Routine,
    call: Instruction,
    { contract, known, body, unit }: Routine,
  ): boolean {
    const { internal, parameters } = routine.declared;
    const key = contract ? call.args[0] : call.args.at(-1);
    // An earlier call that had the key may have put it there, or found it.
    const hasKey = (other: Instruction): boolean =>
      other.index < call.index &&
      (!!contract || !this.program.contractOf(other)) &&
      other.args.some((argument) => isSame(argument, key));
    if (!key || (!isConstant(key) && (routine.body as Body).calls.some(hasKey))) return false;
    const source = routine.isMain && key.op === Opcode.Load ? (key.a as Instruction) : key;
    const isHanded = baseOf(source).op === Opcode.Parameter;
    const { tested, untested } = this.habitOf(call);
    if (contract) return searchesText(contract) && isHanded && !internal && tested >= untested - 1;
    if (!known || call.args.some(({ op }) => op === Opcode.Text) || !returnsNull(body as Body)) return false;
    // A large program that leaves a search untested most likely knows that it succeeds.
    const isOnlyLapse = untested === 1 && this.isLapse(routine, call);
    const mayKnow = !this.program.isSmallExecutable && isSearch(body as Body);
    if (isOnlyLapse && !mayKnow && parameters.length > 0 && (isHanded || unit === routine.unit)) return true;
    const isOpen = this.program.isSmallExecutable
      ? !call.args.some(isConstant)
      : isHanded && (!internal || tested >= untested);
    // A walk from one node to another has no key that could be missing.
    const isWalk = call.args.length === 1 && key.mayPoint && !/char\*$/.test(key.place?.type ?? "char*");
    return isOpen && !isWalk && isSearch(body as Body);
  }

  private isSuspect(routine: Routine, flow: Flow, call: Instruction, use: Instruction): boolean {
    const { targets, exact } = this.program.callees(call);
    const isCertain = (): boolean => flow.unavoidable(use.block, call.block);
    if (this.isLapse(routine, call) && this.mayFail(call))
      return (
        !this.program.options.allocationFailures && (isCertain() || !this.mayBeTestedByProxy(flow, call, use))
      );
    return (
      exact &&
      (asksOutside(targets[0].contract) || this.mayFindNothing(routine, call, targets[0])) &&
      isCertain()
    );
  }

  faultsIn(routine: Routine): PathFault[] {
    const body = routine.body as Body;
    const flow = new Flow(body, () => false);
    const isDead = ({ block }: Instruction): boolean =>
      body.instructions.some((each) => each.op === Opcode.Unreachable && each.block === block);
    const literals = body.calls.flatMap((call): PathFault[] => {
      if (call.is(Is.Reported) || call.is(Is.MayBeIntended) || this.program.contractOf(call)) return [];
      const argument = call.args.findIndex(
        (each, index) => isConstant(each) && each.n === 0 && this.needsArgument(call, index),
      );
      if (argument < 0 || isDead(call)) return [];
      return [{ problem: Problem.NullArgument, doubts: ["may-be-intended"], at: call.index, argument }];
    });
    const results = this.resultsIn(body).flatMap(([call, { tested, use }]): PathFault[] => {
      if (tested || !use || use.at.is(Is.Unsafe) || !this.isSuspect(routine, flow, call, use.at)) return [];
      const follows =
        flow.precedes(call, use.at) ||
        (call.index < use.at.index && flow.unavoidable(use.at.block, call.block));
      if (!follows || isDead(use.at)) return [];
      const [at, born] = [use.at.index, { at: call.index }];
      return [{ problem: Problem.Unchecked, doubts: ["may-be-intended"], at, argument: use.argument, born }];
    });
    return [...literals, ...results];
  }
}
