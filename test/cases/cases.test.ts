import { relative } from "node:path";
import { test } from "vitest";
import { findCases } from "../support/cases/markers";
import { checkCase } from "../support/cases/runner";

for (const file of findCases(__dirname))
  test.concurrent(relative(__dirname, file), async ({ expect }) => {
    expect(await checkCase(file)).toEqual([]);
  });
