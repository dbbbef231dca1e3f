// The large local buffers that need no zeroing, because nothing can read a byte of them before it is written.

import type { Ast } from "../clang/ast";
import type { Variable } from "../clang/declarations";
import { dominates, type IrFunction, Op, operandsOf, type Value } from "../ir/model";
import type { LibraryTerm, Parameter } from "../library";
import { INFERENCE_LIMITS } from "../support/limits";
import { printedOperands } from "./origins";

/** Smaller ones are left to the optimiser, which deletes the zeroing of what plain stores overwrite. */
const LARGE = 512;

/** A call of the C library that is given the buffer's start as an argument. */
interface Use {
  readonly call: Value;
  readonly index: number;
}

function parameterOf({ call, index }: Use): Parameter | undefined {
  return call.contract?.parameters.at(index);
}

function comesBefore(first: Value, second: Value): boolean {
  return first.block === second.block ? first.id < second.id : dominates(first.block, second.block);
}

/** A conversion is looked through only if it keeps a count, and leaves a failure's -1 too large for any buffer. */
function unconverted(value: Value): Value {
  const from = value.a as Value;
  const keeps =
    value.op === Op.Convert &&
    value.type.bits >= 32 &&
    (from.op === Op.Call || value.type.bits > from.type.bits);
  return keeps ? unconverted(from) : value;
}

/** The one argument that a number of bytes is, apart from factors of one. */
function argumentBehind(term: LibraryTerm | undefined, call: Value): Value | undefined {
  if (term?.kind === "argument") return unconverted(call.args[term.index]);
  if (term?.kind === "result") return call;
  if (term?.kind !== "multiply") return undefined;
  const [left, right] = [argumentBehind(term.left, call), argumentBehind(term.right, call)];
  const isOne = (factor?: Value): boolean => factor?.op === Op.Constant && factor.constant === 1n;
  return isOne(left) ? right : isOne(right) ? left : undefined;
}

/** Afterwards the buffer holds a string, with every byte up to its terminator written. */
function leavesString({ call, index }: Use): boolean {
  const { terminates, parameters, format } = call.contract ?? {};
  const parameter = parameters?.[index];
  if (terminates?.index !== index || parameter?.unit !== 1) return false;
  if (terminates.when === "always") return true;
  // The C library ends its output with a terminator even when a conversion fails.
  const capacity = argumentBehind(parameter.bytes, call);
  const hasRoom = !parameter.stops || (capacity?.op === Op.Constant && capacity.constant > 0n);
  return format?.kind === "printf" && hasRoom;
}

function readsString(ast: Ast, use: Use): boolean {
  const parameter = parameterOf(use);
  if (parameter) return parameter.string !== undefined && parameter.unit === 1;
  const operands = printedOperands(ast, use.call, use.index);
  return operands?.every((operand) => operand?.kind === "string" && operand.unit === 1) ?? false;
}

/** A value such that, after the call, that many bytes are written. One past the buffer's size fails any use's check. */
function lengthWritten(use: Use, size: number): Value | undefined {
  const { call } = use;
  const { access, bytes, stops, filled } = parameterOf(use) ?? {};
  const result = call.contract?.result;
  const measured = result?.kind === "int" && result.value?.kind === "length" ? result.value.index : undefined;
  if (measured === use.index && parameterOf(use)?.unit === 1) return call;
  if (access !== "write") return undefined;
  if (call.contract?.format?.kind === "printf") {
    const capacity = argumentBehind(bytes, call);
    const isWhole = !stops || (capacity?.op === Op.Constant && capacity.constant === BigInt(size));
    return isWhole && leavesString(use) ? call : undefined;
  }
  if (stops) return argumentBehind(filled, call);
  // A call that reports a status may have failed, and written nothing.
  const mayFail = result?.kind === "int" || (result?.kind === "pointer" && result.origin.kind !== "argument");
  return mayFail ? undefined : argumentBehind(bytes, call);
}

/**
 * Each read is of a string, as in `snprintf(path, sizeof path, ...); open(path, ...)`, or of bytes that were counted
 * as they were written, as in `n = read(in, chunk, sizeof chunk); write(out, chunk, n)`.
 */
function readsOnlyWritten(ast: Ast, uses: readonly Use[], size: number): boolean {
  const onlyReads = (use: Use): boolean => (parameterOf(use)?.access ?? "read") === "read";
  const staysString = uses.every((use) => onlyReads(use) || leavesString(use));
  return uses.every((use) => {
    const earlier = uses.filter(({ call }) => comesBefore(call, use.call));
    if (readsString(ast, use)) return staysString && earlier.some(leavesString);
    const { access, bytes } = parameterOf(use) ?? {};
    const length = access === "read" ? argumentBehind(bytes, use.call) : undefined;
    return access === "write" || (!!length && earlier.some((each) => lengthWritten(each, size) === length));
  });
}

/** Whether the call forgets the pointer when it returns. `used` holds the values that anything uses. */
function onlyBorrows({ call, index }: Use, used: ReadonlySet<Value>): boolean {
  const { contract } = call;
  if (!contract || contract.parameters.at(index)?.effect) return false;
  const { result, parameters } = contract;
  const leadsBack = result.kind === "pointer" && result.origin.kind !== "fresh" && used.has(call);
  return !leadsBack && !parameters.some(({ out, callback }) => out || callback);
}

export function overwrittenLocals(ast: Ast, body: IrFunction): Variable[] {
  const candidates = new Map<Value, Use[]>();
  for (const address of body.irregular ? [] : body.locals) {
    const { kind, type, size } = address.storage ?? {};
    if (
      kind === "local" &&
      type?.inner.size === 1 &&
      (address.op === Op.Allocate || (size as number) > LARGE)
    )
      candidates.set(address, []);
  }
  if (candidates.size === 0) return [];

  const used = new Set<Value>();
  for (const value of body.values) {
    for (const operand of operandsOf(value)) used.add(operand);
    if (value.op === Op.Call)
      value.args.forEach((argument, index) => {
        candidates.get(argument)?.push({ call: value, index });
      });
    else if (value.op !== Op.Enter && value.op !== Op.Leave)
      for (const operand of operandsOf(value)) candidates.delete(operand);
  }
  return [...candidates]
    .filter(
      ([, uses]) => uses.length <= INFERENCE_LIMITS.bufferUses && uses.every((use) => onlyBorrows(use, used)),
    )
    .filter(([{ storage }, uses]) => readsOnlyWritten(ast, uses, storage?.size ?? -1))
    .map(([{ storage }]) => storage?.declaration as Variable);
}
