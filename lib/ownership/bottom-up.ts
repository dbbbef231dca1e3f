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
import type { FunctionResult, FunctionVerdicts } from "./ir/summary";
import type { RoutineGraph } from "./resolve/call-graph";
import { declaredEffects, solveEffects } from "./resolve/effects";
import type { Body, Program, Routine } from "./resolve/program";
import { libraryEffects } from "./resolve/side-effects";
import { resultKey } from "./results";

function releasesOf({ summary }: FunctionResult): number {
  return new Set(
    summary.cases.flatMap(({ releases }) =>
      releases.filter((each) => !isUnsettled(each)).map(({ term }) => term),
    ),
  ).size;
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

  private keyOf(routine: Routine, purpose: string): string {
    const { program } = this;
    if (purpose === "idle") return resultKey(routine.name, routine.body?.stored.content);
    // A link reuses what its compiles found only if the key holds nothing that the result does not depend on.
    const isRows = purpose.startsWith("rows");
    const { stored, instructions } = routine.body as Body;
    const { scope, budget, leaks, allocationFailures } = program.options;
    const dispatches = instructions.flatMap((pointer) => {
      if (pointer.dispatch === 0 || pointer.op === Opcode.Function) return [];
      const { closed, exact, targets } = program.dispatchOf(pointer);
      return targets.length > 0 ? [[pointer.index, closed, exact, targets.map(({ name }) => name)]] : [];
    });
    const renamed = (name: string): string => program.nameIn(routine.unit, name);
    const { strictAliasing } = program.units[routine.unit];
    return resultKey(
      [
        isRows && scope === "partial",
        program.small,
        program.isSmallExecutable,
        budget,
        leaks,
        allocationFailures,
        strictAliasing,
      ],
      [routine.name, routine.declared.internal],
      stored.content.code,
      stored.content.symbols.map((symbol) => [symbol, ...[symbol, nameInKey(symbol)].map(renamed)]),
      routine.declared.parameters.map(({ promised, name }) => promised && [promised, name]),
      dispatches,
      routine.isMain && [[...program.initialValues], [...program.unwrittenGlobals.keys()]],
      [...this.graph.calleesOf(routine)].map((callee) => this.digestOf(callee)),
    );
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
    if (routine.known) routine.summary = result.summary;
    this.digests.delete(routine);
  }

  /**
   * In the first round a recursive call had only its callee's effects, which cover every depth. Each further round has
   * the summaries of the one before, until a function that calls itself releases no more than it did.
   */
  private revisit(routine: Routine, recursesAlone: boolean): void {
    for (let round = 1; round <= LIMITS.releaseDepth; round++) {
      const last = this.results.get(routine) as FunctionResult;
      const next = this.cached(routine, `round ${round}`, () =>
        exploreFunction(routine, this.program, last.marks),
      );
      const reported = last.faults.filter(({ doubts }) => certaintyOf(doubts)).map(({ at }) => at);
      const faults = [...last.faults, ...next.faults.filter(({ at }) => !reported.includes(at))];
      const before = routine.alwaysReleased;
      const grew = recursesAlone && routine.known && releasesOf(next) > releasesOf(last);
      if (grew) routine.summary = next.summary;
      // More paths leave less of the summary certain, and what every caller relies on must stay.
      const better = grew && routine.alwaysReleased === before;
      if (grew && !better) routine.summary = last.summary;
      this.results.set(routine, { ...(better ? next : last), faults });
      this.digests.delete(routine);
      if (!better) return;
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
    for (const order of components) {
      const bodies = order.filter(({ body }) => body);
      for (const routine of bodies) {
        const interest = interestIn(routine, program);
        if (interest !== Interest.None)
          this.explore(routine, interest === Interest.Releases || program.small ? depth : 0);
      }
      // Within a cycle a function may have come before a callee that turned out to release its argument.
      for (const routine of order.length > 1 || calleesOf(order[0]).has(order[0]) ? bodies : [])
        if ([...(this.missed.get(routine) ?? calleesOf(routine))].some((each) => each.alwaysReleased))
          if (this.begun.has(routine)) this.revisit(routine, order.length === 1);
          else this.explore(routine, depth);
    }
    // Bounds come second, so that what they explore to a lesser depth takes nothing from the lifetimes.
    const defined = components.flat().filter(({ body }) => body);
    for (const routine of defined)
      if (program.small || (!this.begun.has(routine) && spreadsBuffer(routine.body as Body, program)))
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
