// Without the runtime's allocator, new heap memory is zeroed at the call. The whole usable block is, since a later
// `realloc` may grow into it.

import type { Value } from "../../ir/model";
import type { Contract, PointerValue } from "../../library";
import { type CheckTerm, choiceTerm, integerTerm, RESULT, sharedTerm } from "../../prover/domains/terms";
import { type Enforcer, helperTerm } from "./enforcer";

const NOTHING = integerTerm(0);

function zeroed(
  enforcer: Enforcer,
  call: Value,
  bytes: CheckTerm | undefined,
  applies: CheckTerm,
): CheckTerm | undefined {
  const { result, parameters } = call.contract as Contract;
  const made = enforcer.instead ?? RESULT;
  const slot = parameters.findIndex(({ out }) => out?.extent);
  const block = (slot < 0 ? result : parameters[slot].out) as PointerValue;
  if (block.string)
    return parameters[0]?.unit === 4 ? undefined : helperTerm("zero_after_string", applies, made);
  const first = enforcer.argument(Math.max(slot, 0));
  if (!bytes || !first) return undefined;
  if (slot >= 0) return helperTerm("zero_slot", applies, made, first, bytes);
  if (parameters[0].effect?.kind !== "realloc")
    return helperTerm("zero", applies, made, block.zeroed ? bytes : NOTHING, bytes);
  const kept = sharedTerm(choiceTerm(applies, helperTerm("usable", first)));
  enforcer.place("nothing", [kept]);
  return helperTerm("zero", applies, made, kept, bytes);
}

/** `call` has the contract, which `applies` only if that is not zero. */
export function zeroAllocation(
  enforcer: Enforcer,
  call: Value,
  bytes: CheckTerm | undefined,
  applies = integerTerm(1),
): void {
  if (enforcer.replaceable) enforcer.instead = zeroed(enforcer, call, bytes, applies) ?? enforcer.instead;
}
