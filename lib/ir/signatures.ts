// Which of the unit's function declarations the library table governs.
import { type FunctionDeclaration, isInteger, parameterTypesOf, type Type } from "../clang/declarations";
import { type Contract, findContract, type Signature, type ValueType } from "../library";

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

export function contractLookup(): (callee: FunctionDeclaration) => Contract | undefined {
  const known = new Map<FunctionDeclaration, Contract | undefined>();
  return (callee) => {
    if (!known.has(callee)) {
      // An inline body in a system header is the library's own, such as a fortified wrapper.
      const ours = callee.defined && !callee.system;
      known.set(callee, ours ? undefined : findContract(callee.name, signatureOf(callee)));
    }
    return known.get(callee);
  };
}
