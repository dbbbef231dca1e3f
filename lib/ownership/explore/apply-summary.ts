// Applies a callee's summary at a call: checks its preconditions, then goes on in each case that the path allows.

import { MAY_WRAP } from "../../infer/interface";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { baseOf, bit, type Instruction, Is, Opcode } from "../ir/code";
import { allDoubts, doubtIf, isUnsettled } from "../ir/doubts";
import { nameInKey } from "../ir/places";
import {
  ANY,
  includes,
  intersect,
  isOnlyZero,
  restoredRange,
  singleton,
  type ValueRange,
  within,
} from "../ir/ranges";
import {
  type Condition,
  Demand,
  End,
  type FunctionSummary,
  isMade,
  type Link,
  type Precondition,
  type Reach,
  type Release,
  Sort,
  type SummaryCase,
  type Trace,
} from "../ir/summary";
import { type Constraint, isNullTerm, isPossible, reduce, termRange } from "../paths/conditions";
import { nodesBehind, releasedLinks } from "../paths/links";
import { Guessed, type Write } from "../paths/path";
import { addSums, constantSum, offsetSum, termSum } from "../paths/sums";
import { isSentinel, POINTER_BYTES, type Term } from "../paths/terms";
import type { Routine } from "../resolve/program";
import { applyEffects, type CallSite, guessReturn, returnUnknown } from "./call-site";
import type { Machine } from "./machine";

function traceInto({ at, callee }: CallSite, mark: number): Trace {
  return { at: at.index, within: { callee: callee.name, mark } };
}

/** The summary's terms in the caller's state at the call. */
class Instance {
  constructor(
    private readonly machine: Machine,
    private readonly call: CallSite,
    readonly summary: FunctionSummary,
    private readonly before: Write | undefined,
    private readonly made: (Term | undefined)[] = new Array(summary.terms.length),
  ) {}

  /** Each case makes its own objects. */
  fork(): Instance {
    return new Instance(this.machine, this.call, this.summary, this.before, this.made.slice());
  }

  term(row: number): Term {
    const term = this.made[row] ?? this.make(row);
    this.made[row] = term;
    return term;
  }

  private make(row: number): Term {
    const { machine, call } = this;
    const { terms } = machine;
    const { sort, a, b, n, size, name } = this.summary.terms[row];
    switch (sort) {
      case Sort.Constant:
        return terms.constant(n);
      case Sort.Parameter:
        return call.args[n] ?? terms.opaque();
      case Sort.Entry:
        return machine.memory.loadAfter(this.before, this.term(a), n, size, machine.program.place(name));
      case Sort.Offset:
        return terms.offset(this.term(a), n);
      case Sort.Index:
        return machine.values.stepped(this.term(a), this.term(b), n, true, name);
      case Sort.Arithmetic:
        return terms.arithmetic(n, this.term(a), this.term(b), size);
      case Sort.Compare:
        return terms.compare(n, this.term(a), this.term(b), size);
      case Sort.Convert:
        return terms.convert(this.term(a), n, size);
      case Sort.Global:
      case Sort.Function:
        return terms.named(sort, name);
      case Sort.Opaque:
        return terms.opaque(name);
      case Sort.Length:
        return machine.memory.lengthAfter(this.before, this.term(a), n);
      default: {
        const object = machine.values.newObject(sort, traceInto(call, n), name, size);
        if (sort === Sort.Fresh) machine.values.setExtent(object, a < 0 ? undefined : this.term(a));
        return object;
      }
    }
  }

  /** The other nodes of the list or tree, as it was at the call. */
  behind(first: Term, links: readonly Link[] | undefined): Term[] {
    return links ? nodesBehind(this.machine, this.before, first, links) : [];
  }

  /** Those that the path leaves open, or nothing if it rules one out. */
  open(conditions: readonly Condition[]): Constraint[] | undefined {
    const open: Constraint[] = [];
    for (const { term: row, range } of conditions) {
      const constraint = reduce(this.term(row), restoredRange(range));
      if (!isPossible(constraint)) return undefined;
      if (!within(termRange(constraint.subject), constraint.range)) open.push(constraint);
    }
    return open;
  }

  /** The parameter that a term is or is loaded through, or -1, and the place that holds it if it is loaded. */
  source(row: number): { argument: number; holder: string | undefined } {
    let holder: string | undefined;
    for (let at = row; at >= 0; at = this.summary.terms[at].a) {
      const step = this.summary.terms[at];
      if (isMade(step.sort)) break;
      if (step.sort === Sort.Parameter) return { argument: step.n, holder };
      if (step.sort === Sort.Entry) holder ??= nameInKey(step.name);
    }
    return { argument: -1, holder };
  }
}

function isDead({ root: { facts } }: Term): boolean {
  return facts.lifeEnd !== undefined && !isUnsettled(facts.lifeEnd);
}

function checkPrecondition(
  machine: Machine,
  call: CallSite,
  instance: Instance,
  need: Precondition,
  governed: number,
  indirect: boolean,
): void {
  const { at, chosen } = call;
  const first = instance.term(need.term);
  // A callee that is told of a dead node may be looking for it, by its address.
  const dead =
    machine.path.history.anyDead && !first.root.facts.lifeEnd
      ? instance.behind(first, need.links).find((node) => isDead(node) && !call.args.includes(node))
      : undefined;
  const pointer = dead ?? first;
  const { root } = pointer;
  const { demand, after } = need;
  const testsNull = root.sort === Sort.Fresh && machine.program.options.allocationFailures;
  const isInvalid = root.sort === Sort.Unset || (demand === Demand.Release && root.identified);
  const isNull = (demand === Demand.Read || demand === Demand.Write) && !after && isNullTerm(pointer);
  const matters = root.facts.lifeEnd || root.inherited || isInvalid || testsNull || isNull;
  const released = after && instance.term(after.term);
  if (released ? released.root !== root && !(root.inherited && released.root.inherited) : !matters) return;
  const source = instance.source(need.term);
  const [argument, holder] = [source.argument, dead ? "" : source.holder];
  if (holder === undefined && governed & bit(argument)) return;
  const guards = instance.open(need.guards);
  if (!guards) return;
  if (chosen) guards.push(chosen);
  const doubts = doubtIf(dead !== undefined, "lossy-summary", allDoubts(call.doubts, need.doubts));
  const ending = after && { end: after.end, origin: traceInto(call, after.mark), at, settled: true, doubts };
  machine.judge[isNull ? "checkNull" : "check"]({
    at,
    argument: indirect ? -1 : argument,
    operand: holder === undefined && !indirect ? at.args[argument] : undefined,
    pointer,
    demand,
    family: need.family,
    holder,
    inside: traceInto(call, need.mark),
    guards: need.guards.length > 0 || chosen ? guards : undefined,
    lossy: need.lossy,
    links: need.links,
    doubts,
    after: released && ending && { released, lifeEnd: { ...ending, time: machine.path.tick() } },
  });
}

function checkReach(machine: Machine, call: CallSite, instance: Instance, reach: Reach): void {
  const pointer = instance.term(reach.term);
  const { root } = pointer;
  const guards = !call.chosen && machine.judge.bounds.concerns(call.at, root) && instance.open(reach.guards);
  if (!guards) return;
  const [start, end] = [reach.start, reach.end].map(({ constant, parts }) =>
    parts.reduce(
      (sum, { term, scale }) => addSums(sum, termSum(instance.term(term)), scale),
      addSums(offsetSum(pointer), constantSum(constant)),
    ),
  );
  // A reach is worked out without wrapping, and `p[npos + 1]` is no overrun.
  if (end.constant >= MAY_WRAP) return;
  const inside = traceInto(call, reach.mark);
  const { argument, holder } = instance.source(reach.term);
  machine.judge.bounds.check({ at: call.at, argument, root, start, end, guards, inside, holder });
}

/** The library calls a function of the program's, with arguments that are not the call's own. */
export function checkCallback(machine: Machine, at: Instruction, pointer: Term, args: readonly Term[]): void {
  const callee = pointer.sort === Sort.Function ? machine.program.routine(pointer.name) : undefined;
  if (!callee?.known || !callee.summary) return;
  const call: CallSite = { at, callee, args, doubts: ["lossy-summary"] };
  const instance = new Instance(machine, call, callee.summary, machine.path.history.writes);
  for (const need of callee.summary.preconditions) checkPrecondition(machine, call, instance, need, 0, true);
}

interface OpenCase {
  readonly outcome: SummaryCase;
  readonly open: readonly Constraint[];
}

/** The terms on which two cases ask for values that exclude each other. */
function conflicts(a: OpenCase, b: OpenCase): Term[] {
  return a.open
    .filter(({ subject, range }) =>
      b.open.some((other) => other.subject === subject && !intersect(range, other.range)),
    )
    .map(({ subject }) => subject);
}

function resultRange({ terms }: FunctionSummary, { result, facts }: SummaryCase): ValueRange {
  if (result < 0) return ANY;
  const fact = facts.find(({ term }) => term === result);
  if (fact) return restoredRange(fact.range);
  return terms[result].sort === Sort.Constant ? singleton(terms[result].n) : ANY;
}

/** Of the object that the case returns a pointer into. */
function resultSort({ terms }: FunctionSummary, { result }: SummaryCase): Sort {
  if (result < 0) return Sort.Opaque;
  return terms[terms[result].sort === Sort.Offset ? terms[result].a : result].sort;
}

function ends({ releases }: SummaryCase, row: number): boolean {
  return releases.some(({ term }) => term === row);
}

/** It makes or releases objects, and knows no type of its client's. */
function isAllocator({ takesAnyType }: Routine, summary: FunctionSummary): boolean {
  if (!takesAnyType) return false;
  return summary.cases.some(
    (outcome) => outcome.releases.length > 0 || resultSort(summary, outcome) === Sort.Fresh,
  );
}

/** The path has neither counted another reference, nor shown the object to code that may have. */
function isOnlyReference(object: Term, { subject, range }: Constraint): boolean {
  return !object.facts.kept && includes(range, 1) && subject.sort === Sort.Entry;
}

class Application {
  constructor(
    private readonly machine: Machine,
    private readonly call: CallSite,
    private readonly instance: Instance,
    private readonly cases: readonly OpenCase[],
    private readonly governed: number,
  ) {}

  /** Ruling out the listed cases without a release does not rule out the callee's paths that were dropped. */
  private isLoneSurvivor({ open }: OpenCase, released: number): boolean {
    const { complete, cases } = this.instance.summary;
    const releases = (outcome: SummaryCase): boolean => ends(outcome, released);
    if (complete || cases.every(releases) || !this.cases.every(({ outcome }) => releases(outcome)))
      return false;
    const { root } = this.instance.term(released);
    return open.some(({ subject }) => subject !== root && !this.machine.path.isFree(subject));
  }

  /** What the case asks of a number in the object that the callee also changes, which makes that a reference count. */
  private countOf({ outcome }: OpenCase, object: number): Constraint | undefined {
    const { terms, cases } = this.instance.summary;
    for (const { term, range } of outcome.conditions) {
      let row = term;
      while (terms[row].sort === Sort.Arithmetic || terms[row].sort === Sort.Convert) row = terms[row].a;
      const { sort, a, n, name } = terms[row];
      if (sort !== Sort.Entry || a !== object || this.machine.program.place(name).pointer) continue;
      const changes = ({ writes, clobbers }: SummaryCase): boolean =>
        clobbers || writes.some(({ base, offset }) => base === object && offset === n);
      if (cases.some(changes)) return reduce(this.instance.term(term), restoredRange(range));
    }
    return undefined;
  }

  /**
   * A release that other cases lack counts if the caller can tell those apart or has no say in them. So does one of
   * what the callee finds in memory, such as a buffer that grows, and that of the caller's own last reference.
   */
  private isUnsettled(chosen: OpenCase, { term, byChance }: Release): boolean {
    const { summary } = this.instance;
    // A size of zero makes a wrapper of realloc free and return null, but its callers rarely pass one.
    const emptied = !chosen.outcome.allocationFailed && isOnlyZero(resultRange(summary, chosen.outcome));
    if (emptied && this.cases.some(({ outcome }) => resultSort(summary, outcome) === Sort.Fresh)) return true;
    if (this.isLoneSurvivor(chosen, term)) return true;
    if (byChance) return false;
    const object = this.instance.term(term).root;
    const count = this.countOf(chosen, term);
    // A small program's runs know each count.
    const isLast = count && isOnlyReference(object, count) && !this.machine.program.isSmallExecutable;
    if (count ? isLast : summary.terms[term].sort === Sort.Entry) return false;
    const told = !this.call.at.is(Is.Ignored);
    return this.cases.some(
      (other) =>
        !ends(other.outcome, term) &&
        !(other.outcome.allocationFailed && !chosen.outcome.allocationFailed) &&
        !(told && !intersect(resultRange(summary, chosen.outcome), resultRange(summary, other.outcome))) &&
        !conflicts(chosen, other).some(this.machine.path.isFree),
    );
  }

  private release(chosen: OpenCase, instance: Instance, release: Release): void {
    const { at, callee, exact, chosen: target } = this.call;
    const { summary } = instance;
    if (release.guards && !instance.open(release.guards)) return;
    const { argument, holder } = instance.source(release.term);
    const direct = argument >= 0 && holder === undefined && argument < at.args.length;
    if (direct && this.governed & bit(argument)) return;
    // What the callee made and ended itself has no other end in any case.
    const own = isMade(summary.terms[release.term].sort);
    const sharedBy = ({ outcome }: OpenCase): boolean => ends(outcome, release.term);
    const isToldApart = (other: OpenCase): boolean =>
      sharedBy(other) || conflicts(chosen, other).some(({ entry }) => entry);
    const open = own
      ? release.end !== End.Scope && this.cases.length > 1 && chosen.open.length > 0
      : this.isUnsettled(chosen, release);
    const doubts = doubtIf(!summary.complete, "lossy-summary", allDoubts(this.call.doubts, release.doubts));
    const { path, terms } = this.machine;
    const operand =
      direct && exact && callee.alwaysReleased & bit(argument) ? baseOf(at.args[argument]) : undefined;
    const first = terms.offset(instance.term(release.term), own ? 0 : release.offset);
    const lifeEnd = {
      end: release.end,
      origin: traceInto(this.call, release.mark),
      at,
      operand,
      links: release.links ?? (operand && releasedLinks(this.machine, operand, at)),
      settled: !target && this.cases.every(sharedBy),
      conditional: !isUnsettled(release) && (target ? target.subject.entry : this.cases.every(isToldApart)),
      doubts: doubtIf(target !== undefined || open, "unsettled-release", doubts),
    };
    path.end(first, lifeEnd);
    const later = { ...lifeEnd, operand: undefined, doubts: doubtIf(true, "lossy-summary", lifeEnd.doubts) };
    for (const node of instance.behind(first, release.links))
      if (!node.root.facts.lifeEnd) path.end(node, later);
  }

  /** True if the choice is of a free input. */
  private guess(chosen: OpenCase): boolean {
    const others = this.cases.filter((other) => other !== chosen);
    const differBy = (test: (subject: Term) => boolean): boolean =>
      others.every(
        (other) =>
          other.outcome.allocationFailed !== chosen.outcome.allocationFailed ||
          conflicts(chosen, other).some(test),
      );
    const [free, exported] = [differBy(this.machine.path.isFree), differBy(({ entry }) => entry)];
    const stores = this.cases.some(({ outcome }) => outcome.clobbers || outcome.writes.length > 0);
    const subjects = chosen.open.map(({ subject }) => subject).filter(({ entry }) => entry);
    const kind = free ? Guessed.Input : stores ? Guessed.Stores : Guessed.Hidden;
    this.machine.path.guess(kind, this.call.at, 0, subjects, exported);
    return free;
  }

  take(chosen: OpenCase): boolean {
    const { machine, call } = this;
    const { path, memory, program } = machine;
    const { outcome } = chosen;
    const instance = this.cases.length > 1 ? this.instance.fork() : this.instance;
    const sure =
      (this.cases.length === 1 || this.guess(chosen)) &&
      (instance.summary.complete || chosen.open.length === 0);
    if (!chosen.open.every((constraint) => path.assume(constraint))) return false;
    path.history.returnedOnCondition ||= this.cases.length === 1 && chosen.open.length > 0;
    path.history.allocationFailed ||= outcome.allocationFailed;
    if (instance.summary.mayStop) guessReturn(machine, call.at);
    // Every term is worked out before the call changes anything.
    const returned = outcome.result < 0 ? undefined : instance.term(outcome.result);
    const loaded = returned && instance.source(outcome.result).holder !== undefined;
    const result = !returned || (!sure && loaded && isSentinel(returned)) ? machine.terms.opaque() : returned;
    const writes = outcome.writes.map((row) => ({
      row,
      base: instance.term(row.base),
      value: row.value < 0 ? undefined : instance.term(row.value),
    }));
    for (const { term: row, range } of outcome.facts)
      if (!path.narrow(instance.term(row), restoredRange(range))) return false;
    for (const release of outcome.releases) this.release(chosen, instance, release);
    if (outcome.clobbers)
      applyEffects(machine, call, call.callee.effects, isAllocator(call.callee, instance.summary));
    else if (result.root.sort === Sort.Opaque)
      for (const [index, argument] of call.args.entries())
        if (call.callee.effects.returns & bit(index)) path.lose(argument);
    for (const { row, base, value } of writes)
      memory.write(row.change, base, row.offset, row.size, program.place(row.place), call.at, value);
    if (outcome.clobbers)
      for (const { value } of writes) if (value?.root.sort === Sort.Fresh) path.keep(value);
    if (outcome.shared) path.lose(result);
    path.define(call.at, result);
    return this.cases.length === 1 || machine.coverage.admit(call.at, isNullTerm(result) ? 1 : 0);
  }
}

function isPointerVariable({ sort, size }: Term): boolean {
  return sort === Sort.Local && size === POINTER_BYTES;
}

export function applySummary(
  machine: Machine,
  call: CallSite,
  summary: FunctionSummary,
  governed: number,
  finish: () => boolean,
): boolean {
  const instance = new Instance(machine, call, summary, machine.path.history.writes);
  // Where nothing is dead a use can only add to this function's own preconditions, as one path has done.
  const { history } = machine.path;
  const everyNeed =
    history.anyDead ||
    call.args.some((each, index) => isNullTerm(each) && call.at.args[index].op !== Opcode.Constant) ||
    machine.judge.faults.arrivalsAt(call.at) === 1;
  for (const need of summary.preconditions)
    if (everyNeed || need.after || need.demand === Demand.Release)
      checkPrecondition(machine, call, instance, need, governed, false);
  for (const reach of summary.reaches) checkReach(machine, call, instance, reach);
  const cases: OpenCase[] = [];
  for (const outcome of summary.cases) {
    const open = instance.open(outcome.conditions);
    // An object that is not on the heap is taken to fail whatever test would release it.
    const isAbsurd = ({ term }: Release): boolean =>
      !isMade(summary.terms[term].sort) && isSentinel(instance.term(term));
    if (open && !(open.length > 0 && summary.cases.length > 1 && outcome.releases.some(isAbsurd)))
      cases.push({ outcome, open });
    else if (open) machine.coverage.truncated.add(call.at.block);
  }
  // Forking is worth it for releases and new objects, and in small functions, whose own summaries it sharpens.
  const { body, coverage } = machine;
  const worthForking =
    body.instructions.length < (coverage.releases ? LIMITS.forkingSizeIfReleases : LIMITS.forkingSize) ||
    cases.some(({ outcome }) => outcome.releases.length > 0 || isMade(resultSort(summary, outcome))) ||
    (body.instructions.length < LIMITS.smallFunction && call.args.some(isPointerVariable));
  // A likely target that never returns says nothing of the others.
  const likely = call.doubts.length > 0;
  const exhaustive = summary.complete && !likely;
  if (cases.length === 0 ? !exhaustive : cases.length > 1 && !worthForking) {
    returnUnknown(machine, call, call.callee.alone, summary.mayStop || cases.length === 0);
    return finish();
  }
  const only = cases.length === 1 ? cases[0].outcome : undefined;
  const generic = only?.clobbers && only.result < 0 && only.writes.length === 0;
  if (!exhaustive && (likely || !generic)) machine.coverage.truncated.add(call.at.block);
  const application = new Application(machine, call, instance, cases, governed);
  return machine.forks.choose(cases.map((chosen) => () => application.take(chosen) && finish()));
}
