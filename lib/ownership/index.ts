// The ownership analysis, over one unit or a whole program.

import { certaintyOf } from "../findings/doubts";
import type { Suggestion } from "../ledger/model/types";
import { BottomUp } from "./bottom-up";
import { mismatches, suggestionsFor } from "./explain/annotations";
import { dumpOwnership } from "./explain/dump";
import { Reporter } from "./explain/messages";
import { newFaults } from "./explain/repeats";
import { rowOfFault, TemporalRows } from "./explain/rows";
import type { FunctionResult } from "./ir/summary";
import type { OwnershipUnit } from "./ir/unit";
import { UncheckedResults } from "./judge/unchecked-results";
import { RoutineGraph } from "./resolve/call-graph";
import { Program } from "./resolve/program";
import { solveSlots } from "./resolve/slots";
import type {
  FunctionRows,
  OwnershipFinding,
  OwnershipOptions,
  OwnershipResult,
  OwnershipRow,
} from "./results";
import { simulate } from "./simulate/runs";

export * from "./ir/unit";
export * from "./results";

export function analyseOwnership(
  units: readonly OwnershipUnit[],
  options: OwnershipOptions,
): OwnershipResult {
  const program = new Program(units, options);
  solveSlots(program);
  const graph = new RoutineGraph(program);
  const analysis = new BottomUp(program, graph);
  analysis.run();

  const reporter = new Reporter(program, analysis.results);
  const temporal = options.rows ? new TemporalRows(program, analysis.verdicts, graph.calleesOf) : undefined;
  const results = units.map(() => ({
    findings: [] as OwnershipFinding[],
    functions: [] as FunctionRows[],
    suggestions: [] as Suggestion[],
  }));
  const unchecked = new UncheckedResults(program);
  const simulated = newFaults(simulate(program), reporter);
  for (const routine of program.defined.flat()) {
    const result = analysis.results.get(routine) as FunctionResult;
    const { findings, functions, suggestions } = results[routine.unit];
    const rows = new Map<string, OwnershipRow>();
    const verdicts = analysis.verdicts.get(routine);
    if (temporal && verdicts) {
      for (const row of temporal.rowsOf(routine, verdicts, reporter.positionsOf(routine)))
        rows.set(`${row.site} ${row.facet}`, row);
      suggestions.push(...suggestionsFor(routine, result, program));
    }
    for (const fault of [
      ...result.faults,
      ...unchecked.faultsIn(routine),
      ...(simulated.get(routine) ?? []),
    ]) {
      const certainty = certaintyOf(fault.doubts);
      if (!certainty) continue;
      const finding = reporter.findingOf(routine, fault, certainty);
      findings.push(finding);
      const row = rowOfFault(fault, finding.site ?? -1);
      if (row) rows.set(`${row.site} ${row.facet}`, row);
    }
    options.dump?.(dumpOwnership(routine, result, reporter));
    for (const finding of mismatches(routine, reporter)) results[finding.anchor.unit].findings.push(finding);
    functions.push({ name: routine.declared.name, rows: [...rows.values()], overBudget: result.overBudget });
  }
  const functionsAnalysed = analysis.analysed.size;
  return { units: results, functionsAnalysed, functionsReused: analysis.results.size - functionsAnalysed };
}
export { assertValidCode } from "./ir/verify";
