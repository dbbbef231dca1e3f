import { expect, test } from "vitest";
import { workspace } from "../support";
import { failedChecks } from "../support/process";
import { EXTREMES } from "./extremes";

// Deep enough to overflow a recursive walk, yet quick. `npm run bench -- extremes` has the costs.
test.each(Object.entries(EXTREMES))("%s compiles and runs", async (_, { size, source }) => {
  const folder = workspace({ "a.c": source(Math.min(size, 3_000)) });
  expect((await folder.build("-fweavec-checks=verify", "a.c")).stderr).not.toContain("weavec");
  expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
});

const HUGE = `#include <stdlib.h>
static int global[4];
static void drop(int *p) { free(p); }
static void keep(int *p) {}
static void (*finish)(int *) = drop;
int huge(int *p, int bug) {
  int s = 0, local[4] = {0}, *volatile block = calloc(4, sizeof *block), *volatile in = local;
  if (bug == 1) s += block[bug + 3];
  if (bug == 2) s += (local + 1)[bug + 1];
  if (bug == 3) s += in[bug + 1];
  if (bug == 4) (global + 1)[bug - 1] = 1;
  if (bug == 5) block[bug + 3] = 1;
  free(block);
  if (bug == 6) s += *block;
  if (bug == 7) free(block);
  if (bug == 8) { s += p[1]; free(p); s += p[1]; }
  finish = bug ? keep : keep;
${"  s += p[s & 1] + p[1] + global[s];\n".repeat(6_000)}  return s;
}
int main(int argc, char **argv) {
  int *p = calloc(2, sizeof *p), *neighbour = calloc(4, sizeof *p);
  int s = huge(p, atoi(argv[1]));
  finish(p);
  return s + *p + *neighbour;
}
`;

test("a function that is too large to analyse keeps its guards, and a small frame", async () => {
  const folder = workspace({ "a.c": HUGE });
  const built = await folder.build(
    "-fstack-usage",
    "-fweavec-ledger=ledger.json",
    "-fno-weavec-summary",
    "a.c",
  );
  expect(built.stderr).not.toContain("error");
  expect(JSON.parse(folder.text("ledger.json")).summary.overBudget).toEqual(["huge"]);
  expect(Number(/:huge\t(\d+)/.exec(folder.text("a.su"))?.[1])).toBeLessThan(1024);
  expect(await folder.run("./a.out", ["0"])).toMatchObject({ status: 0, stderr: "" });
  const stops = [];
  for (let bug = 1; bug <= 8; bug++)
    for (const { template, line } of failedChecks((await folder.run("./a.out", [`${bug}`])).stderr))
      stops.push(`${template} ${line}`);
  expect(stops).toEqual([
    "object 8",
    "span 9",
    "object 10",
    "span 11",
    "object 12",
    "live 14",
    "release 15",
    "live 16",
  ]);
});
