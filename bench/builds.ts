// Builds projects for the benchmark, each as seldom as its figures allow.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { COMPILERS, compilerNamed, isWeavec } from "../corpus/compilers";
import { CACHE, unpack } from "../corpus/fetch";
import { type Compiler, type Project, recipeEnvironment, WORKLOADS } from "../corpus/projects";
import { Site } from "../corpus/site";
import { mustRun } from "../test/support/process";
import { CLANG } from "../test/support/tools";
import { type Cost, measure } from "./measure";

export interface Recipe {
  project: Project;
  prepare?: string;
  build: string;
}

export interface BuildOptions {
  /** Only for WeaveC's builds. */
  flags?: string;
  /** Take WeaveC's last builds, unless they are to be timed. */
  reuse?: boolean;
}

export interface Build {
  folder: string;
  /** Only of a timed build. */
  cost?: Cost;
}

const FINISHED = "weavec-built";

/** A folder that depends only on Clang and on `commands`, and so is kept for every checkout. */
async function cachedFolder(
  project: Project,
  label: string,
  commands: (string | undefined)[],
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const { stdout: version } = await mustRun(CLANG, ["--version"]);
  const hash = createHash("sha256").update(JSON.stringify([project.sha256, version, commands]));
  for (const [, file] of commands.join().matchAll(/"\$WORKLOADS"\/([\w.]+)/g))
    hash.update(readFileSync(join(WORKLOADS, file)));
  const folder = join(CACHE, "builds", `${project.name}-${label}-${hash.digest("hex").slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const unfinished = `${folder}.${process.pid}`;
  try {
    await fill(unfinished);
    if (!existsSync(folder)) renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

/** Replaces `folder` by the configured source. Configuring is mostly the shell's time, and would hide the cost of compiling. */
async function copySource({ project, prepare }: Recipe, folder: string): Promise<void> {
  const source = await cachedFolder(project, "source", [prepare], async (unfinished) => {
    await unpack(project, unfinished);
    if (prepare) await measure(prepare, unfinished, recipeEnvironment(COMPILERS.clang));
  });
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(dirname(folder), { recursive: true });
  await mustRun("cp", ["-a", source, folder]);
}

/** WeaveC's cache is in the folder, so it is empty for the first build and warm for the next. */
export async function runBuild(recipe: Recipe, compiler: Compiler, folder: string, jobs = 1): Promise<Cost> {
  const env = { WEAVEC_CACHE_DIR: join(folder, "weavec-cache"), MAKEFLAGS: `-j${jobs}` };
  return (await measure(recipe.build, folder, { ...recipeEnvironment(compiler), ...env })).cost;
}

export function compilerFor(name: string, { flags }: BuildOptions): Compiler {
  return compilerNamed(name, isWeavec(compilerNamed(name)) ? flags : "");
}

async function makeBuild(
  recipe: Recipe,
  name: string,
  options: BuildOptions,
  timed: boolean,
): Promise<Build> {
  const compiler = compilerFor(name, options);
  const buildIn = async (folder: string): Promise<Cost> => {
    await copySource(recipe, folder);
    const cost = await runBuild(recipe, compiler, folder, timed ? 1 : availableParallelism());
    writeFileSync(join(folder, FINISHED), "");
    return cost;
  };
  const { folder } = new Site(recipe.project, `bench-${name}`);
  if (timed) return { folder, cost: await buildIn(folder) };
  if (!isWeavec(compiler)) {
    const commands = [recipe.prepare, recipe.build, compiler.flags];
    return { folder: await cachedFolder(recipe.project, name, commands, buildIn) };
  }
  if (!options.reuse || !existsSync(join(folder, FINISHED))) await buildIn(folder);
  return { folder };
}

const builds = new Map<string, Build>();

/** The parts of one run share a build. A timed one is serial, and always new. */
export async function built(
  recipe: Recipe,
  name: string,
  options: BuildOptions,
  timed = false,
): Promise<Build> {
  const key = `${recipe.project.name} ${name}`;
  let build = builds.get(key);
  if (!build || timed) build = await makeBuild(recipe, name, options, timed);
  builds.set(key, build);
  return build;
}
