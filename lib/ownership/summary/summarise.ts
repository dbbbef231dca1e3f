// Folds the outcomes of a function's paths into a few cases, and writes them and its preconditions as plain data.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { bit, LAST_BIT } from "../ir/code";
import { allDoubts, isUnsettled, NO_DOUBTS, unsettledIf } from "../ir/doubts";
import type { Place } from "../ir/places";
import { ANY, hull, includes, isOnlyZero, singleton, storedRange, type ValueRange } from "../ir/ranges";
import {
  Change,
  type Condition,
  End,
  type FunctionSummary,
  isMade,
  type Precondition,
  type Reach,
  Sort,
  type Sum,
  type SummaryCase,
  type TermRow,
  type Trace,
  traceKey,
} from "../ir/summary";
import type { Constraint } from "../paths/conditions";
import type { Write } from "../paths/path";
import type { PathState } from "../paths/state";
import type { TermSum, Touch } from "../paths/sums";
import type { Term } from "../paths/terms";
import type { PathValues } from "../paths/values";
import type { Ending, PathOutcome } from "./outcomes";
import type { OpenPrecondition, Preconditions } from "./preconditions";
import type { Reaches } from "./reaches";

/** What exploring a function has left. */
interface Explored extends Pick<PathState, "routine" | "program" | "body" | "coverage" | "values"> {
  readonly outcomes: readonly PathOutcome[];
  readonly preconditions: Preconditions;
  readonly reaches: Reaches;
}

const UNKNOWN: TermRow = { sort: Sort.Opaque, a: -1, b: -1, n: 0, size: 0, name: "" };

export const NO_SUMMARY: FunctionSummary = {
  terms: [],
  preconditions: [],
  reaches: [],
  cases: [],
  complete: false,
  mayStop: false,
};

class Writer {
  readonly terms: TermRow[] = [];

  private readonly rows = new Map<Term, number>();
  private readonly unsized = new Set<Term | undefined>();

  constructor(
    private readonly extents: PathValues["extents"],
    readonly marks: Trace[],
  ) {}

  private extentOf(term: Term | undefined): Term | undefined {
    return term?.sort === Sort.Fresh ? this.extents.get(traceKey(term.born)) : undefined;
  }

  private extentRow(term: Term): number {
    const extent = this.unsized.has(term) ? undefined : this.extentOf(term);
    return extent?.entry ? this.row(extent) : -1;
  }

  /** One block is written for them all, so it has a size only if they agree on it. */
  merge([first, ...others]: readonly (Term | undefined)[]): void {
    if (others.some((other) => this.extentOf(other) !== this.extentOf(first))) this.unsized.add(first);
  }

  reach({ root, start, end, guards, at, inside }: Touch): Reach {
    const rows = ({ constant, parts }: TermSum): Sum<number> => ({
      constant,
      parts: parts.map(({ term, scale }) => ({ term: this.row(term), scale })),
    });
    const [conditions, mark] = [
      guards.map((guard) => this.condition(guard)),
      this.mark(inside ?? { at: at.index }),
    ];
    return { term: this.row(root), start: rows(start), end: rows(end), guards: conditions, mark };
  }

  mark(origin: Trace): number {
    return this.marks.push(origin) - 1;
  }

  row(term: Term | undefined): number {
    if (!term) return -1;
    const known = this.rows.get(term);
    if (known !== undefined) return known;
    const { sort, n, size } = term;
    const name = sort === Sort.Entry ? (term.place as Place).key : term.name;
    let row: TermRow;
    if (sort === Sort.Opaque || sort === Sort.Unset) row = { ...UNKNOWN, name };
    else if (isMade(sort))
      row = { sort, a: this.extentRow(term), b: -1, n: this.mark(term.born as Trace), size, name };
    else row = { sort, a: this.row(term.a), b: this.row(term.b), n, size, name };
    this.rows.set(term, this.terms.length);
    return this.terms.push(row) - 1;
  }

  precondition({ pointer, guards, origin, after, ...plain }: OpenPrecondition): Precondition {
    const [term, conditions] = [this.row(pointer), guards.map((guard) => this.condition(guard))];
    const earlier = after && {
      term: this.row(after.released.root),
      end: after.lifeEnd.end,
      mark: this.mark(after.lifeEnd.origin),
    };
    return { ...plain, term, guards: conditions, mark: this.mark(origin), after: earlier };
  }

  condition({ subject, range }: Constraint): Condition {
    return { term: this.row(subject), range: storedRange(range) };
  }
}

/** Releasing null does nothing, so a path on which the pointer or its holder is null agrees with any release of it. */
function endsOn(outcome: PathOutcome, root: Term): boolean {
  if (outcome.endings.has(root)) return true;
  for (let step = root; step.inherited; step = step.a?.root ?? step) {
    if (isOnlyZero(outcome.ranges.get(step) ?? ANY)) return true;
    if (step.sort === Sort.Parameter) break;
  }
  return false;
}

function endingsOf(outcomes: readonly PathOutcome[], root: Term): Ending[] {
  return outcomes.flatMap(({ endings }) => endings.get(root) ?? []);
}

function resultRange({ result, ranges }: PathOutcome): ValueRange {
  return result?.sort === Sort.Constant ? singleton(result.n) : ((result && ranges.get(result)) ?? ANY);
}

/** Equal for terms that a caller could not tell apart. */
function shapeOf(term: Term | undefined, outcome: PathOutcome): string {
  if (!term) return "";
  if (term.entry) return `${term.id}`;
  const { root } = term;
  if (!root.identified) return root.entry ? `in ${root.id}` : "?";
  const which = root === outcome.result?.root ? "result" : traceKey(root.born);
  return `${root.sort} ${root.name} ${which} ${term.base === root ? term.offset : "?"} ${outcome.endings.has(root)}`;
}

function writeShape({ change, base, offset, size, value }: Write, outcome: PathOutcome): string {
  return `${change} ${shapeOf(base, outcome)} ${offset} ${size} ${shapeOf(value, outcome)}`;
}

function resultClass(outcome: PathOutcome): string {
  const range = resultRange(outcome);
  return isOnlyZero(range) ? "zero" : includes(range, 0) ? "any" : "other";
}

/** From the finest way to tell outcomes apart, beyond their releases, to the coarsest. */
const DISTINCTIONS: readonly ((outcome: PathOutcome) => string)[] = [
  (outcome) =>
    `${shapeOf(outcome.result, outcome)} ${resultClass(outcome)} ${outcome.clobbers} ${outcome.writes.map((write) => writeShape(write, outcome))}`,
  (outcome) => `${shapeOf(outcome.result, outcome)} ${resultClass(outcome)}`,
  (outcome) =>
    `${outcome.result?.root.identified ? shapeOf(outcome.result, outcome) : ""} ${resultClass(outcome)}`,
  () => "",
];

function grouped(
  outcomes: readonly PathOutcome[],
  released: readonly Term[],
  most: number,
  finest: number,
): PathOutcome[][] | undefined {
  for (const distinction of DISTINCTIONS.slice(finest)) {
    const groups = new Map<string, PathOutcome[]>();
    for (const outcome of outcomes) {
      const key = `${released.map((root) => Number(endsOn(outcome, root))).join("")} ${distinction(outcome)}`;
      groups.set(key, [...(groups.get(key) ?? []), outcome]);
      if (groups.size > most) break;
    }
    if (groups.size <= most) return [...groups.values()];
  }
  return undefined;
}

/** What the paths that do release it ask of the arguments. Those on which it is null blur that in their case. */
function releaseGuards(group: readonly PathOutcome[], root: Term): Constraint[] {
  const releasing = group.filter(({ endings }) => endings.has(root));
  if (releasing.length === 0 || releasing.length === group.length) return [];
  return [...releasing[0].ranges.keys()]
    .filter((subject) => subject.sort === Sort.Parameter && subject !== root)
    .map((subject) => ({
      subject,
      range: releasing.map(({ ranges }) => ranges.get(subject) ?? ANY).reduce(hull),
    }))
    .filter(({ range }) => range !== ANY);
}

function caseOf(
  explored: Explored,
  writer: Writer,
  group: readonly PathOutcome[],
  released: readonly Term[],
  partial: boolean,
): SummaryCase {
  const [first, ...others] = group;
  const shared = (shape: (outcome: PathOutcome) => string): boolean =>
    others.every((other) => shape(other) === shape(first));
  const alike = shared((outcome) => `${outcome.writes.map((write) => writeShape(write, outcome))}`);
  const lastWrites = ({ writes }: PathOutcome): Write[] => writes.filter((_, index) => isLast(writes, index));
  const stores = (alike ? [] : others).map((other) =>
    lastWrites(other).map((write) => writeShape(write, other)),
  );
  const isCommon = (write: Write): boolean =>
    write.change === Change.Store && stores.every((shapes) => shapes.includes(writeShape(write, first)));
  const writes = alike ? first.writes : lastWrites(first).filter(isCommon);
  const agree = shared((outcome) => shapeOf(outcome.result, outcome));
  const isStored =
    writes.some(({ value }) => value === first.result) &&
    group.every((each) => each.writes.some(({ value }) => value === each.result));
  const result = agree && (isStored || shapeOf(first.result, first) !== "?") ? first.result : undefined;

  const conditions: Condition[] = [];
  const facts: Condition[] = [];
  for (const subject of first.ranges.keys()) {
    const isResult = subject === first.result || subject === first.result?.root;
    if (!subject.entry && isResult && !result) continue;
    const counterpart = (outcome: PathOutcome): Term | undefined =>
      subject.entry || !isResult ? subject : subject === first.result ? outcome.result : outcome.result?.root;
    const range = group
      .map((outcome) => outcome.ranges.get(counterpart(outcome) as Term) ?? ANY)
      .reduce(hull);
    if (range !== ANY) (subject.entry ? conditions : facts).push(writer.condition({ subject, range }));
  }
  let resultRow = writer.row(result);
  const range = group.map(resultRange).reduce(hull);
  if (range !== ANY && result?.sort !== Sort.Constant && (!result || result.entry)) {
    if (!result) resultRow = writer.terms.push(UNKNOWN) - 1;
    facts.push({ term: resultRow, range: storedRange(range) });
  }

  const handedOut = new Set([result, ...writes.map(({ value }) => value)].map((term) => term?.root));
  const ended = [
    ...released.filter((root) => endsOn(first, root)),
    ...[...first.endings.keys()].filter((root) => !root.inherited && handedOut.has(root)),
  ];
  const releases = ended.map((root) => {
    const here = endingsOf(group, root);
    const endings = here.length > 0 ? here : endingsOf(explored.outcomes, root).slice(0, 1);
    const dropped = explored.coverage.droppedRelease && endings.some(({ guarded }) => guarded);
    const all = endings.reduce((sum, { doubts }) => allDoubts(sum, doubts), NO_DOUBTS);
    const doubts = unsettledIf(dropped || endings.every(isUnsettled), all);
    const { end, origin, offset = 0 } = endings[0];
    const byChance = endings.some((each) => each.byChance);
    const links = endings.every((each) => each.links?.length) ? endings[0].links : undefined;
    const guards = releaseGuards(group, root).map((guard) => writer.condition(guard));
    const mark = writer.mark(origin);
    return { term: writer.row(root), offset, end, mark, doubts, links, byChance, guards };
  });
  return {
    conditions,
    facts,
    releases,
    writes: writes.map(({ change, base, offset, size, place, value }) => {
      return { change, base: writer.row(base), offset, size, place: place.key, value: writer.row(value) };
    }),
    clobbers:
      partial ||
      !alike ||
      group.some(({ clobbers }) => clobbers) ||
      (!result && group.some((outcome) => outcome.result?.root.identified)),
    result: resultRow,
    shared: group.some((outcome) => outcome.shared),
    allocationFailed: group.every(({ allocationFailed }) => allocationFailed),
  };
}

/** No later write may touch the same bytes. */
function isLast(writes: readonly Write[], index: number): boolean {
  const { base, offset, size, place } = writes[index];
  const spares = (later: Write): boolean =>
    later.base === base && later.size > 0
      ? later.offset >= offset + size || later.offset + later.size <= offset
      : later.change === Change.Store && !later.place.mayChange(place);
  return writes.slice(index + 1).every(spares);
}

const ANYTHING: SummaryCase = {
  conditions: [],
  facts: [],
  releases: [],
  writes: [],
  clobbers: true,
  result: -1,
  shared: false,
  allocationFailed: false,
};

/** The summary of a function that frees these parameters, and may do anything else. */
export function releasing(parameters: number, mark: number): FunctionSummary {
  const positions = [...Array(LAST_BIT).keys()].filter((position) => parameters & bit(position));
  const terms = positions.map((n) => ({ ...UNKNOWN, sort: Sort.Parameter, n }));
  const releases = terms.map((_, term) => ({ term, offset: 0, end: End.Freed, mark, doubts: NO_DOUBTS }));
  return { ...NO_SUMMARY, terms, cases: [{ ...ANYTHING, releases }] };
}

function casesOf(explored: Explored, writer: Writer, complete: boolean): SummaryCase[] {
  const { outcomes } = explored;
  const counts = new Map<Term, number>();
  const isCredible = (root: Term): boolean =>
    outcomes.some((outcome) => {
      const ending = outcome.endings.get(root);
      return ending && !isUnsettled(ending) && !(ending.guarded && explored.coverage.droppedRelease);
    });
  const isListed = ({ endings }: PathOutcome): boolean =>
    [...endings.keys()].every((root) => !root.inherited || counts.has(root));
  for (const root of new Set(outcomes.flatMap(({ endings }) => [...endings.keys()])))
    if (root.inherited && root.depth <= LIMITS.releaseDepth && isCredible(root))
      counts.set(root, outcomes.filter((outcome) => endsOn(outcome, root)).length);
  const commonest = [...counts.keys()].sort(
    (a, b) => (counts.get(b) as number) - (counts.get(a) as number) || a.depth - b.depth,
  );
  const makes = outcomes.some(
    ({ result, writes }) => result?.root.identified || writes.some(({ value }) => value?.root.identified),
  );
  const plain = commonest.length === 0 && !makes;
  // Which of the caller's objects a small function finds, or keeps, is worth knowing even of some of its paths.
  const finds =
    explored.body.instructions.length < LIMITS.smallFunction &&
    outcomes.some(({ result }) => result?.sort === Sort.Entry && result.place?.pointer);
  if (outcomes.length === 0 || (plain && !complete && !finds))
    return outcomes.length === 0 && complete ? [] : [ANYTHING];
  for (let count = Math.min(commonest.length, LIMITS.releases); ; count--) {
    const released = commonest.slice(0, count);
    const most =
      plain || explored.body.instructions.length > LIMITS.tinyFunction ? LIMITS.cases : LIMITS.casesIfTiny;
    const groups = grouped(outcomes, released, most, outcomes.length > LIMITS.outcomes / 2 ? 1 : 0);
    if (!groups) continue;
    // The paths on which allocations and searches succeed come first, so that they are not the ones that callers drop.
    const fails = ([first]: PathOutcome[]): number =>
      makes ? Number(isOnlyZero(resultRange(first))) : Number(finds && first.result?.sort !== Sort.Entry);
    groups.sort((a, b) => fails(a) - fails(b));
    for (const group of groups) writer.merge(group.map(({ result }) => result?.root));
    const partial = !complete || count < commonest.length;
    return groups.map((each) => caseOf(explored, writer, each, released, partial || !each.every(isListed)));
  }
}

export function summarisePaths(
  explored: Explored,
  earlierMarks: readonly Trace[],
): { summary: FunctionSummary; marks: Trace[] } {
  if (explored.coverage.overBudget) return { summary: NO_SUMMARY, marks: [...earlierMarks] };
  const writer = new Writer(explored.values.extents, [...earlierMarks]);
  const complete = explored.coverage.truncated.size === 0 && !explored.body.irregular;
  const cases = explored.body.irregular ? [ANYTHING] : casesOf(explored, writer, complete);
  const preconditions = explored.preconditions.all().map((each) => writer.precondition(each));
  // Where paths were dropped, those that return may be the ones that its callers never take.
  const mayStop =
    (!complete && explored.routine.effects.stops && cases.every(({ releases }) => releases.length === 0)) ||
    explored.outcomes.every(({ mayHaveStopped }) => mayHaveStopped);
  const reaches = explored.body.irregular ? [] : explored.reaches.all().map((each) => writer.reach(each));
  return {
    summary: { terms: writer.terms, preconditions, reaches, cases, complete, mayStop },
    marks: writer.marks,
  };
}
