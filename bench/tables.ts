// Results as Markdown tables, for the terminal and for docs/performance.md.
import type { AllocatorCosts } from "./allocator";
import { BUG_COUNT } from "./bugs";
import { type CostsByTool, EMPTY_FILE_COMPILES } from "./compiling";
import { JUMP_TRIALS } from "./jumps";
import type { LibraryResult } from "./library";
import { table } from "./markdown";
import {
  BASELINE,
  buildTime,
  comparedCompilers,
  label,
  type Metric,
  meanRatio,
  type Results,
  ratio,
  runMemory,
  runTime,
  untuned,
  type WorkloadResults,
  withBuildTimes,
  worstRatio,
} from "./results";
import type { ServerResults } from "./server";

function workloadTable(title: string, workloads: WorkloadResults, metric: Metric, unit: string): string {
  const compilers = comparedCompilers(workloads);
  const row = (name: string, baseline: string, figure: (compiler: string) => number): string[] => [
    name,
    baseline,
    ...compilers.map((compiler) => figure(compiler).toFixed(2)),
  ];
  const summary = (suffix: string, some: WorkloadResults): string[][] =>
    Object.keys(some).length === 0
      ? []
      : [
          row(`mean${suffix}`, "", (compiler) => meanRatio(some, compiler, metric)),
          row(`worst${suffix}`, "", (compiler) => worstRatio(some, compiler, metric)),
        ];
  const heldOut = untuned(workloads);
  const rows = Object.entries(workloads).map(([name, byCompiler]) =>
    row(
      name in heldOut ? `${name} †` : name,
      `${metric(byCompiler[BASELINE]).toFixed(unit === "s" ? 2 : 0)} ${unit}`,
      (compiler) => ratio(byCompiler, compiler, metric),
    ),
  );
  return table(
    [title, label(BASELINE), ...compilers.map(label)],
    [...rows, ...summary("", workloads), ...summary(" of †", heldOut)],
  );
}

function serverTable(server: ServerResults): string {
  const rows = Object.entries(server).flatMap(([load, byCompiler]) =>
    Object.entries(byCompiler).map(([tool, result]) => [
      `${load}: ${label(tool)}`,
      `${Math.round(result.requestsPerSecond / 100) * 100}`,
      `${result.cpuMicroseconds.toFixed(2)} µs`,
      ...[result.medianMs, result.p999Ms, result.maxMs].map((time) => `${time.toFixed(2)} ms`),
      `${result.peakMiB.toFixed(0)} MiB`,
    ]),
  );
  return table(
    ["Redis", "Requests a second", "CPU for each", "Median", "99.9%", "Longest", "Peak memory"],
    rows,
  );
}

function libraryTable(library: Record<string, LibraryResult>): string {
  const rows = Object.entries(library).map(([tool, { strippedKiB, buildMiB }]) => [
    label(tool),
    `${strippedKiB.toFixed(0)} KiB`,
    (strippedKiB / library[BASELINE].strippedKiB).toFixed(2),
    `${buildMiB.toFixed(0)} MiB`,
    (buildMiB / library[BASELINE].buildMiB).toFixed(2),
  ]);
  return table(["`liblua.so`", "Stripped", "Ratio", "Memory of `make -j16`", "Ratio"], rows);
}

function costTable(title: string, costs: CostsByTool, show: (seconds: number) => string): string {
  const rows = Object.entries(costs).map(([tool, { cpu, wall }]) => [
    label(tool),
    show(cpu),
    (cpu / costs[BASELINE].cpu).toFixed(2),
    (wall / costs[BASELINE].wall).toFixed(2),
  ]);
  return table([title, "CPU time", "CPU ratio", "Wall ratio"], rows);
}

function allocatorTable(costs: AllocatorCosts): string {
  const rows = Object.entries(costs).map(([pattern, { glibc, weavec }]) => [
    pattern,
    ...[glibc, weavec].map(({ cpu }) => `${(1000 * cpu).toFixed(0)} ms`),
    ...[glibc, weavec].map(({ peakMiB, finalMiB }) => `${peakMiB.toFixed(0)}, ${finalMiB.toFixed(0)}`),
  ]);
  return table(["Pattern", "glibc's CPU", "WeaveC's", "glibc's peak and final MiB", "WeaveC's"], rows);
}

/** The tables that `results` has figures for, by the names that mark their places in the docs. */
export function tables(results: Results): Map<string, string> {
  const { machine, workloads, emptyFile, configure, analysers, extremes, bugs } = results;
  const made = new Map<string, string>();
  const seconds = (value: number): string => `${value.toFixed(1)} s`;
  if (machine) made.set("machine", machine);
  if (workloads) {
    made.set("run-time", workloadTable("Run time", workloads, runTime, "s"));
    made.set("run-memory", workloadTable("Peak memory", workloads, runMemory, "MiB"));
    made.set(
      "code-size",
      workloadTable("Code size", workloads, (result) => result.codeBytes / 1024, "KiB"),
    );
  }
  const timed = withBuildTimes(workloads ?? {});
  if (Object.keys(timed).length > 0) {
    made.set("build-time", workloadTable("Build time", timed, buildTime, "s"));
    made.set(
      "build-memory",
      workloadTable("Compiler's memory", timed, (result) => result.build?.peakMiB ?? NaN, "MiB"),
    );
  }
  if (results.server) made.set("server", serverTable(results.server));
  if (results.library) made.set("library", libraryTable(results.library));
  if (results.edit) made.set("edit", costTable("Building SQLite", results.edit, seconds));
  const eachCompile = (value: number): string => `${((1000 * value) / EMPTY_FILE_COMPILES).toFixed(1)} ms`;
  if (emptyFile) made.set("empty-file", costTable("An empty file", emptyFile, eachCompile));
  if (configure) made.set("configure", costTable("./configure", configure, seconds));
  if (analysers) made.set("analysers", costTable("Analysing Lua", analysers, seconds));
  if (extremes) {
    const rows = Object.entries(extremes).map(([shape, { clang, weavec }]) => [
      shape,
      `${clang.cpu.toFixed(2)} s`,
      (weavec.cpu / clang.cpu).toFixed(1),
      (weavec.peakMiB / clang.peakMiB).toFixed(1),
    ]);
    made.set("extremes", table(["Shape, size, level", "Clang", "Time ratio", "Memory ratio"], rows));
  }
  if (results.strings) {
    const all = Object.values(results.strings);
    const share = ({ clang, asan, weavec }: Record<string, number>): number =>
      Math.max(weavec - clang, 0) / (asan - clang);
    const mean = [
      "mean",
      "",
      "",
      "",
      (all.reduce((sum, row) => sum + share(row), 0) / all.length).toFixed(2),
    ];
    const rows = Object.entries(results.strings).map(([call, { clang, asan, weavec }]) => [
      call,
      ...[clang, asan - clang, weavec - clang].map((time) => `${time.toFixed(1)} ns`),
      share({ clang, asan, weavec }).toFixed(2),
    ]);
    made.set(
      "strings",
      table(["Call", "Clang", "AddressSanitizer adds", "WeaveC adds", "Ratio"], [...rows, mean]),
    );
  }
  if (results.allocator) made.set("allocator", allocatorTable(results.allocator));
  if (results.stacks) {
    const rows = Object.entries(results.stacks).map(([name, cost]) => [name, cost.toFixed(2)]);
    made.set("stacks", table(["Workload", "Run time with whole stacks, to that without"], rows));
  }
  if (results.fuzzing) {
    const rows = Object.entries(results.fuzzing).map(([name, { clang, asan, weavec }]) => [
      name,
      ...[clang, asan, weavec].map((rate) => `${Math.round(rate / 100) * 100}`),
      (weavec / asan).toFixed(2),
    ]);
    const tools = ["clang", "asan", "weavec"].map(label);
    made.set("fuzzing", table(["Executions a second", ...tools, "WeaveC to AddressSanitizer"], rows));
  }
  if (results.jumps) {
    const rows = Object.entries(results.jumps).map(([kind, { weavec, asan }]) => [
      kind,
      `${weavec}`,
      `${asan}`,
    ]);
    made.set(
      "jumps",
      table([`Wrong indexes stopped, of ${JUMP_TRIALS}`, label("weavec"), label("asan")], rows),
    );
  }
  if (bugs) {
    const rows = Object.entries(bugs).map(([tool, count]) => [
      label(tool),
      `${count.found}`,
      `${count.falseAlarms}`,
    ]);
    made.set("bugs", table(["Probes", `Bugs caught, of ${BUG_COUNT}`, "False alarms"], rows));
  }
  return made;
}
