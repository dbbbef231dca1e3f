// Finds the accesses that a path puts outside their object.

import { baseOf, type Instruction, Is, Opcode } from "../ir/code";
import { doubtIf } from "../ir/doubts";
import { ANY, includes } from "../ir/ranges";
import { type PathFault, Problem, Sort, type Turn } from "../ir/summary";
import type { Constraint } from "../paths/conditions";
import { isFork, isHidden, itemsOf, type PathGuess } from "../paths/path";
import type { PathState } from "../paths/state";
import { addSums, extentOf, leastOf, NOTHING, type TermSum, type Touch, termSum } from "../paths/sums";
import { OUTSIDE, type Term } from "../paths/terms";
import { Reaches } from "../summary/reaches";
import { type Faults, turnsAmong } from "./faults";

interface Overrun {
  readonly fault: PathFault;
  /** One path is enough to show it. */
  convincing: boolean;
  /** How many paths went wrong here, and the number of the last. */
  faulty: number;
  last: number;
}

function baseCounter(index: Instruction): Instruction {
  return index.a ? baseCounter(index.a) : index;
}

function isOperand(term: Term, { a, b }: Term): boolean {
  return [a, b].some((each) => each !== undefined && (each === term || isOperand(term, each)));
}

export class BoundsJudge {
  readonly reaches: Reaches;
  private readonly overruns = new Map<Instruction, Overrun>();

  constructor(
    private readonly state: Pick<PathState, "path" | "flow" | "body" | "coverage">,
    private readonly faults: Faults,
  ) {
    this.reaches = new Reaches(state.path);
  }

  /** Whether an access to the object could be a fault here, or matter to a caller. Few are worth working out. */
  concerns(at: Instruction, root: Term): boolean {
    if (at.is(Is.Reported) || at.is(Is.MayBeIntended)) return false;
    return this.reaches.accepts(root) || extentOf(root) !== undefined;
  }

  check(touch: Touch): void {
    const { at, root, start, end, guards } = touch;
    if (!this.concerns(at, root)) return;
    if (this.reaches.accepts(root) && (root.inherited || end.parts.length > 0)) this.reaches.note(touch);
    const extent = extentOf(root);
    if (!extent || this.state.body.irregular) return;
    const bytes = addSums(end, start, -1);
    const [past, before] = [addSums(end, extent, -1), addSums(NOTHING, start, -1)];
    const startsInside = leastOf(addSums(extent, start, -1)) > 0;
    const excess = leastOf(past) > 0 ? past : leastOf(before) > 0 && root.identified ? before : undefined;
    if (!excess && guards.length === 0) this.checkTestedLimit(touch, past);
    if (!excess || !(leastOf(bytes) > 0 || (startsInside && excess === past) || leastOf(start) === 0)) return;
    // Hashes and string scans read a whole word of which only the start is inside.
    if (at.op === Opcode.Use && !at.is(Is.Writing) && at.size <= 8 && startsInside && excess === past) return;
    // A length that is only tested for being zero seldom is.
    const isMinor = ({ subject, range }: Constraint): boolean =>
      subject === root ||
      (range.high === ANY.high &&
        range.low <= 1 &&
        end.parts.some(({ term }) => termSum(subject).parts[0]?.term === term));
    if (guards.every(isMinor)) this.note(touch, leastOf(excess) * (excess === past ? 1 : -1), excess);
  }

  /**
   * The largest value of a sum of one term, if the last test that matters, or the library, has set that limit.
   * A limit that is only one too large was meant to be the object's.
   */
  private testedLimitOf({ constant, parts }: TermSum, at: Instruction): number {
    const { path, flow } = this.state;
    const [{ term, scale } = { term: undefined, scale: 0 }] = parts;
    if (!term || parts.length > 1 || scale <= 0) return Number.NaN;
    const { range } = term.facts;
    const decisive = itemsOf(path.history.guesses).filter(
      (guess) => isFork(guess) && !flow.inevitable(at.block, guess.at.block),
    );
    // A test of something computed from the term may set a lower limit, which its range does not show.
    if (decisive.some(({ subjects }) => subjects.some((each) => isOperand(term, each)))) return Number.NaN;
    const first = decisive.findLastIndex(({ subjects }) => subjects.includes(term));
    const since = decisive.slice(0, first + 1);
    const isApart = (guess: PathGuess): boolean =>
      guess.subjects.includes(term)
        ? guess.at.op === Opcode.Branch && !this.testsLoop(guess)
        : !isHidden(guess);
    const isTested = (first >= 0 || term.name === OUTSIDE) && since.every(isApart);
    return isTested && includes(range, range.high) ? constant + scale * range.high : Number.NaN;
  }

  private checkTestedLimit(touch: Touch, past: TermSum): void {
    const { at, argument, root, inside, holder } = touch;
    if (past.parts.length !== 1 || past.parts[0].term.facts.range.high === ANY.high) return;
    const excess = this.testedLimitOf(past, at);
    if (!(excess > 0 && excess <= past.parts[0].scale)) return;
    const [detail, late] = [[root.name, `${excess}`], this.limitingTurns(past)];
    this.faults.add({
      problem: Problem.OutOfBounds,
      doubts: ["path-arithmetic"],
      at: at.index,
      argument,
      holder,
      inside,
      born: root.born,
      detail,
      late,
    });
  }

  private limitingTurns({ parts }: TermSum): Turn[] {
    const guesses = itemsOf(this.state.path.history.guesses);
    return turnsAmong(guesses.filter(({ subjects }) => subjects.includes(parts[0].term)));
  }

  /** `distance` is how far the index moves until its loop's last round. */
  checkSubscript(at: Instruction, index: Term, distance: TermSum | undefined): void {
    const sum = termSum(index);
    if (this.testedLimitOf(sum, at) === at.n) {
      const [detail, late] = [[`${at.n}`], this.limitingTurns(sum)];
      this.faults.add({
        problem: Problem.IndexAtLimit,
        doubts: ["path-arithmetic"],
        at: at.index,
        argument: -1,
        detail,
        late,
      });
    }
    const last = distance && addSums(sum, distance);
    const counter = baseCounter(at.a as Instruction);
    if (!last || last.parts.length > 0 || !(last.constant >= at.n) || counter.args[0]?.op !== Opcode.Constant)
      return;
    const detail = [`${last.constant}`, `${at.n}`];
    this.faults.add({
      problem: Problem.PastLastElement,
      doubts: ["path-arithmetic"],
      at: at.index,
      argument: -1,
      detail,
    });
  }

  private note(touch: Touch, distance: number, excess: TermSum): void {
    const { at, argument, root, inside, holder } = touch;
    const guesses = itemsOf(this.state.path.history.guesses);
    const forks = guesses.filter(
      (guess) => isHidden(guess) || (isFork(guess) && guess.subjects.some(({ sort }) => sort !== Sort.Fresh)),
    );
    // What is allocated after a failure is a fallback, for sizes that this caller may never ask for.
    const convincing =
      !this.state.path.history.allocationFailed &&
      ((excess.parts.length === 0 && this.isUnchosen(touch, distance > 0)) ||
        (forks.length <= 1 && !forks.some((guess) => this.testsLoop(guess))));
    const arrival = this.faults.arrivalsAt(at);
    const known = this.overruns.get(at);
    if (known) {
      known.faulty += Number(known.last !== arrival);
      known.last = arrival;
      known.convincing ||= convincing;
      return;
    }
    const detail = [root.name, `${distance}`];
    const fault: PathFault = {
      problem: Problem.OutOfBounds,
      doubts: ["path-arithmetic"],
      at: at.index,
      argument,
      holder,
      inside,
      born: root.born,
      detail,
      late: turnsAmong(guesses),
    };
    this.overruns.set(at, { fault, convincing, faulty: 1, last: arrival });
  }

  /** That a loop may run no round at all is seldom true, though the code allows it. */
  private testsLoop({ at }: PathGuess): boolean {
    const { flow, body } = this.state;
    return flow.latches(body.blocks[at.block]).length > 0;
  }

  /** Neither a phi nor memory had a say in the object, the offset or the length, unless in both sides of the comparison. */
  private isUnchosen({ at, argument, root, holder }: Touch, againstSize: boolean): boolean {
    const { path, flow, body } = this.state;
    const operand = at.op === Opcode.Use ? (at.b ?? at.a) : at.args[argument];
    const object = operand && baseOf(operand);
    if (
      !object ||
      holder !== undefined ||
      (root.born ? object.index !== root.born.at : object.op !== Opcode.Global)
    )
      return false;
    const choices = (starts: readonly (Instruction | undefined)[]): Instruction[] => {
      const slice = new Set(starts.filter((each) => each !== undefined));
      for (const { op, a, b } of slice)
        if (op !== Opcode.Load && op !== Opcode.Call) for (const next of [a, b]) if (next) slice.add(next);
      const isCounter = ({ block, args }: Instruction): boolean =>
        path.history.rounds?.item.count === 0 &&
        flow.latches(body.blocks[block]).length === 1 &&
        args.length === 2 &&
        args[0].op === Opcode.Constant;
      const isOpen = ({ op, index }: Instruction): boolean =>
        op !== Opcode.Phi && path.values[index]?.sort === Sort.Opaque;
      return [...slice].filter(
        (each) =>
          each !== object &&
          [Opcode.Phi, Opcode.Load, Opcode.Call].includes(each.op) &&
          !isOpen(each) &&
          path.values[each.index]?.sort !== Sort.Entry &&
          !(each.op === Opcode.Phi && isCounter(each)),
      );
    };
    const [sizing, using] = [
      choices(againstSize ? object.args : []),
      choices([operand, ...at.args.filter((each) => !each.mayPoint)]),
    ];
    const chosenText = at.args.some((each) => each.op === Opcode.Phi && each.mayPoint);
    return !chosenText && sizing.length === using.length && sizing.every((each) => using.includes(each));
  }

  /** Hands over those that one path shows, or all do. */
  conclude(): void {
    const { flow, coverage } = this.state;
    if (this.overruns.size === 0) return;
    const unexplored = flow.reachableFrom(coverage.truncated);
    for (const [at, { fault, convincing, faulty }] of this.overruns) {
      const always =
        faulty === this.faults.arrivalsAt(at) && !coverage.overBudget && !unexplored.has(at.block);
      this.faults.add({
        ...fault,
        doubts: doubtIf(!convincing && !always, "no-consistent-path", fault.doubts),
      });
    }
  }
}
