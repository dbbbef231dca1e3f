// Analyses each function after its callees, or takes its result from the cache.

import { certaintyOf } from "../findings/doubts";
import { inFunction } from "../support/internal-error";
import { OWNERSHIP_LIMITS as LIMITS } from "../support/limits";
import { temporalVerdicts } from "./explain/temporal";
import { exploreFunction, NOTHING_FOUND } from "./explore/explorer";
import { Interest, interestIn, spreadsBuffer } from "./explore/relevance";
import { Opcode } from "./ir/code";
import { isUnsettled } from "./ir/doubts";
import { nameInKey } from "./ir/places";
import type { FunctionResult, FunctionSummary, FunctionVerdicts, Trace } from "./ir/summary";
import type { RoutineGraph } from "./resolve/call-graph";
import { declaredEffects, solveEffects } from "./resolve/effects";
import type { Body, Program, Routine } from "./resolve/program";
import { libraryEffects } from "./resolve/side-effects";
import { resultKey } from "./results";
import { releasing } from "./summary/summarise";

function releasesOf({ summary }: FunctionResult): number {
  const settled = summary.cases.flatMap(({ releases }) => releases.filter((each) => !isUnsettled(each)));
  return new Set(settled.map(({ term }) => term)).size + Number(settled.some(({ links }) => links));
}

export class BottomUp {
  readonly results = new Map<Routine, FunctionResult>();
  readonly verdicts = new Map<Routine, FunctionVerdicts>();
  /** Those that the cache did not have. */
  readonly analysed = new Set<Routine>();

  private readonly begun = new Set<Routine>();
  /** The callees that had no summary yet when a function was explored. */
  private readonly missed = new Map<Routine, Routine[]>();
  /** Of all that callers see of a function. */
  private readonly digests = new Map<Routine, string>();
  private readonly ownKeys = new Map<Routine, string>();

  constructor(
    private readonly program: Program,
    private readonly graph: RoutineGraph,
  ) {}

  private digestOf(routine: Routine): string {
    let known = this.digests.get(routine);
    if (!known) {
      const { name, contract, effects, summary, promises, result, declared } = routine;
      const parameters = declared.parameters.map(({ name, type }) => [routine.known ? "" : name, type]);

      const seen = [routine.known, effects, summary, promises, result, parameters, declared.platform];
      known = contract
        ? resultKey(name, declared.library)
        : resultKey(name, seen, routine.isWorker, this.program.releasers.has(name));
      this.digests.set(routine, known);
    }
    return known;
  }

  /** Of all that the function's results depend on, other than its callees. */
  private ownKeyOf(routine: Routine): string {
    const { program } = this;
    const known = this.ownKeys.get(routine);
    if (known) return known;
    // A link reuses what its compiles found only if the key holds nothing that the result does not depend on.
    const { stored, instructions } = routine.body as Body;
    const { budget, leaks, allocationFailures } = program.options;
    const dispatches = instructions
      .filter(({ dispatch, op }) => dispatch !== 0 && op !== Opcode.Function)
      .flatMap((pointer) => {
        const { closed, exact, targets } = program.dispatchOf(pointer);
        return targets.length > 0 ? [[pointer.index, closed, exact, targets.map(({ name }) => name)]] : [];
      });
    const { symbols } = stored.content;
    const renamed = [...symbols, ...symbols.map(nameInKey)].flatMap((name) => {
      const unique = program.nameIn(routine.unit, name);
      return unique === name ? [] : unique;
    });
    const { strictAliasing } = program.units[routine.unit];
    const key = resultKey(
      [program.small, program.isSmallExecutable, budget, leaks, allocationFailures, strictAliasing],
      [routine.name, routine.declared.internal, stored.content, renamed, dispatches],
      routine.declared.parameters.map(({ promised, name }) => promised && [promised, name]),
      routine.isMain && [[...program.initialValues], [...program.unwrittenGlobals.keys()]],
    );
    this.ownKeys.set(routine, key);
    return key;
  }

  private keyOf(routine: Routine, purpose: string): string {
    if (purpose === "idle") return resultKey(routine.name, routine.body?.stored.content);
    const trustsInputs = purpose.startsWith("rows") && this.program.options.scope === "partial";
    const callees = [...this.graph.calleesOf(routine)].map((callee) => this.digestOf(callee));
    return resultKey(this.ownKeyOf(routine), trustsInputs, callees);
  }

  private cached<Value>(routine: Routine, purpose: string, compute: () => Value): Value {
    const { cache } = this.program.options;
    const key = cache ? `${this.keyOf(routine, purpose)} ${purpose}` : "";
    let value = cache?.get(key) as Value | undefined;
    if (value === undefined) {
      this.analysed.add(routine);
      value = inFunction(routine.declared.name, compute);
      cache?.put(key, value);
    }
    return value;
  }

  /** Summarises the function, after those that it calls down to `depth`. Others have only their effects. */
  private explore(routine: Routine, depth: number): void {
    if (!routine.body || this.begun.has(routine)) return;
    this.begun.add(routine);
    const callees = [...this.graph.calleesOf(routine)];
    for (const callee of depth > 0 ? callees : []) this.explore(callee, depth - 1);
    const missed = callees.filter(({ known, summary }) => known && !summary);
    this.missed.set(routine, missed);
    const result = this.cached(routine, "paths", () => exploreFunction(routine, this.program));
    this.results.set(routine, result);
    this.publish(routine, result.summary);
  }

  /** A buffer may pass through a chain of small functions, however large the program is. */
  private exploreForwarders(routine: Routine, depth: number): void {
    for (const callee of depth > 0 ? this.graph.calleesOf(routine) : []) {
      if (!callee.body || callee.body.instructions.length >= LIMITS.forwarder || this.begun.has(callee))
        continue;
      this.exploreForwarders(callee, depth - 1);
      this.explore(callee, 1);
    }
  }

  /** Explores the function again, with the summaries that its cycle has now. */
  private again(routine: Routine, marks: readonly Trace[]): FunctionResult {
    const explore = (): FunctionResult => exploreFunction(routine, this.program, marks);
    return this.cached(routine, `round ${resultKey(marks)}`, explore);
  }

  private publish(routine: Routine, summary: FunctionSummary | undefined): void {
    if (routine.known) routine.summary = summary;
    this.digests.delete(routine);
  }

  /**
   * Proves by induction which parameters a cycle always releases, where only the last call of a chain does it.
   * All that may be released are assumed to be, and each round withdraws those that a function then does not release.
   */
  private induce(cycle: readonly Routine[]): void {
    const assumed = new Map(cycle.map((routine) => [routine, routine.effects.releases]));
    const before = cycle.map(({ alwaysReleased }) => alwaysReleased);
    const firsts = cycle.map((routine) => this.results.get(routine) as FunctionResult);
    let proven = firsts;
    while (cycle.some((routine, index) => (assumed.get(routine) as number) & ~before[index])) {
      cycle.forEach((routine, index) => {
        const mask = assumed.get(routine) as number;
        const { summary, marks } = firsts[index];
        this.publish(routine, mask & ~before[index] ? releasing(mask, marks.length) : summary);
      });
      const next = cycle.map((routine, index) =>
        this.again(routine, [...firsts[index].marks, { at: (routine.body as Body).calls[0].index }]),
      );
      const refuted = cycle.filter((routine, index) => {
        const mask = assumed.get(routine) as number;
        this.publish(routine, next[index].summary);
        assumed.set(routine, mask & routine.alwaysReleased);
        return assumed.get(routine) !== mask;
      });
      if (refuted.length > 0) continue;
      proven = next;
      break;
    }
    cycle.forEach((routine, index) => {
      this.publish(routine, proven[index].summary);
      this.results.set(routine, { ...proven[index], faults: firsts[index].faults });
    });
  }

  /** True if the function, with the summaries that its callees have now, releases more than it did. */
  private revisit(routine: Routine, mayGrow: boolean): boolean {
    const last = this.results.get(routine) as FunctionResult;
    const next = this.again(routine, last.marks);
    const reported = last.faults.filter(({ doubts }) => certaintyOf(doubts)).map(({ at }) => at);
    const faults = [...last.faults, ...next.faults.filter(({ at }) => !reported.includes(at))];
    const before = routine.alwaysReleased;
    this.publish(routine, next.summary);
    // More paths leave less of the summary certain, and what every caller relies on must stay.
    const kept = (routine.alwaysReleased & before) === before;
    const grew = mayGrow && routine.known && kept && releasesOf(next) > releasesOf(last);
    if (!grew) this.publish(routine, last.summary);
    this.results.set(routine, { ...(grew ? next : last), faults });
    return grew;
  }

  /**
   * At first a recursive call had only its callee's effects, which cover every depth. Each further round has the
   * summaries of the one before, until none grows. That ends, since a summary lists a bounded number of releases.
   */
  private settle(cycle: readonly Routine[], depth: number): void {
    const small = cycle.length <= LIMITS.cycleMembers;
    if (small && cycle.every(({ known }) => known) && cycle.some((each) => this.begun.has(each)))
      if (cycle.some(({ effects, alwaysReleased }) => effects.releases & ~alwaysReleased)) {
        for (const routine of cycle) this.explore(routine, depth);
        this.induce(cycle);
      }
    const stale = new Set(
      cycle.filter((routine) =>
        [...(this.missed.get(routine) ?? this.graph.calleesOf(routine))].some((each) => each.alwaysReleased),
      ),
    );
    for (const routine of stale) {
      stale.delete(routine);
      if (!this.begun.has(routine)) this.explore(routine, depth);
      else if (this.revisit(routine, small))
        for (const caller of cycle) if (this.graph.calleesOf(caller).has(routine)) stale.add(caller);
    }
  }

  run(): void {
    const { program } = this;
    for (const routine of program.routines.values())
      if (routine.contract) routine.alone[0] = libraryEffects(routine.contract);
      else if (!routine.known) routine.alone[0] = declaredEffects(routine, program);
    const { components, calleesOf } = this.graph;
    for (const order of components) solveEffects(order, calleesOf, program);
    const depth = program.small ? LIMITS.callDepthInSmallProgram : LIMITS.callDepth;
    const prepareBuffers = (routine: Routine): boolean => {
      const spreads = !program.small && spreadsBuffer(routine.body as Body, program);
      if (spreads) this.exploreForwarders(routine, LIMITS.forwarders);
      return spreads;
    };
    for (const order of components) {
      const bodies = order.filter(({ body }) => body);
      for (const routine of bodies) {
        const interest = interestIn(routine, program);
        if (interest === Interest.None) continue;
        prepareBuffers(routine);
        this.explore(
          routine,
          interest === Interest.Releases || program.small ? depth : Number(interest === Interest.Lends),
        );
      }
      if (order.length > 1 || order[0].recurses) this.settle(bodies, depth);
    }
    // Bounds come second, so that what they explore to a lesser depth takes nothing from the lifetimes.
    const defined = components.flat().filter(({ body }) => body);
    for (const routine of defined)
      if (program.small || (!this.begun.has(routine) && prepareBuffers(routine)))
        this.explore(routine, program.small ? depth : 1);
    for (const routine of defined) {
      // Only a suggestion needs this summary, so it comes last and adds no finding.
      const mayBeFresh = routine.declared.returnsPointer && !routine.effects.returnsShared;
      if (program.options.rows && !this.begun.has(routine) && mayBeFresh) {
        this.explore(routine, 0);
        this.results.set(routine, { ...(this.results.get(routine) as FunctionResult), faults: [] });
      }
      const result = this.results.get(routine) ?? this.cached(routine, "idle", () => NOTHING_FOUND);
      this.results.set(routine, result);
      const { overBudget } = result;
      const judge = (): FunctionVerdicts => temporalVerdicts(routine, program, overBudget);
      if (program.options.rows) this.verdicts.set(routine, this.cached(routine, `rows ${overBudget}`, judge));
    }
  }
}
