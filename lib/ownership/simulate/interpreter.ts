// Runs exact code on concrete values.

import type { Type } from "../../clang/declarations";
import { compare, evaluate } from "../../ir/integers";
import type { Contract } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Code, type CodeBlock, type Instruction, Is, Opcode, Recipe, Role } from "../ir/code";
import { toExact } from "../ir/numbers";
import { End } from "../ir/summary";
import type { Program, Routine } from "../resolve/program";
import { type AddressSpace, Halt, type Moment, type Region, type Word } from "./memory";
import type { World } from "./world";

export const SLOT = 8;
/** What a global gets whose definition is out of sight. */
const FOREIGN_BYTES = 64;
const CALLBACK = "callback";
/** Unsigned, so that a signed overflow wraps as it does in practice. */
const WRAPPING = Array.from({ length: 65 }, (_, bits) => ({ bits, signed: false }) as Type);

function inType(value: Word, type: number): Word {
  if (value === undefined || type === 0) return undefined;
  return type < 0 ? BigInt.asIntN(-type, value) : BigInt.asUintN(type, value);
}

/** A call of a function as it runs. */
export interface Activation extends Moment {
  at: Instruction;
  next: number;
  readonly code: Code;
  /** Absent at the start of a thread. */
  readonly parent: Activation | undefined;
  readonly args: readonly Word[];
  readonly values: Word[];
  readonly locals: number[];
}

export function activation(
  code: Code,
  routine?: Routine,
  args: readonly Word[] = [],
  parent?: Activation,
  caller?: Moment,
): Activation {
  const values = new Array(code.instructions.length);
  return { routine, at: code.instructions[0], caller, next: 0, code, parent, args, values, locals: [] };
}

export abstract class Interpreter {
  /** It stays as it is when the run halts. */
  frame = undefined as unknown as Activation;
  /** How many times `finish` is running: the library's callbacks nest it. */
  private nesting = 0;
  /** Stands for the place of the last release, after which the same code is worth running again. */
  private lastRelease = 0;
  private readonly statics = new Map<string | Instruction, number>();

  constructor(
    readonly program: Program,
    readonly memory: AddressSpace,
    readonly world: World,
    private readonly globalSizes: ReadonlyMap<string, number>,
  ) {}

  protected abstract callLibrary(contract: Contract, args: readonly Word[]): Word;

  protected abstract endThread(result: Word): void;

  get isInCallback(): boolean {
    return this.nesting > 1;
  }

  get now(): Moment {
    const { routine, at, caller } = this.frame;
    return { routine, at, caller };
  }

  /** The address of a variable or a function. Nothing is known of a variable until its unit has initialised it. */
  global(name: string): number {
    const known = this.statics.get(name);
    if (known) return known;
    const size = this.globalSizes.get(name) ?? FOREIGN_BYTES;
    const address = this.memory.allocate(size, name);
    this.memory.fill(address, size);
    this.statics.set(name, address);
    return address;
  }

  /** The variables that the run has come across. */
  get variables(): Region[] {
    return [...this.globalSizes.keys()].map((name) => this.memory.regionOf(this.global(name)) as Region);
  }

  /** A function of a module's client, which does nothing and returns zero. */
  get callback(): number {
    return this.global(CALLBACK);
  }

  end(address: number, end: End): void {
    const region = this.memory.regionOf(address) as Region;
    if (region.ended) return;
    region.end = end;
    region.ended = this.now;
    this.memory.ended.push(region);
    if (end !== End.Scope)
      this.lastRelease = 7919 * (this.frame.at.index + this.frame.code.instructions.length);
  }

  private routineAt(pointer: Word | number): Routine | undefined {
    return this.program.routine(this.memory.regionOf(Number(pointer))?.name ?? "");
  }

  activate(pointer: Word | number, args: readonly Word[], parent: Activation | undefined): Activation {
    const routine = this.routineAt(pointer);
    const body = routine?.known ? routine.body : undefined;
    if (!body || body.outline || (body.irregular && !body.returnsTwice)) throw new Halt();
    this.memory.steps -= body.instructions.length >> 5;
    return activation(body, routine, args, parent, this.now);
  }

  /** The library calls back. */
  call(pointer: Word | number, args: readonly Word[]): Word {
    const contract = this.routineAt(pointer)?.contract;
    return contract
      ? this.callLibrary(contract, args)
      : this.finish(this.activate(pointer, args, this.frame));
  }

  private callBack(at: Instruction, args: readonly Word[]): Word {
    for (const [index, pointer] of args.entries())
      if (pointer && at.passesTyped(index)) this.memory.live(Number(pointer));
    return 0n;
  }

  /** Leaves the calls up to `outer`, or all of the thread's. */
  unwind(outer: Activation | undefined): void {
    for (let frame: Activation | undefined = this.frame; frame && frame !== outer; frame = frame.parent)
      for (const local of frame.locals) this.end(local, End.Scope);
    this.frame = outer ?? this.frame;
  }

  /** Runs until the activation returns. */
  finish(first: Activation): Word {
    if (++this.nesting > LIMITS.simulatedCallbacks) throw new Halt();
    for (this.frame = first; this.memory.steps-- > 0; ) {
      const { frame } = this;
      const { values, code, parent } = frame;
      const at = code.instructions[frame.next++];
      frame.at = at;
      const a = at.a && values[at.a.index];
      if (at.op === Opcode.Call) {
        const args = at.args.map(({ index }) => values[index]);
        const contract = this.routineAt(a)?.contract;
        if (contract) values[at.index] = this.callLibrary(contract, args);
        else if (Number(a) === this.statics.get(CALLBACK)) values[at.index] = this.callBack(at, args);
        else this.frame = this.activate(a, args, frame);
      } else if (at.op === Opcode.Return) {
        this.unwind(parent);
        if (frame === first) {
          this.nesting--;
          return a;
        }
        if (parent) parent.values[parent.at.index] = a;
        else this.endThread(a);
      } else if (at.role === Role.Exit) this.cross(frame, code.blocks[at.block], a);
      else values[at.index] = this.execute(at, a, at.b && values[at.b.index]);
    }
    throw new Halt();
  }

  private cross(frame: Activation, from: CodeBlock, condition: Word): void {
    const {
      values,
      code: { instructions, blocks },
    } = frame;
    const edge = this.edgeOf(frame.at, condition, from);
    const { start } = blocks[from.successors[edge]];
    this.world.cover(instructions.length * 61 + start + this.lastRelease);
    const test = frame.at.a;
    const tested = test?.op === Opcode.Compare && test.b?.op === Opcode.Constant ? test.a : test;
    const region = tested?.mayPoint ? this.memory.regionOf(Number(values[tested.index])) : undefined;
    if (region?.ended) region.isTestedDead = true;
    const incoming: Word[] = [];
    for (frame.next = start; instructions[frame.next].op === Opcode.Phi; frame.next++)
      incoming.push(values[instructions[frame.next].args[from.positions[edge]].index]);
    for (let index = start; index < frame.next; index++) values[index] = incoming[index - start];
  }

  private edgeOf(at: Instruction, value: Word, { successors }: CodeBlock): number {
    if (at.op === Opcode.Jump && successors.length === 1) return 0;
    if (at.op !== Opcode.Branch && at.op !== Opcode.Switch) throw new Halt();
    if (value === undefined) return this.world.guess(at, this.frame.code);
    if (at.op === Opcode.Branch) return value === 0n ? 1 : 0;
    return (
      at.labels.find(({ low, high }) => toExact(low) <= value && value <= toExact(high))?.edge ?? at.n - 1
    );
  }

  private newLocal(local: Instruction, size: number): bigint {
    const { routine, locals } = this.frame;
    const address = this.memory.allocate(size, "", { routine, at: local, caller: undefined });
    if (!local.is(Is.Result)) locals.push(address);
    return BigInt(address);
  }

  private literal(at: Instruction): number {
    const { memory, frame } = this;
    const address = memory.allocateBytes(at.targets, frame.routine && { ...this.now, caller: undefined });
    this.statics.set(at, address);
    return address;
  }

  private recipe({ n, size, targets }: Instruction, a: Word, b: Word): Word {
    if (n === Recipe.Constant) return (BigInt(targets[0]) << 32n) + BigInt(targets[1]);
    if (n === Recipe.Argument) return inType(this.nextArgument(Number(a)), size);
    if (n === Recipe.Cast) return inType(a, size);
    return a === undefined || b === undefined ? undefined : (a - b) / BigInt(size);
  }

  /** A `va_list` holds the address of the next of the arguments' slots. */
  nextArgument(list: number): Word {
    const slot = Number(this.memory.load(list));
    const value = this.memory.load(slot);
    this.memory.store(list, slot + SLOT);
    return value;
  }

  private execute(at: Instruction, a: Word, b: Word): Word {
    const { memory, frame } = this;
    const { n, size } = at;
    switch (at.op) {
      case Opcode.Constant:
        return toExact(n);
      case Opcode.Parameter:
        return frame.args[n];
      case Opcode.Opaque:
        return this.recipe(at, a, b);
      case Opcode.Global:
      case Opcode.Function:
        return BigInt(this.global(at.symbol));
      case Opcode.Text:
        return at.targets.length > 0 ? BigInt(this.statics.get(at) ?? this.literal(at)) : undefined;
      case Opcode.Local:
        return this.newLocal(at, at.a ? Number(a) : size);
      case Opcode.Offset:
        return a === undefined ? a : BigInt.asUintN(64, a + BigInt(n));
      case Opcode.Index:
        return a === undefined || b === undefined ? undefined : BigInt.asUintN(64, a + b * BigInt(n));
      case Opcode.Arithmetic:
        return a === undefined || b === undefined
          ? undefined
          : inType(evaluate(n, a, b, WRAPPING[Math.abs(size)]), size);
      case Opcode.Compare:
        return a === undefined || b === undefined ? undefined : compare(n, a, b) ? 1n : 0n;
      case Opcode.Convert:
        return inType(a, size);
      case Opcode.Load:
        return a === undefined ? a : memory.load(Number(a), size, at.is(Is.Signed), n);
      case Opcode.Store:
        memory.store(Number(a), b, size, n);
        break;
      case Opcode.Clear:
      case Opcode.Havoc:
        if (at.op === Opcode.Havoc && size === 0) throw new Halt();
        // A literal is shorter than the array that it initialises.
        if (b)
          memory.copy(
            Number(a) + n,
            Number(b),
            Math.min(size, at.b?.op === Opcode.Text ? at.b.targets.length : size),
          );
        else memory.fill(Number(a) + n, size, at.op === Opcode.Clear ? 0 : undefined);
        break;
      case Opcode.Use:
        if (a !== undefined) this.use(at, Number(a), Number(at.b ? b : a) + n);
        break;
      case Opcode.Enter: {
        const region = memory.regionOf(Number(a));
        if (region?.ended)
          frame.values[(at.a as Instruction).index] = this.newLocal(at.a as Instruction, region.size);
        break;
      }
      case Opcode.Leave:
        if (a && !at.a?.is(Is.Bypassed)) this.end(Number(a), End.Scope);
        break;
      case Opcode.Barrier:
        if (at.is(Is.Spelled)) break;
        throw new Halt();
      case Opcode.Unreachable:
      case Opcode.UseUnset:
        throw new Halt();
    }
    return undefined;
  }

  private use(at: Instruction, pointer: number, address: number): void {
    const region = this.memory.live(pointer);
    // Hashes and string scans read a whole word of which only the start is inside.
    const scans =
      !at.is(Is.Writing) &&
      at.size <= SLOT &&
      address >= region.address &&
      address < region.address + region.size;
    if (!scans) this.memory.locate(address, at.size);
  }
}
