// The printf and scanf families. A literal format is taken apart here; any other is left to the runtime, which reads
// it as the call will.
import { overlappingCopy } from "../../findings/bounds-messages";
import { Effect } from "../../infer/effects";
import { type IrFunction, isLoopHead, precedes, type Value } from "../../ir/model";
import type { Contract, Conversion, Format, FormatAmount } from "../../library";
import { constantForm, type Linear } from "../domains/linear";
import { type Amount, Grade, Nullness, type Pointer } from "../domains/pointers";
import { computedTerm, minimumTerm, NO_LIMIT } from "../domains/terms";
import { type Destination, isCertain, isForwardable, type PrintfJudgement } from "../judgements";
import { judgeRange, roomTerm } from "../sites/bounds";
import { CallJudge } from "../sites/call-judge";
import { isComputed } from "../sites/handed-pointers";
import { judgeMember, memberRoom } from "../sites/members";
import type { Subject } from "../subject";
import { amountOf, argumentAmount, constantAmount, minimum } from "../values/amounts";
import { formattedAmount, type KnownFormat, knownFormat } from "../values/format-facts";
import { literalAt } from "../values/string-facts";
import { areApart, warnOfCapacity, writesLiteral } from "./buffers";
import { matchFormat } from "./format-arguments";
import { judgeString } from "./strings";

/** `known` is the literal format, if the arguments fit it. */
type Formatting = Readonly<{ contract: Contract; format: Format; known?: KnownFormat; unit: number }>;

function judgeDestination(judge: CallJudge, contract: Contract, format: Format): Destination | undefined {
  const { values, call } = judge;
  const { bytes, stops, unit } = contract.parameters[0];
  const pointer = values.pointer(call.args[0]);
  const whole = formattedAmount(values, call).plus(1n).times(BigInt(unit));
  const given = stops && bytes && amountOf(values, call, bytes, "need");
  // A capacity that the format can never fill plays no part.
  const stated =
    given && unit === 1 && values.facts.provesAtMost(whole.plus(1n), given.form) ? undefined : given;
  if ((stated && stated.form.highest <= 0n) || pointer.isNull) return undefined;
  if ((!stated || stated.form.lowest > 0n) && writesLiteral(judge, 0)) return undefined;

  const stored: Amount = { form: stated ? minimum(values, stated.form, whole) : whole, term: undefined };
  const range = judgeRange(values, pointer, stored.form);
  const member = memberRoom(judge, 0);
  const memberFits = !member || values.facts.provesAtMost(stored.form, member.form);
  const live = judge.isLive(0);
  const named = !range.proof && range.against?.grade !== Grade.Outer;
  const room = named ? roomTerm(pointer, judge.term(0), range.against) : undefined;
  // The runtime's guard measures the output. Without it, the whole capacity has to fit.
  const measured = values.subject.guards && judge.checkable && isForwardable(values.ast, call, format);
  const claimed = measured && !range.violated ? undefined : stated;
  const overflows = !memberFits && judgeMember(judge, 0, claimed || stored, member);
  const delegated = !overflows && (range.violated !== undefined || (claimed && room) !== undefined);
  if (delegated) judge.touches(0, claimed || stored, true);
  else if (stated && !range.proof && !measured)
    warnOfCapacity(judge, 0, stated, judgeRange(values, pointer, stated.form));

  const rooms = claimed
    ? []
    : [room, memberFits ? undefined : member.term].filter((each) => each !== undefined);
  const fits = live && isCertain(range.proof) && (memberFits || claimed !== undefined);
  return {
    range,
    live,
    capacity: stops ? argumentAmount(values, call, 1)?.term : NO_LIMIT,
    room: rooms.length > 0 ? rooms.reduce(minimumTerm) : undefined,
    roomOfObject: room !== undefined,
    delegated,
    safe: fits || (delegated && claimed !== undefined),
  };
}

/** A precision as a limit: a negative one is as good as none. */
function limitOf(judge: CallJudge, first: number, precision: FormatAmount | undefined): Amount | undefined {
  if (typeof precision !== "object")
    return precision === undefined ? undefined : constantAmount(BigInt(precision));
  const { values, call } = judge;
  const index = first + precision.argument;
  const [given, value] = [values.integer(call.args[index]), judge.term(index)];
  const isInt = given.lowest >= 0n && given.highest < 2n ** 31n;
  return {
    form: isInt ? given : values.facts.unknown({ low: 0n, high: 2n ** 64n - 1n }),
    term: value && computedTerm("precision", value),
  };
}

/** The strings that might lie in the call's own buffer. */
function overlappingInputs(
  judge: CallJudge,
  inputs: readonly Conversion[],
  first: number,
  unit: number,
): PrintfJudgement["overlapping"] {
  const { values, call } = judge;
  const buffer = values.pointer(call.args[0]);
  return inputs.flatMap(({ argument, precision }) => {
    const index = first + (argument as number);
    const input = values.pointer(call.args[index]);
    if (areApart(values, buffer, input)) return [];
    const capacity = call.contract?.parameters[0].stops && argumentAmount(values, call, 1);
    const writes = !capacity || capacity.form.lowest > 0n;
    const same = buffer.base === input.base && buffer.offset.minus(input.offset).isZero;
    const fault =
      same && precision === undefined && writes
        ? judge.overrun(overlappingCopy(values.ast, call, 0, buffer.base.value))
        : undefined;
    const plain = unit === 1 && inputs.some((input) => input.argument === argument && input.text === "%s");
    return [{ argument: index, plain, fault }];
  });
}

export function judgePrintedString(
  judge: CallJudge,
  { first }: Format,
  unit: number,
  { argument, operand, precision }: Conversion,
): void {
  if (operand?.kind !== "string") return;
  judgeString(judge, {
    argument: first + (argument as number),
    unit: operand.unit,
    limit: limitOf(judge, first, precision),
    // A precision counts characters of the output, which need not be those of the argument.
    stops: precision !== undefined && operand.unit !== unit ? "unknown" : undefined,
    nullable: true,
  });
}

/** Whether `call` prints a format that `body` was given, and each of that function's callers has a row for it. */
export function isAnsweredByCallers({ lists, inference }: Subject, body: IrFunction, call: Value): boolean {
  const { forwarding } = lists.of(body);
  if (forwarding?.call !== call || forwarding.format.kind !== "printf" || !inference.graph.closed.has(body))
    return false;
  // The callers see the strings only as they were on entry.
  const repeats = body.blocks.some(isLoopHead);
  return !body.values.some(
    (value) =>
      value !== call &&
      value.memory &&
      (repeats || precedes(value, call)) &&
      value.contract?.parameters[0]?.list === undefined &&
      inference.effects.of(value) & (Effect.Writes | Effect.Releases),
  );
}

/** The strings that an earlier `%n` may write into. No test before the call sees what it makes of them. */
export function stringsAfterCounts(
  judge: CallJudge,
  { first }: Format,
  conversions: readonly Conversion[],
): Set<Conversion> {
  const { values } = judge;
  const storedEnds: Pointer[] = [];
  const found = new Set<Conversion>();
  for (const conversion of conversions) {
    const { argument, operand } = conversion;
    if (operand?.kind !== "string" && operand?.kind !== "store") continue;
    const target = judge.pointer(first + (argument as number));
    const reaches = (end: Pointer): boolean =>
      end.base === target.base
        ? !values.facts.provesAtMost(end.offset, target.offset)
        : !areApart(values, end, target);
    if (operand.kind === "store") storedEnds.push(target.movedTo(target.offset.plus(BigInt(operand.bytes))));
    else if (storedEnds.some(reaches)) found.add(conversion);
  }
  return found;
}

function judgePrintf(judge: CallJudge, { contract, format, known, unit }: Formatting): void {
  const { values, call } = judge;
  const { first } = format;
  const destination = contract.parameters[0].memberBound
    ? judgeDestination(judge, contract, format)
    : undefined;
  const inputs = known?.conversions.filter(({ operand }) => operand?.kind === "string") ?? [];
  const overlapping = destination ? overlappingInputs(judge, inputs, first, unit) : [];
  const operands = new CallJudge(values, judge.faults, judge.site);
  // Compilers turn this one call into `puts`, which does not print "(null)".
  const line =
    contract.stream &&
    inputs.length === 1 &&
    literalAt(values, values.pointer(call.args[format.index]), unit) === "%s\n";
  if (line && first < call.args.length) operands.nonnull({ argument: first });

  const conversions = known?.conversions ?? [];
  const rewritten = stringsAfterCounts(judge, format, conversions);
  // A wider count is stored in a number, unless it visibly shares the string's object.
  const mayTerminate = ({ argument, operand }: Conversion, text: number): boolean =>
    operand?.kind === "store" &&
    (operand.bytes === 1 || judge.pointer(first + (argument as number)).base === judge.pointer(text).base);
  for (const conversion of conversions) {
    const { argument, operand, precision } = conversion;
    const index = first + (argument as number);
    if (rewritten.has(conversion)) {
      judge.add({ kind: "untested", facet: "spatial", reason: "inexpressible" });
      // Its first character is read whatever the count.
      const certain = typeof precision === "object" ? precision : Math.min(precision ?? 1, 1);
      const earlier = conversions.slice(0, conversions.indexOf(conversion));
      const tested = earlier.some((count) => mayTerminate(count, index)) ? certain : precision;
      judgePrintedString(operands, format, unit, { ...conversion, precision: tested });
    } else if (operand?.kind === "string") {
      judgePrintedString(operands, format, unit, conversion);
    } else if (operand?.kind === "store" && !writesLiteral(operands, index)) {
      operands.nonnull({ argument: index });
      operands.touches(index, constantAmount(BigInt(operand.bytes)), true);
    }
  }
  judge.add({
    kind: "printf",
    format,
    unit,
    known: !!known,
    forwarded: isAnsweredByCallers(values.subject, values.subject.body, call),
    destination,
    overlapping,
    operands: operands.judgements,
  });
}

/** The most bytes that a conversion stores, if there is a bound. */
function storedBy(
  { values, call }: CallJudge,
  { operand, width, text }: Conversion,
  unit: number,
): Linear | undefined {
  // A wide character of input may become several bytes.
  if (unit !== 1 && /[^lm]c$/.test(text)) return undefined;
  if (operand?.kind !== "string")
    return operand?.kind === "store" ? constantForm(BigInt(operand.bytes)) : undefined;
  if (operand.unit < unit) return undefined;
  const readsString = !call.contract?.stream && call.contract?.parameters[0].string;
  const input = readsString ? values.strings.atCalls.get(call)?.[0]?.form : undefined;
  const stated = typeof width === "number" ? constantForm(BigInt(width)) : undefined;
  const characters = stated && input ? minimum(values, stated, input) : (stated ?? input);
  return characters?.plus(1n).times(BigInt(operand.unit));
}

/**
 * `sscanf` with a width on every conversion is how programs parse headers that have no terminator. The runtime then
 * takes the call over, input and all.
 */
export function readsFields(judge: CallJudge, { format, parameters, stream }: Contract): boolean {
  const { values, call } = judge;
  if (format?.kind !== "scanf" || stream || !parameters[0].string || parameters[0].unit !== 1) return false;
  // A call through a pointer, which is only supposed to be this one, cannot be taken over.
  const replaceable = judge.checkable && !values.subject.body.foreign && call.site?.instruction === call;
  if (!values.subject.guards || !replaceable || !judge.term(0)) return false;
  const conversions = knownFormat(values, call, format, 1)?.conversions ?? [];
  return (
    conversions.length > 0 &&
    conversions.every(({ width, letter }) => width !== undefined || "cn%".includes(letter)) &&
    isForwardable(values.ast, call, format)
  );
}

function judgeScanf(judge: CallJudge, { contract, format, known, unit }: Formatting): void {
  const { values } = judge;
  const targets = (known?.conversions ?? []).flatMap((conversion) => {
    if (conversion.argument === undefined) return [];
    const argument = format.first + conversion.argument;
    if (writesLiteral(judge, argument)) return [];
    const pointer = judge.pointer(argument);
    const bytes = storedBy(judge, conversion, unit);
    const range = judgeRange(values, pointer, bytes ?? values.strings.between(1n));
    const storesAll = conversion.operand?.kind === "store" && !/c/i.test(conversion.letter);
    if (range.violated && storesAll && !judge.overruns)
      judge.touches(argument, { form: bytes as Linear, term: undefined }, true);
    const [nonnull, live] = [pointer.base.nullness === Nullness.Nonnull, judge.isLive(argument)];
    return [{ argument, range, nonnull, live }];
  });
  const strays = judge.call.args.flatMap((pointer, argument) =>
    !format.list && argument >= format.first && isComputed(values, pointer) ? [argument] : [],
  );
  const fields = readsFields(judge, contract);
  judge.add({ kind: "scanf", format, unit, known: !!known, fields, targets, strays });
}

export function judgeFormat(judge: CallJudge, contract: Contract, format: Format): void {
  const { values, call } = judge;
  const { unit } = contract.parameters[format.index];
  if (!values.ast.isExpression(call.node)) return;
  const literal = knownFormat(values, call, format, unit);
  const fits =
    literal && (format.list ? literal.argumentCount === 0 : matchFormat(judge, literal, format.first));
  const known = fits ? literal : undefined;
  (format.kind === "printf" ? judgePrintf : judgeScanf)(judge, { contract, format, known, unit });
}
