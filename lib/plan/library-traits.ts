// What the guard passes may assume of the library functions that a unit calls.

import type { LibraryTraits } from "../clang/addon";
import type { FunctionDeclaration } from "../clang/declarations";
import { Effect, effectOfContract } from "../infer/effects";
import type { IrUnit } from "../ir/model";
import { resultOrigin } from "../ir/model";
import type { Contract } from "../library";

function locatesVariable(contract: Contract): boolean {
  const origin = resultOrigin(contract);
  return origin?.kind === "static" && (origin.state === "errno" || origin.state === "ctype");
}

/** A guard from before such a call stands in for those after it, so any doubt counts against it. */
function keepsObjects(contract: Contract): boolean {
  return (effectOfContract(contract) & ~Effect.Writes) === 0;
}

export function libraryTraits({ ast, contractOf }: IrUnit): LibraryTraits {
  // A function that the program declares for itself may be its own, whatever its name.
  const functions = ast.declarations.filter(
    (each): each is FunctionDeclaration => each.kind === "function" && (each.system || each.builtin),
  );
  const having = (trait: (contract: Contract) => boolean): Int32Array =>
    Int32Array.from(
      functions.flatMap((each) => {
        const contract = contractOf(each);
        return contract && trait(contract) ? each.id : [];
      }),
    );
  return {
    keepsObjects: having(keepsObjects),
    locatesVariable: having(locatesVariable),
  };
}
