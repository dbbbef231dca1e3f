// Gathers the misuses on the explored paths into faults, each with its doubts.

import { certaintyOf, type Doubt } from "../../findings/doubts";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { baseOf, type Instruction, Is, Opcode } from "../ir/code";
import { allDoubts, type Doubts, doubtIf, isExact, NO_DOUBTS } from "../ir/doubts";
import { type PathFault, Problem, Sort, type Trace, type Turn, traceKey } from "../ir/summary";
import { Guessed, itemsOf, type PathGuess } from "../paths/path";
import type { PathState } from "../paths/state";
import type { LifeEnd, Term } from "../paths/terms";
import { openGuards, type PointerUse } from "../paths/use";
import { mayNotReturn } from "../resolve/effects";
import { isPicked, isUndecided, restsOnPair } from "./consistency";
import type { Misuse } from "./misuse";
import { classify } from "./problems";

/** A misuse of one instruction, on the path that shows it best. */
interface Witness {
  readonly fault: PathFault;
  readonly lifeEnd: LifeEnd | undefined;
  /** Its path rests on no pair of hidden guesses. */
  readonly consistent: boolean;
  /** The shape of the code alone shows it on every path. */
  readonly structural: boolean;
  readonly rank: number;
}

class Tally {
  /** How many paths went wrong here, and the number of the last. */
  faulty = 0;
  last = 0;
  /** Of the most convincing misuse on that path, and of those on the paths before it. */
  lastDoubts = NO_DOUBTS;
  earlierDoubts = NO_DOUBTS;
  best: Witness | undefined = undefined;

  count(arrival: number, doubts: Doubts): void {
    if (this.last !== arrival) {
      this.faulty++;
      this.earlierDoubts = allDoubts(this.earlierDoubts, this.lastDoubts);
    }
    if (this.last !== arrival || isExact(doubts)) this.lastDoubts = doubts;
    this.last = arrival;
  }
}

function faultOf(
  { at, argument = -1, holder, inside, pointer: { root } }: PointerUse,
  { problem, lifeEnd, detail }: Misuse,
  doubts: Doubts,
): PathFault {
  const born = (root.sort === Sort.Unset ? root.a : root)?.born;
  const { end, origin: ended } = lifeEnd ?? {};
  return { problem, at: at.index, argument, holder, inside, end, ended, born, detail, doubts };
}

export class Faults {
  private readonly arrivals: Int32Array;
  private readonly tallies = new Map<Instruction, Tally>();
  /** Those that no count of paths decides, by what they are about. */
  private readonly plain = new Map<string, PathFault>();
  private readonly stopsBefore = new Map<string, boolean>();
  private readonly dismissed = new Map<Instruction, PathFault>();

  constructor(private readonly state: Omit<PathState, "terms" | "values" | "memory">) {
    this.arrivals = new Int32Array(state.body.instructions.length);
  }

  arrive({ index }: Instruction): void {
    this.arrivals[index]++;
  }

  arrivalsAt({ index }: Instruction): number {
    return this.arrivals[index];
  }

  add(fault: PathFault): void {
    this.plain.set(`${fault.problem} ${fault.at}`, fault);
  }

  unset(use: Instruction): void {
    if (this.state.body.irregular) return;
    const born = { at: (use.a as Instruction).index };
    const key = `unset ${use.index}`;
    const doubts = allDoubts(this.doubtsOnTheWay(use), this.plain.get(key)?.doubts);
    this.plain.set(key, { problem: Problem.Unset, doubts, at: use.index, argument: -1, born });
  }

  /** A warning about `object` that needs only this path. */
  warn(problem: Problem, at: Instruction, { born, id }: Term, exit: Instruction, name?: string): void {
    const key = `${problem} ${problem === Problem.Leaked ? traceKey(born) || id : at.index}`;
    if (this.plain.has(key)) return;
    const { flow, path } = this.state;
    const late = turnsAmong(
      itemsOf(path.history.guesses).filter(
        (guess) => !flow.inevitable(exit.block, guess.at.block) && guess.at.index > (born?.at ?? 0),
      ),
    );
    const detail = name === undefined ? undefined : [name];
    this.plain.set(key, {
      problem,
      doubts: ["may-be-intended"],
      at: at.index,
      argument: -1,
      born,
      detail,
      late,
    });
  }

  /** A misuse that counts for nothing, and that only the dump shows. */
  dismiss(use: PointerUse, misuse: Misuse, doubt: Doubt): void {
    if (this.state.program.options.dump) this.dismissed.set(use.at, faultOf(use, misuse, [doubt]));
  }

  private isStructural(
    { at, operand, pointer, guards, inside }: PointerUse,
    { lifeEnd, problem }: Misuse,
  ): boolean {
    const { flow, program } = this.state;
    const base = operand && baseOf(operand);
    if (!base || (inside && guards) || (at.op === Opcode.Call && !program.callees(at).exact)) return false;
    if (lifeEnd) return base === lifeEnd.operand && flow.precedes(lifeEnd.at, at);
    for (let step = operand; step !== base; step = step.a as Instruction)
      if (step.op === Opcode.Index && problem === Problem.Interior) return false;
    const { born } = pointer.root;
    const named = [Opcode.Local, Opcode.Global, Opcode.Text, Opcode.Function].includes(base.op);
    return (
      problem !== Problem.Unset &&
      (named || (base.op === Opcode.Call && born?.at === base.index && !born.within))
    );
  }

  /** What may keep control from getting here from the cause: a release, an allocation, or else the function's entry. */
  private doubtsOnTheWay(at: Instruction, lifeEnd?: LifeEnd, allocated?: Trace): Doubts {
    const { flow, body, program } = this.state;
    const cause = lifeEnd?.at ?? body.instructions[allocated?.at ?? 0];
    const isLater = (guess: PathGuess): boolean =>
      lifeEnd ? guess.time > lifeEnd.time : guess.at.index > cause.index;
    const stops =
      this.stopsBefore.get(`${cause.index} ${at.index}`) ??
      (program.callees(cause).targets.some(({ summary }) => summary?.mayStop) ||
        flow.between(cause, at).some((each) => mayNotReturn(each, program)));
    this.stopsBefore.set(`${cause.index} ${at.index}`, stops);
    return doubtIf(stops, "may-not-return", doubtIf(isUndecided(this.state, at, isLater), "undecided-test"));
  }

  /** Counts the misuse. True if this path alone makes it a finding. */
  note(use: PointerUse, misuse: Misuse): boolean {
    const { path, flow, body } = this.state;
    const { at } = use;
    const { lifeEnd, problem } = misuse;
    const tally = this.tallies.get(at) ?? new Tally();
    this.tallies.set(at, tally);
    const settled = !use.lossy && openGuards(use).length === 0;
    let doubts = [use.doubts, misuse.doubts, lifeEnd?.doubts].reduce<Doubts>(allDoubts, NO_DOUBTS);
    doubts = doubtIf(!settled, use.lossy ? "lossy-summary" : "some-paths", doubts);
    doubts = doubtIf(at.is(Is.MayBeIntended), "may-be-intended", doubts);
    doubts = doubtIf(body.irregular, "unexplored-paths", doubts);
    const exact = isExact(doubts);
    const allocated = use.pointer.root.sort === Sort.Fresh ? use.pointer.root.born : undefined;
    // To return a local's address is both the cause and the fault.
    if (exact && problem !== Problem.Returned)
      doubts = allDoubts(doubts, this.doubtsOnTheWay(at, lifeEnd, allocated));
    const structural = exact && this.isStructural(use, misuse);
    tally.count(this.arrivals[at.index], doubtIf(path.history.assumedUnchanged, "assumed-unchanged", doubts));
    const consistent =
      structural ||
      problem === Problem.Untested ||
      !(use.after ? isPicked(this.state, use) : restsOnPair(this.state, use, lifeEnd));
    const merits = [consistent, structural, settled, problem === Problem.ReleasedAgain, exact];
    const rank = merits.reduce((sum, merit) => 2 * sum + Number(merit), 0);
    if (tally.best && rank <= tally.best.rank) return consistent;

    const leadsTo = (guess: PathGuess, block: number): boolean => !flow.inevitable(block, guess.at.block);
    const isEarly = ({ time }: PathGuess): boolean => lifeEnd !== undefined && time < lifeEnd.time;
    const base = use.operand && baseOf(use.operand);
    const picks = ({ at: test }: PathGuess): boolean =>
      base?.op === Opcode.Phi && test.block < base.block && !flow.dominates(test.block + 1, base.block);
    const guesses = itemsOf(path.history.guesses).filter(
      (guess) =>
        leadsTo(guess, at.block) ||
        (lifeEnd && isEarly(guess) && leadsTo(guess, lifeEnd.at.block)) ||
        picks(guess),
    );
    const early = turnsAmong(guesses.filter((guess) => isEarly(guess) && guess.kind !== Guessed.Round));
    const late = turnsAmong(guesses.filter((guess) => !isEarly(guess)));
    const fault = { ...faultOf(use, misuse, doubts), early, late };
    tally.best = { fault, lifeEnd, consistent, structural, rank };
    return consistent;
  }

  /** What all the paths to the instruction leave in doubt. */
  private conclude(at: Instruction, tally: Tally, allSeen: boolean): PathFault {
    const { fault, lifeEnd, consistent, structural } = tally.best as Witness;
    const everyPath = tally.faulty === this.arrivals[at.index];
    const onPaths = doubtIf(!everyPath, "some-paths", allDoubts(tally.earlierDoubts, tally.lastDoubts));
    const all = doubtIf(!allSeen, "unexplored-paths", onPaths);
    const doubts = structural
      ? allDoubts(
          fault.doubts,
          all.filter((doubt) => isExact([doubt])),
        )
      : all;
    if (isExact(doubts)) return { ...fault, doubts, early: [], late: doubts.length > 0 ? fault.late : [] };
    const always =
      everyPath &&
      (lifeEnd !== undefined || !at.is(Is.MayBeIntended)) &&
      (allSeen || (lifeEnd?.settled === true && this.state.flow.precedes(lifeEnd.at, at)));
    // A pointer that is unset on some paths only is nearly always set under a condition that is tested again.
    const shows = fault.problem !== Problem.Unset && (consistent || always);
    return { ...fault, doubts: doubtIf(!shows, "no-consistent-path", doubts) };
  }

  /** The silent ones are listed only for the dump. */
  all(): PathFault[] {
    const { flow, coverage, body, program } = this.state;
    const unexplored = flow.reachableFrom(this.tallies.size > 0 ? coverage.truncated : []);
    const found = [...this.plain.values()];
    for (const [at, tally] of this.tallies)
      found.push(this.conclude(at, tally, !coverage.overBudget && !unexplored.has(at.block)));
    for (const [at, fault] of this.dismissed) if (!this.tallies.has(at)) found.push(fault);
    // One mistake is one finding: what follows it on every path adds nothing, unless it is more certain.
    const earlier = new Map<string, PathFault[]>();
    found.sort((a, b) => a.at - b.at);
    return found.filter((fault) => {
      if (!certaintyOf(fault.doubts)) return program.options.dump;
      const cause = traceKey(fault.ended ?? fault.born);
      const key = `${classify(fault).id} ${cause}`;
      const [same, exact] = [earlier.get(key) ?? [], isExact(fault.doubts)];
      const follows = (first: PathFault): boolean =>
        (isExact(first.doubts) || !exact) &&
        flow.precedes(body.instructions[first.at], body.instructions[fault.at]);
      const most = exact ? LIMITS.exactFaultsPerCause : LIMITS.faultsPerCause;
      if (cause && (same.length >= most || same.some(follows))) return false;
      earlier.set(key, [...same, fault]);
      return true;
    });
  }
}

/** The latest tests among the guesses, in the order in which they ran. */
export function turnsAmong(guesses: readonly PathGuess[]): Turn[] {
  const seen = new Set<number>();
  return guesses
    .filter(({ kind, at }) => kind === Guessed.Round || at.op === Opcode.Branch || at.op === Opcode.Switch)
    .filter(
      ({ at, subjects }) => subjects[0]?.sort !== Sort.Fresh && !seen.has(at.index) && seen.add(at.index),
    )
    .slice(0, LIMITS.turnsShown)
    .reverse()
    .map(({ kind, at, edge }) => ({ at: at.index, edge: kind === Guessed.Round ? undefined : edge }));
}
