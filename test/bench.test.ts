import { expect, test } from "vitest";
import { headlines } from "../bench/headline";
import { selectBenchmarks } from "../bench/workloads";

test("at most half of the workloads are tuned on", () => {
  const all = selectBenchmarks(["all"]);
  expect(all.length).toBeGreaterThanOrEqual(22);
  expect(selectBenchmarks(["tuned"]).length).toBeLessThanOrEqual(all.length / 2);
});

test("a headline counts a gain as 1, and gives the untuned and the timed workloads apart", () => {
  const workload = (seconds: number, isTimed: boolean) => {
    const result = (cpu: number) => {
      const cost = { cpu, wall: cpu, peakMiB: 1 };
      return { run: cost, build: isTimed ? cost : undefined, codeBytes: 1 };
    };
    return { clang: result(1), weavec: result(seconds), asan: result(3) };
  };
  const workloads = { lua: workload(8, true), "json-c": workload(0.5, false), bzip2: workload(4, false) };
  const rows = headlines({ workloads }).get("headline")?.replace(/ +/g, " ").split("\n");
  expect(rows?.slice(2)).toEqual([
    "| Run time, 3 programs | 3.17 | 8.00 | 3.00 | 3.00 |",
    "| Run time, the 2 not tuned on | 2.00 | 4.00 | 3.00 | 3.00 |",
    "| Peak memory, 3 programs | 1.00 | 1.00 | 1.00 | 1.00 |",
    "| Build time, 1 programs | 8.00 | 8.00 | 3.00 | 3.00 |",
  ]);
});
