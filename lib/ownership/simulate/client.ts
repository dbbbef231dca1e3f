// A module has no `main`, so a made-up client calls its exports. The client keeps to the rules that C's interfaces
// usually leave unsaid, and lets go of an object as soon as it cannot tell whether it may still use it.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { bit, Is, Opcode } from "../ir/code";
import { STREAM } from "../ir/places";
import { End, Problem } from "../ir/summary";
import type { Body } from "../resolve/program";
import { type Export, isHandle } from "./exports";
import { type Activation, activation, SLOT } from "./interpreter";
import { Halt, type Region } from "./memory";
import type { Process } from "./process";

/** An object that the client may pass. */
interface Handle {
  readonly address: number;
  readonly type: string;
  /** All that it leads to, itself included. */
  reach: ReadonlySet<Region>;
  /** Another handle, or a global, leads to it. */
  isBorrowed: boolean;
  /** A function has made it, and no call has had it together with another handle. */
  isApart: boolean;
}

/** Room after a string, for a function that takes it as a buffer. */
const SPARE_BYTES = 64;

function isInLoop({ code, at }: Activation): boolean {
  return code.blocks.some(
    ({ index, successors }) => index >= at.block && successors.some((next) => next <= at.block),
  );
}

export class Client {
  /** The functions called so far. */
  readonly calls: string[] = [];
  private handles: Handle[] = [];
  private globals: ReadonlySet<Region> = new Set();
  /** The structs that the client has zeroed, though they may need more than that. */
  private readonly made = new Set<Region>();
  /** An index may have been out of range, and may have fetched a pointer that an earlier call left behind. */
  private hasGuessedIndex = false;
  /** The earlier call that has ended each dead object. */
  private readonly releasers = new Map<Region, Export>();

  constructor(
    private readonly process: Process,
    private readonly exports: readonly Export[],
    /** For each export, how many more of its calls have halted a run than have returned. */
    private readonly halts: Map<Export, number>,
  ) {}

  /** Whether the fault is the module's, rather than possibly the client's. */
  blamesModule({ problem, region }: Halt): boolean {
    if (!region || this.made.has(region) || problem === Problem.OutOfBounds) return false;
    if (!region.ended) return region.born?.routine !== undefined;
    const releaser = this.releasers.get(region);
    if (!releaser) return true;
    if (region.end === End.Scope || this.hasGuessedIndex) return false;
    if (releaser.closes || region.end === End.Reallocated) return true;
    // A call may be allowed only in some states. It is allowed in this one if the module takes a pointer that is not
    // null for a live one, or goes through all that it holds. To release a thing twice is the client's own mistake.
    const frames: Activation[] = [];
    for (let each: Activation | undefined = this.process.frame; each; each = each.parent) frames.push(each);
    if (problem === Problem.ReleasedAgain) return !frames.some(({ routine }) => routine === releaser.routine);
    return region.isTestedDead || frames.some(isInLoop);
  }

  private isHandleType(type: string | undefined): type is string {
    return this.exports.some(({ routine }) =>
      routine.declared.parameters.some((each) => each.type === type && isHandle(each)),
    );
  }

  run(): never {
    const { world } = this.process;
    const usable = this.exports.filter((each) => (this.halts.get(each) ?? 0) < LIMITS.haltsOfExport);
    // A run that does without some functions gets further with the others.
    const workers = usable.filter(({ closes, opens }) => !closes && !opens && world.pick(4) < 3);
    const makers = usable.filter(
      ({ opens, routine }) => opens || this.isHandleType(routine.declared.resultType),
    );
    const closers = usable.filter(({ closes }) => closes);
    const any = (list: readonly Export[]): Export | undefined => list[world.pick(list.length || 1)];
    const isModuleWide = ({ routine }: Export): boolean => !routine.declared.parameters.some(isHandle);
    for (const each of usable) if (each.opens && isModuleWide(each)) this.call(each);
    const count = world.pick(2) ? LIMITS.clientCalls : world.pick(LIMITS.clientCalls >> 2) + 2;
    for (let step = 0; step < count && !world.failed; step++) {
      const isMaking = this.handles.length === 0 ? world.pick(4) < 3 : world.pick(8) === 7;
      const next = any(isMaking && makers.length > 0 ? makers : world.pick(16) === 15 ? closers : workers);
      if (next && !((next.opens || next.closes) && isModuleWide(next))) this.call(next);
    }
    for (const each of closers) for (const _ of isModuleWide(each) ? [] : this.handles) this.call(each);
    for (const each of closers.filter(isModuleWide)) this.call(each);
    throw new Halt();
  }

  private regionOf(address: number): Region {
    return this.process.memory.regionOf(address) as Region;
  }

  private reachOf(starts: Iterable<Region>): Set<Region> {
    const reach = new Set(starts);
    for (const region of reach) for (const next of this.process.memory.pointeesOf(region)) reach.add(next);
    return reach;
  }

  private referencesTo(target: Region): number {
    const all = new Set(
      [this.globals, ...this.handles.map(({ reach }) => reach)].flatMap((each) => [...each]),
    );
    return [...all].flatMap((each) => this.process.memory.pointeesOf(each)).filter((each) => each === target)
      .length;
  }

  private hold(address: number, type: string): Handle | undefined {
    const region = this.process.memory.regionOf(address);
    if (!region || region.ended || this.handles.some((each) => each.address === address)) return undefined;
    const handle = {
      address,
      type,
      reach: new Set([region]),
      isBorrowed: false,
      isApart: !this.made.has(region),
    };
    this.handles.push(handle);
    return handle;
  }

  /** Whether the two are apart, or the second is a part of the first. */
  private fits(first: Handle, second: Handle): boolean {
    if (first === second) return false;
    if (second.isBorrowed) return first.reach.has(this.regionOf(second.address));
    return ![...second.reach].some((each) => each.name === "free" && first.reach.has(each));
  }

  /** Null if the function takes that for an empty structure, and nothing if there is no object to pass. */
  private handleFor(entry: Export, position: number, chosen: readonly Handle[]): Handle | null | undefined {
    const { memory, world } = this.process;
    const { declared, effects } = entry.routine;
    const { type = "", bytes } = declared.parameters[position];
    const isKept = (effects.keeps & bit(position)) !== 0 && effects.stores.length > 0;
    const candidates = this.handles.filter(
      (each) =>
        each.type === type && !(each.isBorrowed && isKept) && chosen.every((other) => this.fits(other, each)),
    );
    const isOpened = entry.opens && chosen.length === 0;
    if (candidates.length > 0 && !isOpened) return candidates[world.pick(candidates.length)];
    const makes = ({ routine: { declared } }: Export): boolean =>
      declared.resultType === type && !declared.parameters.some((each) => each.type === type);
    if (declared.resultType === type)
      return entry.optional[position] || !this.exports.some(makes) ? null : undefined;
    const provides = ({ routine: { declared, effects }, opens }: Export): boolean =>
      (declared.resultType === type && !effects.returnsShared) ||
      declared.parameters.some((each) => each.type === `${type.slice(0, -1)} **`) ||
      (opens && !isOpened && declared.parameters[0]?.type === type);
    if (!bytes || entry.closes || this.exports.some(provides)) return undefined;
    const address = memory.allocate(bytes, "free", this.process.outside);
    this.made.add(this.regionOf(address));
    return this.hold(address, type);
  }

  private text(): number {
    const { memory, world, outside } = this.process;
    const text =
      world.pick(4) < 3
        ? world.words.operand()
        : world.pick(2)
          ? world.words.word()
          : world.words.lines(3).join("\n");
    return memory.write(memory.allocate(text.length + SPARE_BYTES, "free", outside), text);
  }

  /** An argument that is no handle. */
  private plain({ routine, trusts }: Export, position: number, earlier: readonly number[]): number {
    const { memory, world } = this.process;
    const { parameters } = routine.declared;
    const { type } = parameters[position];
    if (type === STREAM) return memory.allocate(1);
    if (type) return type.endsWith("**") ? memory.allocate(SLOT) : this.text();
    const { instructions } = routine.body as Body;
    const own = instructions.find(({ op, n }) => op === Opcode.Parameter && n === position);
    if (own?.is(Is.FunctionPointer)) return this.process.callback;
    this.hasGuessedIndex ||= trusts[position];
    if (trusts[position]) return 0;
    // A number that follows text may be its length. As any other value, that length does no harm.
    const followsText = /^(char|void)\*$/.test(parameters[position - 1]?.type ?? "");
    if (followsText && world.pick(2))
      return earlier[position - 1] && memory.text(earlier[position - 1]).length;
    return world.pick(5) < 4 ? (world.pick(4) + 1) % 4 : world.words.number();
  }

  private call(entry: Export): void {
    const { process } = this;
    const { memory } = process;
    const { routine } = entry;
    const { name, parameters, resultType } = routine.declared;
    const [args, passed]: [number[], Handle[]] = [[], []];
    const slots = new Map<number, string>();
    for (const [position, parameter] of parameters.entries()) {
      const { type } = parameter;
      if (
        entry.optional[position] &&
        (passed.length > 0 || !isHandle(parameter)) &&
        process.world.pick(4) === 3
      ) {
        args.push(0);
        continue;
      }
      const handle = isHandle(parameter) ? this.handleFor(entry, position, passed) : null;
      if (handle === undefined) return;
      if (handle) passed.push(handle);
      args.push(isHandle(parameter) ? (handle?.address ?? 0) : this.plain(entry, position, args));
      const held = type?.replace(/ \*\*$/, "*");
      if (held === type || !this.isHandleType(held)) continue;
      slots.set(args[position], held);
      const head = this.handles.find((each) => each.type === held && !each.isBorrowed);
      if (!head || !passed.every((other) => this.fits(other, head))) continue;
      memory.store(args[position], head.address);
      this.handles = this.handles.filter((each) => each !== head);
    }
    const borrowed = passed
      .filter(({ isBorrowed }) => isBorrowed)
      .map(({ address }) => this.regionOf(address));
    const references = borrowed.map((region) => this.referencesTo(region));
    for (const handle of passed) handle.isApart &&= passed.length + slots.size === 1;
    this.calls.push(name);
    this.halts.set(entry, (this.halts.get(entry) ?? 0) + 1);
    const result = process.finish(activation(routine.body as Body, routine, args.map(BigInt)));
    this.halts.set(entry, (this.halts.get(entry) as number) - 2);
    // What others point to is only for a function that unlinks it to free.
    if (borrowed.some((region, index) => region.ended && this.referencesTo(region) >= references[index]))
      throw new Halt();
    const changed = routine.effects.changes | routine.effects.releases | routine.effects.keeps;
    const replaced = parameters.findIndex(({ type }, index) => type === resultType && changed & bit(index));
    if (this.isHandleType(resultType)) {
      this.handles = this.handles.filter(({ address }) => address !== args[replaced]);
      const handle = this.hold(Number(result), resultType);
      if (handle && replaced >= 0) passed.push(handle);
    }
    for (const [slot, type] of slots) {
      const handle = this.hold(Number(memory.load(slot)), type);
      if (handle) passed.push(handle);
    }
    this.review(entry, passed.length + slots.size > 0 ? passed : undefined);
  }

  /** Works out who holds what, and lets go of the handles that the call may have spoilt. */
  private review(entry: Export, passed: readonly Handle[] | undefined): void {
    const { opens, closes } = entry;
    const ended = this.process.memory.ended.slice(this.releasers.size);
    for (const region of ended) this.releasers.set(region, entry);
    const dead = ended.filter(({ end }) => end !== End.Scope);
    const dangles = (reach: ReadonlySet<Region>): boolean => dead.some((region) => reach.has(region));
    this.globals = this.reachOf(this.process.variables);
    if ((opens || (closes && !passed)) && dangles(this.globals)) throw new Halt();
    for (const handle of this.handles) handle.reach = this.reachOf([this.regionOf(handle.address)]);
    // Closing one object must leave another of its type whole.
    const isPeer = (handle: Handle): boolean =>
      closes &&
      handle.isApart &&
      !handle.isBorrowed &&
      passed?.length === 1 &&
      passed[0] !== handle &&
      passed[0].type === handle.type &&
      !passed[0].isBorrowed;
    const isSpoilt = (handle: Handle): boolean =>
      this.regionOf(handle.address).ended !== undefined ||
      (dangles(handle.reach) && !isPeer(handle) && (opens || closes || !passed?.includes(handle)));
    const holds = (holder: Handle, held: Handle): boolean =>
      holder !== held && holder.reach.has(this.regionOf(held.address));
    const all = this.handles;
    const spoilt = all.filter(isSpoilt);
    // A part stays only as long as its whole does: one that was taken out may still point to its neighbours.
    this.handles = all.filter((handle, index) => {
      const isHeld =
        this.globals.has(this.regionOf(handle.address)) ||
        all.some(
          (other, at) => !isSpoilt(other) && holds(other, handle) && (at < index || !holds(handle, other)),
        );
      const wasBorrowed = handle.isBorrowed;
      handle.isBorrowed = isHeld;
      return !spoilt.includes(handle) && (isHeld || !wasBorrowed);
    });
    if (this.handles.length > LIMITS.clientHandles) this.handles.pop();
  }
}
