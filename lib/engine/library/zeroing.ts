// Without the runtime's allocator, new heap memory is zeroed at the call. The whole usable block is, since a later
// `realloc` may grow into it.
import type { Contract } from "../../library";
import type { CallRequirements } from "../call-requirements";
import { helperTerm, integerTerm, sharedTerm, type Term } from "../terms";
import { amountOf, argumentTerm } from "./amounts";

const ORIGINAL: Term = { kind: "original" };

/** The call with its block zeroed, if it allocates one from the heap. */
function zeroed(requirements: CallRequirements, { result, parameters }: Contract): Term | undefined {
  const { state, call } = requirements;
  const slot = parameters.findIndex(({ out }) => out?.extent);
  const block = slot < 0 ? result : parameters[slot].out;
  if (block?.kind !== "pointer" || block.origin.kind !== "fresh" || block.origin.family !== "free")
    return undefined;
  if (block.string)
    return call.type.inner.size === 1 ? helperTerm("__weavec_zero_after_string", ORIGINAL) : undefined;
  const bytes = block.extent && amountOf(state, call, block.extent, "need")?.term;
  const first = argumentTerm(state, call, Math.max(slot, 0));
  if (!bytes || !first) return undefined;
  if (slot >= 0) return helperTerm("__weavec_zero_slot", ORIGINAL, first, bytes);
  if (parameters[0].effect?.kind !== "realloc")
    return helperTerm("__weavec_zero", ORIGINAL, block.zeroed ? bytes : integerTerm(0), bytes);
  const before = sharedTerm(helperTerm("__weavec_usable", first));
  requirements.evaluate(before);
  return helperTerm("__weavec_zero", ORIGINAL, helperTerm("__weavec_minimum", before, bytes), bytes);
}

export function zeroAllocation(requirements: CallRequirements, contract: Contract): void {
  const { state, decision } = requirements;
  if (requirements.checkable && !state.hasForeignCode) decision.instead ??= zeroed(requirements, contract);
}
