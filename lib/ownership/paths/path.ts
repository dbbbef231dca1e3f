// The state of the path being explored. Its lists are immutable and its facts are undone from a trail, so a
// fork costs one small copy.

import { Operator } from "../../clang/nodes";
import type { Instruction } from "../ir/code";
import { doubtIf, isUnsettled, unsettledIf } from "../ir/doubts";
import type { Place, PlaceSet } from "../ir/places";
import { includes, intersect, isOnlyZero, type ValueRange } from "../ir/ranges";
import { type Change, End, Sort } from "../ir/summary";
import { type Constraint, isFreeInput, isNullTerm } from "./conditions";
import { copyOf, type LifeEnd, type Term, type TermFacts } from "./terms";

export interface List<Item> {
  readonly item: Item;
  readonly rest: List<Item> | undefined;
}

export function itemsOf<Item>(list: List<Item> | undefined): Item[] {
  const items: Item[] = [];
  for (let link = list; link; link = link.rest) items.push(link.item);
  return items;
}

export const enum Guessed {
  /** The test of a free input. */
  Input,
  /** A test whose answer may be tied to another's in a way that we do not see. */
  Hidden,
  /** Which way a callee went, where that decides what it stores. */
  Stores,
  /** That a call of unknown code came back. */
  Return,
  /** No guess: the path went round a loop. */
  Round,
}

/** It could have gone another way. */
export function isFork({ kind }: PathGuess): boolean {
  return kind !== Guessed.Return && kind !== Guessed.Round;
}

/** Its answer may be tied to another's. */
export function isHidden({ kind }: PathGuess): boolean {
  return kind === Guessed.Hidden || kind === Guessed.Stores;
}

export interface PathGuess {
  readonly kind: Guessed;
  readonly at: Instruction;
  readonly edge: number;
  readonly time: number;
  /** The terms that it constrained. */
  readonly subjects: readonly Term[];
  /** A caller can tell from those whether it holds. */
  readonly exported: boolean;
}

export interface Write {
  readonly change: Change;
  readonly base: Term;
  readonly offset: number;
  /** 0 if it may go on to the end of the object. */
  readonly size: number;
  readonly place: Place;
  readonly value: Term | undefined;
  readonly clobber: Clobber | undefined;
  readonly at: Instruction;
  readonly time: number;
  readonly previous: Write | undefined;
}

export interface Clobber {
  readonly places: PlaceSet;
  /** The private objects that it reaches too; all of them if absent. */
  readonly passed: readonly Term[] | undefined;
  /** The callee is an allocator, whose hooks and locks are taken to leave its client's data alone. */
  readonly mild: boolean;
}

export interface Round {
  readonly header: number;
  readonly count: number;
  readonly startedAt: number;
  readonly widened: boolean;
  readonly ended: List<Term> | undefined;
}

/** All of a path but its facts and values. The newest comes first in each list. */
const START = {
  writes: undefined as Write | undefined,
  guesses: undefined as List<PathGuess> | undefined,
  /** The objects whose life has ended, locals aside. */
  ended: undefined as List<Term> | undefined,
  allocations: undefined as List<Term> | undefined,
  rounds: undefined as List<Round> | undefined,
  objects: 0,
  /** Tells paths apart that differ in what is dead. */
  signature: 0,
  allocationFailed: false,
  /** A load went past a callee's writes on the word of their types. */
  assumedUnchanged: false,
  mayHaveStopped: false,
  /** A callee came back only under a condition, which no guess records. */
  returnedOnCondition: false,
  anyDead: false,
  /** A pointer of the caller's went where we cannot follow it. */
  lostInherited: false,
};

export interface Checkpoint {
  readonly history: typeof START;
  readonly facts: number;
  readonly values: number;
}

export class Path {
  readonly history = { ...START };
  /** It began in the middle of the function, so it says nothing to callers. */
  midway = false;
  /** By instruction. */
  readonly values: (Term | undefined)[];
  /** The calls that have ended an object's life on some path. */
  readonly releasing = new Set<Instruction>();
  /** Never goes back, so that a time names one event. */
  private clock = 0;
  private readonly editedTerms: Term[] = [];
  private readonly oldFacts: Readonly<TermFacts>[] = [];
  private readonly editedValues: number[] = [];
  private readonly oldValues: (Term | undefined)[] = [];

  constructor(instructions: number) {
    this.values = new Array(instructions).fill(undefined);
  }

  /** A path that began midway does not know what the function has already found of its parameters. */
  isFree = (subject: Term): boolean => isFreeInput(subject) && !(this.midway && subject.entry);

  tick(): number {
    return ++this.clock;
  }

  checkpoint(): Checkpoint {
    return { history: { ...this.history }, facts: this.editedTerms.length, values: this.editedValues.length };
  }

  restore({ history, facts, values }: Checkpoint): void {
    Object.assign(this.history, history);
    while (this.editedTerms.length > facts)
      (this.editedTerms.pop() as Term).facts = this.oldFacts.pop() as TermFacts;
    while (this.editedValues.length > values)
      this.values[this.editedValues.pop() as number] = this.oldValues.pop();
  }

  define({ index }: Instruction, term: Term): Term {
    this.editedValues.push(index);
    this.oldValues.push(this.values[index]);
    this.values[index] = term;
    return term;
  }

  edit(term: Term): TermFacts {
    const facts = copyOf(term.facts);
    this.editedTerms.push(term);
    this.oldFacts.push(term.facts);
    term.facts = facts;
    return facts;
  }

  /** False if the path already rules it out. */
  narrow(term: Term, range: ValueRange): boolean {
    const narrowed = intersect(term.facts.range, range);
    if (narrowed && narrowed !== term.facts.range) this.edit(term).range = narrowed;
    return narrowed !== undefined;
  }

  assume({ subject, range }: Constraint): boolean {
    if (!this.narrow(subject, range)) return false;
    if (subject.sort === Sort.Fresh && isOnlyZero(range)) this.history.allocationFailed = true;
    // Code that finds a released pointer equal to another knows more about it than we do.
    if (subject.sort === Sort.Compare && subject.n === Operator.Equal && !includes(range, 0))
      for (const { root } of [subject.a, subject.b] as Term[]) {
        const { lifeEnd } = root.facts;
        if (lifeEnd) this.edit(root).lifeEnd = { ...lifeEnd, doubts: unsettledIf(true, lifeEnd.doubts) };
      }
    return true;
  }

  guess(kind: Guessed, at: Instruction, edge: number, subjects: readonly Term[], exported: boolean): void {
    const item = { kind, at, edge, time: this.tick(), subjects, exported };
    this.history.guesses = { item, rest: this.history.guesses };
  }

  mix(number: number): void {
    this.history.signature = (Math.imul(this.history.signature, 31) + number + 1) & 0xfffffff;
  }

  end(pointer: Term, lifeEnd: Omit<LifeEnd, "time">): void {
    const { root } = pointer;
    const lasting = root.identified
      ? !root.private && root.sort !== Sort.Static
      : root.sort === Sort.Constant || root.sort === Sort.Unset;
    if (lasting || isNullTerm(root) || (root.sort === Sort.Local && lifeEnd.end !== End.Scope)) return;
    const earlier = root.facts.lifeEnd;
    const offset = pointer.base === root ? pointer.offset : 0;
    // A pointer to a member is no block of its own, so a path that releases one most likely never runs.
    const unsettled = isUnsettled(lifeEnd) || (offset > 0 && !root.identified);
    if (earlier && !isUnsettled(earlier) && unsettled) return;
    const doubts = doubtIf(unsettled, "unsettled-release", lifeEnd.doubts);
    const [{ end, origin, at, operand, settled, conditional, links }, time] = [lifeEnd, this.tick()];
    this.edit(root).lifeEnd = { end, origin, at, operand, settled, conditional, doubts, offset, links, time };
    this.history.anyDead = true;
    if (earlier || lifeEnd.end === End.Scope) return;
    if (!unsettled) this.releasing.add(lifeEnd.at);
    this.history.ended = { item: root, rest: this.history.ended };
    this.mix(lifeEnd.at.index * 2 + Number(unsettled));
  }

  expose({ root }: Term): void {
    if (root.private && root.facts.exposedAt > this.clock) this.edit(root).exposedAt = this.clock;
  }

  /** Its release is no longer this function's business. */
  keep({ root }: Term): void {
    if (root.sort === Sort.Constant || root.facts.kept) return;
    this.edit(root).kept = true;
    this.history.lostInherited ||= root.inherited;
  }

  keepContents({ root }: Term): void {
    if (root.private && !root.facts.contentsKept) this.edit(root).contentsKept = true;
  }

  /** It goes where we cannot follow it. */
  lose(term: Term): void {
    this.expose(term);
    this.keep(term);
  }
}
