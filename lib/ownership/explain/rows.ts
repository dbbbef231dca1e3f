// The ledger's rows. A proof that takes a place to be live or uniquely owned falls if any function breaks that.

import { ASSUMPTIONS, isOneOf, type Reason, TRUST_REASONS } from "../../ledger/model/vocabulary";
import { bit, type Instruction, Opcode } from "../ir/code";
import { isExact } from "../ir/doubts";
import { namesGlobal, placeText } from "../ir/places";
import type { SourcePoint } from "../ir/positions";
import type { Breach, FunctionVerdicts, PathFault, TemporalVerdict } from "../ir/summary";
import { classify } from "../judge/problems";
import { effectsAt, originsOf } from "../resolve/effects";
import type { Program, Routine } from "../resolve/program";
import type { OwnershipRow } from "../results";

export function rowOfFault(fault: PathFault, site: number): OwnershipRow | undefined {
  const { facet, reason } = classify(fault);
  if (!facet || site < 0) return undefined;
  const pointer = namesGlobal(fault.holder) ? placeText(fault.holder as string) : undefined;
  return isExact(fault.doubts)
    ? { site, facet, outcome: "violation" }
    : { site, facet, outcome: "unresolved", reason, pointer };
}

/** What the whole program does to the assumptions that each function's proofs make. */
export class TemporalRows {
  private readonly owning = new Set<string>();
  private readonly broken = new Map<string, Reason>();
  /** The globals that threads and signal handlers touch, and the functions where those begin. */
  private readonly concurrent = new Set<string>();
  private readonly entries = new Set<Routine>();

  constructor(
    private readonly program: Program,
    all: ReadonlyMap<Routine, FunctionVerdicts>,
    calleesOf: (routine: Routine) => Iterable<Routine>,
  ) {
    for (const { body } of all.keys())
      for (const call of body?.calls ?? []) this.noteCall(call, body?.instructions ?? []);
    const reached = new Set(this.entries);
    for (const routine of reached) {
      for (const callee of calleesOf(routine)) reached.add(callee);
      for (const { place } of routine.body?.instructions ?? [])
        if (place?.pointer && namesGlobal(place.name)) this.concurrent.add(place.name);
    }
    for (const { breaches } of all.values())
      for (const breach of breaches) {
        const reason = this.reasonFor(breach);
        if (reason)
          for (const place of [breach.place, breach.rival])
            if (place && !this.broken.has(place)) this.broken.set(place, reason);
      }
  }

  private noteCall(call: Instruction, instructions: readonly Instruction[]): void {
    const { program } = this;
    const releases = effectsAt(call, program).reduce((mask, effects) => mask | effects.releases, 0);
    const parameters = program.contractOf(call)?.parameters;
    call.args.forEach((argument, index) => {
      if (releases & bit(index))
        for (const { op, place } of originsOf(argument, program))
          if (op === Opcode.Load && place?.name) this.owning.add(place.name);
      if (parameters?.[index]?.callback?.when !== "entry") return;
      // A handler in a struct was stored there by the same function, as far as we look.
      const pointers =
        parameters[index].type === "function"
          ? [argument]
          : instructions.flatMap(({ op, b }) =>
              op === Opcode.Store && b?.op === Opcode.Function ? [b] : [],
            );
      for (const pointer of pointers)
        for (const target of program.dispatchOf(pointer).targets) this.entries.add(target);
    });
  }

  private reasonFor({ place, rival }: Breach): Reason | undefined {
    if (rival === undefined) return "dangling-escape";
    return this.owning.has(place) && this.owning.has(rival) ? "second-owner" : undefined;
  }

  private verdict(
    routine: Routine,
    local: TemporalVerdict,
    breach: Breach | undefined,
  ): [Reason | undefined, string | undefined] {
    const { reason, cause, places = [], owners = [] } = local;
    if (reason === "may-released" || reason === "setjmp" || reason === "budget") return [reason, cause];
    if (
      places.some((place) => this.concurrent.has(place)) ||
      (local.fromParameter && this.entries.has(routine))
    )
      return ["concurrency", undefined];
    if (breach) return [this.reasonFor(breach), placeText(breach.rival ?? breach.place)];
    if (reason && !isOneOf(TRUST_REASONS, reason)) return [reason, cause];
    if (owners.some((place) => !this.owning.has(place))) return ["may-alias-released", undefined];
    const broken = reason ? undefined : places.find((place) => this.broken.has(place));
    return broken ? [this.broken.get(broken), placeText(broken)] : [reason, cause];
  }

  rowsOf(
    routine: Routine,
    { verdicts, breaches }: FunctionVerdicts,
    positions: ReadonlyMap<number, SourcePoint>,
  ): OwnershipRow[] {
    const breached = new Map(
      breaches.filter((breach) => this.reasonFor(breach)).map((breach) => [breach.at, breach]),
    );
    return verdicts.flatMap((local): OwnershipRow[] => {
      const { site = -1, texts = [] } = positions.get(local.at) ?? {};
      const { argument = -1 } = local;
      const pointer = (argument >= 0 && texts[argument + 1]) || undefined;
      if (site < 0) return [];
      const [reason, cause] = this.verdict(routine, local, breached.get(local.at));
      if (reason) {
        const fixit = reason === local.reason ? local.fixit : undefined;
        const outcome = isOneOf(TRUST_REASONS, reason) ? "trusted" : "unresolved";
        return [{ site, facet: "temporal", outcome, reason, cause: cause || undefined, fixit, pointer }];
      }
      const assumes = ASSUMPTIONS.filter((_, index) => (local.assumes ?? 0) & (1 << index));
      return [
        { site, facet: "temporal", outcome: "proven", assumes: assumes.length > 0 ? assumes : ["summary"] },
      ];
    });
  }
}
