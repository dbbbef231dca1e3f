// Follows a bounded number of a function's paths, depth first, with symbolic values.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type CodeBlock, type Instruction, Is, Opcode, Role } from "../ir/code";
import { NO_DOUBTS } from "../ir/doubts";
import { ANYWHERE, EVERY_PLACE, type Place } from "../ir/places";
import { NOT_ZERO } from "../ir/ranges";
import { Change, Demand, End, type FunctionResult, Problem, Sort, type Trace } from "../ir/summary";
import { checkExit } from "../judge/exits";
import { Judge } from "../judge/judge";
import { openEdges } from "../paths/branches";
import { isNullTerm } from "../paths/conditions";
import { Guessed } from "../paths/path";
import { pathState } from "../paths/state";
import { addSums, constantSum, offsetSum } from "../paths/sums";
import type { Term } from "../paths/terms";
import type { Body, Program, Routine } from "../resolve/program";
import { outcomeOf, type PathOutcome, trustedResult } from "../summary/outcomes";
import { NO_SUMMARY, summarisePaths } from "../summary/summarise";
import { callOutcomes } from "./calls";
import { checkExitHandler } from "./library-calls";
import { Loops } from "./loops";
import { Forks, type Machine } from "./machine";
import { callEndsLives } from "./relevance";
import { checkThreadAtExit, forgetThread } from "./threads";

class Explorer {
  readonly outcomes: PathOutcome[] = [];
  private readonly loops: Loops;

  constructor(private readonly machine: Machine) {
    this.loops = new Loops(machine);
  }

  run(): void {
    const { path, body, flow, coverage, program, memory } = this.machine;
    const { instructions } = body;
    const start = path.checkpoint();
    this.follow(0);
    // A release that no followed path has made is tried on its own, with nothing known.
    if (!coverage.releases || coverage.truncated.size === 0) return;
    const missed = flow.reachableFrom(coverage.truncated);
    path.midway = true;
    for (const call of body.calls) {
      if (coverage.overBudget) return;
      if (!missed.has(call.block) || path.releasing.has(call)) continue;
      if (!program.callees(call).targets.some(({ alwaysReleased }) => alwaysReleased)) continue;
      let first = call.index;
      while (instructions[first - 1]?.block === call.block && instructions[first - 1].op !== Opcode.Call)
        first--;
      path.restore(start);
      memory.clobber(EVERY_PLACE, undefined, call);
      path.mix(call.index);
      coverage.totals.fill(0, call.index, call.index + LIMITS.stepsMidway);
      this.follow(first, coverage.steps + LIMITS.stepsMidway);
    }
  }

  private follow(start: number, lastStep = Number.POSITIVE_INFINITY): void {
    const { path, body, coverage, program, memory, forks } = this.machine;
    const budget = program.options.budget || Number.POSITIVE_INFINITY;
    forks.next = start;
    for (let going = true; ; ) {
      while (going && coverage.steps++ < lastStep) going = this.execute(body.instructions[forks.next++]);
      if (going) forks.pending.length = 0;
      coverage.overBudget = coverage.steps + memory.searched / 8 > budget;
      const choice = forks.pending.pop();
      if (!choice || coverage.overBudget) return;
      path.restore(choice.checkpoint);
      forks.next = choice.next;
      going = choice.take();
    }
  }

  /** False if the path ends here. */
  private execute(instruction: Instruction): boolean {
    const { op, role, n, size, args } = instruction;
    if (role === Role.Leaf) return true;
    const { path, memory, values, terms, judge, routine, program } = this.machine;
    if (role === Role.Computed && op !== Opcode.Load) {
      path.define(instruction, values.evaluate(instruction));
      return true;
    }
    const a = instruction.a ? values.of(instruction.a) : terms.zero;
    const place = instruction.place as Place;
    switch (op) {
      case Opcode.Load: {
        const shared =
          instruction.is(Is.Volatile) &&
          a.root.sort !== Sort.Local &&
          !(routine.isMain && a.sort === Sort.Global && program.unwrittenGlobals.has(a.name));
        if (shared) forgetThread(this.machine, instruction);
        path.define(instruction, shared ? terms.opaque() : memory.load(a, n, size, place));
        break;
      }
      case Opcode.Store:
        memory.write(Change.Store, a, n, size, place, instruction, instruction.b && values.of(instruction.b));
        break;
      case Opcode.Clear:
      case Opcode.Havoc:
        if (instruction.b?.op === Opcode.Text) {
          const text = values.of(instruction.b);
          const whole = text.size > 0 && text.size <= size;
          memory.write(
            whole ? Change.String : Change.Havoc,
            a,
            n,
            size,
            place,
            instruction,
            whole ? terms.constant(text.size - 1) : undefined,
          );
          break;
        }
        if (instruction.b && place.type === ANYWHERE.type) path.keepContents(values.of(instruction.b));
        memory.write(op === Opcode.Clear ? Change.Clear : Change.Havoc, a, n, size, place, instruction);
        break;
      case Opcode.Use:
        return this.access(instruction, a);
      case Opcode.Call:
        judge.faults.arrive(instruction);
        return callOutcomes(this.machine, instruction, a);
      case Opcode.Escape:
        path.lose(a);
        break;
      case Opcode.Barrier:
        if (!instruction.is(Is.Spelled)) for (const argument of args) path.lose(values.of(argument));
        memory.clobber(EVERY_PLACE, args.length > 0 ? [] : undefined, instruction);
        break;
      case Opcode.Enter:
      case Opcode.Leave:
        this.changeScope(instruction, a);
        break;
      case Opcode.Subscript:
        judge.bounds.checkSubscript(
          instruction,
          a,
          this.loops.distanceToLastRound(instruction, instruction.a as Instruction),
        );
        break;
      case Opcode.UseUnset:
        judge.faults.unset(instruction);
        break;
      case Opcode.Return:
        this.leave(instruction, instruction.a && a);
        return false;
      case Opcode.Unreachable:
      case Opcode.Stop:
        return false;
    }
    return role !== Role.Exit || this.branch(instruction, a);
  }

  private access(at: Instruction, pointer: Term): boolean {
    const { path, coverage, judge } = this.machine;
    if (isNullTerm(pointer)) {
      const holder = at.a?.op === Opcode.Load ? path.values[(at.a.a as Instruction).index]?.root : undefined;
      if (holder?.sort === Sort.Local) judge.checkOutParameter({ at }, holder, Problem.NullAfterFailure);
      judge.checkNull({ at, operand: at.a, pointer, demand: Demand.Read });
      // The program crashes here, unless what we know is wrong.
      if (!path.history.allocationFailed) coverage.truncated.add(at.block);
      return false;
    }
    judge.faults.arrive(at);
    if (at.size > 0) this.checkBounds(at, pointer);
    judge.check({ at, operand: at.a, pointer, demand: at.is(Is.Writing) ? Demand.Write : Demand.Read });
    return path.narrow(pointer.base, NOT_ZERO);
  }

  private checkBounds(at: Instruction, pointer: Term): void {
    const { values, judge } = this.machine;
    const address = at.b ? values.of(at.b) : pointer;
    const { root } = address;
    if (!judge.bounds.concerns(at, root)) return;
    const first = addSums(offsetSum(address), constantSum(at.n));
    const distance = this.loops.distanceToLastRound(at, at.b ?? (at.a as Instruction));
    for (const start of distance ? [first, addSums(first, distance)] : [first])
      judge.bounds.check({
        at,
        argument: -1,
        root,
        start,
        end: addSums(start, constantSum(at.size)),
        guards: [],
      });
  }

  private changeScope(at: Instruction, object: Term): void {
    const { path, values } = this.machine;
    const local = at.a as Instruction;
    if (local.is(Is.Bypassed)) path.expose(object);
    else if (at.op === Opcode.Leave)
      path.end(object, { end: End.Scope, origin: { at: at.index }, at, settled: true, doubts: NO_DOUBTS });
    else if (object.facts.lifeEnd) path.define(local, values.newObject(Sort.Local, { at: local.index }));
  }

  private leave(exit: Instruction, result: Term | undefined): void {
    const { machine, outcomes } = this;
    const { judge, memory, routine, path, coverage } = machine;
    const writes = memory.recent(LIMITS.writesAtExit);
    judge.faults.arrive(exit);
    checkExit(machine, judge.faults, { exit, result, writes });
    if (routine.isMain) checkExitHandler(machine, exit);
    else checkThreadAtExit(machine, exit);
    if (path.midway) return;
    if (outcomes.length < LIMITS.outcomes)
      outcomes.push(outcomeOf(machine, exit, trustedResult(machine, exit, result), writes));
    else {
      coverage.truncated.add(exit.block);
      coverage.droppedRelease = true;
    }
  }

  private branch(end: Instruction, condition: Term): boolean {
    const { body, terms, path, forks } = this.machine;
    const block = body.blocks[end.block];
    if (end.op === Opcode.Jump && block.successors.length === 1) return this.cross(block, 0);
    const open = openEdges(end, condition, terms);
    return forks.choose(
      [...open].map(([edge, constraint]) => () => {
        if (open.size === 1) return this.cross(block, edge);
        const { subject } = constraint;
        path.guess(
          path.isFree(subject) ? Guessed.Input : Guessed.Hidden,
          end,
          edge,
          [subject],
          subject.entry,
        );
        return path.assume(constraint) && this.cross(block, edge);
      }),
    );
  }

  private cross(from: CodeBlock, edge: number): boolean {
    const { body, path, forks, values, coverage } = this.machine;
    const { instructions, blocks } = body;
    const to = blocks[from.successors[edge]];
    forks.next = to.start;
    if (to.predecessors.length === 1 && instructions[to.start].op !== Opcode.Phi) return true;
    const incoming: Term[] = [];
    for (; instructions[forks.next].op === Opcode.Phi; forks.next++)
      incoming.push(values.of(instructions[forks.next].args[from.positions[edge]]));
    let detail = 0;
    incoming.forEach((term, index) => {
      const { identified, sort, id } = path.define(instructions[to.start + index], term).root;
      if (term.sort === Sort.Constant) detail = (detail * 31 + index + term.n + 1) | 0;
      else if (identified && sort !== Sort.Fresh && (coverage.releases || sort === Sort.Local)) path.mix(id);
    });
    if (to.index <= from.index) return this.loops.repeat(to, from);
    if (!coverage.admit(instructions[to.start], detail ^ this.loops.progress())) return false;
    this.loops.enter(to);
    return true;
  }
}

/** `earlierMarks` are those of the summary that the function's calls of itself get, and keep their numbers. */
export function exploreFunction(
  routine: Routine,
  program: Program,
  earlierMarks: readonly Trace[] = [],
): FunctionResult {
  if (routine.body?.outline) return { ...NOTHING_FOUND, overBudget: true };
  const releases = (routine.body as Body).calls.some((each) => callEndsLives(each, program));
  const state = pathState(routine, program, releases);
  const judge = new Judge(state);
  // A spread would give each function's machine a shape of its own, and make every access to one slow.
  const explorer = new Explorer(Object.assign(state, { judge, forks: new Forks(state.path) }));
  explorer.run();
  judge.bounds.conclude();
  const { body, coverage, values } = state;
  const [{ outcomes }, { preconditions }] = [explorer, judge];
  const { summary, marks } = summarisePaths(
    {
      routine,
      program,
      body,
      coverage,
      values,
      outcomes,
      preconditions,
      reaches: judge.bounds.reaches,
    },
    earlierMarks,
  );
  return { summary, marks, faults: judge.faults.all(), overBudget: coverage.overBudget };
}

export const NOTHING_FOUND: FunctionResult = {
  summary: NO_SUMMARY,
  marks: [],
  faults: [],
  overBudget: false,
};
