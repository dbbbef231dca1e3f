// A private pool of resident workers, and ways to watch it.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { onTestFinished, vi } from "vitest";
import { type Files, type Folder, type Outcome, WEAVEC_CC, workspace } from "../support";

export const SOURCE = "int at(const int *values, int i) { return values[i]; }\n";

export function isAlive(pid: number): boolean {
  try {
    return !/^State:\tZ/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

export function untilGone(pid: number): Promise<boolean> {
  return vi.waitUntil(() => !isAlive(pid), { timeout: 60_000 });
}

/** A compile that has opened its output and is waiting to read a header. */
export interface StalledCompile {
  launcher: ChildProcess;
  header: FileHandle;
  ended: Promise<{ status: number | null; signal: string | null; stderr: string }>;
}

export class Pool {
  readonly folder: Folder;
  readonly env: NodeJS.ProcessEnv;

  constructor(files: Files = {}) {
    this.folder = workspace({ "a.c": SOURCE, ...files });
    this.env = {
      WEAVEC_WORKERS: undefined,
      WEAVEC_WORKER_DIR: this.folder.path("pool"),
      WEAVEC_WORKER_LOG: this.folder.path("jobs.log"),
      WEAVEC_CC,
    };
  }

  /** The worker of each job so far. A job that ran one-shot has none. */
  get workers(): number[] {
    const log = this.folder.path("jobs.log");
    const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
    return lines.map((line) => Number.parseInt(line, 10));
  }

  /** Runs a shell script in which `cc` is weavec-cc. */
  shell(script: string, env: NodeJS.ProcessEnv = {}): Promise<Outcome> {
    const withCompiler = `cc() { "$WEAVEC_CC" "$@"; }\n${script}`;
    return this.folder.run("bash", ["-c", withCompiler], { env: { ...this.env, ...env } });
  }

  async mustRun(script: string, env: NodeJS.ProcessEnv = {}): Promise<string> {
    const { status, stdout, stderr } = await this.shell(`set -e\n${script}`, env);
    if (status !== 0) throw new Error(`${script}\n${stdout}${stderr}`);
    return stdout;
  }

  async stall(name: string, env: NodeJS.ProcessEnv = {}): Promise<StalledCompile> {
    this.folder.write({ [`${name}.c`]: `#include "${name}.h"\n${SOURCE}` });
    execFileSync("mkfifo", [this.folder.path(`${name}.h`)]);
    const launcher = spawn(WEAVEC_CC, ["-c", `${name}.c`], {
      cwd: this.folder.root,
      env: { ...process.env, ...this.env, ...env },
    });
    let stderr = "";
    launcher.stderr.on("data", (text) => {
      stderr += text;
    });
    const ended: StalledCompile["ended"] = new Promise((resolve) =>
      launcher.on("close", (status, signal) => resolve({ status, signal, stderr })),
    );
    const header = await open(this.folder.path(`${name}.h`), "w");
    onTestFinished(() => header.close());
    return { launcher, header, ended };
  }
}
