import { describe, expect, test } from "vitest";
import { failedChecks, trapped, workspace } from "../support";

/** The optimised IR of `source`. */
async function lowered(source: string, ...flags: string[]): Promise<string> {
  const folder = workspace({ "a.c": source });
  return (await folder.build("-O2", "-S", "-emit-llvm", ...flags, "a.c", "-o", "-")).stdout;
}

const guardsIn = (ir: string) => ir.match(/asm sideeffect .*\.subsection .*__weavec_cold_/g)?.length ?? 0;

describe("how many tests remain", () => {
  const types = "struct s { long a, b, c; }; void unknown(void); unsigned long strlen(const char *);";

  test.each([
    ["fields that are certain to follow share one", "return p->a + p->b + p->c;", 1],
    ["so do fields after a branch that rejoins", "p->a = 1; if (n) n = 100 / n; return p->c + n;", 1],
    ["a field that may not follow has its own", "p->a = 1; if (n) p->c = 2; return 0;", 2],
    ["a call that may free ends a guard's reach", "p->a = 1; unknown(); return p->a;", 2],
    ["a call that cannot free does not", "p->a = 1; quiet(n); return p->a;", 1],
    ["a release ends it", "p->a = 1; __atomic_store_n(&total, 1, __ATOMIC_RELEASE); return p->a;", 2],
    [
      "after one, so does any call",
      "__atomic_store_n(&total, 1, __ATOMIC_RELEASE); p->a = 1; quiet(n); return p->a;",
      2,
    ],
    ["an index has one more, for its root", "return p[n].a + p[n].c;", 2],
    ["an acquire ends it", "p->a = 1; __atomic_thread_fence(__ATOMIC_ACQUIRE); return p->a;", 2],
  ])("%s", async (_, body, count) => {
    const quiet = "long total; __attribute__((noinline)) static void quiet(long n) { total += n; }";
    expect(guardsIn(await lowered(`${types} ${quiet} long f(struct s *p, long n) { ${body} }`))).toBe(count);
  });

  test.each([
    ["a number that is parsed", "n = strtol(text, 0, 10);", 1],
    ["a builtin's spelling of a copy", "text = __builtin_strdup(text);", 1],
    ["a release", "free(text);", 2],
    ["a callback", "qsort(text, n, 1, order);", 2],
    ["a lock", "pthread_mutex_lock(&lock);", 2],
    ["a stream, whose functions the program may supply", "fflush(0);", 2],
    ["a format, whose conversions the program may supply", 'n = snprintf(0, 0, "%ld", n);', 2],
    ["the program's own function with a builtin's name", "n = expect(__builtin_expect(n, 1), 1);", 2],
    ["the program's own function with a library's name", "n = umask(n);", 2],
  ])("the library's table says whether a guard reaches past %s", async (_, call, count) => {
    const headers = ["pthread", "stdio", "stdlib"].map((name) => `#include <${name}.h>\n`).join("");
    // The second access is in another function, so that the passes decide and not the prover.
    const source = (after: string) => `${headers} pthread_mutex_t lock; int order(const void *, const void *);
      long expect(long, long); unsigned umask(unsigned);
      static long get(volatile long *p) { return *p; }
      long f(volatile long *p, char *text, long n) { *p = 1; ${call} return n + (long)text + ${after}; }`;
    expect(guardsIn(await lowered(source("get(p)"))) - guardsIn(await lowered(source("0")))).toBe(count - 1);
  });

  test("a distance to what a search found is a length, so that index keeps the test of its root", async () => {
    const source = (find: string) => `#include <wchar.h>
      wchar_t *other(const wchar_t *, wchar_t);
      int f(int *table, wchar_t *text) { return table[${find}(text, 1) - text]; }`;
    const testsRoot = async (find: string) =>
      /asm sideeffect .*@__weavec_cold_root/.test(await lowered(source(find)));
    expect([await testsRoot("wcschr"), await testsRoot("other")]).toEqual([true, false]);
  });

  test("errno and the tables of ctype.h need none", async () => {
    const source = "#include <ctype.h>\n#include <errno.h>\nint f(int c) { return isalpha(c) + errno; }";
    expect(guardsIn(await lowered(source))).toBe(0);
  });

  test("a local that an inlined helper fills needs neither guards nor memory", async () => {
    const ir = await lowered(`${types}
      static void fill(struct s *p, long n) { p->a = n; p->c = 2; }
      long f(long n) { struct s local; fill(&local, n); return local.a + local.c; }`);
    expect(guardsIn(ir)).toBe(0);
    expect(ir).not.toContain("alloca");
  });
});

test("a pointer with a thousand guards is tested at the right offset in each", async () => {
  const arms = Array.from({ length: 1000 }, (_, i) => `case ${i}: p[${i % 8}] = ${i}; touch(); break;`);
  const folder = workspace({
    "a.c": `#include <stdlib.h>
      __attribute__((weak)) void touch(void) {}
      __attribute__((weak)) void set(int *p, int n) { switch (n) {\n${arms.join("\n")}\n} }
      int main(int argc, char **argv) { set(calloc(7, sizeof(int)), atoi(argv[1])); }`,
  });
  await folder.build("-O2", "a.c");
  expect(await folder.run("./a.out", ["998"])).toMatchObject({ status: 0 });
  expect(failedChecks((await folder.run("./a.out", ["999"])).stderr)).toMatchObject([{ line: 1003 }]);
});

describe("loops", () => {
  test.each([
    ["a plain walk", "for (int i = 0; i < n; i++) a[i] += b[i];"],
    ["a walk through a field", "for (int i = 0; i < n; i++) v->items[i] += 1.0f;"],
    ["an index that might wrap", "for (int i = 0; i < n; i++) a[k * n + i] += b[i];"],
    ["a conditional access", "for (int i = 0; i < n; i++) if (b[i] > 0) a[i] = 1;"],
    ["a checked index", "for (int i = 0; i < n; i++) table[i + k] += b[i];"],
  ])("%s is vectorised", async (_, loop) => {
    const source = `struct v { float *items; }; float table[1000];
      void f(float *a, float *b, struct v *v, int n, int k) { ${loop} }`;
    expect(await lowered(source, "-mavx2")).toMatch(/<8 x float>/);
  });

  test("a copy loop becomes memcpy", async () => {
    const source =
      "void f(int *restrict a, int *restrict b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }";
    const ir = await lowered(source);
    expect(ir).toContain("call void @llvm.memcpy");
    expect(guardsIn(ir)).toBe(2);
  });
});

test.each([[[]], [["-fno-weavec-runtime"]]])(
  "each handler keeps its own computed goto with %j",
  async (flags) => {
    const handlers = Array.from({ length: 20 }, (_, index) => index);
    const source = `int run(const unsigned char *pc, long *r) {
    static void *const table[] = {&&end, ${handlers.map((index) => `&&h${index}`).join(", ")}};
    goto *table[*pc++];
    ${handlers.map((index) => `h${index}: r[${index}] ^= r[${index + 1}] * ${index + 3}; goto *table[*pc++];`).join("\n")}
    end: return 0; }`;
    const { stdout } = await workspace({ "a.c": source }).build("-O2", "-S", ...flags, "a.c", "-o", "-");
    expect(stdout.match(/jmpq\s+\*/g)?.length).toBeGreaterThanOrEqual(handlers.length);
  },
);

describe("the cold path", () => {
  const source = `#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) double weigh(const double *items, const int *order, int count) {
  double a = 1.5, b = 2.5, c = 3.5;
  for (int i = 0; i < count; i++) {
    double item = items[order[i]];
    a += 1, b += a, c += b + (item > 1e300);
  }
  return a + b + c;
}
int main(int argc, char **argv) {
  int order[] = {0, 1, argc + 1, 0};
  double *items = calloc(2, sizeof *items);
  printf("%g\\n", weigh(items, order, argc + 3));
  return 0;
}`;

  test("keeps vector registers when it reports and goes on", async () => {
    const folder = workspace({ "a.c": source });
    await folder.build("-O2", "-fweavec-checks=report", "a.c");
    const outcome = await folder.mustRun("./a.out");
    expect(failedChecks(outcome.stderr)).toMatchObject([{ template: "object", line: 6 }]);
    expect(outcome.stdout).toBe("72.5\n");
  });

  test("lets a debugger unwind through the access's line", async () => {
    const folder = workspace({ "a.c": source });
    await folder.build("-O2", "-g", "a.c");
    const { stdout } = await folder.run("gdb", ["-nx", "-batch", "-ex", "run", "-ex", "bt", "./a.out"]);
    expect(stdout).toMatch(/in weigh .* at a\.c:6\n.* in main .* at a\.c:14\n/);
  });

  test.each([
    "-O0",
    "-Os -fno-pie -no-pie",
    "-O2 -fPIC -ffunction-sections -fdata-sections -Wl,--gc-sections",
    "-O2 -ffunction-sections -fno-integrated-as -g",
    "-O2 -masm=intel -save-temps",
    "-O3 -mcmodel=medium -fcf-protection -fstack-protector-all",
    "-O2 -mcmodel=large",
    "-O2 -static",
    "-O2 -flto -fuse-ld=lld",
    "-O2 -flto=thin -fuse-ld=lld -Wl,--gc-sections",
  ])("names the site with %s", async (flags) => {
    const folder = workspace({ "a.c": source });
    await folder.build(...flags.split(" "), "a.c");
    const outcome = await folder.run("./a.out");
    expect(trapped(outcome)).toBe(true);
    expect(failedChecks(outcome.stderr)).toMatchObject([{ template: "object", file: "a.c", line: 6 }]);
  });
});
