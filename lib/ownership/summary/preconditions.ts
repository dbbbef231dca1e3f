// Collects what a function asks of the pointers that its caller supplies, each demand with its guards.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Opcode } from "../ir/code";
import { allDoubts, doubtIf, isExact, isUnsettled, NO_DOUBTS, unsettledIf } from "../ir/doubts";
import { within } from "../ir/ranges";
import { Demand, type Link, type Precondition, Sort, type Trace } from "../ir/summary";
import { type Constraint, termRange } from "../paths/conditions";
import { linksOf } from "../paths/links";
import { Guessed, isFork } from "../paths/path";
import type { PathState } from "../paths/state";
import type { LifeEnd, Term } from "../paths/terms";
import type { PointerUse } from "../paths/use";
import { mayNotReturn } from "../resolve/effects";

export interface OpenPrecondition
  extends Pick<Precondition, "demand" | "family" | "lossy" | "doubts" | "links"> {
  readonly pointer: Term;
  readonly guards: readonly Constraint[];
  readonly origin: Trace;
  readonly after: PointerUse["after"];
}

function isLoadedFrom(term: Term, holder: Term): boolean {
  for (let step = term; step.sort === Sort.Entry; step = (step.a as Term).root)
    if (step.a?.root === holder) return true;
  return false;
}

function covers(general: OpenPrecondition, special: OpenPrecondition): boolean {
  if (general.lossy) return special.lossy;
  if (!isExact(general.doubts) && isExact(special.doubts) && !special.lossy) return false;
  return (
    special.lossy ||
    general.guards.every(({ subject, range }) =>
      special.guards.some((guard) => guard.subject === subject && within(guard.range, range)),
    )
  );
}

function linkKey({ pointer, demand }: Pick<PointerUse, "pointer" | "demand">): number {
  return pointer.root.id * 2 + Number(demand === Demand.Release);
}

export class Preconditions {
  /** By pointer, demand and earlier release. */
  private readonly variants = new Map<number, OpenPrecondition[]>();
  /** By pointer, and whether it is released. */
  private readonly links = new Map<number, readonly Link[]>();
  /** None of the instructions before this one stops the function. */
  private passed = 0;

  constructor(
    private readonly state: Pick<PathState, "path" | "flow" | "body" | "writers" | "program" | "routine">,
  ) {}

  all(): OpenPrecondition[] {
    const weight = ({ pointer, lossy, after, demand }: OpenPrecondition): number =>
      pointer.root.depth +
      2 * Number(lossy) +
      Number(after !== undefined) -
      2 * Number(demand === Demand.Release);
    const useful = [...this.variants.values()]
      .flat()
      .filter(({ lossy, after, pointer }) => !lossy || (!after && pointer.root.sort === Sort.Parameter))
      .map((need) => (need.after ? need : { ...need, links: this.links.get(linkKey(need)) }));
    return useful.length <= LIMITS.preconditions
      ? useful
      : useful.sort((a, b) => weight(a) - weight(b)).slice(0, LIMITS.preconditions);
  }

  note(use: PointerUse): void {
    const { path } = this.state;
    const { root } = use.pointer;
    const { signature, ended } = path.history;
    if (path.midway || root.depth > LIMITS.preconditionDepth) return;
    const lifeEnd = root.facts.lifeEnd;
    if (use.after || lifeEnd) {
      const after = use.after ?? { released: root, lifeEnd: lifeEnd as LifeEnd };
      if (after.released.root.inherited) this.add(use, after);
      if (use.after || !isUnsettled(after.lifeEnd)) return;
    }
    const links = use.links ?? (use.operand && linksOf(this.state, use.operand));
    if (links?.length && !use.lossy) this.links.set(linkKey(use), links);
    const plain = use.demand === Demand.Read && !use.guards && !use.lossy;
    if (plain && root.facts.notedAt === signature) return;
    if (plain) path.edit(root).notedAt = signature;
    this.add(use, undefined);
    // The caller may pass one object twice.
    for (let link = ended, left = 2; link && left > 0 && !use.lossy; link = link.rest, left--) {
      const other = link.item;
      const worthIt =
        use.demand === Demand.Release || root.sort === Sort.Parameter || other.sort === Sort.Parameter;
      if (other.inherited && other !== root && worthIt)
        if (!isLoadedFrom(other, root) && !isLoadedFrom(root, other))
          this.add(use, { released: other, lifeEnd: other.facts.lifeEnd as LifeEnd });
    }
  }

  private add(use: PointerUse, after: OpenPrecondition["after"]): void {
    const { root } = use.pointer;
    const pointer = use.demand === Demand.Release && use.pointer.entry ? use.pointer : root;
    const unplaced = use.demand === Demand.Release && !use.pointer.entry;
    const demand = use.demand === Demand.Write && root.sort !== Sort.Parameter ? Demand.Read : use.demand;
    const key = (pointer.id * 4 + demand) * 1024 + (after ? (after.released.id % 1023) + 1 : 0);
    const variants = this.variants.get(key) ?? [];
    const first: OpenPrecondition | undefined = variants[0];
    const general = first?.guards.length === 0 && isExact(first.doubts);
    if (first && !first.lossy && (variants.length >= LIMITS.preconditionVariants || general)) return;
    if ((first && use.lossy) || (!first && this.variants.size >= 4 * LIMITS.preconditions)) return;
    const guards = use.lossy ? undefined : this.guardsOf(use, after?.lifeEnd);
    const inherited = allDoubts(use.doubts ?? NO_DOUBTS, after && unsettledIf(false, after.lifeEnd.doubts));
    const { body, program } = this.state;
    for (; this.passed < use.at.index; this.passed++) {
      const each = body.instructions[this.passed];
      if (each.op === Opcode.Stop || mayNotReturn(each, program)) break;
    }
    const stops = this.passed < use.at.index;
    const doubts = doubtIf(body.irregular, "unexplored-paths", doubtIf(stops, "may-not-return", inherited));
    const need: OpenPrecondition = {
      demand,
      pointer,
      family: unplaced ? "" : (use.family ?? ""),
      guards: guards ?? [],
      lossy: guards === undefined,
      doubts: doubtIf(unplaced, "lossy-summary", doubts),
      origin: use.inside ?? { at: use.at.index },
      after,
    };
    if (!variants.some((other) => covers(other, need)))
      this.variants.set(key, [...variants.filter((other) => !covers(need, other)), need]);
  }

  /** What the path assumed on its way to the use, or nothing if a caller could not check that. */
  private guardsOf(
    { at, pointer, demand, guards = [] }: PointerUse,
    lifeEnd: LifeEnd | undefined,
  ): Constraint[] | undefined {
    const { flow, path } = this.state;
    const { root } = pointer;
    const found = [...guards];
    if (guards.some(({ subject }) => !subject.entry)) return undefined;
    const operands = at.op === Opcode.Use ? [at.a as Instruction] : at.args;
    const chosen = operands.some((operand) =>
      isChosen(operand, path.values[operand.index]?.root, root, demand === Demand.Release),
    );
    let left = LIMITS.guessesSearched;
    for (let link = path.history.guesses; link; link = link.rest) {
      if (left-- === 0) return undefined;
      const { kind, at: test, subjects, exported } = link.item;
      if (!isFork(link.item) || (kind === Guessed.Input && !exported)) continue;
      const leadsToRelease =
        lifeEnd &&
        (test === lifeEnd.at ||
          (link.item.time < lifeEnd.time && !flow.inevitable(lifeEnd.at.block, test.block)));
      const steers =
        chosen ||
        (root.sort === Sort.Entry &&
          (kind === Guessed.Stores || this.state.writers.between(root.place, test.block, at.block)));
      if (!leadsToRelease && !steers && flow.inevitable(at.block, test.block)) continue;
      if (!exported) return undefined;
      for (const subject of subjects)
        if (!found.some((guard) => guard.subject === subject))
          found.push({ subject, range: termRange(subject) });
    }
    return found.length > LIMITS.preconditionGuards ? undefined : found;
  }
}

/** Whether a phi or a callee had a say in which pointer the operand, or what it is loaded from, is. */
function isChosen(operand: Instruction, value: Term | undefined, root: Term, releases: boolean): boolean {
  if (value && value !== root && !isLoadedFrom(root, value)) return false;
  let base = operand;
  for (; base.op === Opcode.Load || base.isStep; base = base.a as Instruction)
    if (base.b && base.b.op !== Opcode.Parameter && (releases || root.sort === Sort.Entry)) return true;
  return base.op === Opcode.Phi || base.op === Opcode.Call || base.op === Opcode.Local;
}
