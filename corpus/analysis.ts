// Runs the analyser on a project's units, without building them.
import { createHash } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { mustRun } from "../test/support/process";
import { WEAVEC } from "../test/support/tools";
import { COMPILERS } from "./compilers";
import { CACHE } from "./fetch";
import type { Pinned, Units } from "./projects";
import { Site } from "./site";

/** Unpacks the project. What `prepare` makes is cached, since configuring costs more than the analysis. */
export async function prepareUnits<Source extends Pinned>(
  project: Source,
  prepare: string | undefined,
  label: string,
): Promise<Site<Source>> {
  const site = await new Site(project, label).unpack();
  if (!prepare) return site;
  const key = createHash("sha256").update(`${project.sha256} ${prepare}`).digest("hex").slice(0, 12);
  const cached = join(CACHE, `prepared-${project.name}-${key}.tar`);
  if (existsSync(cached)) await mustRun("tar", ["-xf", cached], { cwd: site.folder });
  else {
    await site.step("prepare", prepare, COMPILERS.clang);
    const partial = `${cached}.${process.pid}`;
    await mustRun("tar", ["-cf", partial, "."], { cwd: site.folder });
    renameSync(partial, cached);
  }
  return site;
}

/** Returns the findings that a build shows. Status 1 means that some are errors; any other failure throws. */
export async function analyse(
  site: Site<Pinned>,
  { sources, flags }: Units,
  wholeProgram: boolean,
): Promise<string> {
  const options = `-j1 -Wno-weavec-leak ${wholeProgram ? "--whole-program" : ""}`;
  const step = wholeProgram ? "whole-program" : "units";
  const output = await site.step(
    step,
    `"${WEAVEC}" ${options} ${sources} -- ${flags} || [ $? = 1 ]`,
    COMPILERS.clang,
  );
  // A file that Clang rejects has no findings, which must not pass for silence.
  if (/error: (?!.*\[weavec::)|error: .*unanalyzed-input/.test(output))
    throw new Error(`a file was not analysed: see ${site.logOf(step)}`);
  return output;
}
