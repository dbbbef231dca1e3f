// From the prover's judgements, and the ownership analysis's findings, to each site's checks and outcomes.
import type { Ast } from "../../clang/ast";
import { findingsOf, isError } from "../../findings/faults";
import type { Finding } from "../../findings/finding";
import { Op } from "../../ir/model";
import { integerTerm } from "../../prover/domains/terms";
import type { Judgement, JudgementOf, ProvedFunction } from "../../prover/judgements";
import type { FunctionDecisions } from "../decisions";
import { enforceAccess, enforceIndex, enforceNonnull, enforceUnreachable } from "./accesses";
import { enforceBytes, enforceDisjoint, enforceKernelAccess, enforceMember, enforceOutput } from "./buffers";
import { type EnforceOptions, Enforcer, TRUSTED_UNSAFE } from "./enforcer";
import { enforcePrintf, enforceScanf, guardPrintf } from "./formats";
import { enforceFinding, trustRawPointer } from "./lifetimes";
import { enforceReached, enforceRelease, enforceStream } from "./objects";
import { enforceUnmeasured, placeOwnGuard } from "./own-guards";
import { enforceDeclaredString, enforceString } from "./strings";
import { enforceSupposed } from "./supposed";
import { zeroAllocation } from "./zeroing";

type Rule<Kind extends Judgement["kind"]> = (enforcer: Enforcer, judgement: JudgementOf<Kind>) => unknown;

const RULES: { readonly [Kind in Judgement["kind"]]: Rule<Kind> } = {
  nonnull: enforceNonnull,
  index: enforceIndex,
  access: enforceAccess,
  unreachable: enforceUnreachable,
  bytes: enforceBytes,
  "handed-on": (enforcer, { pointer, when, at }) =>
    enforcer.guardable && enforcer.place("within", [pointer, when], { at }),
  member: enforceMember,
  disjoint: enforceDisjoint,
  output: enforceOutput,
  kernel: enforceKernelAccess,
  unmeasured: enforceUnmeasured,
  "own-guard": placeOwnGuard,
  string: enforceString,
  "declared-string": enforceDeclaredString,
  printf: (enforcer, printf) => enforcePrintf(enforcer, printf, enforce),
  scanf: enforceScanf,
  "forwarded-format": (enforcer, forwarded) => guardPrintf(enforcer, forwarded),
  release: enforceRelease,
  stream: enforceStream,
  reached: enforceReached,
  supposed: (enforcer, supposed) => enforceSupposed(enforcer, supposed, enforce),
  allocation: (enforcer, { bytes }) => zeroAllocation(enforcer, enforcer.call, bytes),
  "standard-stream": (enforcer, { descriptor }) =>
    enforcer.place("guard_standard", [integerTerm(descriptor)]),
  retained(enforcer, { argument }) {
    enforcer.place("guard_retained", [enforcer.argument(argument)]);
    enforcer.settle("temporal", { proof: { trust: "library-spec" } }, {}, argument);
  },
  "list-start": (enforcer, { argument }) => enforcer.place("guard_list", [enforcer.argument(argument)]),
  "list-end": (enforcer, { argument }) => enforcer.place("guard_list_end", [enforcer.argument(argument)]),
  "list-use"(enforcer, { argument }) {
    const formats = enforcer.call.contract?.format?.kind === "printf";
    enforcer.settleLife(false, enforcer.guardable && formats, argument);
  },
  "array-size"(enforcer, judgement) {
    const { proof, bytes, limit } = judgement;
    const { site, within, checkable } = enforcer;
    const wanted = checkable && (!proof || within.verify);
    const check =
      wanted && enforcer.place("len", [bytes, limit], { at: site.lengthNodes.at(-1), proven: !!proof });
    enforcer.settle("spatial", judgement, { check });
  },
  expansion(enforcer, { argument }) {
    const guard = enforcer.place("expansion", []);
    if (guard) enforcer.place("expansion_end", [], { at: enforcer.call.node });
    enforcer.settleMemory({ argument, range: { reason: "unknown-extent" }, live: false }, { guard });
  },
  assertion(enforcer, judgement) {
    const { proof, condition, at } = judgement;
    const check =
      (!proof || enforcer.within.verify) && enforcer.place("assert", [condition], { at, proven: !!proof });
    enforcer.settle("assertion", judgement, { check });
  },
  doomed(enforcer, judgement) {
    const { site, within, checkable } = enforcer;
    const guard = judgement.guarded && within.guards;
    const at = site.instruction.op === Op.Access ? site.anchor : undefined;
    const check =
      !guard && (checkable || isError(judgement.fault)) && enforcer.place("violation", [], { at });
    enforcer.settle(judgement.facet, judgement, { check, guard }, judgement.argument);
  },
  untested(enforcer, judgement) {
    const { facet, elsewhere, argument, need } = judgement;
    enforcer.settle(facet, judgement, { guard: elsewhere && enforcer.within.guards }, argument, need);
  },
  // The accesses that follow are what get the guards.
  opaque(enforcer, { facet, reason, cause }) {
    const outcome = enforcer.within.guards ? "guarded" : "unresolved";
    enforcer.record(
      facet,
      enforcer.site.unsafe && reason === "raw-cast" ? TRUSTED_UNSAFE : { outcome, reason, cause },
    );
  },
};

function enforce(enforcer: Enforcer, judgement: Judgement): void {
  (RULES[judgement.kind] as Rule<Judgement["kind"]>)(enforcer, judgement);
}

export function enforceFunction(
  ast: Ast,
  { body, judgements, faults, reachable, blindness, guards, overBudget }: ProvedFunction,
  lifetimeFindings: readonly Finding[],
  options: EnforceOptions,
): FunctionDecisions {
  const within = { runtime: options.runtime, verify: options.verify, ast, body, blindness, guards };
  const decisions = body.sites.map((site) => {
    const enforcer = new Enforcer(within, site);
    for (const judgement of judgements[site.id]) enforce(enforcer, judgement);
    if (site.kind === "raw" && site.unsafe) trustRawPointer(enforcer);
    return enforcer;
  });
  for (const finding of lifetimeFindings)
    if (finding.site) enforceFinding(decisions[finding.site.id], finding);
  return { body, decisions, findings: [...findingsOf(faults), ...lifetimeFindings], reachable, overBudget };
}
