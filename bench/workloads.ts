// Builds and runs the corpus's workloads with each compiler.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compilerNamed } from "../corpus/compilers";
import { type Project, recipeEnvironment, selectProjects, type Workload } from "../corpus/projects";
import { mustRun } from "../test/support/process";
import { llvmTool } from "../test/support/tools";
import { type BuildOptions, builtFolder, compilerFor, type Recipe, runBuild, timeBuild } from "./builds";
import type { CostsByTool } from "./compiling";
import { type Cost, cheapestOf, measure } from "./measure";

export type Benchmark = Project & { bench: Workload };

export interface WorkloadResult {
  /** Only if the build was timed. */
  build?: Cost;
  run: Cost;
  codeBytes: number;
}

export interface WorkloadOptions extends BuildOptions {
  compilers: string[];
  runs: number;
}

/** The fake stack makes interpreters many times slower; without it the comparison favours AddressSanitizer. */
export const ASAN_OPTIONS = "detect_leaks=0:detect_stack_use_after_return=0";

const TIMED_BUILDS = 2;

export function selectBenchmarks(names: string[]): Benchmark[] {
  const chosen = selectProjects(names).filter((project): project is Benchmark => project.bench !== undefined);
  if (chosen.length === 0) throw new Error("none of these projects has a workload");
  return chosen;
}

function recipeOf(project: Benchmark): Recipe {
  return { project, prepare: project.bench.prepare, build: project.bench.build ?? project.build };
}

async function runChecked(project: Benchmark, name: string, folder: string, env = {}): Promise<Cost> {
  const { cost, stdout } = await measure(project.bench.run, folder, {
    ...recipeEnvironment(compilerNamed(name)),
    ASAN_OPTIONS,
    ...env,
  });
  if (stdout !== project.bench.expect)
    throw new Error(`${project.name} built by ${name} printed:\n${stdout}`);
  return cost;
}

/** Code and constants, with whatever runtime is linked in. */
async function codeBytes(program: string): Promise<number> {
  const { stdout } = await mustRun(llvmTool("llvm-size"), ["--format=berkeley", program]);
  return Number.parseInt(stdout.split("\n")[1], 10);
}

export async function measureWorkload(
  project: Benchmark,
  options: WorkloadOptions,
  timesBuild: boolean,
): Promise<Record<string, WorkloadResult>> {
  const recipe = recipeOf(project);
  const buildCosts = await cheapestOf(timesBuild ? TIMED_BUILDS : 0, options.compilers, (name) =>
    timeBuild(recipe, name, options),
  );
  const folders: Record<string, string> = {};
  for (const name of options.compilers) folders[name] = await builtFolder(recipe, name, options);
  const runs = await cheapestOf(options.runs, options.compilers, (name) =>
    runChecked(project, name, folders[name]),
  );
  const results: Record<string, WorkloadResult> = {};
  for (const [name, folder] of Object.entries(folders))
    results[name] = {
      build: buildCosts[name],
      run: runs[name],
      codeBytes: await codeBytes(join(folder, project.bench.program)),
    };
  return results;
}

/** The run time with WEAVEC_RT_STACKS=1, as a ratio to that of the same build without it. */
export async function measureStacks(project: Benchmark, options: WorkloadOptions): Promise<number> {
  const folder = await builtFolder(recipeOf(project), "weavec", options);
  const runs = await cheapestOf(options.runs, ["0", "1"], (WEAVEC_RT_STACKS) =>
    runChecked(project, "weavec", folder, { WEAVEC_RT_STACKS }),
  );
  return runs[1].cpu / runs[0].cpu;
}

/** It adds a line, so that everything after it moves, as in a real edit. */
const EDIT = {
  file: "deps/sqlite3/sqlite3.c",
  after: "static void lengthFunc(\n  sqlite3_context *context,\n  int argc,\n  sqlite3_value **argv\n){\n",
  line: "  if( argv[0]==0 ) return;\n",
};

/** SQLite's first build, and the next after an edit to one function. Clang has no cache, so its two are the same. */
export async function measureEdit(options: BuildOptions): Promise<CostsByTool> {
  const recipe = recipeOf(selectBenchmarks(["sqlite"])[0]);
  const clang = await timeBuild(recipe, "clang", options);
  const first = await timeBuild(recipe, "weavec", options);
  const folder = await builtFolder(recipe, "weavec", options);
  const path = join(folder, EDIT.file);
  const source = readFileSync(path, "utf8");
  if (!source.includes(EDIT.after)) throw new Error(`${path} lacks the function to edit`);
  writeFileSync(path, source.replace(EDIT.after, EDIT.after + EDIT.line));
  return {
    clang,
    "WeaveC, first build": first,
    "WeaveC, after the edit": await runBuild(recipe, compilerFor("weavec", options), folder),
  };
}
