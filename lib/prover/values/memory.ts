// What memory is known to hold. A fact dies at anything that may change it; types never tell stores apart.

import type { Ast } from "../../clang/ast";
import { isInteger, type Type } from "../../clang/declarations";
import { Kind } from "../../clang/nodes";
import { Effect } from "../../infer/effects";
import { isConstantVariable, isStore, Op, touchesBitField, type Value } from "../../ir/model";
import { entryOf } from "../../support/collections";
import { PROVER_LIMITS } from "../../support/limits";
import type { Facts } from "../domains/facts";
import { exactly, inType, rangeOfType } from "../domains/interval";
import { constantForm, type Linear } from "../domains/linear";
import type { Pointer } from "../domains/pointers";
import type { Subject } from "../subject";

/** A ring buffer may map its pages twice, so that addresses this far apart name one byte. */
const PAGE = 4096;

/** What memory needs to know of the values that name its cells. */
export interface Evaluator {
  readonly ast: Ast;
  readonly subject: Subject;
  readonly facts: Facts;
  integer(value: Value): Linear;
  pointer(value: Value): Pointer;
  /** Nothing if the walk has not come to it yet. */
  evaluatedPointer(value: Value): Pointer | undefined;
}

/** A scalar in memory. */
export interface Cell {
  readonly at: Pointer;
  readonly type: Type;
}

interface Content {
  /** A state of memory in which the cell held it. */
  readonly memory: Value;
  readonly value: Value | Linear;
}

/** Scalars of one class give the same value for the same bytes. */
function classOf({ shape, signed, bits }: Type): number {
  return 3 * (signed ? -bits : bits) + (shape === "pointer" ? 1 : shape === "bool" ? 2 : 0);
}

function isPlain(access: Value): boolean {
  const { type } = access;
  return (
    (isInteger(type) || type.shape === "pointer") &&
    !type.volatile &&
    !type.atomic &&
    !touchesBitField(access)
  );
}

export class Memory {
  /** By the class of a cell's type, and then by its place. */
  private readonly contents = new Map<number, Map<string, Content | undefined>>();

  constructor(private readonly values: Evaluator) {}

  private cellOf(access: Value): Cell {
    return { at: this.values.pointer(access.a as Value), type: access.type };
  }

  private contentsOf(type: Type): Map<string, Content | undefined> {
    return entryOf(this.contents, classOf(type), () => new Map());
  }

  /** Notes that the place that a load or a store names now holds `value`. */
  note(access: Value, value: Value): void {
    if (!isPlain(access)) return;
    const cell = this.cellOf(access);
    // CodeGen may read a constant's initialiser in its place, whatever was written over it through a cast.
    if (isConstantVariable(cell.at.base.value) && !access.declaration) return;
    this.noteCell(cell, access.op === Op.Store ? access : (access.memory as Value), value);
  }

  noteCell(cell: Cell, memory: Value, value: Value | Linear): void {
    this.values.facts.remember(this.contentsOf(cell.type), cell.at.key, { memory, value });
  }

  private find(cell: Cell, memory: Value): Value | Linear | undefined {
    const content = this.contentsOf(cell.type).get(cell.at.key);
    return content && this.stillHolds(cell, memory, content.memory) ? content.value : undefined;
  }

  /** Whether neither this thread nor another can have written the cell since the state `earlier`. */
  stillHolds(cell: Cell, now: Value, earlier: Value): boolean {
    if (this.values.subject.inference.concurrent && !this.isLocal(cell.at.base.value)) return false;
    if (now === earlier) return true;
    const seen = new Set([now]);
    for (const change of seen) {
      this.values.facts.steps++;
      if (change === earlier) continue;
      if (
        seen.size > PROVER_LIMITS.memoryLookBack ||
        (change.op !== Op.Phi && (!change.memory || this.mayWrite(change, cell)))
      )
        return false;
      if (change.memory) seen.add(change.memory);
      else for (const arg of change.args) seen.add(arg);
    }
    return true;
  }

  integerIn(cell: Cell, memory: Value): Linear | undefined {
    const found = this.find(cell, memory);
    return found && "op" in found ? this.values.integer(found) : found;
  }

  integerAt(load: Value): Linear | undefined {
    if (!isPlain(load)) return undefined;
    const cell = this.cellOf(load);
    return this.constantIn(cell) ?? this.integerIn(cell, load.memory as Value);
  }

  pointerAt(load: Value): Pointer | undefined {
    const found = isPlain(load) ? this.find(this.cellOf(load), load.memory as Value) : undefined;
    return found && this.values.pointer(found as Value);
  }

  /** A constant variable, or a character of a string literal. */
  private constantIn({ at: { base, offset }, type }: Cell): Linear | undefined {
    const { storage } = base.value;
    const { ast, subject } = this.values;
    if (!storage || !offset.isConstant) return undefined;
    const isCharacter = type.size === 1 && storage.type.inner.size === 1;
    let value: bigint | undefined;
    if (storage.declaration && offset.constant === 0n && storage.size === type.size)
      value = subject.inference.statics.constants.get(storage.declaration);
    else if (
      isCharacter &&
      storage.kind === "text" &&
      ast.kind(storage.node) === Kind.Text &&
      offset.constant >= 0n &&
      offset.constant < storage.size
    )
      value = BigInt(ast.literal(storage.node).charCodeAt(Number(offset.constant)) || 0);
    // What another byte means as a `bool` depends on how it is read.
    if (type.shape === "bool" && value !== 0n && value !== 1n) return undefined;
    return value === undefined ? undefined : constantForm(inType(exactly(value), rangeOfType(type)).low);
  }

  /** An object of this call that only the pointers derived from it here can reach. */
  private isLocal(origin: Value): boolean {
    const { origins, inference } = this.values.subject;
    const own = origin.storage
      ? origin.storage.kind !== "static"
      : inference.allocators.allocationOf(origin)?.fresh;
    return !!own && !origins.escaped.has(origin);
  }

  /** Whether pointers from these two origins may be into one object. */
  mayOverlap(a: Value, b: Value): boolean {
    const { inference } = this.values.subject;
    const isObject = (origin: Value): boolean =>
      origin.storage
        ? origin.storage.size >= 0 || origin.storage.kind !== "static"
        : !!inference.allocators.allocationOf(origin)?.fresh;
    const isHidden = (origin: Value): boolean =>
      this.isLocal(origin) || inference.privateStatics.has(origin.storage?.declaration as never);
    return a === b || !((isObject(a) && isObject(b)) || isHidden(a) || isHidden(b));
  }

  private mayWrite(change: Value, cell: Cell): boolean {
    const { origins, inference } = this.values.subject;
    const origin = cell.at.base.value;
    // The end of a variable-length array's scope also ends the blocks that `alloca` made in it.
    if (change.op === Op.Leave && change.a?.op === Op.Allocate && !origin.storage) return true;
    if (change.op === Op.Enter || change.op === Op.Leave) return this.mayOverlap(change.a as Value, origin);
    if (isStore(change) && (!change.type.atomic || this.isLocal(origin)))
      return this.storeMayWrite(change, cell);
    if (this.isLocal(origin))
      return [change.a, ...change.args].some((operand) => operand && origins.of(operand) === origin);
    if (change.op !== Op.Call) return true;
    const { result, synchronises, parameters } = change.contract ?? {};
    const allocates =
      !synchronises &&
      result?.kind === "pointer" &&
      result.extent &&
      parameters?.every(({ type }) => type === "int");
    // A program's own allocator may keep counts and a log, but leaves the strings of its callers alone.
    if (allocates && cell.type.shape === "array" && origin.storage?.kind !== "static") return false;
    return (inference.effects.ofCall(change) & (Effect.Writes | Effect.Releases)) !== 0;
  }

  /** The store may lie ahead in a loop, so its address is taken apart as written. */
  private storeMayWrite(store: Value, cell: Cell): boolean {
    const { origins } = this.values.subject;
    let root = store.a as Value;
    let offset = 0n;
    for (; root.op === Op.Field; root = root.a as Value) offset += root.constant;
    const known = this.values.evaluatedPointer(root);
    const origin = known?.base.value ?? origins.of(root);
    if (origin !== cell.at.base.value) return this.mayOverlap(origin, cell.at.base.value);
    // A base that a loop recomputes is the same pointer only within one iteration, and the cell's is dominant.
    if (!known?.offset.isConstant || !cell.at.offset.isConstant || store.type.size < 0) return true;
    const gap = cell.at.offset.constant - known.offset.constant - offset;
    // A bit-field's store may span the whole word, or start inside a byte and be as wide as its type.
    const size = touchesBitField(store) ? Math.max(16, store.type.size + 1) : store.type.size;
    const mayMirror = !origin.storage && Math.abs(Number(gap)) + size > PAGE / 2;
    return mayMirror || (gap < size && -gap < cell.type.size);
  }
}
