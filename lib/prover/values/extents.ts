// The extents that a pointer gets from a declaration, or by default.

import type { Size } from "../../infer/declared-kinds";
import { Op, resultOrigin } from "../../ir/model";
import type { Assumption } from "../../ledger/model/vocabulary";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import {
  type Amount,
  type Base,
  type Basis,
  type Extent,
  Grade,
  LARGEST_OBJECT,
  Life,
  Nullness,
} from "../domains/pointers";
import {
  type CheckTerm,
  computedTerm,
  integerTerm,
  offsetTerm,
  productTerm,
  sumTerm,
} from "../domains/terms";
import type { Values } from "./values";

export function atLeast(bytes: bigint | Linear, assumes: Assumption | undefined): Extent {
  const end = typeof bytes === "bigint" ? constantForm(bytes) : bytes;
  return { grade: Grade.Lower, start: ZERO, end, assumes };
}

/** Each table of <ctype.h> is addressed from its entry for zero, and has one for every signed or unsigned character. */
function addCharacterTable(base: Base): void {
  const load = base.value;
  const slot = load.op === Op.Load ? resultOrigin(load.a?.contract) : undefined;
  if (slot?.kind !== "static" || slot.state !== "ctype") return;
  const entry = BigInt(load.type.inner.size);
  if (entry <= 0n) return;
  const [start, end] = [-128n * entry, 256n * entry];
  const bounds = base.term && { start: offsetTerm(base.term, start), bytes: integerTerm(end - start) };
  base.extents.push({ grade: Grade.Exact, start: constantForm(start), end: constantForm(end), bounds });
  base.nullness = Nullness.Nonnull;
  base.life = Life.Throughout;
}

export function addDefaultExtent(values: Values, base: Base, assumes: Assumption): void {
  addCharacterTable(base);
  const bytes = values.subject.inference.slots.assuredBytes(base.value);
  if (bytes > 0 && Number.isFinite(bytes)) base.extents.push(atLeast(BigInt(bytes), assumes));
}

/** A string reaches at least as far as its terminator. */
export function addStringExtent(values: Values, base: Base, basis: Basis): void {
  base.stringLength ??= values.facts.unknown({ low: 0n, high: LARGEST_OBJECT });
  base.extents.push({ ...atLeast(base.stringLength.plus(1n), undefined), ...basis });
}

/** The bytes up to the pointer that is declared to end them, which is at the offset `end`. */
export function endedExtent({ term: start }: Base, end: Linear, endTerm: CheckTerm | undefined): Extent {
  const bounds = start && endTerm && { start, bytes: computedTerm("distance", start, endTerm) };
  return { grade: Grade.Declared, start: ZERO, end, bounds, assumes: "declared-kind" };
}

/** `size` bytes from `start`, where `count` is the value of the size's count. */
export function sizedExtent(
  grade: Grade,
  start: Linear,
  startTerm: CheckTerm | undefined,
  size: Size<unknown>,
  count: Amount | undefined,
  assumes: Assumption,
): Extent {
  const end = (count ? start.add(count.form, size.unit) : start).plus(size.extra);
  const elements = count ? count.term : integerTerm(0);
  if (!startTerm || !elements || grade === Grade.Lower) return { grade, start, end, assumes };
  const product = productTerm("have", elements, integerTerm(size.unit));
  const bytes = sumTerm("have", product, integerTerm(size.extra));
  const counted = size.extra === 0n && { count: elements, unit: size.unit };
  return { grade, start, end, bounds: { start: startTerm, bytes, ...counted }, assumes };
}
