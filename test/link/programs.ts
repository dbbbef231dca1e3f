// Small programs whose bugs no single unit shows.
import { type Folder, findings, type Outcome } from "../support";

export const OVERFLOW = {
  "fill.c": "void fill(int *p, int n) {\n  for (int i = 0; i < n; i++) p[i] = i;\n}\n",
  "main.c": "void fill(int *p, int n);\nint main(void) {\n  int a[4];\n  fill(a, 5);\n  return a[0];\n}\n",
  "good.c": "void fill(int *p, int n);\nint main(void) {\n  int a[4];\n  fill(a, 4);\n  return a[0];\n}\n",
};
export const OVERFLOW_FOUND = ["main.c:4 error out-of-bounds"];

export const USE_AFTER_FREE = {
  "drop.c": "#include <stdlib.h>\nvoid drop(int *p) { free(p); }\n",
  "use.c": `#include <stdlib.h>
void drop(int *p);
int main(void) {
  int *p = calloc(1, sizeof *p);
  if (!p) return 1;
  drop(p);
  return *p;
}
`,
};
export const USE_AFTER_FREE_FOUND = ["use.c:7 error use-after-free"];

export function found({ stderr }: Outcome): string[] {
  return findings(stderr).map(({ file, line, severity, id }) => `${file}:${line} ${severity} ${id}`);
}

export function json(folder: Folder, name: string) {
  return JSON.parse(folder.text(name));
}
