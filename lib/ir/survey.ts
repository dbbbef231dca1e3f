// What lowering must know about a function before it starts.
import type { Ast } from "../clang/ast";
import { type FunctionDeclaration, hasAttribute, isAggregate, type Variable } from "../clang/declarations";
import { Flag, Kind, type NodeId } from "../clang/nodes";
import type { Contract } from "../library/contract";

export interface Survey {
  readonly addressTaken: ReadonlySet<Variable>;
  readonly labelNodes: ReadonlyMap<number, NodeId>;
  readonly hasCleanups: boolean;
  readonly returnsTwice: boolean;
  readonly foreign: boolean;
  readonly irregular: boolean;
}

const LOOPS = new Set([Kind.While, Kind.Do, Kind.For]);
const STORING = new Set([Kind.Assign, Kind.Update, Kind.Step, Kind.StatementValue, Kind.Call, Kind.Atomic]);
const ARITHMETIC = new Set([
  Kind.Dimension,
  Kind.Integer,
  Kind.Name,
  Kind.Member,
  Kind.Load,
  Kind.Cast,
  Kind.Unary,
  Kind.Binary,
  Kind.And,
  Kind.Or,
  Kind.Conditional,
  Kind.SizeOf,
  Kind.Opaque,
]);

function usesValueOnly(ast: Ast, name: NodeId): boolean {
  const parent = ast.parent(name);
  switch (ast.kind(parent)) {
    case Kind.Load:
    case Kind.Step:
    case Kind.Cast:
    case Kind.Assign:
    case Kind.Update:
    case Kind.SizeOf:
      return true;
    default:
      return false;
  }
}

/** In a loop's own condition or step, which loop a jump means differs between compilers. */
function leavesHeader(ast: Ast, jump: NodeId): boolean {
  for (let node = jump; ast.parent(node) >= 0; node = ast.parent(node)) {
    const kind = ast.kind(ast.parent(node));
    const target = kind === Kind.Switch ? ast.kind(jump) === Kind.Break : LOOPS.has(kind);
    if (target) return node !== ast.lastChild(ast.parent(node));
  }
  return false;
}

/**
 * In `int a[2] = {a[1] = 9}`, CodeGen may zero the rest before that store or after it. It also builds a literal or a
 * call's result in the variable itself.
 */
function mayStoreInInitialiser(ast: Ast, name: NodeId, initialiser: NodeId | undefined): boolean {
  if (initialiser === undefined) return false;
  let stores = ast.kind(initialiser) !== Kind.List;
  let node = name;
  for (; node > initialiser; node = ast.parent(node)) stores ||= STORING.has(ast.kind(node));
  return stores && node === initialiser;
}

function childrenOf(ast: Ast, node: NodeId): NodeId[] {
  return Array.from({ length: ast.childCount(node) }, (_, index) => ast.child(node, index));
}

function mayStore(ast: Ast, root: NodeId): boolean {
  const nodes = [root];
  for (const node of nodes) for (const child of childrenOf(ast, node)) nodes.push(child);
  return nodes.some((node) => STORING.has(ast.kind(node)));
}

/** Those of the nodes that a jump within their block may come back to. */
function afterLabels(ast: Ast, labels: Iterable<NodeId>, nodes: readonly NodeId[]): NodeId[] {
  const firstLabelled = new Map<NodeId, NodeId>();
  for (const label of labels)
    for (
      let node = label;
      node < (firstLabelled.get(ast.parent(node)) ?? Infinity);
      node = ast.parent(node)
    ) {
      if (ast.parent(node) < 0) break;
      firstLabelled.set(ast.parent(node), node);
    }
  return nodes.filter((start) => {
    let node = start;
    while (ast.parent(node) >= 0 && ast.kind(ast.parent(node)) !== Kind.Block) node = ast.parent(node);
    return (firstLabelled.get(ast.parent(node)) ?? Infinity) <= node;
  });
}

/** The lengths of array parameters are evaluated before the body, where none of our variables exists yet. */
function actsBeforeBody(ast: Ast, root: NodeId): boolean {
  const pending = ast.isExpression(root) ? [] : childrenOf(ast, root).slice(0, -1);
  for (const node of pending) {
    if (!ARITHMETIC.has(ast.kind(node)) || ast.has(node, Flag.Arrow)) return true;
    pending.push(...childrenOf(ast, node));
  }
  return false;
}

export function surveyTree(
  ast: Ast,
  root: NodeId,
  contractOf: (callee: FunctionDeclaration) => Contract | undefined,
): Survey {
  const addressTaken = new Set<Variable>();
  const labelNodes = new Map<number, NodeId>();
  const initialisers = new Map<Variable, NodeId>();
  let unordered = false;
  let returnsTwice = false;
  let foreign = actsBeforeBody(ast, root);
  let hasCleanups = false;
  for (let node = root, end = ast.treeEnd(root); node < end; node++) {
    const kind = ast.kind(node);
    foreign ||= ast.has(node, Flag.Erratic);
    if (kind === Kind.Name) {
      const named = ast.declaration<Variable | FunctionDeclaration>(node);
      if (named.kind === "function")
        returnsTwice ||= named.returnsTwice || contractOf(named)?.control === "returns-twice";
      else if (!usesValueOnly(ast, node)) {
        addressTaken.add(named);
        unordered ||= mayStoreInInitialiser(ast, node, initialisers.get(named));
      }
    } else if (kind === Kind.Label) labelNodes.set(ast.ref(node), node);
    else if (kind === Kind.Declare) {
      const variable = ast.declaration<Variable>(node);
      hasCleanups ||= variable.cleanup !== undefined;
      if (isAggregate(variable.type)) initialisers.set(variable, ast.lastChild(node));
    } else if (kind === Kind.Break || kind === Kind.Continue) foreign ||= leavesHeader(ast, node);
    else if (kind === Kind.Foreign) foreign = true;
  }
  // Such an initialiser may reach its variable through a pointer that later code took.
  const exposed = [...initialisers]
    .filter(([variable]) => addressTaken.has(variable))
    .map(([, node]) => node);
  unordered ||= afterLabels(ast, labelNodes.values(), exposed).some((node) => mayStore(ast, node));
  const irregular = returnsTwice || foreign || unordered;
  return { addressTaken, labelNodes, hasCleanups, returnsTwice, foreign, irregular };
}

/** Whether the variable needs no memory, so that SSA values can stand for it. */
export function isRegister(variable: Variable, survey: Survey): boolean {
  const { type } = variable;
  return (
    variable.storage !== "static" &&
    !survey.irregular &&
    !isAggregate(type) &&
    !type.volatile &&
    !type.atomic &&
    !variable.cleanup &&
    !survey.addressTaken.has(variable) &&
    !(variable.attributes.length > 0 && hasAttribute(variable, "asm"))
  );
}
