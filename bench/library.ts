// Builds Lua as a shared library with `make -j16`, for the memory of all the processes and the size of the result.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { unpack } from "../corpus/fetch";
import { recipeEnvironment, selectProjects } from "../corpus/projects";
import { type Folder, inFolder } from "../test/support/folder";
import { llvmTool } from "../test/support/tools";
import { compilerFor } from "./builds";
import { measure } from "./measure";
import type { WorkloadOptions } from "./workloads";

export interface LibraryResult {
  strippedKiB: number;
  /** The peak of the sum over all processes. */
  buildMiB: number;
}

/** The row in which WeaveC's workers do not take turns. */
export const ALL_AT_ONCE = "WeaveC, 16 at once";

const JOBS = 16;
const SAMPLE_MS = 40;
const BUILD = `make -j${JOBS} -f "$WORKLOADS"/program.mk PROGRAM=liblua.so SOURCES="$(echo $(ls src/*.c | grep -v 'luac\\?.c'))" \
  CFLAGS="$CFLAGS -fPIC" CPPFLAGS=-DLUA_USE_LINUX LDFLAGS=-shared`;

/** A number from a file about a process, or 0 if the process has just ended. */
function processFigure(pid: string, file: string, pattern: RegExp): number {
  try {
    return Number(readFileSync(`/proc/${pid}/${file}`, "utf8").match(pattern)?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** Proportional set sizes, so that a page that many share, as Clang's code is, counts once. */
function descendantsMiB(root: number): number {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = new Map(pids.map((pid) => [Number(pid), processFigure(pid, "stat", /\) \S (\d+)/)]));
  const descends = (pid = 0): boolean => pid === root || (pid > 1 && descends(parents.get(pid)));
  return pids
    .filter((pid) => descends(Number(pid)))
    .reduce((sum, pid) => sum + processFigure(pid, "smaps_rollup", /^Pss:\s*(\d+)/m) / 1024, 0);
}

async function buildLibrary(folder: Folder, env: NodeJS.ProcessEnv): Promise<LibraryResult> {
  await unpack(selectProjects(["lua"])[0], folder.root);
  // The shell's parent is `measure`, which adopts the workers.
  const finished = measure(`echo $PPID > pid.new && mv pid.new pid && ${BUILD}`, folder.root, env);
  let buildMiB = 0;
  while (!(await Promise.race([finished, setTimeout(SAMPLE_MS)])))
    if (folder.has("pid")) buildMiB = Math.max(buildMiB, descendantsMiB(Number(folder.text("pid"))));
  await folder.mustRun(llvmTool("llvm-strip"), ["liblua.so"]);
  return { strippedKiB: statSync(folder.path("liblua.so")).size / 1024, buildMiB };
}

export async function measureLibrary(options: WorkloadOptions): Promise<Record<string, LibraryResult>> {
  const build = (name: string, env = {}): Promise<LibraryResult> =>
    inFolder((folder) => buildLibrary(folder, { ...recipeEnvironment(compilerFor(name, options)), ...env }));
  const results: Record<string, LibraryResult> = {};
  for (const name of options.compilers) {
    results[name] = await build(name);
    if (name === "weavec") results[ALL_AT_ONCE] = await build(name, { WEAVEC_WORKER_LIMIT: `${JOBS}` });
  }
  return results;
}
