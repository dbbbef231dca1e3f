import Ajv from "ajv";
import { expect, test } from "vitest";
import { workspace } from "../support";
import { library, OVERFLOW, SAFE } from "./library";

const { analyze, CrashError, ledgerSchema, OptionError } = library;

const fitsSchema = new Ajv({ validateSchema: false }).compile(ledgerSchema);

const TWO_UNITS = {
  "drop.c": "#include <stdlib.h>\nvoid drop(char *p) { free(p); }\n",
  "main.c": `#include <stdlib.h>
void drop(char *);
int main(void) {
  char *p = calloc(1, 1);
  if (!p) return 1;
  drop(p);
  return *p;
}
`,
};

test("gives the ledger that the command writes", async () => {
  const folder = workspace({ "a.c": OVERFLOW, "b.c": SAFE });
  const ledger = await analyze({
    cwd: folder.root,
    files: ["a.c", "b.c"],
    flags: ["-std=c11"],
    runtime: false,
  });
  await folder.weavec("--no-runtime", "--ledger=l.json", "a.c", "b.c", "--", "-std=c11");
  expect(ledger).toEqual(JSON.parse(folder.text("l.json")));
  expect(ledger.diagnostics).toMatchObject([{ id: "out-of-bounds", file: "a.c", line: 3 }]);
  expect(fitsSchema(ledger)).toBe(true);
});

test("analyses sources in memory, and sees each change to them", async () => {
  const cwd = workspace().root;
  const errorsWith = async (size: number) => {
    const sources = {
      "size.h": `#define SIZE ${size}`,
      "a.c": '#include "size.h"\nint t[SIZE];\nint f(void) { return t[4]; }',
    };
    return (await analyze({ cwd, sources })).summary.errors;
  };
  expect([await errorsWith(5), await errorsWith(4), await errorsWith(5)]).toEqual([0, 1, 0]);
});

test("finds a bug that spans units only in the whole program", async () => {
  const cwd = workspace().root;
  expect((await analyze({ cwd, sources: TWO_UNITS })).diagnostics).toEqual([]);
  const ledger = await analyze({ cwd, sources: TWO_UNITS, wholeProgram: true });
  expect(ledger.diagnostics).toMatchObject([{ id: "use-after-free", file: "main.c", line: 7 }]);
});

test("takes units and flags from a compilation database, and reports progress", async () => {
  const folder = workspace({
    "src/a.c": "int t[N];\nint f(void) { return t[2]; }",
    "src/b.c": "int g(void) { return }",
  });
  const directory = folder.path("src");
  const commands = ["a.c", "b.c"].map((file) => ({ directory, file, command: `cc -DN=2 -c ${file}` }));
  folder.write({ "build/compile_commands.json": JSON.stringify(commands) });
  const steps: string[] = [];
  const { root, diagnostics } = await analyze({
    cwd: folder.root,
    compilationDatabase: "build",
    concurrency: 1,
    onProgress: ({ file, completed, total }) => steps.push(`${file} ${completed}/${total}`),
  });
  expect(diagnostics.map(({ file, id }) => `${file} ${id}`)).toEqual([
    "a.c out-of-bounds",
    "b.c unanalyzed-input",
  ]);
  expect(root).toBe(directory);
  expect(steps).toEqual(["src/a.c 1/2", "src/b.c 2/2"]);
});

test.each([false, true])("invalid C is an error in the ledger (whole program: %s)", async (wholeProgram) => {
  const sources = { "a.c": "int f(void) {\n  return missing;\n}" };
  const ledger = await analyze({ cwd: workspace().root, sources, wholeProgram });
  expect(ledger.summary.errors).toBe(1);
  expect(ledger.diagnostics).toMatchObject([
    {
      severity: "error",
      message: "use of undeclared identifier 'missing'",
      file: "a.c",
      line: 2,
      column: 10,
    },
  ]);
  expect(fitsSchema(ledger)).toBe(true);
});

test.each([
  [{}, "there is nothing to analyse"],
  [{ files: "a.c" }, "'files' must be an array of paths, not 'a.c'"],
  [{ files: ["absent.c"] }, "cannot analyse 'absent.c'"],
  [{ files: ["a.c"], require: "all" }, "'require' must be one of none, guarded, checked, proven"],
  [{ files: ["a.c"], flags: ["--no-such-flag"] }, "--no-such-flag"],
  [{ files: ["a.c"], flags: ["-std=c3"] }, "invalid value 'c3'"],
  [{ files: ["a.c"], flags: ["-Wweavec-nonsense"] }, "nonsense"],
  [{ files: ["a.c"], baseline: "absent.json" }, "absent.json"],
  [{ compilationDatabase: "." }, "there is no compile_commands.json"],
])("refuses %j", async (options, message) => {
  const error = await analyze({ cwd: workspace({ "a.c": SAFE }).root, ...(options as object) }).catch(
    (error) => error,
  );
  expect(error).toBeInstanceOf(OptionError);
  expect(error.message).toContain(message);
});

test("a crash in Clang rejects", async () => {
  const sources = { "a.c": "#pragma clang __debug crash\n", "b.c": SAFE };
  await expect(analyze({ cwd: workspace().root, sources })).rejects.toBeInstanceOf(CrashError);
});

test("aborting from the progress callback, or throwing there, stops the rest", async () => {
  const sources = { "a.c": SAFE, "b.c": SAFE, "c.c": SAFE };
  const options = { cwd: workspace().root, sources, concurrency: 1 };
  const controller = new AbortController();
  const reason = new Error("enough");
  let calls = 0;
  const abort = () => {
    calls++;
    controller.abort(reason);
  };
  await expect(analyze({ ...options, signal: controller.signal, onProgress: abort })).rejects.toBe(reason);
  expect(calls).toBe(1);
  await expect(analyze({ ...options, signal: controller.signal })).rejects.toBe(reason);
  await expect(analyze({ ...options, onProgress: () => controller.signal.throwIfAborted() })).rejects.toBe(
    reason,
  );
});
