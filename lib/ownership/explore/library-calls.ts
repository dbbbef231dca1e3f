// Calls of the C library, by their contracts.

import {
  type Contract,
  isRelease,
  type LibraryTerm,
  namesStandardStream,
  type Parameter,
  type PointerValue,
} from "../../library";
import { constantSize } from "../../library/constant-size";
import { bit, type Instruction, Is, Opcode } from "../ir/code";
import { type Doubts, doubtIf } from "../ir/doubts";
import {
  ANY_NUMBERS,
  ANYWHERE,
  EVERY_PLACE,
  globalName,
  nameInKey,
  namesGlobal,
  placeKey,
  placeText,
  STREAM,
  stateName,
} from "../ir/places";
import { ANY, between, includes, isOnlyZero, NOT_NEGATIVE, NOT_ZERO, ONLY_ZERO, single } from "../ir/ranges";
import { Change, Demand, End, Sort } from "../ir/summary";
import { type Constraint, isNullTerm, isPossible, reduce, termRange } from "../paths/conditions";
import { Guessed } from "../paths/path";
import { FORWARD, OUTSIDE, type Term } from "../paths/terms";
import type { PointerUse } from "../paths/use";
import { effectsAt } from "../resolve/effects";
import { keepsForGood } from "../resolve/side-effects";
import { checkCallback } from "./apply-summary";
import { applyEffects, type CallSite, endOfArgument, useArgument } from "./call-site";
import { followLives, replaceBuffer } from "./library-lifetimes";
import { checkLibraryBounds, contractValue } from "./library-sizes";
import { pointerAt, recall, remember, storePointer } from "./library-state";
import type { Machine } from "./machine";
import { followThread, joinThread, runningThread } from "./threads";

const UNCERTAIN: Doubts = ["lossy-summary"];
const SYSTEM_HEADERS = /^(stdio|unistd|fcntl|dirent|poll|netdb|sys\/\w+)\.h$/;
const AT_EXIT = "at-exit";
/** Storage that the library frees, where the rest is only overwritten or, like the environment's, never reused. */
const FREED_STATES = ["locale", "dlerror"];

/** The buffer that a stream was given, as if it were the stream's first member. */
const BUFFER = placeKey(stateName("setvbuf"), "state");

/** Its result tells how input or output went, which nothing in the program decides. */
function asksWorld({ header, pure, format, parameters }: Contract): boolean {
  return SYSTEM_HEADERS.test(header) && !pure && (!format || format.index === 0 || !!parameters[0].stream);
}

function isStandardStream({ place }: Term): boolean {
  return place !== undefined && namesGlobal(place.name) && namesStandardStream(placeText(place.name));
}

/** The library follows a pointer that it was not passed, as far as its contract tells. */
function useHeld(
  { judge }: Machine,
  at: Instruction,
  pointer: Term,
  holder: string,
  more?: Partial<PointerUse>,
): void {
  judge.check({ at, pointer, demand: Demand.Read, holder, doubts: UNCERTAIN, ...more });
}

function sizeOf(size: LibraryTerm | undefined, args: readonly Term[]): number | undefined {
  return constantSize(size, (index) => single(termRange(args[index])));
}

function lengthArguments(size: LibraryTerm | undefined): number[] {
  if (size?.kind === "argument") return [size.index];
  return size?.kind === "multiply" ? [...lengthArguments(size.left), ...lengthArguments(size.right)] : [];
}

function checkArgument(
  machine: Machine,
  call: CallSite,
  { access, effect, bytes, string, null: nullable, stream, leadsTo }: Parameter,
  index: number,
): void {
  const releases = isRelease(effect);
  const [{ at }, pointer] = [call, call.args[index]];
  if (nullable === "forbidden" && isNullTerm(pointer))
    machine.judge.checkNull({
      ...call,
      argument: index,
      operand: at.args[index],
      pointer,
      demand: Demand.Read,
    });
  if (stream === "any" && isStandardStream(call.args[index])) return;
  if (machine.path.history.anyDead && (stream || leadsTo === "token" || leadsTo === "buffer")) {
    const held = pointerAt(machine, pointer, stream && BUFFER);
    if (held.root.facts.lifeEnd)
      useHeld(machine, at, held, stream ? nameInKey(BUFFER) : "", { argument: index });
  }
  if (releases) useArgument(machine, call, index, Demand.Release, { family: effect.family });
  if (releases || (access === "none" && effect?.kind !== "use")) return;
  // With a length of zero nothing is touched.
  const lengths = lengthArguments(bytes ?? string?.limit).map(
    (length): Constraint => ({ subject: call.args[length], range: NOT_ZERO }),
  );
  if (!lengths.every(isPossible)) return;
  const guards = pointer.root.facts.lifeEnd
    ? []
    : lengths.filter(({ subject }) => subject.entry && includes(termRange(subject), 0));
  if (nullable !== "forbidden") guards.push({ subject: pointer, range: NOT_ZERO });
  const demand = access === "write" || access === "update" ? Demand.Write : Demand.Read;
  useArgument(machine, call, index, demand, guards.length > 0 && !call.chosen ? { guards } : undefined);
  if (nullable === "forbidden") machine.path.narrow(pointer.base, NOT_ZERO);
}

function checkHiddenState(machine: Machine, { at, args }: CallSite, contract: Contract): void {
  const retains = contract.parameters.findIndex(({ effect }) => effect?.kind === "retain");
  if (retains >= 0 && contract.reads.length > 0 && isNullTerm(args[retains]))
    useHeld(machine, at, recall(machine, contract.reads[0]), stateName(contract.reads[0]));
  if (!contract.stream || !machine.path.history.ended) return;
  const name = globalName(contract.stream);
  const stream = pointerAt(machine, machine.terms.named(Sort.Global, name), placeKey(name, STREAM));
  useHeld(machine, at, stream, name, { demand: Demand.Write });
}

/** The handler that was registered last runs first, on the globals as they are now. */
export function checkExitHandler(machine: Machine, at: Instruction): void {
  if (machine.path.history.ended) checkCallback(machine, at, recall(machine, AT_EXIT), []);
}

function runCallbacks(machine: Machine, { at, args }: CallSite, contract: Contract): void {
  contract.parameters.forEach(({ callback }, index) => {
    if (callback?.when === AT_EXIT) remember(machine, AT_EXIT, args[index], at);
    if (callback?.when !== "sync") return;
    const { terms } = machine;
    const passed = callback.arguments.map((from) => (from < 0 ? terms.opaque() : terms.inside(args[from])));
    checkCallback(machine, at, args[index], passed);
  });
  if (contract.parameters.some(({ callback }) => callback?.when === "sync"))
    for (const effects of effectsAt(at, machine.program).slice(1))
      applyEffects(machine, { at, args }, effects);
}

function pointerValue(machine: Machine, { at, args }: CallSite, value: PointerValue, answer = ""): Term {
  const { terms, path, values } = machine;
  const born = { at: at.index };
  let { origin } = value;
  if (value.orElse && "index" in origin) {
    const range = termRange(args[origin.index]);
    if (isOnlyZero(range)) origin = value.orElse;
    else if (includes(range, 0) && !args[origin.index].root.identified) return terms.opaque();
  }
  let pointer: Term;
  if (origin.kind === "fresh")
    pointer = values.newObject(Sort.Fresh, born, origin.family, Number(value.null === "on-failure"));
  else if (origin.kind === "static") {
    pointer = values.newObject(Sort.Static, born, origin.state);
    if (FREED_STATES.includes(origin.state)) remember(machine, origin.state, pointer, at);
  } else if (origin.kind === "argument" && value.null === "never") return args[origin.index];
  else if (origin.kind === "unknown") pointer = terms.opaque();
  else {
    const inside = origin.kind === "retained" ? recall(machine, origin.state) : args[origin.index];
    const name = origin.kind === "interior" ? FORWARD : answer;
    return value.null === "never" ? terms.inside(inside, name) : terms.maybeInside(inside, name);
  }
  if (value.null === "never") path.narrow(pointer, NOT_ZERO);
  if (value.zeroed) machine.memory.write(Change.Clear, pointer, 0, 2 ** 40, ANY_NUMBERS, at);
  return pointer;
}

function writeArguments(machine: Machine, call: CallSite, contract: Contract): void {
  const { path, memory, terms } = machine;
  const { at, args } = call;
  let place = at.place ?? ANYWHERE;
  const { copies, terminates, fills } = contract;
  const length =
    terminates?.when === "always" ? contractValue(machine, args, contract, terminates.length) : undefined;
  const holdsPointers = copies && place.type === ANYWHERE.type;
  const copied = holdsPointers ? memory.pointersIn(args[copies.from], sizeOf(copies.bytes, args) ?? 0) : [];
  args.forEach((argument, index) => {
    const parameter: Parameter | undefined = contract.parameters[index];
    const { effect, out } = parameter ?? {};
    if (effect?.kind === "escape" || effect?.kind === "retain" || (!parameter && !contract.format))
      path.lose(argument);
    if (effect?.kind === "retain" && !isNullTerm(argument)) remember(machine, effect.state, argument, at);
    if (keepsForGood(contract, index) && contract.parameters[0].stream)
      storePointer(machine, args[0], argument, at, BUFFER);
    else if (keepsForGood(contract, index)) remember(machine, contract.name, argument, at);
    const filled = call.callee.effects.fills & bit(index) && effect?.kind !== "use";
    if (!filled || argument.sort === Sort.Constant) return;
    const size = sizeOf(parameter?.bytes, args) ?? 0;
    const clears = contract.fills?.to === index && sizeOf(contract.fills.value, args) === 0 && size > 0;
    if (out) {
      if (out.replaces) path.keep(pointerAt(machine, argument));
      const value = out.replaces ? terms.opaque() : pointerValue(machine, call, out);
      // It exists only if the call succeeds, which its result tells in its own way.
      if (value.sort === Sort.Fresh) path.keep(value);
      storePointer(machine, argument, value, at);
    } else if (length && terminates?.index === index)
      memory.write(Change.String, argument, 0, 0, place, at, length);
    else if (
      size > 0 &&
      (fills?.to === index
        ? sizeOf(fills.value, args)
        : contract.name === "wmemset" && single(termRange(args[1])))
    )
      memory.write(Change.Fill, argument, 0, size, place, at);
    else memory.write(clears ? Change.Clear : Change.Havoc, argument, 0, size, place, at);
    place = ANYWHERE;
  });
  if (copies) {
    memory.storeAll(copied, args[copies.to], at);
    path.keepContents(args[copies.from]);
  }
  memory.clobber(call.callee.effects.writes, [], at);
}

function resultOf(machine: Machine, call: CallSite, contract: Contract): Term {
  const { result } = contract;
  if (result.kind === "pointer") {
    const pointer = pointerValue(machine, call, result, asksWorld(contract) ? OUTSIDE : "");
    const isNew = pointer.sort === Sort.Fresh && pointer.born?.at === call.at.index;
    if (isNew) machine.values.setExtent(pointer, contractValue(machine, call.args, contract, result.extent));
    return pointer;
  }
  const length =
    result.kind === "int" && result.value?.kind === "length"
      ? contractValue(machine, call.args, contract, result.value)
      : undefined;
  if (length) return length;
  const term = machine.terms.opaque(asksWorld(contract) ? OUTSIDE : "");
  if (result.kind !== "int" || !(result.min || result.max)) return term;
  const [low, high] = [sizeOf(result.min, call.args), sizeOf(result.max, call.args)];
  machine.path.narrow(term, between(low ?? ANY.low, high ?? ANY.high));
  return term;
}

/** It moves the object, or fails and leaves it. With a size of zero it may free it and return null. */
function reallocate(machine: Machine, call: CallSite, contract: Contract): boolean {
  const { path, terms } = machine;
  const { at, args } = call;
  const size: Constraint = { subject: args[args.length - 1], range: NOT_ZERO };
  const moved = (settled: boolean): boolean => {
    const fresh = path.define(at, resultOf(machine, call, contract));
    if (args[0].sort === Sort.Fresh)
      machine.memory.storeAll(machine.memory.pointersIn(args[0], Number.POSITIVE_INFINITY), fresh, at);
    path.keepContents(args[0]);
    const lifeEnd = endOfArgument(machine, call, 0, End.Reallocated);
    path.end(args[0], settled ? lifeEnd : { ...lifeEnd, operand: undefined, settled: false });
    return settled || (path.narrow(fresh, NOT_ZERO) && machine.coverage.admit(at));
  };
  // A size that only works out as zero on this path is more likely a path that never runs.
  const asked =
    [Opcode.Constant, Opcode.Parameter].includes(at.args[args.length - 1].op) && !isPossible(size);
  if (isNullTerm(args[0]) || asked) return moved(true);
  return machine.forks.choose([
    () => moved(false),
    () => {
      path.guess(Guessed.Input, at, 0, size.subject.entry ? [size.subject] : [], size.subject.entry);
      path.history.allocationFailed = true;
      path.define(at, terms.zero);
      return path.assume(size) && machine.coverage.admit(at);
    },
  ]);
}

/** A call such as `asprintf` that returns -1 has stored nothing, which matters if the program expects that. */
export function callLibrary(machine: Machine, call: CallSite, contract: Contract): boolean {
  const { path, terms, forks } = machine;
  const { at, args } = call;
  const { result, parameters } = contract;
  const holder = args[parameters.findIndex(({ out }) => out?.origin.kind === "fresh" && !out.replaces)];
  const mayFail = result.kind === "int" && sizeOf(result.min, args) === -1 && !at.is(Is.Ignored);
  if (!mayFail || holder?.sort !== Sort.Local) return obey(machine, call, contract);
  return forks.choose(
    [true, false].map((succeeds) => () => {
      path.guess(Guessed.Input, at, 0, [], false);
      if (succeeds) return obey(machine, call, contract) && path.narrow(machine.values.of(at), NOT_NEGATIVE);
      path.edit(holder).lentAt = at;
      path.define(at, terms.constant(-1));
      return true;
    }),
  );
}

function obey(machine: Machine, call: CallSite, contract: Contract): boolean {
  const { path } = machine;
  const { at, args } = call;
  const { parameters } = contract;
  parameters.forEach((parameter, index) => {
    if (parameter.type !== "pointer") return;
    checkLibraryBounds(machine, call, contract, parameter, index);
    checkArgument(machine, call, parameter, index);
  });
  for (let index = parameters.length; index < args.length; index++)
    if (at.formats(index))
      useArgument(machine, call, index, Demand.Read, { guards: [{ subject: args[index], range: NOT_ZERO }] });
  checkHiddenState(machine, call, contract);
  if (contract.runsAtExit) checkExitHandler(machine, at);
  if (contract.control === "exits" || contract.control === "noreturn") return false;
  if (contract.exitsIf !== undefined && !path.assume(reduce(args[contract.exitsIf], ONLY_ZERO))) return false;
  const thread = runningThread(machine);
  if (thread && contract.name.endsWith("_join")) joinThread(machine, at, thread);
  runCallbacks(machine, call, contract);
  if (parameters[0]?.effect?.kind === "realloc") return reallocate(machine, call, contract);
  parameters.forEach(({ effect }, index) => {
    if (effect?.kind !== "release") return;
    const lifeEnd = endOfArgument(machine, call, index, End.Freed);
    // Closing a standard stream frees nothing, and programs get away with using it afterwards.
    const doubts = doubtIf(isStandardStream(args[index]), "may-be-intended", lifeEnd.doubts);
    path.end(args[index], { ...lifeEnd, doubts });
  });
  // A null argument only asks for the current setting.
  const last = args.at(-1);
  const asks = last && isPossible({ subject: last, range: ONLY_ZERO }) && !last.root.identified;
  for (const state of contract.invalidates) {
    const earlier = FREED_STATES.includes(state) && !asks ? recall(machine, state) : undefined;
    const lifeEnd = { end: End.Invalidated, origin: { at: at.index }, at, settled: true, doubts: UNCERTAIN };
    if (earlier?.sort === Sort.Static) path.end(earlier, lifeEnd);
  }
  const rest = parameters[0]?.leadsTo === "token" ? pointerAt(machine, args[0]) : undefined;
  // Another thread may have changed what the path knows of memory.
  if (contract.synchronises && contract.header !== "stdio.h" && path.history.anyDead)
    path.history.assumedUnchanged = true;
  const buffer = parameters[0]?.out?.replaces ? pointerAt(machine, args[0]) : undefined;
  if (!contract.pure) writeArguments(machine, call, contract);
  path.define(at, rest ?? resultOf(machine, call, contract));
  if (rest) storePointer(machine, args[0], machine.terms.maybeInside(rest, FORWARD), at);
  // The second return comes from anywhere, with memory as it was there.
  if (contract.control === "returns-twice") {
    path.guess(Guessed.Hidden, at, 0, [], false);
    machine.memory.clobber(EVERY_PLACE, undefined, at);
  }
  if (buffer) return replaceBuffer(machine, at, buffer);
  return followThread(machine, call, contract, thread) && followLives(machine, call, contract);
}
