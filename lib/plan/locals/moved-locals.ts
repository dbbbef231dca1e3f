// Chooses the locals that live in the heap, where their addresses stay dead once their scopes have ended.

import type { LocalsPlan } from "../../clang/addon";
import type { Ast } from "../../clang/ast";
import { fieldsOf, isAggregate, isUnsanitized, type Type, type Variable } from "../../clang/declarations";
import { Kind } from "../../clang/nodes";
import type { CallGraph } from "../../infer/call-graph";
import {
  calleeOf,
  type IrFunction,
  type IrUnit,
  isZero,
  Op,
  rootOf,
  type Storage,
  type Value,
} from "../../ir/model";
import { bypassedScopes, unmarkedScopes } from "./bypassed-scopes";
import { ESCAPES, Fate, type Fates, inferFates, loansOf } from "./fates";
import { LoanSets, loanSymbol } from "./loans";

export const ESCAPING_LOCALS = ["none", "default", "all"] as const;
export type EscapingLocals = (typeof ESCAPING_LOCALS)[number];

/** Sweeps cost time for each byte that is freed, and most buffers that are only passed on are not kept. */
const LARGEST_STORED = 16 << 10;
const LARGEST_PASSED = 256;

/** What a function does with one of its locals, other than through pointers. */
interface Usage {
  mentions: number;
  read: boolean;
  /** It is given a value other than zero. */
  set: boolean;
  /** Its address becomes a number, or a pointer to bytes or to another type. */
  untyped: boolean;
  /** A call is told its size, so it is a buffer. */
  sized: boolean;
}

const LITERAL_USAGE: Usage = { mentions: 1, read: false, set: true, untyped: true, sized: false };

function usagesIn(ast: Ast, { declaration, locals, values }: IrFunction): Map<unknown, Usage> {
  const usages = new Map<unknown, Usage>();
  for (const { storage } of locals)
    if (storage?.kind === "local")
      usages.set(storage.declaration, {
        mentions: 0,
        read: false,
        set: false,
        untyped: storage.size === 1,
        sized: false,
      });
  for (let node = declaration.body, end = ast.treeEnd(node); node < end; node++) {
    const usage = ast.kind(node) === Kind.Name && usages.get(ast.declaration(node));
    if (!usage) continue;
    usage.mentions++;
    const parent = ast.parent(node);
    if (ast.kind(parent) !== Kind.AddressOf || ast.kind(ast.parent(parent)) !== Kind.Cast) continue;
    usage.untyped ||= ast.type(ast.parent(parent)).inner.name !== ast.type(node).name;
  }
  const usageAt = (address: Value): Partial<Usage> => usages.get(rootOf(address).storage?.declaration) ?? {};
  for (const { op, type, a, b, args, contract } of values) {
    if (op === Op.Load) usageAt(a as Value).read = true;
    if (op === Op.Store && !isZero(b)) usageAt(a as Value).set = true;
    if (op === Op.Copy && type.size > 1) usageAt(a as Value).set = true;
    if (op === Op.Call)
      args.forEach((argument, index) => {
        const size = argument.storage?.size;
        if (contract && size && size > 8) usageAt(argument).set = true;
        // A small number further on is as likely a flag.
        const others = size && size > 8 ? args : args.slice(index + 1, index + 2);
        if (size && others.some(({ constant }) => constant === BigInt(size))) usageAt(argument).sized = true;
      });
  }
  return usages;
}

/** The C library orders such records by address, or keeps registers in them for a collector to find. */
function belongsToStack(type: Type): boolean {
  if (type.shape === "array") return belongsToStack(type.inner);
  return (
    type.shape === "record" &&
    (/va_list|jmp_buf|ucontext|_pthread_cleanup/.test(type.name) ||
      fieldsOf(type).some((field) => belongsToStack(field.type)))
  );
}

function isParameter({ declaration }: Storage): boolean {
  return (declaration as Variable | undefined)?.storage === "parameter";
}

/** Whether the local has no use but its address, as in `char here; note_depth(&here);`. */
function isMarker({ type }: Storage, { read, set, sized, mentions }: Usage): boolean {
  if (read || set || sized) return false;
  return !isAggregate(type) || (type.shape === "array" && type.inner.size === 1 && mentions === 1);
}

/** Whether the address stands for the stack itself, as in `stack_base = &argc`. */
function marksStack(local: Storage, usage: Usage, fate: number, { declaration }: IrFunction): boolean {
  if (isAggregate(local.type) || !usage.untyped || usage.sized) return false;
  if (!isParameter(local)) return isMarker(local, usage);
  return declaration.name === "main" || (fate & Fate.Stored) !== 0;
}

/** Leaves out what may be a marker, and a scalar that only receives a callee's result, which is the commonest kind. */
function movesByDefault(local: Storage, usage: Usage, fate: number): boolean {
  const { type, size } = local;
  if (
    size > (fate === Fate.Passed ? LARGEST_PASSED : LARGEST_STORED) ||
    type.volatile ||
    type.inner.volatile ||
    isMarker(local, usage)
  )
    return false;
  if (isAggregate(type)) return true;
  return !isParameter(local) && !usage.untyped && (fate !== Fate.Passed || !usage.read);
}

function keepsFrameAddress({ sites }: IrFunction, fates: Fates): boolean {
  return sites.some(
    ({ instruction }) =>
      instruction.op === Op.Call &&
      calleeOf(instruction)?.name === "__builtin_frame_address" &&
      (fates[instruction.id] & ESCAPES) !== 0,
  );
}

/**
 * Whether the unit asks the C library where the stack is, or may abandon code at any instruction, which would leave the
 * allocator halfway through moving a local.
 */
function needsLocalsOnStack({ declarations }: Ast): boolean {
  const uses = (pattern: RegExp): boolean => declarations.some(({ name }) => pattern.test(name));
  return (
    uses(/^(__libc_stack_end|pthread_getattr_np|pthread_setcanceltype|siglongjmp)$/) ||
    (uses(/^(signal|sigaction)$/) && uses(/^(_?longjmp|setcontext|swapcontext)$/))
  );
}

function canMove({ declaration, irregular }: IrFunction): boolean {
  // `main` outlasts nearly everything, and a second return from `setjmp` may come back into a scope that has ended.
  return declaration.name !== "main" && !irregular && !isUnsanitized(declaration);
}

/** Which pointers escape only if a function of another unit keeps them. */
class Lending {
  private readonly sets = new LoanSets();
  private readonly fates: Map<IrFunction, Fates>;

  constructor(unit: IrUnit, calls: CallGraph) {
    this.fates = inferFates(unit, calls, this.sets);
  }

  /** Undefined if the pointer may escape in another way too. */
  loansOf(body: IrFunction, { id }: Value): readonly string[] | undefined {
    const fate = (this.fates.get(body) as Fates)[id];
    return fate & ESCAPES ? undefined : this.sets.symbolsOf(loansOf(fate));
  }

  offeredBy(body: IrFunction): string[] {
    const { declaration, parameters, foreign } = body;
    if (!declaration.external || declaration.replaceable || foreign) return [];
    return parameters.flatMap((parameter, index) => {
      const onward = declaration.parameters[index].type.shape === "pointer" && this.loansOf(body, parameter);
      return onward ? [loanSymbol(declaration, index), ...onward].join(" ") : [];
    });
  }
}

/** For a unit that gets no guards. */
export const NO_LOCALS_PLAN: LocalsPlan = {
  bypassedScopes: new Int32Array(),
  unmarkedScopes: new Int32Array(),
  movedLocals: new Int32Array(),
  movedLiterals: new Int32Array(),
  loansOfLocals: [],
  offeredLoans: [],
  movesAlways: false,
  holdsStack: false,
};

export function planLocals(unit: IrUnit, calls: CallGraph, wanted: EscapingLocals): LocalsPlan {
  const { ast, functions } = unit;
  const lending = new Lending(unit, calls);
  const moved: Storage[] = [];
  const loansOfLocals: string[] = [];
  let holdsStack = needsLocalsOnStack(ast);
  for (const [body, fates] of inferFates(unit, calls)) {
    holdsStack ||= keepsFrameAddress(body, fates);
    const escaping = body.locals.filter(({ id }) => fates[id] & ESCAPES);
    if (escaping.length === 0) continue;
    const usages = usagesIn(ast, body);
    for (const address of escaping) {
      const local = address.storage as Storage;
      const usage = usages.get(local.declaration) ?? LITERAL_USAGE;
      const fate = fates[address.id] & (ESCAPES | Fate.Measured);
      const fits = local.size > 0 && !(fate & Fate.Measured) && !belongsToStack(local.type);
      const chosen = wanted === "all" || (wanted === "default" && movesByDefault(local, usage, fate));
      if (marksStack(local, usage, fate, body)) holdsStack = true;
      else if (fits && chosen && canMove(body)) {
        moved.push(local);
        if (local.declaration)
          loansOfLocals.push(wanted === "all" ? "" : (lending.loansOf(body, address) ?? []).join(" "));
      }
    }
  }
  return {
    bypassedScopes: Int32Array.from(functions.flatMap((body) => bypassedScopes(ast, body))),
    unmarkedScopes: Int32Array.from(functions.flatMap((body) => unmarkedScopes(ast, body))),
    movedLocals: Int32Array.from(moved.flatMap(({ declaration }) => declaration?.id ?? [])),
    movedLiterals: Int32Array.from(
      moved.flatMap(({ declaration, node }) => (declaration ? [] : node)),
    ).sort(),
    loansOfLocals,
    offeredLoans: functions.flatMap((body) => lending.offeredBy(body)),
    movesAlways: wanted === "all",
    holdsStack,
  };
}
