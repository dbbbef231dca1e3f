// The library as users get it: the built bundle, through the package's main file.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Library from "../../lib/entries/api";

export const library: typeof Library = createRequire(__filename)("weavec");

export const SAFE = "int at(const int *values, int i) { return values[i]; }\n";
export const OVERFLOW = "int last(void) {\n  int values[4] = {0};\n  return values[4];\n}\n";

/** The processes that this one has started and not yet reaped. */
export function children(): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/status`, "utf8").includes(`\nPPid:\t${process.pid}\n`);
      } catch {
        return false;
      }
    });
}
