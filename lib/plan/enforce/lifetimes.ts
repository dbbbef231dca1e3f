// What the ownership analysis's findings add at a site. They never take a check away.
import { NO_NODE } from "../../clang/nodes";
import type { Finding } from "../../findings/finding";
import { argumentNode, Op } from "../../ir/model";
import { FACETS } from "../../ledger/model/vocabulary";
import { type CheckTerm, valueTerm } from "../../prover/domains/terms";
import { CHECKS, type CheckKind } from "../checks";
import { type Enforcer, TRUSTED_UNSAFE } from "./enforcer";

function placeFirst(
  enforcer: Enforcer,
  kind: CheckKind,
  beforeCall: boolean,
  ...operands: CheckTerm[]
): void {
  const at = beforeCall ? enforcer.site.node : enforcer.site.anchor;
  enforcer.checks = [{ kind, template: CHECKS[kind].template, at, beforeCall, operands }, ...enforcer.checks];
}

/**
 * The shadow forgets a frame once it has returned. So where the analysis suspects a use after return, the address is
 * also compared with the stack pointer. That is too slow for every access.
 */
function guardFrame(enforcer: Enforcer): void {
  const { call, within } = enforcer;
  const ordinary = call.op === Op.Access && enforcer.checks.find(({ kind }) => kind === "guard");
  if (ordinary)
    enforcer.place("guard_frame", [ordinary.operands[0]], { at: ordinary.at, writes: ordinary.writes });
  for (const { argument, facet, verdict } of (call.contract && enforcer.requirements) ?? []) {
    const node = argumentNode(within.ast, call, argument);
    if (facet === "temporal" && verdict.outcome === "guarded" && node !== NO_NODE)
      placeFirst(enforcer, "guard_frame", true, valueTerm(node));
  }
}

export function enforceFinding(enforcer: Enforcer, finding: Finding): void {
  const { id, certainty, facet, failsWhenReached } = finding;
  const { site, call, within } = enforcer;
  if (id === "lifetime-too-short" && within.runtime) guardFrame(enforcer);
  const alwaysFails = certainty === "definite" || failsWhenReached;
  if (!facet || !alwaysFails || (id === "unsafe-operation" && !enforcer[facet])) return;
  // If the error is lowered, the site's guard stops the program. Without the runtime, a trap does.
  const beforeCall = call.op === Op.Call && within.ast.isExpression(site.node);
  const placeable = !within.body.foreign && (beforeCall || call.op === Op.Access);
  const traps = !within.runtime && placeable && facet !== "null" && id !== "unsafe-operation";
  if (traps) placeFirst(enforcer, "violation", beforeCall);
  enforcer[facet] = { outcome: "violation", template: traps ? "violation" : enforcer[facet]?.template };
}

/** Unsafe code answers for every facet of a raw pointer. */
export function trustRawPointer(enforcer: Enforcer): void {
  for (const facet of FACETS)
    if (enforcer[facet] && enforcer[facet].outcome !== "violation") enforcer[facet] = TRUSTED_UNSAFE;
}
