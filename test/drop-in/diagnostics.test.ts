import { expect, test } from "vitest";
import { CLANG, llvmTool, workspace } from "../support";
import { CERTAIN_BUG } from "./programs";

test.each([
  ["-fdiagnostics-format=msvc", /^a\.c\(4,\d+\): error: .*\[weavec::out-of-bounds\]/m],
  ["-fdiagnostics-format=vi", /^a\.c \+4:\d+: error: .*\[weavec::out-of-bounds\]/m],
  ["-fdiagnostics-format=sarif", /"text": ?".*\[weavec::out-of-bounds\]"/],
  ["-fdiagnostics-absolute-paths", /^\/.*\/a\.c:4:\d+: error: /m],
  ["-fno-show-column", /^a\.c:4: error: /m],
])("a finding follows %s", async (flag, expected) => {
  const outcome = await workspace({ "a.c": CERTAIN_BUG }).cc(flag, "-c", "a.c");
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringMatching(expected) });
});

test("a finding is coloured only on request, when there is no terminal", async () => {
  const folder = workspace({ "a.c": CERTAIN_BUG });
  expect((await folder.cc("-c", "a.c")).stderr).not.toContain("\x1b[");
  expect((await folder.cc("-c", "a.c", "-fcolor-diagnostics")).stderr).toContain("\x1b[0;1;31merror: ");
});

test("serialised diagnostics hold findings", async () => {
  const folder = workspace({ "a.c": CERTAIN_BUG });
  await folder.cc("-c", "a.c", "--serialize-diagnostics", "a.dia");
  const { stdout } = await folder.mustRun(llvmTool("llvm-strings"), ["a.dia"]);
  expect(stdout).toContain("[weavec::out-of-bounds]");
});

const STRICT = `#include <stdlib.h>
#include <string.h>
#include <weavec.h>
struct list { struct list *next; int values[4]; int (*visit)(int); };
int walk(const struct list *list, int at, const char *name);
int walk(const struct list *list, int at, const char *name) {
  char copy[8], *block = (char *)malloc(strlen(name) + 1);
  int sum = 0;
  WEAVEC_ASSUME(at >= 0);
  for (; list; list = list->next)
    sum += list->visit(list->values[at]);
  strcpy(copy, name);
  memcpy(block, copy, (size_t)at);
  sum += block[at] + copy[at];
  free(block);
  return sum;
}
`;

test.each(["trap", "report", "verify"])(
  "the checks of %s mode add nothing to Clang's warnings",
  async (mode) => {
    const folder = workspace({ "a.c": STRICT });
    const flags = [
      "-Weverything",
      "-Wno-unsafe-buffer-usage",
      "-Wno-unsafe-buffer-usage-in-libc-call",
      "-Werror",
      "-std=c89",
      "-pedantic",
      "-c",
      "a.c",
    ];
    for (const tier of ["-fweavec-runtime", "-fno-weavec-runtime"])
      expect(await folder.cc(`-fweavec-checks=${mode}`, tier, ...flags)).toMatchObject({
        status: 0,
        stderr: "",
      });
  },
);

test("Clang's own warnings come once each, in Clang's words", async () => {
  const folder = workspace({
    "a.c": "int f(int *p, unsigned n) {\n  int unused, i = 1;\n  return p[i] < n;\n}\n",
  });
  const flags = ["-Weverything", "-O2", "-c", "a.c", "-Wno-weavec"];
  const expected = await folder.run(CLANG, flags.slice(0, -1));
  expect(expected.stderr).toContain("-Wsign-compare");
  expect(await folder.cc(...flags)).toEqual(expected);
});
