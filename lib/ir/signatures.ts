// Which of the unit's function declarations the library table governs, and which calls fit their callees.

import type { Ast } from "../clang/ast";
import { type FunctionDeclaration, isInteger, parameterTypesOf, type Type } from "../clang/declarations";
import { type Contract, findContract, isPlatformHeader, type Signature, type ValueType } from "../library";
import type { Value } from "./model";

export function valueTypeOf(type: Type): ValueType {
  if (type.shape === "pointer") return type.inner.shape === "function" ? "function" : "pointer";
  return isInteger(type) ? "int" : "other";
}

export function signatureOf({ type }: FunctionDeclaration): Signature | undefined {
  if (!type.prototyped) return undefined;
  return {
    // With _GNU_SOURCE, a socket address is passed in a transparent union of pointers.
    parameters: parameterTypesOf(type).map((parameter) =>
      parameter.union &&
      parameter.name.startsWith("__") &&
      parameter.holdsPointers &&
      parameter.size === parameter.align
        ? "pointer"
        : valueTypeOf(parameter),
    ),
    variadic: type.variadic,
    result: type.inner.shape === "void" ? "void" : valueTypeOf(type.inner),
  };
}

/** ISO C reserves the names in these, so a program that declares one for itself means the library's. */
const STANDARD_HEADERS =
  /^(ctype|inttypes|locale|math|setjmp|stdio|stdlib|string|time|uchar|wchar|wctype)\.h$/;

/** An untyped buffer with its length, as `read` has, is no accident of naming. */
function takesRawBuffer({ type }: FunctionDeclaration, { parameters }: Contract): boolean {
  return parameterTypesOf(type).some(
    ({ shape, inner }, index) =>
      shape === "pointer" && inner.shape === "void" && parameters[index]?.bytes?.kind === "argument",
  );
}

function takesStructForString({ type }: FunctionDeclaration, { parameters }: Contract): boolean {
  return parameterTypesOf(type).some(
    ({ inner }, index) => inner.shape === "record" && parameters[index]?.string,
  );
}

/** Programs have an `err`, a `warn` or a `link` of their own, which another unit may define. */
function belongsToLibrary(ast: Ast, callee: FunctionDeclaration, contract: Contract): boolean {
  const header = ast.files[callee.header] ?? "";
  const declaredByPlatform = isPlatformHeader(header) || header.endsWith(`/${contract.header}`);
  // An inline body in the platform's header is the library's own, such as a fortified wrapper. CodeGen expands a
  // copy or a fill itself, whoever defines the function.
  if (callee.defined)
    return (callee.system && declaredByPlatform) || (callee.builtin && !!(contract.copies ?? contract.fills));
  return (
    declaredByPlatform ||
    callee.builtin ||
    callee.name.startsWith("__") ||
    (STANDARD_HEADERS.test(contract.header) && !takesStructForString(callee, contract)) ||
    takesRawBuffer(callee, contract)
  );
}

export function contractLookup(ast: Ast): (callee: FunctionDeclaration) => Contract | undefined {
  const known = new Map<FunctionDeclaration, Contract | undefined>();
  return (callee) => {
    if (!known.has(callee)) {
      const listed = findContract(callee.name, signatureOf(callee));
      known.set(callee, listed && belongsToLibrary(ast, callee, listed) ? listed : undefined);
    }
    return known.get(callee);
  };
}

function fits(given: Type, wanted: Type): boolean {
  if (isInteger(wanted))
    return isInteger(given) && given.bits === wanted.bits && given.signed === wanted.signed;
  return wanted.shape !== "pointer" || given.shape === "pointer";
}

/** Without a prototype, or through a cast, they need not. */
export function argumentsFit({ parameters }: FunctionDeclaration, { args }: Value): boolean {
  return (
    args.length >= parameters.length && parameters.every(({ type }, index) => fits(args[index].type, type))
  );
}
