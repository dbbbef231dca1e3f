import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { builtFixture } from "./fixture";

const DONE = { status: 0, signal: null, stdout: "done\n", stderr: "" };

describe("the heap", () => {
  const folder = builtFixture("heap.c");
  test.each([
    ["marks the first and last byte of every size, and zeroes the block", "every_size"],
    ["keeps a gap between neighbours", "neighbours"],
    ["honours every alignment", "alignments"],
    ["keeps contents and marks through random resizing", "resizing"],
    ["grows and frees a huge block without touching it", "huge_growth"],
    ["returns null when exhausted", "exhaustion"],
    ["gives freed memory back", "memory_returns"],
    ["keeps an early freed block dead through long churn", "churn"],
    ["makes every freed block wait", "quarantine"],
    ["survives writes to freed blocks and gaps", "stray_writes"],
    ["reuses a block that was freed with a guard page in it", "guard_pages"],
    ["follows a pool's marks", "pools"],
    ["forgets marks on unmapping and remapping", "unmapping"],
  ])("%s", async (_, scenario) => {
    expect(await folder.run("./program", [scenario])).toEqual(DONE);
  });

  test("lies at random addresses, if the system randomises its own", async () => {
    const runs = await Promise.all([1, 2, 3, 4].map(() => folder.mustRun("./program", ["addresses"])));
    const randomised = readFileSync("/proc/sys/kernel/randomize_va_space", "utf8") !== "0\n";
    expect(new Set(runs.map(({ stdout }) => stdout)).size > 1).toBe(randomised);
  });
});

describe("threads", () => {
  const folder = builtFixture("threads.c");
  test.each([
    ["free each other's blocks", "freeing_each_others_blocks"],
    ["may be allocating during a fork", "forking"],
    ["leave nothing behind", "short_lived"],
  ])("%s", async (_, scenario) => {
    expect(await folder.run("./program", [scenario])).toEqual(DONE);
  });
});
