// Sources of the shapes that break compilers, at any size. Each is a program that exits with 0.

const repeat = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

/** `body` may use the pointer `p` to eight zeros, the unknown `n`, which is 1, and the sum `s`. */
const program = (body: string, before = ""): string => `#include <stdlib.h>
${before}
unsigned work(unsigned *p, unsigned n) {
  unsigned s = 0;
${body}
  return s;
}
int main(int argc, char **argv) {
  unsigned *p = calloc(8, sizeof *p);
  if (p) work(p, argc);
  free(p);
  return 0;
}
`;

export interface Extreme {
  /** As large as generated code gets, or as Clang's own limits allow. */
  size: number;
  /** With optimisation, Clang's own time grows with the square of some shapes. This keeps it to seconds. */
  optimisedSize?: number;
  source: (size: number) => string;
}

export const EXTREMES: Record<string, Extreme> = {
  "computed indexes": {
    size: 100_000,
    optimisedSize: 5_000,
    source: (size) => program(repeat(size, (i) => `s += p[(s + ${i}) & 7];`)),
  },
  "fixed offsets": {
    size: 100_000,
    optimisedSize: 5_000,
    source: (size) => program(repeat(size, (i) => `s += p[${i % 8}];`)),
  },
  arithmetic: {
    size: 100_000,
    optimisedSize: 500,
    source: (size) => program(repeat(size, (i) => `s = s * 31 + n + ${i};`)),
  },
  branches: {
    size: 20_000,
    optimisedSize: 5_000,
    source: (size) => program(repeat(size, (i) => `if (s < n + ${i}) s += p[${i % 8}];`)),
  },
  switch: {
    size: 10_000,
    source: (size) =>
      program(`switch (n) {\n${repeat(size, (i) => `case ${i}: s = p[${i % 8}] + ${i}; break;`)}\n}`),
  },
  "else if": {
    size: 5_000,
    source: (size) => program(`${repeat(size, (i) => `if (n == ${i}) s = p[${i % 8}] + ${i}; else`)} s = 1;`),
  },
  "long expression": {
    size: 10_000,
    source: (size) => program(`s = ${repeat(size, (i) => `p[${i % 8}] +`)} n;`),
  },
  "long condition": {
    size: 5_000,
    optimisedSize: 2_500,
    source: (size) => program(`s = ${repeat(size, (i) => `p[${i % 8}] == ${i + 1} ||`)} n;`),
  },
  "nested loops": {
    size: 200,
    source: (size) =>
      program(
        `${repeat(size, (i) => `for (unsigned i${i} = 0; i${i} < n; i${i}++) { s += p[i${i}];`)}${"}".repeat(size)}`,
      ),
  },
  "nested subscripts": {
    size: 200,
    source: (size) => program(`s = ${"p[".repeat(size)}n${"]".repeat(size)};`),
  },
  "state machine": {
    size: 3_000,
    source: (size) =>
      program(
        `${repeat(size, (i) => `l${i}: if (++s > 99) return s; if (p[s & 7]) goto l${(i * 7919) % size};`)}`,
      ),
  },
  locals: {
    size: 5_000,
    optimisedSize: 2_500,
    source: (size) =>
      program(
        `${repeat(size, (i) => `unsigned *v${i} = p; if (n > ${i}) v${i}++;`)}\n${repeat(size, (i) => `s += *v${i};`)}`,
      ),
  },
  "escaping arrays": {
    size: 2_000,
    source: (size) =>
      program(
        repeat(size, (i) => `unsigned a${i}[2] = {0}; s += get(a${i}, n); if (s) return s;`),
        "__attribute__((noinline)) static unsigned get(unsigned *a, unsigned i) { return a[i]; }",
      ),
  },
  allocations: {
    size: 2_000,
    optimisedSize: 200,
    source: (size) =>
      program(
        `${repeat(size, (i) => `char *b${i} = 0;`)}
${repeat(size, (i) => `if (!(b${i} = malloc(n))) goto out; *b${i} = 1;`)}
out:;
${repeat(size, (i) => `free(b${i});`)}`,
      ),
  },
  "jumps out of scopes": {
    size: 2_000,
    optimisedSize: 200,
    source: (size) =>
      program(`{\n${repeat(size, (i) => `unsigned a${i}[1] = {0}; if (a${i}[n - 1]) goto out;`)}\n}\nout:;`),
  },
  fields: {
    size: 2_000,
    optimisedSize: 500,
    source: (size) =>
      program(
        `static struct s all;\n${repeat(size, (i) => `all.p${i} = malloc(n); all.n${i} = n;`)}`,
        `struct s {${repeat(size, (i) => `char *p${i}; int n${i};`)}};`,
      ),
  },
  "one line": {
    size: 30_000,
    optimisedSize: 5_000,
    source: (size) =>
      `${program("")}int last(int n) { int a[] = {${repeat(size, (i) => `n + ${i},`).replaceAll("\n", "")}}; return a[n]; }`,
  },
  "long literal": {
    size: 1_000_000,
    source: (size) =>
      program(`const char *text = "${"x".repeat(size)}";\n${repeat(1_000, (i) => `s += text[${i}];`)}`),
  },
  "call chain": {
    size: 10_000,
    source: (size) =>
      program(
        `s = f${size}(p);`,
        `static unsigned f0(unsigned *p) { return *p; }
${repeat(size, (i) => `static unsigned f${i + 1}(unsigned *p) { return p[1] + f${i}(p); }`)}`,
      ),
  },
  "byte initialiser": {
    size: 1_000_000,
    source: (size) =>
      program("s = bytes[n];", `const unsigned char bytes[] = {${repeat(size, (i) => `${i % 251},`)}};`),
  },
  "table initialiser": {
    size: 50_000,
    source: (size) =>
      program(
        "s = rows[n].name[0] + rows[n].get(p);",
        `static unsigned get(unsigned *p) { return *p; }
struct { const char *name; unsigned (*get)(unsigned *); } rows[] = {${repeat(size, (i) => `{"row ${i}", get},`)}};`,
      ),
  },
};
