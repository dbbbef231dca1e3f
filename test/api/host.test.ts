import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support";
import { untilGone } from "../workers/pool";

test("200 calls print nothing and leak no process, descriptor or memory", async () => {
  const host = join(__dirname, "many-calls.cjs");
  const { stdout, stderr } = await workspace().mustRun(process.execPath, ["--expose-gc", host]);
  const { before, after, ends, lastChild } = JSON.parse(stdout);
  expect(stderr).toBe("");
  expect(ends).toEqual({ done: 180, AbortError: 20 });
  expect({ ...after, heap: 0 }).toEqual({ ...before, heap: 0 });
  expect(after.listeners).toEqual([0, 0, 0, 0, 0, 0]);
  // Keeping only the sources of the calls would take 4 MB.
  expect(after.heap - before.heap).toBeLessThan(1_500_000);
  await untilGone(lastChild);
});
