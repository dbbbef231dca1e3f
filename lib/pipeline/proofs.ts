// Each function's proof and checks: from the prover, or from the last compile of the same source.
import { writeSync } from "node:fs";
import type { UnitJob } from "../clang/addon";
import type { Finding } from "../findings/finding";
import type { Inference } from "../infer/infer";
import { declaresRaw, rawSites } from "../ownership/extract/raw";
import { enforceFunction } from "../plan/enforce/enforce";
import type { ProvedFlow, ProvedFunction } from "../prover/judgements";
import { type Proof, type ProofTask, proveUnit } from "../prover/prover";
import { type CheckedFunction, checkedFunction } from "./checked-function";
import { dumpDecisions } from "./dump";
import type { History } from "./reuse/history";
import { preludeOptions, proverOptions, type Session } from "./session";

export interface SettledFunction extends Pick<Proof, "passed"> {
  readonly flow: ProvedFlow;
  /** Takes what the ownership analysis found in the function, which may add checks. */
  enforce(lifetimeFindings: readonly Finding[]): CheckedFunction;
}

export function proveOrRecall(
  inference: Inference,
  job: UnitJob,
  { options, statistics }: Session,
  history: History | undefined,
): SettledFunction[] {
  const { ast } = inference.unit;
  const enforcement = { runtime: options.runtime, verify: options.checks === "verify" };
  const prelude = preludeOptions(options);
  const hasRawPointers = history !== undefined && declaresRaw(ast);

  const enforceProof = (proved: ProvedFunction, findings: readonly Finding[]): CheckedFunction => {
    statistics.countProved(proved);
    const result = enforceFunction(ast, proved, findings, enforcement);
    if (options.dumpAnalysis) writeSync(2, `${dumpDecisions(ast, result, proved)}\n`);
    const checked = checkedFunction(ast, result, prelude);
    return history?.watch(checked, result.findings.length > 0) ?? checked;
  };

  const settle = (task: ProofTask): SettledFunction => {
    const { body } = task;
    // A raw site is marked after the proof, which could then not be made again in the same way.
    const recalls = history && !(hasRawPointers && rawSites(ast, body).length > 0);
    const outcome = recalls ? history.recallOrProve(task) : task.prove();
    const { passed } = outcome;
    if ("proved" in outcome)
      return { passed, flow: outcome.proved, enforce: (findings) => enforceProof(outcome.proved, findings) };
    const { reachable, overBudget } = outcome.checked.tally;
    return {
      passed,
      flow: { body, reachable, overBudget, faults: [] },
      enforce(findings) {
        if (findings.length > 0) return enforceProof(task.prove().proved, findings);
        statistics.proofsReused++;
        return (history as History).watch(outcome.checked, false);
      },
    };
  };
  return proveUnit(inference, proverOptions(options, job), settle);
}
