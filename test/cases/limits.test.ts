// Large programs run into the limits of the analyses, which small cases never reach. So the cases are run again with
// a compiler whose every limit is tiny, and with a budget that no function fits.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Case, findCases } from "../support/cases/markers";
import { checkLimitedCase } from "../support/cases/runner";
import { Folder } from "../support/folder";
import { ROOT, WEAVEC_CC } from "../support/tools";

const SHRINK = `
function shrink(table) {
  for (const [name, limit] of Object.entries(table))
    if (typeof limit === "object") shrink(limit);
    else if (name !== "budget" && limit < Infinity) table[name] = Math.min(limit, 2);
}
shrink([LOWERING_LIMITS, INFERENCE_LIMITS, PROVER_LIMITS, OWNERSHIP_LIMITS]);`;
/** Each compile with tiny limits starts a process, so only the cases that are about the analyses get one. */
const ANALYSIS_CASES = /\/(boundary|certainty|invariants|lifetime|loops|ownership|release|slots|temporal)\//;

const RELOADED = `int table[4];
int f(unsigned *i) { if (*i > 3) return 0; int local[3]; local[0] = local[1] = local[2] = 0; return table[*i]; }`;

const root = new Folder().write({ "reloaded.c": RELOADED });
const tiny = [root.path("build/out/weavec-cc"), "-fno-weavec-cache"];

beforeAll(async () => {
  await build({
    entryPoints: [join(ROOT, "lib/entries/compiler.ts")],
    outfile: root.path("dist/compiler.cjs"),
    bundle: true,
    platform: "node",
    define: { WEAVEC_BUILD: '"tiny limits"' },
    external: ["better-sqlite3", "ffi-napi", "*.node"],
    supported: { "dynamic-import": false },
    plugins: [
      {
        name: "tiny limits",
        setup: (bundler) =>
          bundler.onLoad({ filter: /support\/limits\.ts$/ }, ({ path }) => ({
            contents: readFileSync(path, "utf8") + SHRINK,
            loader: "ts",
          })),
      },
    ],
  });
  // The launcher finds its bundle from where it lies itself.
  for (const name of ["dist/start.cjs", "build/out"])
    cpSync(join(ROOT, name), root.path(name), { recursive: true });
  for (const name of ["package.json", "include", "node_modules"])
    symlinkSync(join(ROOT, name), root.path(name));
  await root.mustRun(tiny[0], [...tiny.slice(1), "-c", "reloaded.c"], {
    env: { WEAVEC_WRITE_CODE_CACHE: "1" },
  });
});
afterAll(() => root.remove());

test("the tiny limits cost a proof", async () => {
  const dump = async ([program, ...args]: string[]) =>
    (await root.mustRun(program, [...args, "-c", "reloaded.c", "-fweavec-dump-analysis"])).stderr;
  expect(await dump([WEAVEC_CC])).not.toContain("checks: index");
  expect(await dump(tiny)).toContain("checks: index");
});

// A case with flags for WeaveC is about another tier, or about what is proven.
const cases = findCases(__dirname).filter((file) => {
  const each = new Case(file);
  return !each.has("TOOL", "MISS") && !each.words("FLAGS").some((flag) => /^-f.*weavec/.test(flag));
});

describe.for([
  ["tiny limits", tiny, cases.filter((file) => ANALYSIS_CASES.test(file))],
  ["no budget", [WEAVEC_CC, "-fweavec-budget=1"], cases],
] as const)("with %s", ([, command, files]) => {
  for (const file of files)
    test.concurrent(relative(__dirname, file), async ({ expect }) => {
      expect(await checkLimitedCase(file, command)).toEqual([]);
    });
});
