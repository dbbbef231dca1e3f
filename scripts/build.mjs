// Builds the native parts into build/out and the bundles into dist. `--js` builds the bundles alone.
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { IS_CHECKOUT, linkDependencies, refreshCommands } from "./commands.mjs";
import { findLlvm, requireLlvm } from "./llvm.mjs";
import { buildNativeModules } from "./native-modules.mjs";
import { isInstalled, main, ROOT, run } from "./process.mjs";

const CMAKE_FOLDER = join(ROOT, "build/cmake");
const ENTRY_FOLDER = join(ROOT, "lib/entries");

/** Configures once for each LLVM and location: CMake reconfigures by itself when its own files change. */
function configure(llvm) {
  const stamp = join(CMAKE_FOLDER, "configured-for");
  const wanted = `${llvm}\n${ROOT}\n`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  rmSync(CMAKE_FOLDER, { recursive: true, force: true });
  run(process.execPath, [
    createRequire(import.meta.url).resolve("cmake-js/bin/cmake-js"),
    "configure",
    "--log-level=error",
    `--out=${CMAKE_FOLDER}`,
    `--generator=${isInstalled("ninja") ? "Ninja" : "Unix Makefiles"}`,
    `--CDCMAKE_C_COMPILER=${llvm}/bin/clang`,
    `--CDCMAKE_ASM_COMPILER=${llvm}/bin/clang`,
    `--CDCMAKE_CXX_COMPILER=${llvm}/bin/clang++`,
    `--CDWEAVEC_LLVM_PREFIX=${llvm}`,
  ]);
  writeFileSync(stamp, wanted);
}

function buildNative() {
  const llvm = requireLlvm();
  if (!isInstalled("cmake"))
    throw new Error("CMake was not found. Install it with\n  sudo apt-get install cmake");
  configure(llvm);
  run("cmake", ["--build", CMAKE_FOLDER]);
  linkDependencies(llvm);
}

/** Names this build in the cache's keys, so that it never uses another's results. */
function sourceDigest() {
  const digest = createHash("sha256");
  for (const folder of ["lib", "native/addon"]) {
    const entries = readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true });
    const files = entries
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    for (const file of files.sort()) digest.update(readFileSync(file));
  }
  return digest.digest("base64url").slice(0, 12);
}

async function bundle() {
  const entries = existsSync(ENTRY_FOLDER) ? readdirSync(ENTRY_FOLDER) : [];
  await build({
    absWorkingDir: ROOT,
    entryPoints: entries.filter((name) => name.endsWith(".ts")).map((name) => join(ENTRY_FOLDER, name)),
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20",
    define: { WEAVEC_BUILD: JSON.stringify(sourceDigest()) },
    external: ["better-sqlite3", "ffi-napi", "*.node"],
    // The bundles run from a code cache, where only `require` can load a package.
    supported: { "dynamic-import": false },
    logLevel: "warning",
  });
  // What `weavec report` puts into its page.
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["main.ts", "style.css"].map((name) => ({
      in: `lib/ledger/html/page/${name}`,
      out: "report-page",
    })),
    outdir: "dist",
    bundle: true,
    minify: true,
    logLevel: "warning",
  });
}

function describeLibrary() {
  const require = createRequire(import.meta.url);
  const tsc = join(require.resolve("typescript/package.json"), "../bin/tsc");
  run(process.execPath, [tsc, "--project", "lib/api/tsconfig.types.json"]);
  const { ledgerSchema } = require("../dist/api.cjs");
  writeFileSync(join(ROOT, "dist/ledger.schema.json"), `${JSON.stringify(ledgerSchema, null, 2)}\n`);
}

/**
 * A symbol that the addon lacks only shows at its first call, so the build is not done until one is made.
 * The run also fills V8's code cache.
 */
function tryCompiler() {
  const folder = mkdtempSync(join(tmpdir(), "weavec-trial-"));
  const env = { ...process.env, WEAVEC_WORKERS: "0", WEAVEC_CACHE_DIR: folder, WEAVEC_WRITE_CODE_CACHE: "1" };
  try {
    const source = join(ROOT, "scripts/trial.c");
    run(join(ROOT, "bin/weavec-cc"), ["-O2", source], { cwd: folder, env });
    run(join(ROOT, "bin/weavec"), ["--whole-program", "-w", source], { cwd: folder, env, stdio: "ignore" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

await main(async () => {
  const { values } = parseArgs({ options: { js: { type: "boolean" }, "from-npm": { type: "boolean" } } });
  // In a checkout, `npm install` may come before the set-up script that installs LLVM.
  if (values["from-npm"] && IS_CHECKOUT && !findLlvm()) return;
  if (!values.js) buildNative();
  // npm builds them itself, perhaps at this very moment.
  if (!values["from-npm"] && !IS_CHECKOUT) buildNativeModules();
  await bundle();
  refreshCommands();
  if (values.js) return;
  describeLibrary();
  tryCompiler();
});
