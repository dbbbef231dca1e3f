// What the compiler and the analyser cost apart from whole builds: start-up, configure runs and analysis.
import { compilerNamed } from "../corpus/compilers";
import { unpack } from "../corpus/fetch";
import { recipeEnvironment, selectProjects } from "../corpus/projects";
import { EXTREMES } from "../test/stress/extremes";
import { inFolder } from "../test/support/folder";
import { CLANG, WEAVEC } from "../test/support/tools";
import { type Cost, cheapestOf, measure } from "./measure";

export type CostsByTool = Record<string, Cost>;

export const EMPTY_FILE_COMPILES = 200;

/** The project whose `configure` recipe is timed. */
export const CONFIGURED_PROJECT = "xz";

export function measureEmptyFile(compilers: string[], runs: number): Promise<CostsByTool> {
  const loop = `for ((i = 0; i < ${EMPTY_FILE_COMPILES}; i++)); do $CC $CFLAGS -c empty.c || exit; done`;
  return inFolder((folder) =>
    cheapestOf(runs, compilers, async (name) => {
      folder.write({ "empty.c": "" });
      return (await measure(loop, folder.root, recipeEnvironment(compilerNamed(name)))).cost;
    }),
  );
}

export function measureConfigure(compilers: string[], runs: number): Promise<CostsByTool> {
  const [project] = selectProjects([CONFIGURED_PROJECT]);
  return inFolder((folder) =>
    cheapestOf(runs, compilers, async (name) => {
      await unpack(project, folder.root);
      return (await measure(`${project.configure}`, folder.root, recipeEnvironment(compilerNamed(name))))
        .cost;
    }),
  );
}

/** By shape, size and level, then by compiler. */
export async function measureExtremes(): Promise<Record<string, CostsByTool>> {
  const costs: Record<string, CostsByTool> = {};
  for (const level of ["-O0", "-O2"])
    for (const [shape, { size: largest, optimisedSize = largest, source }] of Object.entries(EXTREMES)) {
      const size = level === "-O0" ? largest : optimisedSize;
      costs[`${shape}, ${size.toLocaleString("en")}, \`${level}\``] = await inFolder((folder) =>
        cheapestOf(1, ["clang", "weavec"], async (name) => {
          folder.write({ "a.c": source(size) });
          const env = recipeEnvironment(compilerNamed(name, level));
          return (await measure("$CC $CFLAGS -c a.c", folder.root, env)).cost;
        }),
      );
    }
  return costs;
}

/** Every unit of the Lua interpreter. luac.c is another program. */
const LUA_UNITS = "$(ls src/*.c | grep -v luac.c)";
const LUA_FLAGS = "-DLUA_USE_LINUX";

/** Each runs once on all of Lua. Findings are no failure here. */
const ANALYSERS: Record<string, string> = {
  clang: `${CLANG} -O2 ${LUA_FLAGS} -c ${LUA_UNITS}`,
  weavec: `${WEAVEC} --whole-program ${LUA_UNITS} -- ${LUA_FLAGS} || [ $? = 1 ]`,
  "clang --analyze": `${CLANG} --analyze ${LUA_FLAGS} ${LUA_UNITS}`,
  "gcc -fanalyzer": `gcc -O2 -fanalyzer ${LUA_FLAGS} -c ${LUA_UNITS}`,
};

export function measureAnalysers(withPeers: boolean): Promise<CostsByTool> {
  return inFolder(async (folder) => {
    await unpack(selectProjects(["lua"])[0], folder.root);
    const env = { WEAVEC_CACHE_DIR: folder.path("cache") };
    const analyse = async (name: string): Promise<Cost> =>
      (await measure(ANALYSERS[name], folder.root, env)).cost;
    const costs = await cheapestOf(1, withPeers ? Object.keys(ANALYSERS) : ["clang", "weavec"], analyse);
    return { ...costs, "weavec, warm cache": await analyse("weavec") };
  });
}
