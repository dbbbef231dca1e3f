// What the library table's contracts ask of a call's arguments.
import { argumentNode } from "../ir/model";
import type { Contract, Parameter } from "../library";
import { isLive } from "./bounds";
import { bytesPhrase, knownValue, originNotes } from "./bounds-messages";
import type { CallRequirements } from "./call-requirements";
import { PROVEN } from "./decisions";
import { amountOf, argumentTerm } from "./library-terms";
import { add, highest, isZero, subtract } from "./linear";
import { Life, Nullness } from "./pointers";

function requireDisjoint(
  requirements: CallRequirements,
  { first, second, bytes: length }: NonNullable<Contract["disjoint"]>,
): void {
  const { state, call } = requirements;
  const { facts, ast } = state;
  const bytes = amountOf(state, call, length, "need");
  if (!bytes) return;
  const [a, b] = [state.pointer(call.args[first]), state.pointer(call.args[second])];
  const isObject = ({ base }: typeof a): boolean =>
    base.life === Life.Fresh || (base.value.storage?.size ?? -1) >= 0;
  const apart =
    a.base === b.base
      ? isZero(subtract(a.offset, b.offset)) ||
        facts.provesAtMost(add(a.offset, bytes.form), b.offset) ||
        facts.provesAtMost(add(b.offset, bytes.form), a.offset)
      : (isObject(a) && isObject(b)) || state.memory.areSeparate(a.base.value, b.base.value);
  if (apart || highest(bytes.form) <= 1n) return;
  const overlap = (low: typeof a, high: typeof a): boolean =>
    facts.provesBelow(low.offset, high.offset) && facts.provesBelow(high.offset, add(low.offset, bytes.form));
  const violation = a.base === b.base && (overlap(a, b) || overlap(b, a)) && requirements.certain;
  if (violation) {
    const count = knownValue(bytes.form);
    const object =
      a.base.value.storage?.declaration?.name ??
      ast.text(argumentNode(ast, call, isZero(a.offset) ? first : second));
    const message = `'${requirements.name}' copies ${count === undefined ? "bytes" : bytesPhrase(count)} between overlapping ranges of '${object}'`;
    state.report("out-of-bounds", call.node, message, originNotes(a, object), requirements.site, "spatial");
  }
  const checked = requirements.check("__weavec_chk_disjoint", "disjoint", [
    argumentTerm(state, call, first),
    argumentTerm(state, call, second),
    bytes.term,
  ]);
  const left = requirements.unenforced({ outcome: "unresolved", reason: "inexpressible" });
  requirements.record(
    first,
    "spatial",
    checked || violation ? { outcome: violation ? "violation" : "checked", template: "disjoint" } : left,
    bytes.term,
  );
}

function requireReleasable(requirements: CallRequirements, argument: number, family: string): void {
  const { state, call } = requirements;
  const { base, offset } = state.pointer(call.args[argument]);
  const isNull = base.nullness === Nullness.Null && isZero(offset);
  const allocated =
    base.value.contract?.result.kind === "pointer" ? base.value.contract.result.origin : undefined;
  const atStart = isNull || (isZero(offset) && allocated?.kind === "fresh" && allocated.family === family);
  const live =
    isNull ||
    (atStart &&
      isLive(state, base, call) &&
      state.subject.earliestAfter[call.block.index] > call.block.index);
  const fromHeap = family === "free";
  const guarded =
    !live &&
    fromHeap &&
    state.guards &&
    requirements.check("__weavec_release", "release", [argumentTerm(state, call, argument)]);
  requirements.record(
    argument,
    "spatial",
    atStart
      ? PROVEN
      : isZero(offset) && !base.raw
        ? { outcome: "proven", assumes: ["single-default"] }
        : state.leftOver("unknown-index", guarded, "release"),
  );
  requirements.record(argument, "temporal", live ? PROVEN : state.leftOver("unanalysed", guarded, "release"));
}

function requireParameter(requirements: CallRequirements, parameter: Parameter, argument: number): void {
  const { state, call } = requirements;
  const { effect, access } = parameter;
  if (parameter.null === "forbidden") requirements.nonnull({ argument });
  else if (parameter.null !== "allowed") {
    const when = amountOf(state, call, parameter.null.ifZero, "need");
    if (when) requirements.nonnull({ argument, when });
  }
  if (call.args[argument].type.shape !== "pointer") return;
  if (effect?.kind === "release" || effect?.kind === "realloc")
    requireReleasable(requirements, argument, effect.family);
  else if (parameter.bytes && !parameter.stops && !parameter.string) {
    const bytes = amountOf(state, call, parameter.bytes, "need");
    if (bytes)
      requirements.bytes({
        argument,
        bytes,
        writes: access !== "read",
        touches: true,
        nullable: parameter.null === "allowed",
      });
  }
}

export function requireOfLibraryCall(requirements: CallRequirements, contract: Contract): void {
  contract.parameters.forEach((parameter, argument) => {
    if (argument < requirements.call.args.length) requireParameter(requirements, parameter, argument);
  });
  if (contract.disjoint) requireDisjoint(requirements, contract.disjoint);
}
