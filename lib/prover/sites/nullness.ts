// Whether a pointer that is about to be used is null.

import type { NodeId } from "../../clang/nodes";
import type { Doubt } from "../../findings/doubts";
import type { Wording } from "../../findings/finding";
import { type Block, Op, rootOf, type Value } from "../../ir/model";
import { type Base, Nullness } from "../domains/pointers";
import type { CheckTerm } from "../domains/terms";
import { CERTAIN, type Claim } from "../judgements";
import type { Subject } from "../subject";
import type { Values } from "../values/values";
import type { SiteScope } from "./bounds";

export const PROVEN_CLAIM: Claim = { proof: CERTAIN };

function passesOn({ op, a, b, args }: Value, pointer: Value): boolean {
  if (op === Op.Call) return args.includes(pointer);
  const isTest = op === Op.Compare || op === Op.Convert;
  return isTest && [a, b].some((operand) => operand !== undefined && passesOn(operand, pointer));
}

/** Whether the unit itself decides the pointer, whereas any caller or library may give it null. */
function isOwn(subject: Subject, pointer: Value): boolean {
  if (pointer.op === Op.Parameter) return !subject.body.declaration.external;
  if (pointer.op === Op.Call) return !pointer.declaration || pointer.calledBody !== undefined;
  return pointer.op === Op.Load
    ? rootOf(pointer.a as Value).op === Op.Address || isOwn(subject, rootOf(pointer.a as Value))
    : pointer.op === Op.Phi;
}

function doubtsOfNull(subject: Subject, pointer: Value, { value }: Base, block: Block): Doubt[] {
  for (let below = block; below.dominator; below = below.dominator) {
    const { condition } = below.dominator;
    if (condition && below.predecessors.length === 1 && passesOn(condition, pointer))
      return ["vetted-by-call"];
  }
  // The test that found it null may never do so.
  return isOwn(subject, value) ? ["undecided-test"] : [];
}

/** Without `word`, the site may do without the pointer, so that null is no fault. */
export function judgeNull(
  { values, faults, site }: SiteScope,
  value: Value,
  word?: (nullAt: NodeId) => Wording,
): Claim {
  const { instruction, unsafe } = site;
  const pointer = values.pointer(value);
  const { base } = pointer;
  if (base.nullness === Nullness.Nonnull || values.nonnull.get(value)) return PROVEN_CLAIM;
  // A volatile access through null is a crash on purpose.
  const wrong = word && pointer.isNull && !base.fromAllocator && !instruction.type.volatile;
  const doubts = wrong && doubtsOfNull(values.subject, value, base, instruction.block);
  const fault = doubts ? faults.add(instruction, "null", word(base.nullAt), ...doubts) : undefined;
  if (unsafe) return { fault, proof: { trust: "unsafe" } };
  if (base.maybeUnset) return { fault, reason: "no-zero-init" };
  const assumes = base.nullness === Nullness.Null ? undefined : base.assumedNonnull;
  return { fault, proof: assumes && { assumes } };
}

/** Whether nothing but a test settles the claim. */
export function awaitsTest({ fault, proof, reason }: Claim): boolean {
  return !fault && !proof && !reason;
}

/** Null plus an offset is not null, so a derived pointer's base is what should be tested. */
export function baseBehind(values: Values, pointer: Value, { fault, proof }: Claim): CheckTerm | undefined {
  const { base, offset } = values.pointer(pointer);
  const settled = !fault && proof && !(proof.assumes && values.subject.options.runtime);
  return settled || offset.isZero || base.endOffset ? undefined : base.term;
}
