import type { Template } from "../../ledger/model/vocabulary";
import {
  type CheckTerm,
  computedTerm,
  integerTerm,
  NO_LIMIT,
  productTerm,
  RESULT,
  sharedTerm,
} from "../../prover/domains/terms";
import { type BytesJudgement, isCertain, type JudgementOf } from "../../prover/judgements";
import { type Enforcer, locatedTerm, substituted } from "./enforcer";

export function enforceBytes(enforcer: Enforcer, judgement: BytesJudgement): void {
  const { argument, range, bytes, room, object, conditions, writes, touched } = judgement;
  const { guards, verify } = enforcer.within;
  const testable = enforcer.checkable && !conditions.includes(undefined);
  const when =
    testable && conditions.length > 1
      ? computedTerm("minimum", ...(conditions as CheckTerm[]))
      : conditions[0];
  const at = argument === undefined ? enforcer.site.node : undefined;
  const options = { at, when, writes, proven: !range.open };
  const check =
    testable &&
    (range.open || verify) &&
    (object && enforcer.describes
      ? enforcer.place("len_in", [bytes, room, object], options)
      : enforcer.place("len", [bytes, room], options));
  // Where the callee is ours, its own guards stand behind the requirement.
  let guard: Template | boolean = guards;
  if (touched) {
    const address = enforcer.argument(argument as number);
    const proven = touched.live && ((!!check && range.conclusive) || isCertain(range.proof));
    guard =
      testable && (!proven || verify) && enforcer.place("guard", [address, bytes], { when, writes, proven });
  }
  enforcer.settle("spatial", range, { check, partial: !range.sufficient, guard }, argument, bytes, room);
  if (touched) enforcer.settleLife(touched.live, guard, argument);
}

export function enforceMember(enforcer: Enforcer, judgement: JudgementOf<"member">): void {
  const { argument, fault, bytes, room } = judgement;
  // Without a term for the bytes, the guard of the call's format is given the bound.
  const check =
    enforcer.place("len", [bytes, room], { writes: true }) ||
    (fault !== undefined && enforcer.place("violation", [], { template: "len", writes: true }));
  if (check || fault) enforcer.settle("spatial", judgement, { check }, argument, bytes, room);
}

export function enforceDisjoint(enforcer: Enforcer, judgement: JudgementOf<"disjoint">): void {
  const { argument, first, second, bytes } = judgement;
  const check = enforcer.place("disjoint", [first, second, bytes]);
  enforcer.settle("spatial", judgement, { check }, argument, bytes);
}

/**
 * Passes the call what the runtime's `begin` makes of an argument and its capacity. `end` looks at that afterwards, and
 * yields what it is given as `passed`, so that one call can have several stand-ins.
 */
function divert(
  enforcer: Enforcer,
  { argument, capacity }: JudgementOf<"output" | "kernel">,
  [begin, ...more]: [string, ...CheckTerm[]],
  end: (given: CheckTerm, standIn: CheckTerm, passed: CheckTerm, result: CheckTerm) => CheckTerm,
): boolean {
  const given = enforcer.argument(argument);
  if (!given || !capacity || !enforcer.within.guards || !enforcer.replaceable) return false;
  const standIn = sharedTerm(enforcer.resolve(locatedTerm(begin, given, capacity, ...more)), "pointer");
  const substitutes = enforcer.diverted?.substitutes ?? new Map<number, CheckTerm>();
  const result = enforcer.diverted?.result ?? sharedTerm({ kind: "original", substitutes });
  enforcer.diverted = { substitutes: substitutes.set(argument, standIn), result };
  enforcer.instead = end(given, standIn, enforcer.instead ?? result, result);
  return !!enforcer.place("nothing", [standIn]);
}

/** A socket may count bytes that it discards. */
function keptBytes(enforcer: Enforcer, count: CheckTerm): CheckTerm {
  const index = enforcer.call.contract?.receiveFlags;
  if (index === undefined) return count;
  const [socket, flags] = [enforcer.argument(0), enforcer.argument(index)];
  return socket && flags ? { kind: "call", helper: "kept_bytes", operands: [socket, flags, count] } : count;
}

/** The bytes of the whole elements that a call such as `fread` has stored. Part of another may follow them. */
function wholeElements(enforcer: Enforcer, argument: number): CheckTerm | undefined {
  const filled = enforcer.contract.parameters[argument]?.filled;
  if (filled?.kind !== "multiply" || filled.left.kind !== "result" || filled.right.kind !== "argument")
    return undefined;
  const size = enforcer.argument(filled.right.index);
  return size && productTerm("need", RESULT, size);
}

/** The call stores into a stand-in when its capacity exceeds the buffer. */
export function enforceOutput(enforcer: Enforcer, output: JudgementOf<"output">): void {
  const { argument, capacity, room } = output;
  const stored = output.stored ?? wholeElements(enforcer, argument);
  const isPointer = integerTerm(Number(enforcer.call.type.shape === "pointer"));
  // A call with two outputs may fill one and then fail at the other, so that its result counts nothing.
  const outputs = enforcer.contract.parameters.filter(({ stops }) => stops === "output").length;
  const isCounted = integerTerm(Number(!!output.stored && outputs === 1));
  const guard = divert(
    enforcer,
    output,
    ["begin_output", room ?? NO_LIMIT, isCounted],
    (given, standIn, passed, result) => {
      const count = stored
        ? substituted(enforcer.resolve(keptBytes(enforcer, stored)), RESULT, result)
        : NO_LIMIT;
      return locatedTerm("end_output", given, standIn, count, passed, isPointer);
    },
  );
  enforcer.settleMemory(output, { check: guard && !!room && "len", guard }, capacity, room);
}

export function enforceKernelAccess(enforcer: Enforcer, access: JudgementOf<"kernel">): void {
  const guard = divert(enforcer, access, ["begin_fence"], (given, copy, passed) =>
    locatedTerm("end_fence", given, copy, passed),
  );
  enforcer.settleMemory(access, { guard }, access.capacity);
}
