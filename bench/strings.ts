// Times single string calls, which is where library guards show most.
import { join } from "node:path";
import { compilerNamed } from "../corpus/compilers";
import { inFolder } from "../test/support/folder";

const LENGTHS = [12, 2000];
const STRING_COMPILERS = ["clang", "asan", "weavec"];

/** Nanoseconds by call and length, then by compiler. */
export type StringCosts = Record<string, Record<string, number>>;

export function measureStrings(runs: number): Promise<StringCosts> {
  return inFolder(async (folder) => {
    for (const name of STRING_COMPILERS) {
      const { cc, flags } = compilerNamed(name);
      await folder.mustRun(cc, [...flags.split(" "), join(__dirname, "strings.c"), "-o", name]);
    }
    const costs: StringCosts = {};
    for (const length of LENGTHS)
      for (let round = 0; round < runs; round++)
        for (const name of STRING_COMPILERS) {
          const { stdout } = await folder.mustRun(`./${name}`, [`${length}`]);
          for (const [call, time] of stdout
            .trim()
            .split("\n")
            .map((line) => line.split(" "))) {
            const row = `\`${call}\`, ${length} characters`;
            costs[row] = { ...costs[row], [name]: Math.min(Number(time), costs[row]?.[name] ?? Infinity) };
          }
        }
    return costs;
  });
}
