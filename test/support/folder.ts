import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { mustRun, type Outcome, type RunOptions, run } from "./process";
import { CLANG, WEAVEC, WEAVEC_CC } from "./tools";

export type Files = Record<string, string | Uint8Array>;

/** A temporary folder to compile and run in. Names are relative to it. */
export class Folder {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "weavec-test-")));

  path(name: string): string {
    return resolve(this.root, name);
  }

  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
    return this;
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  bytes(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  text(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  run(program: string, args: readonly string[] = [], options: RunOptions = {}): Promise<Outcome> {
    return run(program, args, { cwd: this.root, timeoutSeconds: 240, ...options });
  }

  mustRun(program: string, args: readonly string[] = [], options: RunOptions = {}): Promise<Outcome> {
    return mustRun(program, args, { cwd: this.root, timeoutSeconds: 240, ...options });
  }

  /** Runs weavec-cc, which may fail. */
  cc(...args: string[]): Promise<Outcome> {
    return this.run(WEAVEC_CC, args);
  }

  /** Runs weavec-cc, which must succeed. */
  build(...args: string[]): Promise<Outcome> {
    return this.mustRun(WEAVEC_CC, args);
  }

  /** Runs plain Clang, which must succeed. */
  clang(...args: string[]): Promise<Outcome> {
    return this.mustRun(CLANG, args);
  }

  /** Runs the analyser, which may fail. */
  weavec(...args: string[]): Promise<Outcome> {
    return this.run(WEAVEC, args);
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** Lends `use` a new folder, and removes it afterwards. */
export async function inFolder<T>(use: (folder: Folder) => Promise<T>): Promise<T> {
  const folder = new Folder();
  try {
    return await use(folder);
  } finally {
    folder.remove();
  }
}
