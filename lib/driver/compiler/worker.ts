// A resident worker: takes one job at a time from launchers, until it is idle, outdated or worn.
import { rmSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { releaseAfterJob } from "../../pipeline/garbage";
import { markResident } from "../../pipeline/reuse/caching";
import { hasGrown, idleMilliseconds } from "../lifetime";
import { processAddon } from "../process-addon";

const POLL_MILLISECONDS = 500;

export type JobRunner = (commandLine: Buffer) => { status: number; reusable: boolean };

/** Gives a test of whether the file is still the one that is there now. */
function watchFile(path: string): () => boolean {
  const version = (): string => {
    const file = statSync(path, { throwIfNoEntry: false });
    return `${file?.ino} ${file?.mtimeMs}`;
  };
  const original = version();
  return () => version() === original;
}

export async function serve(socketPath: string, runJob: JobRunner): Promise<void> {
  const ownsSocket = watchFile(socketPath);
  const isCurrentBuild = watchFile(__filename);
  const stopListening = (): void => {
    if (ownsSocket()) rmSync(socketPath, { force: true });
  };
  process.on("exit", stopListening);
  processAddon.startServing();
  markResident();

  let idleUntil = Date.now() + idleMilliseconds();
  for (;;) {
    const commandLine = processAddon.awaitJob(POLL_MILLISECONDS);
    if (commandLine) {
      // Node remembers the working folder until it is asked to change it.
      process.chdir(".");
      const patience = idleMilliseconds();
      const { status, reusable } = runJob(commandLine);
      const retires = !reusable || hasGrown();
      // Before the result, so that the caller's next job does not wait on a worker that is leaving.
      if (retires) stopListening();
      processAddon.endJob(status);
      if (retires) return;
      releaseAfterJob();
      idleUntil = Date.now() + patience;
    } else if (Date.now() > idleUntil || !ownsSocket() || !isCurrentBuild()) {
      return;
    }
    // Finalizers and V8's own tasks run only when the event loop turns.
    await setImmediate();
  }
}
