import { expect, test } from "vitest";
import { CLANG, findings, trapped, WEAVEC_CC, workspace } from "../support";
import { found, json, OVERFLOW, OVERFLOW_FOUND, USE_AFTER_FREE, USE_AFTER_FREE_FOUND } from "./programs";

test("a use after free that is split across an archive fails the link", async () => {
  const folder = workspace(USE_AFTER_FREE);
  expect((await folder.build("-c", "use.c", "drop.c")).stderr).toBe("");
  await folder.mustRun("ar", ["rcs", "libdrop.a", "drop.o"]);
  const link = await folder.cc("use.o", "-L.", "-ldrop");
  expect([link.status, found(link), folder.has("a.out")]).toEqual([1, USE_AFTER_FREE_FOUND, false]);
});

test("a finding is lowered by the flags of its compile or of the link, and the program still traps", async () => {
  const folder = workspace(OVERFLOW);
  const lowered = "-Wno-error=weavec-out-of-bounds";
  await folder.build("-c", "main.c", "fill.c");
  expect(found(await folder.build("main.o", "fill.o", lowered))).toEqual(["main.c:4 warning out-of-bounds"]);
  await folder.build("-c", "main.c", lowered);
  expect(found(await folder.build("main.o", "fill.o"))).toEqual(["main.c:4 warning out-of-bounds"]);
  expect((await folder.build("main.c", "fill.c", "-fno-weavec-link")).stderr).toBe("");
  expect(trapped(await folder.run("./a.out"))).toBe(true);
});

test("the link does not repeat what a compile reported, but its ledger lists it", async () => {
  const folder = workspace({ "a.c": "int main(void) {\n  int a[2] = {0};\n  return a[2];\n}\n" });
  expect(found(await folder.build("-w", "-c", "a.c", "-Wno-error=weavec"))).toEqual([]);
  expect(found(await folder.build("-c", "a.c", "-Wno-error=weavec"))).toEqual([
    "a.c:3 warning out-of-bounds",
  ]);
  expect(found(await folder.build("a.o", "-fweavec-ledger=l.json"))).toEqual([]);
  expect(json(folder, "l.json").diagnostics).toMatchObject([{ id: "out-of-bounds", severity: "warning" }]);
});

test("the linker's own errors stay as they are", async () => {
  const folder = workspace(OVERFLOW);
  const { status, stderr } = await folder.cc("main.c", "-lmissing");
  expect([status, stderr.includes("-lmissing"), stderr.includes("weavec::")]).toEqual([1, true, false]);
  expect(found(await folder.cc("main.c", "fill.c", "-o", "/dev/null"))).toEqual(OVERFLOW_FOUND);
  expect(folder.has("/dev/null")).toBe(true);
});

test.each([
  ["int *WEAVEC_NULLABLE p, int n, int m", "int *p, int n, int m) { *p = 0; }", "dereferences 'p'"],
  [
    "int *WEAVEC_NULLABLE p, int n, int m",
    "int *WEAVEC_NONNULL p, int n, int m) {}",
    "declares 'p' WEAVEC_NONNULL",
  ],
  [
    "int *WEAVEC_COUNTED_BY(n) p, int n, int m",
    "int *WEAVEC_COUNTED_BY(m) p, int n, int m) {}",
    "declares 'p' WEAVEC_COUNTED_BY(m)",
  ],
  [
    "int *WEAVEC_COUNTED_BY(n) p, int n, int m",
    "int *p, int n, int m) { for (int i = 0; i <= n; i++) p[i] = 0; }",
    "accesses more of 'p'",
  ],
  ["int *WEAVEC_BORROWED p, int n, int m", "int *p, int n, int m) { free(p); }", "frees 'p'"],
  [
    "int *WEAVEC_COUNTED_BY(n) p, int n, int m",
    "int *p, int n, int m) { for (int i = 0; i < n; i++) p[i] = 0; }",
    null,
  ],
  ["int *WEAVEC_NULLABLE p, int n, int m", "int *p, int n, int m) { if (p) *p = 0; }", null],
])("f(%s) is compared with f(%s", async (declared, defined, deed) => {
  const head = "#include <stdlib.h>\n#include <weavec.h>\n";
  const folder = workspace({
    "use.c": `${head}void f(${declared});\nvoid g(int *p, int n) { f(p, n, n); }\n`,
    "f.c": `${head}void f(${defined}\n`,
  });
  const { stderr } = await folder.cc("-shared", "-fPIC", "use.c", "f.c");
  const mismatch = {
    file: "use.c",
    line: 3,
    id: "annotation-mismatch",
    message: expect.stringContaining(`'f.c' ${deed}`),
  };
  expect(findings(stderr)).toMatchObject(deed ? [mismatch] : []);
});

test("a requirement is verified only where every caller is known to meet it", async () => {
  const folder = workspace({
    ...OVERFLOW,
    "vague.c": "void fill(int *, int);\nvoid g(int *p, int n) { fill(p, n); }",
  });
  await folder.build("-c", "good.c", "fill.c", "vague.c", "-fno-weavec-runtime");
  const link = async (...more: string[]) => {
    await folder.build("good.o", "fill.o", ...more, "-fweavec-ledger=l.json");
    const { assumptions, summary } = json(folder, "l.json");
    return [
      assumptions.A1.exportedRequirements,
      assumptions.A1.verified,
      summary.trustedReasons["caller-contract"],
    ];
  };
  expect(await link()).toEqual([1, 1, 0]);
  expect(await link("vague.o")).toEqual([1, 0, 1]);
  expect(await link("-rdynamic")).toEqual([1, 0, 1]);
});

test("a header's invariant is unverified once another unit stores to its fields", async () => {
  const folder = workspace({
    "v.h": "#include <stdlib.h>\nstruct v { int *data; size_t size; };\n",
    "a.c":
      '#include "v.h"\nvoid make(struct v *v, size_t n) { v->data = calloc(n, sizeof(int)); v->size = n; }\n',
    "b.c": '#include "v.h"\nvoid grow(struct v *v) { v->size++; }\n',
  });
  for (const [files, unverified] of [
    [["a.c"], 0],
    [["a.c", "b.c"], 1],
  ] as const) {
    await folder.build("-shared", "-fPIC", ...files, "-fweavec-ledger=l.json");
    expect(json(folder, "l.json").assumptions.A3).toMatchObject({ headerInvariants: 1, unverified });
  }
});

test("without checks, one command still analyses the whole program, and its objects link quietly", async () => {
  const folder = workspace(OVERFLOW);
  expect(found(await folder.cc("-fweavec-checks=none", "main.c", "fill.c"))).toEqual(OVERFLOW_FOUND);
  await folder.build("-fweavec-checks=none", "-c", "main.c", "fill.c");
  expect((await folder.build("-fweavec-checks=none", "main.o", "fill.o")).stderr).toBe("");
});

test.each([
  [[], "guarded"],
  [["-fno-weavec-runtime"], "unresolved"],
])("with %j, a cursor passed to another unit is %s", async (flags, outcome) => {
  const folder = workspace({
    "main.c": "int get(int *);\nint main(int argc, char **argv) { int a[2] = {0}; return get(a + argc); }\n",
    "get.c": "int get(int *p) { return *p; }\n",
  });
  await folder.build(...flags, "main.c", "get.c", "-fweavec-ledger=l.json");
  const sites = JSON.parse(folder.text("l.json")).units.flatMap(({ functions }) => functions[0].sites);
  expect(sites.find(({ callee }) => callee === "get").facets.spatial).toMatchObject({ outcome });
});

test("a baseline accepts what the link found", async () => {
  const folder = workspace(OVERFLOW);
  await folder.build("-c", "main.c", "fill.c");
  await folder.cc("main.o", "fill.o", "-fweavec-ledger=l.json");
  await folder.weavec("baseline", "l.json");
  expect((await folder.build("main.o", "fill.o", "-fweavec-baseline=weavec-baseline.json")).stderr).toBe("");
});

test.each([
  ["--wrap", "$CC -Ddrop=__wrap_drop -Dfill=__wrap_fill -c mock.c", "mock.o -Wl,--wrap=drop,--wrap=fill"],
  ["weakened symbols", "objcopy --weaken drop.o; objcopy --weaken fill.o; $CLANG -c mock.c", "mock.o"],
  ["an earlier definition", "$CLANG -c mock.c", "mock.o -Wl,--allow-multiple-definition"],
])("functions that are mocked through %s cause no false error", async (_, script, inputs) => {
  const folder = workspace({
    ...OVERFLOW,
    ...USE_AFTER_FREE,
    "mock.c": "void drop(int *p) {}\nvoid fill(int *p, int n) { *p = 0; }\n",
  });
  const commands = `$CC -c main.c use.c fill.c drop.c; ${script}`;
  await folder.mustRun("sh", ["-ec", commands], { env: { CC: WEAVEC_CC, CLANG } });
  for (const program of ["main.o", "use.o"]) {
    expect(found(await folder.build(program, ...inputs.split(" "), "fill.o", "drop.o"))).toEqual([]);
    await folder.mustRun("./a.out");
  }
});

test("files whose names are not UTF-8 are read and removed like any others", async () => {
  const folder = workspace(OVERFLOW);
  const script = `n=$(printf 'caf\\351'); $CC -c fill.c -o $n.o; ! $CC main.c $n.o -o $n && test ! -e $n`;
  expect(found(await folder.mustRun("sh", ["-ec", script], { env: { CC: WEAVEC_CC } }))).toEqual(
    OVERFLOW_FOUND,
  );
});

test("a release through an allocator hook that another unit installs is followed", async () => {
  const folder = workspace({
    "state.h": `#include <stdlib.h>
typedef void *Allocate(void *block, size_t size);
struct state { Allocate *allocate; };
void state_open(struct state *, Allocate *), state_free(struct state *, void *);
`,
    "state.c": `#include "state.h"
void state_open(struct state *s, Allocate *allocate) { s->allocate = allocate; }
void state_free(struct state *s, void *block) { s->allocate(block, 0); }
`,
    "main.c": `#include "state.h"
static void *allocate(void *block, size_t size) { return size ? realloc(block, size) : (free(block), NULL); }
int twice(struct state *s, int *p) { state_free(s, p); state_free(s, p); return 0; }
int after(struct state *s, int *p) { state_free(s, p); return *p; }
int main(void) { struct state s; state_open(&s, allocate); }
`,
  });
  expect((await folder.build("-c", "main.c", "state.c")).stderr).toBe("");
  const { stderr } = await folder.cc("main.o", "state.o");
  expect(findings(stderr).map(({ line, id }) => [line, id])).toEqual([
    [3, "double-free"],
    [4, "use-after-free"],
  ]);
});
