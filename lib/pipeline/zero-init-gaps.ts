// The ledger's `a5` counts: storage whose starting zeros do not come the usual way.
import type { Ast } from "../clang/ast";
import type { Variable } from "../clang/declarations";
import { Kind, type NodeId } from "../clang/nodes";
import type { IrFunction } from "../ir/model";
import type { LedgerConfig, ZeroInitGaps } from "../ledger/model/types";
import type { Contract } from "../library";
import type { CheckedFunction } from "./checked-function";

/** The pointer locals in scope at some point, the latest first. */
interface InScope {
  readonly outer: InScope | undefined;
  readonly depth: number;
}

const NO_LOCALS: InScope = { outer: undefined, depth: 0 };
const OPEN_SCOPES: ReadonlySet<Kind> = new Set([Kind.Block, Kind.For, Kind.If, Kind.Switch]);
const ALLOCATORS = ["malloc", "calloc", "realloc", "free"];

/** The pointer locals that are in scope where some jump lands, and not where it starts. */
function countBypassed(ast: Ast, { declaration }: IrFunction): number {
  const labels = new Map<number, InScope>();
  const gotos: [from: InScope, label: number][] = [];
  const computedGotos = new Set<InScope>();
  const takenLabels = new Set<number>();
  const bypassed = new Set<InScope>();
  const jump = (start: InScope, end = NO_LOCALS): void => {
    for (let from = start, to = end; from !== to; )
      if (from.depth > to.depth) from = from.outer as InScope;
      else {
        bypassed.add(to);
        to = to.outer as InScope;
      }
  };
  let current = NO_LOCALS;
  const visit = (node: NodeId, atSwitch: InScope): void => {
    const kind = ast.kind(node);
    const before = current;
    if (kind === Kind.Declare) {
      const { storage, type } = ast.declaration<Variable>(node);
      if (storage === "local" && type.holdsPointers) current = { outer: current, depth: current.depth + 1 };
    } else if (kind === Kind.Case || kind === Kind.Default) jump(atSwitch, current);
    else if (kind === Kind.Label) labels.set(ast.ref(node), current);
    else if (kind === Kind.IndirectGoto) computedGotos.add(current);
    else if (kind === Kind.Goto || ast.isAssemblyTarget(node)) gotos.push([current, ast.ref(node)]);
    else if (kind === Kind.LabelAddress) takenLabels.add(ast.ref(node));
    for (let index = 0, count = ast.childCount(node); index < count; index++)
      visit(ast.child(node, index), kind === Kind.Switch ? current : atSwitch);
    if (OPEN_SCOPES.has(kind)) current = before;
  };
  if (!hasJumpTarget(ast, declaration.body)) return 0;
  visit(declaration.body, NO_LOCALS);
  for (const [from, label] of gotos) jump(from, labels.get(label));
  for (const from of computedGotos) for (const label of takenLabels) jump(from, labels.get(label));
  return bypassed.size;
}

function hasJumpTarget(ast: Ast, body: NodeId): boolean {
  for (let node = body, end = ast.treeEnd(body); node < end; node++)
    if (ast.kind(node) === Kind.Label || ast.kind(node) === Kind.Switch) return true;
  return false;
}

/** Whether the call may give a heap block that the C library has not cleared. */
function allocatesUncleared({ result, parameters }: Contract): boolean {
  return [result, ...parameters.map(({ out }) => out)].some(
    (block) =>
      block?.kind === "pointer" &&
      !block.zeroed &&
      [block.origin, block.orElse].some((origin) => origin?.kind === "fresh" && origin.family === "free"),
  );
}

export function countZeroInitGaps(
  ast: Ast,
  results: readonly CheckedFunction[],
  { runtime, zeroInit }: LedgerConfig,
): ZeroInitGaps {
  const definesAllocator = results.some(
    ({ body: { declaration } }) => declaration.external && ALLOCATORS.includes(declaration.name),
  );
  // The runtime's allocator clears every block, unless the program brings its own.
  const heapIsZeroed = zeroInit && runtime && !definesAllocator;
  const gaps = { nonLoweredAllocations: 0, bypassedDeclarations: 0 };
  for (const { body, tally } of results) {
    gaps.bypassedDeclarations += countBypassed(ast, body);
    if (heapIsZeroed) continue;
    for (const {
      id,
      instruction: { contract },
    } of body.sites)
      if (contract && allocatesUncleared(contract) && !(zeroInit && tally.zeroed.has(id)))
        gaps.nonLoweredAllocations++;
  }
  return gaps;
}
