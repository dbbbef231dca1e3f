// Works out each function's side effects, and where its pointers may come from.

import { ANY_SOURCE, bit, type Code, type Instruction, Is, Opcode, sourcesOf } from "../ir/code";
import { ANY_BYTES, ANY_POINTER, ANYWHERE, EVERY_PLACE, type Place, placeText } from "../ir/places";
import type { Program, Routine } from "./program";
import {
  ALL_ARGUMENTS,
  ANY_PLACE,
  ASSEMBLY,
  SideEffects,
  UNKNOWN_TARGET,
  unknownEffects,
} from "./side-effects";

/** Of a function without a body: what its declarations promise, and otherwise anything. */
export function declaredEffects(routine: Routine, program: Program): SideEffects {
  const { declared, promises, result } = routine;
  const effects = unknownEffects(placeText(routine.name));
  if (result && result.mode !== "raw")
    effects.returnsShared = result.mode === "borrowed" || result.mode === "mut";
  const pointers = declared.parameters.flatMap(({ type }, index) => (type ? [index] : []));
  const modeOf = (index: number): string | undefined =>
    promises[index]?.mode ??
    (index === pointers[0] && program.releasers.has(routine.name) ? "takes" : undefined);
  if (declared.platform || (pointers.length > 0 ? pointers.every(modeOf) : result)) {
    effects.unknown = undefined;
    effects.handsOver = 0;
  }
  for (const index of pointers) {
    const mode = modeOf(index);
    if (mode) effects.handsOver &= ~bit(index);
    if (mode === "borrowed" || mode === "mut") effects.keeps &= ~bit(index);
    else if (mode === "owned" || mode === "takes" || mode === "releases") effects.releases |= bit(index);
  }
  return effects;
}

/** The effects of whatever a call may reach, the callbacks of a library function included. */
export function effectsAt(call: Instruction, program: Program): readonly SideEffects[] {
  const { targets } = program.callees(call);
  if (targets.length === 0) return [UNKNOWN_TARGET];
  if (targets.length === 1 && !targets[0].contract?.synchronises) return targets[0].alone;
  const all = targets.map(({ effects }) => effects);
  targets[0].contract?.parameters.forEach(({ callback }, index) => {
    const pointer = call.args[index];
    if (callback?.when !== "sync" || !pointer || pointer.op === Opcode.Constant) return;
    const called = program.dispatchOf(pointer).targets;
    const possible = called.length > 0 ? called.map(({ effects }) => effects) : [UNKNOWN_TARGET];
    for (const { writes, reachesRelease, unknown } of possible) {
      const effects = new SideEffects();
      effects.writes.addAll(writes);
      effects.unknown = unknown;
      effects.keeps = effects.changes = ALL_ARGUMENTS;
      if (reachesRelease) effects.release(ANY_PLACE);
      all.push(effects);
    }
  });
  return all;
}

/** The sources of a pointer, and also those of the arguments that a call among them may return. */
export function originsOf(pointer: Instruction, program: Program): readonly Instruction[] {
  const sources = sourcesOf(pointer);
  if (sources.length === 1 ? sources[0].op !== Opcode.Call : !sources.some(({ op }) => op === Opcode.Call))
    return sources;
  const origins = new Set(sources);
  for (const origin of origins) {
    if (origin.op !== Opcode.Call) continue;
    for (const { effects } of program.callees(origin).targets)
      origin.args.forEach((argument, index) => {
        if (effects.returns & bit(index)) for (const source of sourcesOf(argument)) origins.add(source);
      });
  }
  return [...origins];
}

/** Whether the origin may be an object that other code knows too. Parameters and variables are told apart by name. */
export function isShared(origin: Instruction, program: Program): boolean {
  if (origin.op !== Opcode.Call) return origin.op === Opcode.Load || origin.op === Opcode.Opaque;
  const { targets } = program.callees(origin);
  return targets.length === 0 || targets.some(({ effects }) => effects.returnsShared);
}

class Scan {
  constructor(
    private readonly effects: SideEffects,
    private readonly program: Program,
  ) {}

  private parameters(pointer: Instruction): number {
    let mask = 0;
    for (const origin of originsOf(pointer, this.program))
      mask |= origin === ANY_SOURCE ? ALL_ARGUMENTS : origin.op === Opcode.Parameter ? bit(origin.n) : 0;
    return mask;
  }

  private write(address: Instruction, place: Place, whole: boolean): void {
    const { effects, program } = this;
    for (const origin of originsOf(address, program)) {
      if (origin.op === Opcode.Parameter) effects.changes |= bit(origin.n);
      // What is stored through a `void *` may be any object's bytes.
      const fills = whole || (!place.name && origin.place?.type === ANY_POINTER && !place.pointer);
      if (origin.op === Opcode.Parameter && fills) effects.fills |= bit(origin.n);
      else if (origin.op === Opcode.Parameter || origin.op === Opcode.Global || isShared(origin, program))
        effects.writes.add(place);
    }
  }

  private store(value: Instruction, name: string): void {
    this.effects.keeps |= this.parameters(value);
    for (const origin of originsOf(value, this.program))
      if (origin.op === Opcode.Parameter) this.effects.store(origin.n, name);
  }

  private call(call: Instruction, callee: SideEffects): void {
    const { effects, program } = this;
    effects.inherit(callee);
    for (const { position, name } of callee.stores)
      if (call.args[position]) this.store(call.args[position], name);
    call.args.forEach((argument, index) => {
      if (!argument.mayPoint) return;
      const mask = this.parameters(argument);
      if (callee.fills & bit(index)) this.write(argument, blockWrittenBy(call), true);
      if (callee.changes & bit(index)) effects.changes |= mask;
      if (callee.keeps & bit(index)) effects.keeps |= mask;
      if (callee.handsOver & bit(index)) effects.handsOver |= mask;
      if (!(callee.releases & bit(index))) return;
      effects.releases |= mask;
      for (const origin of originsOf(argument, program))
        if (isShared(origin, program))
          effects.release(origin.op === Opcode.Load ? (origin.place as Place).key : ANY_PLACE);
    });
  }

  visit(instruction: Instruction): void {
    const { effects, program } = this;
    const a = instruction.a as Instruction;
    switch (instruction.op) {
      case Opcode.Store:
        this.write(a, instruction.place as Place, false);
        if (instruction.b && instruction.is(Is.Pointer))
          this.store(instruction.b, (instruction.place as Place).name);
        break;
      case Opcode.Clear:
      case Opcode.Havoc:
        this.write(a, instruction.place as Place, true);
        break;
      case Opcode.Stop:
        effects.stops = true;
        break;
      case Opcode.Escape:
        effects.keeps |= this.parameters(a);
        break;
      case Opcode.Barrier:
        if (!instruction.is(Is.Atomic)) this.call(instruction, ASSEMBLY);
        effects.writes.addAll(EVERY_PLACE);
        for (const argument of instruction.args) effects.keeps |= this.parameters(argument);
        break;
      case Opcode.Call:
        for (const callee of effectsAt(instruction, program)) this.call(instruction, callee);
        break;
      case Opcode.Return:
        if (!a || !instruction.is(Is.Pointer)) break;
        effects.returns |= this.parameters(a);
        effects.returnsShared ||= originsOf(a, program).some(
          (origin) => origin.op === Opcode.Global || origin.op === Opcode.Text || isShared(origin, program),
        );
        break;
    }
  }
}

/** What a callee may change by filling an argument's object. Only a library call says more than "anything". */
export function blockWrittenBy({ place }: Instruction): Place {
  return place?.key === ANY_BYTES.key ? ANY_BYTES : ANYWHERE;
}

/** Brings the effects of functions that call each other to their fixpoint. */
export function solveEffects(
  component: readonly Routine[],
  calleesOf: (routine: Routine) => ReadonlySet<Routine>,
  program: Program,
): void {
  const members = component.filter(({ known, contract }) => known && !contract);
  const callers = new Map<Routine, Routine[]>(members.map((routine) => [routine, []]));
  for (const routine of members) for (const callee of calleesOf(routine)) callers.get(callee)?.push(routine);
  const pending = new Set(members);
  for (const routine of pending) {
    pending.delete(routine);
    const before = routine.effects.onParameters();
    const scan = new Scan(routine.effects, program);
    for (const instruction of routine.body?.instructions ?? [])
      if (instruction.hasEffect && instruction.op !== Opcode.Use) scan.visit(instruction);
    if (routine.effects.onParameters() !== before)
      for (const caller of callers.get(routine) ?? []) pending.add(caller);
  }
  // Each member reaches every other, so they agree on all that does not pass through parameters.
  for (const { effects } of members.slice(1)) members[0].effects.inherit(effects);
  for (const { effects } of members.slice(1)) effects.inherit(members[0].effects);
}

export class Writers {
  private readonly writers = new Map<Place, number[]>();

  constructor(
    private readonly body: Code,
    private readonly program: Program,
  ) {}

  /** Whether a block in this stretch of the function may write the place. */
  between(place: Place | undefined, first: number, last: number): boolean {
    if (!place) return true;
    let blocks = this.writers.get(place);
    if (!blocks) {
      const { body, program } = this;
      const writes = (each: Instruction): boolean =>
        each.op === Opcode.Call
          ? effectsAt(each, program).some(({ writes }) => writes.mayChange(place))
          : each.hasEffect && each.place?.mayChange(place) === true;
      blocks = body.instructions.filter(writes).map(({ block }) => block);
      this.writers.set(place, blocks);
    }
    return first > last ? blocks.length > 0 : blocks.some((block) => block > first && block < last);
  }
}

/** Whether it is a call that may end the program or jump out of it, for all that we can see. */
export function mayNotReturn(call: Instruction, program: Program): boolean {
  if (call.op !== Opcode.Call) return false;
  const { targets, closed } = program.callees(call);
  if (!closed || targets.some(({ known, contract, declared }) => !known && !contract && !declared.platform))
    return true;
  return effectsAt(call, program).some(({ stops, unknown }) => stops || unknown !== undefined);
}
