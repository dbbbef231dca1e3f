// Moving tests out of loops must change nothing but speed: at -O2 each loop ends as it does at -O0.
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../support";

const SEED = Number(process.env.LOOPS_SEED ?? 1);
const LOOPS = Number(process.env.LOOPS_COUNT ?? 60);

const pick = (...choices: string[]) => fc.constantFrom(...choices);
const index = pick(
  "i",
  "i",
  "i + 1",
  "i - 1",
  "i + k",
  "n - i",
  "2 * i",
  "k",
  "(unsigned char)(i + 200)",
  "i * k",
);
const place = fc
  .tuple(
    pick(
      "a[@]",
      "a[@]",
      "b[@]",
      "view->items[@]",
      "pairs[@].second",
      "local[@]",
      "table[@]",
      "(local + 0)[@]",
    ),
    index,
  )
  .map(([array, at]) => array.replace("@", at));
const statement = fc
  .tuple(
    pick("", "", "", "if (i & 1)", "if (i < k + 30)", "if (sum & 4)", "if (k > 1)"),
    pick("sum += @;", "@ = i;", "@ += 3;", "@ = b[i];", "@ = 0;", "if (@ == 25) break;"),
    place,
  )
  .map(([condition, action, target]) => `${condition} { ${action.replace("@", target)} }`);
const loop = fc.record({
  element: pick("char", "short", "int", "long"),
  counter: pick("int", "unsigned", "long", "size_t", "short"),
  header: pick(
    "i = 0; i < n; i++",
    "i = 1; i <= n; i++",
    "i = n; i > 0; i--",
    "i = k; i < n; i += 3",
    "i = 0; i != n; i++",
  ),
  body: fc.array(statement, { minLength: 1, maxLength: 3 }),
});

/** Runs each loop with several bounds, each time in a child, and prints its result or that it was stopped. */
function program(): string {
  const functions = fc.sample(loop, { seed: SEED, numRuns: LOOPS }).map(
    ({ element, counter, header, body }, number) => `
    #undef T
    #define T ${element}
    struct pair${number} { T first, second; };
    struct view${number} { T *items; };
    __attribute__((noinline)) static unsigned run${number}(T *a, T *b, struct view${number} *view,
                                                           struct pair${number} *pairs, ${counter} n, ${counter} k) {
      static T table[SIZE];
      T local[SIZE] = {0};
      unsigned sum = 0;
      for (${counter} ${header}) { ${body.join(" ")} }
      return sum + digest(local, sizeof local) + digest(table, sizeof table);
    }
    static unsigned loop${number}(int n, int k) {
      T *a = filled(SIZE * sizeof(T)), *b = filled(4 * SIZE * sizeof(T));
      struct view${number} *view = filled(sizeof *view);
      view->items = a;
      unsigned sum = run${number}(a, b, view, filled(2 * SIZE * sizeof(T)), n, k);
      return sum + digest(a, SIZE * sizeof(T)) + digest(b, 4 * SIZE * sizeof(T));
    }`,
  );
  return `#include <stdio.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define SIZE 70
    __attribute__((noinline)) static void *filled(size_t size) {
      char *bytes = malloc(size);
      for (size_t at = 0; at < size; at += 8) bytes[at] = at / 8;
      return bytes;
    }
    __attribute__((noinline)) static unsigned digest(const void *start, size_t size) {
      unsigned sum = 0;
      for (size_t at = 0; at < size; at++) sum = sum * 31 + ((const unsigned char *)start)[at];
      return sum;
    }
    ${functions.join("\n")}
    static unsigned (*const loops[])(int, int) = {${functions.map((_, number) => `loop${number}`).join(", ")}};
    int main(void) {
      static const int bounds[][2] = {{0, 0}, {5, 2}, {35, 1}, {68, 1}, {69, 0}, {70, 0}, {71, 2}};
      setrlimit(RLIMIT_CORE, &(struct rlimit){0});
      setbuf(stdout, NULL);
      for (int number = 0; number < ${LOOPS}; number++)
        for (int round = 0, status; round < 7; round++) {
          printf("\\n%d %d ", number, round);
          if (!fork()) _exit(printf("%u", loops[number](bounds[round][0], bounds[round][1])) < 0);
          wait(&status);
          if (status) printf("stopped by %d", WTERMSIG(status));
        }
    }`;
}

test("random loops give the same results and are stopped alike at -O0 and -O2", async () => {
  const folder = workspace({ "a.c": program() });
  const results: string[][] = [];
  for (const level of ["-O0", "-O2"]) {
    await folder.build(level, "-w", "-Wno-error=weavec", "a.c");
    results.push((await folder.mustRun("./a.out")).stdout.split("\n"));
  }
  const stopped = results[0].filter((line) => line.includes("stopped")).length;
  expect(stopped).toBeGreaterThan(LOOPS);
  expect(stopped).toBeLessThan(5 * LOOPS);
  expect(results[1]).toEqual(results[0]);
}, 600_000);
