// A project's unpacked source, and the recipes that are run in it.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeEnd, run } from "../test/support/process";
import { unpack } from "./fetch";
import { type Compiler, type Pinned, type Project, recipeEnvironment } from "./projects";

const WORK = process.env.WEAVEC_CORPUS_WORK ?? join(__dirname, ".work");
const STEP_SECONDS = 1800;

export class Site<Source extends Pinned = Project> {
  readonly folder: string;

  constructor(
    readonly project: Source,
    label: string,
  ) {
    this.folder = join(WORK, `${project.name}-${label}`);
  }

  async unpack(): Promise<this> {
    await unpack(this.project, this.folder);
    return this;
  }

  logOf(step: string): string {
    return join(this.folder, `weavec-${step}.log`);
  }

  /** Runs a recipe and returns its output. A file takes that output, so a stray server cannot hold us up. */
  async step(step: string, recipe: string, compiler: Compiler, env: NodeJS.ProcessEnv = {}): Promise<string> {
    const log = this.logOf(step);
    const outcome = await run(
      "timeout",
      [`${STEP_SECONDS}`, "bash", "-o", "pipefail", "-c", `exec >"$0" 2>&1\n${recipe}`, log],
      { cwd: this.folder, env: { ...recipeEnvironment(compiler), ...env } },
    );
    const output = readFileSync(log, "utf8");
    if (outcome.status === 0) return output;
    const end = output.trimEnd().split("\n").slice(-20).join("\n");
    throw new Error(`${step} failed (${describeEnd(outcome)}); all of the output is in ${log}\n${end}`);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
