// The ownership IR: what a function does to lifetimes, memory and path conditions.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Place } from "./places";

/** The numbers are stored in records, so none may change or be used again. Their order means nothing. */
export enum Opcode {
  /** `n`. */
  Constant = 0,
  /** Number `n`, of the type in `symbol`. */
  Parameter = 1,
  /** Unknown to paths. In exact code `n` may say how a simulation works it out: see `Recipe`. */
  Opaque = 2,
  /** The address of the variable or the function `symbol`, of a literal, or of a local. `size` is 0 if it is unknown.
   * In exact code `targets` has a literal's bytes, and `a` is the size of a variable-length array. */
  Global = 3,
  Function = 4,
  Text = 5,
  Local = 6,
  /** `args`, one for each predecessor. */
  Phi = 7,
  /** `a + n` bytes. */
  Offset = 8,
  /** `a + b * n` bytes. */
  Index = 9,
  /** `a` and `b` under the operator `n`. `size` is the type's bits, negative if it is signed. */
  Arithmetic = 10,
  Compare = 11,
  /** `a`, of the type `n`, in the type `size`. */
  Convert = 12,
  /** The `size` bytes at `a + n`, which are the place `symbol`. Bit-fields have fractions. */
  Load = 13,
  Store = 14,
  /** Zeroes `size` bytes at `a + n`. */
  Clear = 15,
  /** Leaves unknown contents in them, or with size 0 anywhere in the object. */
  Havoc = 16,
  /** Memory is accessed through `a`: if `size` is set, that many bytes at `n` past `b`, or else past `a`. */
  Use = 17,
  /** Calls `a`. By bit, `n` has the arguments that a format reads or writes, and `size` the typed pointers. */
  Call = 18,
  /** `a` goes where we cannot follow it. */
  Escape = 19,
  /** Anything may happen to `args` and to shared memory. */
  Barrier = 20,
  /** The lifetime of the local `a` begins, or ends. */
  Enter = 21,
  Leave = 22,
  /** A variable that nothing has set is used. */
  UseUnset = 23,
  /** The prover has shown that control never gets here. */
  Unreachable = 24,
  /** These end a block. `targets` has its successors, and for a switch then triples of edge, low and high. */
  Jump = 25,
  Branch = 26,
  Switch = 27,
  Return = 28,
  Stop = 29,
  /** An array of `n` elements is accessed at `a`, which a loop or a test may let go too far. */
  Subscript = 30,
}

export const enum Recipe {
  /** The bits of `a`, in the type `size`. */
  Cast = 1,
  /** `(a - b) / size`. */
  Difference = 2,
  /** The high and the low 32 bits are in `targets`. */
  Constant = 3,
  /** The next argument from the list at `a`, in the type `size`. */
  Argument = 4,
}

/** All that a pass must know of an opcode that it has no case for. */
export const enum Role {
  /** A value that is worked out when it is first needed, or one that is worked out where it stands. */
  Leaf,
  Computed,
  /** It stays whether or not its value is used. */
  Effect,
  Exit,
}

/** Each opcode's role, and the fields that it must have. */
export const FORMS: Record<Opcode, { role: Role; needs?: ("a" | "b" | "symbol")[] }> = {
  [Opcode.Constant]: { role: Role.Leaf },
  [Opcode.Parameter]: { role: Role.Leaf },
  [Opcode.Global]: { role: Role.Leaf, needs: ["symbol"] },
  [Opcode.Function]: { role: Role.Leaf, needs: ["symbol"] },
  [Opcode.Text]: { role: Role.Leaf },
  [Opcode.Local]: { role: Role.Leaf },
  [Opcode.Phi]: { role: Role.Leaf },
  [Opcode.Opaque]: { role: Role.Computed },
  [Opcode.Offset]: { role: Role.Computed, needs: ["a"] },
  [Opcode.Index]: { role: Role.Computed, needs: ["a", "b"] },
  [Opcode.Arithmetic]: { role: Role.Computed, needs: ["a", "b"] },
  [Opcode.Compare]: { role: Role.Computed, needs: ["a", "b"] },
  [Opcode.Convert]: { role: Role.Computed, needs: ["a"] },
  [Opcode.Load]: { role: Role.Computed, needs: ["a", "symbol"] },
  [Opcode.Store]: { role: Role.Effect, needs: ["a", "symbol"] },
  [Opcode.Clear]: { role: Role.Effect, needs: ["a", "symbol"] },
  [Opcode.Havoc]: { role: Role.Effect, needs: ["a", "symbol"] },
  [Opcode.Use]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Call]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Escape]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Barrier]: { role: Role.Effect },
  [Opcode.Enter]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Leave]: { role: Role.Effect, needs: ["a"] },
  [Opcode.UseUnset]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Unreachable]: { role: Role.Effect },
  [Opcode.Subscript]: { role: Role.Effect, needs: ["a"] },
  [Opcode.Jump]: { role: Role.Exit },
  [Opcode.Branch]: { role: Role.Exit, needs: ["a"] },
  [Opcode.Switch]: { role: Role.Exit, needs: ["a"] },
  [Opcode.Return]: { role: Role.Exit },
  [Opcode.Stop]: { role: Role.Exit },
};

export enum Is {
  Pointer = 1,
  FunctionPointer = 2,
  /** A use that writes. */
  Writing = 4,
  /** A call whose result is not used. */
  Ignored = 8,
  /** An index whose result is assigned, rather than accessed on the spot. */
  Kept = 16,
  /** No ground for an error: a call in a macro's arm that this use may never take, or the return of a stack marker. */
  MayBeIntended = 32,
  /** A load that another thread or a device may answer. */
  Volatile = 64,
  /** A use through a declared loan. */
  Loan = 128,
  /** A pointer made from an integer, or an integer made from pointers. */
  Forged = 256,
  /** A local that a jump may enter past its declaration. */
  Bypassed = 512,
  /** A local that carries a struct result, and so outlives the function. */
  Result = 1024,
  /** A barrier that only synchronises. */
  Atomic = 2048,
  /** A use inside `WEAVEC_UNSAFE`. */
  Unsafe = 4096,
  /** A variable that is an array. */
  Array = 8192,
  /** Bounds and null need no word from us: the prover has found a fault here, or it is a call in unsafe code. */
  Reported = 16384,
  /** A load of a signed integer, in exact code. */
  Signed = 32768,
  /** An atomic barrier whose own work is spelled out in the load and the store around it. */
  Spelled = 65536,
}

const NO_INSTRUCTIONS: Instruction[] = [];
const NO_NUMBERS: number[] = [];

export class Instruction {
  index = -1;
  block = 0;
  flags = 0;
  a: Instruction | undefined = undefined;
  b: Instruction | undefined = undefined;
  n = 0;
  size = 0;
  symbol = "";
  args = NO_INSTRUCTIONS;
  targets = NO_NUMBERS;
  /** What `symbol` stands for in the program. */
  place: Place | undefined = undefined;
  /** For a function pointer: the number under which the program lists its targets. */
  dispatch = 0;
  sources: readonly Instruction[] | undefined = undefined;

  readonly role: Role;

  constructor(readonly op: Opcode) {
    this.role = FORMS[op].role;
  }

  get hasEffect(): boolean {
    return this.role === Role.Effect || this.role === Role.Exit;
  }
  /** It stays within the object of `a`. */
  get isStep(): boolean {
    return this.op === Opcode.Offset || this.op === Opcode.Index;
  }
  get mayPoint(): boolean {
    const { op } = this;
    return (
      this.is(Is.Pointer) || this.isStep || op === Opcode.Global || op === Opcode.Text || op === Opcode.Local
    );
  }
  /** The labels of a switch. Its last edge is the default. */
  get labels(): { edge: number; low: number; high: number }[] {
    const { targets, n } = this;
    const label = (at: number) => ({ edge: targets[at], low: targets[at + 1], high: targets[at + 2] });
    return Array.from({ length: (targets.length - n) / 3 }, (_, index) => label(n + 3 * index));
  }

  /** Whether a call's format reads or writes through the argument. */
  formats(argument: number): boolean {
    return argument < LAST_BIT && (this.n & bit(argument)) !== 0;
  }
  passesTyped(argument: number): boolean {
    return argument < LAST_BIT && (this.size & bit(argument)) !== 0;
  }

  is(flag: Is): boolean {
    return (this.flags & flag) !== 0;
  }
}

export interface CodeBlock {
  readonly index: number;
  /** Its instructions run from `start` to `end`, which leaves it. Phis come first. */
  readonly start: number;
  readonly end: number;
  readonly successors: readonly number[];
  readonly predecessors: number[];
  /** For each successor: which of its predecessors this edge is. */
  readonly positions: number[];
}

/** Blocks are in reverse post-order. */
export interface Code {
  readonly instructions: readonly Instruction[];
  readonly blocks: readonly CodeBlock[];
  readonly returnsTwice: boolean;
  /** The graph misses some of its control flow. */
  readonly irregular: boolean;
  /** It is too large to explore. It has no graph, and only the instructions that others can see the effects of. */
  readonly outline: boolean;
}

/** The value that a chain of steps within one object starts from. */
export function baseOf(pointer: Instruction): Instruction {
  let base = pointer;
  while (base.isStep) base = base.a as Instruction;
  return base;
}

/** Stands for the sources that were too many to list: it may be any pointer. */
export const ANY_SOURCE = new Instruction(Opcode.Opaque);

/** The instructions whose objects a pointer may point into, through steps and phis. */
export function sourcesOf(pointer: Instruction): readonly Instruction[] {
  const base = baseOf(pointer);
  if (base.op !== Opcode.Phi) base.sources ??= [base];
  if (base.sources) return base.sources;
  const phis = new Set([base]);
  const found = new Set<Instruction>();
  for (const phi of phis)
    for (const argument of phi.args) {
      const next = baseOf(argument);
      const room = phis.size < LIMITS.pointerSources && found.size < LIMITS.pointerSources;
      if (next.op !== Opcode.Phi) found.add(room || found.has(next) ? next : ANY_SOURCE);
      else if (room) phis.add(next);
      else if (!phis.has(next)) found.add(ANY_SOURCE);
    }
  base.sources = [...found];
  return base.sources;
}

export const LAST_BIT = 29;

/** The bit of an argument or parameter in a mask. The later ones share the last. */
export function bit(position: number): number {
  return 1 << Math.min(position, LAST_BIT);
}

export function maskOf<Item>(
  items: readonly Item[],
  test: (item: Item, position: number) => unknown,
): number {
  return items.reduce((mask, item, position) => (test(item, position) ? mask | bit(position) : mask), 0);
}
