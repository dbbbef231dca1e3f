// The ownership analysis, over one unit or a whole program.
import type { OwnershipOptions, OwnershipResult } from "./results";
import type { OwnershipUnit } from "./unit";

export * from "./results";
export * from "./unit";

export function analyseOwnership(
  units: readonly OwnershipUnit[],
  _options: OwnershipOptions,
): OwnershipResult {
  return {
    units: units.map((unit) => ({
      findings: [],
      functions: unit.functions.map(({ name }) => ({ name, rows: [], overBudget: false })),
      suggestions: [],
    })),
    functionsAnalysed: 0,
    functionsReused: 0,
  };
}
