// The machine on which a generated function runs in TypeScript. It knows each object's bytes and lifetime.

export interface Line {
  text: string;
  /** `file:line`, once the program is laid out. */
  position?: string;
}

export interface MemoryObject {
  bytes: Buffer;
  live: boolean;
  /** An array in the middle of a struct. Only its own subscripts are held to it. */
  member?: boolean;
  /** The program has kept a pointer outside it that it made from it. */
  biased?: boolean;
}

export interface Pointer {
  /** Null for the null pointer. */
  object: MemoryObject | null;
  offset: number;
  /** The program holds it as an address outside the object, so only the gaps protect its neighbours. */
  biased?: boolean;
}

/** `bounds` touches the gap beside the object, and `jump` skips it. `member` leaves a member array. */
export type FaultKind = "bounds" | "jump" | "member" | "dead" | "null" | "release";

export interface Fault {
  kind: FaultKind;
  line: Line;
  /** A jump lands in an object that is `biased`. */
  intoBiased?: boolean;
}

export interface Prediction {
  /** What is printed before the first bad access. */
  output: string;
  /** The first bad access, then those before the next output, whose guards may be moved ahead of it. */
  faults: Fault[];
}

/** The dead bytes that every object has on each side. */
const GAP = 8;
const MAX_STEPS = 20_000;

/** Thrown to end a run early. */
const HALT = Symbol("halt");

export function advance(pointer: Pointer, bytes: number): Pointer {
  return { ...pointer, offset: pointer.offset + bytes };
}

export class Machine {
  sum = 0;
  /** Variables by name. No two in a program share one, and nothing recurses. */
  readonly pointers: Record<string, Pointer> = {};
  /** Where the index of a jump leads. */
  jumpTarget: MemoryObject | null = null;
  private output = "";
  private readonly faults: Fault[] = [];
  private steps = 0;

  constructor(readonly integers: Record<string, number>) {}

  /** What `body` does, or undefined if WeaveC promises nothing about it. */
  predict(body: (machine: Machine) => void): Prediction | undefined {
    try {
      body(this);
      this.print();
    } catch (thrown) {
      if (thrown !== HALT) throw thrown;
      if (this.faults.length === 0) return undefined;
    }
    return { output: this.output, faults: this.faults };
  }

  /** Leaves the run out, unless it must have been stopped by now. */
  unspecified(): never {
    throw HALT;
  }

  step(): void {
    if (++this.steps > MAX_STEPS) this.unspecified();
  }

  print(): void {
    if (this.faults.length > 0) throw HALT;
    this.output += `${this.sum}\n`;
  }

  mix(value: number, factor = 31): void {
    this.sum = (Math.imul(this.sum, factor) + value) >>> 0;
  }

  allocate(size: number, member = false): Pointer {
    return { object: { bytes: Buffer.alloc(size), live: true, member }, offset: 0 };
  }

  release(line: Line, { object, offset }: Pointer): void {
    if (object?.live && offset === 0) object.live = false;
    else this.faults.push({ kind: "release", line });
  }

  noteBias({ object }: Pointer): void {
    if (object) object.biased = true;
  }

  /** The bytes of an access. A bad one is recorded, and gets scratch bytes. */
  touch(line: Line, { object, offset, biased }: Pointer, size: number, subscript = false): Buffer {
    if (size === 0 && !object?.live) this.unspecified();
    const end = size < 0 ? Number.POSITIVE_INFINITY : offset + size;
    const inside = object && offset >= 0 && end <= object.bytes.length;
    if (inside && object.live) return object.bytes.subarray(offset, end);
    const record = (kind: FaultKind, promised = true): void => {
      if (!promised && this.faults.length === 0) this.unspecified();
      this.faults.push({ kind, line, intoBiased: this.jumpTarget?.biased });
    };
    if (!object) record("null");
    else if (!inside) {
      if (object.member) record("member", subscript);
      else if (end > -GAP && offset < object.bytes.length + GAP) record("bounds", size !== 0);
      else record("jump", !biased && object.live && size !== 0);
    }
    if (object && !object.live) record("dead");
    return Buffer.alloc(Math.max(size, 0));
  }
}

/** An element's low 32 bits, which are all that programs use. */
export function load(element: Buffer): number {
  return element.readUIntLE(0, Math.min(element.length, 4));
}

export function store(element: Buffer, value: number): void {
  const size = Math.min(element.length, 4);
  element.fill(0).writeUIntLE((value >>> 0) % 256 ** size, 0, size);
}
