// The functions of the runtime that rows of the library's table name.
import { guardTakes } from "../../library";
import { type CheckTerm, integerTerm } from "../../prover/domains/terms";
import type { Claim, JudgementOf } from "../../prover/judgements";
import { type Enforcer, locatedTerm } from "./enforcer";

/** Nothing if the guard cannot be called here. */
function operandsOfGuard(enforcer: Enforcer): CheckTerm[] | undefined {
  const { guard, parameters } = enforcer.contract;
  if (!guard || !enforcer.within.guards || !(guard.wraps ? enforcer.replaceable : enforcer.checkable))
    return undefined;
  const rest = enforcer.call.args.map((_, index) => enforcer.argument(index)).slice(parameters.length);
  const terms = guard.operands.flatMap((operand) => {
    if (operand.kind === "rest") return [integerTerm(rest.length), ...rest];
    return operand.kind === "argument" ? enforcer.argument(operand.index) : integerTerm(operand.value);
  });
  return terms.includes(undefined) ? undefined : (terms as CheckTerm[]);
}

export function hasOwnGuard(enforcer: Enforcer, argument: number): boolean {
  return guardTakes(enforcer.contract, argument) && operandsOfGuard(enforcer) !== undefined;
}

export function placeOwnGuard(enforcer: Enforcer): void {
  const { guard } = enforcer.contract;
  const trailing = operandsOfGuard(enforcer);
  if (!guard || !trailing) return;
  if (guard.wraps) enforcer.instead = { ...locatedTerm(guard.name), trailing };
  else enforcer.place("guard_named", [], { symbol: `__weavec_${guard.name}`, trailing });
}

export function enforceUnmeasured(
  enforcer: Enforcer,
  { argument, proof, live }: JudgementOf<"unmeasured">,
): void {
  const range: Claim = { proof, reason: "inexpressible" };
  enforcer.settleMemory({ argument, range, live }, { guard: hasOwnGuard(enforcer, argument) });
}
