// The checks and guards of loads, stores and subscripts.
import { Flag, Kind, NO_NODE } from "../../clang/nodes";
import { unprovenIndex, unprovenRange } from "../../findings/bounds-messages";
import { isError } from "../../findings/faults";
import { isTolerated } from "../../infer/requirements";
import { Op } from "../../ir/model";
import type { Template } from "../../ledger/model/vocabulary";
import type { Bounds } from "../../prover/domains/pointers";
import { type CheckTerm, integerTerm, offsetTerm, valueTerm } from "../../prover/domains/terms";
import {
  type AccessJudgement,
  isCertain,
  type JudgementOf,
  type NonnullJudgement,
  type RangeClaim,
} from "../../prover/judgements";
import { type Enforcer, helperTerm, PROVEN } from "./enforcer";

function addressTerm({ within, site }: Enforcer): CheckTerm {
  const kind = within.ast.has(site.anchor, Flag.Lvalue) ? "address" : "value";
  return offsetTerm({ kind, node: site.anchor }, BigInt(site.anchorOffset));
}

export function enforceNonnull(enforcer: Enforcer, judgement: NonnullJudgement): void {
  const { fault, proof, reason, pointer, at, when, argument, guarded } = judgement;
  const { runtime, verify } = enforcer.within;
  // With a runtime, only what is certain goes unchecked.
  const needed = isError(fault) || !proof || (proof.assumes !== undefined && runtime);
  let check: Template | false = false;
  if (needed && guarded && pointer) check = "nonnull";
  else if (when) check = needed && enforcer.place("nonnull_n", [pointer, when]);
  else if (needed || (verify && isCertain(proof)))
    check = enforcer.place("nonnull", [pointer], { at, proven: !needed });
  // A pointer that was never set may be anything, and pass.
  if (reason && !isError(fault))
    enforcer.record("null", { outcome: "unresolved", reason, template: check || undefined }, argument);
  else enforcer.settle("null", judgement, { check }, argument);
}

export function enforceIndex(enforcer: Enforcer, judgement: JudgementOf<"index">): void {
  const { site, within } = enforcer;
  const { fault, proof, count } = judgement;
  const wanted = proof
    ? within.verify && within.ast.kind(site.indexNode) !== Kind.Integer
    : isError(fault) || !site.unsafe;
  const options = { at: site.indexNode, writes: site.writes, proven: proof !== undefined };
  const check = wanted && enforcer.place("index", [valueTerm(site.indexNode), count], options);
  enforcer.settle("spatial", judgement, { check, missing: () => unprovenIndex(within.ast, site) });
}

/** How many elements of `stride` bytes have their first `reach` bytes within the bounds. */
function countTerm({ bytes, count, unit }: Bounds, stride: bigint, reach: bigint): CheckTerm {
  if (count && unit === stride && reach <= stride) return count;
  if (bytes.kind === "integer")
    return integerTerm(bytes.value < reach ? 0n : (bytes.value - reach) / stride + 1n);
  return stride === 1n && reach === 1n
    ? bytes
    : helperTerm("count", bytes, integerTerm(stride), integerTerm(reach));
}

/** An index check where the subscript starts at the extent's start, else a span check. */
function compare(
  enforcer: Enforcer,
  { element, object, range }: AccessJudgement,
  bounds: Bounds,
): Template | false {
  const { site } = enforcer;
  const proven = !range?.open;
  const { anchor, indexNode, writes } = site;
  const start = enforcer.describes && object;
  if (element) {
    const [index, at] = site.element ? [valueTerm(indexNode), indexNode] : [integerTerm(0), anchor];
    const count = countTerm(bounds, element.stride, element.reach);
    return start
      ? enforcer.place("index_in", [index, count, start], { at, writes, proven })
      : enforcer.place("index", [index, count], { at, writes, proven });
  }
  const [width, word] = [integerTerm(site.size), integerTerm(Number(isTolerated(site)))];
  const operands = [addressTerm(enforcer), width, bounds.start, bounds.bytes, word] as const;
  return enforcer.place(start ? "span_in" : "span", operands, { at: anchor, writes, proven });
}

function enforceRange(enforcer: Enforcer, access: AccessJudgement, range: RangeClaim): void {
  const { site, within, checkable } = enforcer;
  const { fault, proof, against, open, sufficient } = range;
  // An assumption is worth nothing where no guard can stand behind it.
  if (!checkable && !isError(fault) && !isCertain(proof)) return void enforcer.settle("spatial", {}, {});
  const wanted = against?.bounds && (open || (within.verify && checkable));
  const check = !!wanted && compare(enforcer, access, against.bounds);
  const missing = check ? () => unprovenRange(within.ast, site, access.startsInside) : undefined;
  enforcer.settle("spatial", range, { check, partial: !sufficient, guard: within.guards, missing });
}

export function enforceAccess(enforcer: Enforcer, access: AccessJudgement): void {
  const { site, within } = enforcer;
  const { range, live, safe } = access;
  const { anchor, guardedAfter, writes } = site;
  if (range) enforceRange(enforcer, access, range);
  if (site.pointer || !live) enforcer.settleLife(live, enforcer.guardable);
  if (!enforcer.guardable || (safe && !within.verify)) return;
  const at = guardedAfter === NO_NODE ? anchor : guardedAfter;
  enforcer.place("guard", [addressTerm(enforcer), integerTerm(site.size)], { at, writes, proven: safe });
}

/** A site that never runs is safe. In `verify` mode, running it is a failed proof. */
export function enforceUnreachable(enforcer: Enforcer): void {
  const { site, within } = enforcer;
  const { op } = site.instruction;
  const at = op === Op.Access ? site.anchor : op === Op.Bound ? site.indexNode : undefined;
  if (at !== undefined || op === Op.Allocate) enforcer.record("spatial", PROVEN);
  if (op !== Op.Bound && op !== Op.Allocate) enforcer.record("temporal", PROVEN);
  if (site.pointer) enforcer.record("null", PROVEN);
  if (at !== undefined && within.verify) enforcer.place("violation", [], { at, proven: true });
}
