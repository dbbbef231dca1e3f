// From one IR value to its ownership instructions. What decides no lifetime and no branch is left out.

import type { Ast } from "../../clang/ast";
import {
  type Declaration,
  hasAnnotation,
  isAggregate,
  isInteger,
  isTableEntry,
  type Type,
} from "../../clang/declarations";
import { Kind, NO_NODE, type NodeId, Operator } from "../../clang/nodes";
import { leadsToNewBlock } from "../../ir/distances";
import {
  argumentNode,
  type Block,
  dominates,
  type IrFunction,
  isMacroArm,
  Op,
  type Site,
  type Value,
} from "../../ir/model";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Is, Opcode, Recipe } from "../ir/code";
import { fromExact, typeCode } from "../ir/numbers";
import { formatArguments, pointeeOf, typedArguments } from "./arguments";
import { type AtomicCounter, atomicCounter } from "./atomics";
import { Emitter, pointerFlags } from "./emitter";
import { blockPlace, type Names, spell, stripped } from "./spelling";
import { limitsIn, mayCountPast } from "./subscripts";
import { readsUnset, unsetBehind } from "./unset";

function preserves(from: Type, to: Type): boolean {
  return from.signed
    ? to.signed && to.bits >= from.bits
    : to.bits > from.bits || (!to.signed && to.bits === from.bits);
}

/** A scalar that is never set is there only for its address, which measures the stack. */
function mayReturnMarker({ declaration, locals, blocks }: IrFunction): boolean {
  const { shape, inner } = declaration.type.inner;
  if (shape !== "pointer" || inner.size > 1) return false;
  const unset = new Set(locals.filter(({ storage, type }) => !isAggregate(storage?.type ?? type)));
  for (const { instructions } of unset.size > 0 ? blocks : [])
    for (const { op, a, args } of instructions)
      for (const touched of op === Op.Store ? [a as Value] : args) unset.delete(touched);
  return unset.size > 0;
}

export class Translator extends Emitter {
  protected readonly translated: (Instruction | undefined)[];
  private readonly depths: Uint8Array;
  private readonly constants = new Map<number, Instruction>();
  private readonly entered = new Map<Value, Block>();
  private readonly rebased = new Map<Value, Instruction>();
  private readonly watchesUnset: boolean;
  private readonly returnsMarker: boolean;
  protected block: Block;
  private limits: ReadonlySet<bigint> | undefined;

  constructor(
    ast: Ast,
    names: Names,
    protected readonly body: IrFunction,
    protected readonly outline: boolean,
    private readonly reported: ReadonlySet<Value>,
    exact: boolean,
  ) {
    super(ast, names, exact);
    this.translated = new Array(body.valueCount).fill(undefined);
    this.depths = new Uint8Array(body.valueCount);
    this.block = body.blocks[0];
    this.returnsMarker = mayReturnMarker(body);
    this.watchesUnset =
      !this.outline &&
      body.blocks.some(
        (block) =>
          readsUnset(block.instructions) || readsUnset(block.phis) || block.condition?.op === Op.Unset,
      );
    for (const block of body.blocks)
      for (const value of block.instructions)
        if (value.op === Op.Enter) this.entered.set(value.a as Value, block);
  }

  protected operand(value: Value): Instruction {
    const known = this.translated[value.id];
    if (known) {
      const home = known.op === Opcode.Local && this.entered.get(value);
      if (home && !dominates(home, this.block)) known.flags |= Is.Bypassed;
      return known;
    }
    const number = value.op === Op.Constant ? fromExact(value.constant) : undefined;
    const made =
      number === undefined
        ? this.early(Opcode.Opaque)
        : (this.constants.get(number) ?? this.early(Opcode.Constant, number));
    if (number !== undefined) this.constants.set(number, made);
    else if (value.op === Op.Constant && this.exact && value.type.bits <= 64) {
      made.n = Recipe.Constant;
      made.targets = [Number(value.constant >> 32n), Number(BigInt.asUintN(32, value.constant))];
    }
    this.translated[value.id] = made;
    return made;
  }

  private opaque(recipe: Recipe, size: number, a: Instruction, b?: Instruction): Instruction {
    return this.exact ? this.emit(Opcode.Opaque, a, b, recipe, size) : this.emit(Opcode.Opaque);
  }

  /** A pointer that is assigned, rather than accessed on the spot. */
  protected kept(value: Value, inPhi = false): Instruction {
    // A summary could not tell its callers that the result may be in another object.
    if (value.distance)
      return this.rebased.get(value) ?? (inPhi ? this.early(Opcode.Opaque) : this.emit(Opcode.Opaque));
    const instruction = this.operand(value);
    if (instruction.op === Opcode.Index) instruction.flags |= Is.Kept;
    return instruction;
  }

  private address(value: Value): Instruction {
    const { kind, declaration, node, size, type } = value.storage as NonNullable<Value["storage"]>;
    if (kind === "text") {
      // Its size also stands for its length, so it leaves out the padding that an initialiser gets.
      const text = this.ast.kind(node) === Kind.Text ? this.ast.literal(node) : "\0";
      const bytes = (text.length + 1) * type.inner.size;
      const known = !text.includes("\0") && bytes <= size;
      const literal = this.emit(Opcode.Text, undefined, undefined, 0, known ? bytes : 0);
      if (this.exact && this.ast.kind(node) === Kind.Text && type.inner.size === 1)
        literal.targets = [...Buffer.from(`${text}\0`, "latin1")];
      return this.at(literal, node, undefined);
    }
    // A parameter is declared by no statement.
    const declared = node === NO_NODE ? this.body.declaration.body : node;
    const isLocal = kind !== "function" && kind !== "static";
    if (!isLocal && !declaration) return this.emit(Opcode.Opaque);
    const instruction = this.emit(
      isLocal ? Opcode.Local : kind === "function" ? Opcode.Function : Opcode.Global,
    );
    if (kind !== "function" && size > 0 && !isTableEntry(declaration)) {
      instruction.size = size;
      instruction.flags = type.shape === "array" ? Is.Array : 0;
    }
    if (this.exact && value.op === Op.Allocate) instruction.a = this.operand(value.a as Value);
    if (isLocal) return this.at(instruction, declared, undefined, declaration?.name ?? "");
    instruction.symbol = this.names.holder(declaration as Declaration);
    return instruction;
  }

  private element(value: Value): Instruction {
    const [base, index] = [this.operand(value.a as Value), this.operand(value.b as Value)];
    const bytes = index.op === Opcode.Constant ? index.n * Number(value.constant) : Number.NaN;
    if (Math.abs(bytes) < 2 ** 40) return this.offset(base, bytes);
    const element = this.emit(Opcode.Index, base, index, Number(value.constant));
    // A difference of pointers may lead into another object, as it does after a reallocation.
    if (!value.distance) return element;
    element.flags |= Is.Kept;
    if (this.exact) this.rebased.set(value, this.opaque(Recipe.Cast, value.type.bits, element));
    return element;
  }

  private arithmetic(op: Opcode, value: Value, a: Value, b?: Value): Instruction {
    this.depths[value.id] = Math.max(this.depths[a.id], b ? this.depths[b.id] : 0) + 1;
    const type = op === Opcode.Compare ? a.type : value.type;
    const detail = b ? value.operator : typeCode(a.type);
    if ((this.exact || this.depths[value.id] <= LIMITS.arithmeticDepth) && type.bits <= 64)
      return this.emit(op, this.operand(a), b && this.operand(b), detail, typeCode(type));
    this.depths[value.id] = 0;
    return this.emit(Opcode.Opaque);
  }

  protected useUnset(value: Value | undefined, node: NodeId, site?: Site): void {
    const unset = this.watchesUnset && value && unsetBehind(value);
    if (!unset || node === NO_NODE || isMacroArm(this.ast, node, this.block)) return;
    const declared = this.at(this.emit(Opcode.Opaque), unset.node, undefined);
    this.at(this.emit(Opcode.UseUnset, declared), node, site, unset.declaration?.name ?? "...").flags =
      pointerFlags(unset.type);
  }

  private mayBeLength(index: Value, count: Value): boolean {
    this.limits ??= limitsIn(this.body);
    return index.op !== Op.Constant && count.op === Op.Constant && this.limits.has(count.constant);
  }

  private use(site: Site): void {
    const { ast } = this;
    this.useUnset(site.address ?? site.index, site.node, site);
    if (
      site.index &&
      site.count &&
      !site.unsafe &&
      !this.reported.has(site.instruction) &&
      (mayCountPast(site.index, site.count) || this.mayBeLength(site.index, site.count))
    ) {
      const subscript = this.emit(
        Opcode.Subscript,
        this.operand(site.index),
        undefined,
        Number(site.count.constant),
      );
      this.at(subscript, site.node, site, spell(ast, site.arrayNode));
    }
    if (!site.pointer || leadsToNewBlock(site.pointer, site.address)) return;
    const use = this.emit(Opcode.Use, this.operand(site.pointer));
    this.at(use, site.node, site, spell(ast, site.pointerNode));
    if (site.address && site.size > 0 && !site.unsafe && !this.reported.has(site.instruction)) {
      const address = this.operand(site.address);
      const [base, offset] = address.op === Opcode.Offset ? [address.a, address.n] : [address, 0];
      Object.assign(use, { b: base === use.a ? undefined : base, n: offset, size: site.size });
    }
    const named = stripped(ast, site.pointerNode);
    const variable = ast.kind(named) === Kind.Name ? ast.declaration(named) : undefined;
    const lent =
      variable?.kind === "variable" &&
      variable.storage === "local" &&
      (hasAnnotation(variable, "borrowed") || hasAnnotation(variable, "mut"));
    use.flags = (site.writes ? Is.Writing : 0) | (lent ? Is.Loan : 0) | (site.unsafe ? Is.Unsafe : 0);
    if (this.reported.has(site.instruction)) use.flags |= Is.Reported;
  }

  private call(value: Value): Instruction {
    const { ast } = this;
    const { contract, node, site } = value;
    this.useUnset(value.a, node, site);
    contract?.parameters.forEach(({ type, access, effect }, index) => {
      if (access !== "none" || effect || (type === "int" && contract.header === "string.h"))
        this.useUnset(value.args[index], node, site);
    });
    const args = value.args.map((argument) => this.operand(argument));
    const [formatted, typed] = [formatArguments(ast, value), typedArguments(ast, value)];
    const call = this.emit(Opcode.Call, this.operand(value.a as Value), undefined, formatted, typed);
    call.args = args;
    call.flags =
      pointerFlags(value.type) | Is.Ignored | (isMacroArm(ast, node, value.block) ? Is.MayBeIntended : 0);
    if (this.reported.has(value) || site?.unsafe) call.flags |= Is.Reported;
    const filled =
      contract?.copies?.to ??
      contract?.fills?.to ??
      contract?.parameters.findIndex(({ access }) => access === "write" || access === "update") ??
      -1;
    // The place is what a library call writes, or the type of the result.
    if (filled >= 0) call.symbol = blockPlace(pointeeOf(ast, value, filled));
    else if (call.is(Is.Pointer)) call.symbol = this.placeOf(undefined, value.type);
    const texts = value.args.map(({ type }, index) =>
      type.shape === "pointer" ? spell(ast, argumentNode(ast, value, index)) : "",
    );
    return this.at(call, node, site, value.declaration?.name ?? spell(ast, ast.child(node, 0)), ...texts);
  }

  private leave(value: Value): void {
    const { ast } = this;
    const type = this.body.declaration.type.inner;
    let result =
      value.a && value.a.type.shape !== "void" && type.shape !== "void" ? this.kept(value.a) : undefined;
    if (result && isAggregate(type)) {
      const carrier = this.emit(Opcode.Local);
      carrier.flags = Is.Result;
      if (this.exact) carrier.size = type.size;
      this.copy(carrier, result, type, value.node);
      result = carrier;
    } else this.useUnset(value.a, value.node);
    const text = result && type.shape === "pointer" ? spell(ast, ast.child(value.node, 0)) : "";
    this.at(this.emit(Opcode.Return, result), value.node, value.site, text).flags =
      pointerFlags(type) | (this.returnsMarker ? Is.MayBeIntended : 0);
  }

  private barrier(value: Value): Instruction {
    const operands = value.a ? [value.a, ...value.args] : value.args;
    const args = operands
      .filter(({ type }) => type.shape === "pointer")
      .map((operand) => this.operand(operand));
    const counter = value.op === Op.Atomic ? atomicCounter(this.ast, value) : undefined;
    const access = (op: Opcode, { type, holder }: AtomicCounter, stored?: Instruction): Instruction =>
      this.access(op, args[0], 0, type, holder, stored);
    const old = counter && access(Opcode.Load, counter);
    const barrier = this.at(this.emit(Opcode.Barrier), value.node, value.site);
    barrier.args = args;
    barrier.flags = (value.op === Op.Atomic ? Is.Atomic : 0) | (counter ? Is.Spelled : 0);
    if (!counter || !old) return this.emit(Opcode.Opaque);
    const { operator, operand, type, yieldsOld } = counter;
    if (!operand) old.flags |= Is.Volatile;
    if (!operand) return old;
    const given = this.operand(operand);
    const next =
      operator === Operator.Equal
        ? given
        : this.emit(Opcode.Arithmetic, old, given, operator, typeCode(type));
    access(Opcode.Store, counter, next);
    return yieldsOld ? old : next;
  }

  protected translate(value: Value): Instruction | undefined {
    const { op, type, node, declaration } = value;
    const a = value.a as Value;
    const b = value.b as Value;
    switch (op) {
      case Op.Parameter: {
        const parameter = this.emit(Opcode.Parameter, undefined, undefined, Number(value.constant));
        parameter.flags = pointerFlags(type);
        if (type.shape === "pointer") parameter.symbol = this.placeOf(undefined, type);
        return parameter;
      }
      case Op.Address:
      case Op.Allocate:
        return this.address(value);
      case Op.Arithmetic:
        return this.arithmetic(Opcode.Arithmetic, value, a, b);
      case Op.Compare:
        return this.arithmetic(Opcode.Compare, value, a, b);
      case Op.Convert:
        return preserves(a.type, type) ? this.operand(a) : this.arithmetic(Opcode.Convert, value, a);
      case Op.Field:
        return this.offset(this.operand(a), Number(value.constant));
      case Op.Element:
        return this.element(value);
      case Op.ToInteger:
      case Op.Difference:
      case Op.ToPointer:
      case Op.VaArg: {
        if (op === Op.ToInteger) this.emit(Opcode.Escape, this.operand(a));
        const forged =
          op === Op.Difference
            ? this.opaque(Recipe.Difference, Number(value.constant), this.operand(a), this.operand(b))
            : this.opaque(op === Op.VaArg ? Recipe.Argument : Recipe.Cast, typeCode(type), this.operand(a));
        forged.flags = Is.Forged;
        return forged;
      }
      case Op.Load: {
        if (!isInteger(type) && type.shape !== "pointer") return this.emit(Opcode.Opaque);
        const load = this.access(Opcode.Load, this.operand(a), 0, type, declaration);
        if (type.volatile || type.atomic) load.flags |= Is.Volatile;
        return load;
      }
      case Op.Store: {
        const text = !this.exact && !declaration && type.size === 1 && b.op !== Op.Constant;
        const [address, stored] = [this.operand(a), text ? undefined : this.kept(b)];
        const store = this.access(Opcode.Store, address, 0, type, declaration, stored);
        if (type.shape !== "pointer" || store.b?.op === Opcode.Constant) return undefined;
        const assigned = node !== NO_NODE && this.ast.kind(node) === Kind.Assign;
        const target = assigned ? spell(this.ast, node) : (declaration?.name ?? "...");
        return this.at(store, node, undefined, target);
      }
      case Op.Copy:
        this.copy(this.operand(a), this.operand(b), type, node);
        return undefined;
      case Op.Clear:
        return this.access(Opcode.Clear, this.operand(a), 0, type);
      case Op.Call:
        return this.call(value);
      case Op.Atomic:
      case Op.Asm:
        return this.barrier(value);
      case Op.Enter:
      case Op.Leave:
        // A declaration before the first label of a switch never runs.
        if (a.storage?.kind === "local" && a.op === Op.Address && !this.entered.has(a))
          this.operand(a).flags |= Is.Bypassed;
        return this.at(
          this.emit(op === Op.Enter ? Opcode.Enter : Opcode.Leave, this.operand(a)),
          node,
          undefined,
        );
      case Op.Define:
        this.kept(a);
        return undefined;
      case Op.Access:
      case Op.Bound:
        this.use(value.site as Site);
        return undefined;
      case Op.Return:
        this.leave(value);
        return undefined;
      default:
        return this.emit(Opcode.Opaque);
    }
  }
}
