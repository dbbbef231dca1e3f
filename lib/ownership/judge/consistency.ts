// Whether the conditions on the current path can hold together.
//
// Every branch is taken to run sometimes, but not every two branches together: their conditions may be tied in
// ways that the terms do not show. So a warning may rest on one such guess, never on a pair.

import { baseOf, type Instruction, Opcode, sourcesOf } from "../ir/code";
import { Sort } from "../ir/summary";
import { isFreeInput } from "../paths/conditions";
import { Guessed, isFork, isHidden, itemsOf, type PathGuess } from "../paths/path";
import type { PathState } from "../paths/state";
import type { LifeEnd } from "../paths/terms";
import type { PointerUse } from "../paths/use";

type Known = Pick<PathState, "flow" | "writers" | "path" | "body">;

/** Whether which way the guess went can change the pointer that the use gets. */
function steers({ flow, writers }: Known, guess: PathGuess, use: PointerUse, lifeEnd: LifeEnd): boolean {
  const base = use.operand && baseOf(use.operand);
  if (base && (base === lifeEnd.operand || flow.precedes(base, lifeEnd.at))) return false;
  if (guess.kind === Guessed.Stores) return true;
  if (lifeEnd.settled && flow.dominates(lifeEnd.at.block, guess.at.block)) return false;
  return base?.op !== Opcode.Load || writers.between(base.place, guess.at.block, use.at.block);
}

/** A guess at what a callee returned has chosen the pointer, which may then be another's only by a second guess. */
export function isPicked({ path }: Known, { operand }: PointerUse): boolean {
  const sources = operand ? sourcesOf(operand) : [];
  return itemsOf(path.history.guesses).some((guess) => isHidden(guess) && sources.includes(guess.at));
}

/** Nothing ties one node of a list to the next: it may exist, and a test of it may go as it did for the last. */
function isNextNode(
  { flow, body }: Known,
  guess: PathGuess,
  all: readonly PathGuess[],
  lifeEnd: LifeEnd,
): boolean {
  const round = all.find(
    ({ kind, time }) => kind === Guessed.Round && time > lifeEnd.time && time < guess.time,
  );
  if (!round || guess.kind !== Guessed.Hidden) return false;
  const header = body.blocks[round.edge];
  const tested = body.instructions[header.end].a;
  const node = tested?.op === Opcode.Compare ? tested.a : tested;
  if (node?.op !== Opcode.Phi || !node.mayPoint || !flow.loopBlocks(header).has(guess.at.block)) return false;
  const isRepeat = ({ at, edge, time }: PathGuess): boolean =>
    at === guess.at && edge === guess.edge && time < lifeEnd.time;
  return guess.at.index === header.end || all.some(isRepeat);
}

export function restsOnPair(known: Known, use: PointerUse, lifeEnd: LifeEnd | undefined): boolean {
  const { flow, path, body } = known;
  const here = use.at.block;
  const base = use.operand && baseOf(use.operand);
  const guesses = itemsOf(path.history.guesses).filter(
    ({ subjects }) => subjects.length !== 1 || subjects[0] !== use.pointer.root,
  );
  // A hidden test may have been of a parameter too, so after one that matters no parameter is free.
  const matters = ({ time, at }: PathGuess): boolean =>
    !lifeEnd || (time < lifeEnd.time && (at === lifeEnd.at || !flow.inevitable(lifeEnd.at.block, at.block)));
  const tainted = guesses.some((guess) => isHidden(guess) && matters(guess));
  const hidden = (guess: PathGuess): boolean =>
    guess.kind === Guessed.Input
      ? tainted && guess.subjects.some((subject) => subject.entry && isFreeInput(subject))
      : isHidden(guess);
  // A phi or a callee has chosen the pointer, which is one guess, so none may be needed from there on.
  const afterChoice = ({ at }: PathGuess): boolean =>
    base?.op === Opcode.Phi
      ? at.block >= base.block
      : base?.op !== Opcode.Call || !!lifeEnd || at.index > base.index;
  const leadsTo = (block: number, guess: PathGuess): boolean =>
    hidden(guess) && afterChoice(guess) && !flow.inevitable(block, guess.at.block);
  if (!lifeEnd) return guesses.some((guess) => leadsTo(here, guess));

  const later = guesses.filter(({ time }) => time > lifeEnd.time);
  const everyRound = later.some(
    ({ kind, at, edge }) =>
      kind === Guessed.Round &&
      lifeEnd.settled &&
      flow.latches(body.blocks[edge]).length === 1 &&
      flow.dominates(lifeEnd.at.block, at.block) &&
      flow.dominates(here, at.block),
  );
  for (const guess of later) {
    if (guess.kind === Guessed.Return && !everyRound && !flow.dominates(guess.at.block, here)) return true;
    if (isNextNode(known, guess, guesses, lifeEnd)) continue;
    if (!hidden(guess) || (everyRound && guess.kind !== Guessed.Stores)) continue;
    if (!flow.inevitable(here, guess.at.block) || steers(known, guess, use, lifeEnd)) return true;
  }
  if (base?.op !== Opcode.Phi || base === lifeEnd.operand || sourcesOf(base).length <= 1) return false;
  const isChosenFirst =
    base.index < lifeEnd.at.index &&
    !later.some(({ kind, edge }) => kind === Guessed.Round && edge === base.block);
  const earlier = isChosenFirst ? guesses.filter(({ time }) => time < lifeEnd.time) : [];
  return earlier.some((guess) => leadsTo(lifeEnd.at.block, guess));
}

/** Whether a test since the fault's cause may always go the other way. An allocation does succeed at times. */
export function isUndecided(
  { flow, path }: Known,
  at: Instruction,
  isLater: (guess: PathGuess) => boolean,
): boolean {
  const tests = itemsOf(path.history.guesses).filter((guess) => isFork(guess) && isLater(guess));
  const first = tests.findLast(
    (guess) => isHidden(guess) || guess.subjects.some(({ sort }) => sort !== Sort.Fresh),
  );
  return first !== undefined && !flow.unavoidable(at.block, first.at.block);
}
