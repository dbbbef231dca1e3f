// Calls of the program's own functions: declared kinds, inferred requirements, and what callees may assume.

import { NO_NODE } from "../../clang/nodes";
import { nullDereference } from "../../findings/messages";
import type { Affine } from "../../infer/affine";
import type { PointerKind } from "../../infer/declared-kinds";
import { objectWidth } from "../../infer/fields/slots";
import type { Requirement } from "../../infer/requirements";
import { isBeyondSingle } from "../../infer/requirements";
import { SIZE } from "../../ir/integers";
import { calleeOf, type IrFunction, Op, type Value } from "../../ir/model";
import { argumentsFit } from "../../ir/signatures";
import { rangeOfType } from "../domains/interval";
import { type Amount, Grade, LARGEST_OBJECT, Nullness } from "../domains/pointers";
import {
  choiceTerm,
  computedTerm,
  differenceTerm,
  integerTerm,
  offsetTerm,
  productTerm,
  sizeTerm,
  sumTerm,
  valueTerm,
} from "../domains/terms";
import { CERTAIN, isCheckable, type Judgement } from "../judgements";
import { argumentAmount, constantAmount } from "../values/amounts";
import { pointerFacts } from "../values/arguments";
import { assumeNonnull } from "../values/conditions";
import { promisedLength } from "../values/promised-strings";
import type { ArgumentNeed, ByteNeed, CallJudge } from "./call-judge";
import { judgeBytesInMember } from "./members";
import { awaitsTest, judgeNull } from "./nullness";

/** `scale * argument + extra`, or zero if that is negative. */
function scaledArgument(
  judge: CallJudge,
  index: number | undefined,
  scale: bigint,
  extra: bigint,
): Amount | undefined {
  const { values, call } = judge;
  if (index === undefined) return constantAmount(extra);
  const amount = argumentAmount(values, call, index);
  if (!amount) return undefined;
  const form = amount.form.times(scale).plus(extra);
  const value = judge.term(index);
  // A negative argument must not be taken for zero before something is added to it.
  if (value && call.args[index].type.signed && extra > 0n)
    return {
      form,
      term: sizeTerm(computedTerm("signed_affine", value, integerTerm(scale), integerTerm(extra)), true),
    };
  return {
    form,
    term:
      amount.term &&
      sumTerm("need", productTerm("need", amount.term, integerTerm(scale)), integerTerm(extra)),
  };
}

/** Nothing is asked where the callee's arithmetic wraps. */
function atCall(judge: CallJudge, { variable, scale, constant, most }: Affine): Amount | undefined {
  const index = variable && Number(variable.constant);
  const amount = scaledArgument(judge, index, scale, constant);
  const given = index === undefined ? undefined : argumentAmount(judge.values, judge.call, index);
  if (!amount || !given || most === undefined || given.form.highest <= most) return amount;
  const test = given.term && differenceTerm(given.term, integerTerm(most));
  return {
    form: judge.values.facts.unknown(rangeOfType(SIZE)),
    term: test && amount.term && choiceTerm(test, integerTerm(0), amount.term),
  };
}

/** The bytes from one pointer argument up to another, and `extra` more. */
function distance(judge: CallJudge, from: number, to: number, extra: bigint): Amount {
  const [start, end] = [judge.pointer(from), judge.pointer(to)];
  const form =
    start.base === end.base
      ? end.offset.minus(start.offset).plus(extra)
      : judge.values.facts.unknown({ low: 0n, high: LARGEST_OBJECT });
  const [first, last] = [judge.term(from), judge.term(to)];
  if (!first || !last) return { form, term: undefined };
  // A step back from a null end would wrap.
  const term = computedTerm("distance", first, offsetTerm(last, extra > 0n ? extra : 0n));
  return { form, term: extra < 0n ? differenceTerm(term, integerTerm(-extra)) : term };
}

function judgeDeclaredString(judge: CallJudge, argument: number): void {
  const { facts } = judge.values;
  const { base, offset } = judge.pointer(argument);
  if (base.nullness === Nullness.Null) return;
  const length = promisedLength(judge.values, base, judge.call.memory as Value);
  if (length && facts.proves(offset) && facts.provesAtMost(offset, length)) {
    judge.prove(argument, "spatial", base.value.storage ? CERTAIN : { assumes: "declared-kind" });
    return;
  }
  const [address, bounds] = [judge.term(argument), base.extentOf(Grade.Exact)?.bounds];
  const room = address && bounds && computedTerm("room", address, bounds.start, bounds.bytes);
  judge.add({ kind: "declared-string", argument, room });
}

function judgeDeclared(judge: CallJudge, kind: PointerKind<number>, argument: number): void {
  const { values, call } = judge;
  if (kind.nonnull) judge.nonnull({ argument });
  else if (kind.systemNonnull && values.pointer(call.args[argument]).base.nullness !== Nullness.Nonnull)
    judge.prove(argument, "null", { trust: "system-api" });
  if (kind.string) judgeDeclaredString(judge, argument);
  const { size, end } = kind;
  const bytes =
    end !== undefined
      ? distance(judge, argument, end, 0n)
      : size && !kind.advisory && scaledArgument(judge, size.count, size.unit, size.extra);
  if (bytes) judge.bytes({ argument, bytes, nullable: true });
}

/** A huge index is a step backwards, as in `end[-length]`. */
function stepsBack({ values, call }: CallJudge, { bytes }: Requirement): boolean {
  const given = bytes?.variable && call.args[Number(bytes.variable.constant)];
  return !!given && values.integer(given).lowest > LARGEST_OBJECT;
}

function soleAccess(judge: CallJudge, { bytes, width }: Requirement): ByteNeed["access"] {
  if (!bytes?.variable || !width) return undefined;
  const index = judge.term(Number(bytes.variable.constant));
  const extra = BigInt.asUintN(64, bytes.constant);
  return index && [index, integerTerm(bytes.scale), integerTerm(extra), integerTerm(width)];
}

function judgeInferred(
  judge: CallJudge,
  requirement: Requirement,
  closed: boolean,
  asked: Set<string>,
): void {
  const { values } = judge;
  const argument = Number(requirement.parameter.constant);
  const { end } = requirement;
  const { base, offset } = values.pointer(judge.call.args[argument]);
  // As for a callee that counts from 1. Its own guards, if there are any, hold it to the object.
  const backwards = requirement.skipsStart && (offset.highest < 0n || stepsBack(judge, requirement));
  if (backwards) judge.defer(argument, "spatial", "unknown-extent");
  if (backwards && values.subject.options.runtime) return;
  const mayBeBug = base.nullness === Nullness.Null || base.extentOf(Grade.Exact) !== undefined;
  if (values.subject.options.runtime && !mayBeBug) return;
  const bytes = end
    ? distance(judge, argument, Number(end.parameter.constant), end.extra)
    : requirement.bytes && atCall(judge, requirement.bytes);
  const when = end ? bytes : requirement.when && atCall(judge, requirement.when);
  if (!when && (end || requirement.when)) return;
  const need: ArgumentNeed = {
    argument,
    when,
    onlyFault: values.subject.options.runtime,
    witness: requirement.witness,
  };
  const first = (key: string): boolean => asked.size < asked.add(key).size;
  if (when || first(`null ${argument}`))
    judge.nonnull({ ...need, onlyFault: need.onlyFault || !closed || when !== undefined });

  if (backwards) return;
  if (bytes && !judge.overruns)
    judge.bytes({
      ...need,
      bytes,
      skipsStart: requirement.skipsStart,
      access: soleAccess(judge, requirement),
      nullable: !closed || when !== undefined,
      onlyFault: need.onlyFault || (!closed && !isBeyondSingle(requirement)),
    });
  else if (requirement.string && !need.onlyFault && first(`string ${argument}`))
    judgeDeclaredString(judge, argument);
}

/** A callee that takes its parameter for one whole object relies on its callers for that. */
function judgeSingle(judge: CallJudge, callee: IrFunction, argument: number): void {
  const parameter = callee.parameters[argument];
  const accessed = judge.values.subject.inference.origins.get(callee)?.accessed.has(parameter);
  if (parameter.type.shape !== "pointer" || !accessed) return;
  if (pointerFacts(judge.pointer(argument), judge.call).assumed < objectWidth(parameter.type.inner))
    judge.defer(argument, "spatial", "unknown-extent");
}

/** What the callee's body needs. One that `inherits` what its callers pass assumes nothing by default. */
export function judgeOwnCall(judge: CallJudge, callee: IrFunction, inherits: boolean): void {
  const { graph, kinds, requirements } = judge.values.subject.inference;
  const declared = kinds.ofFunction(callee.declaration)?.parameters;
  const asked = new Set<string>();
  for (const each of requirements.of(callee)) judgeInferred(judge, each, graph.closed.has(callee), asked);
  for (const { parameter, bytes } of requirements.writesOf(callee)) {
    const written = bytes && atCall(judge, bytes);
    if (written) judgeBytesInMember(judge, Number(parameter.constant), written);
  }
  if (inherits) return;
  for (const argument of callee.parameters.keys())
    if (!declared?.[argument].size && declared?.[argument].end === undefined)
      judgeSingle(judge, callee, argument);
}

export function judgeDeclaredArguments(judge: CallJudge): void {
  const { values, call } = judge;
  const declaration = calleeOf(call);
  const declared = values.subject.inference.kinds.ofFunction(declaration);
  if (!declaration || !declared || !argumentsFit(declaration, call)) return;
  declared.parameters.forEach((kind, argument) => {
    if (call.args[argument].type.shape === "pointer")
      judgeDeclared(judge, call.contract ? { ...kind, systemNonnull: false } : kind, argument);
  });
}

export function judgeFunctionPointer(judge: CallJudge): void {
  const { values, site } = judge;
  const { ast } = values;
  const { pointer, pointerNode: at } = site;
  if (!pointer || at === NO_NODE) return;
  const claim = judgeNull(judge, pointer, (nullAt) => nullDereference(ast, at, nullAt));
  if (awaitsTest(claim)) assumeNonnull(values, pointer);
  // An argument may be what ends the program if the pointer is null.
  const waits =
    values.canSave(at) &&
    isCheckable(ast, site) &&
    site.instruction.args.some((_, index) => ast.mayDiverge(ast.child(site.node, index + 1)));
  judge.add({ kind: "nonnull", ...claim, at: waits ? undefined : at, pointer: valueTerm(at) });
}

/** What is said of the objects that a callee may end, until the ownership analysis says more. */
export function judgeLifetimes({ values, call }: CallJudge, callee: IrFunction | undefined): Judgement {
  if (callee) return { kind: "untested", facet: "temporal", proof: { assumes: "summary" } };
  if (call.op === Op.Call && values.subject.inference.effects.isSystem(call))
    return { kind: "untested", facet: "temporal", proof: { trust: "system-api" } };
  const cause = call.op === Op.Asm ? "inline assembly" : call.declaration?.name;
  return { kind: "opaque", facet: "temporal", reason: cause ? "unknown-callee" : "callback", cause };
}
