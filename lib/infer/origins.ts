// Which value each pointer is derived from, and which objects other code can reach.

import type { Ast } from "../clang/ast";
import type { Declaration } from "../clang/declarations";
import { isEquality } from "../ir/integers";
import {
  type Binary,
  type IrFunction,
  type IrUnit,
  isStore,
  Op,
  operandsOf,
  rootOf,
  type Value,
} from "../ir/model";
import { isRelease, type Operand, parseFormat } from "../library";
import { append } from "../support/collections";
import { findRepresentatives, type Representatives } from "./representatives";
import { namedBySymbol } from "./symbols";

/** What a call of the printf family converts its argument as, if its format is a literal. */
export function printedOperands(
  ast: Ast,
  { contract, args }: Value,
  index: number,
): (Operand | undefined)[] | undefined {
  const format = contract?.format;
  const storage = format?.kind === "printf" ? args[format.index].storage : undefined;
  const parsed = storage?.kind === "text" ? parseFormat("printf", ast.literal(storage.node)) : undefined;
  if (!format || parsed?.status !== "parsed") return undefined;
  return parsed.conversions
    .filter(({ argument }) => argument === index - format.first)
    .map(({ operand }) => operand);
}

/** An address that is printed as a number can be read back. */
function mayPrintAddress(ast: Ast, call: Value, index: number): boolean {
  const format = call.contract?.format;
  if (format?.kind !== "printf" || index < format.first) return false;
  return printedOperands(ast, call, index)?.some((operand) => operand?.kind !== "string") ?? true;
}

export class Origins {
  /** Origins that memory, another pointer or a callee may hold. */
  readonly escaped = new Set<Value>();
  /** Origins whose address may be compared with another, as after a `realloc` that may not have moved. */
  readonly compared = new Set<Value>();
  /** Origins that the function loads or stores through. */
  readonly accessed = new Set<Value>();
  /** The library calls that release each origin. */
  readonly releases = new Map<Value, Value[]>();
  private readonly roots: Representatives;

  constructor(
    private readonly ast: Ast,
    body: IrFunction,
  ) {
    this.roots = findRepresentatives(
      body,
      (phi) => phi.type.shape === "pointer",
      (value) =>
        value.op === Op.Field || (value.op === Op.Element && !value.distance) ? value.a : undefined,
    );
    const calls: Value[] = [];
    const used = new Uint8Array(body.valueCount);
    for (const value of body.values) {
      if (value.a) used[value.a.id] = 1;
      if (value.b) used[value.b.id] = 1;
      if (value.args.length > 0) for (const arg of value.args) used[arg.id] = 1;
      if (value.op === Op.Call) calls.push(value);
      else this.scan(value);
    }
    for (const call of calls) this.scanCall(call, used[call.id] === 1);
  }

  of(pointer: Value): Value {
    return this.roots[pointer.id] ?? pointer;
  }

  private escape(pointer: Value): void {
    this.escaped.add(this.of(pointer));
  }

  private scan(value: Value): void {
    const { a, b } = value as Binary;
    if (value.op === Op.Access) this.accessed.add(this.of(value.site?.address as Value));
    else if (value.op === Op.Store && b.type.shape === "pointer") this.escape(b);
    else if (value.op === Op.ToInteger || value.op === Op.Atomic || value.distance) this.escape(a);
    // Subtracting null, or another object, is a way to make an integer of a pointer.
    else if (value.op === Op.Difference && this.of(a) !== this.of(b))
      for (const origins of [this.escaped, this.compared]) origins.add(this.of(a)).add(this.of(b));
    else if (
      value.op === Op.Compare &&
      isEquality(value.operator) &&
      a.type.shape === "pointer" &&
      b.op !== Op.Constant
    )
      this.compared.add(this.of(a)).add(this.of(b));
    if (value.op === Op.ToInteger) this.compared.add(this.of(a));
    // A local that is returned may be built in the caller's variable, whose address the caller may have passed.
    if (
      value.op === Op.Return &&
      a &&
      (this.of(a).storage?.kind === "static" || this.of(a).storage?.type.shape === "record")
    )
      this.escape(a);
    if (value.args.length === 0) return;
    if (
      value.op !== Op.Phi ||
      (this.of(value) === value && value.type.shape !== "void" && value.type.shape !== "integer")
    )
      for (const arg of value.args) this.escape(arg);
  }

  private scanCall(call: Value, resultUsed: boolean): void {
    const { contract } = call;
    const result = contract?.result;
    const keepsNothing =
      contract &&
      !contract.synchronises &&
      !(resultUsed && result?.kind === "pointer" && result.origin.kind !== "fresh") &&
      !contract.parameters.some((parameter) => parameter.out || parameter.list || parameter.callback);
    call.args.forEach((arg, index) => {
      if (arg.type.shape !== "pointer") return;
      const effect = contract?.parameters.at(index)?.effect;
      if (isRelease(effect)) append(this.releases, this.of(arg), call);
      // What is resized in place also goes by the result.
      if (effect?.kind === "release") return;
      if (!keepsNothing || effect || mayPrintAddress(this.ast, call, index)) this.escape(arg);
    });
  }
}

/** The static variables that only a name in this unit can reach. */
export function privateStatics(unit: IrUnit, origins: Iterable<Origins>): Set<Declaration> {
  const hidden = new Set(
    unit.ast.declarations.filter(
      (each) =>
        each.kind === "variable" &&
        each.storage === "static" &&
        !each.external &&
        each.attributes.length === 0,
    ),
  );
  const reveal = (origin: Value): void => {
    hidden.delete(origin.storage?.declaration as Declaration);
  };
  for (const each of origins) each.escaped.forEach(reveal);
  for (const value of unit.initialisers) {
    // Every use of an address gives it away, but for finding the place that is initialised.
    const findsPlace = isStore(value) || value.op === Op.Field || value.op === Op.Element;
    if (!findsPlace) for (const operand of operandsOf(value)) reveal(rootOf(operand));
    else if (value.b) reveal(rootOf(value.b));
  }
  for (const each of unit.ast.declarations) {
    if (each.kind === "function") for (const mentioned of each.mentions) hidden.delete(mentioned);
    if (each.attributes.some(({ name }) => name === "alias") && each.kind === "variable") hidden.clear();
  }
  const isAliased = namedBySymbol(unit.ast);
  for (const each of hidden) if (isAliased(each.name)) hidden.delete(each);
  return hidden;
}
