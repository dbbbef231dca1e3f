// A job process: runs what its pool sends, one job at a time, and ends when the pool lets go of it.

import type { JobContext, JobReply, JobRequest } from "../driver/jobs/messages";
import { type JobName, jobs } from "../driver/jobs/table";
import { hasGrown } from "../driver/lifetime";
import { processAddon } from "../driver/process-addon";
import { keepFolderNamesWhole } from "../driver/working-folder";
import { ReportError } from "../ledger/model/errors";
import { markResident } from "../pipeline/reuse/caching";

function reply(message: JobReply): void {
  process.send?.(message);
}

function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (process.env[name] !== value) process.env[name] = value;
}

async function runRequest({ name, input, cwd, env }: JobRequest): Promise<void> {
  let reusable = true;
  const context: JobContext = {
    progress: (event) => reply({ kind: "progress", event }),
    retire: () => {
      reusable = false;
    },
  };
  try {
    process.chdir(cwd);
    replaceEnvironment(env);
    const job = jobs[name as JobName] as (input: unknown, context: JobContext) => unknown;
    const value = await job(input, context);
    process.chdir("/");
    reply({ kind: "done", value, reusable: reusable && !hasGrown() });
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    // Only the user's mistakes are known to leave nothing half done.
    reusable &&= error instanceof ReportError;
    reply({ kind: "threw", name: error.name, message: error.message, stack: error.stack, reusable });
  }
}

processAddon.adoptCaller();
keepFolderNamesWhole();
markResident();
process.on("message", runRequest);
process.on("disconnect", () => process.exit());
