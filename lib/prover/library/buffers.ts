import { argumentTooShort, overlappingCopy, writeToLiteral } from "../../findings/bounds-messages";
import { argumentText, Op } from "../../ir/model";
import type { LibraryTerm, Parameter } from "../../library";
import { type Linear, ZERO } from "../domains/linear";
import { type Amount, Grade, Life, type Pointer } from "../domains/pointers";
import { computedTerm, RESULT, sizeTerm } from "../domains/terms";
import { isCertain } from "../judgements";
import { judgeRange, type OpenRange, overrunOf, roomTerm } from "../sites/bounds";
import type { CallJudge } from "../sites/call-judge";
import { amountOf } from "../values/amounts";
import type { Values } from "../values/values";
import { judgeWritable } from "./contents";

export function writesLiteral(judge: CallJudge, argument: number): boolean {
  const { storage } = judge.pointer(argument).base.value;
  judgeWritable(judge, argument);
  if (storage?.kind !== "text") return false;
  const fault = judge.overrun(
    writeToLiteral(argumentText(judge.values.ast, judge.call, argument), storage.node),
  );
  judge.add({ kind: "doomed", facet: "spatial", argument, fault });
  return true;
}

/** Whether the caller states the capacity, rather than the function assuming one. */
export function isStated(term: LibraryTerm): boolean {
  return (
    term.kind === "argument" || (term.kind === "multiply" && (isStated(term.left) || isStated(term.right)))
  );
}

/** A capacity that is certain to exceed its object is most likely a mistake, but harmless while the data fits. */
export function warnOfCapacity(
  judge: CallJudge,
  argument: number,
  bytes: Amount,
  { violated }: OpenRange,
): void {
  if (!violated) return;
  const { values, call } = judge;
  const need = { argument, bytes, writes: true, touches: true };
  const overrun = overrunOf(judge.pointer(argument), violated);
  const wording = argumentTooShort(values.ast, call, need, bytes.form.range, overrun);
  judge.faults.add(call, "spatial", wording, "may-be-intended");
}

/**
 * A call that stores only what there is, which is all that has to fit. Where nothing can stand in for the buffer, a
 * stated capacity must fit an extent that has a name.
 */
export function judgeOutput(
  judge: CallJudge,
  argument: number,
  parameter: Parameter,
  capacity: Amount,
): void {
  const { values, call } = judge;
  const pointer = judge.pointer(argument);
  const range = judgeRange(values, pointer, capacity.form);
  // _FORTIFY_SOURCE, too, objects to a stated capacity that is too large.
  const stated =
    isStated(parameter.bytes as LibraryTerm) && (call.contract?.fortified || !values.subject.options.runtime);
  const settled = pointer.isNull || capacity.form.highest <= 0n || isCertain(range.proof);
  const named = range.against !== undefined && range.against.grade !== Grade.Outer && !range.proof;
  // The results of such a call point into its buffer, so no stand-in will do.
  const kept = parameter.effect?.kind === "escape";
  const divertible = values.subject.guards && judge.checkable && !values.subject.body.foreign;
  if (settled || kept || (stated && !divertible && (named || range.violated))) {
    judge.touches(argument, capacity, true, parameter.null === "allowed");
    return;
  }
  if (stated) warnOfCapacity(judge, argument, capacity, range);
  const count = call.type.shape === "pointer" ? undefined : { form: ZERO, term: sizeTerm(RESULT, true) };
  // A count of elements leaves out one that is only partly stored.
  const filled = parameter.filled?.kind === "multiply" ? undefined : parameter.filled;
  const stored = filled && amountOf(values, call, filled, "need", count)?.term;
  judge.add({
    kind: "output",
    argument,
    range,
    live: judge.isLive(argument),
    capacity: capacity.term,
    stored,
    room: named && range.sufficient ? roomTerm(pointer, judge.term(argument), range.against) : undefined,
  });
}

/** Whether two pointers are never into one object. */
export function areApart(values: Values, { base: a }: Pointer, { base: b }: Pointer): boolean {
  const isObject = ({ life, value }: typeof a): boolean =>
    life === Life.Fresh || (value.storage?.size ?? -1) >= 0;
  // What the caller passed existed before this call's own objects did.
  const isOlder = (given: typeof a, own: typeof a): boolean =>
    given.value.op === Op.Parameter && (own.life === Life.Scope || own.life === Life.Fresh);
  if (a.value.storage?.kind === "text" || b.value.storage?.kind === "text") return true;
  return (
    a !== b &&
    ((isObject(a) && isObject(b)) ||
      isOlder(a, b) ||
      isOlder(b, a) ||
      !values.memory.mayOverlap(a.value, b.value))
  );
}

/** The range at `first` starts `skipped` bytes after that argument. */
export function judgeDisjoint(
  judge: CallJudge,
  first: number,
  second: number,
  bytes: Amount,
  skipped?: Amount,
): void {
  const { values, call } = judge;
  const { facts } = values;
  const [a, b] = [values.pointer(call.args[first]), values.pointer(call.args[second])];
  const [from, to] = [skipped ? a.offset.add(skipped.form) : a.offset, b.offset];
  const apart =
    a.base === b.base
      ? from.minus(to).isZero ||
        facts.provesAtMost(from.add(bytes.form), to) ||
        facts.provesAtMost(to.add(bytes.form), from)
      : areApart(values, a, b);
  if (apart || bytes.form.highest <= 1n) return;
  const overlap = (low: Linear, high: Linear): boolean =>
    facts.provesBelow(low, high) && facts.provesAtMost(high.plus(1n), low.add(bytes.form));
  const named = a.offset.isZero ? first : second;
  const fault =
    a.base === b.base && (overlap(from, to) || overlap(to, from))
      ? judge.overrun(overlappingCopy(values.ast, call, named, a.base.value, bytes.form.knownValue))
      : undefined;
  const address = judge.term(first);
  const start = skipped ? address && skipped.term && computedTerm("offset", address, skipped.term) : address;
  judge.add({
    kind: "disjoint",
    argument: first,
    fault,
    first: start,
    second: judge.term(second),
    bytes: bytes.term,
  });
}
