// Calls through a pointer that may be a library function. The pointer keeps its value, so that it still compares equal
// to the function: the call is checked only when it does.

import { type CheckTerm, choiceTerm, integerTerm, RESULT, valueTerm } from "../../prover/domains/terms";
import type { JudgementOf } from "../../prover/judgements";
import { entryOf } from "../../support/collections";
import { type Enforce, Enforcer, helperTerm } from "./enforcer";
import { zeroAllocation } from "./zeroing";

/** A shared term is evaluated ahead of the check that uses it, so it needs the test too. */
function sharingOnlyIf(test: CheckTerm): (term: CheckTerm) => CheckTerm {
  const shared = new Map<CheckTerm, CheckTerm>();
  const convert = (term: CheckTerm): CheckTerm => {
    switch (term.kind) {
      case "shared":
        return entryOf(shared, term, () => ({ ...term, term: choiceTerm(test, convert(term.term)) }));
      case "call":
        return { ...term, operands: term.operands.map(convert), trailing: term.trailing?.map(convert) };
      case "choice":
        return choiceTerm(convert(term.test), convert(term.yes), convert(term.no));
      case "original":
        return {
          ...term,
          substitutes: new Map([...(term.substitutes ?? [])].map(([index, each]) => [index, convert(each)])),
        };
      default:
        return term;
    }
  };
  return convert;
}

export function enforceSupposed(enforcer: Enforcer, judged: JudgementOf<"supposed">, enforce: Enforce): void {
  const { callee, call, judgements } = judged;
  const { within, site } = enforcer;
  const isHook = typeof callee === "number";
  const address: CheckTerm = isHook
    ? helperTerm("hook", integerTerm(callee))
    : { kind: "function", declaration: callee };
  const isIt = helperTerm("same", valueTerm(within.ast.child(call.node, 0)), address);
  const supposed = new Enforcer(within, site, call);
  for (const judgement of judgements)
    if (judgement.kind === "allocation") zeroAllocation(enforcer, call, judgement.bytes, isIt);
    else enforce(supposed, judgement);

  const convert = sharingOnlyIf(isIt);
  for (const { when, operands, trailing, ...check } of supposed.checks)
    enforcer.add({
      ...check,
      when: when ? choiceTerm(isIt, convert(when)) : isIt,
      operands: operands.map(convert),
      trailing: trailing?.map(convert),
    });
  if (supposed.instead) {
    const [yes, no] = [convert(supposed.instead), enforcer.instead ?? RESULT];
    enforcer.instead = choiceTerm(isIt, helperTerm("word", yes), helperTerm("word", no));
  }
  // Nothing in the unit suggests that the pointer is a hook, so its row says nothing of one.
  for (const { argument, facet, verdict } of (!isHook && supposed.requirements) || []) {
    const open = verdict.reason && verdict.outcome !== "trusted";
    if (facet === "spatial")
      enforcer.record(facet, open ? { ...verdict, reason: "callback" } : verdict, argument);
  }
}
