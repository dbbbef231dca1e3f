import { expect, test } from "vitest";
import { workspace } from "../support";

const PROGRAM = `
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void *(*volatile allocate)(size_t) = malloc;
void *(*volatile grow)(void *, size_t) = realloc;
static void report(const char *name, volatile char *block, size_t from, size_t size) {
  int set = 0;
  while (from < size) set |= block[from++];
  printf("%s %s\\n", name, set ? "dirty" : "zero");
}
int main(void) {
  // glibc now fills each new block with a pattern.
  mallopt(M_PERTURB, 0x55);
  void *aligned;
  report("malloc", malloc(2000), 0, 2000);
  report("pointer", allocate(2000), 0, 2000);
  report("realloc", realloc(malloc(1999), 5000), 0, 5000);
  report("grown string", grow(strdup("ab"), 5000), 2, 5000);
  report("shrunk", realloc(realloc(memset(malloc(3000), 1, 3000), 1500), 3000), 1500, 3000);
  report("aligned", posix_memalign(&aligned, 64, 2000) ? NULL : aligned, 0, 2000);
  printf("%s %d\\n", (char *)realloc(strdup("kept"), 100), allocate == malloc);
}`;

test.each(["-O0", "-O2"])("without the runtime, allocations are zeroed at %s", async (level) => {
  const folder = workspace({ "a.c": PROGRAM });
  await folder.build(level, "-fno-weavec-runtime", "a.c");
  const { stdout } = await folder.mustRun("./a.out");
  expect(stdout).toBe(
    "malloc zero\npointer zero\nrealloc zero\ngrown string zero\nshrunk zero\naligned zero\nkept 1\n",
  );
});

test("they are not under -fno-weavec-zero-init", async () => {
  const folder = workspace({ "a.c": PROGRAM });
  await folder.build("-fno-weavec-runtime", "-fno-weavec-zero-init", "a.c");
  expect((await folder.mustRun("./a.out")).stdout).toContain("malloc dirty");
});

test("an allocator in another unit is not asked for a usable size", async () => {
  const folder = workspace({
    "a.c": `#include <stdlib.h>
      int main(void) { char *a = malloc(8), *b = malloc(8); *b = 7; a = realloc(a, 16); return a[0] + *b; }`,
    "heap.c": `#include <string.h>
      static char heap[1 << 16]; static size_t used;
      void *malloc(size_t size) { memset(heap + used, 0x7f, 16); used += 16 + (size + 15) / 16 * 16; return heap + used - (size + 15) / 16 * 16; }
      void *calloc(size_t count, size_t size) { void *(*volatile get)(size_t) = malloc; return get(count * size); }
      void *realloc(void *block, size_t size) { return memcpy(malloc(size), block, 8); }
      void free(void *block) {}`,
  });
  await folder.build("-fno-weavec-runtime", "a.c", "heap.c");
  expect((await folder.run("./a.out")).status).toBe(7);
});
