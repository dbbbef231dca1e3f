// The script that the launcher gives to Node: `start.cjs <command> <argument>...`. It runs the command's
// bundle from V8's code cache, which spares each run the parsing and the first compilation.
import { readFileSync, renameSync, statSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const BUNDLES: Record<string, string> = {
  "weavec-cc": "compiler",
  "weavec-c++": "compiler",
  worker: "compiler",
  weavec: "weavec",
  "weavec-job": "job",
};

const V8_FLAGS = [
  // Optimising JavaScript took more CPU time than running it. With little inlining, and only for functions several
  // times hotter than V8 asks, small ones too, it pays for itself within one small project.
  ...(Number.parseInt(process.versions.node, 10) < 21
    ? ["--interrupt-budget=500000", "--max-bytecode-size-for-early-opt=0"]
    : ["--invocation-count-for-turbofan=12000"]),
  "--max-inlined-bytecode-size=60",
  "--max-inlined-bytecode-size-cumulative=200",
  "--no-turbo-inline-array-builtins",
  "--no-turbo-loop-peeling",
  // The next unit needs the same functions.
  "--no-flush-bytecode",
  // The heap has its sizes by now. They vary by worker, and V8 refuses a code cache that was made under other flags.
  "--min-semi-space-size=0",
  "--max-semi-space-size=0",
];
setFlagsFromString(V8_FLAGS.join(" "));

const bundle = join(__dirname, `${BUNDLES[process.argv[2]]}.cjs`);
const cache = `${bundle}.cache`;

/** V8 compares only the length of the source, so the age of the cache is checked here. */
function readCache(): Buffer | undefined {
  const cachedAt = statSync(cache, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return cachedAt > statSync(bundle).mtimeMs ? readFileSync(cache) : undefined;
}

const script = new Script(
  `(function (require, module, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`,
  {
    filename: bundle,
    cachedData: readCache(),
  },
);

// The build sets this for a trial run, after which the cache holds every function that the run used.
if (process.env.WEAVEC_WRITE_CODE_CACHE) {
  process.on("exit", () => {
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    renameSync(`${cache}.${process.pid}`, cache);
  });
  // This is how a job process ends.
  process.on("SIGTERM", () => process.exit());
}

try {
  script.runInThisContext()(require, {}, bundle, __dirname);
} catch (error) {
  if ((error as Error).name !== "InstallationError") throw error;
  writeSync(2, `${process.argv[2]}: error: ${(error as Error).message}\n`);
  process.exit(1);
}
