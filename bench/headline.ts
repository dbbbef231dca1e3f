// The README's figures.
import { BUG_COUNT } from "./bugs";
import { table } from "./markdown";
import {
  buildTime,
  label,
  type Metric,
  meanRatio,
  type Results,
  runMemory,
  runTime,
  untuned,
  type WorkloadResults,
  withBuildTimes,
  worstRatio,
} from "./results";

const TOOLS = ["weavec", "asan"];

function row(title: string, workloads: WorkloadResults, metric: Metric): string[] {
  const figures = TOOLS.flatMap((tool) =>
    [meanRatio, worstRatio].map((summary) => summary(workloads, tool, metric).toFixed(2)),
  );
  return [title.replace("#", `${Object.keys(workloads).length}`), ...figures];
}

/** By the names that mark their places in the README. */
export function headlines({ workloads, bugs }: Results): Map<string, string> {
  const made = new Map<string, string>();
  if (workloads) {
    const header = ["Ratio to `clang -O2`", ...TOOLS.flatMap((tool) => [label(tool), "Its worst"])];
    const rows = [
      row("Run time, # programs", workloads, runTime),
      row("Run time, the # not tuned on", untuned(workloads), runTime),
      row("Peak memory, # programs", workloads, runMemory),
      row("Build time, # programs", withBuildTimes(workloads), buildTime),
    ];
    made.set("headline", table(header, rows));
  }
  if (bugs)
    made.set(
      "headline-bugs",
      `Of the ${BUG_COUNT} bugs in the project's own probes, which favour it, WeaveC stops ${bugs.weavec.found} and AddressSanitizer ${bugs.asan.found}.`,
    );
  return made;
}
