import { expect, test } from "vitest";
import { failedChecks, findings, workspace } from "../support";

const FILES = {
  "vendor/vendor.h": `#include <stdlib.h>
static inline void fill(char *bytes, int count) { while (count-- > 0) bytes[count] = 1; }
static inline int unused(int *number) { return *number; }
int doubtful(int *number, int a, int b) { if (a) free(number); return b ? *number : 0; }
`,
  "a.c": `#include <vendor.h>
int main(int argc, char **argv) { fill(malloc(8), 8 + argc); }
`,
};

test("a function of a system header is checked and listed, unless nothing uses it", async () => {
  const folder = workspace(FILES);
  const built = await folder.cc("-isystem", "vendor", "-O2", "-fweavec-ledger=ledger.json", "a.c");
  expect(built.status).toBe(0);
  expect(failedChecks((await folder.run("./a.out")).stderr)).toMatchObject([
    { file: "vendor/vendor.h", line: 2 },
  ]);
  const { functions } = JSON.parse(folder.text("ledger.json")).units[0];
  expect(functions.map(({ name }: { name: string }) => name).sort()).toEqual(["doubtful", "fill", "main"]);
});

test("only its warnings stay quiet", async () => {
  const folder = workspace(FILES);
  expect(findings((await folder.cc("-I", "vendor", "a.c")).stderr)).toMatchObject([
    { line: 2, severity: "warning" },
    { line: 4, severity: "warning" },
  ]);
  expect(await folder.cc("-isystem", "vendor", "a.c")).toMatchObject({ status: 0, stderr: "" });
});
