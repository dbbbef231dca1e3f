// Clang marks no scope for a local whose declaration a jump may bypass, or that follows a label, and none
// at all in a function with a computed `goto`.
import type { Ast } from "../../clang/ast";
import { Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import type { IrFunction, Storage } from "../../ir/model";

/** Each run of a `switch` pays for the locals of its body, whichever case it takes. */
const LARGEST_IN_SWITCH = 256;

/** The statements that have a node of the wanted sort somewhere inside. */
function statementsAround(ast: Ast, body: NodeId, isWanted: (node: NodeId) => boolean): Set<NodeId> {
  const found = new Set<NodeId>();
  for (let node = body, end = ast.treeEnd(body); node < end; node++)
    if (isWanted(node))
      for (let outer = ast.parent(node); outer !== body && !found.has(outer); outer = ast.parent(outer))
        found.add(outer);
  return found;
}

/** The statement whose run is the local's lifetime, if a block can be put around it. */
function wrappedScopeOf(ast: Ast, { scope, size }: Storage): NodeId {
  const parent = ast.parent(scope);
  // A named `break` needs its label right before the loop or switch.
  const unnamed = (node: NodeId): NodeId => (ast.kind(ast.parent(node)) === Kind.Label ? NO_NODE : node);
  if (ast.kind(scope) === Kind.For) return unnamed(scope);
  if (ast.kind(scope) !== Kind.Block || ast.kind(parent) === Kind.StatementValue) return NO_NODE;
  if (ast.kind(parent) !== Kind.Switch) return scope;
  return size <= LARGEST_IN_SWITCH ? unnamed(parent) : NO_NODE;
}

function mayBeBypassed(ast: Ast, { scope }: Storage, labelled: Set<NodeId>): boolean {
  return (
    ast.kind(scope) === Kind.Block && (labelled.has(scope) || ast.kind(ast.parent(scope)) === Kind.Switch)
  );
}

/** The locals that end before the function does. */
function innerLocals(ast: Ast, { declaration, locals, foreign }: IrFunction): Storage[] {
  return (
    (foreign ? [] : locals)
      .map(({ storage }) => storage as Storage)
      .filter(
        ({ kind, size, scope }) =>
          kind === "local" && size > 0 && scope !== NO_NODE && scope !== ast.lastChild(declaration.body),
      )
      // Clang may build a struct right where the result is read from, after the block.
      .filter(({ type }) => type.shape !== "record" || type.name !== declaration.type.inner.name)
  );
}

function pairsOf(locals: Storage[], scopeOf: (local: Storage) => NodeId): number[] {
  return locals.flatMap((local) => {
    const scope = scopeOf(local);
    return scope === NO_NODE || !local.declaration ? [] : [scope, local.declaration.id];
  });
}

function hasComputedGoto(ast: Ast, body: NodeId): boolean {
  for (let node = body, end = ast.treeEnd(body); node < end; node++)
    if (ast.kind(node) === Kind.IndirectGoto) return true;
  return false;
}

export function bypassedScopes(ast: Ast, body: IrFunction): number[] {
  const root = body.declaration.body;
  const inner = innerLocals(ast, body);
  if (inner.length === 0 || hasComputedGoto(ast, root)) return [];
  // The addon gives an `asm goto` labels of its own.
  const labelled = statementsAround(
    ast,
    root,
    (node) => ast.kind(node) === Kind.Label || ast.isAssemblyTarget(node),
  );
  return pairsOf(inner, (local) =>
    mayBeBypassed(ast, local, labelled) ? wrappedScopeOf(ast, local) : NO_NODE,
  );
}

/** The statements that lie between a switch and one of its cases. */
function statementsAroundCases(ast: Ast, body: NodeId): Set<NodeId> {
  const found = new Set<NodeId>();
  const isNew = (node: NodeId): boolean =>
    node !== body && ast.kind(node) !== Kind.Switch && !found.has(node);
  for (let node = body, end = ast.treeEnd(body); node < end; node++)
    if (ast.kind(node) === Kind.Case || ast.kind(node) === Kind.Default)
      for (let outer = ast.parent(node); isNew(outer); outer = ast.parent(outer)) found.add(outer);
  return found;
}

/** Only statements with no label inside, so that every computed `goto` in one leaves it. */
export function unmarkedScopes(ast: Ast, body: IrFunction): number[] {
  const root = body.declaration.body;
  const inner = innerLocals(ast, body);
  if (inner.length === 0 || !hasComputedGoto(ast, root)) return [];
  const labelled = statementsAround(ast, root, (node) => ast.kind(node) === Kind.Label);
  const entered = statementsAroundCases(ast, root);
  return pairsOf(inner, (local) => {
    const scope = wrappedScopeOf(ast, local);
    return labelled.has(scope) || entered.has(scope) ? NO_NODE : scope;
  });
}
