// A member array that is named as the destination of a call keeps its own bound.
import { type Field, isInteger } from "../../clang/declarations";
import { Kind } from "../../clang/nodes";
import { memberTooShort } from "../../findings/bounds-messages";
import { findDistance } from "../../ir/distances";
import { leadsToContainer, memberLength } from "../../ir/lengths";
import { argumentNode, type Distance, Op, type Value } from "../../ir/model";
import { least } from "../domains/interval";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import type { Amount } from "../domains/pointers";
import { type CheckTerm, computedTerm, integerTerm } from "../domains/terms";
import type { CallJudge } from "./call-judge";

/** The address of the array member that an argument is written as a pointer into. */
function namedMember({ values: { ast }, call }: CallJudge, argument: number): Value | undefined {
  let address = call.args[argument];
  while (address.op === Op.Element) address = address.a as Value;
  if (address.op !== Op.Field || (address.declaration as Field).type.shape !== "array") return undefined;
  const written = argumentNode(ast, call, argument);
  let node = address.node;
  while (node > written) node = ast.parent(node);
  return node === written && written >= 0 ? address : undefined;
}

/** The `size` bytes from the offset `from` in an argument's object. `start` is their address. */
interface Member {
  readonly size: bigint;
  readonly from: Linear;
  readonly start: CheckTerm | undefined;
  /** It is written as `&s->array`. */
  readonly addressed: boolean;
}

/** The member array that an argument is written as, or that this function's callers name for it. */
function memberOf(judge: CallJudge, argument: number): Member | undefined {
  const { values } = judge;
  const { ast } = values;
  if (values.subject.unsanitized || judge.call.args[argument].type.shape !== "pointer") return undefined;
  const address = namedMember(judge, argument);
  if (!address) {
    const { base, offset } = judge.pointer(argument);
    const size = values.givenFor(base.value)?.member;
    // A pointer that may have stepped back could be to the struct around the member.
    if (size === undefined || !values.facts.proves(offset)) return undefined;
    if (leadsToContainer(ast, judge.call.args[argument], argumentNode(ast, judge.call, argument)))
      return undefined;
    return { size, from: ZERO, start: base.term, addressed: false };
  }
  const { node, declaration } = address;
  const { type, record } = declaration as Field;
  const length = memberLength(ast, node);
  if (!length || record.union || type.size <= 0) return undefined;
  return {
    size: BigInt(length * type.inner.size),
    from: values.pointer(address).offset,
    start: values.canSave(node) ? { kind: "address", node } : undefined,
    addressed: ast.kind(ast.parent(node)) !== Kind.Decay,
  };
}

/** The bytes from an argument to the end of its member array, if that is not flexible. */
export function memberRoom(judge: CallJudge, argument: number): Amount | undefined {
  const member = memberOf(judge, argument);
  if (!member) return undefined;
  const { size, from, start } = member;
  const offset = judge.pointer(argument).offset.minus(from);
  // A step back from a member leads to the struct that holds it.
  if (offset.highest < 0n) return undefined;
  const form = constantForm(size).minus(offset);
  const known = form.knownValue;
  if (known !== undefined) return { form, term: integerTerm(known < 0n ? 0n : known) };
  const pointer = judge.term(argument);
  return { form, term: pointer && start && computedTerm("room", pointer, start, integerTerm(size)) };
}

/** Returns true if the bytes never fit. Without a term for `bytes`, the bound is for the caller to pass on. */
export function judgeMember(judge: CallJudge, argument: number, bytes: Amount, room: Amount): boolean {
  const { ast, facts } = judge.values;
  if (facts.provesAtMost(bytes.form, room.form)) return false;
  const fault =
    bytes.form.lowest > 0n && facts.provesBelow(room.form, bytes.form)
      ? judge.overrun(memberTooShort(ast, judge.call, argument, bytes.form.range, room.form.range))
      : undefined;
  judge.add({ kind: "member", argument, fault, bytes: bytes.term, room: room.term });
  return fault !== undefined;
}

/** As in `memset(s->first, 0, (char *)&s->end - (char *)s->first)`, which says where it means to stop. */
function measuresOwnStruct(judge: CallJudge, argument: number): boolean {
  const { base } = judge.pointer(argument);
  const isPlain = ({ from, merged }: Distance): boolean => from !== undefined && !merged;
  return judge.call.args.some((length) => {
    const end = length.type.shape === "integer" ? findDistance(length, isPlain)?.to : undefined;
    const named = end?.op === Op.Field || (end?.op === Op.Element && end.b?.op === Op.Constant);
    return named && judge.values.pointer(end).base === base;
  });
}

/**
 * For a call that writes plain bytes, which programs also aim at several members at once. They do that with
 * `&s->first`, which may span, or with a constant length, which gets a warning and is not stopped.
 */
export function judgeBytesInMember(judge: CallJudge, argument: number, bytes: Amount): void {
  const { values, faults, call } = judge;
  const { ast } = values;
  const room = memberRoom(judge, argument);
  if (!room || memberOf(judge, argument)?.addressed) return;
  const [length, left] = [bytes.form.knownValue, room.form.knownValue];
  if (length === undefined || left === undefined) {
    if (!values.facts.provesAtMost(bytes.form, room.form) && !measuresOwnStruct(judge, argument))
      judge.add({ kind: "member", argument, bytes: bytes.term, room: room.term });
  } else if (length > left && !judge.overruns && !judge.site.unsafe) {
    const wording = memberTooShort(ast, call, argument, bytes.form.range, room.form.range);
    faults.add(call, "spatial", wording, "may-be-intended");
  }
}

/** The bound that a helper inherits for an argument, unless this call looks as if it means to span. */
export function roomPassed(judge: CallJudge, argument: number): bigint | undefined {
  const member = memberOf(judge, argument);
  const room = member && !member.addressed && !judge.site.unsafe ? memberRoom(judge, argument) : undefined;
  if (!member || !room || measuresOwnStruct(judge, argument)) return undefined;
  const most = least(room.form.highest, member.size);
  const spans = judge.call.args.some(
    ({ op, type, constant }) => op === Op.Constant && isInteger(type) && constant > most,
  );
  return spans ? undefined : most;
}
