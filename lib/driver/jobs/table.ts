// Everything that can run in a job process. Inputs, outputs and progress must survive `structuredClone`.
import { listUnits } from "../analyser/list-units";
import { analyseProgramJob } from "../analyser/program-job";
import { analyseUnitJob } from "../analyser/unit-job";
import { compileJob } from "./compile";

export const jobs = {
  compile: compileJob,
  listUnits,
  analyseUnit: analyseUnitJob,
  analyseProgram: analyseProgramJob,
};

export type JobName = keyof typeof jobs;
export type JobInput<Name extends JobName> = Parameters<(typeof jobs)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;
