// What a call needs of its arguments, whether a contract, a declaration or the callee's body says so.
import type { NodeId } from "../../clang/nodes";
import { argumentTooShort } from "../../findings/bounds-messages";
import type { Fault, FaultLog } from "../../findings/faults";
import type { Wording } from "../../findings/finding";
import { nullArgument } from "../../findings/messages";
import type { Site, Value } from "../../ir/model";
import type { Facet, UnresolvedReason } from "../../ledger/model/vocabulary";
import { type Amount, type Basis, type Extent, Nullness, type Pointer } from "../domains/pointers";
import { type CheckTerm, choiceTerm, computedTerm, integerTerm } from "../domains/terms";
import { CERTAIN, isCheckable, type Judgement } from "../judgements";
import { argumentTerm } from "../values/amounts";
import { assumeNonnull } from "../values/conditions";
import type { Values } from "../values/values";
import { isLive, judgeRange, overrunOf, roomTerm, type SiteScope } from "./bounds";
import { awaitsTest, baseBehind, judgeNull, PROVEN_CLAIM } from "./nullness";

export interface ArgumentNeed {
  readonly argument: number;
  /** It applies only if this is above zero. */
  readonly when?: Amount;
  /** Nothing but a fault matters: the callee's own guards do the rest. */
  readonly onlyFault?: boolean;
  /** The access in the callee that needs it. */
  readonly witness?: NodeId;
}

export interface ByteNeed extends ArgumentNeed {
  readonly bytes: Amount;
  readonly writes?: boolean;
  /** The callee is certain to touch the bytes, and we cannot guard it. */
  readonly touches?: boolean;
  /** A null pointer needs nothing. */
  readonly nullable?: boolean;
  /** The first bytes may go untouched, so the argument may lie before its object. */
  readonly skipsStart?: boolean;
  /** The one access that is made: `width` bytes that end at `index * scale + extra`, as the machine computes it. */
  readonly access?: readonly [index: CheckTerm, scale: CheckTerm, extra: CheckTerm, width: CheckTerm];
}

/** Collects the judgements of one call. */
export class CallJudge implements SiteScope {
  readonly call: Value;
  readonly judgements: Judgement[] = [];
  /** A spatial fault has been found, which spares the user a second about the same bytes. */
  overruns = false;

  constructor(
    readonly values: Values,
    readonly faults: FaultLog,
    readonly site: Site,
  ) {
    this.call = site.instruction;
  }

  get checkable(): boolean {
    return isCheckable(this.values.ast, this.site);
  }

  pointer(argument: number): Pointer {
    return this.values.pointer(this.call.args[argument]);
  }

  term(argument: number): CheckTerm | undefined {
    return argumentTerm(this.values.ast, this.call, argument);
  }

  isLive(argument: number): boolean {
    return isLive(this.values, this.pointer(argument).base, this.call);
  }

  add(judgement: Judgement): void {
    this.judgements.push(judgement);
  }

  prove(argument: number, facet: Facet, proof: Basis = CERTAIN, need?: CheckTerm): void {
    this.add({ kind: "untested", facet, argument, proof, need });
  }

  /** Nothing is tested here: the guards of the accesses that follow stand behind the claim. */
  defer(argument: number | undefined, facet: Facet, reason: UnresolvedReason): void {
    this.add({ kind: "untested", facet, argument, reason, elsewhere: true });
  }

  overrun(wording: Wording): Fault {
    this.overruns = true;
    return this.faults.add(this.call, "spatial", wording);
  }

  private applies({ when }: ArgumentNeed): boolean | undefined {
    if (!when || this.values.facts.proves(when.form.plus(-1n))) return true;
    return when.form.highest <= 0n ? false : undefined;
  }

  nonnull(need: ArgumentNeed): void {
    const { values, call } = this;
    const { argument } = need;
    const value = call.args[argument];
    const applies = this.applies(need);
    if (value.type.shape !== "pointer") return;
    const word = (nullAt: NodeId): Wording => nullArgument(values.ast, call, argument, nullAt, need.witness);
    const claim = applies === false ? PROVEN_CLAIM : judgeNull(this, value, applies && word);
    if (need.onlyFault && !claim.fault) return;
    const when = applies === undefined ? need.when?.term : undefined;
    const pointer = applies || when ? (baseBehind(values, value, claim) ?? this.term(argument)) : undefined;
    if (applies && pointer && this.checkable && awaitsTest(claim)) assumeNonnull(values, value);
    const { fault, proof, reason } = claim;
    this.add({ kind: "nonnull", fault, proof, reason, argument, pointer, when });
  }

  bytes(need: ByteNeed): void {
    const { values, call } = this;
    const { argument, bytes, writes } = need;
    const applies = this.applies(need);
    if (call.args[argument].type.shape !== "pointer") return;
    const pointer = this.pointer(argument);
    if (applies === false || bytes.form.highest <= 0n || pointer.isNull) {
      if (!need.onlyFault) this.prove(argument, "spatial", CERTAIN, bytes.term);
      return;
    }
    const range = judgeRange(values, pointer, bytes.form);
    const mayBeBefore = (extent: Extent): boolean =>
      !!need.skipsStart && !values.facts.provesAtMost(extent.start, pointer.offset);
    if (range.violated && applies && !mayBeBefore(range.violated))
      range.fault = this.overrun(
        argumentTooShort(values.ast, call, need, bytes.form.range, overrunOf(pointer, range.violated)),
      );
    if (need.onlyFault && !range.fault) return;

    const { base } = pointer;
    const address = this.term(argument);
    const conditions = applies ? [] : [need.when?.term];
    if (need.nullable && base.nullness !== Nullness.Nonnull) conditions.push(address);
    let [needed, room] = [bytes.term, roomTerm(pointer, address, range.against)];
    const { against } = range;
    if (need.skipsStart && range.open && against?.bounds && address && needed) {
      const { start, bytes: size } = against.bounds;
      if (need.access)
        needed = choiceTerm(
          computedTerm("ends_within", address, start, size, ...need.access),
          integerTerm(0),
          needed,
        );
      else if (mayBeBefore(against)) {
        room = computedTerm("distance", address, computedTerm("offset", start, size));
        range.sufficient = range.conclusive = false;
      }
    }
    const touched = need.touches ? { live: this.isLive(argument) } : undefined;
    // The call is given this address anyway, but one at an offset may have left its object.
    const { storage } = base.value;
    const isStart = pointer.offset.isZero && (!storage || storage.kind === "static");
    const object = isStart ? address : pointer.reportedStart(range.against);
    this.add({
      kind: "bytes",
      argument,
      range,
      bytes: needed,
      room,
      object,
      conditions,
      writes,
      touched,
    });
  }

  /** For a function of the library, which is certain to touch the bytes. */
  touches(argument: number, bytes: Amount, writes?: boolean, nullable?: boolean): void {
    this.bytes({ argument, bytes, writes, nullable, touches: true });
  }
}
