// Collects one function's ownership instructions, drops those that nothing needs, and encodes the rest.

import type { Ast } from "../../clang/ast";
import type { Declaration, Type } from "../../clang/declarations";
import { NO_NODE, type NodeId } from "../../clang/nodes";
import type { IrFunction, Site } from "../../ir/model";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { Instruction, Is, Opcode } from "../ir/code";
import { typeCode } from "../ir/numbers";
import { ANY_NUMBERS, localName, placeKey } from "../ir/places";
import { PositionWriter } from "../ir/positions";
import type { OwnershipFunction } from "../ir/unit";
import { encode } from "../ir/wire";
import { blockPlace, type Names } from "./spelling";

export interface ExtractedFunction {
  readonly stored: OwnershipFunction;
  /** By instruction. */
  readonly nodes: ReadonlyMap<number, NodeId>;
}

interface Source {
  readonly node: NodeId;
  readonly site: number;
  readonly texts: readonly string[];
}

export function pointerFlags({ shape, inner }: Type): number {
  if (shape !== "pointer") return 0;
  return inner.shape === "function" ? Is.Pointer | Is.FunctionPointer : Is.Pointer;
}

export class Emitter {
  /** Constants and the like, which run before the entry block's own instructions. */
  private readonly preamble: Instruction[] = [];
  private readonly emitted: Instruction[] = [];
  private readonly locals = new Map<Declaration, string>();
  private readonly sources = new Map<Instruction, Source>();

  constructor(
    protected readonly ast: Ast,
    protected readonly names: Names,
    /** Keeps all that a simulation needs, where paths do without strings, hashes and addresses as numbers. */
    protected readonly exact: boolean,
  ) {}

  protected emit(op: Opcode, a?: Instruction, b?: Instruction, n = 0, size = 0): Instruction {
    const instruction = new Instruction(op);
    instruction.a = a;
    instruction.b = b;
    instruction.n = n;
    instruction.size = size;
    this.emitted.push(instruction);
    return instruction;
  }

  protected early(op: Opcode, n = 0): Instruction {
    const instruction = new Instruction(op);
    instruction.n = n;
    this.preamble.push(instruction);
    return instruction;
  }

  protected at(
    instruction: Instruction,
    node: NodeId,
    site: Site | undefined,
    ...texts: string[]
  ): Instruction {
    if (node !== NO_NODE) this.sources.set(instruction, { node, site: site?.id ?? -1, texts });
    return instruction;
  }

  protected offset(base: Instruction, bytes: number): Instruction {
    if (bytes === 0) return base;
    return base.op === Opcode.Offset
      ? this.offset(base.a as Instruction, base.n + bytes)
      : this.emit(Opcode.Offset, base, undefined, bytes);
  }

  protected placeOf(holder: Declaration | undefined, type: Type): string {
    if (holder?.kind !== "variable" || holder.storage === "static")
      return placeKey(holder ? this.names.holder(holder) : "", this.names.type(type));
    if (!this.locals.has(holder)) this.locals.set(holder, localName(this.locals.size));
    return placeKey(this.locals.get(holder) as string, this.names.type(type));
  }

  protected access(
    op: Opcode,
    address: Instruction,
    offset: number,
    type: Type,
    holder?: Declaration,
    stored?: Instruction,
  ): Instruction {
    const field = holder?.kind === "field" && holder.bitWidth > 0 ? holder : undefined;
    const bits = field && (type.signed ? -field.bitWidth : field.bitWidth);
    const value =
      bits && stored ? this.emit(Opcode.Convert, stored, undefined, typeCode(type), bits) : stored;
    const stepped = address.op === Opcode.Offset;
    const start = offset + (stepped ? address.n : 0) + (field ? (field.bitOffset % 8) / 8 : 0);
    const size = field ? field.bitWidth / 8 : Math.max(type.size, 0);
    const instruction = this.emit(op, stepped ? address.a : address, value, start, size);
    instruction.symbol =
      op === Opcode.Load || op === Opcode.Store ? this.placeOf(holder, type) : blockPlace(type);
    instruction.flags = pointerFlags(type) | (this.exact && type.signed ? Is.Signed : 0);
    return instruction;
  }

  protected copy(to: Instruction, from: Instruction, type: Type, node: NodeId): void {
    const leaves = this.names.leavesOf(type);
    const loads = leaves.map((leaf) => this.access(Opcode.Load, from, leaf.offset, leaf.type, leaf.holder));
    const rest = this.access(Opcode.Havoc, to, 0, type);
    if (leaves.length < LIMITS.copiedScalars) rest.symbol = ANY_NUMBERS.key;
    if (from.op === Opcode.Text ? type.inner.size === 1 : type.holdsPointers || this.exact) rest.b = from;
    leaves.forEach((leaf, index) => {
      const store = this.access(Opcode.Store, to, leaf.offset, leaf.type, leaf.holder, loads[index]);
      if (store.is(Is.Pointer)) this.at(store, node, undefined, leaf.holder?.name ?? "...");
    });
  }

  /** Numbers the instructions that have an effect, and those that they need. */
  private needed(): Instruction[] {
    const all = this.preamble.concat(this.emitted);
    const pending = all.filter(({ hasEffect }) => hasEffect);
    const need = (operand: Instruction | undefined): void => {
      if (!operand) return;
      if (operand.op === Opcode.Call) operand.flags &= ~Is.Ignored;
      if (operand.hasEffect || operand.index === 0) return;
      operand.index = 0;
      pending.push(operand);
    };
    for (const { a, b, args } of pending) {
      need(a);
      need(b);
      args.forEach(need);
    }
    const kept = all.filter(({ hasEffect, index }) => hasEffect || index === 0);
    kept.forEach((instruction, index) => {
      instruction.index = index;
    });
    return kept;
  }

  protected finish(body: IrFunction, outline: boolean): ExtractedFunction {
    const { ast } = this;
    const instructions = this.needed();
    const positions = new PositionWriter();
    const nodes = new Map<number, NodeId>();
    for (const instruction of instructions) {
      const source = this.sources.get(instruction);
      if (!source) continue;
      const { node, site, texts } = source;
      nodes.set(instruction.index, node);
      const spot = [ast.file(node), ast.line(node), ast.column(node)] as const;
      positions.add(instruction.index, { site, texts, spot });
    }
    const content = encode(instructions, { ...body, outline });
    return { stored: { name: body.declaration.name, content, ...positions.finish() }, nodes };
  }
}
