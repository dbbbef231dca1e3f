// Compares WeaveC with Clang on one of csmith's random programs, which have no undefined behaviour.
import { inFolder } from "../support/folder";
import { describeEnd, findings } from "../support/process";

const FLAGS = ["-I/usr/include/csmith", "-Wno-everything", "a.c"];

/** Some programs loop for ever, and their reference is given up on. */
const REFERENCE_SECONDS = 1;

/** Most programs are kept small, so that more are tried. Every tenth has csmith's own limits. */
function shapeOf(seed: number): string[] {
  if (seed % 10 === 0) return [];
  return ["--max-funcs", `${2 + (seed % 4)}`, "--max-block-depth", "4", "--max-array-len-per-dim", "5"];
}

/** What went wrong with this seed's program, or undefined if it does not end. */
export function checkSeed(seed: number): Promise<string[] | undefined> {
  return inFolder(async (folder) => {
    await folder.mustRun("csmith", ["--seed", `${seed}`, ...shapeOf(seed), "-o", "a.c"]);
    await folder.clang(...FLAGS);
    const expected = await folder.run("./a.out", [], { timeoutSeconds: REFERENCE_SECONDS });
    if (expected.status !== 0) return undefined;

    const problems: string[] = [];
    for (const level of ["-O0", "-O2"]) {
      const built = await folder.cc(level, "-fweavec-checks=verify", ...FLAGS);
      if (built.status !== 0) {
        const errors = findings(built.stderr).filter(({ severity }) => severity === "error");
        const causes = errors.map(({ line, message, id }) => `line ${line}: ${message} [${id}]`).join("; ");
        problems.push(`${level}: the build failed: ${causes || built.stderr}`);
        continue;
      }
      const ran = await folder.run("./a.out", [], { timeoutSeconds: 60 });
      if (ran.status !== 0 || ran.stdout !== expected.stdout)
        problems.push(`${level}: ${describeEnd(ran)}: ${ran.stdout}${ran.stderr}`);
    }
    return problems;
  });
}
