// Which arrays may be held to a length, and which may go on past the one that they are declared with.
import type { Ast } from "../clang/ast";
import { type Field, fieldsOf, hasAttribute, type Variable } from "../clang/declarations";
import { Flag, Kind, NO_NODE, type NodeId } from "../clang/nodes";
import { Op, type Value } from "./model";

function isLast(field: Field): boolean {
  const siblings = fieldsOf(field.record);
  let last = siblings.length - 1;
  while (siblings[last] !== field && siblings[last].type.size <= 0) last--;
  return field.record.union || siblings[last] === field;
}

/** Whether a trailing array may go on past its declared length. */
function isFlexible(ast: Ast, field: Field): boolean {
  const { count } = field.type;
  if (count <= 0) return count < 0 || ast.flexibleArrayLevel < 3;
  return ast.flexibleArrayLevel <= (count === 1 ? 1 : 0) && isLast(field);
}

/** The bytes from a trailing member to the end of the first struct around it that something follows. */
function roomBeforeNext(ast: Ast, member: NodeId): number | undefined {
  let offset = 0;
  let inUnion = false;
  for (let node = member; ast.kind(node) === Kind.Member && !ast.has(node, Flag.Arrow); ) {
    const field = ast.declaration<Field>(node);
    const record = ast.child(node, 0);
    offset += field.bitOffset / 8;
    inUnion ||= field.record.union;
    if (isFollowed(ast, record)) return inUnion ? field.record.size - offset : ast.type(member).size;
    node = record;
  }
  return undefined;
}

/** Whether the struct is a member before another, or one of a whole array of them. */
function isFollowed(ast: Ast, record: NodeId): boolean {
  if (ast.kind(record) === Kind.Member) return !isLast(ast.declaration<Field>(record));
  const base = ast.child(record, 0);
  return (
    ast.kind(record) === Kind.Subscript &&
    ast.kind(base) === Kind.Decay &&
    ast.type(ast.child(base, 0)).count > 1
  );
}

/** How many elements the member array `member` may be held to, if any number. */
export function memberLength(ast: Ast, member: NodeId): number | undefined {
  if (ast.kind(member) !== Kind.Member) return undefined;
  const field = ast.declaration<Field>(member);
  const { count, inner } = field.type;
  if (count <= 0) return undefined;
  if (!isFlexible(ast, field)) return count;
  // A header that ends in one element is put before the storage that the array is meant to run into.
  const room = count > 1 && inner.size > 0 ? roomBeforeNext(ast, member) : undefined;
  return room === undefined ? undefined : Math.floor(room / inner.size);
}

/**
 * Whether a pointer is its root taken for some other struct, as `container_of` takes it. If the root is a member
 * array, the pointer is then not held to it. `written` is the pointer's expression, if it is an argument.
 */
export function leadsToContainer(ast: Ast, pointer: Value, written: NodeId): boolean {
  let record = written === NO_NODE ? undefined : ast.type(ast.withoutCasts(written)).inner;
  let root = pointer;
  for (; root.op === Op.Field || root.op === Op.Element; root = root.a as Value)
    if (root.op === Op.Field) record = (root.declaration as Field).record;
  return record?.shape === "record" && record.name !== root.type.inner.name;
}

/** The same for any array of a fixed size. */
export function fixedLength(ast: Ast, array: NodeId): number | undefined {
  const { count } = ast.type(array);
  if (ast.kind(array) === Kind.Member) return memberLength(ast, array);
  // The linker may pick a definition of another length. One element stands for a length that is not known.
  const settled = ast.kind(array) === Kind.Name ? ast.declaration<Variable>(array).size >= 0 : count > 1;
  return settled && count > 0 ? count : undefined;
}

/**
 * Whether nothing holds a variable's type to that of the definition that the linker picks. A declaration in a header
 * is taken to be seen by the definition too, which spares a guard at each use of a program's global state.
 */
export function mayBeShorter(variable: Variable): boolean {
  if (variable.storage !== "static" || variable.size >= 0 || hasAttribute(variable, "asm")) return false;
  return hasAttribute(variable, "weak") || (!variable.defined && variable.inMainFile);
}
