// A pointer is an object and an offset into it.
import { NO_NODE, type NodeId } from "../../clang/nodes";
import type { Value } from "../../ir/model";
import type { Assumption, TrustReason } from "../../ledger/model/vocabulary";
import { type Linear, ZERO } from "./linear";
import type { CheckTerm } from "./terms";

/** No object is larger, so offsets within this cannot wrap a 64-bit address. */
export const LARGEST_OBJECT = 2n ** 62n;

export const enum Grade {
  /** The object is exactly this: an access outside it is a bug. */
  Exact,
  /** The object is within this, in every call: checks may use it, but errors and proofs may not. */
  Outer,
  /** The programmer said so: checks enforce it, and proofs assume it. */
  Declared,
  /** There is at least this much: only proofs may use it. */
  Lower,
}

/** A size, both ways. Without a term it cannot be checked. */
export interface Amount {
  readonly form: Linear;
  readonly term: CheckTerm | undefined;
}

/** What a check compares with. */
export interface Bounds {
  readonly start: CheckTerm;
  readonly bytes: CheckTerm;
  /** When the size is `count` elements of `unit` bytes. */
  readonly count?: CheckTerm;
  readonly unit?: bigint;
}

/** What a proof rests on, beyond the function's own facts. */
export interface Basis {
  readonly assumes?: Assumption;
  readonly trust?: TrustReason;
}

/** The bytes from offset `start` up to offset `end`. */
export interface Extent extends Basis {
  readonly grade: Grade;
  readonly start: Linear;
  readonly end: Linear;
  /** Absent if no check can be written. */
  readonly bounds?: Bounds;
}

export const enum Nullness {
  Unknown,
  Null,
  Nonnull,
}

export const enum Life {
  Unknown,
  /** It outlasts this call. */
  Throughout,
  /** A local: it is live within its scope. */
  Scope,
  /** Just allocated: it is live until something may release it. */
  Fresh,
}

/** The value that pointers are derived from. It need not be at its object's start. */
export class Base {
  /** Proven, and undone with the facts that proved it. */
  nullness = Nullness.Unknown;
  nullAt: NodeId = NO_NODE;
  /** Why it is taken not to be null, though that is not proven. */
  assumedNonnull: Assumption | undefined = undefined;
  /** Null would mean that memory ran out. */
  fromAllocator = false;
  /** Every caller passes a pointer into a string literal. */
  givenLiteral = false;
  /** It was made from an integer. */
  raw = false;
  /** Nothing may have given it a value, not even zero. */
  maybeUnset = false;
  life = Life.Unknown;
  extents: Extent[] = [];
  /** The offset of the first zero character, if we follow that. */
  stringLength: Linear | undefined = undefined;
  /** The actual offset of the pointer that ends it. */
  endOffset: Linear | undefined = undefined;

  constructor(
    readonly value: Value,
    /** How a check gets its value. */
    readonly term: CheckTerm | undefined,
  ) {}

  get start(): Pointer {
    return new Pointer(this, ZERO, undefined);
  }

  get isLiteral(): boolean {
    return this.givenLiteral || this.value.storage?.kind === "text";
  }

  extentOf(grade: Grade): Extent | undefined {
    return this.extents.find((extent) => extent.grade === grade);
  }

  isInScope({ id }: Value): boolean {
    const { storage } = this.value;
    return this.life === Life.Scope && !!storage && storage.scopeStart <= id && id < storage.scopeEnd;
  }
}

export class Pointer {
  private text: string | undefined = undefined;

  constructor(
    readonly base: Base,
    /** In bytes. The address is the base's plus this, modulo the address space. */
    readonly offset: Linear,
    /** The declared extent of the trailing array that it is in. */
    readonly within: Extent | undefined,
  ) {}

  /** Pointers to one place have one key. */
  get key(): string {
    this.text ??= `${this.base.value.id} ${this.offset.key}`;
    return this.text;
  }

  get isNull(): boolean {
    return this.base.nullness === Nullness.Null && this.offset.isZero;
  }

  get extents(): readonly Extent[] {
    return this.within ? [...this.base.extents, this.within] : this.base.extents;
  }

  movedTo(offset: Linear): Pointer {
    return new Pointer(this.base, offset, this.within);
  }

  /**
   * The address by which a failed check's report finds the object. A variable has none, since the optimiser gives up on
   * one whose address is passed on. An outer extent may start in another object.
   */
  reportedStart(extent: Extent | undefined): CheckTerm | undefined {
    return this.base.value.storage || extent?.grade === Grade.Outer ? undefined : extent?.bounds?.start;
  }
}
