import { writeSync } from "node:fs";

export function runCompiler(
  _args: readonly string[],
  _language: "c" | "c++",
): { status: number; reusable: boolean } {
  writeSync(2, "weavec-cc: error: the compiler is not built yet\n");
  return { status: 1, reusable: true };
}
