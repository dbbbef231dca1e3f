// What a benchmark run gives, and the ratios that are drawn from it.
import { selectProjects } from "../corpus/projects";
import type { AllocatorCosts } from "./allocator";
import type { BugCount } from "./bugs";
import type { CostsByTool } from "./compiling";
import type { FuzzingRates } from "./fuzzing";
import type { JumpCounts } from "./jumps";
import type { LibraryResult } from "./library";
import type { ServerResults } from "./server";
import type { StringCosts } from "./strings";
import type { WorkloadResult } from "./workloads";

/** By workload, then by compiler. */
export type WorkloadResults = Record<string, Record<string, WorkloadResult>>;

export interface Results {
  machine?: string;
  workloads?: WorkloadResults;
  server?: ServerResults;
  library?: Record<string, LibraryResult>;
  edit?: CostsByTool;
  emptyFile?: CostsByTool;
  configure?: CostsByTool;
  analysers?: CostsByTool;
  extremes?: Record<string, CostsByTool>;
  strings?: StringCosts;
  allocator?: AllocatorCosts;
  /** By workload. */
  stacks?: Record<string, number>;
  fuzzing?: FuzzingRates;
  jumps?: JumpCounts;
  bugs?: Record<string, BugCount>;
}

/** The compiler that every ratio is relative to. */
export const BASELINE = "clang";

const LABELS: Record<string, string> = {
  clang: "Clang",
  asan: "AddressSanitizer",
  weavec: "WeaveC",
  "no-runtime": "WeaveC, no runtime",
};

export function label(tool: string): string {
  return LABELS[tool] ?? tool;
}

export type Metric = (result: WorkloadResult) => number;

export const runTime: Metric = (result) => result.run.cpu;
export const runMemory: Metric = (result) => result.run.peakMiB;
export const buildTime: Metric = (result) => result.build?.cpu ?? NaN;

function only(workloads: WorkloadResults, keeps: (name: string) => unknown): WorkloadResults {
  return Object.fromEntries(Object.entries(workloads).filter(([name]) => keeps(name)));
}

export function untuned(workloads: WorkloadResults): WorkloadResults {
  return only(workloads, (name) => !selectProjects([name])[0].bench?.tuned);
}

export function withBuildTimes(workloads: WorkloadResults): WorkloadResults {
  return only(workloads, (name) => workloads[name][BASELINE].build);
}

export function ratio(byCompiler: Record<string, WorkloadResult>, compiler: string, metric: Metric): number {
  return metric(byCompiler[compiler]) / metric(byCompiler[BASELINE]);
}

function ratios(workloads: WorkloadResults, compiler: string, metric: Metric): number[] {
  return Object.values(workloads).map((byCompiler) => ratio(byCompiler, compiler, metric));
}

/** A ratio under 1 counts as 1, so that a gain from the allocator hides no cost elsewhere. */
export function meanRatio(workloads: WorkloadResults, compiler: string, metric: Metric): number {
  const logs = ratios(workloads, compiler, metric).map((each) => Math.log(Math.max(each, 1)));
  return Math.exp(logs.reduce((sum, value) => sum + value) / logs.length);
}

export function worstRatio(workloads: WorkloadResults, compiler: string, metric: Metric): number {
  return Math.max(...ratios(workloads, compiler, metric));
}

/** The compilers that every workload was measured with, less the baseline. */
export function comparedCompilers(workloads: WorkloadResults): string[] {
  const all = Object.values(workloads);
  return Object.keys(all[0]).filter(
    (name) => name !== BASELINE && all.every((byCompiler) => name in byCompiler),
  );
}
