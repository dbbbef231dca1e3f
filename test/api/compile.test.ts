import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { expect, test } from "vitest";
import { failedChecks, workspace } from "../support";
import { children, library, OVERFLOW, SAFE } from "./library";

const { compile, CrashError, OptionError } = library;

test("gives the command's object, and the ledger", async () => {
  const folder = workspace({ "a.c": SAFE });
  const result = await compile(["-O2", "-c", "a.c"], { cwd: folder.root });
  await folder.build("-O2", "-c", "a.c", "-o", "command.o");
  expect(folder.bytes("a.o")).toEqual(folder.bytes("command.o"));
  expect(result).toMatchObject({ status: 0, diagnostics: [], stdout: "", stderr: "" });
  expect(result.ledger?.units[0].functions.map(({ name }) => name)).toEqual(["at"]);
});

test("builds a checked program from sources in memory, and reports each step", async () => {
  const folder = workspace({ "src/size.h": "#error hidden by the one in memory" });
  const steps: unknown[] = [];
  const { status, ledger } = await compile(["src/main.c", "at.c", "-o", "program"], {
    cwd: folder.root,
    sources: {
      "src/size.h": "#define SIZE 8\nint at(const int *, int);",
      "src/main.c":
        '#include <stdlib.h>\n#include "size.h"\nint main(int n, char **v) { return at(calloc(1, SIZE), n + 1); }',
      "at.c": new TextEncoder().encode(SAFE),
    },
    onProgress: (step) => steps.push(step),
  });
  expect(status).toBe(0);
  expect(ledger?.units.map(({ source }) => source).sort()).toEqual(["at.c", "src/main.c"]);
  expect(steps).toEqual(
    ["src/main.c", "at.c", "program"].map((file, done) => ({ file, completed: done + 1, total: 3 })),
  );
  expect(failedChecks((await folder.run("./program")).stderr)).toMatchObject([{ file: "at.c", line: 1 }]);
});

test("gives WeaveC's findings as data", async () => {
  const folder = workspace({ "a.c": OVERFLOW });
  const { status, diagnostics, ledger } = await compile(["-w", "-c", "a.c"], { cwd: folder.root });
  expect(status).toBe(1);
  expect(diagnostics).toMatchObject([{ id: "out-of-bounds", severity: "error", file: "a.c", line: 3 }]);
  expect(diagnostics[0].message).toBe(ledger?.diagnostics[0].message);
  expect(folder.has("a.o")).toBe(false);
});

test("gives Clang's diagnostics as data, with their notes", async () => {
  const folder = workspace({ "a.c": "int x = 1;\nint x = 2;\nvoid f(void) { int unused; }\n" });
  const invalid = await compile(["-c", "a.c"], { cwd: folder.root });
  expect(invalid).toMatchObject({ status: 1, ledger: null });
  expect(invalid.diagnostics).toEqual([
    {
      ...{
        id: null,
        flag: null,
        severity: "error",
        message: "redefinition of 'x'",
        file: "a.c",
        line: 2,
        column: 5,
      },
      notes: [{ message: "previous definition is here", file: "a.c", line: 1, column: 5 }],
    },
  ]);
  const sources = { "b.c": "void f(void) { int unused; }" };
  const warned = await compile(["-Wall", "-c", "b.c"], { cwd: folder.root, sources });
  expect(warned).toMatchObject({
    status: 0,
    diagnostics: [{ severity: "warning", flag: "-Wunused-variable" }],
  });
});

test("gives what was printed, and uses the environment that it is given", async () => {
  const folder = workspace({
    "inc/v.h": "value",
    "a.c": "#include <v.h>",
    "m.c": "int f(void); int main(void) { return f(); }",
  });
  const cwd = folder.root;
  expect((await compile(["-E", "-P", "a.c"], { cwd, env: { CPATH: "inc" } })).stdout.trim()).toBe("value");
  expect((await compile(["-E", "-P", "a.c"], { cwd })).status).toBe(1);
  expect((await compile(["m.c"], { cwd })).stderr).toContain("undefined reference to `f'");
});

test.each([
  [["-c", "a.c", "--no-such-flag"], {}, "unknown argument: '--no-such-flag'"],
  [["-c", "a.c", "-std=c3"], {}, "invalid value 'c3'"],
  [["-c", "a.c", "-fweavec-checks=maybe"], {}, "invalid value 'maybe'"],
  ["-c a.c", {}, "'args' must be an array of strings"],
  [["-c", "a.c"], { concurency: 2 }, "there is no option 'concurency'"],
  [["-c", "a.c"], { concurrency: 0 }, "'concurrency' must be a whole number from 1, not 0"],
  [["-c", "a.c"], { cwd: "/dev/null" }, "cannot use '/dev/null' as 'cwd'"],
])("refuses %j with %j", async (args, options, message) => {
  const cwd = workspace({ "a.c": SAFE }).root;
  const error = await compile(args as string[], { cwd, ...options }).catch((error) => error);
  expect(error).toBeInstanceOf(OptionError);
  expect(error).toMatchObject({ code: "WEAVEC_INVALID_OPTION", message: expect.stringContaining(message) });
});

test.each(["crash", "llvm_fatal_error"])("Clang's %s rejects, and the next call works", async (how) => {
  const cwd = workspace({ "crash.c": `#pragma clang __debug ${how}\n`, "a.c": SAFE }).root;
  await expect(compile(["-c", "crash.c"], { cwd })).rejects.toBeInstanceOf(CrashError);
  expect((await compile(["-c", "a.c"], { cwd })).status).toBe(0);
});

async function stalledCompile(signal?: AbortSignal) {
  const folder = workspace({ "a.c": '#include "slow.h"' });
  execFileSync("mkfifo", [folder.path("slow.h")]);
  const ending = compile(["-c", "a.c"], { cwd: folder.root, signal }).catch((error) => error);
  const header = await open(folder.path("slow.h"), "w");
  return { folder, ended: ending.finally(() => header.close()) };
}

test("aborting stops a running compile and leaves no output", async () => {
  const controller = new AbortController();
  const { folder, ended } = await stalledCompile(controller.signal);
  controller.abort();
  expect(await ended).toBe(controller.signal.reason);
  expect(readdirSync(folder.root).sort()).toEqual(["a.c", "slow.h"]);
});

test("a process that is killed rejects its call", async () => {
  const { ended } = await stalledCompile();
  for (const pid of children()) process.kill(pid, "SIGKILL");
  expect(await ended).toMatchObject({ code: "WEAVEC_CRASH", message: expect.stringContaining("SIGKILL") });
});
