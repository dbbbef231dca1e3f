import type { Contract, Signature, ValueType } from "./contract";
import { decodeRow, fortifiedOrder } from "./decode";
import { allRows } from "./table";

export * from "./contract";
export * from "./format";
export * from "./format-length";
export { isPlatformHeader } from "./headers";
export { HOOKS } from "./hooks";
export { requestOperand } from "./requests";
export { guardNames } from "./table";

export const STANDARD_DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 };

export function namesStandardStream(variable: string): boolean {
  return Object.hasOwn(STANDARD_DESCRIPTORS, variable);
}

/** Whether the result is memory in the caller's frame. */
export function allocatesOnStack(contract: Contract | undefined): boolean {
  const result = contract?.result;
  return result?.kind === "pointer" && result.origin.kind === "fresh" && result.origin.family === "stack";
}

/** Whether the contract's guard is given an argument, and so answers for all that the call does with it. */
export function guardTakes({ guard, parameters }: Contract, argument: number): boolean {
  return !!guard?.operands.some((operand) =>
    operand.kind === "rest"
      ? argument >= parameters.length
      : operand.kind === "argument" && operand.index === argument,
  );
}

/** Other names that the compiler and glibc give a function, each with the same arguments. */
const RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^__builtin_/, ""],
  [/^__isoc(?:99|23)_/, ""],
  [/f(?:32|64|128)x?(_[rl])?$/, "f$1"],
  [/64(_r)?$/, "$1"],
  [/_unlocked$/, ""],
  [/^(__sync_\w+)_(?:1|2|4|8|16)$/, "$1"],
];

function contractsOf(spelling: string): Contract[] {
  const rows = allRows().get(spelling);
  if (rows) return rows.map((row) => decodeRow(spelling, row));
  const plain = /^__(?!builtin_)(\w+)_chk$/.exec(spelling)?.[1];
  if (plain) {
    return (allRows().get(plain) ?? []).flatMap((row) => {
      const order = fortifiedOrder(row);
      return order ? [decodeRow(plain, row, order)] : [];
    });
  }
  const respelling = RESPELLINGS.find(([pattern]) => pattern.test(spelling));
  return respelling ? contractsOf(spelling.replace(...respelling)) : [];
}

function matches(contract: Contract, signature: Signature): boolean {
  const result: ValueType | "void" = signature.result === "function" ? "pointer" : signature.result;
  return (
    contract.result.kind === result &&
    contract.variadic === signature.variadic &&
    contract.parameters.length === signature.parameters.length &&
    contract.parameters.every(({ type }, index) => type === signature.parameters[index])
  );
}

const decoded = new Map<string, readonly Contract[]>();

/**
 * The contract of the library function or compiler builtin spelled `name`, which the caller knows the program does
 * not define. Without a `signature` (a declaration with no prototype), the caller checks the arguments' types.
 */
export function findContract(name: string, signature: Signature | undefined): Contract | undefined {
  let contracts = decoded.get(name);
  if (!contracts) {
    contracts = contractsOf(name);
    if (contracts.length > 0) decoded.set(name, contracts);
  }
  // Clang checks a builtin's arguments itself, and many are declared with a placeholder type.
  return contracts.find((contract) => !signature || contract.header === "" || matches(contract, signature));
}
