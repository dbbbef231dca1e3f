import { expect, test } from "vitest";
import { workspace } from "../support";

const QUIET = ["-fsyntax-only", "-fno-caret-diagnostics", "-fno-show-column"];

test("notes lead from the allocation through the branches and calls to the fault", async () => {
  const folder = workspace({
    "a.c": `#include <stdlib.h>
static char *make(void) { return calloc(1, 8); }
static void drop(char *p) { free(p); }
static char first(const char *p) { return p[0]; }
char run(int early) {
  char *name = make();
  if (early > 2)
    drop(name);
  return first(name);
}
`,
  });
  expect((await folder.cc(...QUIET, "a.c")).stderr.trim().split("\n")).toEqual([
    "a.c:9: warning: use of 'name' after it may have been freed [weavec::use-after-free]",
    "a.c:6: note: in the call to 'make'",
    "a.c:2: note: allocated here",
    "a.c:7: note: when 'early > 2' is true",
    "a.c:8: note: in the call to 'drop'",
    "a.c:3: note: freed here on some paths",
    "a.c:9: note: in the call to 'first'",
    "a.c:4: note: used here",
  ]);
});

test("the ledger suggests annotations, and says how to describe an unknown callee", async () => {
  const folder = workspace({
    "a.c": `#include <stdlib.h>
struct item { int value; };
void show(struct item *shown);
struct item *make(void) { return calloc(1, sizeof(struct item)); }
void drop(struct item *gone) { free(gone); }
int get(struct item *read) { return read->value; }
void set(struct item *written) { written->value = 1; }
void pass(struct item *passed) { show(passed); }
`,
  });
  await folder.cc("-c", "a.c", "-fweavec-ledger=a.json");
  const [unit] = JSON.parse(folder.text("a.json")).units;
  const ownership = unit.suggestions.filter(({ annotation }) => /OWNED|BORROWED|MUT/.test(annotation));
  expect(ownership.map(({ name, annotation }) => `${name} ${annotation}`).sort()).toEqual([
    "gone WEAVEC_OWNED",
    "make WEAVEC_OWNED",
    "read WEAVEC_BORROWED",
    "written WEAVEC_MUT",
  ]);
  const { facets } = unit.functions.at(-1).sites.find(({ callee }) => callee === "show");
  expect(facets.temporal.fixit).toMatch(/'shown' of 'show' WEAVEC_BORROWED/);
});

test("a bug is found at the end of a function with more paths than can be followed", async () => {
  const tests = Array.from({ length: 400 }, (_, index) => `  if (ask(${index})) free(all[${index}]);`);
  const folder = workspace({
    "a.c": `#include <stdlib.h>\nint ask(int);\nchar run(char **all, char *last) {\n${tests.join("\n")}\n  free(last);\n  return *last;\n}\n`,
  });
  const { stderr } = await folder.cc(...QUIET, "a.c");
  expect(stderr.match(/.*\[weavec::.*/g)).toEqual([
    "a.c:405: error: use of 'last' after it was freed [weavec::use-after-free]",
  ]);
});

test("a parameter whose address is kept is named", async () => {
  const folder = workspace({ "a.c": "int *kept;\nvoid keep(int count) { kept = &count; }\n" });
  expect((await folder.cc(...QUIET, "a.c")).stderr).toContain("'kept' may outlive local variable 'count'");
});
