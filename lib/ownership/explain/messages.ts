// Words a function's faults, with notes that lead from the allocation through branches and calls to the fault.

import type { Certainty, DiagnosticId } from "../../ledger/model/vocabulary";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { Is, Opcode } from "../ir/code";
import { isExact } from "../ir/doubts";
import { fieldIn, namesGlobal, namesState, placeText } from "../ir/places";
import { readPositions, type SourcePoint } from "../ir/positions";
import { End, type FunctionResult, type PathFault, Problem, type Trace, type Turn } from "../ir/summary";
import type { Spot } from "../ir/unit";
import { classify } from "../judge/problems";
import type { Body, Program, Routine } from "../resolve/program";
import type { AnchoredNote, OwnershipFinding } from "../results";

const ENDINGS: Record<End, string> = {
  [End.Freed]: "freed",
  [End.Reallocated]: "reallocated",
  [End.Moved]: "moved",
  [End.Dropped]: "released",
  [End.Scope]: "",
  [End.Invalidated]: "invalidated",
};
const RELEASES = [Problem.NotHeap, Problem.Interior, Problem.WrongFamily];

interface Step {
  readonly routine: Routine;
  readonly at: number;
}

function quoted(text: string | undefined): string {
  return text && text !== "..." ? `'${text}'` : "the pointer";
}

export class Reporter {
  private readonly positions = new Map<Routine, Map<number, SourcePoint>>();

  constructor(
    readonly program: Program,
    readonly results: ReadonlyMap<Routine, FunctionResult>,
  ) {}

  positionsOf(routine: Routine): Map<number, SourcePoint> {
    let positions = this.positions.get(routine);
    if (!positions) {
      positions = readPositions((routine.body as Body).stored);
      this.positions.set(routine, positions);
    }
    return positions;
  }

  atDeclaration(unit: number, name: string, [file, line, column]: Spot, message: string): AnchoredNote {
    const anchor = { unit, function: name, instruction: -1 };
    return { message, file: this.program.units[unit].files[file] ?? "", line, column, anchor };
  }

  private note({ routine, at }: Step, message: string): AnchoredNote {
    const { unit, declared } = routine;
    const position = this.positionsOf(routine).get(at);
    const note = this.atDeclaration(unit, declared.name, position?.spot ?? declared.spot, message);
    return position ? { ...note, anchor: { ...note.anchor, instruction: at } } : note;
  }

  private text({ routine, at }: Step, index = 0): string | undefined {
    return this.positionsOf(routine).get(at)?.texts[index];
  }

  /** The calls that lead to where it happened, and that place. */
  steps(routine: Routine, origin: Trace): Step[] {
    if (origin.stack) return origin.stack.map(([name, at]) => ({ routine: this.program.routine(name), at }));
    const steps: Step[] = [];
    let [current, next] = [routine, origin];
    for (;;) {
      steps.push({ routine: current, at: next.at });
      if (!next.within) return steps;
      current = this.program.routine(next.within.callee);
      next = (this.results.get(current) as FunctionResult).marks[next.within.mark];
    }
  }

  /** Notes for the calls on the way, and `last` where it happened. */
  trail(routine: Routine, origin: Trace, last: string): AnchoredNote[] {
    const steps = this.steps(routine, origin);
    const notes = steps.map((step, index) => {
      const callee = steps[index + 1]?.routine.declared.name;
      return this.note(step, callee ? `in the call to '${callee}'` : last);
    });
    return notes.length > LIMITS.callsShown
      ? [...notes.slice(0, LIMITS.callsShown - 2), ...notes.slice(-2)]
      : notes;
  }

  private branchNote(routine: Routine, { at, edge }: Turn): AnchoredNote[] {
    const { instructions, blocks } = routine.body as Body;
    const end = instructions[at];
    if (edge === undefined) {
      const header = blocks[end.block].successors.find((successor) => successor <= end.block) ?? end.block;
      const test = [blocks[header].end, at].find((each) => this.positionsOf(routine).has(each));
      return test === undefined ? [] : [this.note({ routine, at: test }, "the loop runs again")];
    }
    const text = this.text({ routine, at });
    const subject = text && text !== "..." ? `'${text}'` : "this";
    const label = end.op === Opcode.Switch ? end.labels.find((each) => each.edge === edge) : undefined;
    const pointer = end.a?.mayPoint;
    const truth = edge === 0 ? (pointer ? "not null" : "true") : pointer ? "null" : "false";
    const outcome = end.op === Opcode.Branch ? `is ${truth}` : label ? `is ${label.low}` : "matches no case";
    return [this.note({ routine, at }, `when ${subject} ${outcome}`)];
  }

  /** The object, for a message: "local variable 'x'". */
  private object(routine: Routine, { born, detail }: PathFault): string {
    const step = born && this.steps(routine, born).at(-1);
    const op = step?.routine.body?.instructions[step.at].op;
    if (op === Opcode.Text) return "a string literal";
    if (step && op === Opcode.Local)
      return this.text(step) ? `local variable '${this.text(step)}'` : "a compound literal";
    if (step) return `storage from '${this.text(step)}'`;
    return detail?.[0] ? `'${placeText(detail[0])}'` : "static storage";
  }

  private subject(routine: Routine, { at, argument, holder }: PathFault): string {
    const isCall = routine.body?.instructions[at].op === Opcode.Call;
    const own = isCall && argument < 0 ? undefined : this.text({ routine, at }, argument + 1);
    if (holder === undefined) return quoted(own);
    if (namesState(holder)) return `the pointer that '${placeText(holder)}' has kept`;
    if (namesGlobal(holder)) return quoted(placeText(holder));
    const field = fieldIn(holder);
    return `${field ? `field '${field}' of` : "a pointer in"} ${own ? quoted(own.replace(/^&/, "")) : "an object"}`;
  }

  private message(routine: Routine, fault: PathFault): string {
    const { problem, end, detail = [] } = fault;
    const definite = isExact(fault.doubts);
    const subject = this.subject(routine, fault);
    const [was, is] = definite ? ["was", "is"] : ["may have been", "may be"];
    const object = (): string => this.object(routine, fault);
    if (problem === Problem.InThread)
      return `${end === End.Scope ? `the lifetime of ${object()} ends` : `${subject} is freed`} while the thread that was given it may still use it`;
    if (end === End.Scope)
      return `use of ${subject} after the lifetime of ${object()} ${definite ? "has" : "may have"} ended`;
    switch (problem) {
      case Problem.Used:
        if (routine.body?.instructions[fault.at].op === Opcode.Return && !fault.inside)
          return `${subject} is returned after it ${was} freed`;
        return `use of ${subject} after ${end === End.Dropped ? "its reference" : "it"} ${was} ${end === End.Reallocated ? "freed" : ENDINGS[end as End]}`;
      case Problem.ReleasedAgain:
        return `${subject} ${is} ${end === End.Dropped ? "released" : "freed"} twice`;
      case Problem.Borrowed:
        return `the owner of ${subject} ${is} ${ENDINGS[end as End]} while it is borrowed`;
      case Problem.NotHeap:
        return `${subject} is released but ${definite ? "points" : "may point"} to ${object()}, which is not a heap object`;
      case Problem.Interior: {
        const bytes = Number(detail[0]);
        if (!definite || !bytes)
          return `${subject} is released but may not point to the start of its allocation`;
        return `${subject} is released but points ${Math.abs(bytes)} byte${Math.abs(bytes) === 1 ? "" : "s"} ${bytes > 0 ? "past" : "before"} the start of its allocation`;
      }
      case Problem.WrongFamily:
        return `${subject} ${is} released by '${detail[1]}', but must be released by '${detail[0]}'`;
      case Problem.Returned:
        return `the result ${definite ? "points" : "may point"} to ${object()}, whose lifetime ends here`;
      case Problem.Stored: {
        const byCallee = routine.body?.instructions[fault.at].op === Opcode.Call;
        const place = namesState(detail[0])
          ? this.subject(routine, { ...fault, holder: detail[0] })
          : quoted(placeText(detail[0]));
        return `${byCallee ? place : subject} may outlive ${object()}, which it points to`;
      }
      case Problem.OutOfBounds: {
        const bytes = Math.abs(Number(detail[1]));
        const where = Number(detail[1]) > 0 ? "past the end" : "before the start";
        return `an access through ${subject} may go ${bytes} byte${bytes === 1 ? "" : "s"} ${where} of ${object()}`;
      }
      case Problem.PastLastElement:
        return `the loop's last round uses index ${detail[0]} of ${subject}, which has ${detail[1]} elements`;
      case Problem.IndexAtLimit:
        return `the index may be ${detail[0]}, but ${subject} has only ${detail[0]} elements`;
      case Problem.Unchecked:
        return `${subject} is used without a null test, but '${this.text({ routine, at: (fault.born as Trace).at })}' may return null`;
      case Problem.NullArgument:
        return `argument ${fault.argument + 1} is null, but '${this.text({ routine, at: fault.at })}' uses it without a test`;
      case Problem.Null:
        return `${subject} may be null when it is used`;
      case Problem.NullAfterFailure:
        return `${subject} may still be null, since '${this.text({ routine, at: Number(detail[0]) })}' does not always set it`;
      case Problem.UnsetAfterFailure:
        return `${subject} may still be uninitialized, since '${this.text({ routine, at: Number(detail[0]) })}' does not always set it`;
      case Problem.Unset:
        return `use of ${subject} before it was initialized`;
      case Problem.Untested:
        return `the result of '${this.text(this.steps(routine, fault.born as Trace)[0])}' is used without a null test; it is null when allocation fails`;
      default:
        return fault.born
          ? `the result of '${this.text({ routine, at: fault.born.at })}' is leaked`
          : `'${detail[0]}' is owned here, and is leaked`;
    }
  }

  /** A callee may hand out an allocation in other ways than as its result. */
  private leakThroughArgument(routine: Routine, { problem, born }: PathFault): string | undefined {
    if (problem !== Problem.Leaked || !born || routine.body?.instructions[born.at].is(Is.Pointer))
      return undefined;
    return `the memory that '${this.text({ routine, at: born.at })}' allocated is leaked`;
  }

  private notes(routine: Routine, fault: PathFault): AnchoredNote[] {
    const { born, ended, inside, end, problem, early = [], late = [] } = fault;
    const definite = isExact(fault.doubts);
    const birth = born && this.steps(routine, born).at(-1);
    const op = birth?.routine.body?.instructions[birth.at].op;
    const obtained =
      end === End.Invalidated || problem === Problem.NotHeap || problem === Problem.Unchecked
        ? "obtained"
        : "allocated";
    const made = `${op === Opcode.Call ? obtained : op === Opcode.Text ? "the literal is" : "declared"} here`;
    const happened =
      end === End.Scope
        ? "its lifetime ends here"
        : `${problem === Problem.ReleasedAgain ? "previously " : ""}${ENDINGS[end ?? End.Freed]} here${definite ? "" : " on some paths"}`;
    const done =
      problem === Problem.ReleasedAgain ? "freed again" : RELEASES.includes(problem) ? "released" : "used";
    const given = fault.given?.length ? `, with ${fault.given.join(" and ")}` : "";
    return [
      ...(born ? this.trail(routine, born, made) : []),
      ...early.flatMap((turn) => this.branchNote(routine, turn)),
      ...(ended ? this.trail(routine, ended, happened) : []),
      ...late.flatMap((turn) => this.branchNote(routine, turn)),
      ...(inside ? this.trail(routine, inside, `${done} here`) : []),
      ...(fault.reached ? this.trail(routine, fault.reached, `${done} here${given}`) : []),
    ];
  }

  finding(
    routine: Routine,
    id: DiagnosticId,
    certainty: Certainty,
    where: AnchoredNote,
    notes: readonly AnchoredNote[],
  ): OwnershipFinding {
    const name = routine.body && where.anchor.unit === routine.unit ? routine.declared.name : null;
    return { ...where, id, certainty, function: name, site: null, facet: null, notes };
  }

  findingOf(routine: Routine, fault: PathFault, certainty: Certainty): OwnershipFinding {
    const notes = this.notes(routine, fault);
    // The mistake of a conflict is the release, since the loan was promised to last.
    const at = fault.problem === Problem.Borrowed ? (fault.ended as Trace).at : fault.at;
    if (at !== fault.at) notes.push(this.note({ routine, at: fault.at }, "the loan is used here"));
    const { id, facet } = classify(fault);
    const message = this.message(routine, fault);
    const reworded = this.leakThroughArgument(routine, fault);
    const finding = this.finding(
      routine,
      id,
      certainty,
      this.note({ routine, at }, reworded ?? message),
      notes,
    );
    if (reworded) finding.firstWording = message;
    const site = this.positionsOf(routine).get(fault.at)?.site ?? -1;
    return site < 0 || !facet
      ? finding
      : { ...finding, site, facet, failsWhenReached: isExact(fault.doubts) };
  }
}
