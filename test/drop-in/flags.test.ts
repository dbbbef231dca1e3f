// One program that uses most of the runtime, under flags and linkers that change how it is built.
import { expect, test } from "vitest";
import { failedChecks, WEAVEC_CC, workspace } from "../support";

const PROGRAM = `#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
static int global[8] = {1};
static __thread int own[3];
static jmp_buf back;
__attribute__((noinline)) int get(int *p, int i) { return p[i]; }
__attribute__((noinline)) static void jump(void) { int x[2] = {1, 1}; if (get(x, 1)) longjmp(back, 1); }
static int first(int count, ...) { va_list list; va_start(list, count); count = *va_arg(list, int *); va_end(list); return count; }
int main(int argc, char **argv) {
  int bug = argc > 1 ? *argv[1] : 0, local[4] = {2}, sized[argc], *heap = calloc(4, sizeof(int));
  sized[0] = 3;
  if (!setjmp(back)) jump();
  int sum = get(global, 7 + (bug == 'g')) + get(local, 3 + (bug == 's')) + get(heap, 3 + (bug == 'h'));
  printf("%d\\n", sum + first(1, global) + get(local, 0) + get(sized, 0) + get(own, 2));
  free(heap);
}
`;

test.each([
  "-fuse-ld=gold",
  "-fuse-ld=gold -no-pie",
  "-fuse-ld=gold -static",
  "-fuse-ld=lld -Wl,--icf=all -ffunction-sections",
  "-static-pie",
  "-fno-integrated-as",
  "-masm=intel",
  "-fno-integrated-as -masm=intel",
  "-fbasic-block-sections=all",
  "-femulated-tls",
  "-mretpoline",
  "-fzero-call-used-regs=all",
])("with %s a program runs, and its overflows stop it", async (flags) => {
  const folder = workspace({ "a.c": PROGRAM });
  expect((await folder.build("-O2", ...flags.split(" "), "a.c")).stderr).toBe("");
  expect(await folder.run("./a.out")).toMatchObject({ status: 0, stdout: "6\n" });
  for (const bug of ["global", "stack", "heap"])
    expect(failedChecks((await folder.run("./a.out", [bug])).stderr), bug).toMatchObject([{ line: 8 }]);
});

test("--emit-static-lib makes an archive of checked objects", async () => {
  const folder = workspace({ "a.c": PROGRAM });
  await folder.build("--emit-static-lib", "a.c", "-o", "liba.a");
  await folder.build("liba.a");
  expect(failedChecks((await folder.run("./a.out", ["heap"])).stderr)).toHaveLength(1);
});

test("the memory profiler keeps its own allocator", async () => {
  const folder = workspace({ "a.c": PROGRAM });
  await folder.build("-fmemory-profile", "a.c");
  expect(await folder.run("./a.out")).toMatchObject({ status: 0, stdout: "6\n" });
});

test("a program with its own entry point links and is guarded", async () => {
  const folder = workspace({
    "a.c": `#include <stdlib.h>
volatile int at = 4;
__attribute__((force_align_arg_pointer)) void _start(void) { exit(((char *)calloc(at, 1))[at]); }`,
  });
  await folder.build("-nostartfiles", "a.c");
  expect(failedChecks((await folder.run("./a.out")).stderr)).toMatchObject([{ line: 3 }]);
});

test("CCC_OVERRIDE_OPTIONS edits the command line", async () => {
  const env = { CCC_OVERRIDE_OPTIONS: "#+-DANSWER=42" };
  const { stdout } = await workspace().mustRun(WEAVEC_CC, ["-E", "-P", "-"], { env, input: "ANSWER" });
  expect(stdout.trim()).toBe("42");
});
