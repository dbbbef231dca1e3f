// Counts and times for -fweavec-analysis-stats.

export class Statistics {
  functionsAnalysed = 0;
  functionsReused = 0;
  functionsOverBudget = 0;
  sites = 0;
  proverSteps = 0;
  /** The most that one function took. */
  largestProverSteps = 0;
  /** In milliseconds. */
  readonly phases: Record<string, number> = {};

  time<Result>(phase: string, work: () => Result): Result {
    const start = process.hrtime.bigint();
    try {
      return work();
    } finally {
      this.phases[phase] = (this.phases[phase] ?? 0) + Number(process.hrtime.bigint() - start) / 1e6;
    }
  }
}
