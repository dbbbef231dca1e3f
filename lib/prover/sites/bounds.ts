// Whether a range of bytes lies in its object, and whether that object is live.

import type { Overrun } from "../../findings/bounds-messages";
import type { FaultLog } from "../../findings/faults";
import type { Site, Value } from "../../ir/model";
import { formOf, type Linear } from "../domains/linear";
import { type Base, type Extent, Grade, Life, type Pointer } from "../domains/pointers";
import { type CheckTerm, computedTerm } from "../domains/terms";
import { isCertain, type RangeClaim } from "../judgements";
import type { Values } from "../values/values";

/** What a rule is given: the site, what is known there, and where its faults go. */
export interface SiteScope {
  readonly values: Values;
  readonly faults: FaultLog;
  readonly site: Site;
}

/** A claim that its site may still add to. */
export type OpenRange = { -readonly [Key in keyof RangeClaim]: RangeClaim[Key] } & {
  /** The exact extent that the range never fits. */
  readonly violated?: Extent;
};

function fits({ facts }: Values, offset: Linear, size: Linear, { start, end }: Extent): boolean {
  return (
    facts.provesAtMost(start, offset) &&
    facts.provesAtMost(offset.add(size), end) &&
    (size.lowest >= 0n || facts.provesAtMost(offset, end))
  );
}

export function isBeforeStart({ facts }: Values, offset: Linear, { start }: Extent): boolean {
  return facts.provesBelow(offset, start);
}

/** An unsigned index as wide as a pointer may be a step backwards, as in `end[-length]`, and land inside. */
function mayStepBack({ facts, ast }: Values, offset: Linear, { start, end }: Extent): boolean {
  const span = 1n << BigInt(ast.pointerBits);
  return offset.atoms.some((atom, index) => {
    if (atom.high < span / 2n || atom.high >= span || end.atoms.includes(atom)) return false;
    const atMinusOne = offset.minus(formOf(atom, offset.factors[index], offset.factors[index]));
    return !facts.provesBelow(atMinusOne, start);
  });
}

function neverFits(values: Values, offset: Linear, size: Linear, extent: Extent): boolean {
  const { facts } = values;
  if (!facts.proves(size.plus(-1n))) return false;
  if (isBeforeStart(values, offset, extent)) return true;
  if (mayStepBack(values, offset, extent)) return false;
  // An offset that is before the start is wrong too, so only the others need be past the end.
  const mark = facts.mark();
  const past = facts.assumeAtMost(extent.start, offset) && facts.provesBelow(extent.end, offset.add(size));
  facts.rewind(mark);
  return past;
}

/** `essential` is how much of `size` must be inside for the access to be correct. */
export function judgeRange(values: Values, pointer: Pointer, size: Linear, essential = size): OpenRange {
  const { offset, base } = pointer;
  const extents = values.subject.unsanitized ? [] : pointer.extents;
  let exact: Extent | undefined;
  let outer: Extent | undefined;
  let declared: Extent | undefined;
  for (const extent of extents)
    if (extent.grade === Grade.Exact) exact ??= extent;
    else if (extent.grade === Grade.Outer) outer ??= extent;
    else if (extent.grade === Grade.Declared) declared ??= extent;
  const proves = (extent: Extent): boolean =>
    extent.grade !== Grade.Outer && fits(values, offset, size, extent);
  const reason = exact || declared ? "inexpressible" : base.raw ? "raw-cast" : "unknown-extent";
  const claim = (proof?: Extent, against?: Extent, violated?: Extent): OpenRange => {
    const open = !!against && (!proof || (!isCertain(proof) && against.grade === Grade.Outer));
    const conclusive = open && isConclusive(pointer, against);
    const sufficient = conclusive || against?.grade === Grade.Declared;
    return { fault: undefined, proof, reason, against, open, sufficient, conclusive, violated };
  };

  // A declared count is enforced even where the allocation is larger.
  if (declared?.bounds && !(exact && neverFits(values, offset, essential, exact))) {
    const byEnd = (extent: Extent): boolean =>
      extent.grade === Grade.Lower && extent.assumes === "declared-kind" && proves(extent);
    const proof = proves(declared) ? declared : base.endOffset && extents.find(byEnd);
    const sure = proof && extents.find((extent) => isCertain(extent) && proves(extent));
    if (sure || !exact || !proof) return claim(sure ?? proof, declared);
  }
  const sure = extents.find((extent) => isCertain(extent) && proves(extent));
  if (sure) return claim(sure, exact?.bounds && exact);
  if (exact && neverFits(values, offset, essential, exact))
    return claim(undefined, exact.bounds && exact, exact);
  if (exact?.bounds) return claim(undefined, exact);
  const proof = extents.find((extent) => (extent.assumes || extent.trust) && proves(extent));
  return claim(proof, outer && !fits(values, offset, size, outer) ? outer : undefined);
}

/** Whether passing a check against the extent shows that the access is inside its object. */
function isConclusive(pointer: Pointer, extent: Extent): boolean {
  if (extent.grade !== Grade.Outer) return extent.grade === Grade.Exact;
  // Every caller passes an object of just this size.
  const isAsLarge = (other: Extent): boolean =>
    other.grade === Grade.Lower && isCertain(other) && other.end.constant === extent.end.constant;
  return extent.start.constant === 0n && pointer.base.extents.some(isAsLarge);
}

/** The bytes from a pointer, which `address` names, to the end of an extent. */
export function roomTerm(
  { offset }: Pointer,
  address: CheckTerm | undefined,
  extent: Extent | undefined,
): CheckTerm | undefined {
  if (!extent?.bounds) return undefined;
  const { start, bytes } = extent.bounds;
  return offset.minus(extent.start).isZero ? bytes : address && computedTerm("room", address, start, bytes);
}

export function overrunOf({ base, offset }: Pointer, { start, end }: Extent): Overrun {
  const [size, left] = [end.minus(start).range, end.minus(offset).range];
  return { origin: base.value, size, left, offset: offset.range, end: end.range };
}

/** Whether nothing can have ended the object's life by the instruction `at`. */
export function isLive(values: Values, base: Base, at: Value): boolean {
  if (base.life !== Life.Fresh) return base.life === Life.Throughout || base.isInScope(at);
  const { origins, earliestAfter, body } = values.subject;
  const allocation = base.value;
  if (body.irregular) return false;
  if (values.epochOf(at.memory as Value) === values.epochOf(allocation)) return true;
  // While no other pointer to it exists, only this function can release it.
  const comesLater = (release: Value): boolean =>
    earliestAfter[release.block.index] > at.block.index &&
    (release.block !== at.block || release.id >= at.id);
  return !origins.escaped.has(allocation) && (origins.releases.get(allocation) ?? []).every(comesLater);
}
