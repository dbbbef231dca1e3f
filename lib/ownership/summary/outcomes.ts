// What one path has done, as its caller could see it, taken when the path returns.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Opcode, sourcesOf } from "../ir/code";
import { isUnsettled, NO_DOUBTS, unsettledIf } from "../ir/doubts";
import { ANY, type ValueRange } from "../ir/ranges";
import { Change, End, Sort, type SummaryCase } from "../ir/summary";
import { isNullTerm, termRange } from "../paths/conditions";
import type { PathMemory } from "../paths/memory";
import { Guessed, isFork, isHidden, itemsOf, type Write } from "../paths/path";
import type { PathState } from "../paths/state";
import { isSentinel, type LifeEnd, OUTSIDE, type Term } from "../paths/terms";

export interface Ending extends Pick<LifeEnd, "offset" | "end" | "origin" | "doubts" | "links"> {
  /** It rests on a guess, so a path that was dropped may lack it. */
  readonly guarded: boolean;
  readonly byChance?: boolean;
}

export interface PathOutcome extends Pick<SummaryCase, "clobbers" | "shared" | "allocationFailed"> {
  /** On the caller's terms, and on the function's own values that it hands out. */
  readonly ranges: ReadonlyMap<Term, ValueRange>;
  readonly endings: ReadonlyMap<Term, Ending>;
  /** Oldest first. */
  readonly writes: readonly Write[];

  readonly result: Term | undefined;

  readonly mayHaveStopped: boolean;
}

/** The writes that the caller can name and that still stand, and whether there were others that it may notice. */
function visibleWrites(
  memory: PathMemory,
  result: Term | undefined,
  log: readonly Write[],
): { writes: Write[]; clobbers: boolean } {
  const visible = new Set<Term>(result?.root.private ? [result.root] : []);
  const seen = (root: Term): boolean => root.entry || visible.has(root);
  for (let grown = true, rounds = 0; grown && rounds < 3; rounds++) {
    const before = visible.size;
    for (const { base, value } of log)
      if (value?.root.sort === Sort.Fresh && seen(base.root)) visible.add(value.root);
    grown = visible.size > before;
  }
  const kept: Write[] = [];
  const some = (worthIt: (write: Write) => unknown): ReturnType<typeof visibleWrites> => ({
    writes: kept.filter(worthIt).slice(0, LIMITS.caseWrites).reverse(),
    clobbers: true,
  });
  let clobbers = log.at(-1)?.previous !== undefined;
  for (const write of log) {
    const { base, offset, size } = write;
    const { root } = base;
    if (write.clobber || (!root.private && !root.entry)) clobbers = true;
    else if (!seen(root) || root.onStack || (write.change !== Change.Store && root.facts.lifeEnd)) continue;
    else if (kept.length >= 2 * LIMITS.caseWrites) return some(({ place }) => place.pointer);
    else if (
      size > 0 &&
      kept.some((later) => later.base === base && later.offset === offset && later.size === size)
    )
      continue;
    // The caller replays these after the clobber, so each must have outlived it.
    else if (!clobbers || (write.change === Change.Store && memory.stands(write))) kept.push(write);
  }
  if (kept.length <= LIMITS.caseWrites) return { writes: kept.reverse(), clobbers };
  return some((write) => write.place.pointer && write.value && memory.stands(write));
}

/** How input or output went, or whether a file could be opened. */
function isChance({ name, sort, size }: Term): boolean {
  return name === OUTSIDE || (sort === Sort.Fresh && size === 0);
}

export function outcomeOf(
  { flow, path, memory }: Pick<PathState, "flow" | "path" | "memory">,
  exit: Instruction,
  result: Term | undefined,
  log: readonly Write[],
): PathOutcome {
  const { history } = path;
  const guesses = itemsOf(history.guesses);
  const forks = guesses.filter(isFork);
  const ranges = new Map<Term, ValueRange>();
  for (const { subjects } of guesses)
    for (const subject of subjects)
      if (subject.entry && (ranges.size < LIMITS.caseConditions || isNullTerm(subject)))
        ranges.set(subject, termRange(subject));

  const { writes, clobbers } = visibleWrites(memory, result, log);
  const endings = new Map<Term, Ending>();
  const handedOut = [result, ...writes.map(({ value }) => value)].filter((term) => term !== undefined);
  const ended = itemsOf(history.ended).filter(({ inherited }) => inherited);
  for (const root of [...ended.reverse(), ...handedOut.map((term) => term.root)]) {
    const { lifeEnd } = root.facts;
    if (endings.has(root) || (!lifeEnd && !root.onStack)) continue;
    if (!lifeEnd) {
      endings.set(root, { end: End.Scope, origin: { at: exit.index }, doubts: NO_DOUBTS, guarded: false });
      continue;
    }
    const stops = guesses.some(
      ({ kind, time, at }) =>
        kind === Guessed.Return && time > lifeEnd.time && !flow.dominates(at.block, exit.block),
    );
    const ownNullness = (subject: Term): boolean =>
      subject === root || (root.sort === Sort.Entry && subject === root.a?.root);
    const decisive = forks.find(
      ({ time, at, subjects }) =>
        time < lifeEnd.time &&
        !(subjects.length > 0 && subjects.every(ownNullness)) &&
        !flow.inevitable(lifeEnd.at.block, at.block),
    );
    const guarded = !lifeEnd.settled || decisive !== undefined;
    const byChance = lifeEnd.settled && decisive?.subjects.some(isChance);
    const { offset, end, origin, settled, conditional, links } = lifeEnd;
    const doubts = unsettledIf(stops || (isUnsettled(lifeEnd) && (settled || !conditional)), lifeEnd.doubts);
    endings.set(root, { offset, end, origin, doubts, links, guarded, byChance });
  }
  for (const term of handedOut)
    for (const each of [term, term.root])
      if (!each.entry && each.sort !== Sort.Compare && termRange(each) !== ANY)
        ranges.set(each, termRange(each));
  if (result && result.sort !== Sort.Constant && termRange(result) !== ANY)
    ranges.set(result, termRange(result));
  const made = result?.root.sort === Sort.Fresh ? result.root : undefined;
  const shared =
    made !== undefined &&
    (made.facts.kept || log.some(({ value, base }) => value?.root === made && !base.root.private));
  // The caller must learn that what it passed, or gets, has gone elsewhere too.
  const lost =
    handedOut.some(({ root }) => root !== made && root.sort === Sort.Fresh && root.facts.kept) ||
    history.lostInherited;
  const { allocationFailed, mayHaveStopped } = history;
  return {
    ranges,
    endings,
    writes,
    clobbers: clobbers || lost,
    result,
    shared,
    allocationFailed,
    mayHaveStopped,
  };
}

/** A sentinel that a guess has led a load to is no result to count on. */
export function trustedResult(
  { path, terms }: Pick<PathState, "path" | "terms">,
  exit: Instruction,
  result: Term | undefined,
): Term | undefined {
  if (
    !result ||
    !isSentinel(result) ||
    !sourcesOf(exit.a as Instruction).some(({ op }) => op === Opcode.Load)
  )
    return result;
  return itemsOf(path.history.guesses).some(isHidden) ? terms.opaque() : result;
}
