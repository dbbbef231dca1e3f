// One run of a program, with its calls of the C library: by a model if there is one, and otherwise by the contract.

import { type Contract, isRelease, type LibraryTerm } from "../../library";
import { constantSize } from "../../library/constant-size";
import { type Instruction, Opcode } from "../ir/code";
import { globalName, namesGlobal } from "../ir/places";
import { End, Problem } from "../ir/summary";
import { STACK } from "../paths/terms";
import type { Body, Routine } from "../resolve/program";
import { type Activation, Interpreter, SLOT, Unwinding } from "./interpreter";
import { Halt, type Word } from "./memory";
import { callFormatted, STREAM_MODELS, Stream } from "./streams";
import { byName, type Model, STRING_MODELS } from "./strings";

/** A thread runs from its start to its end, at a moment when no lock is held. */
interface Thread {
  run: (() => Word) | undefined;
  result?: Word;
}

function sort(run: Process, base: number, count: number, size: number, comparison: number): undefined {
  const { memory } = run;
  const copy = memory.allocate(count * size);
  memory.copy(copy, base, count * size);
  const offsets = Array.from({ length: count }, (_, index) => index * size);
  offsets.sort((a, b) => run.ask(comparison, base + a, base + b));
  for (const [index, offset] of offsets.entries()) memory.copy(base + index * size, copy + offset, size);
}

function duplicate(run: Process, from: number, limit?: number): number {
  const text = run.memory.text(from, limit);
  const address = run.allocate(text.length + 1);
  return address && run.memory.write(address, text);
}

function succeed(effect: (run: Process, ...args: number[]) => unknown): Model<Process> {
  return (run, ...args) => {
    effect(run, ...args);
    return 0;
  };
}

const MODELS = new Map<string, Model<Process>>([
  ...STRING_MODELS,
  ...STREAM_MODELS,
  ...byName<Model<Process>>({
    "strdup strndup": duplicate,
    "strlen strnlen": ({ memory }, text, limit) => memory.text(text, limit).length,
    qsort: sort,
    bsearch: (run, key, base, count, size, comparison) => {
      for (let index = 0; index < count; index++)
        if (run.ask(comparison, key, base + index * size) === 0) return base + index * size;
      return 0;
    },
    "rand random": ({ world }) => (world.pick(2) ? world.number() : world.random(2 ** 31 - 1)),
    getenv: ({ world, memory }, name) => {
      world.disturbed = true;
      const value = world.pick(2) ? world.word() : undefined;
      if (value) world.given.push(`${memory.text(name)}=${value}`);
      return value ? memory.newText(value) : 0;
    },
    __errno_location: (run) => run.global("errno"),
    atexit: succeed((run, handler) => run.exitHandlers.push(handler)),
    exit: (run) => run.exit(),
    "__builtin_va_start __builtin_c23_va_start": succeed(({ memory, frame }, list) => {
      const rest = frame.args.slice(frame.routine?.declared.parameters.length);
      const slots = memory.allocate(rest.length * SLOT);
      for (const [index, value] of rest.entries()) memory.store(slots + index * SLOT, value);
      memory.store(list, slots);
    }),
    __builtin_va_copy: succeed(({ memory }, to, from) => memory.copy(to, from, SLOT)),
    "setjmp __sigsetjmp": succeed(({ jumps, frame }, buffer) => jumps.set(buffer, [frame, frame.at])),
    longjmp: ({ jumps }, buffer, value) => {
      const target = jumps.get(buffer);
      throw target && value >= 0 ? new Unwinding(...target, BigInt(value || 1)) : new Halt();
    },
    pthread_create: succeed((run, handle, _, start) => {
      const argument = run.frame.values[run.frame.at.args[3]?.index];
      run.memory.store(handle, run.threads.push({ run: () => run.call(start, [argument]) }));
      if (run.world.pick(2) && run.locks === 0) run.yield();
    }),
    pthread_join: succeed((run, handle, result) => {
      const thread = run.threads[handle - 1];
      run.yield([thread]);
      if (!("result" in thread)) throw new Halt();
      if (result) run.memory.store(result, thread.result);
    }),
    pthread_mutex_lock: succeed((run) => run.locks++),
    pthread_mutex_unlock: succeed((run) => run.locks--),
    pthread_cond_wait: succeed((run) => {
      run.locks--;
      if (!run.threads.some((thread) => thread.run)) throw new Halt();
      run.yield();
      run.locks++;
    }),
    "sleep usleep nanosleep sched_yield": succeed((run) => run.locks === 0 && run.yield()),
    "pthread_detach pthread_mutex_init pthread_mutex_destroy pthread_cond_init pthread_cond_destroy pthread_cond_signal pthread_cond_broadcast pthread_attr_init pthread_attr_setdetachstate pthread_attr_destroy __builtin_va_end":
      () => 0,
  }),
]);

export class Process extends Interpreter {
  readonly files = new Map<string, { text: string }>();
  readonly opened = new Map<number, Stream>();
  readonly exitHandlers: number[] = [];
  readonly jumps = new Map<number, [Activation, Instruction]>();
  readonly threads: Thread[] = [];
  locks = 0;
  private input: Stream | undefined;

  stream(address = Number.NaN): Stream {
    const own = this.opened.get(address);
    if (own) return own;
    if (this.memory.regionOf(address)?.born) throw new Halt();
    this.world.disturbed = true;
    this.input ??= new Stream({ text: this.world.input() });
    return this.input;
  }

  allocate(size: number, family = "free"): number {
    const { now, memory, frame } = this;
    if (family === STACK) return frame.locals[frame.locals.push(memory.allocate(size, family, now)) - 1];
    if (!this.world.fails(now) && !(size > 2 ** 47)) return memory.allocate(size, family, now);
    memory.fill(this.global("errno"), 4);
    return 0;
  }

  ask(comparison: number, a: number, b: number): number {
    const answer = this.call(comparison, [BigInt(a), BigInt(b)]);
    if (answer === undefined) throw new Halt();
    return Number(answer);
  }

  yield(threads: readonly (Thread | undefined)[] = this.threads): void {
    for (const thread of threads) {
      if (!thread || this.locks > 0) throw new Halt();
      const { run } = thread;
      thread.run = undefined;
      if (run) thread.result = run();
    }
  }

  exit(): never {
    for (const handler of this.exitHandlers.splice(0).reverse()) this.call(handler, []);
    throw new Halt();
  }

  runMain(main: Routine, body: Body): never {
    const { memory, world } = this;
    const words = body.instructions.some(({ op }) => op === Opcode.Parameter) ? world.arguments() : [];
    // A program that needs arguments is not at fault without them, so their list has no null after it.
    const list = memory.allocate((words.length + 1) * SLOT);
    for (const [index, word] of ["program", ...words].entries())
      memory.store(list + index * SLOT, memory.newText(word, "argv"));
    for (const name of ["stdin", "stdout", "stderr"])
      memory.store(this.global(globalName(name)), memory.allocate(1));
    memory.fill(this.global("errno"), 4, 0);
    this.run(body, main, [BigInt(words.length + 1), BigInt(list)]);
    this.frame = {
      routine: undefined,
      at: body.instructions[0],
      caller: undefined,
      args: [],
      values: [],
      locals: [],
    };
    return this.exit();
  }

  private checkRelease(address: number, family: string): void {
    const region = this.memory.regionOf(address);
    if (!region || (!region.born && family !== "free")) throw new Halt();
    const isAllocated =
      region.born && region.name !== "" && region.name !== STACK && !namesGlobal(region.name);
    if (!isAllocated) throw new Halt(Problem.NotHeap, region);
    if (region.ended) throw new Halt(Problem.ReleasedAgain, region);
    if (region.name !== family) throw new Halt(Problem.WrongFamily, region, [region.name, family]);
    if (region.address !== address) throw new Halt(Problem.Interior, region, []);
  }

  /** A detached thread may run as late as this. */
  protected leaving(): void {
    if (this.frame.routine?.isMain && this.locks === 0) this.yield();
  }

  protected callLibrary(contract: Contract, words: readonly Word[]): Word {
    const { memory } = this;
    const args = words.map(Number);
    memory.steps -= 8;
    contract.parameters.forEach(({ type, access, effect, stream, bytes, string }, index) => {
      if (
        type !== "pointer" ||
        !args[index] ||
        constantSize(bytes ?? string?.limit, (each) => args[each]) === 0
      )
        return;
      if (isRelease(effect)) this.checkRelease(args[index], effect.family);
      else if (access !== "none" || stream) memory.live(args[index]);
    });
    const model = MODELS.get(contract.name);
    const result = contract.format
      ? callFormatted(this, contract, words)
      : model
        ? model(this, ...args)
        : this.obey(contract, args);
    if (contract.control === "exits") throw new Halt();
    return typeof result === "number" ? (Number.isSafeInteger(result) ? BigInt(result) : undefined) : result;
  }

  private obey(contract: Contract, args: readonly number[]): number | undefined {
    const { memory } = this;
    const { parameters, result, copies, fills } = contract;
    const size = (term: LibraryTerm | undefined): number =>
      constantSize(term, (index) => args[index]) ?? Number.NaN;
    const origin = result.kind === "pointer" ? result.origin : undefined;
    if (copies) memory.copy(args[copies.to], args[copies.from], size(copies.bytes));
    if (fills) memory.fill(args[fills.to], size(fills.bytes), size(fills.value) % 256);
    if (copies || fills) return origin?.kind === "argument" ? args[origin.index] : undefined;
    const old = isRelease(parameters[0]?.effect) ? args[0] : undefined;
    if (origin?.kind === "fresh" && result.kind === "pointer" && result.extent && !result.string) {
      const bytes = size(result.extent);
      if (old && bytes === 0) throw new Halt();
      const fresh = this.allocate(bytes, origin.family);
      if (!fresh || old === 0 || old === undefined) return fresh;
      memory.copy(fresh, old, Math.min(bytes, memory.room(old)));
      this.end(old, End.Reallocated);
      return fresh;
    }
    if (old) this.end(old, End.Freed);
    if (old !== undefined) return 0;
    // It may wait for a thread, run the program's code, or write where we cannot tell.
    const mayWait = contract.synchronises && this.threads.length > 0;
    const isWild = parameters.some(({ callback, leadsTo }) => callback?.when === "sync" || leadsTo);
    if (mayWait || isWild || contract.variadic || contract.signals || contract.control !== "returns")
      throw new Halt();
    parameters.forEach(({ access, bytes }, index) => {
      if ((access === "write" || access === "update") && args[index] !== 0)
        memory.fill(args[index], Math.min(size(bytes) || Number.POSITIVE_INFINITY, memory.room(args[index])));
    });
    if (!contract.pure) memory.fill(this.global("errno"), 4);
    return undefined;
  }
}
