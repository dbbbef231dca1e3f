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

async function buildAfresh(recipe: Recipe, compiler: Compiler, folder: string, jobs: number): Promise<Cost> {
  await copySource(recipe, folder);
  const cost = await runBuild(recipe, compiler, folder, jobs);
  writeFileSync(join(folder, FINISHED), "");
  return cost;
}

const workFolder = ({ project }: Recipe, name: string): string => new Site(project, `bench-${name}`).folder;

async function findOrBuild(recipe: Recipe, name: string, options: BuildOptions): Promise<string> {
  const compiler = compilerFor(name, options);
  const buildIn = (folder: string): Promise<Cost> =>
    buildAfresh(recipe, compiler, folder, availableParallelism());
  if (!isWeavec(compiler))
    return cachedFolder(recipe.project, name, [recipe.prepare, recipe.build, compiler.flags], buildIn);
  const folder = workFolder(recipe, name);
  if (!options.reuse || !existsSync(join(folder, FINISHED))) await buildIn(folder);
  return folder;
}

/** The parts of one run share a build. This has their folders, by `workFolder`. */
const folders = new Map<string, string>();

export async function builtFolder(recipe: Recipe, name: string, options: BuildOptions): Promise<string> {
  const key = workFolder(recipe, name);
  const folder = folders.get(key) ?? (await findOrBuild(recipe, name, options));
  folders.set(key, folder);
  return folder;
}

/** A serial build, always new. `builtFolder` then gives this one. */
export async function timeBuild(recipe: Recipe, name: string, options: BuildOptions): Promise<Cost> {
  const folder = workFolder(recipe, name);
  folders.set(folder, folder);
  return buildAfresh(recipe, compilerFor(name, options), folder, 1);
}
