import { describe, expect, test } from "vitest";
import { CLANG, failedChecks, ROOT, workspace } from "../support";

const HELPERS = `#include "${ROOT}/test/cases/stack/opaque.h"\n`;

describe.each(["-flto", "-flto=thin"])("what is optimised again under %s", (lto) => {
  async function outcomeOf(units) {
    const folder = workspace(units);
    await folder.build("-O2", "-w", lto, "-fuse-ld=lld", "-fno-weavec-link", ...Object.keys(units));
    return folder.run("./a.out");
  }

  test("leaves no marks of an array whose length turns out constant", async () => {
    const outcome = await outcomeOf({
      "fill.c": `${HELPERS} void fill(int length) { char bytes[length]; launder(bytes); }`,
      "main.c": `${HELPERS} void fill(int length);
        __attribute__((noinline)) static void enter(void) { fill(400); }
        int main(void) { enter(); probe_stack(); }`,
    });
    expect(outcome).toMatchObject({ status: 0, stderr: "" });
  });

  test("keeps the check of an index that a pure function has checked", async () => {
    const outcome = await outcomeOf({
      "slot.c": `int weights[16];
        __attribute__((pure, noinline)) long slot(long index) { return weights[index] < 0 ? index : index; }`,
      "main.c": `__attribute__((pure)) long slot(long index);
        volatile int counts[16], other[64];
        int main(int argc, char **argv) { counts[slot(50 * argc)] = 1; }`,
    });
    expect(failedChecks(outcome.stderr)).toMatchObject([{ template: "index" }]);
  });

  test("ends the scope of such an array", async () => {
    const outcome = await outcomeOf({
      "late.c": `char *volatile kept;
        int late(int length) {
          { char bytes[length]; kept = bytes; }
          return *kept;
        }`,
      "main.c": "int late(int length); int main(void) { return late(32); }",
    });
    expect(failedChecks(outcome.stderr)).toMatchObject([{ file: "late.c", line: 4 }]);
  });

  test.each(["noinline", "noinline, flatten"])(
    "leaves no marks where a jump lands, in a function that is %s",
    async (attributes) => {
      const outcome = await outcomeOf({
        "work.c": `${HELPERS} void fail(void);
        void work(void) { char bytes[400]; launder(bytes); fail(); launder(bytes); }`,
        "main.c": `${HELPERS}#include <setjmp.h>
        static jmp_buf landing;
        void work(void);
        __attribute__((noinline)) void fail(void) { if (opaque(1)) longjmp(landing, 1); }
        __attribute__((${attributes})) static void attempt(void) { if (!setjmp(landing)) work(); }
        int main(void) { attempt(); probe_stack(); }`,
      });
      expect(outcome).toMatchObject({ status: 0, stderr: "" });
    },
  );

  test("guards a much used pointer that turns out to be to a thread's variable", async () => {
    const updates = Array.from({ length: 300 }, (_, index) => `cells[${index}] += ${index};`);
    const outcome = await outcomeOf({
      "update.c": `void update(int *cells) { ${updates.join("\n")} }`,
      "main.c": `_Thread_local int cells[300];
        void update(int *cells);
        int main(void) { update(cells); return cells[299] != 299; }`,
    });
    expect(outcome).toMatchObject({ status: 0, stderr: "" });
  });

  test.each(["malloc(16)", "realloc(none(), 16)"])(
    "reads zero from %s after a plain unit",
    async (allocation) => {
      const folder = workspace({
        "plain.c":
          "#include <stdlib.h>\nvoid *(*volatile allocate)(size_t) = malloc; void *none(void) { return 0; }",
        "second.c": "int second(int *numbers) { return numbers[1]; }",
        "main.c": `#include <stdio.h>
        #include <stdlib.h>
        extern void *(*volatile allocate)(size_t);
        void *none(void);
        int second(int *numbers);
        int main(void) {
          free(allocate(1));
          int *numbers = ${allocation};
          if (numbers) puts(second(numbers) == 0 ? "zero" : "other");
        }`,
      });
      await folder.mustRun(CLANG, ["-O2", lto, "-c", "plain.c"]);
      await folder.build("-O2", "-w", lto, "-fuse-ld=lld", "plain.o", "main.c", "second.c");
      expect(await folder.run("./a.out")).toMatchObject({ status: 0, stdout: "zero\n" });
    },
  );
});
