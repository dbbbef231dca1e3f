// Judges each use of a pointer: it is a fault here, a precondition for the callers, or fine.

import { Opcode } from "../ir/code";
import { isUnsettled } from "../ir/doubts";
import { includes, single } from "../ir/ranges";
import { Demand, Problem, Sort } from "../ir/summary";
import { type Constraint, isNullTerm } from "../paths/conditions";
import { isFork, itemsOf, type PathGuess } from "../paths/path";
import type { PathState } from "../paths/state";
import type { Term } from "../paths/terms";
import { openGuards, type PointerUse } from "../paths/use";
import { Preconditions } from "../summary/preconditions";
import { BoundsJudge } from "./bounds";
import { Faults } from "./faults";
import { type Misuse, misuseIn } from "./misuse";
import { checkNull } from "./nulls";

export class Judge {
  readonly faults: Faults;
  readonly preconditions: Preconditions;
  readonly bounds: BoundsJudge;

  constructor(private readonly state: PathState) {
    this.faults = new Faults(state);
    this.bounds = new BoundsJudge(state, this.faults);
    this.preconditions = new Preconditions(state);
  }

  /** A callee that is handed a dead pointer itself is trusted to use it. Anything less needs its guards settled. */
  private happens(use: PointerUse, { lifeEnd }: Misuse): boolean {
    const { root } = use.pointer;
    // That the object has a single reference is as likely as any input.
    const isFree = ({ subject, range }: Constraint): boolean =>
      this.state.path.isFree(subject) ||
      (!!use.after && subject.a === root && single(range) === 1 && !root.facts.kept);
    if (!use.lossy && openGuards(use).every(isFree)) return true;
    return use.operand !== undefined && !use.after && lifeEnd !== undefined;
  }

  /** The pointer in a local has no value yet, on a path on which the callee that was to set it reported a failure. */
  checkOutParameter(
    { at, argument = -1, lossy, guards, holder, inside }: Omit<PointerUse, "pointer" | "demand">,
    local: Term,
    problem: Problem,
  ): void {
    const { path, flow, body } = this.state;
    const { lentAt } = local.facts;
    if (!lentAt || lossy || guards?.length || body.irregular || path.history.allocationFailed) return;
    const forks = itemsOf(path.history.guesses).filter(isFork);
    const isAvoidable = (guess: PathGuess): boolean => !flow.inevitable(at.block, guess.at.block);
    const since = forks.slice(0, forks.findIndex((guess) => guess.at === lentAt) + 1);
    const result = path.values[lentAt.index];
    if (since.length === 0 || since.slice(0, -1).some(isAvoidable) || result?.sort !== Sort.Constant) return;
    // A result that nothing tests may be known to mean success.
    const tested = body.instructions.some(
      ({ op, a }) => a === lentAt && (op === Opcode.Compare || op === Opcode.Branch),
    );
    if (!tested && !this.state.program.small) return;
    const detail = [`${lentAt.index}`];
    this.faults.add({
      problem,
      doubts: ["some-paths"],
      at: at.index,
      argument,
      holder,
      inside,
      born: local.born,
      detail,
    });
  }

  checkNull(use: PointerUse): void {
    checkNull(this.state, this.faults, use);
  }

  check(use: PointerUse): void {
    const { routine, program } = this.state;
    const { root } = use.pointer;
    const releases = use.demand === Demand.Release;
    const inArgv = releases && !use.after && root.sort === Sort.Entry && root.a?.root.sort === Sort.Parameter;
    const misuse = inArgv && routine.isMain && !isNullTerm(root) ? ARGUMENT_RELEASED : misuseIn(use);
    if (misuse?.problem === Problem.Unset && root.a?.facts.lentAt)
      this.checkOutParameter(use, root.a, Problem.UnsetAfterFailure);
    else if (misuse?.lifeEnd && isUnsettled(misuse.lifeEnd))
      this.faults.dismiss(use, misuse, "unsettled-release");
    else if (misuse && !this.happens(use, misuse)) this.faults.dismiss(use, misuse, "no-consistent-path");
    else if (misuse && this.faults.note(use, misuse)) return;
    if (root.inherited) this.preconditions.note(use);
    else if (root.sort === Sort.Fresh && root.size === 1 && program.options.allocationFailures) {
      const needsIt =
        !releases && use.demand !== Demand.Pass && !use.lossy && !use.guards?.length && !use.after;
      if (needsIt && includes(root.facts.range, 0)) this.faults.note(use, UNTESTED);
    }
  }
}

const ARGUMENT_RELEASED: Misuse = { problem: Problem.NotHeap, detail: ["argv"], doubts: ["may-be-intended"] };
const UNTESTED: Misuse = { problem: Problem.Untested, doubts: ["may-be-intended"] };
