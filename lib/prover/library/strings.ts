// What a call needs of a string that it reads: a terminator inside the object, unless the call stops before that.

import { unterminatedString } from "../../findings/bounds-messages";
import type { Value } from "../../ir/model";
import type { EarlyStop } from "../../library";
import { type Amount, type Basis, Grade, Nullness, type Pointer } from "../domains/pointers";
import { computedTerm, integerTerm, NO_LIMIT, sharedTerm } from "../domains/terms";
import { isCertain } from "../judgements";
import { judgeRange, overrunOf, roomTerm } from "../sites/bounds";
import type { CallJudge } from "../sites/call-judge";
import { minimum } from "../values/amounts";
import { promisedLength } from "../values/promised-strings";
import { literalAt } from "../values/string-facts";
import type { Values } from "../values/values";

export interface StringNeed {
  readonly argument: number;
  readonly unit: 1 | 4;
  /** In characters. */
  readonly limit?: Amount;
  readonly stops?: EarlyStop;
  /** A zero does not end it: it is `limit` characters of plain memory. */
  readonly unterminated?: boolean;
  readonly nullable?: boolean;
  /** Other checks of the call need its length. */
  readonly measured?: boolean;
  /** The call's format decides how much is read. */
  readonly formatted?: boolean;
}

/** A string that a declaration, or the callers, promise to be terminated. */
function promisedProof(values: Values, pointer: Pointer, call: Value): Basis | undefined {
  const stringLength = promisedLength(values, pointer.base, call.memory as Value);
  if (!stringLength || !values.facts.provesAtMost(pointer.offset, stringLength)) return undefined;
  const size = stringLength.minus(pointer.offset).plus(1n);
  return judgeRange(values, pointer.base.start.movedTo(pointer.offset), size).proof;
}

function keywordOf(judge: CallJudge, { argument, unit, limit, stops }: StringNeed): number | undefined {
  if (stops !== "difference" || (limit && limit.form.lowest <= 0n)) return undefined;
  const keyword = literalAt(judge.values, judge.pointer(1 - argument), unit);
  return keyword && keyword[0] !== "\uffff" ? keyword.charCodeAt(0) : undefined;
}

/** Returns the string's length, with a term if it is `measured`. */
export function judgeString(judge: CallJudge, need: StringNeed): Amount {
  const { values, call } = judge;
  const { argument, unit, stops, unterminated = false, formatted = false } = need;
  const { guards } = values.subject;
  const pointer = judge.pointer(argument);
  const fact = values.strings.at(pointer, unit, call.memory as Value);
  if (pointer.isNull || (need.limit && need.limit.form.highest <= 0n)) {
    judge.prove(argument, "spatial");
    return { form: fact.length, term: integerTerm(0) };
  }

  const whole = fact.length.plus(1n);
  const read = !need.limit ? whole : unterminated ? need.limit.form : minimum(values, need.limit.form, whole);
  const range = judgeRange(values, pointer, read.times(BigInt(unit)));
  const { violated, against } = range;
  if (violated && !stops)
    range.fault = judge.overrun(unterminatedString(values.ast, call, argument, overrunOf(pointer, violated)));
  if (unit === 1 && !unterminated && !violated) range.proof ??= promisedProof(values, pointer, call);
  const [live, address] = [judge.isLive(argument), judge.term(argument)];
  const comparable = guards ? live && against?.grade === Grade.Exact : against?.grade !== Grade.Outer;
  const room =
    comparable && !range.proof && stops !== "unknown" ? roomTerm(pointer, address, against) : undefined;

  const known = fact.length.isConstant ? integerTerm(fact.length.constant) : fact.term;
  const limit = need.limit ? need.limit.term : NO_LIMIT;
  const measures = need.measured && !known && address && limit;
  const length = measures ? sharedTerm(computedTerm("length", address, limit, integerTerm(unit))) : undefined;
  const safe = live && (isCertain(range.proof) || (room !== undefined && unit === 1));
  const guardsAll = guards && judge.checkable && address && !safe && !stops && !need.limit && !need.nullable;
  if (guardsAll && !fact.guarded) values.strings.note(pointer, unit, { ...fact, guarded: true });
  judge.add({
    kind: "string",
    argument,
    unit,
    limit,
    stops,
    unterminated,
    maybeNull: need.nullable === true && pointer.base.nullness !== Nullness.Nonnull,
    range,
    room,
    live,
    passed: fact.guarded === true && !unterminated,
    literal: pointer.base.value.storage?.kind === "text",
    keyword: keywordOf(judge, need),
    length,
    formatted,
  });
  return { form: fact.length, term: known ?? length };
}
