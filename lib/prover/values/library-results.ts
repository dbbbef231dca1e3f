// What a library call establishes, and no more: its result, and the strings that it leaves behind.

import { calleeOf, type Value } from "../../ir/model";
import type { Contract, LibraryTerm, Parameter, PointerValue } from "../../library";
import { rangeOfType } from "../domains/interval";
import { constantForm, type Linear, ZERO } from "../domains/linear";
import { type Base, Grade, LARGEST_OBJECT, Life, type Pointer } from "../domains/pointers";
import { valueTerm } from "../domains/terms";
import { amountOf } from "./amounts";
import { formattedAmount } from "./format-facts";
import type { Values } from "./values";

const termForm = (values: Values, call: Value, term: LibraryTerm | undefined): Linear | undefined =>
  term && amountOf(values, call, term, "have")?.form;

/** A cast, or a declaration of the program's own, may give the result another width or sign than the library does. */
function hasLibrarysType(call: Value): boolean {
  const callee = calleeOf(call);
  if (!callee || !(callee.system || callee.builtin)) return false;
  const { bits, signed } = callee.type.inner;
  return call.type.bits === bits && call.type.signed === signed;
}

/** The integer that a call returns, within the bounds that its contract gives. */
export function libraryResult(values: Values, call: Value): Linear {
  const { facts } = values;
  const range = rangeOfType(call.type);
  const promised = call.contract?.result;
  if (promised?.kind !== "int" || facts.blind) return facts.unknown(range);
  const value = termForm(values, call, promised.value);
  if (value && facts.provesWithin(value, range)) return value;
  const result = facts.unknown(range);
  if (!hasLibrarysType(call)) return result;
  const [min, max] = [termForm(values, call, promised.min), termForm(values, call, promised.max)];
  if (min?.isConstant) facts.assumeAtMost(min, result);
  // A negative size counts as zero, which the form does not say.
  if (max && facts.proves(max)) facts.assumeAtMost(result, max);
  return result;
}

/** The result as an argument at a known distance, if it is that whatever happens. */
export function resultFromArgument(values: Values, call: Value, result: PointerValue): Pointer | undefined {
  const { origin } = result;
  if ((origin.kind !== "argument" && origin.kind !== "interior") || result.orElse) return undefined;
  const { null: nullable, stops } = (call.contract as Contract).parameters[origin.index];
  // What may be null only because the argument is, with a size of zero, is still that argument.
  if (result.null !== "never" && (typeof nullable !== "object" || stops)) return undefined;
  const distance = origin.kind === "argument" ? ZERO : termForm(values, call, origin.offset);
  if (!distance || call.args[origin.index].type.shape !== "pointer") return undefined;
  const argument = values.pointer(call.args[origin.index]);
  return argument.movedTo(argument.offset.add(distance));
}

/** A result that is null or points into an argument has that argument's object. */
export function inheritExtents(
  values: Values,
  call: Value,
  { origin, orElse }: PointerValue,
  base: Base,
): void {
  if ((origin.kind !== "argument" && origin.kind !== "interior") || orElse || values.facts.blind) return;
  if (call.args[origin.index].type.shape !== "pointer") return;
  const { bytes, string, unit, effect, callback } = (call.contract as Contract).parameters[origin.index];
  if (effect || callback || call.contract?.mayRelease) return;
  const argument = values.pointer(call.args[origin.index]);
  let distance = ZERO;
  if (origin.kind === "interior") {
    const length = string && values.strings.atCalls.get(call)?.[origin.index]?.form;
    const most = length
      ? length.times(BigInt(unit))
      : bytes?.kind === "sizeof"
        ? undefined
        : termForm(values, call, bytes);
    distance = values.strings.between(0n, most && values.facts.proves(most) ? most : undefined);
  }
  const shift = argument.offset.add(distance);
  for (const extent of argument.base.extents)
    if (extent.grade === Grade.Exact)
      base.extents.push({
        ...extent,
        start: extent.start.minus(shift),
        end: extent.end.minus(shift),
        bounds: extent.bounds && { start: extent.bounds.start, bytes: extent.bounds.bytes },
      });
  if (argument.base.life === Life.Throughout) base.life = Life.Throughout;
}

/** A zero byte beyond what the call writes is still there afterwards. */
function keepTerminator(values: Values, call: Value, contract: Contract): void {
  const written = contract.parameters.flatMap(({ access }, index) =>
    access === "write" || access === "update" ? [index] : [],
  );
  if (written.length !== 1 || contract.synchronises || contract.mayRelease || contract.variadic) return;
  const [parameter, argument] = [contract.parameters[written[0]], call.args[written[0]]];
  const bytes = termForm(values, call, parameter.bytes);
  if (!bytes || parameter.stops === "unknown" || argument.type.shape !== "pointer") return;
  const { base, offset } = values.pointer(argument);
  const terminator = base.value.storage && values.strings.terminatorOf(base, call.memory as Value);
  if (terminator && values.facts.proves(bytes) && values.facts.provesAtMost(offset.add(bytes), terminator))
    values.strings.noteTerminator(base, terminator, call);
}

function noteTerminated(values: Values, call: Value, contract: Contract): void {
  const { index, when, length } = contract.terminates as NonNullable<Contract["terminates"]>;
  const { bytes, unit, null: nullable } = contract.parameters[index];
  const to = values.pointer(call.args[index]);
  const exact = termForm(values, call, length);
  if (exact && when === "always") return void values.strings.note(to, unit, { length: exact, memory: call });
  const capacity = termForm(values, call, bytes);
  if (!capacity || nullable === "allowed" || !values.facts.proves(capacity.plus(-BigInt(unit)))) return;
  const most = values.strings.between(0n);
  values.facts.assumeAtMost(most.plus(1n).times(BigInt(unit)), capacity);
  // Output of a bounded length, in the program's own characters, cannot fail.
  const infallible =
    contract.format && constantForm(2n ** 31n - 1n).minus(formattedAmount(values, call)).lowest >= 0n;
  const always = infallible || (contract.result.kind === "int" && contract.result.value);
  values.strings.note(to, unit, { length: most, memory: call, ifSucceeded: always ? undefined : call });
}

function noteWritten(values: Values, call: Value, contract: Contract): void {
  const { strings } = values;
  const { copies, fills, terminates, parameters } = contract;
  const lengths = strings.atCalls.get(call);
  if (terminates) noteTerminated(values, call, contract);
  else if (fills) {
    const [value, bytes] = [termForm(values, call, fills.value), termForm(values, call, fills.bytes)];
    const to = values.pointer(call.args[fills.to]);
    if (!value || !bytes || !value.isConstant) return;
    if (value.isZero) strings.noteZeros(to, bytes, call);
    else if (value.constant % 256n !== 0n) strings.noteCopy(to, 1, constantForm(LARGEST_OBJECT), bytes, call);
  } else if (copies && parameters[copies.to].unit === 1) {
    const bytes = termForm(values, call, copies.bytes);
    const length = strings.known(values.pointer(call.args[copies.from]), call.memory as Value);
    if (bytes && length) strings.noteCopy(values.pointer(call.args[copies.to]), 1, length, bytes, call);
  } else if (parameters[0]?.access === "write" && parameters[0].memberBound && lengths?.[1]) {
    // A bounded copy leaves no terminator unless the string is shorter than the bound.
    const count = termForm(values, call, parameters[1].string?.limit);
    if (count)
      strings.noteCopy(values.pointer(call.args[0]), parameters[0].unit, lengths[1].form, count, call);
  }
}

/** Runs once the call's result has been evaluated. */
export function learnFromLibraryCall(values: Values, call: Value): void {
  const contract = call.contract as Contract;
  const { result } = contract;
  const reusable = contract.pure && values.canSave(call.node) && call.type.bits === values.ast.pointerBits;
  if (reusable && result.kind === "int" && result.value?.kind === "length") {
    const { index } = result.value;
    const [pointer, { unit }] = [values.pointer(call.args[index]), contract.parameters[index]];
    values.strings.note(pointer, unit, {
      ...values.strings.at(pointer, unit, call.memory as Value),
      term: valueTerm(call.node),
    });
  }
  const isMiscast = ({ type }: Parameter, index: number): boolean =>
    type === "pointer" && call.args[index]?.type.shape !== type;
  if (contract.pure || contract.parameters.some(isMiscast)) return;
  keepTerminator(values, call, contract);
  noteWritten(values, call, contract);
  if (result.kind !== "pointer" || result.origin.kind !== "fresh") return;
  const extent = termForm(values, call, result.extent);
  if (extent && result.zeroed) values.strings.noteZeros(values.pointer(call), extent, call);
  else if (extent && result.string && contract.parameters[0].unit === 1)
    values.strings.note(values.pointer(call), 1, { length: extent.plus(-1n), memory: call });
}
