// A large program gets fewer paths, rounds and calls than any case does. Here the cases become part of one.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OWNERSHIP_LIMITS } from "../../lib/support/limits";
import { findings, ROOT, workspace } from "../support";

const FOLDERS = ["temporal", "release", "lifetime", "slots", "paths"];
const STORES = "*p = 0;".repeat(OWNERSHIP_LIMITS.smallProgram);

/** What only a small program can afford to find. */
const LOST = [
  "lifetime/escapes.c:28 lifetime-too-short",
  "lifetime/escapes.c:37 lifetime-too-short",
  "paths/null.c:67 null-dereference",
];

test("in a large program the cases get no new finding, and lose only the listed ones", async () => {
  const folder = workspace({ "padding.h": `void padding(volatile int *p) { ${STORES} }\n` });
  const sources = FOLDERS.flatMap((name) =>
    readdirSync(join(ROOT, "test/cases", name)).map((file) => join(ROOT, "test/cases", name, file)),
  ).filter((file) => file.endsWith(".c"));
  const found = async (...flags: string[]) => {
    const { stderr } = await folder.cc("-fsyntax-only", "-Wno-error=weavec", ...flags, ...sources);
    return findings(stderr).map(({ file, line, id }) => `${file.split("/cases/")[1]}:${line} ${id}`);
  };
  const [small, large] = [await found(), await found("-include", "padding.h")];
  expect(small.length).toBeGreaterThan(50);
  expect(large.filter((each) => !small.includes(each))).toEqual([]);
  expect(small.filter((each) => !large.includes(each))).toEqual(LOST);
});
