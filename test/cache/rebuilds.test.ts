import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, statSync, utimesSync } from "node:fs";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Folder, WEAVEC, WEAVEC_CC, workspace } from "../support";

const SOURCES = ["a.c", "b.c"];

/** Each field is one thing that an edit may change. */
const INITIAL = { size: 4, frees: 0, comments: 0, swapped: 0, shadowed: 0, define: 0, mode: 0, name: 0 };
type Project = typeof INITIAL;

function writeProject(folder: Folder, { size, frees, comments, swapped, shadowed, name }: Project) {
  const functions = [
    `void drop(int *p) { ${frees % 2 ? "free(p);" : "*p = 0;"} }`,
    "void fill(int *p, int n) { for (int i = 0; i < n; i++) p[i] = i; }",
    "static void finish(int *p) { drop(p); }",
    "int unrelated(const char *s) { return s[1]; }",
  ];
  const head = `${"// a comment\n".repeat(comments)}#include <stdlib.h>\n#include <size.h>\nvoid drop(int *p);\n`;
  rmSync(folder.path("first"), { recursive: true, force: true });
  folder.write({
    ...(shadowed % 2 ? { "first/size.h": "#define SIZE 1\n" } : {}),
    "second/size.h": `#define SIZE ${size + 1}\n`,
    "a.c": `${head}${(swapped % 2 ? functions.toReversed() : functions).join("\n")}\nvoid end(int *p) { finish(p); }\n`,
    "b.c": `${head}void fill(int *, int), end(int *);
int main(void) {
  int a[SIZE], *p${name} = malloc(sizeof(int));
  fill(a, 3 + EXTRA);
  if (!p${name}) return 1;
  end(p${name});
  return *p${name} + a[2];
}
`,
  });
  // Neither the size nor the time of a file may be what tells an edit.
  for (const file of [...SOURCES, "second/size.h"]) utimesSync(folder.path(file), 1e9, 1e9);
}

function flagsOf({ define, mode }: Project) {
  const modes = ["-O0", "-fno-weavec-runtime", "-Wweavec-leak", "-fweavec-budget=9"];
  return ["-Ifirst", "-Isecond", `-DEXTRA=${define}`, modes[mode], "-Wno-error=weavec"];
}

const privateCache = (folder: Folder) => ({ env: { WEAVEC_CACHE_DIR: folder.path("cache") } });

async function analyse(folder: Folder, project: Project, ...extra: string[]) {
  const args = [
    ...SOURCES,
    "--ledger=analysis.json",
    "--analysis-stats=stats.json",
    ...extra,
    "--",
    ...flagsOf(project),
  ];
  const { stderr } = await folder.mustRun(WEAVEC, ["--whole-program", "-j1", ...args], privateCache(folder));
  return { output: stderr + folder.text("analysis.json"), counts: JSON.parse(folder.text("stats.json")) };
}

async function everything(folder: Folder, project: Project, cached: boolean) {
  const flags = [...flagsOf(project), "-fweavec-ledger=ledgers/", ...(cached ? [] : ["-fno-weavec-cache"])];
  const printed = [];
  for (const args of [
    ["-c", ...SOURCES],
    ["a.o", "b.o"],
  ])
    printed.push((await folder.mustRun(WEAVEC_CC, [...args, ...flags], privateCache(folder))).stderr);
  const ledgers = ["a.o", "b.o", "a.out"].map((name) => folder.text(`ledgers/${name}.ledger.json`));
  const objects = ["a.o", "b.o"].map((name) => folder.bytes(name).toString("base64"));
  const { output } = await analyse(folder, project, ...(cached ? [] : ["--no-cache"]));
  return { printed, ledgers, objects, output };
}

test("after random edits to sources, headers and flags, the cache changes no object, ledger or message", async () => {
  const folder = workspace();
  const fields = Object.keys(INITIAL) as (keyof Project)[];
  const values = fc.sample(fc.integer({ min: 1, max: 3 }), { seed: 11, numRuns: 10 });
  const [order] = fc.sample(fc.shuffledSubarray(fields, { minLength: fields.length }), {
    seed: 11,
    numRuns: 1,
  });
  const project = { ...INITIAL };
  for (const [step, value] of values.entries()) {
    const field = order[step % order.length];
    if (step > 0) project[field] = (project[field] + (field === "size" || field === "mode" ? value : 1)) % 4;
    writeProject(folder, project);
    const uncached = await everything(folder, project, false);
    expect(await everything(folder, project, true), `after changing ${field}`).toEqual(uncached);
    if (step % 5 === 0) expect(await everything(folder, project, true)).toEqual(uncached);
  }
}, 240_000);

test("only what an edit concerns is analysed again", async () => {
  const folder = workspace();
  const after = async (edit: Partial<Project>) => {
    const project = { ...INITIAL, ...edit };
    writeProject(folder, project);
    const { unitsAnalysed, functionsAnalysed, functionsReused } = (await analyse(folder, project)).counts;
    return { unitsAnalysed, functionsAnalysed, functionsReused };
  };
  expect(await after({})).toEqual({ unitsAnalysed: 2, functionsAnalysed: 6, functionsReused: 0 });
  expect(await after({})).toEqual({ unitsAnalysed: 0, functionsAnalysed: 0, functionsReused: 6 });
  expect(await after({ comments: 2, swapped: 1 })).toEqual({
    unitsAnalysed: 2,
    functionsAnalysed: 0,
    functionsReused: 6,
  });
  // drop, and above it finish, end and main.
  expect(await after({ comments: 2, frees: 1 })).toEqual({
    unitsAnalysed: 1,
    functionsAnalysed: 4,
    functionsReused: 2,
  });
});

test("sixteen compilers share one cache, while writers are killed in their transactions", async () => {
  const body = (index: number) => `int f${index}(int *p, int n) { return n > ${index} ? p[n] : *p; }\n`;
  const names = Array.from({ length: 8 }, (_, index) => `u${index}.c`);
  const folder = workspace(Object.fromEntries(names.map((name, index) => [name, body(index) + body(99)])));
  await folder.build("-c", "-fno-weavec-cache", ...names);
  const env = { ...process.env, ...privateCache(folder).env, WEAVEC_WORKERS: "0" };
  const args = (index: number) => [
    "-c",
    names[index % 8],
    "-o",
    `${index}.out`,
    `-fweavec-analysis-stats=${index}.json`,
  ];
  const path = folder.path("cache/analysis-1.sqlite");

  // Each victim dies the moment that the log grows, and the last one with half a transaction in the log.
  const logSize = () => statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  const compilers = Array.from({ length: 16 }, (_, index) =>
    spawn(WEAVEC_CC, args(index), { cwd: folder.root, env }),
  );
  const victims = compilers.slice(12);
  let seen = 0;
  const killer = setInterval(() => {
    if (logSize() > seen) victims.pop()?.kill("SIGKILL");
    seen = logSize();
  }, 1);
  const ends = await Promise.all(compilers.map((compiler) => once(compiler, "exit")));
  clearInterval(killer);
  expect(ends.slice(0, 12).map(([status]) => status)).toEqual(Array(12).fill(0));
  const halfway = `new (require(process.argv[1]))(process.argv[2]).exec(
    "PRAGMA cache_size = 1; BEGIN; UPDATE entries SET value = randomblob(99999)"); process.kill(process.pid, 9)`;
  expect(
    (await folder.run(process.execPath, ["-e", halfway, require.resolve("better-sqlite3"), path])).signal,
  ).toBe("SIGKILL");

  for (const index of [12, 13, 14, 15]) await folder.mustRun(WEAVEC_CC, args(index), { env });
  for (let index = 0; index < 16; index++)
    expect(folder.bytes(`${index}.out`)).toEqual(folder.bytes(`u${index % 8}.o`));
  expect(JSON.parse(folder.text("15.json")).functionsAnalysed).toBe(0);
  const database = new Database(path);
  expect(database.pragma("integrity_check", { simple: true })).toBe("ok");
  database.close();
}, 240_000);

test("a cache that cannot grow costs nothing but time", async () => {
  const folder = workspace({ "a.c": "int at(int *p, int n) { return p[n]; }\n" });
  await folder.build("-c", "a.c", "-o", "expected.o", "-fno-weavec-cache");
  // The limit is below the size of an empty database, and above that of the object.
  const script = `ulimit -f 16; '${WEAVEC_CC}' -c a.c -fweavec-analysis-stats=stats.json`;
  for (let run = 0; run < 2; run++) {
    expect((await folder.mustRun("sh", ["-c", script], privateCache(folder))).stderr).toBe("");
    expect(folder.bytes("a.o")).toEqual(folder.bytes("expected.o"));
    expect(JSON.parse(folder.text("stats.json")).functionsReused).toBe(0);
  }
});
