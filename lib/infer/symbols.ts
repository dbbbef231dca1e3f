// Which declarations an alias or an assembler label may stand for.
import type { Ast } from "../clang/ast";

const NAMING = new Set(["alias", "weakref", "asm"]);
/** What Clang makes of an overloadable or `regcall` function's name, or a static local's, or takes as it is. */
const DECORATED = /^_Z|^__regcall|\W/;

/** Tells by a declaration's name whether another one may reach it through its symbol. */
export function namedBySymbol({ declarations }: Ast): (name: string) => boolean {
  const symbols = new Set(
    declarations.flatMap(({ attributes }) =>
      attributes.filter(({ name }) => NAMING.has(name)).map(({ arguments: [symbol] }) => String(symbol)),
    ),
  );
  const decorated = [...symbols].filter((symbol) => DECORATED.test(symbol));
  // An overload's name has a suffix of ours.
  return (name) => symbols.has(name) || decorated.some((symbol) => symbol.includes(name.split(/[.(]/)[0]));
}
