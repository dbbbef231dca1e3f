// npm run corpus -- --help
import { program } from "commander";
import { COMPILERS } from "./compilers";
import { checkIdentity } from "./identity";
import { selectProjects } from "./projects";
import { type TrialOptions, tryProject } from "./trial";

async function main(names: string[], options: TrialOptions & { identity?: boolean }): Promise<void> {
  const projects = selectProjects(names);
  let failed = 0;
  for (const project of projects) {
    const start = Date.now();
    const [verdict, text] = await (options.identity
      ? checkIdentity(project)
      : tryProject(project, options)
    ).then(
      (result) => ["ok", result],
      (error: Error) => ["FAIL", error.message],
    );
    if (verdict !== "ok") failed++;
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log(`${verdict} ${project.name} (${seconds} s): ${text.replaceAll("\n", "\n    ")}`);
  }
  console.log(`corpus: ${projects.length - failed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}

program
  .name("npm run corpus --")
  .description("Fetches, builds and tests pinned projects.")
  .argument("[projects...]", "names of projects, or the sets quick, core, extended and all", ["core"])
  .option("-c, --compiler <name>", Object.keys(COMPILERS).join(", "), "weavec")
  .option("--flags <flags>", "more flags, after the compiler's own")
  .option("--ratchet", "fail if the ledgers are worse than corpus/expected.json")
  .option("--update", "write the ledgers' figures to corpus/expected.json")
  .option("--compare-configure", "fail if configure finds other results than with Clang")
  .option("--count-lines", "say how many lines of C were compiled")
  .option("--identity", "instead, check that with checks off every object is Clang's")
  .option("--keep", "keep the builds that pass in corpus/.work; those that fail always stay")
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
