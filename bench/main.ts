// npm run bench -- --help
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { Argument, InvalidArgumentError, program } from "commander";
import { COMPILERS } from "../corpus/compilers";
import { mustRun } from "../test/support/process";
import { CLANG, ROOT } from "../test/support/tools";
import { measureAllocator } from "./allocator";
import { countBugs } from "./bugs";
import { chart } from "./chart";
import { measureAnalysers, measureConfigure, measureEmptyFile, measureExtremes } from "./compiling";
import { measureFuzzing } from "./fuzzing";
import { headlines } from "./headline";
import { countJumps } from "./jumps";
import { measureLibrary } from "./library";
import { fillPage } from "./markdown";
import { BASELINE, type Results } from "./results";
import { measureServer } from "./server";
import { measureStrings } from "./strings";
import { tables } from "./tables";
import {
  measureEdit,
  measureStacks,
  measureWorkload,
  selectBenchmarks,
  type WorkloadOptions,
} from "./workloads";

const SAVED = join(__dirname, "results.json");
const PAGE = join(ROOT, "docs/performance.md");
const README = join(ROOT, "README.md");
const CHART = join(ROOT, "docs/performance.svg");

const COMPARED = ["weavec", "no-runtime", "asan"];

interface Options extends WorkloadOptions {
  workloads?: string[];
  fresh?: boolean;
  peers: boolean;
  write?: boolean;
}

const withoutLeanTier = (options: Options): Options => ({
  ...options,
  compilers: options.compilers.filter((name) => name !== "no-runtime"),
});

/** `all` runs them in this order. `edit` changes a build that those before it run. */
const PARTS: Record<string, (options: Options) => Promise<Results>> = {
  async workloads(options) {
    const workloads: Results["workloads"] = {};
    for (const project of selectBenchmarks(options.workloads ?? [options.write ? "all" : "core"])) {
      console.error(`measuring ${project.name}`);
      const timesBuild = Boolean(options.fresh || (options.write && project.bench.timesBuild));
      workloads[project.name] = await measureWorkload(project, options, timesBuild);
    }
    return { workloads };
  },
  async stacks(options) {
    const stacks: Results["stacks"] = {};
    for (const project of selectBenchmarks(options.workloads ?? ["core"]))
      stacks[project.name] = await measureStacks(project, options);
    return { stacks };
  },
  edit: async (options) => ({ edit: await measureEdit(options) }),
  server: async (options) => ({ server: await measureServer(withoutLeanTier(options)) }),
  library: async (options) => ({ library: await measureLibrary(withoutLeanTier(options)) }),
  empty: async (options) => ({
    emptyFile: await measureEmptyFile(withoutLeanTier(options).compilers, options.runs),
  }),
  configure: async (options) => ({
    configure: await measureConfigure(withoutLeanTier(options).compilers, 1),
  }),
  analysers: async (options) => ({ analysers: await measureAnalysers(options.peers) }),
  extremes: async () => ({ extremes: await measureExtremes() }),
  strings: async ({ runs }) => ({ strings: await measureStrings(runs) }),
  fuzzing: async ({ runs }) => ({ fuzzing: await measureFuzzing(runs) }),
  jumps: async () => ({ jumps: await countJumps() }),
  allocator: async ({ runs }) => ({ allocator: await measureAllocator(runs) }),
  bugs: async ({ compilers, peers }) => ({
    bugs: await countBugs(
      compilers.filter((name) => name !== BASELINE),
      peers,
    ),
  }),
};

/** These only count, so they can take the second core while `extremes`, which is coarse, takes the first. */
const COUNTING_PARTS = ["jumps", "bugs"];

async function describeMachine(): Promise<string> {
  const clang = (await mustRun(CLANG, ["-dumpversion"])).stdout.trim();
  const gcc = (await mustRun("gcc", ["-dumpfullversion"])).stdout.trim();
  return `Measured on ${availableParallelism()} cores of ${cpus()[0].model}, with Clang ${clang}, GCC ${gcc} and Node ${process.versions.node}.`;
}

/** Parts that were not measured now keep their saved figures. */
async function publish(measured: Results): Promise<void> {
  const machine = await describeMachine();
  const saved: Results = existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, "utf8")) : {};
  const results = { ...saved, ...measured, machine };
  if (saved.workloads) results.workloads = { ...saved.workloads, ...measured.workloads };
  writeFileSync(SAVED, `${JSON.stringify(results, null, 2)}\n`);
  writeFileSync(PAGE, fillPage(readFileSync(PAGE, "utf8"), tables(results)));
  writeFileSync(README, fillPage(readFileSync(README, "utf8"), headlines(results)));
  if (results.workloads && results.bugs) writeFileSync(CHART, chart(results.workloads, results.bugs));
}

async function runParts(parts: string[], options: Options): Promise<void> {
  for (const part of parts) {
    const start = Date.now();
    const results = await PARTS[part](options);
    for (const text of tables(results).values()) console.log(`${text}\n`);
    if (options.write) await publish(results);
    console.error(`${part} took ${Math.round((Date.now() - start) / 1000)} s`);
  }
}

async function main(names: string[], given: Options): Promise<void> {
  if (
    given.write &&
    (given.flags || given.reuse || !COMPARED.every((name) => given.compilers.includes(name)))
  )
    throw new Error(`--write needs new builds with the default flags, by each of ${COMPARED.join(", ")}`);
  const options = { ...given, compilers: [...new Set([BASELINE, ...given.compilers])] };
  const parts = Object.keys(PARTS).filter((part) => names.includes(part) || names.includes("all"));
  const counting = parts.filter((part) => COUNTING_PARTS.includes(part));
  const coarse = parts.filter((part) => part === "extremes");
  await runParts(
    parts.filter((part) => ![...counting, ...coarse].includes(part)),
    options,
  );
  await Promise.all([runParts(coarse, options), runParts(counting, options)]);
}

const list = (text: string): string[] => text.split(",");

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a positive integer.");
  return Number(text);
}

program
  .name("npm run bench --")
  .description("Prints what WeaveC costs, as ratios to clang -O2.")
  .addArgument(new Argument("[parts...]").choices([...Object.keys(PARTS), "all"]).default(["workloads"]))
  .option(
    "-w, --workloads <names>",
    "projects, or the sets tuned, all and core (the default, but all for --write)",
    list,
  )
  .option("-c, --compilers <names>", Object.keys(COMPILERS).join(", "), list, COMPARED)
  .option("--flags <flags>", "more flags for WeaveC's builds of the workloads")
  .option("-r, --runs <count>", "runs of each program, of which the fastest counts", count, 5)
  .option("--reuse", "run WeaveC's last builds again, from corpus/.work")
  .option("--fresh", "time the workloads' builds: each is serial, and none is cached")
  .option("--no-peers", "leave out clang --analyze and gcc -fanalyzer")
  .option("--write", "update docs/performance.md, its chart and the README")
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
