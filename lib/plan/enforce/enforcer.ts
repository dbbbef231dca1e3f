// The ladder from a claim to its outcome, and the means of placing checks at one site.
import type { Ast } from "../../clang/ast";
import { isError } from "../../findings/faults";
import type { Site, Value } from "../../ir/model";
import { type Facet, OUTCOME_RANK, type Template } from "../../ledger/model/vocabulary";
import type { Contract } from "../../library";
import type { CheckTerm } from "../../prover/domains/terms";
import {
  CERTAIN,
  type Claim,
  isCheckable,
  type Judgement,
  type ProvedFunction,
} from "../../prover/judgements";
import { argumentTerm } from "../../prover/values/amounts";
import { CHECKS, type CheckKind, isGuard, type OperandsOf, type PlannedCheck } from "../checks";
import type { Decision, RequirementVerdict, Verdict } from "../decisions";

export interface EnforceOptions {
  readonly runtime: boolean;
  /** What is proven gets a check too, marked as a proof's. */
  readonly verify: boolean;
}

interface EnforcedFunction extends EnforceOptions, Pick<ProvedFunction, "body" | "blindness" | "guards"> {
  readonly ast: Ast;
}

/** What stands behind a claim: each is the template of what was placed, or true for an ordinary guard. */
interface Tests {
  readonly check?: Template | false;
  /** The check can pass though the claim is false. */
  readonly partial?: boolean;
  readonly guard?: Template | boolean;
  readonly missing?: Verdict["missing"];
}

interface Touched {
  readonly argument: number;
  readonly range: Claim;
  readonly live: boolean;
}

type PlaceOptions = Partial<Omit<PlannedCheck, "kind" | "operands" | "beforeCall">>;

/** Applies the rule for any judgement, for those that hold others. */
export type Enforce = (enforcer: Enforcer, judgement: Judgement) => void;

export const PROVEN: Verdict = { outcome: "proven" };
export const TRUSTED_UNSAFE: Verdict = { outcome: "trusted", reason: "unsafe" };
const PLAIN: PlaceOptions = {};
const NO_CHECKS: readonly PlannedCheck[] = [];
const LIVE: Claim = { proof: CERTAIN };
const MAYBE_DEAD: Claim = { reason: "unanalysed" };

export function helperTerm(helper: string, ...operands: CheckTerm[]): CheckTerm {
  return { kind: "call", helper, operands };
}

/** A call of the runtime that may fail, and so names the site. */
export function locatedTerm(helper: string, ...operands: CheckTerm[]): CheckTerm & { kind: "call" } {
  return { kind: "call", helper, operands, located: true };
}

export function substituted(term: CheckTerm, from: CheckTerm, to: CheckTerm): CheckTerm {
  if (term === from) return to;
  return term.kind === "call"
    ? { ...term, operands: term.operands.map((each) => substituted(each, from, to)) }
    : term;
}

export class Enforcer implements Decision {
  spatial: Verdict | undefined = undefined;
  null: Verdict | undefined = undefined;
  temporal: Verdict | undefined = undefined;
  assertion: Verdict | undefined = undefined;
  requirements: RequirementVerdict[] | undefined = undefined;
  checks = NO_CHECKS;
  instead: CheckTerm | undefined = undefined;
  /** The call with some arguments replaced by stand-ins. */
  diverted: { readonly substitutes: Map<number, CheckTerm>; readonly result: CheckTerm } | undefined =
    undefined;
  private measured: Map<CheckTerm, CheckTerm> | undefined = undefined;
  readonly checkable: boolean;

  constructor(
    readonly within: EnforcedFunction,
    readonly site: Site,
    /** The site's own instruction, or the direct call that it is supposed to be. */
    readonly call: Value = site.instruction,
  ) {
    this.checkable = isCheckable(within.ast, site);
  }

  /** Only for the judgements of a call into the library. */
  get contract(): Contract {
    return this.call.contract as Contract;
  }

  /** Whether a guard can be placed here. */
  get guardable(): boolean {
    return this.within.guards && this.checkable;
  }

  /** Whether something else can stand in for the call, which takes a variable of our own. */
  get replaceable(): boolean {
    const { shape, bits } = this.call.type;
    // A loose declaration, or a cast, may give the function another result.
    const returns = (shape === "integer" && bits <= 64) || shape === "pointer";
    return this.checkable && !this.within.body.foreign && returns;
  }

  /** Whether a failed check here can have the runtime describe its object. */
  get describes(): boolean {
    return this.within.runtime && !this.within.body.foreign;
  }

  argument(index: number): CheckTerm | undefined {
    return argumentTerm(this.within.ast, this.call, index);
  }

  /** The one ladder: a violation, a proof, a check, the user's word, a guard, or nothing. */
  verdict(facet: Facet, { fault, proof, reason }: Claim, tests: Tests): Verdict {
    const { check, partial, guard, missing } = tests;
    if (isError(fault)) return { outcome: "violation", template: check || undefined };
    if (proof?.trust) return { outcome: "trusted", reason: proof.trust };
    if (proof) return proof.assumes ? { outcome: "proven", assumes: [proof.assumes] } : PROVEN;
    if (check && !partial) return { outcome: "checked", template: check, missing };
    // Unsafe code vouches for its addresses. What is known of their objects' lives is still told.
    if (this.site.unsafe && facet !== "temporal") return TRUSTED_UNSAFE;
    const why = reason ? (this.within.blindness ?? reason) : "inexpressible";
    if (!guard) return { outcome: "unresolved", reason: why };
    return { outcome: "guarded", reason: why, template: guard === true ? "object" : guard };
  }

  /** A facet has the worst of its verdicts. */
  record(facet: Facet, verdict: Verdict, argument?: number, need?: CheckTerm, have?: CheckTerm): void {
    if (argument !== undefined) {
      this.requirements ??= [];
      this.requirements.push({ argument, facet, verdict, need, have });
    }
    const merged = this[facet];
    const worse = !merged || OUTCOME_RANK[verdict.outcome] > OUTCOME_RANK[merged.outcome];
    if (worse || (merged === PROVEN && verdict.assumes)) this[facet] = verdict;
  }

  settle(
    facet: Facet,
    claim: Claim,
    tests: Tests,
    argument?: number,
    need?: CheckTerm,
    have?: CheckTerm,
  ): void {
    this.record(facet, this.verdict(facet, claim, tests), argument, need, have);
  }

  settleLife(live: boolean, guarded: unknown, argument?: number, template: Template = "live"): void {
    this.settle("temporal", live ? LIVE : MAYBE_DEAD, { guard: !!guarded && template }, argument);
  }

  /** Both facets of an argument through which the call touches memory. One guard stands behind the two. */
  settleMemory({ argument, range, live }: Touched, tests: Tests, need?: CheckTerm, have?: CheckTerm): void {
    this.settle("spatial", range, tests, argument, need, have);
    this.settleLife(live, tests.guard, argument);
  }

  /** From here on, checks get a string's length from the guard that measured it. */
  measure(length: CheckTerm, guarded: CheckTerm): void {
    this.measured ??= new Map();
    this.measured.set(length, guarded);
  }

  resolve(term: CheckTerm): CheckTerm {
    let resolved = term;
    for (const [from, to] of this.measured ?? []) resolved = substituted(resolved, from, to);
    return resolved;
  }

  /**
   * Places a check after the node `at`, or else before the call if that can take one. Returns its template, or
   * false if it cannot be written, or is a guard in a function that gets none.
   */
  place<Kind extends CheckKind>(kind: Kind, given: OperandsOf<Kind>, options = PLAIN): Template | false {
    const {
      at = this.call.node,
      template = CHECKS[kind].template,
      symbol,
      trailing,
      writes,
      proven,
    } = options;
    const terms = given as readonly CheckTerm[];
    const beforeCall = options.at === undefined;
    const possible = (this.checkable || !beforeCall) && (this.within.guards || !isGuard(kind));
    if (!possible || terms.some((term) => !term)) return false;
    const operands = this.measured ? terms.map((term) => this.resolve(term)) : terms;
    const when = options.when && this.resolve(options.when);
    this.add({ kind, symbol, template, at, beforeCall, operands, trailing, when, writes, proven });
    return template;
  }

  /** A list that is pushed onto would reserve room for sixteen more. */
  add(check: PlannedCheck): void {
    this.checks = this.checks.concat([check]);
  }
}
