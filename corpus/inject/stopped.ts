// Whether a bug is stopped when the project's tests reach it.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failedChecks } from "../../test/support/process";
import { compilerNamed } from "../compilers";
import type { Project } from "../projects";
import { Site } from "../site";
import { apply, type Bug } from "./bugs";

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

/** One build holds every bug, and each run of the project's tests switches one on. */
export async function whenRun(project: Project, bugs: Bug[]): Promise<string[]> {
  const site = await new Site(project, "injected").unpack();
  const [header, marker] = [join(site.folder, "injected.h"), join(site.folder, "injected.ran")];
  const variableOf = (bug: Bug): string => `INJECTED_${bugs.indexOf(bug)}`;
  writeFileSync(header, SWITCH);
  for (const bug of bugs) apply(site.folder, bug, `injected("${variableOf(bug)}")`);
  const compiler = compilerNamed("weavec", `-O0 -Wno-error=weavec -Wno-weavec -include ${header}`);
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
