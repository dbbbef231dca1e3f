// The guards of what the C library releases, keeps, or reaches through an argument.

import type { Template } from "../../ledger/model/vocabulary";
import { type CheckTerm, choiceTerm, computedTerm, integerTerm, NO_LIMIT } from "../../prover/domains/terms";
import { isCertain, type JudgementOf } from "../../prover/judgements";
import type { Enforcer } from "./enforcer";
import { hasOwnGuard } from "./own-guards";
import { Scan } from "./strings";

export function enforceRelease(
  enforcer: Enforcer,
  { argument, start, live, family }: JudgementOf<"release">,
): void {
  const guard = !live && family === "free" && enforcer.place("release", [enforcer.argument(argument)]);
  enforcer.settle("spatial", start, { guard }, argument);
  enforcer.settleLife(live, guard, argument, "release");
}

export function enforceStream(enforcer: Enforcer, { argument, object, life }: JudgementOf<"stream">): void {
  const parameter = enforcer.contract.parameters[argument];
  const stream = enforcer.argument(argument);
  const when = parameter.null === "forbidden" ? undefined : stream;
  const guard =
    !isCertain(life) &&
    (parameter.stream === "open"
      ? enforcer.place("guard_stream", [stream], { when })
      : enforcer.place("guard", [stream, integerTerm(1)], { when, template: "live" }));
  enforcer.settle("spatial", object, { guard: !!guard }, argument);
  enforcer.settle("temporal", { proof: life, reason: "unanalysed" }, { guard }, argument);
}

function guardReached(enforcer: Enforcer, argument: number): Template | boolean {
  const { leadsTo, unit } = enforcer.contract.parameters[argument];
  const address = enforcer.argument(argument);
  const pointee = (of: CheckTerm | undefined): CheckTerm | undefined =>
    of && computedTerm("pointee", of, integerTerm(8), integerTerm(0));
  if (leadsTo === "unknown") return hasOwnGuard(enforcer, argument);
  if (leadsTo === "strings") return enforcer.place("guard_strings", [address]);
  const [followed, first] = [pointee(address), enforcer.argument(0)];
  if (leadsTo === "buffer")
    return enforcer.place("guard", [followed, pointee(enforcer.argument(argument + 1))], {
      when: followed,
      writes: true,
    });
  const when =
    leadsTo === "rest" && followed && first ? choiceTerm(first, integerTerm(0), followed) : followed;
  const [scan, delimiters] = [integerTerm(Scan.InsideSet), enforcer.argument(1)];
  return unit === 1 && enforcer.place("guard_scan", [followed, NO_LIMIT, scan, delimiters], { when });
}

export function enforceReached(enforcer: Enforcer, { argument }: JudgementOf<"reached">): void {
  const guard = guardReached(enforcer, argument);
  enforcer.settle("spatial", { reason: "unknown-extent" }, { guard }, argument);
}
