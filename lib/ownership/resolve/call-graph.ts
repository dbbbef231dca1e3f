// Who calls whom, the callbacks of the library and the exit handlers included.

import { stronglyConnected } from "../../support/graph";
import type { Body, Program, Routine } from "./program";

export class RoutineGraph {
  private readonly callees = new Map<Routine, Set<Routine>>();
  /** The cycles of calls, each after all that it calls. */
  readonly components: Routine[][];

  constructor(program: Program) {
    const defined = program.defined.flat();
    this.findCallees(program, defined);
    this.components = stronglyConnected(defined, this.calleesOf).map((each) =>
      each.length === 1 ? each : this.ordered(each),
    );
  }

  calleesOf = (routine: Routine): ReadonlySet<Routine> => this.callees.get(routine) ?? new Set();

  private findCallees(program: Program, defined: readonly Routine[]): void {
    const exitHandlers = new Set<Routine>();
    for (const routine of defined) {
      const callees = new Set<Routine>();
      for (const call of (routine.body as Body).calls)
        for (const target of program.callees(call).targets) {
          callees.add(target);
          target.contract?.parameters.forEach(({ callback }, index) => {
            const isHandler = callback?.when === "entry" && callback.arguments.every((from) => from < 0);
            if (!callback || isHandler || !call.args[index]) return;
            const called = callback.when === "at-exit" ? exitHandlers : callees;
            for (const handler of program.dispatchOf(call.args[index]).targets) called.add(handler);
          });
        }
      this.callees.set(routine, callees);
      routine.recurses = callees.has(routine);
    }
    for (const [routine, callees] of this.callees)
      if (routine.isMain || [...callees].some(({ contract }) => contract?.runsAtExit))
        for (const handler of exitHandlers) callees.add(handler);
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
}
