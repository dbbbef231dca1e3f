// npm run held-out -- --help. Counts false warnings in projects that the analysis is never tuned on.
import { readFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { program } from "commander";
import { findings } from "../test/support/process";
import { analyse, prepareUnits } from "./analysis";
import { COMPILERS } from "./compilers";
import projects from "./held-out.json";
import { countLines } from "./lines";

/** The verdicts in the rows "| project | `file:line` | `id` | True. ..." of triage.md, by "project file:line id". */
function readVerdicts(): Map<string, string> {
  const row = /^\| (\S+) \| `(\S+)` \| `(\S+)` \| (True|False)\b/gm;
  const rows = readFileSync(join(__dirname, "triage.md"), "utf8").matchAll(row);
  return new Map([...rows].map(([, project, place, id, verdict]) => [`${project} ${place} ${id}`, verdict]));
}

async function main(names: string[]): Promise<void> {
  const verdicts = readVerdicts();
  const total = { lines: 0, True: 0, False: 0, Untriaged: 0, falseErrors: 0 };
  for (const project of projects.filter(({ name }) => names.includes(name))) {
    const site = await prepareUnits(project, project.units.prepare, "held-out");
    const sources = await site.step("sources", `echo ${project.units.sources}`, COMPILERS.clang);
    const lines = countLines(
      sources
        .trim()
        .split(" ")
        .map((source) => join(site.folder, source)),
    );
    total.lines += lines;
    console.log(`${project.name}: ${lines} lines`);
    const output = (await analyse(site, project.units, false)) + (await analyse(site, project.units, true));
    const found = new Map(
      findings(output).map((each) => [
        `${project.name} ${normalize(each.file)}:${each.line} ${each.id}`,
        each,
      ]),
    );
    for (const [key, { severity, message }] of found) {
      const verdict = (verdicts.get(key) ?? "Untriaged") as "True" | "False" | "Untriaged";
      total[verdict]++;
      if (verdict === "False" && severity === "error") total.falseErrors++;
      console.log(`  ${verdict} ${severity}: ${key}: ${message}`);
    }
    if ([...found.keys()].some((key) => !verdicts.has(key))) console.log(`  notes: ${site.logOf("*")}`);
    else site.remove();
  }
  console.log(
    `${total.lines} lines: ${total.True} true, ${total.False} false (${total.falseErrors} of them errors), ${total.Untriaged} untriaged`,
  );
  process.exitCode = total.Untriaged + total.falseErrors > 0 ? 1 : 0;
}

const NAMES = projects.map(({ name }) => name);
program
  .name("npm run held-out --")
  .description(
    "Analyses the projects of corpus/held-out.json, and looks each finding up in corpus/triage.md.",
  )
  .addArgument(program.createArgument("[projects...]").choices(NAMES).default(NAMES, "all"))
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
