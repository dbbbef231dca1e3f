// One run of a program, with its calls of the C library: by a model if there is one, and otherwise by the contract.

import { type Contract, isRelease, type LibraryTerm } from "../../library";
import { constantSize } from "../../library/constant-size";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Code, type Instruction, Opcode } from "../ir/code";
import { globalName, namesGlobal } from "../ir/places";
import { End, Problem } from "../ir/summary";
import { STACK } from "../paths/terms";
import type { Body, Routine } from "../resolve/program";
import { type Activation, activation, Interpreter, SLOT } from "./interpreter";
import { Halt, type Moment, type Word } from "./memory";
import { OPTION_MODELS } from "./options";
import { callFormatted, STREAM_MODELS, Stream } from "./streams";
import { byName, type Model, STRING_MODELS, succeed } from "./strings";
import { SYSTEM_MODELS } from "./system";
import { THREAD_MODELS, Threads } from "./threads";
import type { File } from "./world";

function sort(run: Process, base: number, count: number, size: number, comparison: number): undefined {
  const { memory } = run;
  const copy = memory.allocate(count * size);
  memory.copy(copy, base, count * size);
  const offsets = Array.from({ length: size && count }, (_, index) => index * size);
  offsets.sort((a, b) => run.ask(comparison, base + a, base + b));
  for (const [index, offset] of offsets.entries()) memory.copy(base + index * size, copy + offset, size);
}

function duplicate(run: Process, from: number, limit?: number): number {
  const text = run.memory.text(from, limit);
  const address = run.allocate(text.length + 1);
  return address && run.memory.write(address, text);
}

const MODELS = new Map<string, Model<Process>>([
  ...STRING_MODELS,
  ...STREAM_MODELS,
  ...SYSTEM_MODELS,
  ...OPTION_MODELS,
  ...THREAD_MODELS,
  ...byName<Model<Process>>({
    "strdup strndup": duplicate,
    "strlen strnlen": ({ memory }, text, limit) => memory.text(text, limit).length,
    realpath: (run, path, to) =>
      to ? run.memory.write(to, `${run.memory.text(path)}\0`) : duplicate(run, path),
    strerror: ({ memory }) => memory.newText("Error"),
    strftime: ({ memory, world }, to, size) => {
      world.disturbed = true;
      return size > 1 ? Math.sign(memory.write(to, "1\0")) : 0;
    },
    qsort: sort,
    bsearch: (run, key, base, count, size, comparison) => {
      for (let index = 0; index < count; index++)
        if (run.ask(comparison, key, base + index * size) === 0) return base + index * size;
      return 0;
    },
    "rand random": ({ world }) => (world.pick(2) ? world.words.number() : world.random(2 ** 31 - 1)),
    getenv: ({ world, memory }, name) => {
      world.disturbed = true;
      const value = world.pick(2) ? world.words.word() : undefined;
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
    "setjmp _setjmp __sigsetjmp": succeed(({ jumps, frame }, buffer) => jumps.set(buffer, [frame, frame.at])),
    "longjmp _longjmp siglongjmp": (run, buffer, value) => {
      const [frame, at] = run.jumps.get(buffer) ?? [];
      if (!frame || !at || run.isInCallback || !Number.isInteger(value)) throw new Halt();
      run.unwind(frame);
      frame.values[at.index] = BigInt(value || 1);
      frame.next = at.index + 1;
      return undefined;
    },
    writev: ({ memory }, _, vectors, count) => {
      for (let vector = vectors; vector < vectors + count * 2 * SLOT; vector += 2 * SLOT)
        memory.locate(Number(memory.load(vector)), Number(memory.load(vector + SLOT)));
      return undefined;
    },
    posix_memalign: (run, holder, _, size) => {
      const address = run.allocate(size);
      if (address) run.memory.store(holder, address);
      return address ? 0 : undefined;
    },
    __builtin_va_end: () => 0,
  }),
]);

export class Process extends Interpreter {
  readonly files = new Map<string, File>();
  readonly opened = new Map<number, Stream>();
  readonly exitHandlers: number[] = [];
  readonly jumps = new Map<number, [Activation, Instruction]>();
  readonly threads: Threads = new Threads(this);
  private input: Stream | undefined;

  stream(address = Number.NaN): Stream {
    const own = this.opened.get(address);
    if (own) return own;
    if (this.memory.regionOf(address)?.born) throw new Halt();
    this.world.disturbed = true;
    this.input ??= new Stream(this.world.input());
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

  protected endThread(result: Word): void {
    this.threads.finish(result);
  }

  exit(): never {
    for (const handler of this.exitHandlers.splice(0).reverse()) this.call(handler, []);
    throw new Halt();
  }

  start(startups: readonly Code[]): void {
    const { memory } = this;
    for (const code of startups) this.finish(activation(code));
    for (const name of ["stdin", "stdout", "stderr"])
      memory.store(this.global(globalName(name)), memory.allocate(1));
    memory.fill(this.global("errno"), 4, 0);
    memory.store(this.global(globalName("optind")), 1, 4);
  }

  /** Where an object comes from that no function of the program has made. */
  get outside(): Moment {
    return { routine: undefined, at: this.frame.at, caller: undefined };
  }

  runMain(main: Routine, body: Body): never {
    const { memory, world } = this;
    const words = body.instructions.some(({ op }) => op === Opcode.Parameter) ? world.arguments() : [];
    // A program that needs arguments is not at fault without them, so their list has no null after it.
    const list = memory.allocate((words.length + 1) * SLOT);
    for (const [index, word] of ["program", ...words].entries())
      memory.store(list + index * SLOT, memory.newText(word, "argv"));
    this.finish(activation(body, main, [BigInt(words.length + 1), BigInt(list)]));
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

  protected callLibrary(contract: Contract, words: readonly Word[]): Word {
    const { memory } = this;
    const args = words.map(Number);
    memory.steps -= LIMITS.libraryCallSteps;
    if (memory.steps < 0 || args.length < contract.parameters.length) throw new Halt();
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
    if (old !== undefined) return this.opened.has(old) && this.world.fails(this.now) ? -1 : 0;
    // It may wait for a thread, run the program's code, or write where we cannot tell.
    const mayWait = contract.synchronises && this.threads.all.length > 1;
    const isWild = parameters.some(({ callback, leadsTo }) => callback?.when === "sync" || leadsTo);
    if (mayWait || isWild || contract.variadic || contract.mayNotReturn || contract.control !== "returns")
      throw new Halt();
    parameters.forEach(({ access, bytes }, index) => {
      if ((access === "write" || access === "update") && args[index] !== 0)
        memory.fill(args[index], Math.min(size(bytes) || Number.POSITIVE_INFINITY, memory.room(args[index])));
    });
    if (!contract.pure) memory.fill(this.global("errno"), 4);
    return undefined;
  }
}
