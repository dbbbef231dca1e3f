// Everything that can run in a job process. Inputs, outputs and progress must survive `structuredClone`.
import { runCompiler } from "../compiler";
import type { JobContext } from "./messages";

export const jobs = {
  compile(input: { args: readonly string[]; language: "c" | "c++" }, context: JobContext): number {
    const { status, reusable } = runCompiler(input.args, input.language);
    if (!reusable) context.retire();
    return status;
  },
};

export type JobName = keyof typeof jobs;
export type JobInput<Name extends JobName> = Parameters<(typeof jobs)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;
