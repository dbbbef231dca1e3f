// npm run inject -- --help. Puts lifetime bugs into the pinned projects, and counts those reported and stopped.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { program } from "commander";
import { failedChecks, findings } from "../test/support/process";
import { WEAVEC } from "../test/support/tools";
import { COMPILERS, compilerNamed } from "./compilers";
import listed from "./injected.json";
import { type Project, selectProjects } from "./projects";
import { Site } from "./site";

/** An edit of the statement on the line `release`. Every line keeps its number. */
interface Bug {
  project: string;
  file: string;
  release: number;
  /** Run it twice; move it before the statement on `line`; or delete the `return` on `line` that follows it. */
  edit: string;
  line?: number;
}

const BUGS: Bug[] = listed;
const LENIENT = "-O0 -Wno-error=weavec";

/** Says whether a bug is switched on, and leaves a file behind when one is. It is C89, and needs no header. */
const SWITCH = `#ifndef __ASSEMBLER__
extern char *injected_getenv(const char *) __asm__("getenv");
extern int injected_creat(const char *, unsigned) __asm__("creat");
static __attribute__((unused)) int injected(const char *name) {
  static int marked;
  const char *marker = injected_getenv(name);
  if (marker && !marked) marked = injected_creat(marker, 0600) >= 0;
  return marker != 0;
}
#endif
`;

function variableOf(bug: Bug): string {
  return `INJECTED_${BUGS.indexOf(bug)}`;
}

function apply(site: Site, bug: Bug, switched: boolean): void {
  const path = join(site.folder, bug.file);
  const lines = readFileSync(path, "latin1").split("\n");
  const [release, other] = [bug.release - 1, (bug.line ?? bug.release) - 1];
  const on = switched ? `injected("${variableOf(bug)}")` : "1";
  const statement = lines[release].trim();
  if (bug.edit === "repeat") lines[release] = `{ if (${on}) { ${statement} } ${statement} }`;
  else if (bug.edit === "fall-through") lines[other] = `if (!${on}) { ${lines[other].trim()} }`;
  else {
    lines[release] = `if (!${on}) { ${statement} }`;
    lines[other] = `if (${on}) { ${statement} } ${lines[other]}`;
  }
  writeFileSync(path, lines.join("\n"), "latin1");
}

/** A finding is at its line if it is on the faulting line or, where only the release is known, its notes name that. */
function names(output: string, { file, release, edit, line }: Bug): boolean {
  if (edit === "fall-through") return new RegExp(`${basename(file)}:${release}:\\d+: note: `).test(output);
  return findings(output).some(
    (found) => basename(found.file) === basename(file) && found.line === (line ?? release),
  );
}

async function whenReported(project: Project, bugs: Bug[]): Promise<string[]> {
  const site = await new Site(project, "injected").unpack();
  const { prepare, sources, flags = "" } = project.units ?? {};
  if (prepare) await site.step("prepare", prepare, COMPILERS.clang);
  for (const bug of bugs) apply(site, bug, false);
  const compiler = compilerNamed("weavec", `${LENIENT} ${flags}`);
  const files = [...new Set(bugs.map(({ file }) => file))].join(" ");
  const compiled = await site.step("compile", `$CC $CFLAGS -fsyntax-only ${files}`, compiler);
  const missed = bugs.some((bug) => !names(compiled, bug));
  const whole = `"${WEAVEC}" --whole-program -Wno-weavec-leak -Wno-error=weavec ${sources} -- ${flags}`;
  const linked = missed && sources ? await site.step("link", whole, compiler) : "";
  site.remove();
  return bugs.map((bug) => (names(compiled, bug) ? "compile" : names(linked, bug) ? "link" : "missed"));
}

/** One build holds every bug, and each run of the project's tests switches one on. */
async function whenRun(project: Project, bugs: Bug[]): Promise<string[]> {
  const site = await new Site(project, "injected").unpack();
  const [header, marker] = [join(site.folder, "injected.h"), join(site.folder, "injected.ran")];
  writeFileSync(header, SWITCH);
  for (const bug of bugs) apply(site, bug, true);
  const compiler = compilerNamed("weavec", `${LENIENT} -Wno-weavec -include ${header}`);
  await site.step("build", [project.configure ?? ":", project.build].join("\n"), compiler);
  const verdicts: string[] = [];
  for (const bug of bugs) {
    rmSync(marker, { force: true });
    const output = await site.step("test", `(${project.test}) || :`, compiler, { [variableOf(bug)]: marker });
    verdicts.push(
      failedChecks(output).length > 0 ? "stopped" : existsSync(marker) ? "NOT STOPPED" : "not executed",
    );
  }
  site.remove();
  return verdicts;
}

async function main(chosen: string[], { run }: { run: boolean }): Promise<void> {
  const counts = new Map<string, number>();
  for (const project of selectProjects(chosen)) {
    const bugs = BUGS.filter((bug) => bug.project === project.name);
    if (bugs.length === 0) continue;
    const reported = await whenReported(project, bugs);
    const ran = run ? await whenRun(project, bugs) : [];
    bugs.forEach(({ file, release, edit }, index) => {
      const verdicts = [reported[index], ...ran.slice(index, index + 1)];
      for (const verdict of verdicts) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
      console.log(`${project.name} ${file}:${release} ${edit}: ${verdicts.join(", ")}`);
    });
  }
  console.log([...counts].map(([verdict, count]) => `${verdict}: ${count}`).join("; "));
  process.exitCode = counts.has("NOT STOPPED") ? 1 : 0;
}

program
  .name("npm run inject --")
  .description(
    "Injects the bugs of corpus/injected.json, and says when each is reported and whether it is stopped.",
  )
  .argument("[projects...]", "names of projects", ["core"])
  .option("--no-run", "only compile")
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
