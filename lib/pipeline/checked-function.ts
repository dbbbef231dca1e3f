// What a unit's report and plan need of one function, whether it was just proved or is as in the last compile.
import type { Ast } from "../clang/ast";
import type { RewriteEncoder } from "../clang/rewrites";
import type { IrFunction } from "../ir/model";
import type { SiteInput } from "../ledger/model/input";
import type { FunctionDecisions } from "../plan/decisions";
import { planFunction } from "../plan/plan";
import type { PreludeOptions } from "../plan/prelude";
import { type PlacedFinding, placedFindings } from "./diagnostics";
import { siteInputs } from "./ledger-rows";

/** Plain data that names nothing outside the function. */
export interface Tally extends Pick<FunctionDecisions, "reachable" | "overBudget"> {
  readonly guards: number;
  /** The ids of the sites whose proof takes a pointer for one whole object. */
  readonly assumeSingle: ReadonlySet<number>;
  /** The ids of the calls whose block is cleared. */
  readonly zeroed: ReadonlySet<number>;
}

export interface CheckedFunction {
  readonly body: IrFunction;
  readonly tally: Tally;
  readonly findings: readonly PlacedFinding[];
  rows(): SiteInput[];
  addRewrites(encoder: RewriteEncoder): void;
}

function tallyOf({ decisions, reachable, overBudget }: FunctionDecisions): Tally {
  const [assumeSingle, zeroed] = [new Set<number>(), new Set<number>()];
  let guards = 0;
  decisions.forEach(({ checks, spatial, instead }, site) => {
    for (const { kind, proven } of checks) guards += Number(kind === "guard" && !proven);
    if (spatial?.assumes?.includes("single-default")) assumeSingle.add(site);
    if (instead?.kind === "call" && instead.helper.startsWith("zero")) zeroed.add(site);
  });
  return { reachable, overBudget, guards, assumeSingle, zeroed };
}

export function checkedFunction(
  ast: Ast,
  result: FunctionDecisions,
  options: PreludeOptions,
): CheckedFunction {
  return {
    body: result.body,
    tally: tallyOf(result),
    findings: placedFindings(ast, result.findings, result),
    rows: () => siteInputs(ast, result),
    addRewrites: (encoder) => encoder.add(planFunction(ast, result, options)),
  };
}
