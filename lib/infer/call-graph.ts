// Who calls whom, and which functions have no caller but those that we see.
import type { FunctionDeclaration } from "../clang/declarations";
import { Flag } from "../clang/nodes";
import { type IrFunction, type IrUnit, Op, type Value } from "../ir/model";
import { isPlatformHeader } from "../library";
import { stronglyConnected } from "../support/graph";
import { namedBySymbol } from "./symbols";

export interface CallGraph {
  /** Each group calls only itself and those before it. */
  readonly bottomUp: readonly (readonly IrFunction[])[];
  readonly callees: ReadonlyMap<IrFunction, ReadonlySet<IrFunction>>;
  readonly recursive: ReadonlySet<IrFunction>;
  /** The functions that are used other than by a direct call. */
  readonly addressTaken: ReadonlySet<FunctionDeclaration>;
  /** Internal functions whose every call is a direct one in this unit that a check can be put before. */
  readonly closed: ReadonlySet<IrFunction>;
}

const CALLED_FROM_OUTSIDE = new Set([
  "used",
  "retain",
  "constructor",
  "destructor",
  "section",
  "asm",
  "interrupt",
]);

export function buildCallGraph(unit: IrUnit): CallGraph {
  const { ast } = unit;
  const addressTaken = new Set<FunctionDeclaration>();
  const expose = ({ storage }: Value): void => {
    if (storage?.declaration?.kind === "function") addressTaken.add(storage.declaration);
  };
  const scan = (value: Value): void => {
    // A callee chosen by a constant test becomes known only in SSA form, and the call stays indirect.
    if (value.a && (value.op !== Op.Call || !value.declaration)) expose(value.a);
    if (value.b) expose(value.b);
    if (value.args.length > 0) value.args.forEach(expose);
  };
  unit.initialisers.forEach(scan);
  const exposed = new Set<unknown>();
  for (const declaration of ast.declarations)
    if (declaration.kind === "function") for (const mentioned of declaration.mentions) exposed.add(mentioned);
  const isAliased = namedBySymbol(ast);

  const callees = new Map<IrFunction, Set<IrFunction>>();
  for (const body of unit.functions) {
    const called = new Set<IrFunction>();
    body.values.forEach(scan);
    for (const { instruction: call } of body.sites) {
      if (call.op !== Op.Call || !call.declaration) continue;
      const target = call.calledBody;
      if (target) called.add(target);
      if (!target || !ast.isExpression(call.node) || ast.has(call.node, Flag.Pinned))
        exposed.add(call.declaration);
    }
    callees.set(body, called);
  }

  const bottomUp = stronglyConnected(unit.functions, (body) => callees.get(body) as Set<IrFunction>);
  const recursive = new Set(
    bottomUp.filter((group) => group.length > 1 || callees.get(group[0])?.has(group[0])).flat(),
  );
  const called = new Set([...callees.values()].flatMap((targets) => [...targets]));
  const closed = new Set(
    [...called].filter(
      ({ declaration }) =>
        !declaration.external &&
        // The body of an intrinsic may call it too.
        !(declaration.system && isPlatformHeader(ast.files[declaration.file])) &&
        !addressTaken.has(declaration) &&
        !exposed.has(declaration) &&
        !isAliased(declaration.name) &&
        !declaration.attributes.some(({ name }) => CALLED_FROM_OUTSIDE.has(name)),
    ),
  );
  return { bottomUp, callees, recursive, addressTaken, closed };
}
