// The guards of the printf and scanf families. The runtime reads the format as the call will.

import { isError } from "../../findings/faults";
import { argumentNode } from "../../ir/model";
import type { Format } from "../../library";
import {
  type CheckTerm,
  differenceTerm,
  integerTerm,
  NO_LIMIT,
  sharedTerm,
  valueTerm,
} from "../../prover/domains/terms";
import {
  CERTAIN,
  type Claim,
  type Destination,
  isCertain,
  isForwardable,
  type PrintfJudgement,
  type ScanfJudgement,
} from "../../prover/judgements";
import { scanfDialect } from "../../prover/values/format-facts";
import { type Enforce, type Enforcer, helperTerm, locatedTerm } from "./enforcer";
import { enforceString, wideBit } from "./strings";

/** As in native/runtime/library/library.h. */
const enum Source {
  Stream,
  String,
  StandardInput,
}
const FIELDS = 4;
const RECORDS = 8;
const DIALECTS = { c99: 0, gnu: 32, c23: 64 };

type Printing = Pick<PrintfJudgement, "format" | "unit"> & { readonly destination?: Destination };

const ZERO_TERM = integerTerm(0);
const FORWARDED: Claim = { proof: { assumes: "caller-requirement" } };
const UNREAD: Claim = { reason: "inexpressible" };

/** The format and what follows it, as written. */
function formatAndArguments({ within, call }: Enforcer, { index, first }: Format): CheckTerm[] {
  const rest = call.args.slice(first).map((_, each) => first + each);
  return [index, ...rest].map((each) => valueTerm(argumentNode(within.ast, call, each)));
}

/** The same, after the text that tells the runtime which arguments can be pointers. */
function forRuntime(enforcer: Enforcer, format: Format): CheckTerm[] | undefined {
  const { ast } = enforcer.within;
  const { call } = enforcer;
  if (!enforcer.checkable || !isForwardable(ast, call, format)) return undefined;
  if (format.list) return formatAndArguments(enforcer, format);
  const letters = call.args.slice(format.first).map((_, each) => {
    const { shape, size } = ast.type(argumentNode(ast, call, format.first + each));
    return shape === "pointer" || (shape === "integer" && size === 8) ? "p" : "-";
  });
  return [{ kind: "text", text: letters.join("") }, ...formatAndArguments(enforcer, format)];
}

export function guardPrintf(enforcer: Enforcer, printf: Printing, when?: CheckTerm): boolean {
  const { format, unit, destination } = printf;
  const output = destination
    ? [enforcer.argument(0), destination.capacity, destination.room ?? NO_LIMIT]
    : [ZERO_TERM, ZERO_TERM, ZERO_TERM];
  const rest = forRuntime(enforcer, format);
  if (!rest || output.includes(undefined)) return false;
  const trailing = [integerTerm(wideBit(unit)), ...(output as CheckTerm[]), ...rest];
  return !!enforcer.place(format.list ? "guard_vprintf" : "guard_printf", [], { trailing, when });
}

/** Writes through the bounded function instead, and fails if that had to cut the output short. */
function lowerToBounded(enforcer: Enforcer, format: Format, room: CheckTerm): boolean {
  const buffer = enforcer.argument(0);
  if (!buffer || !forRuntime(enforcer, format) || !enforcer.replaceable) return false;
  const have = sharedTerm(room);
  const bounded = format.list ? "__builtin_vsnprintf" : "__builtin_snprintf";
  enforcer.instead = sharedTerm(helperTerm(bounded, buffer, have, ...formatAndArguments(enforcer, format)));
  return !!enforcer.place("written", [enforcer.instead, have], { writes: true });
}

function enforceDestination(enforcer: Enforcer, { format, destination }: Printing, guarded: boolean): void {
  if (!destination) return;
  const { range, room, roomOfObject, live } = destination;
  const checked = room !== undefined && (guarded || lowerToBounded(enforcer, format, room));
  if (destination.delegated) return;
  if (checked) enforcer.settle("spatial", {}, { check: "len" }, 0, undefined, room);
  if (!checked || !roomOfObject) enforcer.settle("spatial", range, { guard: guarded }, 0);
  enforcer.settleLife(live, guarded, 0);
}

/** By how much the capacity exceeds a live object's room, where that tells whether the output needs measuring. */
function excessOf({ capacity, room, roomOfObject, live, range }: Destination): CheckTerm | undefined {
  const settles = capacity && capacity !== NO_LIMIT && room && roomOfObject && live && range.conclusive;
  return settles ? differenceTerm(capacity, room) : undefined;
}

/** `enforce` deals with what the conversions need, other than their strings. */
export function enforcePrintf(enforcer: Enforcer, printf: PrintfJudgement, enforce: Enforce): void {
  const { format, unit, known, destination, overlapping } = printf;
  const unsafe = destination !== undefined && (!destination.safe || enforcer.within.verify);
  const transcodes = printf.operands.some(
    (operand) => operand.kind === "string" && operand.stops === "unknown",
  );
  const needsWalk = !known || overlapping.length > 0 || transcodes;
  const when = needsWalk || unit !== 1 ? undefined : destination && excessOf(destination);
  const guarded = (needsWalk || unsafe) && guardPrintf(enforcer, printf, when);
  const tests = { guard: guarded };
  for (const { argument, fault } of overlapping)
    if (isError(fault)) enforcer.settle("spatial", { fault }, { check: "disjoint" }, argument);
  if (!known) enforcer.settle("spatial", printf.forwarded ? FORWARDED : UNREAD, tests, format.index);
  for (const operand of printf.operands)
    if (operand.kind === "string") enforceString(enforcer, operand, guarded && !when);
    else enforce(enforcer, operand);
  for (const { argument, plain } of overlapping) {
    if (!guarded && plain)
      enforcer.place("input", [enforcer.argument(0), destination?.capacity, enforcer.argument(argument)]);
    enforcer.settle("spatial", UNREAD, tests, argument);
  }
  enforceDestination(enforcer, printf, guarded);
}

export function enforceScanf(
  enforcer: Enforcer,
  { format, unit, known, fields, targets, strays }: ScanfJudgement,
): void {
  const { stream, parameters } = enforcer.contract;
  const source = stream ? Source.StandardInput : parameters[0].string ? Source.String : Source.Stream;
  const safe =
    known && targets.every(({ range, nonnull, live }) => isCertain(range.proof) && nonnull && live);
  const rest =
    (fields || !safe) && enforcer.within.guards && enforcer.replaceable && forRuntime(enforcer, format);
  const from = stream ? ZERO_TERM : enforcer.argument(0);
  // No check can come first: it would fail for a conversion that never runs.
  if (rest && from) {
    const flags = (fields ? FIELDS : 0) | (strays.length > 0 ? RECORDS : 0);
    const how = source | DIALECTS[scanfDialect(enforcer.call)] | wideBit(unit) | flags;
    const trailing = [integerTerm(how), from, ...rest];
    enforcer.instead = { ...locatedTerm(format.list ? "vscanf" : "scanf"), trailing };
  }
  const tests = { guard: enforcer.instead !== undefined };
  if (!known) enforcer.settle("spatial", UNREAD, tests, format.index);
  for (const target of targets) {
    enforcer.settle("null", target.nonnull ? { proof: CERTAIN } : UNREAD, tests, target.argument);
    enforcer.settleMemory(target, tests);
  }
  // Only after the call is it known whether a pointer that has left its object was used.
  for (const argument of enforcer.instead ? strays : []) {
    const stored = helperTerm("was_scanned", integerTerm(argument - format.first + 1));
    enforcer.place("within", [enforcer.argument(argument), stored], { at: enforcer.call.node });
  }
}
