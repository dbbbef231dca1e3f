// The IR: a control-flow graph in SSA form for each function, with the sites that the ledger will list.

import type { Ast } from "../clang/ast";
import type { Declaration, FunctionDeclaration, Type, Variable } from "../clang/declarations";
import { Flag, NO_NODE, type NodeId, Operator } from "../clang/nodes";
import type { SiteKind } from "../ledger/model/vocabulary";
import type { Origin } from "../library";
import type { Contract } from "../library/contract";

/**
 * Casts between pointer types and array decay are not instructions. A struct value is the address of its
 * bytes: of the lvalue that it was read from, or the call or phi that yields it.
 */
export const enum Op {
  /** `constant`. Also null and other absolute pointers. */
  Constant,
  /** Parameter number `constant`, which is `declaration`. */
  Parameter,
  /** The value of `declaration` before any assignment. */
  Unset,
  /** A value that the IR does not model. It may keep the pointers in `args`. */
  Unknown,
  /** `args`, one for each predecessor. `declaration` is the variable, if any. */
  Phi,
  /** The start of `storage`. One for each storage, in the entry block. */
  Address,
  /** The start of the variable-length array `storage`, of `a` bytes. `args` are its variable lengths. */
  Allocate,
  /** `a operator b`, wrapping in `type`. */
  Arithmetic,
  /** `a operator b` on two integers of one type or two pointers: 0 or 1. */
  Compare,
  /** The integer `a` in another integer type. */
  Convert,
  /** The address of the field `declaration`, `constant` bytes into `a`. */
  Field,
  /** `a + b * constant` bytes. */
  Element,
  /** `(a - b) / constant`. */
  Difference,
  ToInteger,
  ToPointer,
  /** The scalar at `a`; if atomic it synchronises. `declaration` is the field or variable that holds it (or its array), if one is named. */
  Load,
  /** Puts the scalar `b`, of `type`, at `a`. `declaration` is as for a load. */
  Store,
  /** Copies a `type` from `b` to `a`. */
  Copy,
  /** Zeroes a `type` at `a`. */
  Clear,
  /** Calls `a` with `args`. A direct call has `declaration`, and `contract` if the library table has it. */
  Call,
  /** An atomic operation on `a` with `args`. It synchronises, and may write through any of them. */
  Atomic,
  /** Assembly, or code that we cannot order. It may do anything with `args` and with memory. */
  Asm,
  /** The next argument from the list at `a`. */
  VaArg,
  /** The lifetime of the local at `a` begins, with no value. */
  Enter,
  /** It ends. A return ends all lifetimes without this. */
  Leave,
  /** The pointer variable `declaration`, which lives in no memory, now holds `a`. */
  Define,
  /** `a` becomes the length of a variable-length array. */
  Dimension,
  /** `site` is about to touch memory. `declaration` is as for a load. */
  Access,
  /** `site` subscripts an array that has a length of its own. */
  Bound,
  /** `site`, an assumption, is false here. Its block ends in a stop. */
  Refuted,
  /** Leaves the function, with `a` if there is a value. */
  Return,
  /** A variable's value at the start of its block. None is left once the function is in SSA form. */
  Read,
}

/** A subtraction of addresses, as pointers or as integers, that a number is computed from. */
export interface Distance {
  /** An end is absent if it is a number that nothing shows to be an address. */
  readonly to: Value | undefined;
  readonly from: Value | undefined;
  /** The narrowest type that it has passed through. */
  readonly bits: number;
  /** It is only one of the values that a variable may have, so its ends need not have been computed. */
  readonly merged: boolean;
}

const NO_VALUES: Value[] = [];

/** An instruction, and the value that it yields. */
export class Value {
  operator: Operator = Operator.None;
  a: Value | undefined = undefined;
  b: Value | undefined = undefined;
  args: Value[] = NO_VALUES;
  constant = 0n;
  declaration: Declaration | undefined = undefined;
  storage: Storage | undefined = undefined;
  contract: Contract | undefined = undefined;
  /** The body that a call is certain to run, if this unit has it and the arguments fit it. */
  calledBody: IrFunction | undefined = undefined;
  site: Site | undefined = undefined;
  /**
   * The last instruction that may have changed memory, a phi of such, or an `Unknown` for the function's
   * entry. Loads, accesses and every instruction that changes memory have it.
   */
  memory: Value | undefined = undefined;
  /** What `rootOf` found, so that thousands of `*p++` in a row are not each followed to the start. */
  root: Value | undefined = undefined;
  /** For an `Element` that may lie in another object than `a`: why. See distances.ts. */
  distance: Distance | undefined = undefined;

  constructor(
    /** Dense within the function. Apart from phis, ids follow the source. */
    readonly id: number,
    readonly op: Op,
    readonly type: Type,
    readonly block: Block,
    readonly node: NodeId,
  ) {}
}

/** A value whose operation is known to have both operands. */
export type Binary = Value & { readonly a: Value; readonly b: Value };

/** Memory that the function can name. */
export interface Storage {
  readonly kind: "local" | "static" | "function" | "text" | "literal" | "temporary";
  readonly declaration: Variable | FunctionDeclaration | undefined;
  /** The declaration statement, string or compound literal. */
  readonly node: NodeId;
  readonly type: Type;
  /** In bytes, or -1. */
  readonly size: number;
  /** The instructions with ids below this one and after its `Enter` are in its scope. */
  scopeStart: number;
  scopeEnd: number;
  /** The block whose end ends its lifetime. */
  scope: NodeId;
}

export const enum Exit {
  /** To every successor in turn there is a path; a plain jump has one. */
  Jump,
  /** To successor 0 if `condition` is not zero, else to successor 1. */
  Branch,
  /** To successor `i` if `condition` is in one of `cases[i]`; the last successor takes the rest. */
  Switch,
  /** The last instruction returns. */
  Return,
  /** After a call that does not return. */
  Stop,
}

export type CaseRanges = (readonly [low: bigint, high: bigint])[];

export class Block {
  /** Its place in reverse post-order. */
  index = -1;
  phis: Value[] = [];
  instructions: Value[] = [];
  predecessors: Block[] = [];
  successors: Block[] = [];
  exit: Exit = Exit.Jump;
  condition: Value | undefined = undefined;
  /** The condition as written. */
  exitNode: NodeId = NO_NODE;
  cases: CaseRanges[] | undefined = undefined;
  dominator: Block | undefined = undefined;
  /** In reverse post-order. */
  dominated: Block[] = [];
  /** Its subtree of the dominator tree has the pre-order numbers from `treeStart` to `treeEnd`. */
  treeStart = 0;
  treeEnd = 0;
}

export function dominates(outer: Block, inner: Block): boolean {
  return outer.treeStart <= inner.treeStart && inner.treeStart <= outer.treeEnd;
}

export function isLoopHead({ predecessors, index }: Block): boolean {
  return predecessors.length > 0 && predecessors[predecessors.length - 1].index >= index;
}

export function endsFunction({ exit }: Block): boolean {
  return exit === Exit.Return || exit === Exit.Stop;
}

/** The store of a pointer, and that of its count if one goes with it. */
export interface StoreGroup {
  readonly pointer: Value;
  readonly count: Value | undefined;
}

const NO_NODES: readonly NodeId[] = [];

/** One operation that the ledger lists. Which fields are set depends on its instruction. */
export class Site {
  /** Its place in the function's `sites`. */
  id = -1;
  /** The pointer that an access goes through, or an indirect call's callee. None for a named array. */
  pointer: Value | undefined = undefined;
  pointerNode: NodeId = NO_NODE;
  /** The first byte touched. */
  address: Value | undefined = undefined;
  size = 0;
  writes = false;
  reads = false;
  /** The lvalue or pointer whose address is `anchorOffset` bytes before the first byte touched. */
  anchor: NodeId = NO_NODE;
  anchorOffset = 0;
  /** What runs between the anchor and the access, if that can change memory. */
  guardedAfter: NodeId = NO_NODE;
  /** The types promise that the address is `residue` modulo `alignment`, which is at most 8. */
  alignment = 1;
  residue = 0;
  /** The subscript, and for an access the `Element` that applies it. */
  index: Value | undefined = undefined;
  indexNode: NodeId = NO_NODE;
  element: Value | undefined = undefined;
  /** For a bound: the array and its length. */
  arrayNode: NodeId = NO_NODE;
  count: Value | undefined = undefined;
  /** For a variable-length array: the lengths that `size` is multiplied by, in the order of their evaluation. */
  lengthNodes: readonly NodeId[] = NO_NODES;
  /** For a call: CodeGen expands it to accesses, which can be guarded only then. */
  expands = false;
  /** For a store to a slot with a declared kind. */
  stores: StoreGroup | undefined = undefined;
  /** For an assumption: where control goes when it holds. */
  holds: Block | undefined = undefined;

  constructor(
    public kind: SiteKind,
    readonly node: NodeId,
    readonly instruction: Value,
    /** Inside `WEAVEC_UNSAFE`. */
    readonly unsafe: boolean,
  ) {}
}

export interface IrFunction {
  readonly declaration: FunctionDeclaration;
  /** The reachable blocks, in reverse post-order. */
  readonly blocks: readonly Block[];
  /** The phis and instructions of those blocks, in the same order. */
  readonly values: readonly Value[];
  /** Those of them that have a `distance`. */
  readonly rebases: readonly Value[];
  readonly parameters: readonly Value[];
  /** Every value's id is below this. */
  readonly valueCount: number;
  /** Also those in unreachable code, whose block has index -1. */
  readonly sites: Site[];
  /** The addresses of its locals and compound literals that live in memory. */
  readonly locals: readonly Value[];
  /** It calls `setjmp` or the like. */
  readonly returnsTwice: boolean;
  /** It has a construct whose order we do not model: an OpenMP region, a block, or a parameter's length with effects. */
  readonly foreign: boolean;
  /** SSA form, or the ends of its scopes, would be far larger than the function. */
  readonly oversized: boolean;
  /** For one of these reasons, or a store into a local from its own initialiser, no variable is in SSA form and no fact about memory holds. */
  readonly irregular: boolean;
}

export interface IrUnit {
  readonly ast: Ast;
  /** In source order. */
  readonly functions: readonly IrFunction[];
  readonly bodyOf: ReadonlyMap<FunctionDeclaration, IrFunction>;
  /** The initialisers of static variables that hold pointers, as instructions without sites. */
  readonly initialisers: readonly Value[];
  contractOf(callee: FunctionDeclaration): Contract | undefined;
}

/** The others have the type of what they store or touch, and no value. */
export function yieldsValue({ op }: Value): boolean {
  switch (op) {
    case Op.Store:
    case Op.Copy:
    case Op.Clear:
    case Op.Asm:
    case Op.Enter:
    case Op.Leave:
    case Op.Define:
    case Op.Dimension:
    case Op.Access:
    case Op.Bound:
    case Op.Refuted:
    case Op.Return:
      return false;
    default:
      return true;
  }
}

/** Whether it puts a `type` at `a`. */
export function isStore({ op }: Value): boolean {
  return op === Op.Store || op === Op.Copy || op === Op.Clear;
}

/** Zero, or null. */
export function isZero(value: Value | undefined): boolean {
  return value?.op === Op.Constant && value.constant === 0n;
}

/** Whether a load or a store is of a bit-field. */
export function touchesBitField({ declaration }: Value): boolean {
  return declaration?.kind === "field" && declaration.bitWidth > 0;
}

export function operandsOf(value: Value): Value[] {
  const operands = [...value.args];
  if (value.b) operands.unshift(value.b);
  if (value.a) operands.unshift(value.a);
  return operands;
}

/** The pointer that a chain of field and element steps starts from. */
export function rootOf(pointer: Value): Value {
  let root = pointer;
  while (root.op === Op.Field || root.op === Op.Element) root = root.root ?? (root.a as Value);
  pointer.root = root;
  return root;
}

export function calleeOf(call: Value): FunctionDeclaration | undefined {
  return call.declaration as FunctionDeclaration | undefined;
}

/** A builtin such as `__builtin_align_up` works its result out in place, so no other code vouches for it. */
export function isUnlistedBuiltin(call: Value): boolean {
  const callee = calleeOf(call);
  return !call.contract && !!callee?.builtin && callee.name.startsWith("__builtin_");
}

/** Where the pointer that a function of the library returns comes from. */
export function resultOrigin(contract: Contract | undefined): Origin | undefined {
  return contract?.result.kind === "pointer" ? contract.result.origin : undefined;
}

/** The node of a call's argument. A `cleanup` function's call has none. */
export function argumentNode(ast: Ast, call: Value, index: number): NodeId {
  return ast.isExpression(call.node) ? ast.child(call.node, index + 1) : NO_NODE;
}

export function argumentText(ast: Ast, call: Value, index: number): string {
  const node = argumentNode(ast, call, index);
  return node === NO_NODE ? `&${ast.text(call.node)}` : ast.text(node);
}

/** The callee as messages name it: a fortified spelling goes by its contract's name. */
export function calledName(call: Value): string {
  return call.contract?.name ?? calleeOf(call)?.name ?? "";
}

/** Whether a macro wrote both the node and the test that leads to its block. */
export function isMacroArm(ast: Ast, node: NodeId, block: Block): boolean {
  if (!ast.has(node, Flag.InMacro)) return false;
  let above = block.dominator;
  while (above?.exit === Exit.Jump) above = above.dominator;
  return above !== undefined && above.exitNode !== NO_NODE && ast.has(above.exitNode, Flag.InMacro);
}

export function isConstantVariable({ storage }: Value): boolean {
  if (storage?.declaration?.kind !== "variable") return false;
  let { type } = storage;
  while (type.shape === "array" && !type.constant) type = type.inner;
  return type.constant;
}

/** Whether one instruction stands before another in the order of the blocks. In a loop it may also run later. */
export function precedes(a: Value, b: Value): boolean {
  return (a.block.index - b.block.index || a.id - b.id) < 0;
}
