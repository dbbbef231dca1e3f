// Analyses each function after its callees, or takes its result from the cache.
import { createHash } from "node:crypto";
import { stronglyConnected } from "../../support/graph";
import { inFunction } from "../../support/internal-error";
import { Do, type Instruction } from "./code";
import { declaredEffects, libraryEffects, solveEffects } from "./effects";
import { Explorer } from "./explorer";
import type { Body, Program, Routine } from "./program";
import { standingsOf } from "./standings";
import { summarise } from "./summarise";
import type { FunctionResult, FunctionStandings } from "./summary";

function digest(...parts: unknown[]): string {
  return createHash("sha1").update(JSON.stringify(parts)).digest("base64url");
}

export class BottomUp {
  readonly results = new Map<Routine, FunctionResult>();
  readonly standings = new Map<Routine, FunctionStandings>();
  functionsAnalysed = 0;
  functionsReused = 0;
  private readonly callees = new Map<Routine, Set<Routine>>();
  /** Of all that callers see of a function. */
  private readonly digests = new Map<Routine, string>();

  constructor(private readonly program: Program) {}

  calleesOf = (routine: Routine): ReadonlySet<Routine> => this.callees.get(routine) ?? new Set();

  private findCallees(defined: readonly Routine[]): void {
    const { program } = this;
    const exitHandlers = new Set<Routine>();
    for (const routine of defined) {
      const callees = new Set<Routine>();
      for (const { op, a, args } of (routine.body as Body).instructions) {
        if (op !== Do.Call) continue;
        for (const target of program.dispatchOf(a as Instruction).targets) {
          callees.add(target);
          target.contract?.parameters.forEach(({ callback }, index) => {
            const called =
              callback?.when === "sync" ? callees : callback?.when === "at-exit" ? exitHandlers : undefined;
            if (called && args[index])
              for (const handler of program.dispatchOf(args[index]).targets) called.add(handler);
          });
        }
      }
      this.callees.set(routine, callees);
    }
    for (const [routine, callees] of this.callees)
      if (routine.name === "@main" || [...callees].some(({ contract }) => contract?.name === "exit"))
        for (const handler of exitHandlers) callees.add(handler);
  }

  private digestOf(routine: Routine): string {
    let known = this.digests.get(routine);
    if (!known) {
      const { name, contract, effects, summary, promises, result, declared } = routine;
      const parameters = declared.parameters.map(({ name, type }) => [routine.known ? "" : name, type]);
      // Whether it branches or calls decides if what it stores is taken to be a loan.
      const plain = routine.body?.instructions.every(({ op }) => op !== Do.Call && op !== Do.Branch);
      known = contract
        ? digest(name, declared.library)
        : digest(
            name,
            routine.known,
            effects,
            summary,
            promises,
            result,
            parameters,
            declared.platform,
            plain,
            this.program.releasers.has(name),
          );
      this.digests.set(routine, known);
    }
    return known;
  }

  private keyOf(routine: Routine): string {
    const { program } = this;
    const { stored, instructions } = routine.body as Body;
    const { scope, budget, leaks, allocationFailures } = program.options;
    const dispatches = instructions.flatMap(({ op, a, args }) =>
      op !== Do.Call
        ? []
        : [a as Instruction, ...args].flatMap((pointer) => {
            const dispatch = pointer.op === Do.Function ? undefined : program.dispatches.get(pointer);
            return dispatch?.targets.length
              ? [[pointer.index, dispatch.closed, dispatch.exact, dispatch.targets.map(({ name }) => name)]]
              : [];
          }),
    );
    return digest(
      [scope === "partial", budget, leaks, allocationFailures, program.units[routine.unit].strictAliasing],
      routine.name,
      stored.content.code,
      stored.content.symbols.map((symbol) => [
        symbol,
        program.nameIn(routine.unit, symbol.replace(/\|.*/, "")),
      ]),
      routine.declared.parameters.map(({ promised, name }) => promised && [promised, name]),
      dispatches,
      [...this.calleesOf(routine)].map((callee) => this.digestOf(callee)),
    );
  }

  private analyse(routine: Routine): FunctionResult {
    const explorer = new Explorer(routine, this.program);
    explorer.run();
    return { ...summarise(explorer), faults: explorer.faults.findings(), overBudget: explorer.overBudget };
  }

  private visit(routine: Routine): void {
    const { cache, rows } = this.program.options;
    const key = cache ? this.keyOf(routine) : "";
    let reused = true;
    const cached = <Value>(name: string, compute: () => Value): Value => {
      let value = cache?.get(name) as Value | undefined;
      if (value === undefined) {
        reused = false;
        value = inFunction(routine.declared.name, compute);
        cache?.put(name, value);
      }
      return value;
    };
    const result = cached(key, () => this.analyse(routine));
    if (rows)
      this.standings.set(
        routine,
        cached(`${key} rows`, () => standingsOf(routine, this.program, result.overBudget)),
      );
    if (reused) this.functionsReused++;
    else this.functionsAnalysed++;
    this.results.set(routine, result);
    if (routine.known) routine.summary = result.summary;
    this.digests.delete(routine);
  }

  /** Within a cycle, callees still come first wherever the cycle allows. */
  private ordered(component: readonly Routine[]): Routine[] {
    const waiting = new Set(component);
    const order: Routine[] = [];
    const [first] = [...component].sort((a, b) => (a.name < b.name ? -1 : 1));
    const stack: [Routine, Iterator<Routine>][] = [[first, this.calleesOf(first).values()]];
    waiting.delete(first);
    while (stack.length > 0) {
      const [routine, rest] = stack[stack.length - 1];
      const next = rest.next();
      if (next.done) order.push(routine);
      if (next.done) stack.pop();
      else if (waiting.delete(next.value)) stack.push([next.value, this.calleesOf(next.value).values()]);
    }
    return order;
  }

  run(): void {
    const { program } = this;
    for (const routine of program.routines.values())
      if (routine.contract) routine.effects = libraryEffects(routine.contract);
      else if (!routine.known) routine.effects = declaredEffects(routine, program);
    const defined = program.defined.flat();
    this.findCallees(defined);
    for (const component of stronglyConnected(defined, this.calleesOf)) {
      const order = component.length === 1 ? component : this.ordered(component);
      solveEffects(order, this.calleesOf, program);
      for (const routine of order) if (routine.body) this.visit(routine);
    }
  }
}
