// What the library table's contracts ask of a call's arguments.
import {
  type Contract,
  isRelease,
  type LibraryTerm,
  type Parameter,
  STANDARD_DESCRIPTORS,
} from "../../library";
import { type Amount, Nullness } from "../domains/pointers";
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
const LIVE_AT_ENTRY = { assumes: "live-at-entry" } as const;

function familyOf(result: Contract["result"] | undefined): string | undefined {
  return result?.kind === "pointer" && result.origin.kind === "fresh" ? result.origin.family : undefined;
}

/** The family of the releaser that an argument needs, if it is the very result of a call that allocates. */
function freshFamily(judge: CallJudge, argument: number): string | undefined {
  const { base, offset } = judge.pointer(argument);
  return offset.isZero ? familyOf(base.value.contract?.result) : undefined;
}

function judgeRelease(judge: CallJudge, argument: number, family: string): void {
  const pointer = judge.pointer(argument);
  const fresh = freshFamily(judge, argument) === family;
  const live = pointer.isNull || (fresh && judge.isLive(argument));
  const assumed = pointer.offset.isZero && !pointer.base.raw ? SINGLE : undefined;
  const proof = pointer.isNull || fresh ? CERTAIN : assumed;
  judge.add({ kind: "release", argument, start: { proof, reason: "unknown-index" }, live, family });
}

function mentions(term: LibraryTerm | undefined, kind: LibraryTerm["kind"], index?: number): boolean {
  if (term && "left" in term) return mentions(term.left, kind, index) || mentions(term.right, kind, index);
  return term?.kind === kind && (index === undefined || ("index" in term && term.index === index));
}

function isStandardStream(judge: CallJudge, argument: number): boolean {
  const { base, offset } = judge.pointer(argument);
  return offset.isZero && base.nullness !== Nullness.Null && standardStreamOf(base.value) !== undefined;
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
  if (pointer.isNull) return;
  const opened = (freshFamily(judge, argument) ?? "free") !== "free";
  const standard = isStandardStream(judge, argument);
  const isRecord = judge.call.args[argument].type.inner.shape === "record";
  const whole = isRecord && offset.isZero && !base.raw && !base.value.storage;
  const proof = opened || standard ? CERTAIN : whole ? SINGLE : undefined;
  const life = opened && judge.isLive(argument) ? CERTAIN : standard ? LIVE_AT_ENTRY : undefined;
  const reason = base.raw ? "raw-cast" : "unknown-extent";
  judge.add({ kind: "stream", argument, object: { proof, reason }, life });
}

/** Splitting a string writes to it only where it holds a delimiter. */
function certainlyWrites(judge: CallJudge, parameter: Parameter, argument: number, bytes?: Amount): boolean {
  const { access, stops, mayWrite, effect, unit } = parameter;
  if (access === "read" || stops === "unknown" || stops === "kernel" || mayWrite) return false;
  if (bytes) return bytes.form.lowest > 0n;
  if (!effect) return true;
  const [text, delimiters] = [0, 1].map((next) =>
    literalAt(judge.values, judge.pointer(argument + next), unit),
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
    const limit = argumentAmount(values, call, call.args.length - 1);
    judgeString(judge, { argument, unit: parameter.unit, limit, stops: parameter.stops, unterminated: true });
  } else judge.touches(argument, bytes, parameter.access !== "read", parameter.null === "allowed");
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
        form: form.plus(extra).times(unit),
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
  for (const argument of all) {
    const { type, leadsTo, effect } = parameters[argument];
    if (type !== "other" && !pointers.includes(argument)) continue;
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
  if (runtime || !zeroInit || block.kind !== "pointer" || familyOf(block) !== "free") return;
  const bytes = block.extent && amountOf(values, call, block.extent, "need")?.term;
  judge.add({ kind: "allocation", bytes });
}
