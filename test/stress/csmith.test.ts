import { expect, test } from "vitest";
import { checkSeed } from "./csmith";

test.for([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
  "csmith's program %i behaves as with Clang",
  async (seed, { skip }) => {
    const problems = await checkSeed(seed);
    skip(problems === undefined, "it does not end");
    expect(problems).toEqual([]);
  },
);
