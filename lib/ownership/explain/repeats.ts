// One mistake is one finding, though paths and several simulated runs may each come upon it.

import { certaintyOf } from "../../findings/doubts";
import { End, type PathFault, Problem, type Trace } from "../ir/summary";
import type { Routine } from "../resolve/program";
import type { Reporter } from "./messages";

/** The simulated faults that share neither their operation nor their cause with one that is already reported. */
export function newFaults(
  simulated: readonly (readonly [routine: string, fault: PathFault])[],
  reporter: Reporter,
): Map<Routine, PathFault[]> {
  const known = new Set<string>();
  const isNew = (routine: Routine, { at, inside, ended, born, end, problem }: PathFault): boolean => {
    const lastSteps = (trace: Trace, count: number): string =>
      `${reporter
        .steps(routine, trace)
        .slice(-count)
        .map((step) => `${step.routine.name} ${step.at}`)}`;
    // A wrapper of `free` is the cause of nothing by itself.
    const cause = ended && end !== End.Scope ? [lastSteps(ended, 2)] : born ? [lastSteps(born, 1)] : [];
    const places = problem === Problem.Leaked ? [] : [`at ${lastSteps(inside ?? { at }, 1)}`, ...cause];
    const repeats = [...known].some((old) => places.some((place) => `,${place}`.endsWith(`,${old}`)));
    for (const place of places) known.add(place);
    return !repeats;
  };
  for (const [routine, { faults }] of simulated.length > 0 ? reporter.results : [])
    for (const fault of faults) if (certaintyOf(fault.doubts)) isNew(routine, fault);
  const found = new Map<Routine, PathFault[]>();
  for (const [name, fault] of simulated) {
    const routine = reporter.program.routine(name);
    if (isNew(routine, fault)) found.set(routine, [...(found.get(routine) ?? []), fault]);
  }
  return found;
}
