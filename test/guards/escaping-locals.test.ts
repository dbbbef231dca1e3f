import { expect, test } from "vitest";
import { workspace } from "../support";

const LENDER = `void observe(long *cells);
  void lend(void) { long cells[2] = {1, 2}; observe(cells); }`;

/** Prints where the local that it is lent lives. */
const OBSERVER = `#include <stdio.h>
  void lend(void);
  long *kept;
  void observe(long *cells) {
    long here;
    kept = cells;
    puts((unsigned long)cells - (unsigned long)&here < 4096 ? "stack" : cells[1] == 2 ? "heap" : "lost");
  }
  int main(void) { lend(); }`;

async function homeWith(otherUnit: string, ...flags: string[]): Promise<string> {
  const folder = workspace({ "lender.c": LENDER, "observer.c": OBSERVER, "other.c": otherUnit });
  await folder.build("-O2", ...flags, "lender.c", "observer.c", "other.c");
  return (await folder.mustRun("./a.out", [])).stdout.trim();
}

const MARKS_STACK =
  "void note(void *), *base; void note(void *at) { base = at; } void start(void) { int here; note(&here); }";

test.each([
  ["heap", "", ["-g", "-flto", "-fuse-ld=lld"]],
  ["heap", "", ["-static"]],
  ["stack", "", ["-fweavec-escaping-locals=none"]],
  ["stack", MARKS_STACK, ["-Wl,--gc-sections"]],
  ["heap", MARKS_STACK, ["-fweavec-escaping-locals=all"]],
  ["stack", "extern void *__libc_stack_end; void *base(void) { return __libc_stack_end; }", []],
  ["stack", "#include <setjmp.h>\nsigjmp_buf back; void on_alarm(int number) { siglongjmp(back, 1); }", []],
  [
    "heap",
    "#include <setjmp.h>\n#include <signal.h>\njmp_buf back; void fail(void) { longjmp(back, 1); }",
    [],
  ],
  ["heap", "void (*take)(void *, int); void skip(void) { char ignored; take(&ignored, 1); }", []],
])("an escaping local lives in the %s beside %j, with %j", async (home, otherUnit, flags) => {
  expect(await homeWith(otherUnit, ...flags)).toBe(home);
});

test("locals stay where a collector that WeaveC did not compile looks for them", async () => {
  const folder = workspace({ "lender.c": LENDER, "observer.c": OBSERVER, "gc.c": "void GC_init(void) {}" });
  await folder.clang("-shared", "gc.c", "-o", "libgc.so");
  await folder.build("lender.c", "observer.c", "./libgc.so");
  expect((await folder.mustRun("./a.out", [])).stdout).toBe("stack\n");
});

test("a shared library moves its locals in a guarded host, and works in a plain one", async () => {
  const folder = workspace({ "lender.c": LENDER, "observer.c": OBSERVER });
  await folder.build("-O2", "-shared", "-fPIC", "lender.c", "-o", "lender.so");
  await folder.build("observer.c", "./lender.so", "-o", "guarded");
  await folder.clang("observer.c", "./lender.so", "-o", "plain");
  expect((await folder.mustRun("./guarded", [])).stdout).toBe("heap\n");
  expect((await folder.mustRun("./plain", [])).stdout).toBe("stack\n");
});
