// npm run inject -- --help. Puts bugs into the pinned projects, and counts those reported and stopped.
import { program } from "commander";
import { prepareUnits } from "../analysis";
import { selectProjects } from "../projects";
import { apply, batches, editsRelease, TUNING, UNTUNED } from "./bugs";
import { whenReported } from "./reported";
import { whenRun } from "./stopped";
import { publish, type Result, table } from "./table";

interface Options {
  run: boolean;
  peers?: boolean;
  untuned?: boolean;
  publish?: boolean;
  keep?: boolean;
}

async function main(
  names: string[],
  { run, peers = false, untuned = false, ...options }: Options,
): Promise<void> {
  if (options.publish && names.length > 0)
    throw new Error("--publish takes no projects: it measures them all");
  const results: Result[] = [];
  for (const project of selectProjects(names.length > 0 ? names : [untuned ? "all" : "core"])) {
    const chosen = (untuned ? UNTUNED : TUNING).filter((bug) => bug.project === project.name);
    for (const [batch, bugs] of batches(chosen)) {
      const site = await prepareUnits(project, project.units?.prepare, batch);
      for (const bug of bugs) apply(site.folder, bug);
      const reported = await whenReported(site, bugs, peers);
      if (!options.keep) site.remove();
      const ran = run && editsRelease(bugs[0]) ? await whenRun(project, bugs) : [];
      bugs.forEach((bug, index) => {
        const verdicts = [...reported[index], ...ran.slice(index, index + 1)];
        results.push({ bug, verdicts });
        console.log(
          `${project.name} ${bug.file}:${bug.at} ${bug.edit} ${bug.patch ?? "edit"}: ${verdicts.join(", ")}`,
        );
      });
    }
  }
  console.log(`\n${table(results, peers)}`);
  if (options.publish) publish(table(results, peers));
  const count = (verdict: string): number =>
    results.filter(({ verdicts }) => verdicts.includes(verdict)).length;
  if (run) console.log(`Run by the tests: ${count("stopped")} stopped, ${count("NOT STOPPED")} not stopped`);
  process.exitCode = count("NOT STOPPED") > 0 ? 1 : 0;
}

program
  .name("npm run inject --")
  .description(
    "Injects the bugs that corpus/inject lists, and says when each is reported and whether it is stopped.",
  )
  .argument("[projects...]", "names of projects or sets (default: core, or all with --untuned)")
  .option("--no-run", "only analyse")
  .option("--peers", "also run clang --analyze and gcc -fanalyzer")
  .option("--keep", "keep the edited sources and the analyser's output in corpus/.work")
  .option("--untuned", "take the half that is never tuned on, and not the other")
  .addOption(
    program
      .createOption("--publish", "write the untuned half's table to docs/reference/ownership.md")
      .implies({ untuned: true, peers: true, run: false }),
  )
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
