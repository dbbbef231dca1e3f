// What the library table's contracts ask of a call's arguments.
import {
  type Contract,
  isRelease,
  type LibraryTerm,
  type Parameter,
  STANDARD_DESCRIPTORS,
} from "../../library";
import { isZero, lowest, plus, times } from "../domains/linear";
import { type Amount, isNull, Nullness } from "../domains/pointers";
import { integerTerm, productTerm, sumTerm } from "../domains/terms";
import { CERTAIN } from "../judgements";
import type { CallJudge } from "../sites/call-judge";
import { judgeBytesInMember, judgeMember, memberRoom } from "../sites/members";
import { amountOf, argumentAmount } from "../values/amounts";
import { literalAt } from "../values/string-facts";
import { isStated, judgeDisjoint, judgeOutput, writesLiteral } from "./buffers";
import { judgeInitialised } from "./contents";
import { judgeFormat, readsFields } from "./formats";
import { standardStreamOf } from "./standard-streams";
import { judgeString } from "./strings";
import { judgeKernelAccess, judgeUnmeasured, judgeVariadic } from "./unmeasured";

const SINGLE = { assumes: "single-default" } as const;

/** The family of the releaser that an argument needs, if it is the very result of a call that allocates. */
function freshFamily(judge: CallJudge, argument: number): string | undefined {
  const { base, offset } = judge.pointer(argument);
  const result = base.value.contract?.result;
  return isZero(offset) && result?.kind === "pointer" && result.origin.kind === "fresh"
    ? result.origin.family
    : undefined;
}

function judgeRelease(judge: CallJudge, argument: number, family: string): void {
  const { index } = judge.call.block;
  const pointer = judge.pointer(argument);
  const fresh = freshFamily(judge, argument) === family;
  const live =
    isNull(pointer) || (fresh && judge.isLive(argument) && judge.values.subject.earliestAfter[index] > index);
  const assumed = isZero(pointer.offset) && !pointer.base.raw ? SINGLE : undefined;
  const proof = isNull(pointer) || fresh ? CERTAIN : assumed;
  judge.add({ kind: "release", argument, start: { proof, reason: "unknown-index" }, live, family });
}

function mentions(term: LibraryTerm | undefined, kind: LibraryTerm["kind"], index?: number): boolean {
  if (term && "left" in term) return mentions(term.left, kind, index) || mentions(term.right, kind, index);
  return term?.kind === kind && (index === undefined || ("index" in term && term.index === index));
}

function isStandardStream({ values, call }: CallJudge, argument: number): boolean {
  const { base, offset } = values.pointer(call.args[argument]);
  return isZero(offset) && base.nullness !== Nullness.Null && standardStreamOf(base.value) !== undefined;
}

function judgeNonnull(judge: CallJudge, { null: rule, stream }: Parameter, argument: number): void {
  // With a runtime, the stream's guard stands behind the assumption.
  if (stream && isStandardStream(judge, argument))
    judge.prove(argument, "null", { assumes: "declared-kind" });
  else if (rule === "forbidden") judge.nonnull({ argument });
  else if (rule !== "allowed") {
    const when = amountOf(judge.values, judge.call, rule.ifZero, "need");
    if (when) judge.nonnull({ argument, when });
  }
}

function judgeStream(judge: CallJudge, argument: number): void {
  const pointer = judge.pointer(argument);
  const { base, offset } = pointer;
  if (isNull(pointer)) return;
  const opened = (freshFamily(judge, argument) ?? "free") !== "free";
  const standard = isStandardStream(judge, argument);
  const whole =
    isZero(offset) &&
    !base.raw &&
    !base.value.storage &&
    judge.call.args[argument].type.inner.shape === "record";
  const proof = opened || standard ? CERTAIN : whole ? SINGLE : undefined;
  const life =
    opened && judge.isLive(argument)
      ? CERTAIN
      : standard
        ? ({ assumes: "live-at-entry" } as const)
        : undefined;
  judge.add({
    kind: "stream",
    argument,
    object: { proof, reason: base.raw ? "raw-cast" : "unknown-extent" },
    life,
  });
}

/** Splitting a string writes to it only where it holds a delimiter. */
function certainlyWrites(
  { values, call }: CallJudge,
  parameter: Parameter,
  argument: number,
  bytes: Amount | undefined,
): boolean {
  if (
    parameter.access === "read" ||
    parameter.stops === "unknown" ||
    parameter.stops === "kernel" ||
    parameter.mayWrite
  )
    return false;
  if (bytes) return lowest(bytes.form) > 0n;
  if (!parameter.effect) return true;
  const [text, delimiters] = [argument, argument + 1].map((index) =>
    literalAt(values, values.pointer(call.args[index]), parameter.unit),
  );
  const token = [...(text ?? "")].findIndex((character) => !delimiters?.includes(character));
  return (
    token >= 0 && [...(text as string).slice(token)].some((character) => delimiters?.includes(character))
  );
}

function judgeBytes(judge: CallJudge, parameter: Parameter, argument: number): void {
  const { values, call } = judge;
  const bytes = parameter.bytes && amountOf(values, call, parameter.bytes, "need");
  if (certainlyWrites(judge, parameter, argument, bytes) && writesLiteral(judge, argument)) return;
  if (parameter.stops === "unknown" && !parameter.string) judgeUnmeasured(judge, argument, bytes);
  if (!bytes || parameter.stops === "unknown") return;
  const member = parameter.memberBound ? memberRoom(judge, argument) : undefined;
  if (member && judgeMember(judge, argument, bytes, member)) return;
  if (parameter.stops === "output") judgeOutput(judge, argument, parameter, bytes);
  else if (parameter.stops === "kernel") judgeKernelAccess(judge, argument, bytes);
  else if (parameter.stops) {
    const last = call.args.length - 1;
    judgeString(judge, {
      argument,
      unit: parameter.unit,
      limit: argumentAmount(values, call, last),
      stops: parameter.stops,
      unterminated: true,
    });
  } else
    judge.bytes({
      argument,
      bytes,
      writes: parameter.access !== "read",
      touches: true,
      nullable: parameter.null === "allowed",
    });
  const writesAll = parameter.access !== "read" && (parameter.stops ?? "output") === "output";
  if (writesAll && !parameter.memberBound && parameter.bytes && isStated(parameter.bytes))
    judgeBytesInMember(judge, argument, bytes);
}

function judgeStrings(judge: CallJudge, contract: Contract, pointers: readonly number[]): void {
  const { values, call } = judge;
  const { parameters, disjoint } = contract;
  const lengths: Amount[] = [];
  values.strings.atCalls.set(call, lengths);
  // A set of characters, or a substring, is read by the guard of the string that it is looked for in.
  for (const argument of pointers.toSorted(
    (a, b) => Number(!!parameters[a].stops) - Number(!!parameters[b].stops),
  )) {
    const { string, unit, stops, null: rule } = parameters[argument];
    if (!string) continue;
    const measured = [disjoint?.bytes, ...parameters.map(({ bytes }) => bytes)].some((term) =>
      mentions(term, "length", argument),
    );
    const limit = string.limit && amountOf(values, call, string.limit, "need");
    const formatted = argument === 0 && readsFields(judge, contract);
    lengths[argument] = judgeString(judge, {
      argument,
      unit,
      limit,
      stops: formatted ? "number" : stops,
      formatted,
      nullable: rule === "allowed",
      measured,
    });
  }
}

function judgeNoOverlap(judge: CallJudge, { disjoint, parameters: [first, second] }: Contract): void {
  const { values, call } = judge;
  const amount = (term: LibraryTerm): Amount | undefined => amountOf(values, call, term, "need");
  const bytes = disjoint && amount(disjoint.bytes);
  if (disjoint && bytes) judgeDisjoint(judge, disjoint.first, disjoint.second, bytes);
  // What is appended starts at the terminator.
  if (!first?.bytes || !first.string || first.string.limit || !second?.string || second.string.limit) return;
  const [skipped, appended] = (values.strings.atCalls.get(call) as Amount[]).map(
    ({ form, term }, index): Amount => {
      const [extra, unit] = [BigInt(index), BigInt(first.unit)];
      return {
        form: times(plus(form, extra), unit),
        term: term && productTerm("need", sumTerm("need", term, integerTerm(extra)), integerTerm(unit)),
      };
    },
  );
  judgeDisjoint(judge, 0, 1, appended, skipped);
}

export function judgeArguments(judge: CallJudge, contract: Contract): void {
  const { call } = judge;
  const { parameters, format } = contract;
  const all = parameters.map((_, argument) => argument).filter((argument) => argument < call.args.length);
  const pointers = all.filter(
    (argument) => call.args[argument].type.shape === "pointer" && !parameters[argument].list,
  );
  // A size that an argument points to can be read only once that argument has passed.
  const isLate = (argument: number): boolean => mentions(parameters[argument].bytes, "pointee");
  const judgeMemory = (argument: number): void => {
    const parameter = parameters[argument];
    const { effect } = parameter;
    // A copy may carry unset bytes along, as the assignment of a struct does.
    if (parameter.access === "read" && !contract.copies) judgeInitialised(judge, argument);
    if (parameter.stream) judgeStream(judge, argument);
    else if (parameter.access !== "none" && !(format && parameter.memberBound))
      judgeBytes(judge, parameter, argument);
    else if (isRelease(effect)) judgeRelease(judge, argument, effect.family);
  };

  for (const argument of pointers) if (!isLate(argument)) judgeNonnull(judge, parameters[argument], argument);
  judgeStrings(judge, contract, pointers);
  for (const argument of pointers) if (!isLate(argument)) judgeMemory(argument);
  for (const argument of pointers.filter(isLate)) {
    judgeNonnull(judge, parameters[argument], argument);
    judgeMemory(argument);
  }
  for (const argument of pointers) {
    const { leadsTo, effect } = parameters[argument];
    if (effect?.kind === "retain" && contract.reads.includes(effect.state))
      judge.add({ kind: "retained", argument });
    else if (leadsTo) judge.add({ kind: "reached", argument });
  }
  if (pointers.includes(0) && pointers.includes(1)) judgeNoOverlap(judge, contract);
  // Diagnostics still have somewhere to go, or nowhere, when their stream is closed.
  if (contract.stream && contract.stream !== "stderr")
    judge.add({ kind: "standard-stream", descriptor: STANDARD_DESCRIPTORS[contract.stream] });
  if (format) judgeFormat(judge, contract, format);
  else if (contract.variadic && contract.header) judgeVariadic(judge, contract);
  if (contract.guard) judge.add({ kind: "own-guard" });
}

/** The runtime's allocator zeroes its blocks itself. */
export function judgeAllocation(judge: CallJudge, { result, parameters }: Contract): void {
  const { values, call } = judge;
  const { runtime, zeroInit } = values.subject.options;
  const block = parameters.find(({ out }) => out?.extent)?.out ?? result;
  if (
    runtime ||
    !zeroInit ||
    block.kind !== "pointer" ||
    block.origin.kind !== "fresh" ||
    block.origin.family !== "free"
  )
    return;
  judge.add({
    kind: "allocation",
    bytes: block.extent && amountOf(values, call, block.extent, "need")?.term,
  });
}
