// The checks and guards of the strings that calls read.
import type { Template } from "../../ledger/model/vocabulary";
import type { EarlyStop } from "../../library";
import { type CheckTerm, integerTerm, NO_LIMIT, sharedTerm } from "../../prover/domains/terms";
import { isCertain, type JudgementOf, type StringJudgement } from "../../prover/judgements";
import { type Enforcer, helperTerm, locatedTerm } from "./enforcer";
import { enforceUnmeasured } from "./own-guards";

/** As `enum weavec_scan` in native/runtime/library/library.h. */
export const enum Scan {
  Terminator,
  Character,
  Memory,
  OutsideSet,
  InsideSet,
  Substring,
  FoldedSubstring,
  Integer,
  Real,
  Difference,
  FoldedDifference,
  Wide = 16,
}

const SCANS: Partial<Record<EarlyStop, Scan>> = {
  character: Scan.Character,
  "outside-set": Scan.OutsideSet,
  "inside-set": Scan.InsideSet,
  substring: Scan.Substring,
  "folded-substring": Scan.FoldedSubstring,
  difference: Scan.Difference,
  "folded-difference": Scan.FoldedDifference,
};

export const wideBit = (unit: number): number => (unit === 1 ? 0 : Scan.Wide);

/** How the call's scan ends, and the argument that tells where. */
function scanOf(enforcer: Enforcer, string: StringJudgement): [Scan, CheckTerm | undefined] {
  const { argument, stops, unterminated } = string;
  const { parameters, result } = enforcer.contract;
  if (stops === "number")
    return [
      result.kind === "int" ? Scan.Integer : Scan.Real,
      parameters[2]?.type === "int" ? enforcer.argument(2) : integerTerm(10),
    ];
  const scan = unterminated ? Scan.Memory : ((stops && SCANS[stops]) ?? Scan.Terminator);
  if (scan === Scan.Terminator) return [scan, integerTerm(0)];
  return [scan, enforcer.argument(compares(scan) ? 1 - argument : argument + 1)];
}

const compares = (scan: Scan): boolean => scan === Scan.Difference || scan === Scan.FoldedDifference;

/** Compares with a named extent. It scans as the call will, so it needs no runtime. */
function checkString(enforcer: Enforcer, string: StringJudgement): Template | false {
  const { unit, limit, room } = string;
  const [scan, operand] = scanOf(enforcer, string);
  const address = enforcer.argument(string.argument);
  if (scan === Scan.Terminator && unit === 1) return enforcer.place("terminated", [address, room, limit]);
  // With a runtime, its scans are exact and faster.
  if (enforcer.within.runtime || scan === Scan.Substring || scan === Scan.FoldedSubstring) return false;
  return enforcer.place("scan", [address, room, limit, integerTerm(scan), integerTerm(unit), operand]);
}

function guardString(enforcer: Enforcer, string: StringJudgement, proven: boolean): Template | false {
  const { limit, keyword } = string;
  const address = enforcer.argument(string.argument);
  const options = { proven, when: string.maybeNull ? address : undefined };
  const [kind, operand] = scanOf(enforcer, string);
  const [scan, unit] = [integerTerm(kind | wideBit(string.unit)), integerTerm(string.unit)];
  if (keyword !== undefined && address) {
    // Most comparisons with a literal end at the first character, which an ordinary guard covers without a call.
    const first = helperTerm("character", address, integerTerm(0), unit);
    const when = helperTerm("same", first, integerTerm(keyword));
    enforcer.place("guard", [address, unit], { proven });
    return enforcer.place("guard_compare", [address, operand, limit, scan], { proven, when });
  }
  if (compares(kind))
    return enforcer.checks.some((check) => check.kind === "guard_compare" && !check.proven)
      ? "object"
      : enforcer.place("guard_compare", [address, operand, limit, scan], options);
  return kind === Scan.Terminator && string.unit === 1 && limit === NO_LIMIT
    ? enforcer.place("guard_string", [address], options)
    : enforcer.place("guard_scan", [address, limit, scan, operand], options);
}

/** One pass over the string both guards it and gives other checks its length. */
function guardLength(
  enforcer: Enforcer,
  { argument, limit, unit, length }: StringJudgement,
): Template | false {
  const operands = [enforcer.argument(argument), limit, integerTerm(wideBit(unit))] as CheckTerm[];
  const guarded = sharedTerm(locatedTerm("guard_length", ...operands));
  enforcer.measure(length as CheckTerm, guarded);
  return enforcer.place("nothing", [guarded]);
}

/** `covered` says that the guard of the call's format reads the string. */
export function enforceString(enforcer: Enforcer, string: StringJudgement, covered = string.formatted): void {
  const { argument, range, live, passed, length } = string;
  const { guards, verify } = enforcer.within;
  if (string.stops === "unknown" && !covered && !passed)
    return void enforceUnmeasured(enforcer, { kind: "unmeasured", argument, proof: range.proof, live });
  const check = !covered && checkString(enforcer, string);
  const safe = passed || (live && (isCertain(range.proof) || !!check));
  let guard = passed || covered;
  if (guards && !safe && length) guard = !!guardLength(enforcer, string) || guard;
  else if (guards && !covered && (!safe || (verify && !check && !string.literal)))
    guard = !!guardString(enforcer, string, safe) || guard;
  enforcer.settleMemory(string, { check, guard });
}

export function enforceDeclaredString(
  enforcer: Enforcer,
  { argument, room }: JudgementOf<"declared-string">,
): void {
  const check = enforcer.place("string", [enforcer.argument(argument), room]);
  enforcer.settle(
    "spatial",
    { reason: "unknown-extent" },
    { check, guard: enforcer.within.guards },
    argument,
  );
}
