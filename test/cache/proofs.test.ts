// After an edit, the functions that it does not concern keep their checks, and nothing else tells the difference.
import { expect, test } from "vitest";
import { type Folder, WEAVEC, WEAVEC_CC, workspace } from "../support";

const SOURCE = `#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define AT(p) p[FIRST]
enum { FIRST = 1, OTHER = 1 };
struct pair { int left[4]; int right; };
struct list { int *items; int count; };
struct holder { struct pair *pair; };
static const int limit = 4;
static int table[4], cursor;
void outside(void *);
int first(int *p) { return *p; }
static int pick(int *p, int i) { return p[i]; }
int picks(void) { int a[4] = {0}; return pick(a, 3); }
static void leaf(int *p) { (void)p; }
static void middle(int *p) { leaf(p); }
int live(void) { int *p = calloc(4, 4); if (!p) return 0; middle(p); return p[1]; }
static void *make(size_t n) { return malloc(n); }
int made(void) { char *p = make(8); if (!p) return 0; p[7] = 1; outside(p); return 1; }
int typed(struct pair *p, unsigned i) { return i < 4 ? p->left[i] : 0; }
int bounded(unsigned i) { return i < limit ? table[i] : 0; }
int hidden(int *p) { cursor = 2; *p = 9; return table[cursor]; }
int quoted(int *p) { return AT(p); }
int through(struct holder *h) { return h->pair->right; }
void hold(struct holder *h, struct pair *p) { h->pair = p; }
void grow(struct list *l, int n) { l->items = malloc(n * sizeof(int)); l->count = n; }
int item(struct list *l, int i) { return l->items[i]; }
void indirect(void *(*copy)(void *, const void *, size_t), char *a, char *b) { copy(a, b, 4); }
size_t measure(size_t (*length)(const char *), char *a) { return length(a); }
static void say(const char *format, ...) { va_list a; va_start(a, format); vprintf(format, a); va_end(a); }
void says(char *s) { say("%s", s); }
static void finish(void) {}
void prints(void) { finish(); puts("done"); }
static int deep(int *p) { return p[2]; }
int shallow(int *p) { return deep(p); }
int needs(int n) { int a[n]; a[0] = 0; return shallow(a); }
int text(void) { return "abc"[2] + (int[]){1, 2}[cursor & 1]; }
int jumps(int *p) { again: if (*p++) goto again; return *p; }
`;
const FUNCTIONS = 27;

/** By what it changes: the old text, and the new. */
const EDITS: Record<string, [string, string]> = {
  "a function's own body": [
    "return *p; }\nstatic int pick",
    "again: if (p[9]) goto again;\nreturn *p; }\nstatic int pick",
  ],
  "what a caller passes": ["pick(a, 3)", "pick(a, cursor)"],
  "whether others can call a function": [
    "void outside(void *);",
    "static int pick(int *, int); void *kept = pick; void outside(void *);",
  ],
  "what a callee's callee releases": ["(void)p;", "free(p);"],
  "what a callee may do": ["(void)p;", "outside(p);"],
  "the size that a wrapper allocates": ["return malloc(n);", "return malloc(n / 2);"],
  "a field's type": ["int left[4]", "int left[2]"],
  "a constant's value": ["limit = 4", "limit = 5"],
  "an array's length": ["table[4]", "table[3]"],
  "whether a static variable escapes": ["int first(", "int *where(void) { return &cursor; }\nint first("],
  "a macro's spelling": ["p[FIRST]", "p[OTHER]"],
  "what another function stores in a field": ["h->pair = p;", "h->pair = (struct pair *)&p->right;"],
  "a field's invariant": ["l->count = n;", "l->count = n + 9;"],
  "the library functions whose address is taken": ["int first(", "void *taken = strlen;\nint first("],
  "whether threads start": [
    "int first(",
    "#include <pthread.h>\nvoid go(pthread_t *t) { pthread_create(t, 0, 0, 0); }\nint first(",
  ],
  "whether a callee hands on its format": ["vprintf(format, a);", ""],
  "whether a callee closes a stream": ["finish(void) {}", "finish(void) { fclose(stdout); }"],
  "what a callee's callee needs": ["return p[2];", "return p[5];"],
  "a prototype's attributes": ["void outside(void *);", "void outside(void *) __attribute__((noreturn));"],
  "a literal": ['"abc"', '"a"'],
  "the name of the file": ["int first(", '#line 13 "other.c"\nint first('],
};

async function compile(folder: Folder, source: string, ...flags: string[]) {
  folder.write({ "a.c": source });
  const args = ["-c", "a.c", "-Wno-error=weavec", "-fweavec-analysis-stats=stats.json", ...flags];
  const { stderr } = await folder.mustRun(WEAVEC_CC, args, {
    env: { WEAVEC_CACHE_DIR: folder.path("cache") },
  });
  const { functionsProved, proofsReused } = JSON.parse(folder.text("stats.json"));
  const ledger = folder.has("a.json") && folder.text("a.json");
  return {
    output: { stderr, ledger, object: folder.bytes("a.o").toString("base64") },
    functionsProved,
    proofsReused,
  };
}

test.each([[[]], [["-fno-weavec-runtime", "-fweavec-ledger=a.json"]]])(
  "with the flags %j, no edit lets the cache change an object, a ledger or a message",
  async (flags: string[]) => {
    const folder = workspace();
    for (const [index, [name, [before, after]]] of Object.entries(EDITS).entries()) {
      expect(SOURCE).toContain(before);
      // A unit that was seen before would be reused whole, and would leave no history.
      await compile(folder, `${SOURCE}// ${index}`, ...flags);
      const edited = `\n${SOURCE.replace(before, after)}`;
      const cached = await compile(folder, edited, ...flags);
      const uncached = await compile(folder, edited, ...flags, "-fno-weavec-cache");
      expect(cached.output, name).toEqual(uncached.output);
      if (!/threads|stream|file/.test(name)) expect(cached.proofsReused, name).toBeGreaterThan(FUNCTIONS - 7);
    }
  },
  120_000,
);

test("only the edited function is proved again, and all are under other flags", async () => {
  const folder = workspace();
  const edited = SOURCE.replace(...EDITS["a function's own body"]);
  expect(await compile(folder, SOURCE)).toMatchObject({ functionsProved: FUNCTIONS, proofsReused: 0 });
  expect(await compile(folder, edited)).toMatchObject({ functionsProved: 1, proofsReused: FUNCTIONS - 1 });
  expect(await compile(folder, `\n${edited}`)).toMatchObject({ functionsProved: 0, proofsReused: FUNCTIONS });
  for (const flag of ["-fwrapv", "-fweavec-checks=report", "-fno-weavec-zero-init", "-funsigned-char"])
    expect(await compile(folder, edited, flag), flag).toMatchObject({ proofsReused: 0 });
});

test("a require level rejects the same in a function that is not proved again", async () => {
  const folder = workspace();
  const flag = "-fweavec-require=proven";
  await compile(folder, SOURCE, flag);
  const cached = await compile(folder, `\n${SOURCE}`, flag);
  expect(cached.output.stderr).toContain("[weavec::");
  expect(cached.proofsReused).toBe(FUNCTIONS);
  expect(cached.output).toEqual((await compile(folder, `\n${SOURCE}`, flag, "-fno-weavec-cache")).output);
});

test.each([[[]], [["--whole-program"]]])(
  "the analyser with %j reuses proofs too",
  async (flags: string[]) => {
    const folder = workspace();
    const analyse = async (source: string, ...extra: string[]) => {
      folder.write({ "a.c": source });
      const args = ["a.c", "--ledger=a.json", "--analysis-stats=stats.json", ...flags, ...extra];
      await folder.mustRun(WEAVEC, args, { env: { WEAVEC_CACHE_DIR: folder.path("cache") } });
      return folder.text("a.json");
    };
    const edited = SOURCE.replace(...EDITS["a function's own body"]);
    await analyse(SOURCE);
    const cached = await analyse(edited);
    // The other may be the one that leaks.
    expect(JSON.parse(folder.text("stats.json")).proofsReused).toBeGreaterThanOrEqual(FUNCTIONS - 2);
    expect(cached).toEqual(await analyse(edited, "--no-cache"));
  },
);
