// Runs exact code on concrete values.

import type { Type } from "../../clang/declarations";
import { compare, evaluate } from "../../ir/integers";
import type { Contract } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Code, type CodeBlock, type Instruction, Is, Opcode, Recipe } from "../ir/code";
import { toExact } from "../ir/numbers";
import { End } from "../ir/summary";
import type { Program, Routine } from "../resolve/program";
import { type AddressSpace, Halt, type Moment, type Region, type Word } from "./memory";
import type { World } from "./world";

export const SLOT = 8;
/** What a global gets whose definition is out of sight. */
const FOREIGN_BYTES = 64;
/** Unsigned, so that a signed overflow wraps as it does in practice. */
const WRAPPING = Array.from({ length: 65 }, (_, bits) => ({ bits, signed: false }) as Type);

function inType(value: Word, type: number): Word {
  if (value === undefined || type === 0) return undefined;
  return type < 0 ? BigInt.asIntN(-type, value) : BigInt.asUintN(type, value);
}

/** A call of a function as it runs. */
export interface Activation extends Moment {
  at: Instruction;
  readonly args: readonly Word[];
  readonly values: Word[];
  readonly locals: number[];
}

/** Thrown by `longjmp`. */
export class Unwinding {
  constructor(
    readonly frame: Activation,
    readonly at: Instruction,
    readonly value: Word,
  ) {}
}

export abstract class Interpreter {
  /** It stays as it is when the run halts. */
  frame = undefined as unknown as Activation;
  private depth = 0;
  private readonly statics = new Map<string | Instruction, number>();

  constructor(
    readonly program: Program,
    readonly memory: AddressSpace,
    readonly world: World,
    private readonly globalSizes: ReadonlyMap<string, number>,
  ) {}

  protected abstract callLibrary(contract: Contract, args: readonly Word[]): Word;

  protected abstract leaving(): void;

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

  end(address: number, end: End): void {
    const region = this.memory.regionOf(address) as Region;
    region.end ??= end;
    region.ended ??= this.now;
  }

  call(pointer: Word | number, args: readonly Word[]): Word {
    const callee: Routine | undefined = this.program.routine(
      this.memory.regionOf(Number(pointer))?.name ?? "",
    );
    const contract = callee?.contract && args.length >= callee.contract.parameters.length && callee.contract;
    if (contract) return this.callLibrary(contract, args);
    const body = callee?.known ? callee.body : undefined;
    if (!body || body.outline || (body.irregular && !body.returnsTwice)) throw new Halt();
    return this.run(body, callee, args, this.now);
  }

  run(code: Code, routine?: Routine, args: readonly Word[] = [], caller?: Moment): Word {
    const [outer, depth] = [this.frame, this.depth++];
    if (depth > LIMITS.simulatedDepth) throw new Halt();
    const { instructions } = code;
    const frame: Activation = {
      routine,
      at: instructions[0],
      caller,
      args,
      values: new Array(instructions.length),
      locals: [],
    };
    this.frame = frame;
    const leave = (): void => {
      for (const local of frame.locals) this.end(local, End.Scope);
      [this.frame, this.depth] = [outer, depth];
    };
    for (let next = 0; ; )
      try {
        const result = this.follow(code, frame, next);
        this.leaving();
        leave();
        return result;
      } catch (thrown) {
        if (!(thrown instanceof Unwinding)) throw thrown;
        if (thrown.frame !== frame) {
          leave();
          throw thrown;
        }
        frame.values[thrown.at.index] = thrown.value;
        next = thrown.at.index + 1;
      }
  }

  private follow({ instructions, blocks }: Code, frame: Activation, start: number): Word {
    const { values } = frame;
    for (let next = start; this.memory.steps-- > 0; ) {
      const at = instructions[next++];
      frame.at = at;
      const a = at.a && values[at.a.index];
      if (at.op === Opcode.Return) return a;
      const block = blocks[at.block];
      if (at.index !== block.end) {
        values[at.index] = this.execute(at, a, at.b && values[at.b.index]);
        continue;
      }
      const edge = this.edgeOf(at, a, block);
      const first = blocks[block.successors[edge]].start;
      const incoming: Word[] = [];
      for (next = first; instructions[next].op === Opcode.Phi; next++)
        incoming.push(values[instructions[next].args[block.positions[edge]].index]);
      for (let index = first; index < next; index++) values[index] = incoming[index - first];
    }
    throw new Halt();
  }

  private edgeOf(at: Instruction, value: Word, { successors }: CodeBlock): number {
    if (at.op === Opcode.Jump && successors.length === 1) return 0;
    if (at.op !== Opcode.Branch && at.op !== Opcode.Switch) throw new Halt();
    if (value === undefined) return this.world.guess(at, successors.length);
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
    const address = memory.allocate(
      at.targets.length,
      "",
      frame.routine && { ...this.now, caller: undefined },
    );
    this.statics.set(at, memory.write(address, Buffer.from(at.targets).toString("latin1")));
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
      case Opcode.Call:
        return this.call(
          a,
          at.args.map(({ index }) => frame.values[index]),
        );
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
