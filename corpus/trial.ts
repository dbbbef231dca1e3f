// Builds a project with its own build system and runs its own tests.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failedChecks, findings, run } from "../test/support/process";
import { COMPILERS, compilerNamed } from "./compilers";
import { linesCompiled } from "./lines";
import type { Compiler, Project } from "./projects";
import { record, regressions, sumLedgers } from "./ratchet";
import { Site } from "./site";

export interface TrialOptions {
  compiler: string;
  flags?: string;
  ratchet?: boolean;
  update?: boolean;
  compareConfigure?: boolean;
  countLines?: boolean;
  keep?: boolean;
}

/** What configure finds, less what only names the compiler. */
async function configure(site: Site, compiler: Compiler): Promise<string> {
  const { configure: recipe, configured } = site.project;
  if (recipe) await site.step("configure", recipe, compiler);
  if (!configured) return "";
  const found = await site.step("configured", `cat ${configured}`, compiler);
  return found
    .replaceAll(compiler.cxx, "CXX")
    .replaceAll(compiler.cc, "CC")
    .replaceAll(compiler.flags, "CFLAGS");
}

async function requireSame(ours: string, clangs: string, site: Site): Promise<void> {
  if (ours === clangs) return;
  const reference = site.logOf("configured-by-clang");
  writeFileSync(reference, clangs);
  throw new Error(
    `configure found other results than with Clang:\n${(await run("diff", [reference, "-"], { input: ours })).stdout}`,
  );
}

export async function tryProject(project: Project, options: TrialOptions): Promise<string> {
  const site = new Site(project, options.compiler);
  const ledgers = join(site.folder, "weavec-ledgers/");
  const readsLedgers = options.ratchet || options.update;
  const ledgerFlags = readsLedgers ? `-fweavec-ledger=${ledgers} -fno-weavec-summary` : "";
  const compiler = compilerNamed(options.compiler, `${options.flags ?? ""} ${ledgerFlags}`.trim());

  const compares = options.compareConfigure && project.configured;
  const reference = compares ? await configure(await site.unpack(), COMPILERS.clang) : undefined;
  await site.unpack();
  const sources = new Set(readdirSync(site.folder, { recursive: true, encoding: "utf8" }));
  mkdirSync(ledgers);
  const configured = await configure(site, compiler);
  if (reference !== undefined) await requireSame(configured, reference, site);
  const built = await site.step("build", project.build, compiler);
  const tested = await site.step("test", project.test, compiler);

  // A test suite may swallow a trap, and in report mode there is none.
  const failed = failedChecks(built + tested).map(
    ({ template, file, line }) => `${file}:${line}: ${template}`,
  );
  if (failed.length > 0)
    throw new Error(`checks failed, in ${site.folder}:\n${[...new Set(failed)].join("\n")}`);
  const warnings = findings(built + tested).map(
    ({ file, line, message, id }) => `\n${file}:${line}: ${message} [${id}]`,
  );
  let result = "built and tested";
  if (options.countLines) result += `; ${linesCompiled(site.folder)} lines`;
  if (readsLedgers) {
    const figures = sumLedgers(ledgers, site.folder, sources);
    if (options.update) record(project.name, figures);
    const worse = regressions(project.name, figures);
    if (worse.length > 0) throw new Error(`${worse.join("; ")}. If that is meant, run with --update.`);
    result += `; ${figures.sites} sites, ${figures.provenPercent}% proven, ${figures.unresolvedPercent}% unresolved`;
  }
  if (!options.keep) site.remove();
  return result + [...new Set(warnings)].join("");
}
