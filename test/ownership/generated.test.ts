// Random programs, run on every input with a model of the heap, show whether the findings are true.
import fc from "fast-check";
import { expect, test } from "vitest";
import { findings, workspace } from "../support";

const FUNCTIONS = 200;

/** With TRACE it says of each marked line whether it passed, failed, and was the first to fail. */
const PRELUDE = `#include <stdio.h>
#include <stdlib.h>
struct box { char *item; int flag; struct box *self; };
char *global;
int answer(int);
void refill(char **);
#ifdef TRACE
#include <setjmp.h>
static jmp_buf stop;
static char heap[4096], passed[100000], failed[100000], first[100000];
static int used, line, faults, before;
static void check(char *p) { if (*p) { failed[line] = 1; first[line] |= !faults++; } }
#define malloc(size) (heap[used] = 0, heap + used++)
#define free(p) ((p) ? (check(p), *(p) = 1) : 0)
#define USE(p) ((p) ? check(p) : longjmp(stop, 1))
#define AT(statement) { line = __LINE__; before = faults; statement; passed[__LINE__] |= before == faults; }
int answer(int n) { return n & 1; }
void refill(char **p) { *p = malloc(1); }
#else
#define USE(p) (*(volatile char *)(p))
#define AT(statement) { statement; }
#endif
static char *make(void) { char *p = malloc(1); if (!p) abort(); return p; }
static void drop(char *p) { free(p); }
static void drop_if(char *p, int c) { if (c) free(p); }
static int try_drop(char *p, int c) { if (!c) return 0; free(p); return 1; }
static void clear(char **p) { free(*p); *p = NULL; }
static void reset(struct box *b) { if (b->flag) { free(b->item); b->item = make(); } }
static void peek(struct box *b) { if (b->item) USE(b->item); }
static void swap(char **p, char **q) { char *t = *p; *p = *q; *q = t; }
static void use_then_drop(char *p, char *q) { free(p); if (q) USE(q); }
`;

const pointer = fc.constantFrom(
  "p",
  "q",
  "r",
  "s.item",
  "t->item",
  "t->self->item",
  "global",
  "v[0]",
  "v[1]",
  "v[b]",
);
const addressed = fc.constantFrom("r", "s.item", "t->item", "global", "v[a]");
const condition = fc.oneof(
  fc.constantFrom(
    "a",
    "!a",
    "b",
    "n > 1",
    "n == 0",
    "done",
    "!done",
    "s.flag",
    "t->flag",
    "answer(n)",
    "n & 1",
  ),
  pointer,
  fc.tuple(pointer, pointer).map(([x, y]) => `${x} != ${y}`),
);
const simple = fc
  .tuple(fc.nat(17), pointer, pointer, addressed, addressed, condition)
  .map(
    ([kind, x, y, u, w, c]) =>
      [
        `${x} = make()`,
        `free(${x})`,
        `free(${x}); ${x} = NULL`,
        `USE(${x})`,
        `USE(${x})`,
        `${x} = ${y}`,
        `drop(${x})`,
        `drop_if(${x}, !!(${c}))`,
        `done = try_drop(${x}, !!(${c}))`,
        `clear(&${u})`,
        `refill(&${u})`,
        `swap(&${u}, &${w})`,
        `reset(t)`,
        `peek(&s)`,
        `use_then_drop(${x}, ${y})`,
        `done = !!(${c})`,
        `t->flag = !!(${c})`,
        `s = *t`,
      ][kind],
  )
  .map((statement) => `AT(${statement})`);
const { block } = fc.letrec<{ block: string; statement: string }>((tie) => ({
  block: fc.array(tie("statement"), { minLength: 1, maxLength: 5 }).map((each) => each.join("\n")),
  statement: fc.oneof(
    { maxDepth: 3 },
    { weight: 8, arbitrary: simple },
    { weight: 2, arbitrary: fc.tuple(condition, tie("block")).map(([c, body]) => `if (${c}) {\n${body}\n}`) },
    fc
      .tuple(condition, tie("block"), tie("block"))
      .map(([c, yes, no]) => `if (${c}) {\n${yes}\n} else {\n${no}\n}`),
    tie("block").map((body) => `for (int i = 0; i < n; i++) {\n${body}\n}`),
    condition.map((c) => `if (${c}) return;`),
  ),
}));

function program(bodies: string[]): string {
  const functions = bodies.map(
    (body, index) => `void f${index}(int a, int b, int n, struct box *given) {
a = a != 0, b = b != 0;
char *p = make(), *q = make(), *r = make(), *v[2] = {make(), make()};
struct box s = {make(), 0, &s}, *t = ${index % 3 === 0 ? "&s" : index % 3 === 1 ? "given" : "a ? given : &s"};
int done = 0;
${body}
}`,
  );
  return `${PRELUDE}${functions.join("\n")}
#ifdef TRACE
int main(void) {
  static void (*const all[])(int, int, int, struct box *) = {${bodies.map((_, index) => `f${index}`)}};
  for (volatile int f = 0; f < ${bodies.length}; f++)
    for (volatile int in = 0; in < 128; in++) {
      static struct box given, other;
      used = faults = 0;
      other = (struct box){make(), 0, &other};
      given = (struct box){make(), in >> 4 & 1, in & 32 ? &given : &other};
      global = in & 64 ? make() : NULL;
      if (!setjmp(stop)) all[f](in & 1, in >> 1 & 1, in >> 2 & 3, &given);
    }
  for (int i = 0; i < 100000; i++) if (passed[i] || failed[i]) printf("%d %d %d %d\\n", i, passed[i], failed[i], first[i]);
}
#endif
`;
}

test("an error never passes, a warning seldom always does, and most faults are found", async () => {
  const source = program(fc.sample(block, { seed: 6, numRuns: FUNCTIONS }));
  const folder = workspace({ "generated.c": source });
  await folder.clang("-w", "-DTRACE", "generated.c", "-o", "trace");
  const rows = (await folder.mustRun("./trace")).stdout.trim().split("\n");
  const lines = new Map(
    rows
      .map((row) => row.split(" ").map(Number))
      .map(([line, passed, failed, first]) => [line, { passed, failed, first }]),
  );
  const { stderr } = await folder.cc("-fsyntax-only", "-Wno-everything", "-ferror-limit=0", "generated.c");
  const found = findings(stderr).filter(({ id }) => id === "use-after-free" || id === "double-free");
  const text = source.split("\n");
  const excerpt = ({ line }: { line: number }): string =>
    text
      .slice(text.findLastIndex((each, index) => index < line && each.startsWith("void f")) + 3, line)
      .join("\n");
  const harmless = found.filter(({ line }) => lines.get(line)?.passed && !lines.get(line)?.failed);
  const certain = [...lines].filter(([, { passed, first }]) => first && !passed).map(([line]) => line);
  const missed = certain.filter((line) => !found.some((each) => each.line === line));

  // Releasing null is harmless, so a certain double free may pass where the pointer is null.
  const passing = found.filter(({ line, severity }) => severity === "error" && lines.get(line)?.passed);
  expect(passing.filter((each) => !/global|NULL|clear/.test(excerpt(each))).map(excerpt)).toEqual([]);
  expect(harmless.filter(({ severity }) => severity === "error").map(excerpt)).toEqual([]);
  expect(harmless.length, harmless.map(excerpt).join("\n\n")).toBeLessThanOrEqual(found.length / 10);
  expect(certain.length).toBeGreaterThan(FUNCTIONS / 10);
  expect(missed.length).toBeLessThanOrEqual(certain.length / 3);
});
