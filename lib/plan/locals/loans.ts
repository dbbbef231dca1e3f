// A loan is a pointer given to one parameter of another unit's function. Only that unit knows whether it keeps the
// pointer, so it says so in a symbol, and the linker brings the two together.

import type { FunctionDeclaration } from "../../clang/declarations";

export function loanSymbol({ name }: FunctionDeclaration, parameter: number): string {
  return `__weavec_loan.${name}.${parameter}`;
}

export const NO_LOANS = 0;

/** Gives each set of loans a number, so that it fits beside a value's fates. */
export class LoanSets {
  private readonly sets: (readonly string[])[] = [[]];
  private readonly numbers = new Map<string, number>();

  symbolsOf(set: number): readonly string[] {
    return this.sets[set];
  }

  numberOf(symbols: readonly string[]): number {
    const key = symbols.join(" ");
    if (!this.numbers.has(key)) this.numbers.set(key, this.sets.push(symbols) - 1);
    return this.numbers.get(key) as number;
  }

  union(left: number, right: number): number {
    if (left === right || right === NO_LOANS) return left;
    if (left === NO_LOANS) return right;
    return this.numberOf([...new Set([...this.sets[left], ...this.sets[right]])].sort());
  }
}
