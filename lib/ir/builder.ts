// The state of one function's lowering, and the instructions that it emits.

import type { Ast } from "../clang/ast";
import { type FunctionDeclaration, isInteger, type Type, type Variable } from "../clang/declarations";
import { NO_NODE, type NodeId, Operator } from "../clang/nodes";
import type { SiteKind } from "../ledger/model/vocabulary";
import type { Contract } from "../library/contract";
import { entryOf } from "../support/collections";
import { LOWERING_LIMITS } from "../support/limits";
import { compare, evaluate, INT, POINTER, SIZE, VOID, wrap } from "./integers";
import { Block, Exit, Op, Site, type Storage, Value } from "./model";
import { Register } from "./ssa";
import type { Survey } from "./survey";

/** The locals whose lifetimes have begun, innermost first. */
export interface Live {
  readonly address: Value;
  readonly outer: Live | undefined;
}

/** Where `break` and `continue` go. */
export interface Enclosing {
  readonly statement: NodeId;
  readonly exit: Block;
  readonly next: Block | undefined;
  readonly live: Live | undefined;
}

export class Builder {
  readonly entry = new Block();
  block = new Block();
  valueCount = 0;
  readonly sites: Site[] = [];
  readonly locals: Value[] = [];
  readonly registers: Register[] = [];
  readonly memory: Register;
  /** Stands for the value of what has none. */
  readonly nowhere: Value;
  /** The value of each pointer expression, for the sites that name it later. */
  readonly pointers = new Map<NodeId, Value>();
  /** What each dimension of a variable-length array was evaluated from. */
  readonly lengths = new Map<number, NodeId>();

  unsafe = false;
  scope: NodeId = NO_NODE;
  live: Live | undefined = undefined;
  /** Each jump ends every scope that it leaves. Past this many ends in all, the function is oversized. */
  scopeEndsLeft: number = LOWERING_LIMITS.scopeEnds;
  readonly enclosing: Enclosing[] = [];
  /** The blocks that end in the switches being lowered. */
  readonly switches: Block[] = [];
  readonly defaults: (Block | undefined)[] = [];
  readonly labels = new Map<number, Block>();
  /** The first value id after each label lowered so far. */
  readonly labelledAt = new Map<number, number>();
  /** All computed gotos pass through one block, which keeps their edges linear. */
  dispatch: Block | undefined = undefined;

  private readonly variables = new Map<Variable | number, Register>();
  private readonly addresses = new Map<Variable | FunctionDeclaration, Value>();

  constructor(
    readonly ast: Ast,
    readonly survey: Survey,
    readonly contractOf: (callee: FunctionDeclaration) => Contract | undefined,
  ) {
    this.link(this.entry, this.block);
    this.nowhere = this.create(Op.Unknown, VOID, NO_NODE, this.entry);
    this.memory = this.newRegister(VOID, undefined);
    this.memory.write(this.entry, this.create(Op.Unknown, VOID, NO_NODE, this.entry));
  }

  /** A value that is in no block's list: a constant, or one that the caller will place. */
  create(op: Op, type: Type, node: NodeId, block = this.block): Value {
    return new Value(this.valueCount++, op, type, block, node);
  }

  emit(op: Op, type: Type, node: NodeId, a?: Value, b?: Value): Value {
    const value = this.create(op, type, node);
    value.a = a;
    value.b = b;
    this.block.instructions.push(value);
    return value;
  }

  /** Emits an instruction that depends on the state of memory. */
  observe(op: Op, type: Type, node: NodeId, a?: Value, b?: Value): Value {
    const memory = this.read(this.memory);
    const value = this.emit(op, type, node, a, b);
    value.memory = memory;
    return value;
  }

  /** Emits an instruction that may change memory. */
  effect(op: Op, type: Type, node: NodeId, a?: Value, b?: Value): Value {
    const value = this.observe(op, type, node, a, b);
    this.memory.write(this.block, value);
    return value;
  }

  addSite(kind: SiteKind, node: NodeId, instruction: Value): Site {
    const site = new Site(kind, node, instruction, this.unsafe);
    site.id = this.sites.push(site) - 1;
    instruction.site = site;
    return site;
  }

  constant(value: bigint, type: Type, node: NodeId = NO_NODE): Value {
    const result = this.create(Op.Constant, type, node, this.entry);
    result.constant = value;
    return result;
  }

  unknown(type: Type, node: NodeId): Value {
    return this.emit(Op.Unknown, type, node);
  }

  /** A value that may be, or hold, any of the pointers among its operands. */
  unknownFrom(type: Type, node: NodeId, operands: readonly Value[]): Value {
    const value = this.unknown(type, node);
    value.args = operands.filter(({ type }) => type.shape === "pointer" || type.shape === "record");
    return value;
  }

  arithmetic(operator: Operator, a: Value, b: Value, type: Type, node: NodeId): Value {
    if (!isInteger(type) || !isInteger(a.type) || !isInteger(b.type))
      return this.unknownFrom(type, node, [a, b]);
    if (a.op === Op.Constant && b.op === Op.Constant) {
      const known = evaluate(operator, a.constant, b.constant, type);
      if (known !== undefined) return this.constant(known, type, node);
    }
    const result = this.emit(Op.Arithmetic, type, node, a, b);
    result.operator = operator;
    return result;
  }

  compare(operator: Operator, a: Value, b: Value, node: NodeId, type = INT): Value {
    if (isInteger(a.type) ? !isInteger(b.type) : a.type.shape !== "pointer" || b.type.shape !== "pointer")
      return this.unknown(type, node);
    if (a.op === Op.Constant && b.op === Op.Constant)
      return this.constant(compare(operator, a.constant, b.constant) ? 1n : 0n, type, node);
    const result = this.emit(Op.Compare, type, node, a, b);
    result.operator = operator;
    return result;
  }

  convert(value: Value, type: Type, node: NodeId): Value {
    const from = value.type;
    // For an enumeration over `bool`, Clang keeps the lowest bit where C asks for a test against zero.
    if (type.shape === "bool" && from.shape !== "bool")
      return type.enumeration
        ? this.unknown(type, node)
        : this.compare(Operator.NotEqual, value, this.constant(0n, from), node, type);
    if (!isInteger(type) || !isInteger(from)) return this.unknownFrom(type, node, [value]);
    if (from.bits === type.bits && from.signed === type.signed) return value;
    if (value.op === Op.Constant) return this.constant(wrap(value.constant, type), type, node);
    return this.emit(Op.Convert, type, node, value);
  }

  /** `pointer + index` elements, or minus them when `sign` is -1. */
  element(pointer: Value, index: Value, element: Type, sign: number, node: NodeId): Value {
    // GNU C steps through void and functions by bytes.
    const fixed = element.size >= 0 ? element.size : element.shape === "array" ? undefined : 1;
    let steps = index;
    if (fixed === undefined)
      steps = this.arithmetic(
        Operator.Multiply,
        this.convert(index, SIZE, node),
        this.sizeOf(element),
        SIZE,
        node,
      );
    const result = this.emit(Op.Element, POINTER, node, pointer, steps);
    result.constant = BigInt((fixed ?? 1) * sign);
    return result;
  }

  /** An array's length; unknown if its type does not give one. */
  lengthOf(array: Type): Value {
    if (array.count >= 0) return this.constant(BigInt(array.count), SIZE);
    const known = array.dimension >= 0 && !this.survey.irregular;
    return known ? this.read(this.registerOf(array.dimension)) : this.unknown(SIZE, NO_NODE);
  }

  sizeOf(type: Type): Value {
    if (type.size >= 0) return this.constant(BigInt(type.size), SIZE);
    if (type.shape !== "array") return this.unknown(SIZE, NO_NODE);
    return this.arithmetic(Operator.Multiply, this.lengthOf(type), this.sizeOf(type.inner), SIZE, NO_NODE);
  }

  newRegister(type: Type, variable: Variable | undefined): Register {
    const register = new Register(type, variable);
    this.registers.push(register);
    return register;
  }

  /** Of a variable that lives in no memory, or of an array dimension. */
  registerOf(key: Variable | number): Register {
    return entryOf(this.variables, key, () =>
      typeof key === "number" ? this.newRegister(SIZE, undefined) : this.newRegister(key.type, key),
    );
  }

  read(register: Register): Value {
    return register.known(this.block) ?? register.read(this.create(Op.Read, register.type, NO_NODE));
  }

  newStorage(
    kind: Storage["kind"],
    type: Type,
    node: NodeId,
    declaration?: Variable | FunctionDeclaration,
  ): Storage {
    const size = declaration?.kind === "variable" ? declaration.size : type.size;
    return { kind, declaration, node, type, size, scopeStart: 0, scopeEnd: 2 ** 30, scope: NO_NODE };
  }

  addressOfStorage(storage: Storage): Value {
    const address = this.create(Op.Address, POINTER, storage.node, this.entry);
    address.storage = storage;
    this.entry.instructions.push(address);
    if (storage.kind === "local" || storage.kind === "literal") this.locals.push(address);
    return address;
  }

  addressOf(named: Variable | FunctionDeclaration, node: NodeId = NO_NODE): Value {
    let address = this.addresses.get(named);
    if (!address) {
      const kind = named.kind === "function" ? "function" : named.storage === "static" ? "static" : "local";
      address = this.addressOfStorage(this.newStorage(kind, named.type, node, named));
      this.addresses.set(named, address);
    }
    return address;
  }

  setAddress(variable: Variable, address: Value): void {
    this.addresses.set(variable, address);
    this.locals.push(address);
  }

  link(from: Block, to: Block): void {
    from.successors.push(to);
  }

  /** Ends the current block with a jump, and goes on in `next`; by default that is unreachable. */
  jump(target: Block, next = new Block()): void {
    this.link(this.block, target);
    this.block = next;
  }

  /** Falls through into `block`. */
  enter(block: Block): void {
    this.jump(block, block);
  }

  /** Ends the current block. The caller chooses where to go on. */
  branch(condition: Value, yes: Block, no: Block, node: NodeId): void {
    const block = this.block;
    if (condition.op === Op.Constant) {
      this.link(block, condition.constant === 0n ? no : yes);
      return;
    }
    block.exit = Exit.Branch;
    block.condition = condition;
    block.exitNode = node;
    block.successors.push(yes, no);
  }

  finish(exit: Exit.Return | Exit.Stop): void {
    this.block.exit = exit;
    this.block = new Block();
  }

  labelBlock(label: number): Block {
    return entryOf(this.labels, label, () => new Block());
  }
}
