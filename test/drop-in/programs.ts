// Small programs that show whether a build kept its checks.
import { expect } from "vitest";
import { type Folder, failedChecks, trapped } from "../support";

/** Correct without arguments; with one, line 4 writes past a heap block. */
export const OVERFLOWS = `void *malloc(__typeof__(sizeof 0));
int main(int argc, char **argv) {
  volatile char *block = malloc(8);
  block[6 + argc] = argv != 0;
  return 0;
}
`;

/** Line 4 is an error in every build. */
export const CERTAIN_BUG = `int last(void) {
  int table[4] = {0};
  int count = 4;
  return table[count];
}
`;

/** Checks that a program runs, and that given an argument it is stopped at `line`. */
export async function expectProtected(folder: Folder, program = "./a.out", line = 4): Promise<void> {
  await folder.mustRun(program);
  const outcome = await folder.run(program, ["overflow"]);
  expect(trapped(outcome), outcome.stderr).toBe(true);
  expect(failedChecks(outcome.stderr)).toMatchObject([{ line }]);
}
