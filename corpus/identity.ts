// With checks off, deferring code generation must change nothing: each object is Clang's, byte for byte.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mustRun } from "../test/support/process";
import { AS_WEAVEC, CLANG, WEAVEC_CC } from "../test/support/tools";
import { COMPILERS } from "./compilers";
import type { Project } from "./projects";
import { Site } from "./site";

const CONFIGURATIONS = [["-O2"], ["-O0", "-g"], ["-O2", "-flto=thin"]];

export async function checkIdentity(project: Project): Promise<string> {
  if (!project.units) return "no units listed";
  const { prepare, sources, flags } = project.units;
  const site = await new Site(project, "identity").unpack();
  if (prepare) await site.step("prepare", prepare, COMPILERS.clang);
  const units = (await site.step("list", `ls ${sources}`, COMPILERS.clang)).trim().split("\n");
  const objectFrom = async (compiler: string, args: string[]): Promise<Buffer> => {
    await mustRun(compiler, [...args, "-o", "unit.o"], { cwd: site.folder });
    return readFileSync(join(site.folder, "unit.o"));
  };

  const different: string[] = [];
  for (const unit of units)
    for (const configuration of CONFIGURATIONS) {
      const args = [...configuration, ...(flags.match(/\S+/g) ?? []), "-c", unit];
      const ours = await objectFrom(WEAVEC_CC, ["-fweavec-checks=none", ...args]);
      if (!ours.equals(await objectFrom(CLANG, [...AS_WEAVEC, ...args]))) different.push(args.join(" "));
    }
  if (different.length > 0)
    throw new Error(`objects differ from Clang's, in ${site.folder}:\n${different.join("\n")}`);
  site.remove();
  return `${units.length} units are identical in ${CONFIGURATIONS.length} configurations`;
}
