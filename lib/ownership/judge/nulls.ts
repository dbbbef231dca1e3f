// Finds the uses of a pointer that the path shows to be null.
//
// Code tests many pointers that are never null, and starts many as null that it always sets. So the null must come
// from a call that fails or from a search that finds nothing, and no later test may stand before the use.

import { baseOf, type Instruction, Is, Opcode } from "../ir/code";
import { Problem, Sort } from "../ir/summary";
import { Guessed, isFork, itemsOf, type PathGuess } from "../paths/path";
import type { PathState } from "../paths/state";
import type { PointerUse } from "../paths/use";
import { type Faults, turnsAmong } from "./faults";

function testedBy({ op, a }: Instruction): Instruction | undefined {
  if (op !== Opcode.Branch) return undefined;
  return a?.op === Opcode.Compare && a.b?.op === Opcode.Constant ? a.a : a;
}

/** The test is for the end of a list, in which the loop looks for a parameter. */
function endsSearch({ flow, body }: PathState, test: Instruction, node: Instruction): boolean {
  if (node.block !== test.block || !node.args.some(({ op, a }) => op === Opcode.Load && a === node))
    return false;
  const loop = flow.loopBlocks(body.blocks[test.block]);
  const hasKey = ({ op, a, b, args }: Instruction): boolean =>
    (op === Opcode.Compare ? [a, b] : op === Opcode.Call ? args : []).some(
      (each) => each?.op === Opcode.Parameter,
    );
  return body.instructions.some((each) => loop.has(each.block) && hasKey(each));
}

/** A call has failed, and control has jumped past the later call that sets the variable. */
function skipsSetting({ flow, body }: PathState, test: Instruction, variable: Instruction): boolean {
  const isSetter = ({ op, block }: Instruction): boolean =>
    op === Opcode.Call && block !== test.block && flow.dominates(test.block, block);
  // The setter is tested in its turn, and shares the way out.
  const isTested = (setter: Instruction): boolean =>
    body.instructions.some((each) => testedBy(each) === setter);
  const setters = variable.args.filter(({ op }) => op !== Opcode.Constant);
  return testedBy(test)?.op === Opcode.Call && setters.every((each) => isSetter(each) && isTested(each));
}

export function checkNull(state: PathState, faults: Faults, use: PointerUse): void {
  const { path, flow, body } = state;
  const { at, argument = -1, holder, inside, pointer, operand } = use;
  if (use.lossy || use.guards?.length || use.doubts?.length || body.irregular || path.midway) return;
  if (at.is(Is.Reported) || at.is(Is.Unsafe) || at.is(Is.MayBeIntended)) return;
  const guesses = itemsOf(path.history.guesses);
  const isSet = pointer.sort !== Sort.Constant;
  const cause = guesses.find((guess) => isFork(guess) && (!isSet || guess.subjects.includes(pointer.root)));
  const standsBefore = ({ kind, at: test }: PathGuess): boolean =>
    kind === Guessed.Return ? !flow.dominates(test.block, at.block) : !flow.inevitable(at.block, test.block);
  if (!cause || guesses.slice(0, guesses.indexOf(cause)).some(standsBefore)) return;
  const [tested, variable] = [testedBy(cause.at), operand && baseOf(operand)];
  const isChosen = variable?.op === Opcode.Phi;
  const mayHappen = isSet
    ? (tested && pointer.sort === Sort.Fresh) ||
      tested?.op === Opcode.Call ||
      (isChosen && endsSearch(state, cause.at, variable))
    : isChosen && skipsSetting(state, cause.at, variable);
  if (!mayHappen) return;
  const [late, { born }] = [turnsAmong([cause]), pointer.root];
  faults.add({
    problem: Problem.Null,
    doubts: ["some-paths"],
    at: at.index,
    argument,
    holder,
    inside,
    late,
    born,
  });
}
