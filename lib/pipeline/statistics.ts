// Counts and times for -fweavec-analysis-stats.

import { writeAtomically } from "../ledger/formats/files";
import type { ProvedFunction } from "../prover/judgements";

export type Counts = Omit<Statistics, "add" | "write" | "time" | "countProved">;

export class Statistics {
  /** Functions whose summary was computed, and those whose summary came from the cache. */
  functionsAnalysed = 0;
  functionsReused = 0;
  /** In the units that were analysed: functions that the prover went over, and those that kept their checks. */
  functionsProved = 0;
  proofsReused = 0;
  unitsAnalysed = 0;
  unitsReused = 0;
  functionsOverBudget = 0;
  sites = 0;
  proverSteps = 0;
  /** The most that one function took. */
  largestProverSteps = 0;
  /** In milliseconds. */
  readonly phases: Record<string, number> = {};

  /** Adds what another process counted. */
  add({ phases, largestProverSteps, ...counts }: Counts): void {
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) this[name] += counts[name];
    for (const [name, time] of Object.entries(phases)) this.phases[name] = (this.phases[name] ?? 0) + time;
    this.largestProverSteps = Math.max(this.largestProverSteps, largestProverSteps);
  }

  write(path: string): void {
    writeAtomically(path, `${JSON.stringify(this, null, 2)}\n`, "statistics");
  }

  countProved({ body, steps, overBudget }: ProvedFunction): void {
    this.functionsProved++;
    this.functionsOverBudget += Number(overBudget);
    this.sites += body.sites.length;
    this.proverSteps += steps;
    this.largestProverSteps = Math.max(this.largestProverSteps, steps);
  }

  time<Result>(phase: string, work: () => Result): Result {
    const start = process.hrtime.bigint();
    try {
      return work();
    } finally {
      this.phases[phase] = (this.phases[phase] ?? 0) + Number(process.hrtime.bigint() - start) / 1e6;
    }
  }
}
