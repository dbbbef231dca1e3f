// Decides what exported functions need of their arguments, at the calls that other units make.
import {
  type AffineBytes,
  type Argument,
  type DecodedCall,
  type Definition,
  decodeBytes,
  decodeCall,
  decodePointer,
  MAY_WRAP,
  type Need,
} from "../infer/interface";
import type { FindingInput, RowInput } from "../ledger/model/input";
import type { LedgerRequirement, ProgramAssumptions } from "../ledger/model/types";
import { worseOutcome } from "../ledger/model/vocabulary";
import { type Defined, positionIn, type UnitRecord } from "./record";

/** A spatial row for a call that had none when its unit was compiled. */
export interface CallRow {
  caller: string;
  site: number;
  row: RowInput;
}

export interface UnitCalls {
  findings: FindingInput[];
  rows: CallRow[];
}

function evaluate(bytes: AffineBytes, args: readonly Argument[]): number | undefined {
  const { parameter, scale, constant } = decodeBytes(bytes);
  const value = parameter === undefined ? 0 : args[parameter];
  const amount = typeof value === "number" ? value * scale + constant : MAY_WRAP;
  return amount < MAY_WRAP ? amount : undefined;
}

function decide({ parameter, bytes, when }: Need, args: readonly Argument[]): LedgerRequirement {
  const { bytes: have, text: exact } = decodePointer(args[parameter]) ?? {};
  const applies = when === undefined ? 1 : when === null ? undefined : evaluate(when, args);
  const need = applies !== undefined && applies <= 0 ? 0 : bytes && evaluate(bytes, args);
  const row = { arg: parameter, need: need?.toString() ?? null, have: have?.toString() ?? null };
  if (need !== undefined && need <= (have ?? 0)) return { ...row, outcome: "proven" };
  if (need !== undefined && applies !== undefined && exact !== undefined)
    return { ...row, outcome: "violation" };
  return { ...row, outcome: "unresolved", reason: "unknown-extent" };
}

/** A size that only the definition declares is one that callers have not checked. */
function declaredNeeds({ parameters }: Definition): Need[] {
  return parameters.flatMap(({ bytes, bound }, parameter) =>
    bytes && bound !== "advisory" ? [{ parameter, bytes, beyondSingle: true }] : [],
  );
}

export class RequirementCheck {
  /** Requirements that some call does not provably meet. */
  private readonly unmet = new Set<Need>();
  private unverifiedCallers = 0;

  constructor(private readonly definitions: ReadonlyMap<string, Defined>) {}

  checkCalls(unit: UnitRecord): UnitCalls {
    const result: UnitCalls = { findings: [], rows: [] };
    const declarations = new Map(unit.interface.declarations.map((each) => [each.name, each]));
    for (const call of unit.interface.calls.map(decodeCall)) {
      const { callee, caller, site, args } = call;
      const defined = this.definitions.get(callee);
      if (!defined) continue;
      const { definition } = defined;
      const unchecked = declaredNeeds(definition).filter(
        ({ parameter }) => !declarations.get(callee)?.parameters[parameter]?.bytes,
      );
      const requirements: LedgerRequirement[] = [];
      for (const need of [...definition.needs, ...unchecked]) {
        const requirement = decide(need, args);
        if (requirement.outcome !== "proven") this.unmet.add(need);
        if (need.beyondSingle || requirement.outcome === "violation") requirements.push(requirement);
      }
      // The compile decided the calls inside one unit.
      if (defined.unit === unit) continue;
      const violation = requirements.find(({ outcome }) => outcome === "violation");
      if (violation) result.findings.push(violationFinding(unit, call, defined, violation));
      const short = shortArguments(defined, args);
      this.unverifiedCallers += Number(short.length > 0);
      // An undecided requirement stays an assumption of the program, and the callee keeps its guards.
      const listed = [...requirements.filter(({ outcome }) => outcome !== "unresolved"), ...short];
      if (listed.length > 0) result.rows.push({ caller, site, row: rowOf(listed) });
    }
    return result;
  }

  /** Whether every call that the records hold meets all of the function's requirements. */
  isMet({ needs }: Definition): boolean {
    return needs.every((need) => !need.beyondSingle || !this.unmet.has(need));
  }

  /** `hasNoOtherCallers` tells the functions whose every call is in the records. */
  count(own: readonly Definition[], hasNoOtherCallers: (name: string) => boolean): ProgramAssumptions["A1"] {
    const needsOf = (definitions: readonly Definition[]): Need[] =>
      definitions.flatMap(({ needs }) => needs.filter(({ beyondSingle }) => beyondSingle));
    const closed = own.filter(({ name }) => hasNoOtherCallers(name));
    return {
      exportedRequirements: needsOf(own).length,
      verified: needsOf(closed).filter((need) => !this.unmet.has(need)).length,
      reliesOnSingle: own.flatMap(({ assumedBytes }) => assumedBytes.filter(Boolean)).length,
      unverifiedCallers: this.unverifiedCallers,
    };
  }
}

/** Pointers that may lack the one object that a proof in the callee takes them to have. */
function shortArguments(
  { unit, definition: { assumedBytes } }: Defined,
  args: readonly Argument[],
): LedgerRequirement[] {
  // With a runtime the callee guards its accesses, whatever it assumes.
  const outcome = unit.config.runtime ? "guarded" : "unresolved";
  return args.flatMap((argument, arg): LedgerRequirement[] =>
    (decodePointer(argument)?.bytes ?? Infinity) < assumedBytes[arg]
      ? [{ arg, need: `${assumedBytes[arg]}`, have: null, outcome, reason: "unknown-extent" }]
      : [],
  );
}

function rowOf(requirements: readonly LedgerRequirement[]): RowInput {
  const outcome = requirements.map((each) => each.outcome).reduce(worseOutcome);
  if (outcome === "unresolved" || outcome === "guarded")
    return { outcome, reason: "unknown-extent", requirements };
  return { outcome, requirements };
}

function violationFinding(
  unit: UnitRecord,
  { callee, caller, site, at, args }: DecodedCall,
  defined: Defined,
  { arg, need, have }: LedgerRequirement,
): FindingInput {
  const text = decodePointer(args[arg])?.text;
  return {
    id: "out-of-bounds",
    certainty: "definite",
    message: `'${callee}' requires ${need} bytes behind '${text}', which has ${have} bytes`,
    ...positionIn(unit, at),
    function: caller,
    site,
    facet: "spatial",
    notes: [{ message: `'${callee}' is defined here`, ...positionIn(defined.unit, defined.definition.at) }],
  };
}
