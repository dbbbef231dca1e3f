// Loads, stores and subscripts.

import { Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import { accessOutOfBounds, indexOutOfBounds, writeToLiteral } from "../../findings/bounds-messages";
import { nullDereference } from "../../findings/messages";
import type { Affine } from "../../infer/affine";
import { isTolerated, type Requirement } from "../../infer/requirements";
import { isConstantVariable, type Site, type Value } from "../../ir/model";
import { constantForm, type Linear } from "../domains/linear";
import { type Basis, type Extent, Grade, LARGEST_OBJECT, Nullness, type Pointer } from "../domains/pointers";
import { type CheckTerm, integerTerm, valueTerm } from "../domains/terms";
import {
  type AccessJudgement,
  CERTAIN,
  isCertain,
  isCheckable,
  type Judgement,
  type NonnullJudgement,
  type RangeClaim,
} from "../judgements";
import { basisInCallers } from "../subject";
import { assumeNonnull } from "../values/conditions";
import { promisedLength } from "../values/promised-strings";
import type { Values } from "../values/values";
import { isBeforeStart, isLive, judgeRange, overrunOf, type SiteScope } from "./bounds";
import { awaitsTest, baseBehind, judgeNull, PROVEN_CLAIM } from "./nullness";

/** The runtime keeps this much of the address space dead. */
export const NULL_PAGES = 0x10000n;
const ONE = constantForm(1n);

/** What guards have covered, by address. */
export type Covered = Map<string, { size: number; exact: boolean; epoch: Value } | undefined>;

/** The bytes of the access that must be inside its object. */
function essentialOf(site: Site): Linear {
  return isTolerated(site) ? ONE : constantForm(BigInt(site.size));
}

/** A subscript of an array against the array's own length. */
export function judgeIndex({ values, faults, site }: SiteScope): Judgement {
  const { facts, ast } = values;
  const [index, length] = [values.integer(site.index as Value), values.integer(site.count as Value)];
  const variable = ast.type(site.arrayNode).dimension >= 0;
  const count: CheckTerm = variable ? { kind: "length", node: site.arrayNode } : integerTerm(length.constant);
  if (facts.proves(index) && facts.provesBelow(index, length))
    return { kind: "index", count, proof: CERTAIN };
  const mark = facts.mark();
  const violated =
    !facts.assume(index) || facts.provesAtMost(length, index) || facts.proves(index.times(-1n).plus(-1n));
  facts.rewind(mark);
  const fault = violated
    ? faults.add(site.instruction, "spatial", indexOutOfBounds(ast, site, index.range, length.range))
    : undefined;
  if (!fault && !site.unsafe && (site.index as Value).type.bits <= 64) {
    facts.assume(index);
    facts.assumeAtMost(index.plus(1n), length);
  }
  return { kind: "index", count, fault };
}

function elementOf({ values, site }: SiteScope, target: Pointer, extent: Extent): AccessJudgement["element"] {
  const { element } = site;
  const inside = target.offset.minus(element ? values.pointer(element).offset : extent.start);
  if (!inside.isConstant || inside.constant < 0n) return undefined;
  const size = BigInt(site.size);
  // The extent's start is aligned for any word if it is an allocation's, and may be for all we know if not.
  const wholeWord =
    isTolerated(site) && inside.constant % size === 0n && (element?.constant ?? 0n) % size === 0n;
  const reach = inside.constant + (wholeWord ? 1n : size);
  if (!element) return { stride: extent.bounds?.unit ?? 1n, reach };
  const from = values.pointer(element.a as Value);
  const fromStart = from.base === target.base && from.offset.minus(extent.start).isZero;
  return fromStart && element.constant > 0n && (site.index as Value).type.bits <= 64
    ? { stride: element.constant, reach }
    : undefined;
}

/** An address shows the offset only modulo the address space, so comparing it teaches nothing about a huge one. */
function assumeInside(
  { values, site }: SiteScope,
  { offset }: Pointer,
  extent: Extent,
  byIndex: boolean,
): void {
  const huge = offset.lowest < -LARGEST_OBJECT || offset.highest > LARGEST_OBJECT;
  if (!byIndex && (huge || extent.grade !== Grade.Exact)) return;
  values.facts.assumeAtMost(extent.start, offset);
  values.facts.assumeAtMost(offset.add(essentialOf(site)), extent.end);
}

/** Inference reads arithmetic as it is written. With `n - 1` for an `n` of zero, the access is somewhere else. */
function isWithinRequirement(
  { values, site }: SiteScope,
  offset: Linear,
  { bytes, when }: Requirement,
): boolean {
  const { facts } = values;
  const formOf = ({ variable, scale, constant }: Affine): Linear =>
    variable ? values.integer(variable).times(scale).plus(constant) : constantForm(constant);
  const end = offset.add(essentialOf(site));
  return (
    !bytes ||
    (facts.proves(offset) &&
      facts.provesAtMost(end, formOf(bytes)) &&
      (!when || facts.provesAtMost(ONE, formOf(when))))
  );
}

/** An access that the function's callers answer for. With a runtime its guard does, and names the right line. */
function requiredOfCallers(scope: SiteScope, { offset }: Pointer): Basis | undefined {
  const { inference, options } = scope.values.subject;
  const requirement = !options.runtime && inference.requirements.covering(scope.site);
  if (!requirement || !isWithinRequirement(scope, offset, requirement)) return undefined;
  const { values, site } = scope;
  // Callers answer for a word's first byte, which is enough only if the word is aligned.
  if (isTolerated(site) && (site.alignment < site.size || site.residue % site.size !== 0)) return undefined;
  const { base } = values.pointer(requirement.parameter);
  if (requirement.string && !promisedLength(values, base, site.instruction.memory as Value)) return undefined;
  return basisInCallers(values.subject);
}

function judgeSpatial(scope: SiteScope, target: Pointer, covered: boolean): RangeClaim {
  const { values, faults, site } = scope;
  const range = judgeRange(values, target, constantForm(BigInt(site.size)), essentialOf(site));
  const { violated, against } = range;
  if (covered && !against && !violated) return PROVEN_CLAIM;
  if (violated) {
    const fromStart =
      site.kind === "index" && site.element?.a && values.pointer(site.element.a).offset.knownValue === 0n;
    const index = fromStart && site.index ? values.integer(site.index).range : undefined;
    const before = isBeforeStart(values, target.offset, violated);
    const wording = accessOutOfBounds(values.ast, site, overrunOf(target, violated), before, index);
    range.fault = faults.add(site.instruction, "spatial", wording);
  }
  if (range.proof || range.sufficient) return range;
  range.proof = requiredOfCallers(scope, target);
  if (range.reason === "unknown-extent" && site.kind === "deref" && !target.offset.isConstant && against)
    range.reason = "unknown-index";
  return range;
}

/** A parameter that every call checks needs no check where it is certain to be used. */
function checkedByCallers({ subject }: Values, site: Site): boolean {
  const { body, inference, options } = subject;
  const requirement =
    !options.runtime && inference.graph.closed.has(body) && inference.requirements.covering(site);
  return !!requirement && !requirement.when && !requirement.end && requirement.parameter === site.pointer;
}

/** In `p->items[checked(p)]` the call comes after `p`, and may be what ends the program if `p` is null. */
function placeOfNullCheck(values: Values, { anchor, pointerNode, guardedAfter }: Site): NodeId {
  const { ast } = values;
  if (!values.canSave(pointerNode)) return pointerNode;
  if (guardedAfter !== NO_NODE) return guardedAfter;
  for (let inner = pointerNode; inner > anchor; inner = ast.parent(inner))
    for (let beside = ast.child(ast.parent(inner), 0); beside <= ast.lastChild(ast.parent(inner)); beside++)
      if (beside !== inner && ast.mayDiverge(beside)) return anchor;
  return pointerNode;
}

function judgePointer(scope: SiteScope, target: Pointer, guarded: boolean): NonnullJudgement {
  const { values, site } = scope;
  const { ast } = values;
  const value = site.pointer as Value;
  let claim = judgeNull(scope, value, (nullAt) => nullDereference(ast, site.pointerNode, nullAt));
  if (awaitsTest(claim) && checkedByCallers(values, site)) claim = PROVEN_CLAIM;
  const { fault, proof, reason } = claim;
  const at = placeOfNullCheck(values, site);
  const testable = isCheckable(ast, site) || (!awaitsTest(claim) && !isCertain(proof));
  const behind = baseBehind(values, value, claim);
  const pointer = testable ? (behind ?? valueTerm(site.pointerNode)) : undefined;
  if (isCertain(proof)) return { kind: "nonnull", fault, proof, reason, at, pointer, guarded: false };

  const { base, offset } = values.pointer(value);
  const reach = behind || offset.isZero ? target.offset : target.offset.minus(offset);
  const nearNull = guarded && reach.lowest >= 0n && reach.highest + BigInt(site.size) <= NULL_PAGES;
  if (testable && !fault && !reason && !proof?.trust && (!proof || values.subject.options.runtime)) {
    if (behind) values.facts.set(base, "nullness", Nullness.Nonnull);
    else assumeNonnull(values, value);
  }
  return { kind: "nonnull", fault, proof, reason, at, pointer, guarded: nearNull };
}

function judgeLiteral({ values, faults, site }: SiteScope, { base }: Pointer): Judgement | undefined {
  if (!site.writes || !base.isLiteral || values.subject.unsanitized) return undefined;
  const { ast } = values;
  const { storage, node } = base.value;
  const name = ast.text(site.pointerNode === NO_NODE ? site.node : site.pointerNode);
  const literal = storage && ast.kind(node) === Kind.Text ? node : NO_NODE;
  const fault = storage && faults.add(site.instruction, "spatial", writeToLiteral(name, literal));
  return fault || isCheckable(ast, site) ? { kind: "doomed", facet: "spatial", fault } : undefined;
}

const WRITES_CONSTANT: Judgement = { kind: "untested", facet: "spatial", reason: "inexpressible" };

export function judgeAccess(scope: SiteScope, guards: Covered): Judgement[] {
  const { values, site } = scope;
  const { subject, facts } = values;
  const target = values.pointer(site.address as Value);
  const tolerated = isTolerated(site);
  const key = subject.guards ? target.key : "";
  const epoch = values.epochOf(site.instruction.memory as Value);
  const earlier = guards.get(key);
  const covered =
    !subject.handsOver &&
    earlier?.epoch === epoch &&
    (earlier.exact ? site.size <= earlier.size : tolerated && site.size === earlier.size);
  const checkable = isCheckable(values.ast, site);

  const literal = judgeLiteral(scope, target);
  const range = literal ? undefined : judgeSpatial(scope, target, covered);
  const against = range?.against;
  const element = against && elementOf(scope, target, against);
  const startsInside = !!against && !range.proof && target.offset.minus(against.start).lowest >= 0n;
  if (against && checkable && range.sufficient && !range.proof && !range.fault)
    assumeInside(scope, target, against, element !== undefined);

  const inside = !range || isCertain(range.proof) || range.conclusive === true;
  const live = covered || isLive(values, target.base, site.instruction);
  const safe = covered || (inside && live);
  const guarded = subject.guards && checkable && !safe;
  if (guarded) {
    const cover = { size: site.size, exact: !tolerated, epoch };
    // A blind walk keeps these to the end of the block, which spares a huge function most of its repeated guards.
    if (!facts.blind) facts.remember(guards, key, cover);
    else if (!subject.body.irregular) guards.set(key, cover);
  }
  const object = target.reportedStart(against);
  const access: Judgement = { kind: "access", range, element, startsInside, object, live, safe };
  const constant = site.writes && isConstantVariable(target.base.value);
  const own: Judgement[] = literal ? [literal, access] : constant ? [access, WRITES_CONSTANT] : [access];
  if (!site.pointer) return own;
  // A blind walk has not kept what the earlier access showed of its pointer.
  const nonnull: Judgement =
    covered && facts.blind
      ? { kind: "nonnull", proof: CERTAIN, pointer: undefined }
      : judgePointer(scope, target, guarded);
  return [nonnull, ...own];
}
