// What taking an edge teaches.

import { isInteger } from "../../clang/declarations";
import { type NodeId, Operator } from "../../clang/nodes";
import { isEquality, isLess, negated } from "../../ir/integers";
import { type Binary, type Block, type CaseRanges, Exit, isZero, Op, type Value } from "../../ir/model";
import { greatest, least } from "../domains/interval";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import { Grade, LARGEST_OBJECT, Nullness, type Pointer } from "../domains/pointers";
import type { Values } from "./values";

/** No object comes this close to either end of the address space. */
const MARGIN = 64n;

/** Whether the pointer's address is its base's plus its offset, with no wrapping. */
function isOrdered({ facts, ast }: Values, { base, offset }: Pointer): boolean {
  if (base.endOffset && base.endOffset.key === offset.key) return true;
  const exact = base.extentOf(Grade.Exact);
  const inObject = exact && base.nullness === Nullness.Nonnull;
  if (!facts.proves(offset.plus(inObject ? MARGIN : 0n))) return false;
  // A pointer whose extent is only assumed may be `MAP_FAILED`.
  const isObject = !base.raw && (!!base.endOffset || base.extents.some(({ assumes }) => !assumes));
  if (isObject && ast.pointerBits === 64 && offset.highest <= LARGEST_OBJECT + 4096n) return true;
  if (inObject) return facts.provesAtMost(offset, exact.end.plus(MARGIN));
  // Its count is then zero, but an allocator's size is what was asked for.
  const declared = base.value.op === Op.Call ? undefined : base.extentOf(Grade.Declared);
  return declared !== undefined && facts.provesAtMost(offset, declared.end);
}

/** The two sides of a comparison as integers, if they can be had. */
function sidesOf(values: Values, { a, b, operator }: Value): readonly [Linear, Linear] | undefined {
  if (isInteger((a as Value).type)) return [values.integer(a as Value), values.integer(b as Value)];
  const [left, right] = [values.pointer(a as Value), values.pointer(b as Value)];
  if (left.base !== right.base) return undefined;
  const distance = left.offset.minus(right.offset);
  const span = 1n << BigInt(values.ast.pointerBits);
  const comparable =
    (isEquality(operator) && distance.lowest > -span && distance.highest < span) ||
    (isOrdered(values, left) && isOrdered(values, right));
  return comparable ? [left.offset, right.offset] : undefined;
}

/** The form that is not negative exactly when the ordering holds. */
function marginOf(operator: Operator, a: Linear, b: Linear): Linear {
  const margin = isLess(operator) ? b.minus(a) : a.minus(b);
  return operator === Operator.Less || operator === Operator.Greater ? margin.plus(-1n) : margin;
}

/** The result of a comparison of integers, if ranges alone give it. */
export function decideComparison(values: Values, comparison: Value): boolean | undefined {
  const { operator, a, b } = comparison;
  if (!isInteger((a as Value).type)) return undefined;
  const left = values.integer(a as Value);
  const right = values.integer(b as Value);
  const { low, high } = (isEquality(operator) ? left.minus(right) : marginOf(operator, left, right)).range;
  if (!isEquality(operator)) return low >= 0n ? true : high < 0n ? false : undefined;
  const equal = low === 0n && high === 0n ? true : low > 0n || high < 0n ? false : undefined;
  return equal === undefined ? undefined : equal === (operator === Operator.Equal);
}

function assumeNotNegative({ facts }: Values, form: Linear): boolean {
  return !(form.isRelational && facts.proves(form.times(-1n).plus(-1n))) && facts.assume(form);
}

function noteNonzero({ facts }: Values, form: Linear, certain: boolean): void {
  const atom = form.atoms[0];
  if (form.atoms.length !== 1 || !atom.ifNonzero) return;
  if ((certain && form.constant === 0n) || atom.low > 0n || atom.high < 0n) facts.assume(atom.ifNonzero);
}

function assumeRelation(values: Values, operator: Operator, a: Linear, b: Linear): boolean {
  const difference = a.minus(b);
  let possible = true;
  if (operator === Operator.Equal)
    possible = assumeNotNegative(values, difference) && assumeNotNegative(values, b.minus(a));
  else if (operator !== Operator.NotEqual) possible = assumeNotNegative(values, marginOf(operator, a, b));
  else if (values.facts.proves(difference)) possible = assumeNotNegative(values, difference.plus(-1n));
  else if (values.facts.provesAtMost(a, b))
    possible = assumeNotNegative(values, marginOf(Operator.Less, a, b));
  if (possible) noteNonzero(values, difference, operator === Operator.NotEqual);
  return possible;
}

export function assumeNonnull(values: Values, value: Value): void {
  const { base, offset } = values.pointer(value);
  if (!offset.isZero) values.facts.remember(values.nonnull, value, true);
  else if (base.nullness !== Nullness.Nonnull) values.facts.set(base, "nullness", Nullness.Nonnull);
}

function assumeNullness(values: Values, value: Value, isNull: boolean, node: NodeId): boolean {
  const { base, offset } = values.pointer(value);
  // Null plus an offset passes the program's test.
  if (!offset.isZero) return true;
  if (base.nullness !== Nullness.Unknown) return (base.nullness === Nullness.Null) === isNull;
  if (!isNull) assumeNonnull(values, value);
  else {
    values.facts.set(base, "nullness", Nullness.Null);
    values.facts.set(base, "nullAt", node);
  }
  return true;
}

function assumeComparison(values: Values, comparison: Value, truth: boolean, node: NodeId): boolean {
  const { a, b } = comparison as Binary;
  const operator = truth ? comparison.operator : negated(comparison.operator);
  if (isEquality(operator) && (isZero(a) || isZero(b)))
    return assumeTruth(values, isZero(b) ? a : b, operator === Operator.NotEqual, node);
  const sides = sidesOf(values, comparison);
  return !sides || assumeRelation(values, operator, sides[0], sides[1]);
}

function assumeTruth(values: Values, value: Value, truth: boolean, node: NodeId): boolean {
  if (value.type.shape === "pointer") return assumeNullness(values, value, !truth, node);
  if (!isInteger(value.type)) return true;
  const a = value.a as Value;
  if (value.op === Op.Compare && !assumeComparison(values, value, truth, node)) return false;
  // A comparison that is written as the condition has no later use that could gain from its value.
  if (value.op === Op.Compare && value.node === node) return true;
  if (value.op === Op.Convert && value.type.bits >= a.type.bits && !assumeTruth(values, a, truth, node))
    return false;
  return assumeRelation(values, truth ? Operator.NotEqual : Operator.Equal, values.integer(value), ZERO);
}

function assumeCase(values: Values, value: Linear, ranges: CaseRanges): boolean {
  const { low, high } = value.range;
  const possible = ranges.filter((range) => range[0] <= high && range[1] >= low);
  if (possible.length === 0) return false;
  const [first, last] = [least, greatest].map((pick) => constantForm(possible.flat().reduce(pick)));
  return (
    assumeRelation(values, Operator.GreaterEqual, value, first) &&
    assumeRelation(values, Operator.LessEqual, value, last)
  );
}

/** The default arm is left with what the cases do not take from the ends of the range. */
function assumeDefault({ facts }: Values, value: Linear, cases: readonly CaseRanges[]): boolean {
  const ranges = cases.flat().sort((a, b) => (a[0] < b[0] ? -1 : 1));
  let [low, high] = [value.lowest, value.highest];
  for (const range of ranges) if (range[0] <= low && low <= range[1]) low = range[1] + 1n;
  for (const range of ranges.reverse()) if (range[0] <= high && high <= range[1]) high = range[0] - 1n;
  return facts.assumeAtMost(constantForm(low), value) && facts.assumeAtMost(value, constantForm(high));
}

/** Learns what holds on an edge out of the block. Returns false if the edge is never taken. */
export function assumeEdge(
  values: Values,
  { exit, condition, cases, exitNode }: Block,
  edge: number,
): boolean {
  if (exit === Exit.Branch) return assumeTruth(values, condition as Value, edge === 0, exitNode);
  // The case values of a wider type are cut to 64 bits.
  if (!cases || !condition || !isInteger(condition.type) || condition.type.bits > 64) return true;
  const value = values.integer(condition);
  return edge < cases.length ? assumeCase(values, value, cases[edge]) : assumeDefault(values, value, cases);
}
