// The runner must fail the cases that deserve it, or a passing case would mean nothing.
import { expect, test } from "vitest";
import { workspace } from "../support";
import { checkCase } from "../support/cases/runner";

const reading = (index: string, marker: string) =>
  `int table[4];\nint main(int argc, char **argv) {\n  return table[${index}]; ${marker}\n}\n`;

test.each([
  ["no expectation", reading("argc", ""), "expects nothing"],
  ["a misspelt marker", reading("argc", "// TRAPS: index"), "unknown marker TRAPS"],
  ["a trap that does not happen", reading("argc", "// TRAP: index"), "expected a trap"],
  ["another check's trap", reading("argc + 3", "// TRAP: nonnull"), "a.c:3: unexpected failed index check"],
  ["an unmarked trap", `// CLEAN\n${reading("argc + 3", "")}`, "expected no trap"],
  ["an unmarked error", `// CLEAN\n${reading("4", "")}`, "a.c:4: unexpected error"],
  ["an unmarked warning", `// CLEAN\n${reading("argc > 9 ? table[4] : 0", "")}`, "unexpected warning"],
  ["another finding", reading("4", "// BUG: null-dereference"), "a.c:3: unexpected error"],
  ["a missing finding", reading("argc", "// BUG: out-of-bounds"), "a.c:3: expected out-of-bounds"],
  ["another outcome", reading("argc", "// PROVEN: spatial"), "expected PROVEN spatial, found checked"],
  ["another count", `// EXPECT-LEDGER: /summary/errors > 0\n${reading("argc", "")}`, "found 0"],
  [
    "other behaviour than Clang's",
    "// CLEAN\nint main(void) { return\n#ifdef __OPTIMIZE__\n1 +\n#endif\n0; }\n",
    "with Clang",
  ],
])("%s fails a case", async (_, source, problem) => {
  const problems = await checkCase(workspace({ "a.c": source }).path("a.c"));
  expect(problems.join("\n")).toContain(problem);
});
