// The memory of a simulated run. Pointers are plain numbers: each object has addresses of its own, never used again.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Instruction } from "../ir/code";
import { type End, Problem } from "../ir/summary";
import type { Routine } from "../resolve/program";

/** An integer or an address. What is not modelled, such as a floating-point number, is undefined. */
export type Word = bigint | undefined;

/** An instruction as it runs. Static initialisers belong to no function. */
export interface Moment {
  readonly routine: Routine | undefined;
  readonly at: Instruction;
  readonly caller: Moment | undefined;
}

export interface Region {
  readonly address: number;
  readonly start: number;
  readonly size: number;
  /** The family of an allocation, or the name of a global or a function. */
  readonly name: string;
  readonly born: Moment | undefined;
  end?: End;
  ended?: Moment;
  /** The program has since tested a pointer to it, as if that showed it to be alive. */
  isTestedDead: boolean;
}

/** Ends a run: at a fault, or where the model no longer knows what the program would do. */
export class Halt {
  constructor(
    readonly problem?: Problem,
    readonly region?: Region,
    readonly detail: readonly string[] = [region?.name ?? ""],
  ) {}
}

/** An object's addresses reach half of this to each side, so that a stray pointer still tells where it came from. */
const SPACING = 2 ** 32;
const NULL_PAGE = 4096;

export class AddressSpace {
  /** The work that is left for all runs. */
  steps = 0;
  /** In the order of their ends. */
  ended: Region[] = [];
  private regions: (Region | undefined)[] = [];
  private top = 0;
  private readonly bytes = Buffer.alloc(LIMITS.simulatedBytes);
  private readonly unknown = Buffer.alloc(LIMITS.simulatedBytes);

  reset(): void {
    this.regions = [undefined];
    this.ended = [];
    for (const each of [this.bytes, this.unknown]) each.fill(0, 0, this.top);
    this.top = 0;
  }

  /** The object is zeroed, as WeaveC's are. */
  allocate(size: number, name = "", born?: Moment): number {
    if (!(size >= 0 && this.top + size <= LIMITS.simulatedBytes)) throw new Halt();
    const address = (this.regions.length + 0.5) * SPACING;
    this.regions.push({
      address,
      start: this.top,
      size,
      name,
      born,
      end: undefined,
      ended: undefined,
      isTestedDead: false,
    });
    this.top += size;
    this.steps -= size >> 8;
    return address;
  }

  allocateBytes(bytes: readonly number[], born?: Moment): number {
    const address = this.allocate(bytes.length, "", born);
    this.bytes.set(bytes, this.top - bytes.length);
    return address;
  }

  regionOf(address: number): Region | undefined {
    return this.regions[Math.floor(address / SPACING)];
  }

  /** The objects that a live one's words point into. */
  pointeesOf({ start, size, ended }: Region): Region[] {
    const found: Region[] = [];
    this.steps -= size >> 7;
    for (let at = start; !ended && at + 8 <= start + size; at += 8) {
      const region = this.regions[this.bytes.readUInt32LE(at + 4)];
      if (region && this.bytes[at + 3] === 0x80) found.push(region);
    }
    return found;
  }

  live(address: number): Region {
    const region = this.regionOf(address);
    if (!region) throw new Halt(address >= 0 && address < NULL_PAGE ? Problem.Null : undefined);
    if (region.ended) throw new Halt(Problem.Used, region);
    return region;
  }

  /** Where the bytes are kept. */
  locate(address: number, size: number): number {
    if (size === 0) return 0;
    const region = this.live(address);
    const offset = address - region.address;
    this.steps -= size >> 8;
    if (!(size > 0)) throw new Halt();
    if (offset >= 0 && offset + size <= region.size) return region.start + offset;
    const distance = offset < 0 ? offset : offset + size - region.size;
    throw new Halt(Problem.OutOfBounds, region, [region.name, `${distance}`]);
  }

  /** The bytes from here to the end of the object. */
  room(address: number): number {
    const region = this.live(address);
    return region.address + region.size - address;
  }

  /** A bit-field has fractions in its offset and size. */
  load(address: number, size = 8, signed = false, offset = 0): Word {
    const shift = (offset - Math.floor(offset)) * 8;
    const count = Math.ceil(shift / 8 + size);
    const at = this.locate(address + Math.floor(offset), count);
    for (let index = 0; index < count; index++) if (this.unknown[at + index]) return undefined;
    if (count === 0 || count === 7 || count > 8) return undefined;
    const all = count === 8 ? this.bytes.readBigUInt64LE(at) : BigInt(this.bytes.readUIntLE(at, count));
    if (!signed && count === size) return all;
    return (signed ? BigInt.asIntN : BigInt.asUintN)(size * 8, all >> BigInt(shift));
  }

  store(address: number, value: Word | number, size = 8, offset = 0): void {
    const [start, shift] = [address + Math.floor(offset), (offset - Math.floor(offset)) * 8];
    const count = Math.ceil(shift / 8 + size);
    const at = this.locate(start, count);
    const others = count === size ? 0n : this.load(start, count);
    const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
    const known =
      value !== undefined && isWhole && others !== undefined && count > 0 && count !== 7 && count <= 8;
    for (let index = 0; index < count; index++) this.unknown[at + index] = known ? 0 : 1;
    if (!known) return;
    const mask = ((1n << BigInt(size * 8)) - 1n) << BigInt(shift);
    const all = (others & ~mask) | ((BigInt(value) << BigInt(shift)) & mask);
    if (count === 8) this.bytes.writeBigUInt64LE(all, at);
    else this.bytes.writeUIntLE(Number(all), at, count);
  }

  /** Without a byte, the contents become unknown. */
  fill(address: number, size: number, byte?: number): void {
    const at = this.locate(address, size);
    this.bytes.fill(byte ?? 0, at, at + size);
    this.unknown.fill(byte === undefined || Number.isNaN(byte) ? 1 : 0, at, at + size);
  }

  copy(to: number, from: number, size: number): void {
    const [source, target] = [this.locate(from, size), this.locate(to, size)];
    for (const each of [this.bytes, this.unknown]) each.copyWithin(target, source, source + size);
  }

  /** Nothing if any of the bytes is unknown. */
  read(address: number, size: number): string | undefined {
    const at = this.locate(address, size);
    return this.unknown.subarray(at, at + size).includes(1)
      ? undefined
      : this.bytes.toString("latin1", at, at + size);
  }

  /** The string, up to a limit. Nothing if it has no end, since many functions stop early. */
  peek(address: number, limit = Number.POSITIVE_INFINITY): string | undefined {
    const most = limit > 0 ? Math.min(this.room(address), limit) : 0;
    if (most <= 0) return limit === 0 ? "" : undefined;
    const at = this.locate(address, 1);
    const end = this.bytes.subarray(at, at + most).indexOf(0);
    const text = end >= 0 || most === limit ? this.read(address, end < 0 ? most : end + 1) : undefined;
    return end < 0 ? text : text?.slice(0, end);
  }

  text(address: number, limit?: number): string {
    const text = this.peek(address, limit);
    if (text === undefined) throw new Halt();
    return text;
  }

  write(address: number, text: string): number {
    this.fill(address, text.length, 0);
    this.bytes.write(text, this.locate(address, text.length), "latin1");
    return address;
  }

  newText(text: string, name = "", born?: Moment): number {
    return this.write(this.allocate(text.length + 1, name, born), text);
  }
}
