// What every script needs to run other programs.
import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url)).replace(/\/$/, "");

/** Runs a program in the project's folder with our standard streams, and throws unless it succeeds. */
export function run(program, args, options = {}) {
  const { error, status, signal } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (error) throw new Error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) throw new Error(`${[program, ...args].join(" ")} failed (${signal ?? `exit ${status}`})`);
}

/** Asks from another folder, since csmith leaves a file behind even then. */
export function isInstalled(program) {
  return !spawnSync(program, ["--version"], { cwd: tmpdir(), stdio: "ignore" }).error;
}

/** Runs a script's body, and turns a failure into a message without a stack trace. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
