// What may become of each address in a unit, whatever the order of statements. The answer only chooses where a local
// lives, so it need not be sound: a missed escape leaves the local on the stack.

import { isAggregate } from "../../clang/declarations";
import { Flag, Operator } from "../../clang/nodes";
import type { CallGraph } from "../../infer/call-graph";
import { type Binary, calleeOf, type IrFunction, type IrUnit, Op, rootOf, type Value } from "../../ir/model";
import type { Contract, Origin } from "../../library/contract";
import { type LoanSets, loanSymbol } from "./loans";

export const enum Fate {
  /** Put in memory other than the function's own locals, or kept by the C library. */
  Stored = 1,
  /** Given to a function whose body we do not have. */
  Passed = 2,
  Returned = 4,
  /** Ordered against, or subtracted from, an address that was saved elsewhere, as a depth of the stack is. */
  Measured = 8,
}

export const ESCAPES = Fate.Stored | Fate.Passed | Fate.Returned;

/** For each value of a function: a pointer's own fates, then those of the pointers that it leads to, then its loans. */
export type Fates = Uint32Array;

const HELD_SHIFT = 4;
const HELD = ESCAPES << HELD_SHIFT;
const LOANS_SHIFT = 8;
const FLAGS = (1 << LOANS_SHIFT) - 1;
const ORDERINGS = new Set([Operator.Less, Operator.LessEqual, Operator.Greater, Operator.GreaterEqual]);

export function loansOf(fates: number): number {
  return fates >> LOANS_SHIFT;
}

function toHeld(fates: number): number {
  return (fates & HELD) | (((fates & ESCAPES) | (loansOf(fates) ? Fate.Passed : 0)) << HELD_SHIFT);
}

function withHeld(fate: number): number {
  return fate | toHeld(fate);
}

/** The fates of the pointers in an object that has these. */
function ofContents(fates: number): number {
  return withHeld((fates & HELD) >> HELD_SHIFT);
}

function isAddressAsNumber({ op, a }: Value): boolean {
  return op === Op.ToInteger || (op === Op.Convert && isAddressAsNumber(a as Value));
}

/** The value that an address, or a number made from one, was computed from. */
function sourceOf(value: Value): Value {
  const root = rootOf(value);
  return root.op === Op.Convert || root.op === Op.ToInteger || root.op === Op.ToPointer
    ? sourceOf(root.a as Value)
    : root;
}

function isLocal({ storage }: Value): boolean {
  return storage !== undefined && storage.kind !== "static";
}

/** Besides pointers, the bytes and words that a hand-written `memcpy` moves, or that a union lays over one. */
function mayLoadAddress({ type, declaration }: Value): boolean {
  const hasOwnBytes =
    declaration?.kind === "field" && !(declaration.record.union && declaration.record.holdsPointers);
  return type.shape === "pointer" || (!hasOwnBytes && (type.size === 1 || type.size === 8));
}

function mayPointInto(origin: Origin, index: number): boolean {
  return origin.kind === "unknown" || ("index" in origin && origin.index === index);
}

class FatePropagation {
  private changed = false;

  constructor(
    private readonly unit: IrUnit,
    private readonly known: ReadonlyMap<IrFunction, Fates>,
    private readonly fates: Fates,
    private readonly loans: LoanSets | undefined,
  ) {}

  /** One pass from uses back to definitions. Returns whether it learnt anything too late to use it. */
  run({ values }: IrFunction): boolean {
    this.changed = false;
    for (let index = values.length - 1; index >= 0; index--) this.visit(values[index]);
    return this.changed;
  }

  /** Returns whether they are news. */
  private add(value: Value | undefined, fates: number): boolean {
    if (!value || !fates) return false;
    const before = this.fates[value.id];
    const loans = this.loans?.union(loansOf(before), loansOf(fates)) ?? 0;
    this.fates[value.id] = ((before | fates) & FLAGS) | (loans << LOANS_SHIFT);
    // What a local holds matters to the stores into it, wherever they are.
    this.changed ||= (fates & ~before & HELD) !== 0 && isLocal(value);
    return this.fates[value.id] !== before;
  }

  private passBack({ id, args, block }: Value): void {
    for (const arg of this.fates[id] ? args : [])
      if (this.add(arg, this.fates[id]) && arg.block.index >= block.index) this.changed = true;
  }

  private addToEach(values: readonly Value[], fates: number): void {
    for (const value of values) this.add(value, fates);
  }

  /** The fates of a pointer that is put at `address`. */
  private fatesAt(address: Value): number {
    const root = rootOf(address);
    return isLocal(root) ? ofContents(this.fates[root.id]) : withHeld(Fate.Stored);
  }

  private visit(value: Value): void {
    const { a, b } = value as Binary;
    const own = this.fates[value.id];
    switch (value.op) {
      case Op.Field:
      case Op.Element:
      case Op.Convert:
      case Op.ToInteger:
      case Op.ToPointer:
        this.add(a, own);
        break;
      case Op.Phi:
        this.passBack(value);
        break;
      case Op.Arithmetic:
        this.compute(value as Binary, own);
        break;
      case Op.Compare:
        if (ORDERINGS.has(value.operator)) this.measure(a, b);
        break;
      case Op.Difference:
        this.measure(a, b);
        break;
      case Op.Load:
        if (own && mayLoadAddress(value)) this.add(a, toHeld(own));
        break;
      case Op.Store:
        this.add(b, this.fatesAt(a));
        break;
      case Op.Copy:
        if (value.type.holdsPointers) this.add(b, toHeld(this.fatesAt(a)));
        break;
      case Op.Return:
        // A struct's value is the address of its bytes, which are copied.
        if (a) this.add(a, this.hasStructAt(value, 0) ? toHeld(Fate.Returned) : withHeld(Fate.Returned));
        break;
      case Op.Asm:
        this.assemble(value);
        break;
      case Op.Atomic:
      case Op.Unknown:
        this.addToEach(value.args, withHeld(Fate.Stored));
        break;
      case Op.Call:
        if (value.contract) this.callLibrary(value, value.contract);
        else this.call(value);
        break;
    }
  }

  private hasStructAt({ node }: Value, child: number): boolean {
    const { ast } = this.unit;
    return isAggregate(ast.type(ast.child(node, child)));
  }

  private compute({ operator, a, b }: Binary, own: number): void {
    // Such a difference is more often a depth of the stack, or a limit for it, than an address.
    if (operator === Operator.Subtract && b.op !== Op.Constant) {
      this.measure(a, b);
      return;
    }
    this.add(a, own);
    if (isAddressAsNumber(b)) this.add(b, own);
  }

  /** Any input may come out again in an output that is a pointer. */
  private assemble({ node, args }: Value): void {
    const { ast } = this.unit;
    const outputs = args.length > 0 ? ast.ref(node) : 0;
    for (let index = 0; index < outputs; index++)
      if (ast.type(ast.child(node, index)).shape === "pointer")
        this.addToEach(args.slice(outputs), this.fatesAt(args[index]));
  }

  private measure(left: Value, right: Value): void {
    const isSaved = (value: Value): boolean => {
      const source = sourceOf(value);
      return source.op === Op.Load && !isLocal(rootOf(source.a as Value));
    };
    const [from, to] = [sourceOf(left), sourceOf(right)];
    const twoLocals = from !== to && isLocal(from) && isLocal(to);
    if (twoLocals || isSaved(right)) this.add(left, Fate.Measured);
    if (twoLocals || isSaved(left)) this.add(right, Fate.Measured);
  }

  private call(call: Value): void {
    const { ast } = this.unit;
    const callee = call.calledBody;
    const isTailCall = ast.isExpression(call.node) && ast.has(call.node, Flag.Pinned);
    const result = call.type.shape === "pointer" ? this.fates[call.id] : 0;
    const returned =
      call.type.holdsPointers && isAggregate(call.type) ? ofContents(this.fates[call.id]) : result;
    for (let index = 0; index < call.args.length; index++) {
      const argument = call.args[index];
      const parameter = callee?.parameters[index];
      // The caller's locals have ended when a `musttail` call begins.
      if (isTailCall)
        this.add(argument, (this.hasStructAt(call, index + 1) ? toHeld : withHeld)(Fate.Stored));
      if (!callee || !parameter) {
        const byValue = ast.isExpression(call.node) && this.hasStructAt(call, index + 1);
        const loan = byValue ? undefined : this.loanOf(call, index);
        this.add(argument, toHeld(Fate.Passed) | (loan ?? (byValue ? 0 : Fate.Passed) | result));
        continue;
      }
      const fates = (this.known.get(callee) as Fates)[parameter.id];
      this.add(argument, fates & ~withHeld(Fate.Returned));
      if (fates & Fate.Returned) this.add(argument, returned);
      if (fates & toHeld(Fate.Returned)) this.add(argument, toHeld(returned));
    }
  }

  private loanOf(call: Value, index: number): number | undefined {
    const callee = calleeOf(call);
    if (!this.loans || !callee?.external || callee.defined) return undefined;
    return this.loans.numberOf([loanSymbol(callee, index)]) << LOANS_SHIFT;
  }

  private callLibrary(call: Value, { parameters, result, copies }: Contract): void {
    const { args } = call;
    if (copies) this.add(args[copies.from], toHeld(this.fatesAt(args[copies.to])));
    parameters.forEach(({ effect, out }, index) => {
      if (effect?.kind === "escape" || effect?.kind === "retain")
        this.add(args[index], withHeld(Fate.Stored));
      if (result.kind === "pointer" && mayPointInto(result.origin, index))
        this.add(args[index], this.fates[call.id]);
      if (out && "index" in out.origin && args[index] && args[index].op !== Op.Constant)
        this.add(args[out.origin.index], this.fatesAt(args[index]));
    });
  }
}

/** With `loans`, a pointer that goes straight to another unit's function gets a loan there, and no other fate. */
export function inferFates(
  unit: IrUnit,
  { bottomUp, callees }: CallGraph,
  loans?: LoanSets,
): Map<IrFunction, Fates> {
  const known = new Map(unit.functions.map((body) => [body, new Uint32Array(body.valueCount)]));
  const settle = (body: IrFunction): boolean => {
    const fates = known.get(body) as Fates;
    const before = body.parameters.map(({ id }) => fates[id]);
    const propagation = new FatePropagation(unit, known, fates, loans);
    while (propagation.run(body));
    return body.parameters.some(({ id }, index) => fates[id] !== before[index]);
  };
  for (const group of bottomUp)
    for (let pending = group; pending.length > 0; ) {
      const changed = new Set(pending.filter(settle));
      pending = group.filter((body) => [...(callees.get(body) ?? [])].some((callee) => changed.has(callee)));
    }
  return known;
}
